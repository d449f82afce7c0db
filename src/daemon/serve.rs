//! Serving one follower: another machine that has run `headsup serve --stdio` here.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use serde_json::value::{RawValue, to_raw_value};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::OwnedWriteHalf;
use tokio::sync::watch;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep_until, timeout};

use super::handover::{Handover, Taken};
use super::host;
use super::inbox::InboxHandle;
use super::send::PromptSender;
use super::settings::ActiveSettings;
use super::terminals::Terminals;
use crate::domain::{PaneId, Prompt, State};
use crate::hosts::remote::{Describer, RateLimit, Surroundings, usage};
use crate::hosts::{self, JustEnded, SessionEntry, Snapshots, Views, ViewsCursor, inbox};
use crate::platform::background;
use crate::platform::paths::Paths;
use crate::protocol::control::Focused;
use crate::protocol::remote::{
    self, Call, FromHost, Hello, MAX_LINE_BYTES, Number, PING_TIMEOUT, Refusal, Thresholds, ToHost,
};
use crate::terminals::{self, HostTerminals};

/// A change of state goes out at once. The work that goes over all sessions waits this long.
const DEBOUNCE: Duration = Duration::from_millis(15);

#[derive(Clone)]
pub struct Setup {
    pub snapshots: watch::Receiver<Snapshots>,
    pub just_ended: watch::Receiver<JustEnded>,
    pub views: watch::Receiver<Views>,
    pub places: watch::Receiver<BTreeMap<PaneId, String>>,
    pub host_terminals: watch::Receiver<HostTerminals>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub inbox: InboxHandle,
    pub inbox_changes: watch::Receiver<()>,
    pub terminals: Terminals,
    pub handover: Handover,
}

struct Follower {
    paths: Paths,
    setup: Setup,
    /// Of its `serve`.
    pid: u32,
    output: OwnedWriteHalf,
    describer: Describer,
    cursor: ViewsCursor,
    rate_limit: RateLimit,
    takes_alerts: bool,
    alerts_after: Thresholds,
    is_synced: bool,
    calls: JoinSet<FromHost>,
}

/// Returns when the follower has gone or fallen silent.
pub async fn serve(setup: Setup, paths: Paths, stream: UnixStream, pid: u32) -> Result<()> {
    let (input, mut output) = stream.into_split();
    let refusal = setup.active_settings.borrow().disabled.then_some(Refusal::Disabled);
    output.write_all(&remote::line(&Hello::new(refusal))).await?;

    let mut changes = setup.clone();
    let mut alerted = setup.handover.alerted.subscribe();
    let mut follower = Follower {
        paths,
        setup,
        pid,
        output,
        describer: Describer::default(),
        cursor: ViewsCursor::default(),
        rate_limit: RateLimit::of_host(),
        takes_alerts: false,
        alerts_after: Thresholds::new(),
        is_synced: false,
        calls: JoinSet::new(),
    };
    let mut lines = BufReader::new(input).lines();
    let mut silent_at = Instant::now() + PING_TIMEOUT;
    let mut pass_at = None;
    loop {
        let is_ready = follower.is_synced && follower.rate_limit.delay().is_zero();
        let needs_pass = tokio::select! {
            // After a long write, the lines that came meanwhile must count before the silence does.
            biased;
            line = lines.next_line() => {
                silent_at = Instant::now() + PING_TIMEOUT;
                follower.take_in(serde_json::from_str(&line?.context("it has gone")?)?).await?
            }
            () = sleep_until(pass_at.unwrap_or(silent_at).min(silent_at)) => {
                ensure!(Instant::now() < silent_at, "it has fallen silent");
                pass_at = None;
                follower.send_all_changes().await.map(|()| false)?
            }
            Some(reply) = follower.calls.join_next() => follower.send(vec![reply?]).await.map(|()| false)?,
            Ok(()) = changes.views.changed() => {
                if is_ready {
                    follower.send_changed_sessions().await?;
                }
                true
            }
            Ok(()) = changes.inbox_changes.changed() => true,
            Ok(()) = changes.places.changed() => true,
            Ok(()) = changes.host_terminals.changed() => true,
            Ok(()) = alerted.changed() => true,
        };
        if needs_pass && follower.is_synced {
            pass_at.get_or_insert(Instant::now() + DEBOUNCE.max(follower.rate_limit.delay()));
        }
    }
}

