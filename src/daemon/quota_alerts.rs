//! The actor that warns of quotas. It only reads the ledger, so no scan holds it up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::notifier;
use super::settings::ActiveSettings;
use crate::agents::histories::Sources;
use crate::domain::State;
use crate::hosts::{SessionView, Views};
use crate::notifications::Notice;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::quota::Quota;
use crate::usage::calendar::{self, Zone};
use crate::usage::call::Millis;
use crate::usage::ledger::Ledger;
use crate::usage::prices::Prices;
use crate::usage::quota::Account;
use crate::usage::quota::alerts::{Alert, Alerted};
use crate::usage::quota::readings::Readings;
use crate::usage::quota::spenders::compare;
use crate::usage::quota::standing::QuotaInputs;

/// Timers stop while the machine sleeps, so a far reset is approached in steps.
const LONGEST_WAIT: Millis = 10_000;

/// Lets the status line that brought a reading finish first, and those of other sessions follow.
const SETTLE: Duration = Duration::from_millis(100);

pub enum Message {
    NewReading,
    Review,
    /// Reviews only if a limit has stopped or freed a session, or a reset is due.
    Glance,
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub views: watch::Receiver<Views>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub notifier: Mailbox<notifier::Message>,
}

pub struct QuotaAlerts {
    setup: Setup,
    me: Mailbox<Message>,
    /// The config folders that have a session standing at a rate limit.
    stopped: BTreeSet<PathBuf>,
    next_reset: Option<Millis>,
    settling: Option<Task>,
    _timer: Option<Task>,
    _following: [Task; 2],
}

impl Worker for QuotaAlerts {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let _following = [
            me.follow(&setup.active_settings, || Message::Review),
            me.follow_all_sessions(&setup.views, || Message::Glance),
        ];
        Ok(Self {
            setup,
            me,
            stopped: BTreeSet::new(),
            next_reset: None,
            settling: None,
            _timer: None,
            _following,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        if matches!(message, Message::NewReading) {
            if self.settling.as_ref().is_none_or(Task::is_finished) {
                self.settling = Some(self.me.after(SETTLE, Message::Review));
            }
            return Ok(());
        }
        let stopped = self.stopped_homes();
        let is_due = self.next_reset.is_some_and(|at| at <= calendar::now());
        if matches!(message, Message::Review) || is_due || stopped != self.stopped {
            self.stopped = stopped.clone();
            let Setup { paths, active_settings, notifier, .. } = self.setup.clone();
            let settings = active_settings.borrow().settings().quota.clone();
            let names = self.names();
            // An account's file can have megabytes.
            let reviewed = tokio::task::spawn_blocking(move || {
                review(&paths, &settings, &stopped, &names, |it| {
                    notifier.send(notifier::Message::Post(it))
                })
            });
            self.next_reset = reviewed.await?.unwrap_or_else(|error| {
                tracing::warn!("no quota alerts: {error:#}");
                None
            });
        }
        self._timer = self.next_reset.map(|at| {
            let wait = (at - calendar::now()).clamp(1, LONGEST_WAIT);
            self.me.after(Duration::from_millis(wait as u64), Message::Glance)
        });
        Ok(())
    }
}

impl QuotaAlerts {
    /// The name of each live session, by the agent's id for it.
    fn names(&self) -> BTreeMap<String, String> {
        let named = |it: &SessionView| Some((it.info.session_id.clone()?, it.name.clone()));
        self.setup.views.borrow().sessions().filter_map(named).collect()
    }

    fn stopped_homes(&self) -> BTreeSet<PathBuf> {
        let Setup { paths, views, .. } = &self.setup;
        let home = |it: &SessionView| {
            it.agent()?.exhausted_home(paths, it.info.home.as_deref(), it.detail.as_deref()?)
        };
        views
            .borrow()
            .local_sessions()
            .filter(|it| it.state == State::Error)
            .filter_map(home)
            .collect()
    }
}

/// Posts what is due, and returns when a reset next is.
fn review(
    paths: &Paths,
    settings: &Quota,
    stopped: &BTreeSet<PathBuf>,
    names: &BTreeMap<String, String>,
    post: impl Fn(Notice),
) -> Result<Option<Millis>> {
    let (readings, before) = (Readings::load(&paths.state_dir)?, Alerted::load(&paths.state_dir)?);
    let (mut alerted, mut notices, now) = (before.clone(), Vec::new(), calendar::now());
    for account in Sources::all(paths).accounts() {
        let alerts =
            alerted.review(&account, stopped.contains(&account.home), &readings, settings, now);
        let top_spender = |window| {
            let ledger = &Ledger::open_existing(&paths.state_dir)?;
            let prices = &Prices::load(paths).0;
            let inputs = QuotaInputs { ledger, prices, readings: &readings, settings, now };
            let standing = inputs.standing(&account, window).ok()?;
            let spenders = names.iter().filter(|(id, _)| standing.sessions.0.contains_key(*id));
            spenders.max_by(|a, b| compare(&standing, a.0, b.0)).map(|it| it.1.as_str())
        };
        for alert in alerts {
            notices.push(notice(&alert, &account, top_spender(alert.window), paths, now));
        }
    }
    alerted.tidy(now);
    // Saved first, since an alert that cannot be remembered would come with every reading.
    if alerted != before {
        alerted.save(&paths.state_dir)?;
    }
    notices.into_iter().for_each(post);
    Ok(alerted.next_reset(now))
}

fn notice(
    alert: &Alert,
    account: &Account,
    top_spender: Option<&str>,
    paths: &Paths,
    now: Millis,
) -> Notice {
    let (name, window) = (account.name(paths), alert.window.id());
    Notice {
        id: format!("quota/{window}/{name}"),
        title: alert.title(),
        body: alert.body(&name, top_spender, Zone::local(), now),
        info: vec![("KIND", alert.kind().into()), ("WINDOW", window), ("ACCOUNT", name)],
    }
}
