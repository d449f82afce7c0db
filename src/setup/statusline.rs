//! Our `statusLine` in each of Claude Code's config folders, and the one that it replaces.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::import::claude_hud;
use super::json_file::JsonFile;
use super::manifest::Manifest;
use super::{Run, reversible, sharing};
use crate::agents::claude::wiring;
use crate::domain::text;
use crate::platform::command::shell_word;
use crate::platform::paths::sibling_program;
use crate::platform::program::Program;

const KEY: &str = "statusLine";
const PROGRAM: &str = "headsup-statusline";
/// Without a timer, the line would not learn of other sessions or of the daemon's snapshots.
const REFRESH_SECONDS: u32 = 3;

/// Whose status line a command is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Owner {
    Nobody,
    Us,
    /// A command that the user has built around ours, and is theirs to keep.
    AroundUs,
    Original,
    ClaudeHud,
    Other(&'static str),
}

impl Owner {
    fn of(entry: &Value) -> Self {
        let command = entry["command"].as_str().or(entry.as_str()).unwrap_or_default();
        let has = |marks: &[&str]| marks.iter().any(|mark| command.contains(mark));
        // Operators need no spaces around them, but a path may have them in quotes.
        let is_one_command =
            |word: &str| !word.contains([';', '&', '|']) || command == shell_word(word);
        let is_only_ours = |words: &[String]| matches!(words, [word] if Path::new(word).ends_with(PROGRAM) && is_one_command(word));
        let ends_a_name = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
        let is_our_search = Program::of_command(command).is_some_and(|program| {
            program.is_named(PROGRAM)
                && matches!(program, Program::FirstOf(_))
                && program.command(&[]) == command
        });
        match () {
            () if command.trim().is_empty() => Self::Nobody,
            () if shlex::split(command).is_some_and(|words| is_only_ours(&words)) => Self::Us,
            () if is_our_search => Self::Us,
            () if command.split(ends_a_name).any(|name| name == PROGRAM) => Self::AroundUs,
            () if has(&["headsup-context-bar.sh"]) => Self::Original,
            () if has(&["claude-hud"]) => Self::ClaudeHud,
            () if has(&["claude-pace"]) => Self::Other("claude-pace"),
            () if has(&["cc-statusline", "ccstatusline"]) => Self::Other("cc-statusline"),
            () if has(&["statusline.sh", "statusline.js", "statusline.py"]) => {
                Self::Other("a status line script")
            }
            () => Self::Other("a custom command"),
        }
    }

    /// The name to show when asking to replace it. `None` if there is no need to ask.
    fn other_tool(self) -> Option<&'static str> {
        match self {
            Self::ClaudeHud => Some("Claude HUD"),
            Self::Other(name) => Some(name),
            Self::Nobody | Self::Us | Self::AroundUs | Self::Original => None,
        }
    }
}

