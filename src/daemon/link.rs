//! The actor that follows one other machine. It keeps the connection up, passes what arrives
//! through a [`Mirror`] to the session actors, and carries calls the other way.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use chrono::{TimeDelta, Utc};
use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep};

use super::actor::{Mailbox, Task, Worker};
use super::host_usage::HostUsage;
use super::settings::ActiveSettings;
use super::supervisor::{self, Root};
use crate::domain::{HostId, State, Time};
use crate::hosts::remote::{Connection, Items, Mirror, Problem, clean, local_logins};
use crate::platform::paths::Paths;
use crate::platform::process::ProcessId;
use crate::platform::{clock, tick};
use crate::protocol::remote::{
    self, Call, FromHost, Hello, HostTime, Number, PONG_TIMEOUT, ToHost, UsageMarks,
};
use crate::settings::Host;

const FIRST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(15);
const DELAY_AFTER_A_REFUSAL: Duration = Duration::from_secs(300);
/// A link that lasted this long starts its back-off afresh.
const STABLE_AFTER: Duration = Duration::from_secs(30);
const TICKS_BETWEEN_PINGS: u32 = 4;
/// On a slow link a pong can be this far behind other lines, for as long as those keep coming.
const LONGEST_PONG_DELAY: TimeDelta = TimeDelta::seconds(120);
const MAX_OPEN_CALLS: usize = 32;
const MAX_BATCH_LINES: usize = 64;

/// Dropped without a value if the call was sent, and the link was lost before its reply.
pub type Reply = oneshot::Sender<Result<Box<RawValue>>>;

pub enum Message {
    /// Does nothing while there is a connection, or an attempt at one.
    Connect,
    Opened(Hello),
    /// Each with the size of its line.
    Received(Vec<(FromHost, usize)>),
    /// Part of a long line has come.
    Reading,
    Lost(Problem),
    Ping,
    NoPong,
    Call(Call, Reply),
    Seen(Number, HostTime),
    LoginEnded(ProcessId),
}

/// What the rest of the daemon knows of a link.
pub struct LinkState {
    pub host: Host,
    /// True once the session actors have the host's snapshot.
    pub is_connected: bool,
    /// `None` while connected, and during the first attempt.
    pub problem: Option<Problem>,
    pub items: Items,
    pub mailbox: Mailbox<Message>,
    pub mirror: Arc<Mutex<Mirror>>,
}

pub type LinkStates = BTreeMap<HostId, LinkState>;

#[derive(Clone)]
pub struct Setup {
    pub paths: Paths,
    pub host: Host,
    /// It is kept here, so that after a restart the host's sessions are unreachable and not lost.
    pub mirror: Arc<Mutex<Mirror>>,
    pub states: watch::Sender<LinkStates>,
    pub inbox_changes: watch::Sender<()>,
    pub active_settings: watch::Receiver<ActiveSettings>,
    pub root: Root,
}

pub struct LinkActor {
    setup: Setup,
    me: Mailbox<Message>,
    open: Option<OpenLink>,
    delay: Duration,
    logins: BTreeMap<ProcessId, Task>,
    usage_marks: watch::Sender<UsageMarks>,
    _usage: [Task; 2],
    /// The next ping, or the next attempt to connect.
    _timer: Task,
}

struct OpenLink {
    outgoing: mpsc::Sender<Vec<u8>>,
    opened_at: Option<Instant>,
    /// When the ping that awaits its pong was sent.
    pinged_at: Option<Time>,
    heard_at: Time,
    calls: BTreeMap<u64, Reply>,
    call_count: u64,
    _pong_timeout: Option<Task>,
    _carrier: Task,
}

