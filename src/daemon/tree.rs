//! Which actors there are, and what each may reach.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::Mailbox;
use super::budget::{self, BudgetUpdater};
use super::control::{self, Control};
use super::dashboard::{self, Dashboard};
use super::exports;
use super::gc::{self, Gc};
use super::handover::Handover;
use super::health::Health;
use super::host::{self, HostActor};
use super::inbox::{self, InboxActor, InboxHandle};
use super::instance::DaemonLock;
use super::iterm::{self, ITermConnection, Link, Shells};
use super::metrics::{self, Metrics};
use super::notifier::{self, Notifier};
use super::painter::{self, TerminalPainter};
use super::quota::{self, QuotaAggregator};
use super::quota_alerts::{self, QuotaAlerts};
use super::reconciler::{self, Reconciler};
use super::remotes::LinkStarter;
use super::restore::{self, RestoreRecorder};
use super::serve;
use super::session::{self, SessionActors};
use super::settings::{self, ActiveSettings, SettingsWatcher};
use super::statusline::{self, StatuslineFeed};
use super::supervisor::{Child, Root, Tree};
use super::telemetry::Signal;
use super::terminals::Terminals;
use super::timeline::{self, TimelineRecorder};
use super::titles::{self, TitleReader};
use super::tmux::{self, TmuxConnection};
use super::tty::{self, TtyPainter};
use super::waits::{self, WaitNotifier};
use super::web_access::WebAccess;
use crate::domain::PaneId;
use crate::hosts::local::LocalHost;
use crate::hosts::local::recent::Offer;
use crate::hosts::{Host, JustEnded, Snapshots, TargetSessions, Update, Views};
use crate::platform::paths::Paths;
use crate::platform::wake::Topic;
use crate::terminals::plan::Placements;
use crate::terminals::{self, HostTerminals};

/// Returns the tree, and what to call when the state folder has been made anew.
pub fn assemble(
    paths: &Paths,
    active_settings: ActiveSettings,
    health: &Health,
    daemon_lock: &DaemonLock,
    looks: &watch::Sender<()>,
) -> Result<(Tree, impl Fn() + use<>)> {
    let rules = active_settings.settings().sessions.rules();
    let wiring = Wiring {
        paths: paths.clone(),
        health: health.clone(),
        daemon_lock: daemon_lock.clone(),
        active_settings: watch::Sender::new(active_settings),
        shared: Shared::default(),
        to: Mailboxes::default(),
    };
    let offer = wiring.shared.offer.clone();
    let on_offer = move |new| _ = offer.send_if_modified(|old| std::mem::replace(old, new) != new);
    let mut host =
        LocalHost::restore(paths, rules, Arc::new(wiring.to.on_wake_up()), Arc::new(on_offer))?;
    let restored = host.take_updates();

    // They start and stop in this order.
    let mut children = Vec::from_iter(wiring.metrics());
    children.extend(wiring.sources(host, looks.subscribe())?);
    children.extend(wiring.terminals());
    children.push(wiring.inbox());
    children.extend(wiring.notifications(&restored));
    children.extend(wiring.usage());
    children.extend(wiring.front_ends(&restored));
    children.extend(wiring.upkeep());
    // Last, so that a daemon which answers has all of its actors.
    children.push(Child::new::<Control>("control", wiring.control(), &wiring.to.control));

    let sessions = Box::new(wiring.sessions());
    let Mailboxes { root, host, inbox, control, .. } = wiring.to;
    let reopen = move || {
        host.send(host::Message::Reopen);
        inbox.send(inbox::Message::Reopen);
        control.send(control::Reopen);
    };
    Ok((Tree::new(root, children, sessions, restored, health.clone()), reopen))
}

/// All that actors share. No actor gets this: each is given its own parts of it.
struct Wiring {
    paths: Paths,
    health: Health,
    daemon_lock: DaemonLock,
    active_settings: watch::Sender<ActiveSettings>,
    shared: Shared,
    to: Mailboxes,
}

/// Values that one kind of actor publishes and others follow.
#[derive(Default)]
struct Shared {
    snapshots: watch::Sender<Snapshots>,
    views: watch::Sender<Views>,
    watched: watch::Sender<BTreeSet<PaneId>>,
    link: watch::Sender<Link>,
    host_terminals: watch::Sender<HostTerminals>,
    places: watch::Sender<BTreeMap<PaneId, String>>,
    placements: watch::Sender<Placements>,
    offer: watch::Sender<Offer>,
    just_ended: watch::Sender<JustEnded>,
    tmux_servers: watch::Sender<tmux::Servers>,
    inbox_changes: watch::Sender<()>,
    ledger_is_current: watch::Sender<bool>,
    handover: Handover,
}

