//! Decides what to send to each server, with one batch in flight for each.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::PathBuf;

use anyhow::Result;
use futures_util::future::join_all;

use super::outer;
use super::presence::{Presence, TmuxVisibility};
use super::{DesiredPaint, Paints, Server, in_use};
use crate::domain::{PaneId, ServerId, State, Time};
use crate::platform::paths::Paths;
use crate::platform::trace::Cause;
use crate::terminals::HostTerminals;
use crate::terminals::plan::Placements;
use crate::terminals::{Paint, PaintChange};

pub struct Painter {
    state_dir: PathBuf,
    servers: BTreeMap<ServerId, ServerState>,
    /// The servers that `tmux.json` has.
    saved: Vec<ServerId>,
    on_change: String,
    jump: String,
    frame: usize,
    elsewhere: Vec<State>,
}

#[derive(Default)]
struct ServerState {
    /// Each pane with a session, even one that paints nothing.
    wanted: BTreeMap<String, Option<Paint>>,
    /// The panes that have changed since the latest batch began, each with its cause.
    changed: BTreeMap<String, Option<Cause>>,
    /// The latest batch, once it is back. The next one reuses it, so that no event copies it all.
    finished: Option<Box<Batch>>,
    is_busy: bool,
    is_stale: bool,
    is_audit_due: bool,
    is_spinning: bool,
    error: Option<String>,
    presence: Presence,
    /// By pane id.
    places: BTreeMap<String, String>,
    placements: Placements,
}

pub struct Batch {
    pub id: ServerId,
    pub causes: Vec<Cause>,
    server: Server,
    desired: DesiredPaint,
    changed: BTreeSet<String>,
    is_audit: bool,
}

impl Batch {
    fn new(id: &ServerId) -> Box<Self> {
        let (causes, desired, changed, is_audit) = Default::default();
        let server = Server::new(id.clone());
        Box::new(Self { id: id.clone(), server, causes, desired, changed, is_audit })
    }

    /// `on_painted` runs before the slower work of setting the server up.
    pub async fn run(&mut self, on_painted: impl FnOnce()) -> Result<()> {
        match self.is_audit {
            true => self.server.audit(&self.desired, &self.changed).await?,
            false => self.server.paint(&self.desired, Some(&self.changed)).await?,
        }
        on_painted();
        self.server.keep_set_up(&self.desired).await
    }
}

impl ServerState {
    fn paints(&self) -> Paints {
        self.wanted.iter().filter_map(|(id, paint)| Some((id.clone(), paint.clone()?))).collect()
    }
}

impl Painter {
    pub fn load(paths: &Paths) -> Result<Self> {
        let saved = in_use::servers_in_use(&paths.state_dir)?;
        Ok(Self {
            state_dir: paths.state_dir.clone(),
            servers: saved.iter().map(|id| (id.clone(), ServerState::default())).collect(),
            saved,
            on_change: super::on_change(paths)?,
            jump: super::jump()?,
            frame: 0,
            elsewhere: Vec::new(),
        })
    }

    /// Also has a server cleared that `tmux.json` does not name.
    pub fn include(&mut self, id: &ServerId) {
        self.servers.entry(id.clone()).or_default();
    }

    pub fn want(&mut self, PaintChange { pane, paint, has_session, cause }: PaintChange) {
        let Some(id) = super::server_of(&pane) else { return };
        let state = self.servers.entry(id.clone()).or_default();
        let pending = state.changed.entry(pane.id.clone()).or_default();
        *pending = cause.or(pending.take());
        match has_session {
            true => state.wanted.insert(pane.id, paint),
            false => state.wanted.remove(&pane.id),
        };
    }

    /// Has each summary count these remote sessions. A server with no session of its own is known
    /// only if it has run `headsup tmux init`.
    pub fn count_elsewhere(&mut self, states: Vec<State>) {
        if self.elsewhere.is_empty() && !states.is_empty() {
            let initialized = super::initialized_servers(&self.state_dir).unwrap_or_default();
            initialized.iter().for_each(|id| self.include(id));
        }
        self.elsewhere = states;
    }

