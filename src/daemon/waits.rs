//! The actor that tells the user of sessions which have waited too long.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::handover::Handover;
use super::inbox::InboxHandle;
use super::instance::DaemonLock;
use super::notifier;
use super::settings::ActiveSettings;
use crate::domain::{HostId, ItemKind, PaneId, Time};
use crate::hosts::inbox::id_without_text;
use crate::hosts::{SessionView, Views};
use crate::notifications::preview::Preview;
use crate::notifications::protocol::SESSION_PREFIX;
use crate::notifications::waits::{Moment, Plan, Posting, SentAlerts, is_owed_a_notice};
use crate::platform::files::Stamp;
use crate::platform::stored::Stored;
use crate::platform::tick;
use crate::protocol::inbox::Item;
use crate::settings::Settings;
use crate::terminals::HostTerminals;

/// No event tells us that a desktop is available again, so a notice that could not be shown is tried this often.
const RETRY_INTERVAL: Duration = Duration::from_secs(60);
/// A new daemon takes this long to learn which panes are watched, and which servers have clients.
const SHORTEST_START: Duration = Duration::from_secs(1);
/// A restored session that has no view by now has ended.
const LONGEST_START: Duration = Duration::from_secs(5);
const START_STEP: Duration = Duration::from_millis(250);
/// After a notice about a host's wait, the next waits this long. No host can flood the desktop.
const HOST_PAUSE: Duration = Duration::from_secs(1);
/// A notice goes without its request rather than wait for an inbox that hangs.
const INBOX_TIMEOUT: Duration = Duration::from_secs(2);

pub enum Message {
    Look,
    /// No route could show the notice with this id.
    Unshown(String),
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub watched: watch::Receiver<BTreeSet<PaneId>>,
    pub host_terminals: watch::Receiver<HostTerminals>,
    pub notifier: Mailbox<notifier::Message>,
    pub inbox: InboxHandle,
    pub inbox_changes: watch::Receiver<()>,
    pub awake_since: Time,
    /// The waits that the daemon began with, until the first actor takes them.
    pub restored: Arc<Mutex<Vec<SessionView>>>,
    pub daemon_lock: DaemonLock,
    pub handover: Handover,
}

pub struct WaitNotifier {
    setup: Setup,
    me: Mailbox<Message>,
    sent: SentAlerts,
    /// What the file holds, unless the last save failed.
    saved: Option<SentAlerts>,
    silent_before: Time,
    began_unrecorded: bool,
    was_disabled: bool,
    /// The ids of the restored sessions. Nothing is sent until each has a view, or its wait would seem over.
    awaited: Vec<String>,
    started: Instant,
    /// The ttys of the attached tmux clients.
    clients: BTreeSet<String>,
    /// `None` when there is reason to try again at once.
    last_try: Option<Instant>,
    /// By the id of the notice that shows it.
    shown_requests: BTreeMap<String, ShownRequest>,
    /// When each host last had a notice, for as long as that matters.
    paused_hosts: BTreeMap<HostId, Instant>,
    _timer: Option<Task>,
    _following: [Task; 7],
}

struct ShownRequest {
    id: String,
    is_withdrawn: bool,
}

impl Worker for WaitNotifier {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let _following = [
            me.follow_all_sessions(&setup.views, || Message::Look),
            me.follow(&setup.active_settings, || Message::Look),
            me.follow(&setup.watched, || Message::Look),
            me.follow_at_the_pace_of(&setup.views, &setup.inbox_changes, || Message::Look),
            me.follow(&setup.handover.taken.subscribe(), || Message::Look),
            me.follow(&setup.host_terminals, || Message::Look),
            me.follow(&setup.inbox.remotes.states.subscribe(), || Message::Look),
        ];
        let saved = SentAlerts::load(&setup.state_dir)?;
        let restored = std::mem::take(&mut *setup.restored.lock());
        let mut sent = saved.clone();
        let Settings { notifications: settings, hosts, .. } =
            setup.active_settings.borrow().settings().clone();
        let file = Stamp::of(&setup.state_dir.join(SentAlerts::FILE));
        let is_record_lost = file.is_some_and(|file| file.len == 0);
        let began_unrecorded = file.is_none() || is_record_lost;
        if began_unrecorded {
            sent.unrecorded_hosts = hosts.iter().map(|it| (it.name.clone(), Utc::now())).collect();
        }
        sent.take_over(&restored, &settings, setup.awake_since, is_record_lost);
        // A follower may be back before the first look.
        let told = restored.iter().filter(|session| sent.has_told(session, &settings));
        setup.handover.alerted.send_modify(|alerted| alerted.extend(told.map(SessionView::id)));
        Ok(Self {
            sent,
            saved: (!is_record_lost).then_some(saved),
            silent_before: if is_record_lost { Utc::now() } else { Time::MIN_UTC },
            began_unrecorded,
            was_disabled: false,
            awaited: restored.iter().map(SessionView::id).collect(),
            started: Instant::now(),
            clients: BTreeSet::new(),
            last_try: None,
            shown_requests: BTreeMap::new(),
            paused_hosts: BTreeMap::new(),
            setup,
            me,
            _timer: None,
            _following,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        // A daemon that stops takes its views away, although their waits go on.
        if self.setup.daemon_lock.is_over() {
            return Ok(());
        }
        if let Message::Unshown(id) = message {
            self.sent.mark_unshown(&id);
        }
        let sleep = if self.is_starting() { Some(START_STEP) } else { self.look().await };
        self._timer =
            sleep.map(|it| self.me.when(tick::sleep_unless_the_clock_jumps(it), Message::Look));
        Ok(())
    }
}

impl WaitNotifier {
    fn is_starting(&mut self) -> bool {
        if self.awaited.is_empty() {
            return false;
        }
        let views = self.setup.views.borrow();
        let has_view = |id: &String| views.sessions().any(|session| session.id() == *id);
        let needed = if self.awaited.iter().all(has_view) { SHORTEST_START } else { LONGEST_START };
        if self.started.elapsed() >= needed {
            self.awaited.clear();
        }
        !self.awaited.is_empty()
    }

