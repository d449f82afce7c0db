//! The options that carry our state, and the commands that bring them up to date.
//!
//! Each write redraws every client's whole screen, so only changed values are written.

use std::collections::BTreeMap;

use super::client::{Command, words};
use super::{Paints, Snapshot, badges};
use crate::session::State;
use crate::terminals::Paint;

/// Those that are set.
pub type Options = BTreeMap<&'static str, String>;

// Formats fall back from pane to window, so no name is used in both.
pub const PANE_STATUS: &str = "@claude_pane_status";
const SINCE: &str = "@claude_pane_status_since";
const PID: &str = "@claude_pane_pid";
const FLAVOR: &str = "@claude_pane_flavor";
const STATE: &str = "@headsup_state";
pub const COLOR: &str = "@headsup_color";
const LABEL: &str = "@headsup_label";
pub const PANE: &[&str] = &[PANE_STATUS, SINCE, PID, FLAVOR, STATE, COLOR, LABEL];

pub const WINDOW_STATUS: &str = "@claude_win_status";
pub const WINDOW: &[&str] = &[WINDOW_STATUS];

/// The hooks expand this option, so its shell command needs no quoting for tmux.
const ON_CHANGE: &str = "@headsup_on_change";
/// Indexed, so that the user's own hooks stay.
const HOOKS: &[&str] = &[
    "client-attached[77]",
    "client-detached[77]",
    "client-focus-in[77]",
    "client-focus-out[77]",
    "client-session-changed[77]",
    "session-window-changed[77]",
    "window-layout-changed[77]",
    "window-linked[77]",
    "window-pane-changed[77]",
    "window-unlinked[77]",
];

/// The values of the status options, from the least pressing to the most.
const STATUSES: [&str; 4] = ["waiting", "working", "error", "need_input"];

fn status_rank(state: State) -> usize {
    match state {
        State::Idle | State::Done => 0,
        State::Working => 1,
        State::Error => 2,
        State::NeedsInput => 3,
    }
}

pub fn global_names() -> Vec<&'static str> {
    let badges = badges::defaults().into_iter().map(|(name, _)| name);
    badges.chain([ON_CHANGE]).chain(HOOKS.iter().copied()).collect()
}

/// Changes `snapshot` to show `paints`, and returns the commands that do the same to the server.
pub fn update(snapshot: &mut Snapshot, paints: &Paints, on_change: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut ranks: BTreeMap<&String, usize> = BTreeMap::new();
    for (id, pane) in &mut snapshot.panes {
        let paint = paints.get(id);
        let wanted = paint.map(pane_options).unwrap_or_default();
        write(&mut commands, ["-p", id], &mut pane.options, wanted);
        if let Some(paint) = paint {
            let rank = ranks.entry(&pane.window).or_default();
            *rank = status_rank(paint.state).max(*rank);
        }
    }
    for (id, options) in &mut snapshot.windows {
        let wanted = ranks.get(id).map(|&rank| (WINDOW_STATUS, STATUSES[rank].to_owned()));
        write(&mut commands, ["-w", id], options, wanted.into_iter().collect());
    }
    if paints.is_empty() {
        unhook(&mut commands, &mut snapshot.globals);
    } else {
        prepare(&mut commands, &mut snapshot.globals, on_change);
    }
    commands
}

fn pane_options(paint: &Paint) -> Options {
    let home = paint.agent_home.as_ref().and_then(|home| home.file_name()).unwrap_or_default();
    let options = [
        (PANE_STATUS, STATUSES[status_rank(paint.state)].to_owned()),
        (SINCE, paint.since.timestamp().to_string()),
        (PID, paint.pid.to_string()),
        (FLAVOR, crate::text::plain(home.to_string_lossy().trim_start_matches('.'))),
        (STATE, paint.state.name().to_owned()),
        (COLOR, format!("#{}", paint.color)),
        // Doubled, so that `#{@headsup_label}` and `#{E:@headsup_label}` both show it as text.
        (LABEL, paint.label.replace('#', "##")),
    ];
    options.into_iter().filter(|(_, value)| !value.is_empty()).collect()
}

/// `-q` passes over a pane that has just vanished, which would otherwise cancel the whole batch.
fn write(
    commands: &mut Vec<Command>,
    [scope, id]: [&str; 2],
    current: &mut Options,
    wanted: Options,
) {
    for name in current.keys().filter(|name| !wanted.contains_key(*name)) {
        commands.push(words(["set", "-qu", scope, "-t", id, name]));
    }
    for (name, value) in wanted.iter().filter(|(name, value)| current.get(*name) != Some(value)) {
        commands.push(words(["set", "-q", scope, "-t", id, "--", name, value]));
    }
    *current = wanted;
}

/// A config reload can wipe our hooks, so they are checked whenever the server is read.
fn prepare(commands: &mut Vec<Command>, globals: &mut Options, on_change: &str) {
    for (name, value) in badges::defaults() {
        globals.entry(name).or_insert_with(|| {
            commands.push(words(["set", "-goq", "--", name, &value]));
            value
        });
    }
    if globals.insert(ON_CHANGE, on_change.into()).is_none_or(|before| before != on_change) {
        commands.push(words(["set", "-g", "--", ON_CHANGE, on_change]));
    }
    let run = format!("run-shell -b \"#{{{ON_CHANGE}}}\"");
    for hook in HOOKS {
        globals.entry(hook).or_insert_with(|| {
            commands.push(words(["set", "-gq", hook, &run]));
            run.clone()
        });
    }
}

fn unhook(commands: &mut Vec<Command>, globals: &mut Options) {
    for name in HOOKS.iter().chain([&ON_CHANGE]).filter(|name| globals.remove(**name).is_some()) {
        commands.push(words(["set", "-gqu", name]));
    }
}

#[cfg(test)]
mod tests {
    use super::super::snapshot::PaneRow;
    use super::*;

    fn two_panes() -> Snapshot {
        let pane = PaneRow { window: "@1".into(), ..PaneRow::default() };
        Snapshot {
            panes: [("%1".into(), pane.clone()), ("%2".into(), pane)].into(),
            windows: [("@1".into(), Options::new())].into(),
            ..Snapshot::default()
        }
    }

    fn paints(first: State, second: State) -> Paints {
        [("%1".into(), Paint::sample(first)), ("%2".into(), Paint::sample(second))].into()
    }

    #[test]
    fn a_window_keeps_the_plugins_order() {
        for (first, second, status) in [
            (State::Done, State::Working, "working"),
            (State::Error, State::Working, "error"),
            (State::Error, State::NeedsInput, "need_input"),
            (State::Idle, State::Done, "waiting"),
        ] {
            let mut snapshot = two_panes();
            update(&mut snapshot, &paints(first, second), "true");
            assert_eq!(snapshot.windows["@1"][WINDOW_STATUS], status);
        }
    }

    #[test]
    fn nothing_is_written_twice() {
        let (mut snapshot, paints) = (two_panes(), paints(State::Idle, State::Working));
        assert!(!update(&mut snapshot, &paints, "true").is_empty());
        assert_eq!(update(&mut snapshot, &paints, "true"), Vec::<Command>::new());
    }
}