    /// Some server has changed.
    pub fn reread(&mut self) {
        self.servers.values_mut().for_each(|state| state.is_stale = true);
    }

    /// Some server may have changed with no hook to say so.
    pub fn audit(&mut self) {
        self.servers.values_mut().for_each(|state| state.is_audit_due = true);
    }

    /// Where each pane was when its server was last read.
    pub fn places(&self) -> BTreeMap<PaneId, String> {
        let mut places = BTreeMap::new();
        for (server, state) in &self.servers {
            places
                .extend(state.places.iter().map(|(id, it)| (super::pane(server, id), it.clone())));
        }
        places
    }

    pub fn placements(&self) -> Placements {
        self.servers.values().flat_map(|state| state.placements.clone()).collect()
    }

    pub fn is_spinning(&self) -> bool {
        self.servers.values().any(|state| state.is_spinning)
    }

    pub fn next_frame(&mut self) {
        self.frame += 1;
    }

    /// One for each idle server that needs it. Each has to come back through [`Self::finish`].
    pub fn start_batches(&mut self, sets_up: bool) -> impl Iterator<Item = Box<Batch>> {
        let Self { servers, on_change, jump, frame, elsewhere, .. } = self;
        servers.iter_mut().filter(|(_, state)| !state.is_busy).filter_map(move |(id, state)| {
            let is_forced = state.finished.is_none() || state.is_stale || state.is_audit_due;
            let batch = state.finished.get_or_insert_with(|| Batch::new(id));
            let Batch { desired, changed, causes, .. } = &mut **batch;
            changed.clear();
            for (pane, cause) in take(&mut state.changed) {
                let paint = state.wanted.get(&pane).cloned().flatten();
                let before = desired.paints.remove(&pane);
                if before != paint {
                    changed.insert(pane.clone());
                    causes.extend(cause);
                }
                desired.paints.extend(paint.map(|paint| (pane, paint)));
            }
            // A server with no session gets no hooks and no set-up.
            let is_used = !(state.wanted.is_empty() && elsewhere.is_empty());
            let next = (
                is_used.then(|| on_change.clone()),
                (is_used && sets_up).then(|| jump.clone()),
                desired.frame.filter(|_| !state.is_spinning).or(Some(*frame)),
            );
            let is_same = next == (desired.on_change.take(), desired.jump.take(), desired.frame)
                && desired.elsewhere == *elsewhere;
            desired.elsewhere.clone_from(elsewhere);
            (desired.on_change, desired.jump, desired.frame) = next;
            if is_same && changed.is_empty() && !is_forced {
                return None;
            }
            if take(&mut state.is_stale) {
                batch.server.forget();
            }
            batch.is_audit = take(&mut state.is_audit_due);
            state.is_busy = true;
            state.finished.take()
        })
    }

    /// Returns the terminals around that server's clients, if they may have changed.
    pub fn finish(
        &mut self,
        mut batch: Box<Batch>,
        result: Result<()>,
        now: Time,
    ) -> Option<HostTerminals> {
        let id = batch.id.clone();
        let state = self.servers.get_mut(&id)?;
        let error = result.err().map(|error| format!("{error:#}"));
        if let Some(error) = &error {
            batch.server.forget();
            if state.error.is_none() {
                tracing::warn!(socket = %id.socket.display(), error);
            }
        }
        // A server that is only slow still has our options on it, so it is tried again.
        let is_cleared =
            if error.is_none() { batch.desired.on_change.is_none() } else { !id.is_running() };
        if is_cleared && state.wanted.is_empty() {
            self.servers.remove(&id);
            return Some(HostTerminals::new());
        }
        let was_read = take(&mut batch.server.was_read);
        let hosts = match batch.server.snapshot() {
            Some(snapshot) if was_read => {
                state.presence.observe(snapshot, now);
                state.places =
                    snapshot.panes.iter().map(|(id, it)| (id.clone(), it.place.clone())).collect();
                let placed = snapshot.placements.iter();
                state.placements =
                    placed.map(|(pane, it)| (super::pane(&id, pane), it.clone())).collect();
                Some(outer::all(&id, snapshot, &state.paints()).collect())
            }
            Some(_) => None,
            None => {
                state.presence.forget_screens();
                Some(HostTerminals::new())
            }
        };
        (state.error, state.is_busy) = (error, false);
        state.is_spinning = batch.server.is_spinning();
        state.finished = Some(batch);
        hosts
    }