impl Worker for LinkActor {
    type Message = Message;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        setup.mirror.lock().lose(Utc::now());
        let _timer = me.after(Duration::ZERO, Message::Connect);
        let ((usage_marks, marks), mailbox) = (watch::channel(UsageMarks::default()), me.clone());
        let caller = Arc::new(move |call| {
            let (reply, replied) = oneshot::channel();
            mailbox.send(Message::Call(call, reply));
            replied
        });
        let (paths, host) = (setup.paths.clone(), setup.host.name.clone());
        let _usage = HostUsage { paths, host, marks, caller }.start();
        Ok(Self {
            setup,
            me,
            usage_marks,
            _usage,
            open: None,
            delay: FIRST_DELAY,
            logins: BTreeMap::new(),
            _timer,
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        if let Err(problem) = self.act_on(message) {
            self.disconnect(problem);
        }
        self.follow_logins().await;
        self.publish().await;
        Ok(())
    }
}

impl LinkActor {
    fn act_on(&mut self, message: Message) -> Result<(), Problem> {
        let now = Utc::now();
        match (message, &mut self.open) {
            (Message::LoginEnded(process), _) => self.setup.mirror.lock().end_login(process),
            (Message::Call(call, reply), open) => match open {
                Some(open) if self.setup.mirror.lock().is_reachable() => open.call(call, reply),
                _ => drop(reply.send(Err(anyhow!("it is unreachable, so nothing was sent")))),
            },
            (Message::Connect, None) => self.connect(),
            (Message::Connect, _) | (_, None) => {}
            (Message::Opened(hello), Some(open)) => {
                let own = ProcessId::of(std::process::id());
                if own.is_some_and(|own| (own.pid, own.started) == hello.daemon) {
                    return Err(Problem::new("that is this machine's own daemon"));
                }
                self.setup.mirror.lock().begin(hello.now, now);
                open.opened_at = Some(Instant::now());
                open.note_sign_of_life(now, &self.me);
                self.me.nudge(Message::Ping);
            }
            (Message::Received(lines), Some(open)) => {
                let mut mirror = self.setup.mirror.lock();
                for (message, bytes) in lines {
                    match message {
                        FromHost::Pong { now: host_time, usage } => {
                            let Some(asked) = open.pinged_at.take() else { continue };
                            mirror.check_clock(host_time, asked, now);
                            if mirror.is_reachable() {
                                self.usage_marks.send_replace(usage);
                            }
                            open.note_sign_of_life(now, &self.me);
                        }
                        FromHost::Reply(number, result) => {
                            let result = result.map_err(|why| anyhow!(clean(&why)));
                            open.calls.remove(&number).map(|reply| reply.send(result));
                        }
                        FromHost::Synced if !mirror.is_reachable() => {
                            mirror.take_in(FromHost::Synced, bytes)?;
                            // Its pong starts the fetching of usage.
                            self.me.nudge(Message::Ping);
                        }
                        message => mirror.take_in(message, bytes)?,
                    }
                }
            }
            (Message::Ping, Some(open)) => {
                // Timers stop while the machine sleeps, but the wall clock shows the gap.
                if (now - open.heard_at).to_std().is_ok_and(|gap| gap > PONG_TIMEOUT) {
                    return Err(Problem::new("it has stopped answering"));
                }
                if open.pinged_at.is_none() {
                    let active = self.setup.active_settings.borrow();
                    let takes_alerts = !active.disabled && active.settings().notifications.enabled;
                    let after = |state: State| {
                        let span = active.settings().notifications.threshold(state).0;
                        (state.name().into(), span.as_millis().try_into().unwrap_or(u32::MAX))
                    };
                    let alerts_after = [State::NeedsInput, State::Done, State::Error].map(after);
                    open.pinged_at = Some(now);
                    open.send(&ToHost::Ping { takes_alerts, alerts_after: alerts_after.into() });
                } else {
                    open.send(&ToHost::StillReading);
                }
                self._timer = self.me.at(tick::next_of_every(TICKS_BETWEEN_PINGS), Message::Ping);
            }
            (Message::Reading, Some(open)) => {
                if open.pinged_at.is_none_or(|at| now - at < LONGEST_PONG_DELAY) {
                    open.note_sign_of_life(now, &self.me);
                }
            }
            (Message::Seen(number, since), Some(open)) => {
                open.send(&ToHost::Seen(number, since));
            }
            (Message::NoPong, _) => return Err(Problem::new("it has stopped answering")),
            (Message::Lost(problem), _) => return Err(problem),
        }
        Ok(())
    }

    fn connect(&mut self) {
        let (outgoing, to_write) = mpsc::channel(2 * MAX_OPEN_CALLS);
        let (setup, me) = (self.setup.clone(), self.me.clone());
        let carrier = async move {
            let Err(problem) = carry(&setup, to_write, &me).await;
            me.send(Message::Lost(problem));
        };
        self.open = Some(OpenLink {
            outgoing,
            opened_at: None,
            pinged_at: None,
            heard_at: Utc::now(),
            calls: BTreeMap::new(),
            call_count: 0,
            _pong_timeout: None,
            _carrier: Task::spawn(carrier),
        });
    }

    fn disconnect(&mut self, problem: Problem) {
        let opened_at = self.open.take().and_then(|open| open.opened_at);
        if opened_at.is_some_and(|at| at.elapsed() > clock::scaled(STABLE_AFTER)) {
            self.delay = FIRST_DELAY;
        }
        let delay = if problem.is_login_refused { DELAY_AFTER_A_REFUSAL } else { self.delay };
        self._timer = self.me.after(clock::scaled(delay), Message::Connect);
        self.delay = (self.delay * 2).min(LONGEST_DELAY);
        self.setup.mirror.lock().lose(Utc::now());
        self.change_state(|state| {
            if state.problem.is_none() {
                tracing::warn!(host = %state.host.name, %problem, "unreachable");
            }
            (state.is_connected, state.problem) = (false, Some(problem));
        });
    }

