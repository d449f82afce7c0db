//! Starts the agents in their panes, a few at a time.
//!
//! What is typed is `headsup resume` and an id. That command changes to the folder and runs the
//! agent, so no folder's name or title ever passes through a shell.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::time::{Instant, sleep};

use crate::domain::{ConversationId, PaneId, Rules};
use crate::hosts::local::recent::EndedSession;
use crate::hosts::local::{self, SessionRegistry};
use crate::platform::clock;
use crate::platform::paths::{Paths, sibling_program};
use crate::terminals::Opener;

const AT_A_TIME: usize = 3;
/// How long an agent that reports nothing as it starts is taken to be busy with that.
const SILENT_START: Duration = Duration::from_secs(3);
/// For the shell's start-up files.
const DEADLINE: Duration = Duration::from_secs(20);

struct Starting {
    index: usize,
    conversation: ConversationId,
    typed_at: Instant,
    running_since: Option<Instant>,
}

/// Returns what has become of each session, in their order.
pub async fn all(
    opener: &mut (dyn Opener + 'static),
    sessions: &[&EndedSession],
    mut panes: Vec<Result<PaneId>>,
    skips_permissions: bool,
    paths: &Paths,
) -> Result<Vec<Result<PaneId>>> {
    let ended = local::read(paths, Rules::default())?.ended;
    let earlier_runs = Vec::from_iter(ended.iter().map(|entry| entry.process));
    let mut waiting = 0..sessions.len();
    let mut starting: Vec<Starting> = Vec::new();
    loop {
        while starting.len() < AT_A_TIME
            && let Some(index) = waiting.next()
        {
            let Ok(pane) = &panes[index] else { continue };
            match opener.run(pane, &words(sessions[index], skips_permissions)?).await {
                Ok(()) => starting.push(Starting {
                    index,
                    conversation: sessions[index].conversation(),
                    typed_at: Instant::now(),
                    running_since: None,
                }),
                Err(error) => panes[index] = Err(error),
            }
        }
        if starting.is_empty() {
            return Ok(panes);
        }
        sleep(Duration::from_millis(100)).await;
        let mut registry = local::read(paths, Rules::default())?;
        registry.ended.retain(|entry| !earlier_runs.contains(&entry.process));
        starting.retain_mut(|it| match it.outcome(&registry) {
            None => true,
            Some(outcome) => {
                outcome.unwrap_or_else(|error| panes[it.index] = Err(error));
                false
            }
        });
    }
}

impl Starting {
    /// `None` while it is still starting.
    fn outcome(&mut self, registry: &SessionRegistry) -> Option<Result<()>> {
        let mut sessions = registry.sessions.iter();
        let found =
            sessions.find(|it| it.1.info.open_conversation().as_ref() == Some(&self.conversation));
        let mut ended = registry.ended.iter();
        let has_ended = ended.any(|it| it.info.conversation().as_ref() == Some(&self.conversation));
        match found {
            Some((key, _)) => {
                let since = self.running_since.get_or_insert_with(Instant::now);
                let is_up = !registry.unconfirmed.contains(key)
                    || since.elapsed() > clock::scaled(SILENT_START);
                is_up.then_some(Ok(()))
            }
            None if self.running_since.is_some() || has_ended => {
                Some(Err(anyhow!("it ended at once; its pane may say why")))
            }
            None => (self.typed_at.elapsed() > DEADLINE)
                .then(|| Err(anyhow!("it did not start; its pane may say why"))),
        }
    }
}

fn words(session: &EndedSession, skips_permissions: bool) -> Result<Vec<String>> {
    let headsup = sibling_program("headsup").context("cannot find headsup's own program")?;
    let flags = if skips_permissions { "all" } else { "safe" };
    let mut words = vec![headsup.to_string_lossy().into_owned()];
    words.extend(["resume", &session.session_id, "--flags", flags].map(String::from));
    // A login shell may set a PATH that lacks the agent which this one finds.
    if let Some(program) = session.resume().and_then(|resume| which::which(resume.program).ok()) {
        words.extend(["--program".into(), program.to_string_lossy().into_owned()]);
    }
    Ok(words)
}
