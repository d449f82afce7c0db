//! The options that carry our state, and the commands that bring them up to date.
//!
//! Each write redraws every client's whole screen, so only changed values are written.

use std::collections::{BTreeMap, BTreeSet};

use super::badges::{
    ANIMATE, PANE_AGE, PANE_STATUS, READ, SPINNER_FRAME, SUMMARY, WINDOW_AGE, WINDOW_NAME,
    WINDOW_STATUS, WINDOW_WAIT,
};
use super::client::{Command, words};
use super::{Paints, Snapshot, badges, plugin};
use crate::domain::text::short_duration;
use crate::domain::{State, Time};
use crate::terminals::Paint;

/// Those that are set.
pub type Options = BTreeMap<&'static str, String>;

// Formats fall back from pane to window, so no name is used in both.
const SINCE: &str = "@claude_pane_status_since";
const PID: &str = "@claude_pane_pid";
const FLAVOR: &str = "@claude_pane_flavor";
const STATE: &str = "@headsup_state";
pub const COLOR: &str = "@headsup_color";
const LABEL: &str = "@headsup_label";
const NAME: &str = "@headsup_name";
const TITLE: &str = "@headsup_title";
pub const PANE: &[&str] =
    &[PANE_STATUS, SINCE, PID, FLAVOR, STATE, COLOR, LABEL, NAME, TITLE, PANE_AGE];

pub const WINDOW: &[&str] = &[WINDOW_STATUS, WINDOW_WAIT, WINDOW_AGE, WINDOW_NAME];

/// The hooks expand this option, so its shell command needs no quoting for tmux.
const ON_CHANGE: &str = "@headsup_on_change";
/// Indexed, so that the user's own hooks stay.
const HOOKS: &[&str] = &[
    "client-attached[77]",
    "client-detached[77]",
    "client-focus-in[77]",
    "client-focus-out[77]",
    "client-session-changed[77]",
    "session-renamed[77]",
    "session-window-changed[77]",
    "window-layout-changed[77]",
    "window-linked[77]",
    "window-pane-changed[77]",
    "window-unlinked[77]",
];

/// The tty of the client whose terminal has reported that it has the focus.
pub const FOCUSED_CLIENT: &str = "@headsup_focused_client";
const FORGET_FOCUSED_CLIENT: &str =
    "if -F '#{==:#{hook_client},#{@headsup_focused_client}}' 'set -gqu @headsup_focused_client'";
/// They run before the hooks above. A client that attaches may be another terminal on the same tty.
const FOCUS_HOOKS: [(&str, &str); 3] = [
    ("client-focus-in[76]", "set -gF @headsup_focused_client '#{hook_client}'"),
    ("client-focus-out[76]", FORGET_FOCUSED_CLIENT),
    ("client-attached[76]", FORGET_FOCUSED_CLIENT),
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

/// What a server should show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DesiredPaint {
    pub paints: Paints,
    /// The shell command that tmux runs when its layout or focus changes, if it is to run one.
    pub on_change: Option<String>,
    /// The shell command for the jump key, if the server is to be set up.
    pub jump: Option<String>,
    /// Counts the spinner's frames. `None` holds it still.
    pub frame: Option<usize>,
    /// Of the sessions on other machines that no pane shows. The summary counts them too.
    pub elsewhere: Vec<State>,
}

pub fn global_names() -> Vec<&'static str> {
    let styles =
        badges::STYLES.iter().map(|(name, _)| *name).chain(badges::formats().map(|(name, _)| name));
    styles
        .chain([SUMMARY, SPINNER_FRAME, ANIMATE, ON_CHANGE, FOCUSED_CLIENT])
        .chain([plugin::ORIGIN, plugin::FOCUS_EVENTS])
        .chain(hook_names())
        // Last, since a tab or a newline in one shifts all that follows.
        .chain(plugin::WINDOW_FORMATS)
        .collect()
}

fn hook_names() -> impl Iterator<Item = &'static str> {
    HOOKS.iter().copied().chain(FOCUS_HOOKS.map(|(name, _)| name))
}

/// The styles and formats, as they are where the user has not set them.
fn defaults() -> impl Iterator<Item = (&'static str, String)> {
    badges::STYLES.iter().map(|(name, value)| (*name, value.to_string())).chain(badges::formats())
}

