//! Which actors there are, and what each may reach.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::Mailbox;
use super::budget::{self, BudgetKeeper};
use super::control::{self, Control};
use super::dashboard::{self, Dashboard};
use super::exports;
use super::gc::{self, Gc};
use super::health::Health;
use super::instance::Tenure;
use super::intake::{self, Intake};
use super::iterm::{self, ITermConnection, Link, Shells};
use super::kitty::{self, KittyPainter};
use super::metrics::{self, Metrics};
use super::notifier::{self, Notifier};
use super::quota::{self, QuotaAggregator};
use super::quota_alerts::{self, QuotaAlerts};
use super::reconciler::{self, Reconciler};
use super::seats::Seats;
use super::session;
use super::settings::{self, InForce, SettingsWatcher};
use super::statusline::{self, StatuslineFeed};
use super::supervisor::{Child, Root, Tree};
use super::terminals::Terminals;
use super::timeline::{self, Timekeeper};
use super::titles::{self, TitleReader};
use super::tmux::{self, TmuxConnection};
use super::tty::{self, TtyPainter};
use super::waits::{self, WaitNotifier};
use crate::platform::paths::Paths;
use crate::platform::wake::Topic;
use crate::telemetry::Signal;
use crate::terminals::iterm2::Sight;
use crate::terminals::tmux::Outers;
use crate::tracking::{Collector, Views};

/// Returns the tree, and what to call when the state folder has been made anew.
pub fn assemble(
    paths: &Paths,
    in_force: InForce,
    health: &Health,
    tenure: &Tenure,
) -> Result<(Tree, impl Fn() + use<>)> {
    let rules = in_force.settings().sessions.rules();
    let (mut collector, mut roster) = Collector::restore(paths, rules)?;
    // Or what lies behind a rotation that was cut short would pass for news. A failed save recurs.
    if collector.wants_rotation() {
        drop(collector.save(&mut roster, rules));
        collector.catch_up(&mut roster, rules);
    }
    // The clock can step back meanwhile.
    let awake_since = health.started.min(Utc::now());
    roster.end_replay(Utc::now(), rules);
    let restored = Views::of(&mut roster, in_force.settings(), &paths.home);
    let restored = restored.sessions().filter(|it| it.is_waiting()).cloned().collect();
    let (collector, roster) = (Arc::new(Mutex::new(collector)), Arc::new(Mutex::new(roster)));

    let in_force = watch::Sender::new(in_force);
    let views = watch::Sender::new(Views::default());
    let watched = watch::Sender::new(BTreeSet::new());
    let link = watch::Sender::new(Link::default());
    let (outers, sight) = (watch::Sender::new(Outers::new()), watch::Sender::new(Sight::default()));
    let tmux_servers = watch::Sender::new(tmux::Servers::new());
    let (ledger_is_current, prompts) = (watch::Sender::new(false), watch::Sender::new(()));

    let (root, seats, terminals) = (Root::default(), Seats::default(), Terminals::default());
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
            settings::Setup { paths: paths.clone(), in_force: in_force.clone() },
            &settings,
        ),
        Child::new::<Intake>(
            "intake",
            intake::Setup {
                paths: paths.clone(),
                collector,
                roster: roster.clone(),
                in_force: in_force.subscribe(),
                views: views.subscribe(),
                seats: seats.clone(),
                root: root.clone(),
                woken: Arc::new(woken),
            },
            &intake,
        ),
        // Before the terminals that may be around it, so that they learn of its stop.
        Child::new::<TmuxConnection>(
            "tmux",
            tmux::Setup {
                in_force: in_force.subscribe(),
                paths: paths.clone(),
                views: views.subscribe(),
                watched: watched.clone(),
                servers: tmux_servers.clone(),
                outers: outers.clone(),
                sight: sight.subscribe(),
                health: health.clone(),
            },
            &terminals.tmux,
        ),
        Child::new::<ITermConnection>(
            "iterm2",
            iterm::Setup {
                paths: paths.clone(),
                views: views.subscribe(),
                in_force: in_force.subscribe(),
                watched: watched.clone(),
                link: link.clone(),
                outers: outers.subscribe(),
                sight: sight.clone(),
                shells: Shells { paths: paths.clone(), roster: roster.clone() },
                health: health.clone(),
            },
            &terminals.iterm,
        ),
        Child::new::<KittyPainter>(
            "kitty",
            kitty::Setup {
                state_dir: paths.state_dir.clone(),
                views: views.subscribe(),
                outers: outers.subscribe(),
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
                outers: outers.subscribe(),
                link: link.subscribe(),
                health: health.clone(),
            },
            &terminals.tty,
        ),
        Child::new::<Notifier>(
            "notifier",
            notifier::Setup {
                paths: paths.clone(),
                in_force: in_force.subscribe(),
                tmux_servers: tmux_servers.subscribe(),
            },
            &notifier,
        ),
        Child::new::<WaitNotifier>(
            "waits",
            waits::Setup {
                state_dir: paths.state_dir.clone(),
                views: views.subscribe(),
                in_force: in_force.subscribe(),
                notifier: notifier.clone(),
                watched: watched.subscribe(),
                outers: outers.subscribe(),
                awake_since,
                restored: Arc::new(Mutex::new(restored)),
                tenure: tenure.clone(),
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
        Child::new::<BudgetKeeper>(
            "budget",
            budget::Setup {
                paths: paths.clone(),
                in_force: in_force.subscribe(),
                prompts: prompts.subscribe(),
            },
            &Mailbox::default(),
        ),
        Child::new::<QuotaAlerts>(
            "quota-alerts",
            quota_alerts::Setup {
                paths: paths.clone(),
                views: views.subscribe(),
                in_force: in_force.subscribe(),
                notifier: notifier.clone(),
            },
            &alerts,
        ),
        Child::new::<Timekeeper>(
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
                in_force: in_force.subscribe(),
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
                in_force: in_force.subscribe(),
                notifier: notifier.clone(),
            },
            &feed,
        ),
        Child::new::<Reconciler>(
            "reconciler",
            reconciler::Setup {
                root: root.clone(),
                intake: intake.clone(),
                seats: seats.clone(),
                terminals: terminals.clone(),
                health: health.clone(),
            },
            &Mailbox::default(),
        ),
        Child::new::<Gc>(
            "gc",
            gc::Setup {
                state_dir: paths.state_dir.clone(),
                roster: roster.clone(),
                in_force: in_force.subscribe(),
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
                roster: roster.clone(),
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
        exports::start(in_force.borrow().settings(), Signal::Metrics, health, |collector| {
            metrics::Setup::new(collector, paths, views.subscribe(), ledger_is_current.subscribe())
        });
    if let Some(setup) = metrics {
        children.insert(0, Child::new::<Metrics>("metrics", setup, &Mailbox::default()));
    }

    let sessions = session::Setup {
        home: paths.home.clone(),
        roster,
        in_force: in_force.subscribe(),
        watched: watched.subscribe(),
        views,
        terminals,
        tenure: tenure.clone(),
    };
    let reopen = move || {
        intake.send(intake::Message::Reopen);
        control.send(control::Reopen);
    };
    Ok((Tree::new(root, children, seats, sessions, health.clone()), reopen))
}