    async fn follow_logins(&mut self) {
        if self.setup.mirror.lock().has_new_logins() {
            let candidates = local_logins(&self.setup.host).await;
            self.setup.mirror.lock().match_logins(&candidates);
        }
        let processes = self.setup.mirror.lock().login_processes();
        self.logins.retain(|process, _| processes.contains(process));
        for process in processes {
            let me = &self.me;
            self.logins.entry(process).or_insert_with(|| {
                let me = me.clone();
                Task::spawn(async move {
                    process.ended().await;
                    me.send(Message::LoginEnded(process));
                })
            });
        }
    }

    /// Sessions go first: whoever finds the host connected must find its sessions too.
    async fn publish(&mut self) {
        let Setup { host, mirror, states, root, inbox_changes, .. } = &self.setup;
        let was_connected = states.borrow().get(&host.name).is_some_and(|it| it.is_connected);
        let (is_connected, items, delivered) = {
            let mut mirror = mirror.lock();
            let updates = mirror.take_updates(Utc::now());
            let delivered = (!updates.is_empty()).then(|| {
                let (done, delivered) = oneshot::channel();
                root.send(supervisor::Message::Sessions(host.name.clone(), updates, Some(done)));
                delivered
            });
            (mirror.is_reachable(), mirror.take_items(), delivered)
        };
        if let Some(delivered) = delivered {
            let _ = delivered.await;
        }
        if items.is_none() && is_connected == was_connected {
            return;
        }
        self.change_state(|state| {
            if is_connected && !was_connected {
                tracing::info!(host = %host.name, "connected");
                state.problem = None;
            }
            state.is_connected = is_connected;
            state.items = items.unwrap_or_else(|| std::mem::take(&mut state.items));
        });
        inbox_changes.send_replace(());
    }

    /// The state under this host's name may be that of a later link.
    fn change_state(&self, change: impl FnOnce(&mut LinkState)) {
        let Setup { host, mirror, states, .. } = &self.setup;
        states.send_if_modified(|states| {
            let own = states.get_mut(&host.name).filter(|it| Arc::ptr_eq(&it.mirror, mirror));
            own.map(change).is_some()
        });
    }
}

impl OpenLink {
    fn note_sign_of_life(&mut self, now: Time, me: &Mailbox<Message>) {
        self.heard_at = now;
        self._pong_timeout = Some(me.after(PONG_TIMEOUT, Message::NoPong));
    }

    /// False if the host has stopped reading, which the missing pong will soon show.
    fn send(&self, message: &ToHost) -> bool {
        self.outgoing.try_send(remote::line(message)).is_ok()
    }

    fn call(&mut self, call: Call, reply: Reply) {
        self.calls.retain(|_, reply| !reply.is_closed());
        self.call_count += 1;
        if self.calls.len() < MAX_OPEN_CALLS && self.send(&ToHost::Call(self.call_count, call)) {
            self.calls.insert(self.call_count, reply);
        } else {
            let _ = reply.send(Err(anyhow!("it is too busy, so nothing was sent")));
        }
    }
}

/// Connects, and then moves lines both ways until that fails.
async fn carry(
    Setup { host, mirror, .. }: &Setup,
    mut to_write: mpsc::Receiver<Vec<u8>>,
    me: &Mailbox<Message>,
) -> Result<Infallible, Problem> {
    let (mut connection, mut input, hello) = Connection::open(host).await?;
    me.send(Message::Opened(hello));
    // A write fails only if the command has ended, and the reader finds out why.
    let _writer = Task::spawn(async move {
        while let Some(line) = to_write.recv().await
            && input.write_all(&line).await.is_ok()
        {}
    });
    let on_part = || me.nudge(Message::Reading);
    loop {
        let mut lines = vec![connection.read(on_part).await?];
        while connection.has_more() && lines.len() < MAX_BATCH_LINES {
            lines.push(connection.read(on_part).await?);
        }
        let delay = {
            let rate_limit = &mut mirror.lock().rate_limit;
            rate_limit.count(lines.len(), lines.iter().map(|(_, bytes)| bytes).sum());
            rate_limit.delay()
        };
        me.send(Message::Received(lines));
        match delay.is_zero() {
            true => tokio::task::yield_now().await,
            false => sleep(delay).await,
        }
    }
}
