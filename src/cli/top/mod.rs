//! `headsup top`: the sessions by urgency, full screen, with what each one asks.

mod draw;
mod model;
mod pager;
mod recent;
mod review;

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Result, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::{cursor, event, execute};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::feed::Feed;
use super::output::Out;
use super::{focus, restore};
use crate::agents::histories::Sources;
use crate::domain::{Answer, PaneId};
use crate::hosts::local;
use crate::hosts::local::recent::EndedSession;
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::protocol::inbox::Item;
use crate::protocol::report::{Session, Status};
use crate::settings::Loaded;
use crate::settings::quota::Quota;
use crate::statusline;
use crate::usage::ledger::Ledger;
use crate::usage::quota::gauge::{self, Gauge};
use model::{Extra, Model, Outcome};
use recent::RecentView;

const INPUT_POLL: Duration = Duration::from_millis(200);
const REFRESH: Duration = Duration::from_secs(1);

enum Choice {
    GoTo(Box<Session>),
    Resume(Box<EndedSession>),
}

pub async fn run(paths: &Paths, out: &mut Out) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "top needs a terminal; try `headsup status` or `headsup watch`"
    );
    let mut terminal = ratatui::try_init()?;
    exit_on_any_panic();
    if std::env::var_os("HEADSUP_DRILLS").is_some() {
        let mut drill = signal(SignalKind::user_defined1())?;
        tokio::spawn(async move { assert!(drill.recv().await.is_none(), "a drill") });
    }
    let chosen = interact(&mut terminal, paths).await;
    drop(terminal);
    let _ = ratatui::try_restore();
    match chosen? {
        Some(Choice::GoTo(session)) => focus::go_to(&session, paths, out).await,
        Some(Choice::Resume(session)) => restore::resume::anywhere(&session, paths, out).await,
        None => Ok(()),
    }
}

/// ratatui leaves the full screen when any task panics, so the other tasks must stop drawing.
fn exit_on_any_panic() {
    let restore_and_report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore_and_report(panic);
        let _ = execute!(io::stdout(), cursor::Show);
        std::process::exit(101);
    }));
}

async fn interact(terminal: &mut DefaultTerminal, paths: &Paths) -> Result<Option<Choice>> {
    let [mut terminate, mut hangup, mut interrupt] = [
        signal(SignalKind::terminate())?,
        signal(SignalKind::hangup())?,
        signal(SignalKind::interrupt())?,
    ];
    let (sender, mut inputs) = mpsc::unbounded_channel();
    // It stops reading once `top` is over, so that it takes no key from a question that follows.
    std::thread::spawn(move || {
        while let Ok(is_ready) = event::poll(INPUT_POLL)
            && !sender.is_closed()
        {
            if is_ready && !event::read().is_ok_and(|input| sender.send(input).is_ok()) {
                break;
            }
        }
    });

    let mut statuses = statuses(paths.clone()).await;
    let mut answers = JoinSet::new();
    // On a task of its own, so that a terminal which hangs holds up no key.
    let (wanted_preview, mut previews) = previews(paths.clone());

    let mut model = Model::default();
    let mut refresh = tokio::time::interval(REFRESH);
    let chosen = loop {
        let is_stale = tokio::select! {
            _ = refresh.tick() => true,
            _ = statuses.changed() => true,
            _ = previews.changed() => false,
            Some(message) = answers.join_next() => {
                model.message = message.ok();
                false
            }
            input = inputs.recv() => match input.map_or(Outcome::Quit, |input| model.handle(&input)) {
                Outcome::Stay => false,
                Outcome::Answer(id, given) => {
                    answers.spawn(answer(paths.clone(), id, given));
                    false
                }
                Outcome::Quit => break None,
                Outcome::Go => break model.chosen().map(|it| Choice::GoTo(it.clone().into())),
                Outcome::Resume(session) => break Some(Choice::Resume(session)),
                Outcome::ShowRecent => {
                    match local::read_recent(paths).await {
                        Ok(archive) => model.recent = Some(RecentView::new(archive.sessions, paths)),
                        Err(error) => model.message = Some(format!("{error:#}")),
                    }
                    false
                }
            },
            _ = terminate.recv() => return Ok(None),
            _ = hangup.recv() => return Ok(None),
            _ = interrupt.recv() => return Ok(None),
        };
        if is_stale {
            let (status, items) = &*statuses.borrow();
            let mut sessions = status.sessions.clone();
            let settings = Loaded::read(paths).settings;
            super::sessions::add_details(paths, &mut sessions);
            model.gauges = gauges(paths, &settings.quota).unwrap_or_default();
            model.colors = settings.colors;
            model.restorable = status.restorable;
            model.has_daemon = status.daemon.is_some();
            model.extras = sessions.iter().map(|it| (it.id.clone(), extra(paths, it))).collect();
            model.update(sessions, items.clone());
        }
        let pane = model.chosen().and_then(|session| session.address.clone());
        wanted_preview
            .send_if_modified(|wanted| std::mem::replace(wanted, pane) != *wanted || is_stale);
        // A key that is already waiting was pressed before this frame could be read.
        if inputs.is_empty() {
            terminal.draw(|frame| draw::frame(frame, &mut model, &previews.borrow()))?;
        }
    };
    // An answer must not be lost because the next key was `q`.
    answers.join_all().await;
    Ok(chosen)
}

