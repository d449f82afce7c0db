//! Setting a server up: badges in its status line, our keys and `focus-events`; and undoing that.
//! It may run any number of times. How to undo it is kept in the server, and so ends with it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::badges::ANIMATE;
use super::client::{Client, Command, words};
use super::server_config::ServerConfig;
use super::{badges, frozen, window_format};
use crate::platform::paths::sibling_program;
use crate::terminals::tty;

/// Holds the name of an [`Origin`] while the server is set up.
pub const ORIGIN: &str = "@headsup_set_up";
const UNDO: &str = "@headsup_undo";
const JUMP_KEY: &str = "@claude_status_jump_key";
const USUAL_JUMP_KEY: &str = "C";
/// The binding expands this option, so its shell command needs no quoting for tmux.
const JUMP: &str = "@headsup_jump";
const INBOX_KEY: &str = "A";
/// Holds the tmux command that opens the inbox, so that the binding outlives a move of the program.
const INBOX: &str = "@headsup_inbox";

pub const FOCUS_EVENTS: &str = "focus-events";
pub const WINDOW_FORMATS: [&str; 2] = ["window-status-format", "window-status-current-format"];
const RIGHT: &str = "status-right";
const RIGHT_LENGTH: &str = "status-right-length";
const OPTIONS: &[&str] = &[
    ORIGIN,
    UNDO,
    JUMP_KEY,
    JUMP,
    INBOX,
    FOCUS_EVENTS,
    WINDOW_FORMATS[0],
    WINDOW_FORMATS[1],
    RIGHT,
    RIGHT_LENGTH,
];

const REPORT_FOCUS: &str = "\x1b[?1004h";
const STOCK_RIGHT_ENDING: &str = "\"#{=21:pane_title}\" %H:%M %d-%b-%y";
/// Names [`badges::STATUS_RIGHT`].
const SUMMARY: &str = "#{E:@headsup_summary}";
/// A window's row sees the options of its active pane, whose title may be another session's.
const TREE: &str = "#{?pane_format,#{E:@claude_badge_pane}#{pane_current_command} #{@headsup_name} #{@headsup_title},\
                    #{?window_format,#{E:@claude_badge_win}#{window_name}#{window_flags} #{@headsup_win_name}\
                    #{?#{==:#{@headsup_name},#{@headsup_win_name}}, #{@headsup_title},},\
                    #{session_windows} windows#{?session_attached, (attached),}}}";
/// Tells our tree from one of the user's, whichever version has bound it.
const TREE_START: &str =
    "#{?pane_format,#{E:@claude_badge_pane}#{pane_current_command} #{@headsup_";

/// Who has set a server up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// It lasts while the server has sessions.
    Daemon,
    /// `headsup tmux init`. It lasts until `disable` or `uninstall`.
    Init,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Daemon => "daemon",
            Self::Init => "init",
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Undo {
    /// Each option's earlier value, and ours.
    options: BTreeMap<String, (String, String)>,
    /// The definition of each key's earlier binding, if it had one.
    keys: BTreeMap<String, Option<String>>,
}

impl Undo {
    fn of(config: &ServerConfig) -> Self {
        serde_json::from_str(config.value(UNDO)).unwrap_or_default()
    }
}

/// `jump` is the shell command for the jump key.
pub async fn set_up(client: &mut Client, jump: &str, origin: Origin) -> Result<()> {
    let config = ServerConfig::read(client, OPTIONS).await?;
    let mut undo = Undo::of(&config);
    let mut commands = own_options(&config, jump, origin);
    let popup = popup()?;
    commands.extend((config.value(INBOX) != popup).then(|| set(INBOX, &popup)));
    commands.extend(status_line(&config, &mut undo));
    commands.extend(keys(&config, &mut undo));
    // Only once, so that a user who turns it off again has the last word.
    let needs_focus_events =
        config.value(FOCUS_EVENTS) == "off" && !undo.options.contains_key(FOCUS_EVENTS);
    if needs_focus_events {
        commands.push(replace(&config, &mut undo, FOCUS_EVENTS, "on"));
    }
    if undo != Undo::of(&config) {
        commands.insert(0, set(UNDO, &serde_json::to_string(&undo)?));
    }
    client.run(commands).await?;
    // tmux asks a terminal to report focus only as its client attaches.
    for device in config.focus_ttys.iter().filter(|_| needs_focus_events) {
        if tty::write_with_retries(Path::new(device), REPORT_FOCUS).await.is_ok() {
            frozen::restart_if_frozen(client, device).await;
        }
    }
    Ok(())
}

/// Undoes a set-up by `origin`. Whatever the user has changed since stays as they have it.
pub async fn undo(client: &mut Client, origin: Origin) -> Result<()> {
    let config = ServerConfig::read(client, OPTIONS).await?;
    if config.value(ORIGIN) != origin.name() {
        return Ok(());
    }
    let undo = Undo::of(&config);
    let mut commands = Vec::new();
    for name in WINDOW_FORMATS.into_iter().chain([RIGHT]) {
        let theirs = window_format::without_badge(config.value(name)).replace(SUMMARY, "");
        commands.extend((theirs != config.value(name)).then(|| set(name, &theirs)));
    }
    for (name, (earlier, ours)) in &undo.options {
        commands.extend((config.value(name) == ours).then(|| set(name, earlier)));
    }
    let is_still_ours = |key: &str| config.bindings.get(key).is_some_and(|it| is_ours(&it.command));
    commands.extend(undo.keys.iter().filter(|(key, _)| is_still_ours(key)).map(rebind));
    let own = [badges::WINDOW_LIST, badges::STATUS_RIGHT, JUMP, INBOX, UNDO, ORIGIN];
    let own = (origin == Origin::Init).then_some(ANIMATE).into_iter().chain(own);
    commands.extend(own.map(|name| words(["set", "-gqu", name])));
    client.run(commands).await.map(drop)
}

