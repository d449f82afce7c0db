//! What the notice of a wait says.

use crate::domain::text::{fit, short_duration};
use crate::domain::{State, Time, Unfinished};
use crate::hosts::SessionView;
use crate::notifications::Notice;
use crate::notifications::protocol::SESSION_PREFIX;

fn wanted(state: State) -> &'static str {
    match state {
        State::NeedsInput => "needs your input",
        State::Error => "stopped with an error",
        _ => "has finished",
    }
}

pub fn notice(session: &SessionView, now: Time) -> Notice {
    let waited = (now - session.since).to_std().unwrap_or_default();
    let wanted = wanted(session.state);
    // A restored error no longer knows its cause.
    let detail = session.detail.as_ref().filter(|it| *it != Unfinished::Failure.describe());
    let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
    let age = if waited.as_secs() >= 60 {
        format!(", waiting {}", short_duration(waited))
    } else {
        String::new()
    };
    Notice {
        id: format!("{SESSION_PREFIX}{}", session.id()),
        title: session.name.clone(),
        body: format!("{} {wanted}{detail}{age}", session.agent_title()),
        info: vec![
            ("STATE", session.state.name().into()),
            ("DETAIL", session.detail.clone().unwrap_or_default()),
            ("NAME", session.name.clone()),
            ("SESSION_TITLE", session.title.clone().unwrap_or_default()),
            ("LABEL", session.label.clone()),
            ("HOST", session.remote.as_ref().map(|it| it.id.host.to_string()).unwrap_or_default()),
            ("PROJECT", session.info.project()),
            ("CWD", session.info.cwd.display().to_string()),
            ("AGENT", session.info.agent.clone()),
            ("PID", session.process.pid.to_string()),
            ("SESSION_ID", session.info.session_id.clone().unwrap_or_default()),
            ("PANE", session.pane().map(ToString::to_string).unwrap_or_default()),
            ("WAITED_SECONDS", waited.as_secs().to_string()),
        ],
    }
}

/// `sessions` come with the most urgent first.
pub fn summary(sessions: &[&SessionView]) -> Notice {
    let part = |session: &&SessionView| format!("{} {}", session.name, wanted(session.state));
    let parts: Vec<String> = sessions.iter().map(part).collect();
    Notice {
        id: "summary".into(),
        title: format!("{} sessions are waiting", sessions.len()),
        body: fit(&parts.join(", "), 200),
        info: Vec::from_iter(sessions.first().map(|first| ("STATE", first.state.name().into()))),
    }
}
