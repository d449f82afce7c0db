//! Submitting a prompt by typing it into a session's pane.
//!
//! Enter would answer a dialog. So it is pressed only once the pasted text has shown at the prompt,
//! and the session, its process and its screen have been checked again.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::terminals::Terminals;
use crate::domain::{PaneId, Prompt, State};
use crate::hosts::{SessionView, Snapshots};
use crate::platform::process;
use crate::terminals::{self, Input};

const POLL: Duration = Duration::from_millis(50);
/// For the agent to show the text, and again for it to take it.
const AGENT_TIMEOUT: Duration = Duration::from_secs(4);
/// An Enter that follows a paste at once is taken as part of it.
const AFTER_PASTE: Duration = Duration::from_millis(200);

/// The panes that are being typed into, so that two prompts cannot mix.
static BUSY_PANES: Mutex<BTreeMap<PaneId, Weak<()>>> = Mutex::new(BTreeMap::new());

pub struct PromptSender<'a> {
    /// The id that commands know the session by.
    pub session: &'a str,
    pub snapshots: &'a watch::Receiver<Snapshots>,
    pub terminals: &'a Terminals,
}

impl PromptSender<'_> {
    /// Whether a dialog may open by itself while keys are on their way, or because of them.
    pub fn may_meet_a_dialog(&self, prompt: &Prompt) -> bool {
        let snapshots = self.snapshots.borrow();
        let mut sessions = snapshots.values().flat_map(|target| target.visible());
        prompt.is_command()
            || sessions.any(|(entry, view)| {
                let evidence = entry.session.evidence();
                view.id() == self.session
                    && (evidence.background_shells > 0 || !evidence.background_agents.is_empty())
            })
    }

    pub async fn submit(&self, prompt: &Prompt) -> Result<()> {
        let (pane, _reservation) = self.reserve_free_prompt().await.context("nothing was typed")?;
        let terminal = terminals::of(&pane);
        terminal.type_in(&pane, Input::Paste(prompt.pastes()), self.terminals).await?;
        let enter = async {
            let before = self.await_paste(&pane).await?;
            terminal.type_in(&pane, Input::Enter, self.terminals).await?;
            anyhow::Ok(before)
        };
        let before =
            enter.await.context("the text was typed but not submitted, so look at the pane")?;
        self.await_submission(&pane, &before, prompt).await
    }

    async fn reserve_free_prompt(&self) -> Result<(PaneId, Arc<()>)> {
        let pane = self.free_session()?.pane().context("that session has no pane")?.clone();
        let reservation = reserve(&pane).context("another prompt is being sent there")?;
        ensure!(self.draft(&pane).await?.is_empty(), "there is a draft at its prompt");
        self.free_session()?;
        Ok((pane, reservation))
    }

    /// Returns the session as it is just before Enter.
    async fn await_paste(&self, pane: &PaneId) -> Result<SessionView> {
        let deadline = Instant::now() + AGENT_TIMEOUT;
        while self.draft(pane).await?.is_empty() {
            ensure!(Instant::now() < deadline, "it has not shown at the prompt");
            sleep(POLL).await;
        }
        sleep(AFTER_PASTE).await;
        ensure!(!self.draft(pane).await?.is_empty(), "it has left the prompt");
        self.free_session()
    }

    /// Waits for the turn to begin, so that a `headsup wait` which follows waits for its end.
    async fn await_submission(
        &self,
        pane: &PaneId,
        before: &SessionView,
        prompt: &Prompt,
    ) -> Result<()> {
        let deadline = Instant::now() + AGENT_TIMEOUT;
        while self.session().is_ok_and(|session| session.since == before.since) {
            sleep(POLL).await;
            // A command may begin no turn, and has been taken once it has left the prompt.
            if prompt.is_command() && !self.draft(pane).await.is_ok_and(|it| !it.is_empty()) {
                break;
            }
            ensure!(
                Instant::now() < deadline,
                "Enter was pressed, but no turn has begun, so look at the pane"
            );
        }
        Ok(())
    }

    fn session(&self) -> Result<SessionView> {
        let snapshots = self.snapshots.borrow();
        let mut views = snapshots.values().flat_map(|target| target.visible()).map(|it| it.1);
        views.find(|view| view.id() == self.session).context("that session has ended")
    }

    fn free_session(&self) -> Result<SessionView> {
        let session = self.session()?;
        ensure!(session.state != State::NeedsInput, "a dialog is open; see `headsup inbox`");
        ensure!(session.state != State::Working, "it is in a turn; see `headsup wait`");
        ensure!(session.process.is_foreground(), "the agent is not in the foreground of its pane");
        Ok(session)
    }

    async fn draft(&self, pane: &PaneId) -> Result<String> {
        let session = self.session()?;
        let read = session.agent().and_then(|agent| agent.draft_reader());
        let read = read.with_context(|| {
            format!("headsup cannot tell when {}'s prompt is free", session.agent_title())
        })?;
        let (screen, tty) = terminals::of(pane).screen_for_typing(pane, self.terminals).await?;
        // An agent in an editor's terminal names the editor's pane, where keys go to the editor.
        let is_its_own = process::tty(session.process.pid).is_some_and(|own| own == tty);
        ensure!(is_its_own, "the agent runs inside another program in its pane");
        read(&screen).context("its pane does not show the prompt")
    }
}

/// The pane is reserved for as long as the value lives. `None` if it is reserved already.
fn reserve(pane: &PaneId) -> Option<Arc<()>> {
    let mut busy = BUSY_PANES.lock();
    busy.retain(|_, reservation| reservation.strong_count() > 0);
    let reservation = (!busy.contains_key(pane)).then(Arc::default)?;
    busy.insert(pane.clone(), Arc::downgrade(&reservation));
    Some(reservation)
}
