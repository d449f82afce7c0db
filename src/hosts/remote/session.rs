//! From what a host says of a session to an entry here.

use std::sync::Arc;

use chrono::TimeDelta;

use super::logins::LocalLogin;
use crate::domain::text::plain;
use crate::domain::{Attention, Effect, HostId, Lifecycle, Note, Session, SessionId, State, Time};
use crate::hosts::{RemoteInfo, Role, SessionEntry, SessionInfo};
use crate::platform::process::ProcessId;
use crate::protocol::remote::{self, HostTime};

const MAX_CHARS: usize = 300;
const MAX_TRANSITIONS: usize = 30;
const MAX_LOGINS: usize = 4;

/// A host's text as one short line, with nothing that a terminal would obey.
pub fn clean(text: &str) -> String {
    plain(&text.chars().take(MAX_CHARS).collect::<String>())
}

/// Makes every text of `session` plain, and every list short.
pub fn limit(session: &mut remote::Session) {
    let remote::Session {
        number: _,
        pid: _,
        started: _,
        is_shell: _,
        is_unattended: _,
        since: _,
        limited_until: _,
        seen: _,
        follower_alerts: _,
        thread,
        agent,
        session_id,
        name,
        label,
        title,
        branch,
        cwd,
        pane,
        place,
        state,
        detail,
        note,
        transitions,
        logins,
    } = session;
    let optional = [thread, title, branch, place, detail, note].into_iter().flatten();
    let of_pane = pane.iter_mut().flat_map(|(terminal, id)| [terminal, id]);
    for text in [agent, name, label, cwd, state].into_iter().chain(optional).chain(of_pane) {
        *text = clean(text);
    }
    // It names a folder of the status line's, and goes into commands.
    session_id.take_if(|id| !is_word(id));
    transitions.retain(|(_, from, to)| State::named(from).and(State::named(to)).is_some());
    *transitions = transitions[transitions.len().saturating_sub(MAX_TRANSITIONS)..].to_vec();
    *logins = logins[..logins.len().min(MAX_LOGINS)].to_vec();
}

pub fn is_word(text: &str) -> bool {
    text.len() <= 128
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// What the follower knows of the link.
#[derive(Clone, Copy)]
pub struct LinkFacts<'a> {
    pub host: &'a HostId,
    /// This machine's clock less the host's, in microseconds.
    pub clock_offset: i64,
    pub lost_at: Option<Time>,
    /// False for a snapshot, whose waits may be old news.
    pub is_news: bool,
    pub now: Time,
}

impl LinkFacts<'_> {
    /// Whole seconds are added, so that a wait keeps its date from one connection to the next.
    fn local_time(&self, at: HostTime) -> Time {
        let shift = (self.clock_offset.saturating_add(500_000).div_euclid(1_000_000))
            .saturating_mul(1_000_000);
        let latest = (self.now + TimeDelta::seconds(1)).timestamp_micros();
        Time::from_timestamp_micros(at.saturating_add(shift).clamp(0, latest.max(0)))
            .unwrap_or(self.now)
    }
}

/// `session` has been through [`limit`]. `shown_in` also says whether it is in front there.
pub fn entry(
    session: &remote::Session,
    shown_in: Option<(&LocalLogin, bool)>,
    link: LinkFacts<'_>,
) -> SessionEntry {
    let transition = |(at, from, to): &(HostTime, String, String)| {
        let effect = Effect::Changed { from: State::named(from)?, to: State::named(to)? };
        Some(Note { at: link.local_time(*at), cause: "reported by its host", effect, detail: None })
    };
    let history = session.transitions.iter().filter_map(transition).collect();
    let attention = match session {
        remote::Session { seen: true, .. } => Attention::Seen,
        remote::Session { follower_alerts: true, .. } if link.is_news => Attention::Due,
        _ => Attention::Raised,
    };
    let state = match link.lost_at {
        Some(at) => Session::reported(State::Idle, at, None, Attention::Seen, history),
        None => Session::reported(
            State::named(&session.state).unwrap_or_default(),
            link.local_time(session.since),
            session.detail.clone(),
            attention,
            history,
        ),
    };
    let login = shown_in.map(|(login, _)| login);
    let mut info = SessionInfo {
        agent: session.agent.clone(),
        role: match session {
            remote::Session { is_unattended: true, .. } => Role::Unattended,
            remote::Session { is_shell: true, .. } => Role::Shell,
            _ => Role::Attended,
        },
        pane: login.and_then(|login| login.pane.clone()),
        tty: login.and_then(|login| login.tty.clone()),
        session_id: session.session_id.clone(),
        cwd: session.cwd.as_str().into(),
        thread: session.thread.clone(),
        note: session.note.clone().filter(|_| link.lost_at.is_none()),
        ..SessionInfo::default()
    };
    info.description.own_title = session.title.clone();
    info.description.branch = session.branch.clone();
    let is_near = |at: &Time| (*at - link.now).abs() < TimeDelta::days(400);
    info.description.limited_until =
        session.limited_until.and_then(Time::from_timestamp_secs).filter(is_near);

    let id = SessionId { host: link.host.clone(), id: session.number };
    let process = ProcessId { pid: session.pid, started: session.started };
    let mut entry = SessionEntry::new(id.clone(), process, info, state);
    entry.lifecycle = link.lost_at.map_or(Lifecycle::Live, |_| Lifecycle::Unreachable);
    entry.name = Some(format!("{}@{}", session.name, link.host));
    entry.remote = Some(Arc::new(RemoteInfo {
        id,
        label: session.label.clone(),
        pane: session.pane.clone(),
        place: session.place.clone(),
        since: session.since,
        is_reachable: link.lost_at.is_none(),
        is_seen_there: session.seen,
        alerts_here: session.follower_alerts,
        is_in_front: shown_in.is_some_and(|(_, is_in_front)| is_in_front),
        login_pid: login.map(|login| login.process.pid),
    }));
    entry
}
