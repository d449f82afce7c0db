//! The actor that charges new prompts to the budget, and saves what is left for the status lines.
//! It has a thread of its own for each pass, so that a slow scorer holds up nothing else.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use super::settings::ActiveSettings;
use crate::agents::histories::Sources;
use crate::budget::{Survey, scoring};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::Settings;
use crate::settings::statusline::Segment;
use crate::statusline::shared::Balance;
use crate::usage::calendar;
use crate::usage::ledger::LedgerHandle;

/// Nothing tells us of midnight or of a change in a declared agent's files, so this is polled.
const REFRESH: Duration = Duration::from_secs(30);

pub enum Message {
    Look,
    /// `None` after a panic.
    Looked(Option<()>),
}

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub active_settings: watch::Receiver<ActiveSettings>,
    /// Changes when the ledger has gained prompts, or may have.
    pub prompts: watch::Receiver<()>,
}

pub struct BudgetUpdater {
    setup: Setup,
    me: Mailbox<Message>,
    /// During a pass: whether another is wanted after it.
    again: Option<bool>,
    _next: Option<Task>,
    _following: [Task; 2],
}

impl Worker for BudgetUpdater {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        let _following = [
            me.follow(&setup.active_settings, || Message::Look),
            me.follow(&setup.prompts, || Message::Look),
        ];
        Ok(Self { setup, me, again: None, _next: None, _following })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match (message, &mut self.again) {
            (Message::Look, Some(again)) => *again = true,
            (Message::Look, None) => self.begin_pass()?,
            (Message::Looked(result), again) => {
                result.context("scoring has panicked")?;
                if again.take() == Some(true) {
                    self.begin_pass()?;
                } else if is_shown(self.setup.active_settings.borrow().settings()) {
                    self._next = Some(self.me.after(REFRESH, Message::Look));
                }
            }
        }
        Ok(())
    }
}

impl BudgetUpdater {
    fn begin_pass(&mut self) -> Result<()> {
        let (paths, settings) =
            (self.setup.paths.clone(), self.setup.active_settings.borrow().settings().clone());
        let pass = self.me.offload("budget", move || pass(&paths, &settings), Message::Looked)?;
        (self.again, self._next) = (Some(false), Some(pass));
        Ok(())
    }
}

fn is_shown(settings: &Settings) -> bool {
    settings.statusline.shows_any(&[Segment::Budget])
}

fn pass(paths: &Paths, settings: &Settings) {
    // The daemon's main loop makes a deleted state folder again, and a pass must not do so first.
    if !paths.state_dir.exists() {
        return;
    }
    let (sources, dir) = (Sources::all(paths), paths.statusline_dir());
    let result = LedgerHandle::new(&paths.state_dir).with(|ledger| {
        scoring::charge_new_prompts(ledger, &sources, settings)?;
        if is_shown(settings) {
            let survey = Survey::take(ledger, &sources, Vec::new(), settings, calendar::now())?;
            let ends_at = survey.week.zone.next_midnight(survey.week.now);
            let balance = Balance { percent_left: survey.budget().percent_left, ends_at };
            if Balance::load(&dir)? != balance {
                balance.save(&dir)?;
            }
        }
        Ok(())
    });
    if let Err(error) = result {
        tracing::warn!("prompts are not being charged: {error:#}");
    }
}
