//! When to try iTerm2's socket, and what to say while there is no connection.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use super::Message;
use crate::daemon::actor::{Mailbox, Task};
use crate::platform::files::Stamp;
use crate::terminals::iterm2::{self, BackOff, Link, Refusal};

/// After this long without a connection, panes are painted through their ttys.
const TIMEOUT: Duration = Duration::from_secs(2);

pub struct Connector {
    home: PathBuf,
    link: watch::Sender<Link>,
    me: Mailbox<Message>,
    /// A connection on its way, with its timer.
    attempt: Option<[Task; 2]>,
    retry: Option<Task>,
    connected_at: Option<Instant>,
    back_off: BackOff,
    /// The socket at the last attempt. A new one means that iTerm2 has started afresh.
    socket: Option<Stamp>,
}

impl Connector {
    pub fn new(home: PathBuf, link: watch::Sender<Link>, me: Mailbox<Message>) -> Self {
        let (attempt, retry, connected_at, back_off, socket) = Default::default();
        Self { home, link, me, attempt, retry, connected_at, back_off, socket }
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
        // A new iTerm2 gets a fresh back-off, and an attempt on the old one may never end.
        if std::mem::replace(&mut self.socket, socket) != socket {
            self.back_off = BackOff::default();
            self.attempt = None;
        }
        if self.attempt.is_some() {
            return;
        }
        self.retry = None;
        let me = self.me.clone();
        let home = self.home.clone();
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
        self.attempt = None;
        self.back_off.connected();
        self.connected_at = Some(Instant::now());
    }

    pub fn refused(&mut self, refusal: Refusal, has_work: bool) {
        self.attempt = None;
        let delay = self.back_off.refused(&refusal, has_work);
        self.retry = delay.map(|delay| self.me.after(delay, Message::Connect));
        self.set_link(Link::Down(refusal));
    }

    pub fn lost(&mut self, error: &anyhow::Error) {
        tracing::warn!("lost iTerm2: {error:#}");
        self.attempt = None;
        let lasted = self.connected_at.take().map(|since| since.elapsed()).unwrap_or_default();
        let (link, delay) = self.back_off.lost(lasted, format!("{error:#}"));
        self.set_link(link);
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
