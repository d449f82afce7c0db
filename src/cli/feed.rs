//! The sessions as they change, for the commands that keep running.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use chrono::Utc;
use serde::Serialize;

use super::sessions;
use crate::domain::{Time, UNREACHABLE};
use crate::platform::clock;
use crate::platform::paths::Paths;
use crate::protocol::control::Subscription;
use crate::protocol::report::{Session, Status};
use crate::settings::Loaded;

const POLL_WITHOUT_DAEMON: Duration = Duration::from_millis(500);
pub const ENDED: &str = "ended";

/// Subscribes to the daemon, and reads the files while the daemon is down.
pub struct Feed {
    paths: Paths,
    subscription: Option<Subscription>,
    is_new: bool,
    /// The sessions on other machines, as last seen.
    remote: Vec<Session>,
}

impl Feed {
    pub fn new(paths: &Paths) -> Self {
        Self { paths: paths.clone(), subscription: None, is_new: true, remote: Vec::new() }
    }

    /// At once the first time, and then when something may have changed.
    pub async fn next(&mut self) -> Status {
        let mut status = self.read().await;
        // A daemon that is down or new knows no remote session, but they have not ended for that.
        let is_unknown = |session: &Session| {
            let mut lost = status.hosts.iter().filter(|host| !host.connected);
            lost.any(|host| session.host.as_ref() == Some(&host.name))
                && status.sessions.iter().all(|listed| listed.host != session.host)
        };
        let unknown = Vec::from_iter(self.remote.drain(..).filter(is_unknown));
        status.sessions.extend(unknown.into_iter().map(|session| Session {
            since: if session.reachable { Utc::now().timestamp() } else { session.since },
            state: UNREACHABLE.into(),
            reachable: false,
            detail: None,
            ..session
        }));
        self.remote.extend(status.sessions.iter().filter(|it| it.host.is_some()).cloned());
        status
    }

    async fn read(&mut self) -> Status {
        let is_new = std::mem::take(&mut self.is_new);
        // The daemon ends each subscription after a while, so one failure proves nothing.
        for _ in 0..2 {
            if let Some(subscription) = &mut self.subscription
                && let Some(status) = subscription.next().await
            {
                return status;
            }
            self.subscription = Subscription::open(&self.paths).await;
        }
        if !is_new {
            tokio::time::sleep(clock::scaled(POLL_WITHOUT_DAEMON)).await;
        }
        sessions::status(&self.paths, &Loaded::read(&self.paths).settings).await
    }
}

/// A line of `headsup watch --json`.
#[derive(Serialize)]
pub struct Transition {
    pub at: Time,
    /// `None` for a session that is new to the watcher.
    pub from: Option<String>,
    pub to: String,
    pub session: Session,
}

/// Turns a series of statuses into transitions, including those that fell between two of them.
#[derive(Default)]
pub struct Transitions(BTreeMap<String, Session>);

impl Transitions {
    pub fn take(&mut self, sessions: Vec<Session>, ended: Vec<Session>) -> Vec<Transition> {
        let mut transitions = Vec::new();
        let mut add = |at, from: Option<&String>, to: &str, session: &Session| {
            let session = Session { history: Vec::new(), ..session.clone() };
            transitions.push(Transition { at, from: from.cloned(), to: to.into(), session });
        };
        let mut before = std::mem::take(&mut self.0);
        let running = BTreeSet::from_iter(sessions.iter().map(|it| it.id.clone()));
        let last_seen = |known: &Session| {
            let last = ended.iter().find(|it| it.id == known.id).unwrap_or(known).clone();
            Session { name: known.name.clone(), label: known.label.clone(), ..last }
        };
        let gone =
            Vec::from_iter(before.values().filter(|it| !running.contains(&it.id)).map(last_seen));
        for session in sessions.into_iter().chain(gone) {
            let known = before.remove(&session.id);
            let mut state = known.as_ref().map(|known| &known.state);
            let since = |it: &Session| Time::from_timestamp_secs(it.since).unwrap_or_default();
            let reported_until =
                known.as_ref().map(|it| it.history.last().map_or(since(it), |step| step.at));
            let steps = (session.history.iter())
                .filter(|step| reported_until.is_some_and(|until| step.at > until))
                .filter_map(|step| Some((step.at, step.to.as_ref()?)));
            for (at, to) in steps.chain([(since(&session), &session.state)]) {
                if state != Some(to) {
                    // A state that has outlasted a lost link must not date from before the loss.
                    let lost_at = known.as_ref().filter(|it| !it.reachable).map(since);
                    add(lost_at.map_or(at, |lost_at| at.max(lost_at)), state, to, &session);
                    state = Some(to);
                }
            }
            if running.contains(&session.id) {
                self.0.insert(session.id.clone(), session);
            } else {
                add(Utc::now(), Some(&session.state), ENDED, &session);
            }
        }
        transitions
    }
}
