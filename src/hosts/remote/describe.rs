//! The host's side: this machine's sessions and items as a follower gets them, and what is news.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Utc;

use crate::domain::{Effect, PaneId};
use crate::hosts::{DisplayTarget, JustEnded, Role, SessionEntry, SessionView, Snapshots};
use crate::platform::process::{self, ProcessId};
use crate::protocol::inbox::Item;
use crate::protocol::remote::{self, FromHost, Login, MAX_INBOX_BYTES, MAX_SESSIONS, Number};
use crate::terminals::{self, HostTerminals};

/// What is left of an item for which the inbox has no room.
const CUT_TO_BYTES: usize = 256;
/// Enough for one of those, in JSON, for every session.
const RESERVED_BYTES: usize = MAX_SESSIONS * 2048;

/// Where the user of a process sits.
#[derive(Clone, Copy)]
enum Origin {
    /// At this machine's own screen.
    Here,
    Elsewhere(Login),
    Unknown,
}

impl Origin {
    fn of(pid: u32) -> Self {
        let names = ["SSH_CONNECTION", "DISPLAY", "WAYLAND_DISPLAY", "TERM_PROGRAM"];
        let environment = process::environment(pid, &names);
        let connection = environment.get(names[0]);
        if connection.is_none() && !environment.is_empty() {
            return Self::Here;
        }
        let first = process::session_leader(pid).and_then(ProcessId::of);
        first.filter(|_| process::tty(pid).is_some()).map_or(Self::Unknown, |first| {
            Self::Elsewhere(Login {
                id: first.pid,
                started: (Utc::now() - first.age()).timestamp_micros(),
                client_port: connection.and_then(|it| it.split(' ').nth(1)?.parse().ok()),
                is_in_front: true,
            })
        })
    }
}

/// What the daemon knows beyond the sessions themselves.
pub struct Surroundings<'a> {
    pub snapshots: &'a Snapshots,
    pub just_ended: &'a JustEnded,
    pub host_terminals: &'a HostTerminals,
    pub places: &'a BTreeMap<PaneId, String>,
    /// The ids of the sessions of whose present wait this machine has told its user.
    pub alerted: &'a BTreeSet<String>,
    /// Whether the follower gives alerts at all.
    pub takes_alerts: bool,
}

/// Remembers what one follower has been sent. Only this machine's own sessions are passed on.
#[derive(Default)]
pub struct Describer {
    /// Each with the id that commands know it by.
    sessions: BTreeMap<Number, (String, remote::Session)>,
    /// Each item's id, whether it was answerable, the length of its text and that of its line.
    items: BTreeMap<Number, (String, bool, usize, usize)>,
    /// By pid.
    origins: BTreeMap<u32, Origin>,
    earlier_origins: BTreeMap<u32, Origin>,
}

impl Describer {
    /// The ids of the sessions whose alerts the follower gives.
    pub fn handed_over(&self) -> BTreeSet<String> {
        let sessions = self.sessions.values().filter(|(_, session)| session.follower_alerts);
        sessions.map(|(id, _)| id.clone()).collect()
    }