pub(super) fn install(
    run: &mut Run<'_>,
    manifest: &mut Manifest,
    home: &Path,
    is_shared: bool,
) -> Result<()> {
    let mut file = JsonFile::open(&wiring::settings_file(home))?;
    let place = run.short(&file.path);
    let before = file.json.get(KEY).cloned();
    let owner = before.as_ref().map_or(Owner::Nobody, Owner::of);
    if let Some(name) = owner.other_tool().filter(|_| !run.dry_run) {
        let command = before.as_ref().and_then(|entry| entry["command"].as_str());
        let command = text::fit(&text::plain(command.unwrap_or_default()), 60);
        let question = format!("{place} has a status line from {name} ({command}). Replace it?");
        if !run.console.confirm(&question) {
            run.console.warn(&format!(
                "the status line from {name} stays, so headsup gets no quota figures; \
                 `headsup install --yes` replaces it"
            ));
            return Ok(());
        }
    }

    let ours = sibling_program(PROGRAM)?;
    let program = if is_shared {
        let old = before.as_ref().filter(|_| owner == Owner::Us);
        let named = old.and_then(|entry| Program::of_command(entry["command"].as_str()?));
        sharing::on_each_machine(run.paths, &ours, named.as_slice())
    } else {
        Program::At(ours)
    };
    let command = program.command(&[]);
    match file.json.get_mut(KEY).and_then(|entry| entry.get_mut("command")) {
        _ if owner == Owner::AroundUs => {}
        Some(old) if owner == Owner::Us => *old = command.into(),
        _ => {
            let entry =
                json!({"type": "command", "command": command, "refreshInterval": REFRESH_SECONDS});
            file.json.insert(KEY.into(), entry);
        }
    }
    let replaced =
        owner.other_tool().or((owner == Owner::Original).then_some("the original headsup"));
    let instead = replaced.map(|name| format!(", and keep the one from {name} for `uninstall`"));
    if file.is_changed()
        && run.change(format!("set the status line in {place}{}", instead.unwrap_or_default()))
    {
        let note = |manifest: &mut Manifest| {
            if owner != Owner::Us {
                manifest.replaced_statuslines.insert(home.to_owned(), before.unwrap_or_default());
            }
        };
        reversible::save(run, manifest, &mut file, |it| &mut it.home(home).pristine, note)?;
    }
    if owner == Owner::ClaudeHud
        && let Err(error) = claude_hud::import(run, home)
    {
        run.console.warn(&format!("Claude HUD's settings were not imported: {error:#}"));
    }
    Ok(())
}

/// Runs after the hooks are out, since the backup which that restores may have our line in it.
pub(super) fn uninstall(run: &mut Run<'_>, manifest: &mut Manifest, home: &Path) -> Result<()> {
    let mut file = JsonFile::open_with_comments(&wiring::settings_file(home))?;
    let owner = file.json.get(KEY).map_or(Owner::Nobody, Owner::of);
    if owner == Owner::AroundUs {
        let place = run.short(&file.path);
        run.console
            .warn(&format!("your own status line in {place} stays, and still runs {PROGRAM}"));
    } else if owner == Owner::Us {
        let recorded = manifest.replaced_statuslines.get(home).cloned();
        match recorded.or_else(|| last_in_backups(&file)).filter(|entry| !entry.is_null()) {
            Some(entry) => file.json.insert(KEY.into(), entry),
            None => file.json.shift_remove(KEY),
        };
        run.console.step(&format!("take our status line out of {}", run.short(&file.path)));
        file.save()?;
    }
    manifest.replaced_statuslines.remove(home);
    Ok(())
}

/// What the settings had before our status line, for when the record of that is lost.
fn last_in_backups(file: &JsonFile) -> Option<Value> {
    let backups = file.backups().into_iter().filter_map(|path| JsonFile::open(&path).ok());
    backups
        .map(|backup| backup.json.get(KEY).cloned().unwrap_or_default())
        .find(|entry| Owner::of(entry) != Owner::Us)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_line_is_known_by_its_command() {
        for (command, owner) in [
            (" ", Owner::Nobody),
            ("'/my bin/headsup-statusline'", Owner::Us),
            ("\"$HOME/.claude/hooks/headsup-context-bar.sh\"", Owner::Original),
            ("node ~/.claude/plugins/cache/claude-hud/dist/index.js", Owner::ClaudeHud),
            ("my-prompt; /bin/headsup-statusline|head -1", Owner::AroundUs),
            ("date;/bin/headsup-statusline", Owner::AroundUs),
            ("tee-input|/bin/headsup-statusline", Owner::AroundUs),
            ("'/R&D/headsup-statusline'", Owner::Us),
            ("~/.claude/headsup-statusline.sh", Owner::Other("a status line script")),
            ("claude-pace", Owner::Other("claude-pace")),
            ("npx -y ccstatusline@latest", Owner::Other("cc-statusline")),
            ("~/statusline.py", Owner::Other("a status line script")),
            ("date", Owner::Other("a custom command")),
        ] {
            assert_eq!(Owner::of(&json!({"command": command})), owner);
        }
    }
}