impl Follower {
    /// Returns whether there may be news that nothing else announces.
    async fn take_in(&mut self, message: ToHost) -> Result<bool> {
        match message {
            ToHost::StillReading => {}
            ToHost::Ping { takes_alerts, alerts_after } => {
                let has_changed =
                    (self.takes_alerts, &self.alerts_after) != (takes_alerts, &alerts_after);
                (self.takes_alerts, self.alerts_after) = (takes_alerts, alerts_after);
                let (now, usage) = (Utc::now().timestamp_micros(), usage::marks(&self.paths));
                self.send(vec![FromHost::Pong { now, usage }]).await?;
                if !self.is_synced {
                    self.send_all_changes().await?;
                    self.send(vec![FromHost::Synced]).await?;
                    self.is_synced = true;
                }
                // A dialog whose text never comes is listed without it after a while.
                let views = self.setup.views.borrow();
                return Ok(
                    has_changed || views.local_sessions().any(|it| it.state == State::NeedsInput)
                );
            }
            ToHost::Seen(number, since) => {
                let is_same_wait =
                    |it: &SessionEntry| it.session.since().timestamp_micros() == since;
                if let Some(entry) = self.setup.entry(number).ok().filter(is_same_wait) {
                    self.setup.inbox.host.send(host::Message::Seen(entry.into()));
                }
            }
            ToHost::Call(number, call) => {
                let (setup, paths, pid) = (self.setup.clone(), self.paths.clone(), self.pid);
                self.calls.spawn(async move {
                    let result = setup.answer(call, paths, pid).await.and_then(|value| {
                        ensure!(value.get().len() < MAX_LINE_BYTES - 100, "it is too long to send");
                        Ok(value)
                    });
                    FromHost::Reply(number, result.map_err(|error| format!("{error:#}")))
                });
            }
        }
        Ok(false)
    }

    fn describe(&mut self, only_changed_targets: bool) -> Vec<FromHost> {
        let Setup { snapshots, just_ended, views, places, host_terminals, handover, .. } =
            &self.setup;
        let around = Surroundings {
            snapshots: &snapshots.borrow(),
            just_ended: &just_ended.borrow(),
            host_terminals: &host_terminals.borrow(),
            places: &places.borrow(),
            alerted: &handover.alerted.borrow(),
            takes_alerts: self.takes_alerts,
        };
        match views.borrow().changed_since(&mut self.cursor).filter(|_| only_changed_targets) {
            Some(targets) => self.describer.changes_in(targets, &around),
            None => self.describer.all_changes(&around),
        }
    }

    async fn send_changed_sessions(&mut self) -> Result<()> {
        let changes = self.describe(true);
        self.send(changes).await
    }

    async fn send_all_changes(&mut self) -> Result<()> {
        let changes = self.describe(false);
        let taken =
            Taken { sessions: self.describer.handed_over(), after: self.alerts_after.clone() };
        let all_taken = &self.setup.handover.taken;
        all_taken.send_if_modified(|all| all.insert(self.pid, taken.clone()) != Some(taken));
        self.send(changes).await?;

        let (mut changes, mut items) = self.describer.sort_out(self.setup.inbox.items().await?);
        if items.iter().any(|item| item.text.is_empty()) {
            let fill = move || {
                inbox::add_stored_replies(&mut items);
                items
            };
            items = spawn_blocking(fill).await?;
        }
        changes.extend(items.into_iter().filter_map(|item| self.describer.describe_item(item)));
        self.send(changes).await
    }