    /// Posts and withdraws what is due, and returns when to look again.
    async fn look(&mut self) -> Option<Duration> {
        self.withdraw_settled_requests().await;
        let moment = self.moment();
        let plan = self.plan(moment);
        self.paused_hosts.extend(plan.hosts.into_iter().map(|host| (host, Instant::now())));
        // Saved first: after a crash, a notice that was lost is better than one that comes twice.
        self.save();
        for id in plan.withdraw {
            if self.shown_requests.remove(&id).is_none_or(|shown| !shown.is_withdrawn) {
                self.setup.notifier.send(notifier::Message::Withdraw(id));
            }
        }
        if !plan.post.is_empty() && moment.retries {
            self.last_try = Some(Instant::now());
        }
        let items = if plan.post.is_empty() { Vec::new() } else { self.items().await };
        for Posting { notice, is_retry } in plan.post {
            let preview = self.preview(&notice.id, &items);
            let (me, id) = (self.me.clone(), notice.id.clone());
            let on_failure = Box::new(move || me.send(Message::Unshown(id)));
            self.setup.notifier.send(notifier::Message::PostWait {
                notice,
                preview,
                is_retry,
                on_failure,
            });
        }
        let until_due = plan.next_due.map(|due| (due - moment.now).to_std().unwrap_or_default());
        let pause = self.paused_hosts.values().map(|at| HOST_PAUSE.saturating_sub(at.elapsed()));
        let has_work_left = self.sent.has_unshown() || self.saved.is_none();
        let retry = tick::next_of_every(tick::RECONCILE) - tokio::time::Instant::now();
        until_due.into_iter().chain(pause).chain(has_work_left.then_some(retry)).min()
    }

    fn plan(&mut self, moment: Moment) -> Plan {
        let mut lost = self.lost_hosts();
        let connected = &self.followed_hosts() - &lost;
        self.paused_hosts.retain(|_, at| at.elapsed() < HOST_PAUSE);
        lost.extend(self.paused_hosts.keys().cloned());
        let (views, watched) = (self.setup.views.borrow(), self.setup.watched.borrow());
        let is_watched = |it: &SessionView| it.visible_in().is_some_and(|it| watched.contains(it));
        let mut waiting: Vec<_> =
            views.sessions().filter(|it| is_owed_a_notice(it, is_watched(it))).collect();
        let active_settings = self.setup.active_settings.borrow();
        let settings = &active_settings.settings().notifications;
        let missing_since = self.began_unrecorded.then(|| moment.now - self.started.elapsed());
        self.sent.take_over_hosts(&connected, &waiting, settings, missing_since);
        let handover = &self.setup.handover;
        let mut next_handover = None;
        waiting.retain(|session| {
            let after = handover.told_after(&session.id(), session.state);
            let at = after.and_then(|it| self.sent.hand_over(session, it, settings, moment.now));
            next_handover = next_handover.into_iter().chain(at).min();
            at.is_none()
        });
        let mut plan = self.sent.update_except(&lost, waiting.clone(), settings, moment);
        plan.next_due = plan.next_due.into_iter().chain(next_handover).min();
        let told = waiting.iter().filter(|it| self.sent.has_told(it, settings));
        let told = told.map(|session| session.id()).collect();
        handover.alerted.send_if_modified(|old| std::mem::replace(old, told) != *old);
        plan
    }

