//! When to try iTerm2's socket, and what to say while there is no connection.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use super::Message;
use crate::daemon::actor::{Mailbox, Task};
use crate::platform::clock;
use crate::platform::files::Stamp;
use crate::terminals::iterm2::{self, Refusal};

/// Trying a socket that nobody listens on costs nothing and disturbs nobody.
const CONNECT_INTERVAL: Duration = Duration::from_secs(1);
/// First and longest delays after a connection breaks, and after one is refused.
const AFTER_A_BREAK: (Duration, Duration) = (Duration::from_millis(10), Duration::from_secs(4));
const AFTER_A_REFUSAL: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(600));
/// A connection that lasts this long starts the back-off afresh.
const STABLE_AFTER: Duration = Duration::from_secs(2);
/// After this long without a connection, panes are painted through their ttys.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    Connecting,
    Connected {
        /// Sessions, and tmux clients' ttys, that this iTerm2 does not have.
        unknown: BTreeSet<String>,
    },
    Down(Refusal),
}

impl Link {
    /// Why the API cannot paint this session.
    pub fn obstacle(&self, session: &str) -> Option<String> {
        match self {
            Self::Connected { unknown } if unknown.contains(session) => {
                Some("iTerm2 does not know this pane".into())
            }
            Self::Connected { .. } | Self::Connecting => None,
            Self::Down(refusal) => Some(refusal.cause()),
        }
    }
}

pub struct Connector {
    home: PathBuf,
    link: watch::Sender<Link>,
    me: Mailbox<Message>,
    /// A connection on its way, with its timer.
    attempt: Option<[Task; 2]>,
    retry: Option<Task>,
    connected_at: Option<Instant>,
    breaks: u32,
    refusals: u32,
    /// The socket at the last attempt. A new one means that iTerm2 has started afresh.
    socket: Option<Stamp>,
}

impl Connector {
    pub fn new(home: PathBuf, link: watch::Sender<Link>, me: Mailbox<Message>) -> Self {
        let (attempt, retry, connected_at, breaks, refusals, socket) = Default::default();
        Self { home, link, me, attempt, retry, connected_at, breaks, refusals, socket }
    }

    /// False while a back-off holds.
    pub fn is_worth_trying(&self) -> bool {
        self.retry.is_none() || self.socket != self.socket_stamp()
    }

    pub fn has_found_a_socket(&self) -> bool {
        self.socket.is_some()
    }

    /// The outcome comes as `Message::Connected`.
    pub fn connect(&mut self) {
        let socket = self.socket_stamp();
        // A new iTerm2 owes us nothing, and an attempt on the old one may never end.
        if std::mem::replace(&mut self.socket, socket) != socket {
            (self.breaks, self.refusals, self.attempt) = (0, 0, None);
        }
        if self.attempt.is_some() {
            return;
        }
        self.retry = None;
        let (me, home) = (self.me.clone(), self.home.clone());
        let listener = me.clone();
        // Painting notices a closed connection, and takes in a new layout or focus.
        let on_change = Arc::new(move || listener.nudge(Message::Paint));
        let attempt = Task::spawn(async move {
            me.send(Message::Connected(match socket {
                Some(_) => iterm2::connect(&home, on_change).await,
                None => Err(Refusal::NotListening),
            }))
        });
        self.attempt = Some([attempt, self.me.after(TIMEOUT, Message::StillConnecting)]);
    }

    pub fn still_connecting(&self) {
        if *self.link.borrow() == Link::Connecting {
            let why = "no reply yet; macOS may be asking for your consent";
            self.set_link(Link::Down(Refusal::Broken(why.into())));
        }
    }

    pub fn connected(&mut self) {
        (self.attempt, self.refusals, self.connected_at) = (None, 0, Some(Instant::now()));
    }

    /// With no work for it, a closed iTerm2 is left to the next reconcile.
    pub fn refused(&mut self, refusal: Refusal, has_work: bool) {
        self.attempt = None;
        let delay = match refusal {
            Refusal::NotListening => has_work.then_some(clock::scaled(CONNECT_INTERVAL)),
            _ if refusal.needs_the_user() => Some(back_off(AFTER_A_REFUSAL, &mut self.refusals)),
            _ => Some(back_off(AFTER_A_BREAK, &mut self.breaks)),
        };
        self.retry = delay.map(|delay| self.me.after(delay, Message::Connect));
        self.set_link(Link::Down(refusal));
    }

    pub fn lost(&mut self, error: &anyhow::Error) {
        tracing::warn!("lost iTerm2: {error:#}");
        self.attempt = None;
        if self.connected_at.take().is_some_and(|since| since.elapsed() > STABLE_AFTER) {
            self.breaks = 0;
        }
        self.set_link(match self.breaks {
            0..3 => Link::Connecting,
            _ => Link::Down(Refusal::Broken(format!("{error:#}"))),
        });
        let delay = back_off(AFTER_A_BREAK, &mut self.breaks);
        self.retry = Some(self.me.after(delay, Message::Connect));
    }

    pub fn set_link(&self, link: Link) {
        self.link.send_if_modified(|old| {
            if let Link::Down(refusal) = &link
                && *old != link
            {
                tracing::info!("{}", refusal.cause());
            }
            std::mem::replace(old, link) != *old
        });
    }

    fn socket_stamp(&self) -> Option<Stamp> {
        Stamp::of(&iterm2::socket_path(&self.home))
    }
}

fn back_off((first, longest): (Duration, Duration), failures: &mut u32) -> Duration {
    *failures += 1;
    first.saturating_mul(2u32.saturating_pow(*failures - 1)).min(longest)
}
