//! The setting that puts a session's id in Codex's terminal title. Its sessions share one server,
//! so nothing else tells which pane shows which.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, TableLike};

use super::Run;
use super::manifest::{CodexTitle, Manifest};
use crate::agents::codex;
use crate::platform::files::{self, TextStyle, without_bom};

const TABLE: &str = "tui";
const KEY: &str = "terminal_title";
const ID: &str = "thread-id";
const ITEMS: [&str; 3] = ["activity", ID, "run-state"];

pub(super) fn offer(run: &mut Run<'_>, manifest: &mut Manifest) {
    let path = codex::home(run.paths).join("config.toml");
    if codex::home(run.paths).is_dir()
        && let Err(error) = add_id(run, manifest, &path)
    {
        run.console.warn(&format!("Codex's title is as it was: {error:#}"));
    }
}

pub(super) fn restore(run: &mut Run<'_>, manifest: &Manifest) {
    for (path, record) in &manifest.codex_titles {
        if let Err(error) = take_id_out(run, path, record) {
            run.console.warn(&format!("Codex's title may still be ours: {error:#}"));
        }
    }
}

fn add_id(run: &mut Run<'_>, manifest: &mut Manifest, path: &Path) -> Result<()> {
    let (mut document, style) = read(path)?;
    let record = CodexTitle {
        had_file: path.exists(),
        had_table: document.contains_key(TABLE),
        had_key: document.get(TABLE).is_some_and(|table| table.get(KEY).is_some()),
    };
    let table = document.entry(TABLE).or_insert_with(toml_edit::table).as_table_like_mut();
    let table = table.with_context(|| format!("{TABLE} is not a table"))?;
    if record.had_key {
        let items = items(table).with_context(|| format!("{KEY} is not a list"))?;
        // An empty list turns the title off on purpose.
        if items.is_empty() || items.iter().any(|item| item.as_str() == Some(ID)) {
            return Ok(());
        }
        items.push(ID);
    } else {
        table.insert(KEY, toml_edit::value(Array::from_iter(ITEMS)));
    }
    let question =
        "Have Codex put the session's id in its title? Without it, its tab gets no colour.";
    if !run.dry_run && !run.console.confirm(question) {
        run.console.warn(
            "Codex's tabs get no colour, except under `codex --no-daemon`; \
             `headsup install --yes` sets the title that they need",
        );
    } else if run.change(format!("set Codex's {KEY} in {}", run.short(path))) {
        manifest.codex_titles.insert(path.to_owned(), record);
        manifest.write(&run.paths.state_dir)?;
        write(path, &style.apply(&document.to_string()))?;
    }
    Ok(())
}

fn take_id_out(run: &mut Run<'_>, path: &Path, record: &CodexTitle) -> Result<()> {
    let (mut document, style) = read(path)?;
    let Some(table) = document.get_mut(TABLE).and_then(Item::as_table_like_mut) else {
        return Ok(());
    };
    let Some(items) = items(table) else { return Ok(()) };
    if record.had_key && items.iter().any(|item| item.as_str() == Some(ID)) {
        items.retain(|item| item.as_str() != Some(ID));
    } else if !record.had_key && items.iter().map(|item| item.as_str()).eq(ITEMS.map(Some)) {
        table.remove(KEY);
    } else {
        return Ok(());
    }
    if !record.had_table && document[TABLE].as_table().is_some_and(|table| table.is_empty()) {
        document.remove(TABLE);
    }
    let text = document.to_string();
    run.console.step(&format!("give Codex its own title back in {}", run.short(path)));
    if !record.had_file && text.trim().is_empty() && !path.is_symlink() {
        return Ok(files::remove(path)?);
    }
    write(path, &style.apply(&text))
}

fn items(table: &mut dyn TableLike) -> Option<&mut Array> {
    table.get_mut(KEY)?.as_array_mut()
}

fn read(path: &Path) -> Result<(DocumentMut, TextStyle)> {
    let name = path.display();
    let text = files::read_settings(path).with_context(|| format!("cannot read {name}"))?;
    // The parser's own message quotes the line, which may hold a key.
    let document = without_bom(&text).parse().ok();
    Ok((document.with_context(|| format!("{name} is not valid TOML"))?, TextStyle::of(&text)))
}

fn write(path: &Path, text: &str) -> Result<()> {
    files::replace_theirs(path, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}
