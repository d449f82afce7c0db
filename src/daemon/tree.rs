//! Which actors there are, and what each may reach.

use std::collections::BTreeSet;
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
use super::health::Health;
use super::instance::DaemonLock;
use super::intake::{self, Intake};
use super::iterm::{self, ITermConnection, Link, Shells};
use super::kitty::{self, KittyPainter};
use super::metrics::{self, Metrics};
use super::notifier::{self, Notifier};
use super::quota::{self, QuotaAggregator};
use super::quota_alerts::{self, QuotaAlerts};
use super::reconciler::{self, Reconciler};
use super::session;
use super::session_mailboxes::SessionMailboxes;
use super::settings::{self, ActiveSettings, SettingsWatcher};
use super::statusline::{self, StatuslineFeed};
use super::supervisor::{Child, Root, Tree};
use super::terminals::Terminals;
use super::timeline::{self, TimelineRecorder};
use super::titles::{self, TitleReader};
use super::tmux::{self, TmuxConnection};
use super::tty::{self, TtyPainter};
use super::waits::{self, WaitNotifier};
use crate::daemon::telemetry::Signal;
use crate::hosts::{Collector, Views};
use crate::platform::paths::Paths;
use crate::platform::wake::Topic;
use crate::terminals::iterm2::TmuxVisibility;
use crate::terminals::tmux::TmuxHostTerminals;

