//! What a server holds: its panes with our options on them, and who is looking.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::client::{Client, words};
use super::options::{self, Options};
use super::{placements, plugin};
use crate::domain::PaneId;
use crate::domain::text::plain;
use crate::terminals::plan::Placement;
use crate::terminals::{self, iterm2};

/// The inside of a format.
const PLACE: &str = "?#{==:#{window_panes},1},#S:#I,#S:#I.#P";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub panes: BTreeMap<String, PaneRow>,
    pub placements: BTreeMap<String, Placement>,
    pub windows: BTreeMap<String, Options>,
    pub globals: Options,
    pub viewers: Vec<Viewer>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PaneRow {
    /// A window can be linked into several.
    pub sessions: Vec<String>,
    pub window: String,
    /// As a user would go there: `work:3`, or `work:3.1` in a split window.
    pub place: String,
    pub options: Options,
}

/// An attached client.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Viewer {
    pub pid: u32,
    pub tty: String,
    pub session: String,
    pub pane: String,
    /// True unless its terminal has reported that it lost the focus.
    pub is_focused: bool,
    /// When it last had input, in seconds since the epoch.
    pub activity: i64,
    pub is_control: bool,
    /// The pane in which the client itself runs.
    pub host: Option<PaneId>,
}

impl Snapshot {
    pub(super) async fn read(client: &mut Client) -> Result<Self> {
        let pane = ["pane_id", "session_id", "window_id", PLACE];
        let viewer = [
            "client_tty",
            "session_id",
            "pane_id",
            "client_flags",
            "client_control_mode",
            "client_activity",
            "client_pid",
            "client_termtype",
        ];
        let globals = options::global_names();
        let commands = vec![
            words([
                "list-panes",
                "-a",
                "-F",
                &row("pane", pane.iter().chain(options::PANE).chain(options::WINDOW)),
            ]),
            placements::list(),
            words(["list-clients", "-F", &row("viewer", &viewer)]),
            words(["display-message", "-p", &row("server", ["pid"].iter().chain(&globals))]),
        ];
        let (snapshot, pid) = Self::parse(&client.run(commands).await?, &globals);
        // Pane ids start again with each server, so they would name somebody else's panes.
        ensure!(pid == client.server.pid, "the tmux server has been replaced");
        Ok(snapshot)
    }

    /// The clients that draw tmux's own screen.
    pub fn screens(&self) -> impl Iterator<Item = &Viewer> {
        self.viewers.iter().filter(|viewer| !viewer.is_control)
    }

    /// Whether the terminal of this client has reported that it has the focus.
    pub fn has_reported_focus(&self, viewer: &Viewer) -> bool {
        self.globals.get(options::FOCUSED_CLIENT) == Some(&viewer.tty)
            && self.globals.get(plugin::FOCUS_EVENTS).is_some_and(|value| value == "1")
    }

    fn parse(printed: &str, globals: &[&'static str]) -> (Self, Option<u32>) {
        let (mut snapshot, mut pid) = (Self::default(), None);
        for line in printed.lines() {
            match line.split('\t').collect::<Vec<_>>().as_slice() {
                ["pane", id, session, window, place, values @ ..]
                    if values.len() >= options::PANE.len() =>
                {
                    let (of_pane, of_window) = values.split_at(options::PANE.len());
                    snapshot.windows.insert(window.to_string(), named(options::WINDOW, of_window));
                    let pane = snapshot.panes.entry(id.to_string()).or_default();
                    (pane.window, pane.options) =
                        (window.to_string(), named(options::PANE, of_pane));
                    if pane.sessions.is_empty() {
                        pane.place = plain(place);
                    }
                    pane.sessions.push(session.to_string());
                }
                ["viewer", tty, session, pane, flags, control, activity, pid, terminal] => {
                    // Over ssh no variable names the terminal, but the terminal names itself to tmux.
                    let by_name = || terminal.starts_with("iTerm2").then(|| iterm2::pane(""));
                    snapshot.viewers.push(Viewer {
                        pid: pid.parse().unwrap_or(0),
                        tty: tty.to_string(),
                        session: session.to_string(),
                        pane: pane.to_string(),
                        // tmux 3.1 has no flags.
                        is_focused: flags.is_empty()
                            || flags.split(',').any(|flag| flag == "focused"),
                        activity: activity.parse().unwrap_or(0),
                        is_control: *control == "1",
                        host: pid
                            .parse()
                            .ok()
                            .and_then(terminals::pane_of_process)
                            .or_else(by_name),
                    });
                }
                ["server", its_pid, values @ ..] => {
                    (pid, snapshot.globals) = (its_pid.parse().ok(), named(globals, values));
                }
                _ => {
                    if let Some((id, placement)) = placements::parse(line) {
                        snapshot.placements.entry(id.into()).or_insert(placement);
                    }
                }
            }
        }
        (snapshot, pid)
    }
}

fn row<'a>(kind: &str, fields: impl IntoIterator<Item = &'a &'a str>) -> String {
    fields.into_iter().fold(kind.to_owned(), |row, field| format!("{row}\t#{{{field}}}"))
}

fn named(names: &[&'static str], values: &[&str]) -> Options {
    let set = names.iter().zip(values).filter(|(_, value)| !value.is_empty());
    set.map(|(&name, &value)| (name, value.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_tmux_options() {
        use crate::domain::State;
        use crate::terminals::Paint;

        let globals = options::global_names();
        let printed = format!(
            "pane\t%1\t$0\t@1\twork:3\twaiting\t179\t31\tclaude\tdone\t#e67e22\tapi\tapi\t\t\twaiting\t3m\told\tapi\n\
             viewer\t/dev/pts/1\t$0\t%1\tattached,focused\t0\t179\t0\tiTerm2 3.5\nserver\t7{}\n",
            "\t300".repeat(globals.len())
        );
        let paints = [("%1".to_owned(), Paint::sample(State::Done))].into();
        let desired = options::DesiredPaint {
            elsewhere: Vec::new(),
            paints,
            on_change: Some("true".into()),
            jump: None,
            frame: Some(3),
        };
        crate::fuzz::text(&[printed], |printed| {
            let (mut snapshot, now) = (Snapshot::parse(printed, &globals).0, chrono::Utc::now());
            options::update(&mut snapshot, &desired, now);
            assert_eq!(options::update(&mut snapshot, &desired, now), Vec::<Vec<String>>::new());
        });
    }
}
