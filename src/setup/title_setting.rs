//! The setting that puts a session's id in an agent's terminal title. When its sessions share one
//! server, nothing else tells which pane shows which.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, Item};

use super::Run;
use super::manifest::{Manifest, TitleBefore};
use super::other_agents::wirings;
use super::toml_file::{mark_key, mark_table, read, remove_marked_lines, write};
use crate::agents::wiring::TitleSetting;
use crate::platform::files;

pub(super) fn offer(run: &mut Run<'_>, manifest: &mut Manifest) {
    for (agent, wiring) in wirings(run.paths).filter(|(_, wiring)| wiring.home.is_dir()) {
        let Some(setting) = &wiring.title_setting else { continue };
        let name = agent.title();
        if let Err(error) = add_id(run, manifest, name, setting, &wiring.home.join(setting.file)) {
            run.console.warn(&format!("{name}'s title is as it was: {error:#}"));
        }
    }
}

/// Goes on after an error, and returns the last. The record of that file stays.
pub(super) fn restore(run: &mut Run<'_>, manifest: &mut Manifest) -> Result<()> {
    let mut failure = Ok(());
    for (agent, wiring) in wirings(run.paths) {
        let Some(setting) = &wiring.title_setting else { continue };
        let name = agent.title();
        let titles = manifest.titles.clone();
        for (path, record) in titles.iter().filter(|(it, _)| it.ends_with(setting.file)) {
            match take_id_out(run, name, setting, path, record) {
                Ok(()) => drop(manifest.titles.remove(path)),
                Err(error) => failure = Err(error.context(format!("{name}'s title is still ours"))),
            }
        }
    }
    failure
}

fn add_id(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    name: &str,
    setting: &TitleSetting,
    path: &Path,
) -> Result<()> {
    let &TitleSetting { key, id, .. } = setting;
    let (mut document, style) = read(path)?;
    let record = TitleBefore {
        had_file: path.exists(),
        had_table: document.contains_key(setting.table),
        had_key: document.get(setting.table).is_some_and(|table| table.get(key).is_some()),
    };
    let table = document.entry(setting.table).or_insert_with(toml_edit::table).as_table_like_mut();
    let table = table.with_context(|| format!("{} is not a table", setting.table))?;
    if record.had_key {
        let items = table
            .get_mut(key)
            .and_then(Item::as_array_mut)
            .with_context(|| format!("{key} is not a list"))?;
        // An empty list turns the title off on purpose.
        if items.is_empty() || items.iter().any(|item| item.as_str() == Some(id)) {
            return Ok(());
        }
        items.push(id);
    } else {
        table.insert(key, toml_edit::value(Array::from_iter(setting.items.iter().copied())));
    }
    let question = format!(
        "Have {name} put the session's id in its title? Without it, its tab gets no colour."
    );
    if !run.dry_run && !run.console.confirm(&question) {
        run.console.warn(setting.if_declined);
    } else if run.change(format!("set {name}'s {key} in {}", run.short(path))) {
        manifest.titles.insert(path.to_owned(), record);
        manifest.write(&run.paths.state_dir)?;
        write(path, &style.apply(&document.to_string()))?;
    }
    Ok(())
}

fn take_id_out(
    run: &mut Run<'_>,
    name: &str,
    setting: &TitleSetting,
    path: &Path,
    record: &TitleBefore,
) -> Result<()> {
    let &TitleSetting { key, id, .. } = setting;
    let (mut document, style) = read(path)?;
    let Some(table) = document.get_mut(setting.table).and_then(Item::as_table_like_mut) else {
        return Ok(());
    };
    let Some(items) = table.get_mut(key).and_then(Item::as_array_mut) else { return Ok(()) };
    if record.had_key && items.iter().any(|item| item.as_str() == Some(id)) {
        items.retain(|item| item.as_str() != Some(id));
    } else if !record.had_key
        && items.iter().map(|item| item.as_str()).eq(setting.items.iter().map(|&it| Some(it)))
    {
        let table = &mut document[setting.table];
        if !table.as_table_mut().is_some_and(|table| mark_key(table, key)) {
            table.as_table_like_mut().map(|table| table.remove(key));
        }
        remove_marked_lines(&mut document)?;
    } else {
        return Ok(());
    }
    let table = document.get_mut(setting.table).and_then(Item::as_table_mut);
    if !record.had_table && table.is_some_and(|table| table.is_empty() && !mark_table(table)) {
        document.remove(setting.table);
    }
    remove_marked_lines(&mut document)?;
    let text = document.to_string();
    run.console.step(&format!("give {name} its own title back in {}", run.short(path)));
    if !record.had_file && text.trim().is_empty() && !path.is_symlink() {
        return Ok(files::remove(path)?);
    }
    write(path, &style.apply(&text))
}