/// Each with the inbox, which is empty without a daemon.
async fn statuses(paths: Paths) -> watch::Receiver<(Status, Vec<Item>)> {
    async fn next(feed: &mut Feed, paths: &Paths) -> (Status, Vec<Item>) {
        let status = feed.next().await;
        (status, control::ask(paths, &Request::Inbox).await.unwrap_or_default())
    }
    let mut feed = Feed::new(&paths);
    let (sender, statuses) = watch::channel(next(&mut feed, &paths).await);
    tokio::spawn(async move { while sender.send(next(&mut feed, &paths).await).is_ok() {} });
    statuses
}

/// Returns what to tell the user.
async fn answer(paths: Paths, id: String, answer: Answer) -> String {
    let done = match answer {
        Answer::Allow => "Allowed.",
        Answer::Deny(_) => "Denied.",
        Answer::Text(_) => "Answered.",
    };
    let sent = control::ask(&paths, &Request::Answer { id, answer, surface: "top".into() }).await;
    match sent.map_err(|error| format!("{error:#}")) {
        Ok(()) => done.into(),
        Err(doubt) if doubt.ends_with(crate::protocol::remote::ANSWER_IN_DOUBT) => doubt,
        Err(why) => format!("Not answered: {why}"),
    }
}

/// Each with its name, which includes the config folder if there are several.
fn gauges(paths: &Paths, settings: &Quota) -> Option<Vec<(String, Gauge)>> {
    let ledger = Ledger::open_existing(&paths.state_dir)?;
    let all = gauge::read(paths, &ledger, settings, Sources::selected(paths).accounts()).ok()?;
    let has_several = all.len() > 1;
    let named = all.into_iter().flat_map(|(account, gauges)| {
        let prefix = if has_several { paths.abbreviate(&account.home) + " " } else { "".into() };
        gauges.into_iter().map(move |it| (format!("{prefix}{}", it.window.name()), it))
    });
    Some(named.collect())
}

fn extra(paths: &Paths, session: &Session) -> Extra {
    let context = session.session_id.as_ref().and_then(|id| statusline::context_percent(paths, id));
    Extra { context_percent: context }
}

fn previews(paths: Paths) -> (watch::Sender<Option<PaneId>>, watch::Receiver<String>) {
    let (wanted, mut panes) = watch::channel(None);
    let (sender, texts) = watch::channel(String::new());
    tokio::spawn(async move {
        while panes.changed().await.is_ok() {
            let pane = panes.borrow().clone();
            sender.send_replace(
                screen(&paths, pane).await.unwrap_or_else(|error| format!("No preview: {error:#}")),
            );
        }
    });
    (wanted, texts)
}

async fn screen(paths: &Paths, pane: Option<PaneId>) -> Result<String> {
    match pane {
        Some(pane) => control::ask(paths, &Request::Text(pane)).await,
        None => Ok(String::new()),
    }
}