    fn followed_hosts(&self) -> BTreeSet<HostId> {
        self.setup.inbox.remotes.states.borrow().keys().cloned().collect()
    }

    /// The hosts of whose waits nothing is known at the moment.
    fn lost_hosts(&self) -> BTreeSet<HostId> {
        let links = self.setup.inbox.remotes.states.borrow();
        let down = links.iter().filter(|(_, link)| !link.is_connected).map(|(host, _)| host);
        let views = self.setup.views.borrow();
        let remote = views.sessions().filter_map(|session| session.remote.as_ref());
        down.chain(remote.filter(|it| !it.is_reachable).map(|it| &it.id.host)).cloned().collect()
    }

    async fn items(&self) -> Vec<Item> {
        let items = tokio::time::timeout(INBOX_TIMEOUT, self.setup.inbox.items()).await;
        items.ok().and_then(Result::ok).unwrap_or_default()
    }

    /// Notes which request the notice shows, if it shows one.
    fn preview(&mut self, notice: &str, items: &[Item]) -> Option<Preview> {
        let session = notice.strip_prefix(SESSION_PREFIX)?;
        let item = items.iter().find(|item| item.session.id == session)?;
        let preview = Preview::of(item)?;
        if !matches!(item.kind, ItemKind::Done | ItemKind::Error) {
            let shown = ShownRequest { id: item.id.clone(), is_withdrawn: false };
            self.shown_requests.insert(notice.into(), shown);
        }
        Some(preview)
    }

    /// One request can follow another with no change of state. The next gets a notice of its own
    /// after a pause, so that a click which is on its way finds no other button in that place.
    async fn withdraw_settled_requests(&mut self) {
        if self.shown_requests.is_empty() {
            return;
        }
        // Before and after, since a link can be lost or come back while the items are fetched.
        let mut lost = self.lost_hosts();
        let items = self.items().await;
        lost.extend(self.lost_hosts());
        self.shown_requests.retain(|notice, shown| {
            // A request that is out of reach has not been settled, and is not to be told again.
            let host = crate::hosts::remote::split_item_id(&shown.id).map(|(_, host)| host);
            if lost.iter().any(|lost| Some(lost.as_str()) == host) {
                return true;
            }
            let session = notice.strip_prefix(SESSION_PREFIX);
            let present = items.iter().find(|item| Some(item.session.id.as_str()) == session);
            let is_same =
                |id: &str| id == shown.id || Some(id) == id_without_text(&shown.id).as_deref();
            if present.is_some_and(|item| is_same(&item.id)) {
                return true;
            }
            if !std::mem::replace(&mut shown.is_withdrawn, true) {
                self.setup.notifier.send(notifier::Message::Withdraw(notice.clone()));
            }
            // An agent may be slow to report that it has its answer, which is no new request.
            present.inspect(|_| self.sent.restart(notice, Utc::now())).is_none()
        });
    }

    fn moment(&mut self) -> Moment {
        let now = Utc::now();
        // Waits that fell due while headsup was disabled are not announced when it is enabled.
        let is_disabled = self.setup.active_settings.borrow().disabled;
        if std::mem::replace(&mut self.was_disabled, is_disabled) {
            self.silent_before = now;
        }
        // The clock can step back.
        self.silent_before = self.silent_before.min(now);
        self.setup.awake_since = self.setup.awake_since.min(now);

        let clients: BTreeSet<String> =
            self.setup.host_terminals.borrow().keys().cloned().collect();
        if !clients.is_subset(&self.clients) {
            self.last_try = None;
        }
        self.clients = clients;
        let retries = self.last_try.is_none_or(|at| at.elapsed() >= RETRY_INTERVAL);
        Moment { now, silent_before: self.silent_before, started: self.setup.awake_since, retries }
    }

    fn save(&mut self) {
        let path = self.setup.state_dir.join(SentAlerts::FILE);
        // With hosts, even an empty record counts: it says that nothing has been lost.
        let is_needed = self.sent != SentAlerts::default() || !self.followed_hosts().is_empty();
        let is_deleted = || is_needed && !path.exists();
        if self.saved.as_ref() == Some(&self.sent) && !is_deleted() {
            return;
        }
        match self.sent.save(&self.setup.state_dir) {
            Ok(()) => self.saved = Some(self.sent.clone()),
            Err(error) => {
                if self.saved.take().is_some() {
                    tracing::warn!("{error:#}");
                }
                // A full disk still takes an empty file, which tells the next daemon that it
                // cannot know what has been told.
                let _ = File::create(path);
            }
        }
    }
}
