//! The follower's copy of one host's sessions and items. It does no I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::connection::Problem;
use super::items::Items;
use super::logins::{LocalLogin, maker_of};
use super::rate::RateLimit;
use super::session::{self, LinkFacts, clean};
use crate::domain::{HostId, Time};
use crate::hosts::{DisplayTarget, JustEnded, SessionEntry, TargetSessions, Update};
use crate::platform::process::ProcessId;
use crate::protocol::remote::{self, FromHost, HostTime, MAX_INBOX_BYTES, MAX_SESSIONS, Number};

/// A new session costs an actor and a new login a search, so each counts as this many lines.
const LINES_FOR_A_NEWCOMER: usize = 20;
const MAX_CHOICES: usize = 256;
/// A smaller change in the measured offset of the clocks is taken for noise. In microseconds.
const CLOCK_NOISE: u64 = 250_000;

#[derive(Default)]
struct Contents {
    sessions: BTreeMap<Number, remote::Session>,
    items: Items,
    item_bytes: BTreeMap<Number, usize>,
}

pub struct Mirror {
    host: HostId,
    /// It outlives a connection, so that reconnecting is no way round it.
    pub rate_limit: RateLimit,
    pub just_ended: JustEnded,
    /// Those that have ended since the last updates were taken, as they last were.
    ending: Vec<remote::Session>,
    current: Contents,
    /// The snapshot that is still arriving.
    incoming: Option<Contents>,
    clock_offset: i64,
    lost_at: Option<Time>,
    is_news: bool,
    /// By a login's id: the command here that has made it, if one was found.
    logins: BTreeMap<u32, Option<LocalLogin>>,
    /// As the session actors last got them.
    entries: BTreeMap<Number, SessionEntry>,
    changed: BTreeSet<Number>,
    have_items_changed: bool,
    is_closed: bool,
}

impl Mirror {
    pub fn new(host: HostId, now: Time) -> Self {
        Self {
            host,
            rate_limit: RateLimit::of_follower(),
            just_ended: JustEnded::default(),
            ending: Vec::new(),
            current: Contents::default(),
            incoming: None,
            clock_offset: 0,
            lost_at: Some(now),
            is_news: false,
            logins: BTreeMap::new(),
            entries: BTreeMap::new(),
            changed: BTreeSet::new(),
            have_items_changed: false,
            is_closed: false,
        }
    }

    pub fn is_reachable(&self) -> bool {
        self.lost_at.is_none()
    }

    /// A connection has opened. The sessions stay unreachable until its snapshot is whole.
    pub fn begin(&mut self, host_time: HostTime, now: Time) {
        self.incoming = Some(Contents::default());
        self.clock_offset = now.timestamp_micros().saturating_sub(host_time);
    }

    /// The host's clock showed `host_time` at some moment between `asked` and `now`.
    pub fn check_clock(&mut self, host_time: HostTime, asked: Time, now: Time) {
        let half = (now - asked) / 2;
        let offset = (asked + half).timestamp_micros().saturating_sub(host_time);
        let doubt = half.num_microseconds().map_or(0, i64::unsigned_abs) + CLOCK_NOISE;
        if offset.abs_diff(self.clock_offset) > doubt {
            self.clock_offset = offset;
            self.change_all();
        }
    }

    pub fn lose(&mut self, now: Time) {
        self.incoming = None;
        if self.lost_at.is_none() {
            self.lost_at = Some(now);
            self.current.items.clear();
            self.change_all();
        }
    }

    /// The host has left the settings. Its sessions go, and nothing brings them back.
    pub fn close(&mut self) {
        self.is_closed = true;
        self.change_all();
    }

    fn change_all(&mut self) {
        self.changed.extend(self.current.sessions.keys().chain(self.entries.keys()));
        self.have_items_changed = true;
    }