/// Changes `snapshot` to show `desired`, and returns the commands that do the same to the server.
pub fn update(snapshot: &mut Snapshot, desired: &DesiredPaint, now: Time) -> Vec<Command> {
    update_some(snapshot, desired, None, now)
}

/// As [`update`], but given the `changed` panes it passes over all windows that have none of them.
pub fn update_some(
    snapshot: &mut Snapshot,
    desired: &DesiredPaint,
    changed: Option<&BTreeSet<String>>,
    now: Time,
) -> Vec<Command> {
    let window_of = |id| Some(snapshot.panes.get(id)?.window.clone());
    let windows: Option<BTreeSet<_>> = changed.map(|it| it.iter().filter_map(window_of).collect());
    let is_due = |window: &String| windows.as_ref().is_none_or(|it| it.contains(window));
    let mut commands = Vec::new();
    match &desired.on_change {
        Some(on_change) => prepare(&mut commands, &mut snapshot.globals, on_change),
        None => unhook(&mut commands, &mut snapshot.globals),
    }
    let globals = &snapshot.globals;
    let mut by_window: BTreeMap<&String, Vec<&Paint>> = BTreeMap::new();
    for (id, pane) in snapshot.panes.iter_mut().filter(|(_, pane)| is_due(&pane.window)) {
        let paint = desired.paints.get(id);
        let mut wanted = paint.map(pane_options).unwrap_or_default();
        wanted.extend(paint.and_then(|paint| age(paint, globals, now)).map(|age| (PANE_AGE, age)));
        write(&mut commands, &["-p", "-t", id], &mut pane.options, wanted);
        by_window.entry(&pane.window).or_default().extend(paint);
    }
    for (id, options) in snapshot.windows.iter_mut().filter(|(id, _)| is_due(id)) {
        let wanted = window_options(by_window.get(id).map_or(&[], Vec::as_slice), globals, now);
        write(&mut commands, &["-w", "-t", id], options, wanted);
    }

    let frames = spinner_frames(snapshot);
    let frame = desired
        .frame
        .filter(|_| !frames.is_empty())
        .map(|count| (SPINNER_FRAME, frames[count % frames.len()].to_owned()));
    let wanted: Options = summary(snapshot, &desired.elsewhere)
        .map(|text| (SUMMARY, text))
        .into_iter()
        .chain(frame)
        .collect();
    let mut current: Options = snapshot
        .globals
        .extract_if(.., |name, _| [SUMMARY, SPINNER_FRAME].contains(name))
        .collect();
    write(&mut commands, &["-g"], &mut current, wanted);
    snapshot.globals.extend(current);
    commands
}

/// The panes whose options, or whose window's, may have changed with time alone.
pub fn aging<'a>(
    snapshot: &'a Snapshot,
    desired: &'a DesiredPaint,
    now: Time,
) -> impl Iterator<Item = &'a String> {
    let is_aging = move |(id, paint): &(&String, &Paint)| {
        let shown = snapshot.panes.get(*id).and_then(|pane| pane.options.get(PANE_AGE));
        paint.state == State::NeedsInput || shown != age(paint, &snapshot.globals, now).as_ref()
    };
    desired.paints.iter().filter(is_aging).map(|(id, _)| id)
}

/// Empty unless something works, and somebody is there to see it.
pub fn spinner_frames(snapshot: &Snapshot) -> Vec<&str> {
    let is_on = snapshot.globals.get(ANIMATE).is_some_and(|value| value == "on");
    let is_seen = is_on && snapshot.screens().next().is_some() && count(snapshot, "working") > 0;
    snapshot
        .globals
        .get(badges::FRAMES)
        .filter(|_| is_seen)
        .map_or(Vec::new(), |frames| frames.split_whitespace().collect())
}

fn count(snapshot: &Snapshot, status: &str) -> usize {
    snapshot
        .windows
        .values()
        .filter(|options| options.get(WINDOW_STATUS).is_some_and(|own| own == status))
        .filter(|options| options.get(WINDOW_AGE).is_none_or(|age| age != READ))
        .count()
}

