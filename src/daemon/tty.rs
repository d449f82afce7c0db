//! The actor that paints by escape sequence: most terminals, and iTerm2 where its API cannot.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{oneshot, watch};

use super::actor::{Mailbox, Task, Worker};
use super::health::{Delivery, Health};
use crate::domain::PaneId;
use crate::hosts::{PaintFeed, TargetView, Views};
use crate::terminals::tty::{self, Painter, Route};
use crate::terminals::{self, FreezeChecks, HostTerminals, Link};

/// An agent sets its own title just after the hook that ends its turn.
const AFTER_THE_AGENTS_TITLE: Duration = Duration::from_millis(600);
/// Before a busy device is tried again. It doubles up to the longest, and then the reconcile takes over.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub enum Message {
    Paint,
    /// A progress bar times out, and an agent replaces a title.
    Refresh,
    RepeatTitles,
    Retry,
    Repaint,
    Attention(PaneId),
    /// Asks for the terminal device of a session in this pane.
    Device(PaneId, oneshot::Sender<Option<PathBuf>>),
}

#[derive(Clone)]
pub struct Setup {
    pub state_dir: PathBuf,
    pub views: watch::Receiver<Views>,
    pub host_terminals: watch::Receiver<HostTerminals>,
    pub link: watch::Receiver<Link>,
    pub health: Health,
}

pub struct TtyPainter {
    setup: Setup,
    painter: Painter,
    feed: PaintFeed,
    me: Mailbox<Message>,
    repeat: Option<Task>,
    retry: Option<Task>,
    pause: Duration,
    freeze_checks: FreezeChecks,
    running_checks: BTreeMap<PathBuf, Task>,
    _following: [Task; 3],
}

impl Worker for TtyPainter {
    type Message = Message;
    type Setup = Setup;

    fn start(mut setup: Setup, me: Mailbox<Message>) -> Result<Self> {
        setup.host_terminals.mark_changed();
        let paint = || Message::Paint;
        Ok(Self {
            painter: Painter::load(setup.state_dir.clone())?,
            feed: PaintFeed::default(),
            _following: [
                me.follow(&setup.views, paint),
                me.follow(&setup.host_terminals, paint),
                me.follow(&setup.link, paint),
            ],
            freeze_checks: FreezeChecks::load(&setup.state_dir),
            setup,
            me,
            repeat: None,
            retry: None,
            pause: FIRST_PAUSE,
            running_checks: BTreeMap::new(),
        })
    }

    async fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Paint => self.pause = FIRST_PAUSE,
            Message::Refresh => self.painter.forget_what_expires(),
            Message::RepeatTitles => {
                self.repeat = None;
                self.painter.repeat_changed_titles();
            }
            Message::Retry => self.retry = None,
            Message::Repaint => self.painter.forget_what_is_shown(),
            Message::Device(pane, reply) => {
                let views = self.setup.views.borrow();
                let in_pane = views.sessions().filter(|it| it.info.pane.as_ref() == Some(&pane));
                let _ = reply.send(in_pane.filter_map(|it| it.info.tty.clone()).next());
            }
            Message::Attention(pane) => self.request_attention(&pane),
        }
        if !self.paint() {
            (self.retry, self.pause) = (None, FIRST_PAUSE);
        } else if self.retry.is_none() && self.pause <= LONGEST_PAUSE {
            self.retry = Some(self.me.after(self.pause, Message::Retry));
            self.pause *= 2;
        }
        if self.repeat.is_none() && self.painter.has_just_changed_a_title() {
            self.repeat = Some(self.me.after(AFTER_THE_AGENTS_TITLE, Message::RepeatTitles));
        }
        Ok(())
    }

    async fn stop(&mut self) {
        tty::retry_while(|| self.paint()).await;
        for check in std::mem::take(&mut self.running_checks).into_values() {
            check.finish().await;
        }
    }
}

impl TtyPainter {
    fn request_attention(&mut self, waiting: &PaneId) {
        let views = self.setup.views.borrow();
        let host_terminals = self.setup.host_terminals.borrow();
        let own = views.of_pane(waiting).and_then(TargetView::shown_paint);
        let own = own.map(|paint| (waiting.clone(), paint.clone())).into_iter();
        let around = host_terminals
            .iter()
            .filter(|(_, outer)| outer.holds(waiting))
            .filter_map(|(tty, outer)| outer.as_pane(tty));
        for (pane, paint) in own
            .chain(around)
            .filter(|(pane, _)| self.setup.link.borrow().fallback_reason(pane).is_some())
        {
            if let Some(tty) = tty::device(&pane, &paint) {
                self.painter.bounce(tty);
            }
        }
    }

    /// Returns whether a device was busy.
    fn paint(&mut self) -> bool {
        let takes_sequences = |pane: &PaneId| terminals::of(pane).dialect().is_some();
        let changes = self.feed.read(&self.setup.views.borrow(), takes_sequences);
        let link = self.setup.link.borrow_and_update();
        if link.has_changed() {
            self.painter.mark_all();
        }
        let hosts = self.setup.host_terminals.borrow_and_update();
        if hosts.has_changed() {
            self.painter.want_around_tmux(&hosts);
        }
        let mut deliveries = Vec::new();
        for change in changes {
            let cause = change.cause.filter(|_| link.route(&change.pane) == Route::Tty);
            deliveries.extend(cause.map(|cause| self.setup.health.begin_delivery(&cause, "tty")));
            self.painter.want(change.pane, change.paint);
        }
        let begun = self.freeze_checks.before_writes(&hosts, |tty| self.painter.is_due(tty));
        self.painter.paint(|pane| link.route(pane));
        deliveries.into_iter().for_each(Delivery::arrived);

        let writes = self.painter.take_writes();
        let checks = self.freeze_checks.after_writes(begun, &writes.reached);
        self.running_checks.retain(|_, task| !task.is_finished());
        self.running_checks.extend(checks.into_iter().map(|(key, it)| (key, Task::spawn(it))));
        writes.was_busy
    }
}