    /// `bytes` is the size of the message's line. An error ends the connection.
    pub fn take_in(&mut self, message: FromHost, bytes: usize) -> Result<(), Problem> {
        let is_live = self.incoming.is_none();
        let contents = self.incoming.as_mut().unwrap_or(&mut self.current);
        match message {
            FromHost::Session(mut session) => {
                session::limit(&mut session);
                self.changed.extend(is_live.then_some(session.number));
                if contents.sessions.insert(session.number, *session).is_none() && is_live {
                    self.rate_limit.count(LINES_FOR_A_NEWCOMER, 0);
                }
            }
            FromHost::Item(mut item) => {
                let is_id = item.id.len() <= 32 && item.id.bytes().all(|it| it.is_ascii_hexdigit());
                let choices: usize = item.questions.iter().map(|it| 1 + it.options.len()).sum();
                if !is_id || item.id.len() < 12 || choices > MAX_CHOICES {
                    return Err(Problem::new("it sent a request that is not part of the protocol"));
                }
                item.tool = item.tool.as_deref().map(clean);
                contents.item_bytes.insert(item.session, bytes);
                contents.items.insert(item.session, item.into());
                self.have_items_changed |= is_live;
            }
            FromHost::Ended(number) => {
                self.ending.extend(contents.sessions.remove(&number).filter(|_| is_live));
                self.changed.extend(is_live.then_some(number));
            }
            FromHost::ItemGone(number) => {
                contents.item_bytes.remove(&number);
                self.have_items_changed |= contents.items.remove(&number).is_some() && is_live;
            }
            FromHost::Synced => {
                if let Some(snapshot) = self.incoming.take() {
                    (self.current, self.lost_at, self.is_news) = (snapshot, None, false);
                    self.logins.clear();
                    self.change_all();
                }
                return Ok(());
            }
            FromHost::Pong { .. } | FromHost::Reply(..) => {}
        }
        if contents.sessions.len().max(contents.items.len()) > MAX_SESSIONS {
            return Err(Problem::new(format!("it sent more than {MAX_SESSIONS} sessions")));
        }
        if contents.item_bytes.values().sum::<usize>() > MAX_INBOX_BYTES {
            return Err(Problem::new("its inbox is over the limit of 4 MiB"));
        }
        Ok(())
    }

    fn changed_logins(&self) -> impl Iterator<Item = &remote::Login> {
        let changed = self.changed.iter().filter_map(|number| self.current.sessions.get(number));
        changed.flat_map(|session| &session.logins)
    }

    /// Whether [`Self::match_logins`] is due.
    pub fn has_new_logins(&self) -> bool {
        self.changed_logins().any(|login| !self.logins.contains_key(&login.id))
    }

    /// `candidates` are the commands here that go to this host.
    pub fn match_logins(&mut self, candidates: &[LocalLogin]) {
        self.rate_limit.count(LINES_FOR_A_NEWCOMER, 0);
        let all = self.current.sessions.values().flat_map(|session| &session.logins);
        let mut known = std::mem::take(&mut self.logins);
        for login in all {
            let find = || {
                let at = login.started.saturating_add(self.clock_offset).clamp(0, 1 << 56);
                maker_of(candidates, Time::from_timestamp_micros(at)?, login.client_port).cloned()
            };
            let earlier = || known.remove(&login.id).unwrap_or_else(find);
            self.logins.entry(login.id).or_insert_with(earlier);
        }
    }

    /// The commands here that show some session.
    pub fn login_processes(&self) -> BTreeSet<ProcessId> {
        self.logins.values().flatten().map(|login| login.process).collect()
    }

    /// The host may not notice for a long time that a login has ended here.
    pub fn end_login(&mut self, process: ProcessId) {
        for login in self.logins.values_mut() {
            login.take_if(|login| login.process == process);
        }
        self.change_all();
    }

    pub fn entry(&self, number: Number) -> Option<&SessionEntry> {
        self.entries.get(&number)
    }

    /// `None` if they are as they were at the last call.
    pub fn take_items(&mut self) -> Option<Items> {
        std::mem::take(&mut self.have_items_changed).then(|| self.current.items.clone())
    }

    /// This host's share of each target that has changed.
    pub fn take_updates(&mut self, now: Time) -> Vec<Update> {
        let is_news = std::mem::replace(&mut self.is_news, true);
        if self.changed.is_empty() {
            return Vec::new();
        }
        let Self { clock_offset, lost_at, .. } = *self;
        let link = LinkFacts { host: &self.host, clock_offset, lost_at, is_news, now };
        let ended = self.ending.drain(..).map(|session| session::entry(&session, None, link));
        self.just_ended.add(ended.collect(), Instant::now());
        let mut targets = BTreeMap::<DisplayTarget, TargetSessions>::new();
        for number in std::mem::take(&mut self.changed) {
            let old = self.entries.remove(&number);
            let session = self.current.sessions.get(&number).filter(|_| !self.is_closed);
            let new = session.map(|session| {
                let shown_in = session.logins.iter().filter_map(|login| {
                    let local = self.logins.get(&login.id)?.as_ref()?;
                    local.pane.is_some().then_some((local, login.is_in_front))
                });
                session::entry(session, shown_in.max_by_key(|it| it.1), link)
            });
            targets.extend(old.iter().chain(&new).map(|it| (it.target(), Default::default())));
            self.entries.extend(new.map(|entry| (number, entry)));
        }
        for entry in self.entries.values() {
            if let Some(target) = targets.get_mut(&entry.target()) {
                target.sessions.insert(entry.id.clone(), entry.clone().into());
            }
        }
        targets.into_iter().collect()
    }
}