#[derive(Clone, Default)]
struct Mailboxes {
    root: Root,
    settings: Mailbox<settings::Look>,
    host: Mailbox<host::Message>,
    terminals: Terminals,
    inbox: Mailbox<inbox::Message>,
    notifier: Mailbox<notifier::Message>,
    quota_alerts: Mailbox<quota_alerts::Message>,
    statusline: Mailbox<statusline::Message>,
    timeline: Mailbox<timeline::Message>,
    dashboard: Mailbox<dashboard::Message>,
    control: Mailbox<control::Reopen>,
}

impl Mailboxes {
    fn inbox_handle(&self) -> InboxHandle {
        InboxHandle {
            inbox: self.inbox.clone(),
            host: self.host.clone(),
            remotes: self.terminals.remotes.clone(),
        }
    }

    /// Passes each wake-up from a short-lived program on to the actors that it is for.
    fn on_wake_up(&self) -> impl Fn(Topic) + use<> {
        let to = self.clone();
        move |topic| match topic {
            Topic::Journal => to.host.nudge(host::Message::Poll),
            Topic::Tmux => to.terminals.tmux.nudge(tmux::Message::Reread),
            Topic::Statusline => to.statusline.nudge(statusline::Message::Rendered),
            // A status line with a new reading sends this alone.
            Topic::Quota => {
                to.statusline.nudge(statusline::Message::Rendered);
                to.quota_alerts.nudge(quota_alerts::Message::NewReading);
            }
        }
    }
}

impl Wiring {
    fn sources(&self, host: impl Host, looks: watch::Receiver<()>) -> Result<[Child; 2]> {
        let links = LinkStarter {
            remotes: self.to.terminals.remotes.clone(),
            root: self.to.root.clone(),
            inbox_changes: self.shared.inbox_changes.clone(),
            active_settings: self.active_settings.subscribe(),
            thread: Default::default(),
        };
        let settings = settings::Setup {
            looks,
            on_change: Arc::new(move || links.follow_settings()),
            paths: self.paths.clone(),
            active_settings: self.active_settings.clone(),
        };
        let host = host::Setup {
            host: Arc::new(Mutex::new(host)),
            active_settings: self.active_settings.subscribe(),
            root: self.to.root.clone(),
            just_ended: self.shared.just_ended.clone(),
        };
        Ok([
            Child::new::<SettingsWatcher>("settings", settings, &self.to.settings),
            Child::new::<HostActor>("intake", host, &self.to.host).on_its_own_thread()?,
        ])
    }

    fn sessions(&self) -> SessionActors {
        let Mailboxes { host, timeline, terminals, .. } = self.to.clone();
        let confirm = move |mut applied: TargetSessions| {
            if let Some(entry) = applied.sessions.values().next() {
                timeline.send(timeline::Message::Applied(entry.target()));
            }
            for (_, entry) in applied.sessions.extract_if(.., |id, _| !id.host.is_local()) {
                terminals.remotes.pass_on_look(&entry);
            }
            if !applied.sessions.is_empty() {
                host.send(host::Message::Confirm(applied));
            }
        };
        SessionActors::new(session::Setup {
            home: self.paths.home.clone(),
            active_settings: self.active_settings.subscribe(),
            watched: self.shared.watched.subscribe(),
            snapshots: self.shared.snapshots.clone(),
            views: self.shared.views.clone(),
            confirm: Arc::new(confirm),
            handover: self.shared.handover.clone(),
            terminals: self.to.terminals.clone(),
            daemon_lock: self.daemon_lock.clone(),
        })
    }