fn popup() -> Result<String> {
    let program = sibling_program("headsup")?.to_string_lossy().replace('\'', r"'\''");
    Ok(format!("display-popup -E -w 90% -h 80% '{program}' top"))
}

fn own_options(config: &ServerConfig, jump: &str, origin: Origin) -> Vec<Command> {
    let set_if_unset = |name, value| words(["set", "-goq", "--", name, value]);
    let mut commands = match origin {
        Origin::Daemon if config.value(JUMP) == jump && config.has_user_option(ORIGIN) => {
            return Vec::new();
        }
        Origin::Daemon => vec![set_if_unset(ORIGIN, origin.name())],
        Origin::Init => {
            let mut commands = vec![set(ORIGIN, origin.name()), set(ANIMATE, "on")];
            commands.extend(badges::STYLES.iter().map(|(name, value)| set_if_unset(name, value)));
            commands.extend(badges::formats().map(|(name, value)| set(name, &value)));
            commands
        }
    };
    commands.extend(badges::added_formats().map(|(name, value)| set(name, &value)));
    commands.push(set(JUMP, jump));
    commands
}

fn status_line(config: &ServerConfig, undo: &mut Undo) -> Vec<Command> {
    let mut commands = Vec::new();
    for name in WINDOW_FORMATS {
        let format = config.value(name);
        // An empty format hides the windows on purpose.
        if !format.is_empty() && !config.shows_our_options(format) {
            commands.push(set(name, &window_format::with_badge(format)));
        }
    }
    // A theme has fitted its own right side to its length, so only tmux's gets the summary.
    let right = config.value(RIGHT);
    if right.starts_with("#{?window_bigger") && right.ends_with(STOCK_RIGHT_ENDING) {
        commands.push(set(RIGHT, &format!("{SUMMARY}{right}")));
        if config.value(RIGHT_LENGTH) == "40" {
            commands.push(replace(config, undo, RIGHT_LENGTH, "60"));
        }
    }
    commands
}

fn keys(config: &ServerConfig, undo: &mut Undo) -> Vec<Command> {
    let bound_to = |key: &str| config.bindings.get(key).map(|binding| binding.command.as_str());
    let mut wanted = Vec::new();
    for (key, flags) in [("w", "-Zw"), ("s", "-Zs")] {
        if bound_to(key) == Some(&format!("choose-tree {flags}")) {
            wanted.push((key, words(["choose-tree", flags, "-F", TREE])));
        }
    }
    let jump_key = config.has_user_option(JUMP_KEY).then(|| as_listed(config.value(JUMP_KEY)));
    let key = jump_key.as_deref().unwrap_or(USUAL_JUMP_KEY);
    let may_bind = bound_to(key).is_none_or(|command| {
        !command.contains(JUMP) && (key != USUAL_JUMP_KEY || command.starts_with("customize-mode"))
    });
    if !key.is_empty() && may_bind {
        wanted.push((key, words(["run-shell", "-b", &format!("#{{{JUMP}}}")])));
    }
    if key != INBOX_KEY && bound_to(INBOX_KEY).is_none() {
        // As a string, which a tmux without popups does not parse.
        let open = format!("run-shell -C '#{{{INBOX}}}'");
        wanted.push((INBOX_KEY, words(["if-shell", "-F", "#{>=:#{version},3.2}", &open])));
    }
    let was_jump_key = |old: &str| old != key && bound_to(old).is_some_and(|it| it.contains(JUMP));
    let released = undo.keys.extract_if(.., |old, _| was_jump_key(old));
    let released = Vec::from_iter(released.map(|(old, earlier)| rebind((&old, &earlier))));
    let bind = |(key, command): (&str, Command)| {
        let earlier = config.bindings.get(key);
        if !earlier.is_some_and(|binding| is_ours(&binding.command)) {
            undo.keys.insert(key.to_owned(), earlier.map(|binding| binding.definition.clone()));
        }
        [words(["bind", "--", key]), command].concat()
    };
    released.into_iter().chain(wanted.into_iter().map(bind)).collect()
}

/// The name under which `list-keys` has a key that tmux also takes as `^G`, `c-g` or `space`.
fn as_listed(key: &str) -> String {
    let mut chars = key.chars();
    match (chars.next(), chars.as_str()) {
        (None, _) | (_, "") => key.into(),
        (Some('^'), rest) => as_listed(&format!("C-{rest}")),
        (Some(first), rest) => match (first.to_ascii_uppercase(), rest.strip_prefix('-')) {
            ('C', Some(letter)) if letter.len() == 1 => format!("C-{}", letter.to_lowercase()),
            (modifier, Some(name)) => format!("{modifier}-{}", as_listed(name)),
            (first, None) => format!("{first}{rest}"),
        },
    }
}

fn rebind((key, earlier): (&String, &Option<String>)) -> Command {
    match earlier {
        Some(definition) => words(["if-shell", "-F", "1", definition]),
        None => words(["unbind", "--", key]),
    }
}

fn is_ours(binding: &str) -> bool {
    binding.contains(JUMP) || binding.contains(INBOX) || binding.contains(TREE_START)
}

fn replace(config: &ServerConfig, undo: &mut Undo, name: &str, value: &str) -> Command {
    undo.options.insert(name.into(), (config.value(name).into(), value.into()));
    set(name, value)
}

fn set(name: &str, value: &str) -> Command {
    words(["set", "-g", "--", name, value])
}
