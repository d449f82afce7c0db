//! What a server holds: its panes with our options on them, and who is looking.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::client::{Client, words};
use super::options::{self, Options};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub panes: BTreeMap<String, PaneRow>,
    pub windows: BTreeMap<String, Options>,
    pub globals: Options,
    pub viewers: Vec<Viewer>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PaneRow {
    pub session: String,
    pub window: String,
    pub options: Options,
}

/// An attached client that has a screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewer {
    pub tty: String,
    pub session: String,
    pub pane: String,
    /// Always true unless the user has `focus-events` on.
    pub is_focused: bool,
    pub activity: u64,
}

impl Snapshot {
    pub(super) async fn read(client: &mut Client) -> Result<Self> {
        let pane = ["pane_id", "session_id", "window_id"];
        let viewer = ["client_tty", "session_id", "pane_id", "client_flags", "client_activity"];
        let globals = options::global_names();
        let commands = vec![
            words([
                "list-panes",
                "-a",
                "-F",
                &row("pane", pane.iter().chain(options::PANE).chain(options::WINDOW)),
            ]),
            words(["list-clients", "-F", &row("viewer", &viewer)]),
            words(["display-message", "-p", &row("server", ["pid"].iter().chain(&globals))]),
        ];
        let (snapshot, pid) = Self::parse(&client.run(commands).await?, &globals);
        // Pane ids start again with each server, so they would name somebody else's panes.
        ensure!(pid == Some(client.server.pid), "the tmux server has been replaced");
        Ok(snapshot)
    }

    /// The panes that someone is looking at.
    pub fn watched(&self) -> impl Iterator<Item = &String> {
        self.viewers.iter().filter(|viewer| viewer.is_focused).map(|viewer| &viewer.pane)
    }

    fn parse(printed: &str, globals: &[&'static str]) -> (Self, Option<u32>) {
        let (mut snapshot, mut pid) = (Self::default(), None);
        for line in printed.lines() {
            match line.split('\t').collect::<Vec<_>>().as_slice() {
                ["pane", id, session, window, values @ ..]
                    if values.len() >= options::PANE.len() =>
                {
                    let (of_pane, of_window) = values.split_at(options::PANE.len());
                    let (session, window) = (session.to_string(), window.to_string());
                    snapshot.windows.insert(window.clone(), named(options::WINDOW, of_window));
                    let options = named(options::PANE, of_pane);
                    snapshot.panes.insert(id.to_string(), PaneRow { session, window, options });
                }
                ["viewer", tty, session, pane, flags, activity]
                    if !flags.contains("control-mode") =>
                {
                    snapshot.viewers.push(Viewer {
                        tty: tty.to_string(),
                        session: session.to_string(),
                        pane: pane.to_string(),
                        is_focused: flags.split(',').any(|flag| flag == "focused"),
                        activity: activity.parse().unwrap_or(0),
                    });
                }
                ["server", its_pid, values @ ..] => {
                    (pid, snapshot.globals) = (its_pid.parse().ok(), named(globals, values));
                }
                _ => {}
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