    /// What is new in `targets`. A session that has left one may have moved, so none ends here.
    pub fn changes_in<'a>(
        &mut self,
        targets: impl IntoIterator<Item = &'a DisplayTarget>,
        around: &Surroundings<'_>,
    ) -> Vec<FromHost> {
        self.go_over(targets, around).0
    }

    pub fn all_changes(&mut self, around: &Surroundings<'_>) -> Vec<FromHost> {
        self.earlier_origins = std::mem::take(&mut self.origins);
        let (mut changes, live) = self.go_over(around.snapshots.keys(), around);
        let ended = self.sessions.extract_if(.., |number, _| !live.contains(number));
        for (number, (_, sent)) in Vec::from_iter(ended) {
            // What it did in its last moment is for watchers, and raises no alert.
            let describe = |entry| self.describe(entry, SessionView::of(entry, None), around);
            let last = around.just_ended.find(number).map(describe);
            if let Some(last) = last.filter(|last| last.transitions != sent.transitions) {
                let last =
                    remote::Session { seen: true, name: sent.name, label: sent.label, ..last };
                changes.push(FromHost::Session(last.into()));
            }
            changes.push(FromHost::Ended(number));
        }
        changes
    }

    fn go_over<'a>(
        &mut self,
        targets: impl IntoIterator<Item = &'a DisplayTarget>,
        around: &Surroundings<'_>,
    ) -> (Vec<FromHost>, BTreeSet<Number>) {
        let (mut changes, mut live) = (Vec::new(), BTreeSet::new());
        let targets = targets.into_iter().filter_map(|target| around.snapshots.get(target));
        for (entry, view) in targets.flat_map(|target| target.visible()) {
            let number = entry.id.id;
            let has_room =
                self.sessions.len() < MAX_SESSIONS || self.sessions.contains_key(&number);
            if entry.remote.is_some() || entry.info.role == Role::Probe || !has_room {
                continue;
            }
            live.insert(number);
            let (id, session) = (view.id(), self.describe(entry, view, around));
            if self.sessions.get(&number).is_none_or(|(_, sent)| *sent != session) {
                changes.push(FromHost::Session(session.clone().into()));
                self.sessions.insert(number, (id, session));
            }
        }
        (changes, live)
    }

    /// Of each process through which the session can be seen, with whether it is in front there.
    fn origins(&mut self, view: &SessionView, hosts: &HostTerminals) -> Vec<(Origin, bool)> {
        let viewers: Vec<_> = match view.pane() {
            _ if view.info.role == Role::Unattended => Vec::new(),
            // The environment of a multiplexer's pane tells only where its server once started.
            Some(pane) if terminals::of(pane).attach_command(pane).is_some() => {
                hosts.values().filter_map(|client| client.viewer_of(pane)).collect()
            }
            _ => vec![(view.process.pid, true)],
        };
        let origin = |(pid, is_in_front)| {
            let find = || self.earlier_origins.remove(&pid).unwrap_or_else(|| Origin::of(pid));
            (*self.origins.entry(pid).or_insert_with(find), is_in_front)
        };
        viewers.into_iter().map(origin).collect()
    }

    fn describe(
        &mut self,
        entry: &SessionEntry,
        view: SessionView,
        around: &Surroundings<'_>,
    ) -> remote::Session {
        let origins = self.origins(&view, around.host_terminals);
        let logins =
            Vec::from_iter(origins.iter().filter_map(|&(origin, is_in_front)| match origin {
                Origin::Elsewhere(login) => Some(Login { is_in_front, ..login }),
                _ => None,
            }));
        let is_only_here =
            logins.is_empty() && origins.iter().any(|it| matches!(it.0, Origin::Here));
        let transitions = entry.session.history().filter_map(|note| match note.effect {
            Effect::Changed { from, to } => {
                Some((note.at.timestamp_micros(), from.name().into(), to.name().into()))
            }
            Effect::Ignored(_) => None,
        });
        remote::Session {
            number: entry.id.id,
            pid: view.process.pid,
            started: view.process.started,
            is_shell: view.info.role == Role::Shell,
            is_unattended: view.info.role == Role::Unattended,
            cwd: view.info.cwd.to_string_lossy().into_owned(),
            pane: view.pane().map(|pane| (pane.terminal.to_string(), pane.id.clone())),
            place: view.pane().and_then(|pane| around.places.get(pane)).cloned(),
            state: view.state.name().into(),
            since: view.since.timestamp_micros(),
            detail: entry.session.detail(),
            limited_until: entry.limited_until().map(|at| at.timestamp()),
            seen: view.seen,
            follower_alerts: around.takes_alerts
                && !is_only_here
                && !around.alerted.contains(&view.id()),
            transitions: transitions.collect(),
            logins,
            thread: view.info.thread,
            agent: view.info.agent,
            session_id: view.info.session_id,
            name: view.name,
            label: view.label,
            title: view.title,
            branch: view.info.description.branch,
            note: view.info.note,
        }
    }

    /// Returns the sessions whose items are gone, and the items that are new or have changed.
    pub fn sort_out(&mut self, mut items: Vec<Item>) -> (Vec<FromHost>, Vec<Item>) {
        let numbers: BTreeMap<_, _> =
            self.sessions.iter().map(|(&number, (id, _))| (id.as_str(), number)).collect();
        let number_of = |item: &Item| numbers.get(item.session.id.as_str()).copied();
        let listed: BTreeSet<_> = items.iter().filter_map(number_of).collect();
        let gone = self.items.extract_if(.., |number, _| !listed.contains(number));
        let gone = gone.map(|(number, _)| FromHost::ItemGone(number)).collect();
        items.retain(|item| {
            let Some(number) = number_of(item) else { return false };
            let new = (item.id.clone(), item.answerable, item.text.len());
            let sent = self.items.entry(number).or_default();
            let is_new = (&sent.0, sent.1, sent.2) != (&new.0, new.1, new.2);
            (sent.0, sent.1, sent.2) = new;
            is_new
        });
        (gone, items)
    }

    /// One of the items that [`Self::sort_out`] has returned. It is cut short if there is no room.
    pub fn describe_item(&mut self, item: Item) -> Option<FromHost> {
        let Item { id, kind, tool, text, questions, answerable, cut, session, .. } = item;
        let (&session, _) = self.sessions.iter().find(|(_, (id, _))| *id == session.id)?;
        let mut item = remote::Item { session, id, kind, tool, text, questions, answerable, cut };
        let others = self.items.iter().filter(|(number, _)| **number != session);
        let used: usize = others.map(|(_, sent)| sent.3).sum();
        let size = |item: &remote::Item| remote::line(item).len() + r#"{"item":}"#.len();
        if used + size(&item) > MAX_INBOX_BYTES - RESERVED_BYTES {
            item.text.truncate(item.text.floor_char_boundary(CUT_TO_BYTES));
            item = remote::Item { questions: Vec::new(), answerable: false, cut: true, ..item };
        }
        self.items.get_mut(&session)?.3 = size(&item);
        Some(FromHost::Item(item.into()))
    }
}
