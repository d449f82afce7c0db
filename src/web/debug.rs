//! `GET /api/debug/…`, which has what `headsup status --json` and `explain --json` print, and what
//! the Debug view shows.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::mirror::names_pane;
use super::refusal::{Answer, Refusal};
use super::shared::Shared;
use super::timeline::Lane;
use super::wire;
use crate::protocol::report::{Session, Status};

#[derive(Deserialize)]
pub struct Limits {
    max_history: Option<usize>,
}

impl Limits {
    /// `history` is there even when it is empty.
    fn apply(&self, session: &Session) -> Value {
        let dropped = session.history.len().saturating_sub(self.max_history.unwrap_or(usize::MAX));
        let mut limited = json!(session);
        limited["history"] = json!(session.history[dropped..]);
        limited
    }
}

fn counters(shared: &Shared) -> Value {
    json!({
        "pages": shared.page_counts.borrow().pages,
        "screens_fetched": shared.screens_fetched.load(Ordering::Relaxed),
    })
}

pub async fn states(State(shared): State<Arc<Shared>>, Query(limits): Query<Limits>) -> Answer {
    let Status { daemon, sessions, .. } = shared.inputs.daemon.status().await;
    let sessions: Value = sessions.iter().map(|session| limits.apply(session)).collect();
    Ok(Json(json!({"daemon": daemon, "sessions": sessions, "dashboard": counters(&shared)})))
}

/// The day's sessions come from the timeline: the live ones, and then the last to have ended.
pub async fn view(State(shared): State<Arc<Shared>>) -> Answer {
    let daemon = shared.inputs.daemon.status().await.daemon;
    let mut lanes = shared.inputs.timeline.borrow().lanes();
    lanes.retain(|lane| lane.status.is_some() || !lane.steps.is_empty());
    lanes.sort_by_key(|lane| lane.status.is_none().then(|| Reverse(lane.last_active())));
    let describe = |lane: &Arc<Lane>| {
        let mut row = wire::lane_name(lane, &shared.inputs.paths);
        row["state"] = json!(lane.status.as_ref().map(|status| &status.state));
        row["steps"] = json!(lane.steps);
        row
    };
    let sessions: Value = lanes.iter().map(describe).collect();
    Ok(Json(json!({"daemon": daemon, "sessions": sessions, "dashboard": counters(&shared)})))
}

/// Of several sessions in the pane that `id` names, the most urgent.
pub async fn state(
    State(shared): State<Arc<Shared>>,
    Path(id): Path<String>,
    Query(limits): Query<Limits>,
) -> Answer {
    let mut named = shared.inputs.daemon.status().await.sessions;
    named.retain(|session| {
        session.id == id
            || session.pid.to_string() == id
            || session.session_id.as_ref() == Some(&id)
            || session.address.as_ref().is_some_and(|pane| names_pane(&id, pane))
    });
    let missing =
        || Refusal::new(StatusCode::NOT_FOUND, "no session has that pid, session id or pane");
    let first = named.first().ok_or_else(missing)?;
    if named[1..].iter().any(|other| other.address.is_none() || other.address != first.address) {
        let ids: Vec<_> = named.iter().map(|session| session.id.as_str()).collect();
        let why = format!("that name is ambiguous; use one of {}", ids.join(", "));
        return Err(Refusal::new(StatusCode::CONFLICT, why));
    }
    Ok(Json(limits.apply(first)))
}