/// Returns the tree, and what to call when the state folder has been made anew.
pub fn assemble(
    paths: &Paths,
    active_settings: ActiveSettings,
    health: &Health,
    daemon_lock: &DaemonLock,
) -> Result<(Tree, impl Fn() + use<>)> {
    let rules = active_settings.settings().sessions.rules();
    let (mut collector, mut registry) = Collector::restore(paths, rules)?;
    // Or what lies behind a rotation that was cut short would pass for news. A failed save recurs.
    if collector.wants_rotation() {
        drop(collector.save(&mut registry, rules));
        collector.catch_up(&mut registry, rules);
    }
    // The clock can step back meanwhile.
    let awake_since = health.started.min(Utc::now());
    registry.end_replay(Utc::now(), rules);
    let restored = Views::of(&mut registry, active_settings.settings(), &paths.home);
    let restored = restored.sessions().filter(|it| it.is_waiting()).cloned().collect();
    let (collector, registry) = (Arc::new(Mutex::new(collector)), Arc::new(Mutex::new(registry)));

    let active_settings = watch::Sender::new(active_settings);
    let views = watch::Sender::new(Views::default());
    let watched = watch::Sender::new(BTreeSet::new());
    let link = watch::Sender::new(Link::default());
    let (host_terminals, visibility) = (
        watch::Sender::new(TmuxHostTerminals::new()),
        watch::Sender::new(TmuxVisibility::default()),
    );
    let tmux_servers = watch::Sender::new(tmux::Servers::new());
    let (ledger_is_current, prompts) = (watch::Sender::new(false), watch::Sender::new(()));

    let (root, targets, terminals) =
        (Root::default(), SessionMailboxes::default(), Terminals::default());
    let intake = Mailbox::<intake::Message>::default();
    let control = Mailbox::<control::Reopen>::default();
    let notifier = Mailbox::<notifier::Message>::default();
    let feed = Mailbox::<statusline::Message>::default();
    let alerts = Mailbox::<quota_alerts::Message>::default();
    let settings = Mailbox::<settings::Look>::default();
    let dashboard = Mailbox::<dashboard::Message>::default();
    let timeline = Arc::default();

    let woken = {
        let (intake, tmux, alerts) = (intake.clone(), terminals.tmux.clone(), alerts.clone());
        let feed = feed.clone();
        move |topic| match topic {
            Topic::Journal => intake.nudge(intake::Message::Journal),
            Topic::Tmux => tmux.nudge(tmux::Message::Reread),
            Topic::Statusline => feed.nudge(statusline::Message::Rendered),
            // A status line with a new reading sends this alone.
            Topic::Quota => {
                feed.nudge(statusline::Message::Rendered);
                alerts.nudge(quota_alerts::Message::NewReading);
            }
        }
    };

    let mut children = vec![
        Child::new::<SettingsWatcher>(
            "settings",
            settings::Setup { paths: paths.clone(), active_settings: active_settings.clone() },
            &settings,
        ),
        Child::new::<Intake>(
            "intake",
            intake::Setup {
                paths: paths.clone(),
                collector,
                registry: registry.clone(),
                active_settings: active_settings.subscribe(),
                views: views.subscribe(),
                targets: targets.clone(),
                root: root.clone(),
                woken: Arc::new(woken),
            },
            &intake,
        ),
        // Before the terminals that may be around it, so that they learn of its stop.
        Child::new::<TmuxConnection>(
            "tmux",
            tmux::Setup {
                active_settings: active_settings.subscribe(),
                paths: paths.clone(),
                views: views.subscribe(),
                watched: watched.clone(),
                servers: tmux_servers.clone(),
                host_terminals: host_terminals.clone(),
                visibility: visibility.subscribe(),
                health: health.clone(),
            },
            &terminals.tmux,
        ),
        Child::new::<ITermConnection>(
            "iterm2",
            iterm::Setup {
                paths: paths.clone(),
                views: views.subscribe(),
                active_settings: active_settings.subscribe(),
                watched: watched.clone(),
                link: link.clone(),
                host_terminals: host_terminals.subscribe(),
                visibility: visibility.clone(),
                shells: Shells { paths: paths.clone(), registry: registry.clone() },
                health: health.clone(),
            },
            &terminals.iterm,
        ),
        Child::new::<KittyPainter>(
            "kitty",
            kitty::Setup {
                state_dir: paths.state_dir.clone(),
                views: views.subscribe(),
                host_terminals: host_terminals.subscribe(),
            },
            &terminals.kitty,
        ),
        Child::new::<TitleReader>(
            "titles",
            titles::Setup {
                views: views.subscribe(),
                tmux_servers: tmux_servers.subscribe(),
                iterm: terminals.iterm.clone(),
                intake: intake.clone(),
            },
            &Mailbox::default(),
        ),
        Child::new::<TtyPainter>(
            "tty",
            tty::Setup {
                state_dir: paths.state_dir.clone(),
                views: views.subscribe(),
                host_terminals: host_terminals.subscribe(),
                link: link.subscribe(),
                health: health.clone(),
            },
            &terminals.tty,
        ),
        Child::new::<Notifier>(
            "notifier",
            notifier::Setup {
                paths: paths.clone(),
                active_settings: active_settings.subscribe(),
                tmux_servers: tmux_servers.subscribe(),
            },
            &notifier,
        ),
        Child::new::<WaitNotifier>(
            "waits",
            waits::Setup {
                state_dir: paths.state_dir.clone(),
                views: views.subscribe(),
                active_settings: active_settings.subscribe(),
                notifier: notifier.clone(),
                watched: watched.subscribe(),
                host_terminals: host_terminals.subscribe(),
                awake_since,
                restored: Arc::new(Mutex::new(restored)),
                daemon_lock: daemon_lock.clone(),
            },
            &Mailbox::default(),
        ),
        Child::new::<QuotaAggregator>(
            "quota",
            quota::Setup {
                paths: paths.clone(),
                views: views.subscribe(),
                is_current: ledger_is_current.clone(),
                prompts: prompts.clone(),
            },
            &Mailbox::default(),
        ),
        Child::new::<BudgetUpdater>(
            "budget",
            budget::Setup {
                paths: paths.clone(),
                active_settings: active_settings.subscribe(),
                prompts: prompts.subscribe(),
            },
            &Mailbox::default(),
        ),
        Child::new::<QuotaAlerts>(
            "quota-alerts",
            quota_alerts::Setup {
                paths: paths.clone(),
                views: views.subscribe(),
                active_settings: active_settings.subscribe(),
                notifier: notifier.clone(),
            },
            &alerts,
        ),
        Child::new::<TimelineRecorder>(
            "timeline",
            timeline::Setup {
                state_dir: paths.state_dir.clone(),
                views: views.subscribe(),
                timeline: Arc::clone(&timeline),
            },
            &Mailbox::default(),
        ),
        Child::new::<Dashboard>(
            "dashboard",
            dashboard::Setup {
                paths: paths.clone(),
                views: views.subscribe(),
                active_settings: active_settings.subscribe(),
                link: link.subscribe(),
                intake: intake.clone(),
                timeline,
            },
            &dashboard,
        ),
        Child::new::<StatuslineFeed>(
            "statusline",
            statusline::Setup {
                paths: paths.clone(),
                views: views.subscribe(),
                active_settings: active_settings.subscribe(),
                notifier: notifier.clone(),
            },
            &feed,
        ),
        Child::new::<Reconciler>(
            "reconciler",
            reconciler::Setup {
                root: root.clone(),
                intake: intake.clone(),
                targets: targets.clone(),
                terminals: terminals.clone(),
                health: health.clone(),
            },
            &Mailbox::default(),
        ),
        Child::new::<Gc>(
            "gc",
            gc::Setup {
                state_dir: paths.state_dir.clone(),
                registry: registry.clone(),
                active_settings: active_settings.subscribe(),
                intake: intake.clone(),
            },
            &Mailbox::default(),
        ),
        // Last, so that a daemon which answers has all of its actors.
        Child::new::<Control>(
            "control",
            control::Setup {
                paths: paths.clone(),
                root: root.clone(),
                registry: registry.clone(),
                views: views.subscribe(),
                watched: watched.subscribe(),
                health: health.clone(),
                link: link.subscribe(),
                tmux_servers: tmux_servers.subscribe(),
                terminals: terminals.clone(),
                settings,
                dashboard,
            },
            &control,
        ),
    ];

    let metrics =
        exports::start(active_settings.borrow().settings(), Signal::Metrics, health, |collector| {
            metrics::Setup::new(collector, paths, views.subscribe(), ledger_is_current.subscribe())
        });
    if let Some(setup) = metrics {
        children.insert(0, Child::new::<Metrics>("metrics", setup, &Mailbox::default()));
    }

    let sessions = session::Setup {
        home: paths.home.clone(),
        registry,
        active_settings: active_settings.subscribe(),
        watched: watched.subscribe(),
        views,
        terminals,
        daemon_lock: daemon_lock.clone(),
    };
    let reopen = move || {
        intake.send(intake::Message::Reopen);
        control.send(control::Reopen);
    };
    Ok((Tree::new(root, children, targets, sessions, health.clone()), reopen))
}