/// `?1 ✗1 ✱3 ●2`, counted by window. One with nothing to read does not count.
fn summary(snapshot: &Snapshot, elsewhere: &[State]) -> Option<String> {
    let unshown =
        |status| elsewhere.iter().filter(|&&it| STATUSES[status_rank(it)] == status).count();
    let icon = |status| {
        snapshot
            .globals
            .get(format!("@claude_status_icon_{status}").as_str())
            .cloned()
            .unwrap_or_default()
    };
    let counts = STATUSES
        .into_iter()
        .rev()
        .map(|status| (status, count(snapshot, status) + unshown(status)))
        .filter(|(_, count)| *count > 0);
    let parts: Vec<String> =
        counts.map(|(status, count)| format!("{}{count}", icon(status))).collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

fn window_options(paints: &[&Paint], globals: &Options, now: Time) -> Options {
    let Some(rank) = paints.iter().map(|paint| status_rank(paint.state)).max() else {
        return Options::new();
    };
    let leading = paints.iter().filter(|paint| status_rank(paint.state) == rank);
    // The longest wait for an answer, and the age of the latest change.
    let wait = leading
        .clone()
        .filter(|paint| paint.state == State::NeedsInput)
        .map(|paint| now - paint.since)
        .max();
    let wait = wait
        .and_then(|wait| wait.to_std().ok())
        .filter(|wait| wait.as_secs() >= 60)
        .map(short_duration);
    let latest = leading.max_by_key(|paint| (paint.wants_attention, paint.since));
    let options = [
        (WINDOW_STATUS, Some(STATUSES[rank].to_owned())),
        (WINDOW_WAIT, wait),
        (WINDOW_AGE, latest.and_then(|paint| age(paint, globals, now))),
        (WINDOW_NAME, latest.map(|paint| as_text(&paint.name)).filter(|name| !name.is_empty())),
    ];
    options.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// For a `waiting` session that has been read, or is unread past one of the user's thresholds.
fn age(paint: &Paint, globals: &Options, now: Time) -> Option<String> {
    if status_rank(paint.state) == 0 && !paint.wants_attention {
        return Some(READ.into());
    }
    let is_past = |name: &str| {
        globals
            .get(name)
            .and_then(|text| text.trim().parse().ok())
            .is_some_and(|limit| (now - paint.since).num_seconds() >= limit)
    };
    let ages = [(badges::STALE_SECONDS, "stale"), (badges::OLD_SECONDS, "old")];
    ages.into_iter()
        .find(|(name, _)| status_rank(paint.state) == 0 && is_past(name))
        .map(|(_, age)| age.to_owned())
}

fn pane_options(paint: &Paint) -> Options {
    let home =
        paint.agent_home.as_ref().and_then(|home| home.file_name()).unwrap_or(paint.agent.as_ref());
    let options = [
        (PANE_STATUS, STATUSES[status_rank(paint.state)].to_owned()),
        (SINCE, paint.since.timestamp().to_string()),
        (PID, paint.pid.to_string()),
        (FLAVOR, crate::domain::text::plain(home.to_string_lossy().trim_start_matches('.'))),
        (
            STATE,
            if paint.is_reachable { paint.state.name() } else { crate::domain::UNREACHABLE }.into(),
        ),
        (COLOR, format!("#{}", paint.color)),
        (LABEL, as_text(&paint.label)),
        (NAME, as_text(&paint.name)),
        (TITLE, as_text(paint.task.as_deref().unwrap_or_default())),
    ];
    options.into_iter().filter(|(_, value)| !value.is_empty()).collect()
}

/// Doubles each `#`, so that `#{@option}` and `#{E:@option}` both show the value as text.
fn as_text(value: &str) -> String {
    value.replace('#', "##")
}

/// `-q` passes over a pane that has just vanished, which would otherwise cancel the whole batch.
fn write(commands: &mut Vec<Command>, target: &[&str], current: &mut Options, wanted: Options) {
    let set = |flags, rest: &[&str]| {
        [&["set", flags], target, rest].concat().into_iter().map(str::to_owned).collect()
    };
    commands.extend(
        current.keys().filter(|name| !wanted.contains_key(*name)).map(|name| set("-qu", &[name])),
    );
    let changed = wanted.iter().filter(|(name, value)| current.get(*name) != Some(value));
    commands.extend(changed.map(|(name, value)| set("-q", &["--", name, value])));
    *current = wanted;
}

/// A config reload can wipe our hooks, so they are checked whenever the server is read.
fn prepare(commands: &mut Vec<Command>, globals: &mut Options, on_change: &str) {
    // Only when the server is new to us: a style that the user has emptied reads as unset.
    if !globals.contains_key(ON_CHANGE) {
        for (name, value) in defaults() {
            globals.entry(name).or_insert_with(|| {
                commands.push(words(["set", "-goq", "--", name, &value]));
                value
            });
        }
    }
    if globals.insert(ON_CHANGE, on_change.into()).is_none_or(|before| before != on_change) {
        commands.push(words(["set", "-g", "--", ON_CHANGE, on_change]));
    }
    let run = format!("run-shell -b \"#{{{ON_CHANGE}}}\"");
    for (hook, command) in HOOKS.iter().map(|hook| (*hook, run.as_str())).chain(FOCUS_HOOKS) {
        globals.entry(hook).or_insert_with(|| {
            commands.push(words(["set", "-gq", hook, command]));
            command.into()
        });
    }
}

/// Takes out all that `prepare` has put in, but for what `headsup tmux init` has asked for.
fn unhook(commands: &mut Vec<Command>, globals: &mut Options) {
    let is_initialized =
        globals.get(plugin::ORIGIN).is_some_and(|origin| origin == plugin::Origin::Init.name());
    let unchanged = defaults()
        .filter(|(name, value)| !is_initialized && globals.get(name) == Some(value))
        .map(|(name, _)| name);
    let ours: Vec<_> = hook_names().chain([ON_CHANGE, FOCUSED_CLIENT]).chain(unchanged).collect();
    for name in ours.into_iter().filter(|name| globals.remove(name).is_some()) {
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

    fn desired(first: State, second: State) -> DesiredPaint {
        let paints =
            [("%1".into(), Paint::sample(first)), ("%2".into(), Paint::sample(second))].into();
        DesiredPaint {
            paints,
            on_change: Some("true".into()),
            frame: Some(0),
            ..DesiredPaint::default()
        }
    }

    #[test]
    fn waits_are_timed_and_age() {
        for (state, seconds, wait, age) in [
            (State::NeedsInput, 59, None, None),
            (State::NeedsInput, 3000, Some("50m"), None),
            (State::Done, 299, None, None),
            (State::Done, 300, None, Some("old")),
            (State::Done, 1800, None, Some("stale")),
            (State::Idle, 1800, None, Some(READ)),
        ] {
            let mut snapshot = two_panes();
            update(
                &mut snapshot,
                &desired(state, State::Idle),
                Time::UNIX_EPOCH + chrono::TimeDelta::seconds(seconds),
            );
            let option = |name| snapshot.windows["@1"].get(name).map(String::as_str);
            assert_eq!(
                (option(WINDOW_WAIT), option(WINDOW_AGE)),
                (wait, age),
                "{state:?} {seconds}"
            );
        }
    }

    #[test]
    fn time_changes_only_the_aging_panes_and_their_windows() {
        let states = [State::NeedsInput, State::Done, State::Working, State::Idle, State::Error];
        for (first, second) in states.into_iter().flat_map(|it| states.map(|other| (it, other))) {
            let (mut snapshot, desired) = (two_panes(), desired(first, second));
            update(&mut snapshot, &desired, Time::UNIX_EPOCH);
            for seconds in [59, 60, 300, 301, 1800, 0] {
                let now = Time::UNIX_EPOCH + chrono::TimeDelta::seconds(seconds);
                let due = aging(&snapshot, &desired, now).cloned().collect();
                update_some(&mut snapshot, &desired, Some(&due), now);
                let missed = update(&mut snapshot, &desired, now);
                assert_eq!(missed, Vec::<Command>::new(), "{first:?} {second:?} {seconds}");
            }
        }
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
            update(&mut snapshot, &desired(first, second), Time::UNIX_EPOCH);
            assert_eq!(snapshot.windows["@1"][WINDOW_STATUS], status);
        }
    }

    #[test]
    fn nothing_is_written_twice() {
        let (mut snapshot, desired) = (two_panes(), desired(State::Idle, State::Working));
        assert!(!update(&mut snapshot, &desired, Time::UNIX_EPOCH).is_empty());
        assert_eq!(update(&mut snapshot, &desired, Time::UNIX_EPOCH), Vec::<Command>::new());
    }
}