    /// Paints every server in full, for a caller that will not come back.
    pub async fn apply_once(&self, sets_up: bool) -> Vec<Result<()>> {
        let apply = async |(id, state): (&ServerId, &ServerState)| {
            let is_used = !state.wanted.is_empty();
            let desired = DesiredPaint {
                paints: state.paints(),
                on_change: is_used.then(|| self.on_change.clone()),
                jump: (is_used && sets_up).then(|| self.jump.clone()),
                frame: None,
                elsewhere: Vec::new(),
            };
            let mut server = Server::new(id.clone());
            server.paint(&desired, None).await?;
            server.keep_set_up(&desired).await
        };
        join_all(Vec::from_iter(self.servers.iter().map(apply))).await
    }

    pub fn save(&mut self) {
        if !self.servers.keys().eq(&self.saved) {
            self.saved = self.servers.keys().cloned().collect();
            in_use::save_servers_in_use(&self.state_dir, self.saved.clone());
        }
    }

    /// Each server in use, with what went wrong if its last batch failed.
    pub fn problems(&self) -> BTreeMap<ServerId, Option<String>> {
        self.servers.iter().map(|(id, state)| (id.clone(), state.error.clone())).collect()
    }

    /// The panes that the user is looking at.
    pub fn watched(
        &self,
        visibility: &TmuxVisibility,
        waiting_since: impl Fn(&PaneId) -> Option<Time>,
        now: Time,
    ) -> Vec<PaneId> {
        let mut watched = Vec::from_iter(visibility.watched.clone());
        for (id, state) in &self.servers {
            let since = |pane: &str| waiting_since(&super::pane(id, pane));
            let panes = state.presence.watched(visibility, since, now);
            watched.extend(panes.map(|pane| super::pane(id, pane)));
        }
        watched
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::State;

    #[test]
    fn a_batch_has_only_what_has_changed_and_waits_for_the_one_before() {
        let dir = tempfile::tempdir().unwrap();
        let [home, config_dir, state_dir] = [(); 3].map(|()| dir.path().to_owned());
        let mut painter = Painter::load(&Paths { home, config_dir, state_dir }).unwrap();
        let want = |painter: &mut Painter, number: usize, state: Option<State>| {
            let pane = super::super::pane(&ServerId::at("/s"), &format!("%{number}"));
            let paint = state.map(Paint::sample);
            painter.want(PaintChange { pane, has_session: paint.is_some(), paint, cause: None });
        };
        let next = |painter: &mut Painter| painter.start_batches(true).next();

        (0..100).for_each(|number| want(&mut painter, number, Some(State::Idle)));
        let first = next(&mut painter).unwrap();
        want(&mut painter, 3, Some(State::Done));
        want(&mut painter, 4, Some(State::Idle));
        assert!(next(&mut painter).is_none());
        painter.finish(first, Ok(()), Time::UNIX_EPOCH);
        let second = next(&mut painter).unwrap();
        assert_eq!((&second.changed, second.desired.paints.len()), (&["%3".into()].into(), 100));
        painter.finish(second, Ok(()), Time::UNIX_EPOCH);
        assert!(next(&mut painter).is_none());

        (0..100).for_each(|number| want(&mut painter, number, None));
        let last = next(&mut painter).unwrap();
        assert_eq!(last.desired, DesiredPaint { frame: Some(0), ..DesiredPaint::default() });
        painter.finish(last, Ok(()), Time::UNIX_EPOCH);
        assert!(painter.problems().is_empty());
    }
}