    fn terminals(&self) -> Vec<Child> {
        let Self { paths, health, active_settings, shared, to, .. } = self;
        let visibility = watch::Sender::default();
        let tmux = tmux::Setup {
            paths: paths.clone(),
            views: shared.views.subscribe(),
            active_settings: active_settings.subscribe(),
            watched: shared.watched.clone(),
            places: shared.places.clone(),
            placements: shared.placements.clone(),
            servers: shared.tmux_servers.clone(),
            host_terminals: shared.host_terminals.clone(),
            visibility: visibility.subscribe(),
            health: health.clone(),
        };
        let iterm = iterm::Setup {
            paths: paths.clone(),
            views: shared.views.subscribe(),
            active_settings: active_settings.subscribe(),
            watched: shared.watched.clone(),
            link: shared.link.clone(),
            placements: shared.placements.clone(),
            host_terminals: shared.host_terminals.subscribe(),
            visibility: visibility.clone(),
            shells: Shells { paths: paths.clone(), snapshots: shared.snapshots.subscribe() },
            health: health.clone(),
        };
        let painters = terminals::painters().map(|(terminal, load)| {
            let setup = painter::Setup {
                terminal,
                load,
                state_dir: paths.state_dir.clone(),
                views: shared.views.subscribe(),
                host_terminals: shared.host_terminals.clone(),
                watched: shared.watched.clone(),
                visibility: visibility.subscribe(),
            };
            Child::new::<TerminalPainter>(terminal, setup, &to.terminals.painters[terminal])
        });
        let titles = titles::Setup {
            views: shared.views.subscribe(),
            tmux_servers: shared.tmux_servers.subscribe(),
            terminals: to.terminals.clone(),
            host: to.host.clone(),
        };
        let tty = tty::Setup {
            state_dir: paths.state_dir.clone(),
            views: shared.views.subscribe(),
            host_terminals: shared.host_terminals.subscribe(),
            link: shared.link.subscribe(),
            health: health.clone(),
        };
        // Multiplexers come before the terminals that may be around them, which learn of their stop.
        let mut children = vec![Child::new::<TmuxConnection>("tmux", tmux, &to.terminals.tmux)];
        children.extend(painters);
        children.push(Child::new::<ITermConnection>("iterm2", iterm, &to.terminals.iterm));
        children.push(Child::new::<TitleReader>("titles", titles, &Mailbox::default()));
        children.push(Child::new::<TtyPainter>("tty", tty, &to.terminals.tty));
        children
    }

    fn inbox(&self) -> Child {
        let inbox = inbox::Setup {
            paths: self.paths.clone(),
            snapshots: self.shared.snapshots.subscribe(),
            active_settings: self.active_settings.subscribe(),
            host: self.to.host.clone(),
            remotes: self.to.terminals.remotes.clone(),
            changes: self.shared.inbox_changes.clone(),
        };
        Child::new::<InboxActor>("inbox", inbox, &self.to.inbox)
    }

    fn notifications(&self, restored: &[Update]) -> [Child; 2] {
        let Self { paths, active_settings, shared, to, .. } = self;
        let notifier = notifier::Setup {
            paths: paths.clone(),
            active_settings: active_settings.subscribe(),
            tmux_servers: shared.tmux_servers.subscribe(),
            inbox: to.inbox_handle(),
        };
        let restored = restored.iter().flat_map(|(_, target)| target.visible());
        let waiting = restored.map(|(_, view)| view).filter(|view| view.is_waiting());
        let waits = waits::Setup {
            handover: shared.handover.clone(),
            state_dir: paths.state_dir.clone(),
            views: shared.views.subscribe(),
            active_settings: active_settings.subscribe(),
            notifier: to.notifier.clone(),
            watched: shared.watched.subscribe(),
            host_terminals: shared.host_terminals.subscribe(),
            inbox: to.inbox_handle(),
            inbox_changes: shared.inbox_changes.subscribe(),
            // The clock may have stepped back since.
            awake_since: self.health.started.min(Utc::now()),
            restored: Arc::new(Mutex::new(waiting.collect())),
            daemon_lock: self.daemon_lock.clone(),
        };
        [
            Child::new::<Notifier>("notifier", notifier, &to.notifier),
            Child::new::<WaitNotifier>("waits", waits, &Mailbox::default()),
        ]
    }

    fn usage(&self) -> [Child; 3] {
        let Self { paths, active_settings, shared, to, .. } = self;
        let (prompts, new_prompts) = watch::channel(());
        let quota = quota::Setup {
            paths: paths.clone(),
            views: shared.views.subscribe(),
            is_current: shared.ledger_is_current.clone(),
            prompts,
        };
        let budget = budget::Setup {
            paths: paths.clone(),
            active_settings: active_settings.subscribe(),
            prompts: new_prompts,
        };
        let alerts = quota_alerts::Setup {
            paths: paths.clone(),
            views: shared.views.subscribe(),
            active_settings: active_settings.subscribe(),
            notifier: to.notifier.clone(),
        };
        [
            Child::new::<QuotaAggregator>("quota", quota, &Mailbox::default()),
            Child::new::<BudgetUpdater>("budget", budget, &Mailbox::default()),
            Child::new::<QuotaAlerts>("quota-alerts", alerts, &to.quota_alerts),
        ]
    }

