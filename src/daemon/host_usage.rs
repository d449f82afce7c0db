//! The tasks that bring one host's calls into the ledger, and share quota readings with it.
//! Each acts only when a pong shows that there is something new.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::to_value;
use serde_json::value::RawValue;
use tokio::sync::{oneshot, watch};
use tokio::time::sleep;

use super::actor::Task;
use crate::domain::HostId;
use crate::hosts::remote::{SharedAccount, usage};
use crate::platform::paths::Paths;
use crate::platform::{background, clock};
use crate::protocol::remote::{Call, UsageMarks};
use crate::usage::ledger::{self, LedgerHandle, Page};

/// Leaves the link free for changes of state.
const BETWEEN_PAGES: Duration = Duration::from_millis(500);
const BETWEEN_PASSES: Duration = Duration::from_secs(10);
/// Most failures are a link that broke once, so the pause reaches this only after several in a row.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Of calls that are new here. No host can fill the disk at the pace that follows.
const QUICK_CALLS: u64 = 2_000_000;
const BETWEEN_SLOW_PAGES: Duration = Duration::from_secs(60);

type Caller = dyn Fn(Call) -> oneshot::Receiver<Result<Box<RawValue>>> + Send + Sync;

#[derive(Clone)]
pub struct HostUsage {
    pub paths: Paths,
    pub host: HostId,
    /// It changes at each pong.
    pub marks: watch::Receiver<UsageMarks>,
    pub caller: Arc<Caller>,
}

impl HostUsage {
    pub fn start(self) -> [Task; 2] {
        [Task::spawn(self.clone().follow_calls()), Task::spawn(self.share_readings())]
    }

    async fn call<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        let reply = (self.caller)(call).await.context("the link was lost")??;
        serde_json::from_str(reply.get()).map_err(|_| anyhow!("its reply made no sense"))
    }

    async fn follow_calls(mut self) {
        let (mut fetched, mut fetched_once, mut new_calls) = (None, None, 0);
        let mut after_a_failure = BETWEEN_PASSES;
        // A new ledger here lacks the host's calls, even if the host has no more.
        let state_dir = self.paths.state_dir.clone();
        let mark_of = |marks: &UsageMarks| Some((marks.calls, ledger::identity(&state_dir)));
        let is_news = |marks: &UsageMarks, fetched| marks.calls != 0 && mark_of(marks) != fetched;
        while let Ok(mark) =
            self.marks.wait_for(|it| is_news(it, fetched)).await.map(|it| mark_of(&it))
        {
            let pause = loop {
                match self.fetch_page(&mut new_calls).await {
                    Ok(true) => {}
                    Ok(false) => {
                        // The first pass may lack some, since it can be the rest of an older one.
                        fetched = std::mem::replace(&mut fetched_once, mark);
                        after_a_failure = BETWEEN_PASSES;
                        break BETWEEN_PASSES;
                    }
                    Err(error) => {
                        tracing::warn!(host = %self.host, "its usage is not up to date: {error:#}");
                        let longer = (after_a_failure * 2).min(LONGEST_PAUSE);
                        break std::mem::replace(&mut after_a_failure, longer);
                    }
                }
                let is_quick = new_calls < QUICK_CALLS;
                sleep(clock::scaled(if is_quick { BETWEEN_PAGES } else { BETWEEN_SLOW_PAGES }))
                    .await;
            };
            sleep(clock::scaled(pause)).await;
            // No pong comes while the link is down.
            self.marks.mark_unchanged();
            let _ = self.marks.changed().await;
        }
    }

    /// Returns whether there are more.
    async fn fetch_page(&self, new_calls: &mut u64) -> Result<bool> {
        let (mut ledger, host) = (LedgerHandle::new(&self.paths.state_dir), self.host.clone());
        let read = move || ledger.with(|ledger| ledger.position_on(&host));
        let position = background::run("host-usage", read).await??;
        let page: Page = self.call(Call::Calls(to_value(position)?)).await?;

        let has_more = page.has_more();
        let (mut ledger, host) = (LedgerHandle::new(&self.paths.state_dir), self.host.clone());
        let write = move || {
            // A second run is on a ledger that replaces a damaged one, and has another position.
            let mut page = Some(page);
            let written = ledger.with(|ledger| {
                let page = page.take().context("the ledger has been rebuilt")?;
                ledger.add_page(&host, position, page)
            });
            ledger.close();
            background::return_freed_memory();
            written
        };
        *new_calls += background::run("host-usage", write).await??;
        Ok(has_more)
    }

    async fn share_readings(mut self) {
        let (mut theirs, mut ours, mut is_shared) = (0, 0, false);
        while self.marks.changed().await.is_ok() {
            let their_mark = self.marks.borrow().readings;
            if their_mark == theirs && !(is_shared && usage::readings_mark(&self.paths) != ours) {
                continue;
            }
            (theirs, ours) = (their_mark, usage::readings_mark(&self.paths));
            match self.exchange_readings().await {
                Ok(has_one_in_common) => is_shared = has_one_in_common,
                Err(error) => {
                    tracing::debug!(host = %self.host, "no readings are shared: {error:#}");
                    theirs = 0;
                }
            }
        }
    }

    /// The host is told only of accounts that it has named. Returns whether there are any.
    async fn exchange_readings(&self) -> Result<bool> {
        let theirs: Vec<SharedAccount> = self.call(Call::Readings(to_value([(); 0])?)).await?;
        let paths = self.paths.clone();
        let exchange = move || {
            let mut ours = usage::exchange_readings(&paths, &theirs)?;
            ours.retain(|account| theirs.iter().any(|it| it.login == account.login));
            anyhow::Ok(ours)
        };
        let ours = background::run("host-usage", exchange).await??;
        if !ours.is_empty() {
            self.call::<serde::de::IgnoredAny>(Call::Readings(to_value(&ours)?)).await?;
        }
        Ok(!ours.is_empty())
    }
}
