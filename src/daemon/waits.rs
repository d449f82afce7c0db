//! The actor that tells the user of sessions which have waited too long.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::instance::Tenure;
use super::notifier;
use super::settings::InForce;
use crate::notices::waits::Told;
use crate::platform::stored::Stored;
use crate::session::Time;
use crate::tracking::{SessionView, Views};

/// Timers stop while the machine sleeps, so a far deadline is approached in steps.
const LONGEST_SLEEP: Duration = Duration::from_secs(10);

pub struct Look;

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub in_force: watch::Receiver<InForce>,
    pub notifier: Mailbox<notifier::Message>,
    pub awake_since: Time,
    /// The waits that the daemon began with, until the first actor takes them.
    pub restored: Arc<Mutex<Vec<SessionView>>>,
    pub tenure: Tenure,
}

pub struct WaitNotifier {
    setup: Setup,
    me: Mailbox<Look>,
    told: Told,
    was_disabled: bool,
    _timer: Option<Task>,
    _following: [Task; 2],
}

impl Worker for WaitNotifier {
    type Message = Look;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Look>) -> Result<Self> {
        let _following = [me.follow(&setup.views, || Look), me.follow(&setup.in_force, || Look)];
        let (mut told, restored) =
            (Told::load(&setup.state_dir)?, std::mem::take(&mut *setup.restored.lock()));
        told.take_over(
            &restored,
            &setup.in_force.borrow().settings().notifications,
            setup.awake_since,
        );
        Ok(Self { told, was_disabled: false, setup, me, _timer: None, _following })
    }

    async fn handle(&mut self, Look: Look) -> Result<()> {
        // While headsup is disabled no wait is remembered, so enabling it is a replay.
        let is_disabled = self.setup.in_force.borrow().disabled;
        if std::mem::replace(&mut self.was_disabled, is_disabled) {
            self.setup.awake_since = Utc::now();
        }
        // The clock can step back.
        self.setup.awake_since = self.setup.awake_since.min(Utc::now());
        let Setup { state_dir, views, in_force, notifier, awake_since, tenure, .. } = &self.setup;
        let (now, views, before) = (Utc::now(), views.borrow(), self.told.clone());
        let waiting: Vec<_> =
            views.sessions().filter(|session| session.wants_attention()).collect();

        let plan = self.told.update(
            &waiting,
            &in_force.borrow().settings().notifications,
            now,
            *awake_since,
        );
        // A daemon that stops takes its views away, although their waits go on.
        if self.told != before && tenure.is_over() {
            return Ok(());
        }
        // Saved first: after a crash, a notice that was lost is better than one that comes twice.
        if self.told != before {
            self.told.save_or_log(state_dir);
        }
        plan.withdraw.into_iter().for_each(|id| notifier.send(notifier::Message::Withdraw(id)));
        plan.post.into_iter().for_each(|notice| notifier.send(notifier::Message::Post(notice)));
        let sleep =
            plan.next_due.map(|due| (due - now).to_std().unwrap_or_default().min(LONGEST_SLEEP));
        self._timer = sleep.map(|sleep| self.me.after(sleep, Look));
        Ok(())
    }
}