    fn front_ends(&self, restored: &[Update]) -> [Child; 3] {
        let Self { paths, active_settings, shared, to, .. } = self;
        let recorder = timeline::Setup {
            state_dir: paths.state_dir.clone(),
            views: shared.views.subscribe(),
            snapshots: shared.snapshots.subscribe(),
            active_settings: active_settings.subscribe(),
            restored: Arc::new(Mutex::new(Some(restored.to_vec()))),
            timeline: watch::Sender::default(),
        };
        let dashboard = dashboard::Setup {
            paths: paths.clone(),
            views: shared.views.subscribe(),
            active_settings: active_settings.subscribe(),
            timeline: recorder.timeline.subscribe(),
            inbox_changes: shared.inbox_changes.subscribe(),
            daemon: Arc::new(WebAccess {
                control: self.control(),
                active_settings: active_settings.subscribe(),
                timeline: to.timeline.clone(),
            }),
        };
        let statusline = statusline::Setup {
            paths: paths.clone(),
            views: shared.views.subscribe(),
            active_settings: active_settings.subscribe(),
            notifier: to.notifier.clone(),
        };
        [
            Child::new::<TimelineRecorder>("timeline", recorder, &to.timeline),
            Child::new::<Dashboard>("dashboard", dashboard, &to.dashboard),
            Child::new::<StatuslineFeed>("statusline", statusline, &to.statusline),
        ]
    }

    fn upkeep(&self) -> [Child; 3] {
        let restore = restore::Setup {
            state_dir: self.paths.state_dir.clone(),
            snapshots: self.shared.snapshots.subscribe(),
            placements: self.shared.placements.clone(),
            offer: self.shared.offer.subscribe(),
            notifier: self.to.notifier.clone(),
        };
        let reconciler = reconciler::Setup {
            root: self.to.root.clone(),
            host: self.to.host.clone(),
            terminals: self.to.terminals.clone(),
            health: self.health.clone(),
        };
        let gc = gc::Setup {
            state_dir: self.paths.state_dir.clone(),
            active_settings: self.active_settings.subscribe(),
            host: self.to.host.clone(),
        };
        [
            Child::new::<Reconciler>("reconciler", reconciler, &Mailbox::default()),
            Child::new::<RestoreRecorder>("restore", restore, &Mailbox::default()),
            Child::new::<Gc>("gc", gc, &Mailbox::default()),
        ]
    }

    fn control(&self) -> control::Setup {
        let Self { paths, health, shared, to, .. } = self;
        control::Setup {
            places: shared.places.subscribe(),
            offer: shared.offer.subscribe(),
            just_ended: shared.just_ended.subscribe(),
            paths: paths.clone(),
            root: to.root.clone(),
            host: to.host.clone(),
            snapshots: shared.snapshots.subscribe(),
            views: shared.views.subscribe(),
            watched: shared.watched.subscribe(),
            health: health.clone(),
            link: shared.link.subscribe(),
            tmux_servers: shared.tmux_servers.subscribe(),
            terminals: to.terminals.clone(),
            inbox: to.inbox_handle(),
            inbox_changes: shared.inbox_changes.subscribe(),
            settings: to.settings.clone(),
            dashboard: to.dashboard.clone(),
            serve: serve::Setup {
                just_ended: shared.just_ended.subscribe(),
                snapshots: shared.snapshots.subscribe(),
                views: shared.views.subscribe(),
                places: shared.places.subscribe(),
                host_terminals: shared.host_terminals.subscribe(),
                active_settings: self.active_settings.subscribe(),
                inbox: to.inbox_handle(),
                inbox_changes: shared.inbox_changes.subscribe(),
                terminals: to.terminals.clone(),
                handover: shared.handover.clone(),
            },
        }
    }

    /// `None` unless the settings ask for metrics.
    fn metrics(&self) -> Option<Child> {
        let Self { paths, health, shared, .. } = self;
        let active = self.active_settings.borrow();
        let setup = exports::start(active.settings(), Signal::Metrics, health, |collector| {
            let is_current = shared.ledger_is_current.subscribe();
            metrics::Setup::new(collector, paths, shared.views.subscribe(), is_current)
        })?;
        Some(Child::new::<Metrics>("metrics", setup, &Mailbox::default()))
    }
}
