use std::cell::Cell;
use std::rc::Rc;

use super::*;
use crate::domain::{Activity, Dialog, Event, HostId, Rules, Session};
use crate::hosts::{SessionInfo, TargetSessions};

const PROCESS: ProcessId = ProcessId { pid: 1, started: 1 };

/// The number of its dialog, and whether its hook still runs.
impl Channel for (i64, Rc<Cell<bool>>) {
    fn is_open(&self) -> bool {
        self.1.get()
    }
}

struct Run {
    entry: SessionEntry,
    inbox: Inbox<(i64, Rc<Cell<bool>>)>,
    hooks_run: Rc<Cell<bool>>,
}

fn at(second: i64) -> Time {
    Time::UNIX_EPOCH + TimeDelta::seconds(second)
}

impl Run {
    fn new() -> Self {
        let id = SessionId { host: HostId::LOCAL, id: 1 };
        let entry = SessionEntry::new(id, PROCESS, SessionInfo::default(), Session::new(at(0)));
        Self { entry, inbox: Inbox::new(at(0)), hooks_run: Rc::new(Cell::new(true)) }
    }

    fn snapshots(&self) -> Snapshots {
        let sessions = [(self.entry.id.clone(), self.entry.clone().into())].into();
        [(self.entry.target(), TargetSessions { label: None, sessions })].into()
    }

    fn apply(&mut self, event: Event, second: i64) {
        self.entry.session.apply(event, at(second), Rules::default());
        self.inbox.close_settled(&self.snapshots(), at(second));
    }

    fn publish(&mut self, is_dialog: bool, second: i64) {
        let activity =
            if is_dialog { Activity::Dialog(Request::Permission) } else { Activity::Busy };
        self.apply(Event::Published(Some(activity)), second);
    }

    fn ask(&mut self, second: i64) -> bool {
        let (id, tool) = (DialogId(at(second)), Some("Bash".to_owned()));
        let dialog = Dialog {
            request: Request::Permission,
            tool: tool.clone(),
            subagent: None,
            id: Some(id),
        };
        self.apply(Event::Asked(dialog), second);
        let request = PendingRequest::new(ItemKind::Permission, tool, second.to_string());
        let channel = Some((second, Rc::clone(&self.hooks_run)));
        self.inbox.add_request(&self.snapshots(), (PROCESS, id), request, channel, at(second))
    }

    fn item(&self) -> Item {
        self.inbox.items(&self.snapshots(), at(9)).remove(0)
    }

    /// The dialog that the answer reaches.
    fn allow(&mut self, id: &str) -> Result<i64, String> {
        self.inbox.answer(&self.snapshots(), id, Answer::Allow).map(|it| it.channel.0)
    }
}

#[test]
fn an_answer_reaches_its_own_dialog_once() {
    let mut run = Run::new();
    run.ask(1);
    let first = run.item().id;
    run.ask(2);
    let second = run.item().id;
    assert_eq!(run.allow(&first), Err(GONE.into()));
    assert_eq!(run.allow(&second), Ok(2));
    assert_eq!(run.allow(&second), Err(GONE.into()));
    assert!(run.inbox.items(&run.snapshots(), at(9)).is_empty());
}

#[test]
fn a_hook_that_is_later_than_the_next_dialog_is_not_listed() {
    let mut run = Run::new();
    assert_eq!([run.ask(2), run.ask(1)], [true, false]);
    assert_eq!(run.item().text, "2");
}

#[test]
fn a_status_from_before_the_hook_does_not_close_its_request() {
    let mut run = Run::new();
    run.publish(true, 1);
    run.ask(3);
    run.publish(false, 2);
    run.publish(true, 4);
    assert!(run.item().answerable);
    run.publish(false, 5);
    assert!(run.inbox.requests.is_empty());
}

#[test]
fn a_dialog_that_never_shows_lets_its_hook_go() {
    let mut run = Run::new();
    run.publish(false, 0);
    run.ask(1);
    assert!(!run.inbox.close_settled(&run.snapshots(), at(2)));
    assert!(run.inbox.close_settled(&run.snapshots(), at(3)));
}

#[test]
fn a_request_whose_hook_has_gone_is_still_shown() {
    let mut run = Run::new();
    run.ask(1);
    run.hooks_run.set(false);
    let item = run.item();
    assert_eq!((item.text.as_str(), item.answerable), ("1", false));
    assert_eq!(run.allow(&item.id), Err(ONLY_IN_ITS_PANE.into()));
}

#[test]
fn an_item_that_was_shown_without_its_text_can_never_be_answered() {
    let mut run = Run::new();
    run.ask(1);
    let with_text = std::mem::replace(&mut run.inbox, Inbox::new(at(0)));
    assert!(run.inbox.items(&run.snapshots(), at(1)).is_empty());
    let without_text = run.item();
    run.inbox = with_text;
    assert_eq!(run.allow(&without_text.id), Err(ONLY_IN_ITS_PANE.into()));
}