    async fn send(&mut self, messages: Vec<FromHost>) -> Result<()> {
        ensure!(!self.setup.active_settings.borrow().disabled, "headsup is disabled");
        if messages.is_empty() {
            return Ok(());
        }
        let bytes = Vec::from_iter(messages.iter().map(remote::line)).concat();
        // The follower paces its own calls, and a page of usage must not delay a change of state.
        if !matches!(messages[..], [FromHost::Reply(..)]) {
            self.rate_limit.count(messages.len(), bytes.len());
        }
        // In parts, so that a slow link is not taken for a dead one.
        for part in bytes.chunks(remote::PART_BYTES) {
            timeout(PING_TIMEOUT, self.output.write_all(part)).await??;
        }
        Ok(())
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.setup.handover.taken.send_modify(|all| drop(all.remove(&self.pid)));
        // A prompt that is half typed is better finished.
        self.calls.detach_all();
    }
}

impl Setup {
    /// Only a session of this machine's own.
    fn entry(&self, number: Number) -> Result<SessionEntry> {
        let snapshots = self.snapshots.borrow();
        let mut entries = crate::hosts::entries(&snapshots);
        let entry = entries.find(|entry| entry.id.id == number && entry.remote.is_none());
        entry.cloned().context("that session has ended")
    }

    fn id(&self, number: Number) -> Result<String> {
        Ok(hosts::SessionView::of(&self.entry(number)?, None).id())
    }

    async fn answer(&self, call: Call, paths: Paths, pid: u32) -> Result<Box<RawValue>> {
        let Self { snapshots, inbox, terminals, .. } = self;
        inbox.host.ask(host::Message::Sync).await?;
        // An agent here could run `serve` too.
        let refuse_agents = || inbox::refuse_agents(&snapshots.borrow(), pid);
        Ok(match call {
            Call::Answer { id, answer } => {
                refuse_agents()?;
                ensure!(hosts::remote::split_item_id(&id).is_none(), "that is not this host's");
                to_raw_value(&inbox.answer(id, answer, "follower").await?)?
            }
            Call::Send { session, text, is_from_agent } => {
                let prompt = Prompt::new(&text).map_err(anyhow::Error::msg)?;
                let sender = PromptSender { session: &self.id(session)?, snapshots, terminals };
                if sender.may_meet_a_dialog(&prompt) {
                    let why = "this command runs inside an agent, which may not answer for you";
                    ensure!(!is_from_agent, "nothing was typed: {why}");
                    refuse_agents().context("nothing was typed")?;
                }
                to_raw_value(&sender.submit(&prompt).await?)?
            }
            Call::LastReply(number) => {
                let id = self.id(number)?;
                let listed = hosts::list(&snapshots.borrow()).into_iter().find(|it| it.id == id);
                let stored = move || inbox::stored_reply(&listed?);
                match inbox.last_reply(id).await? {
                    Some(reply) => to_raw_value(&reply)?,
                    None => to_raw_value(&spawn_blocking(stored).await?)?,
                }
            }
            Call::Focus(number) => {
                // Only a multiplexer has anything to select: any other pane is the login itself.
                let can_select = |pane: &PaneId| terminals::of(pane).attach_command(pane).is_some();
                let is_shown = match self.entry(number)?.info.pane.filter(can_select) {
                    Some(pane) => Some(terminals.focus(pane).await? == Focused::Shown),
                    None => None,
                };
                to_raw_value(&is_shown)?
            }
            Call::Calls(position) => {
                let position = serde_json::from_value(position)?;
                let read = move || {
                    let page = to_raw_value(&usage::page_after(&paths, position)?);
                    background::return_freed_memory();
                    anyhow::Ok(page?)
                };
                background::run("follower-usage", read).await??
            }
            Call::Readings(theirs) => {
                let theirs: Vec<_> = serde_json::from_value(theirs)?;
                let exchange = move || usage::exchange_readings(&paths, &theirs);
                to_raw_value(&background::run("follower-usage", exchange).await??)?
            }
            Call::Text(number) => {
                let pane = self.entry(number)?.info.pane.context("that session has no pane")?;
                to_raw_value(&terminals.text(pane).await?)?
            }
        })
    }
}
