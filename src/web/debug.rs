//! `GET /api/debug/…`: what `headsup status --json` and `explain --json` know, over HTTP.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::hub::Hub;
use super::mirror::names_pane;
use super::routes::{Answer, Refusal};
use crate::protocol::control::{self, Request};
use crate::protocol::report::Status;

#[derive(Deserialize)]
pub struct Limits {
    max_history: Option<usize>,
}

async fn status(hub: &Hub, limits: Limits) -> Result<Status, Refusal> {
    let mut status: Status = control::ask(&hub.feeds.paths, &Request::Status).await?;
    for history in status.sessions.iter_mut().map(|session| &mut session.history) {
        history.drain(..history.len().saturating_sub(limits.max_history.unwrap_or(usize::MAX)));
    }
    Ok(status)
}

pub async fn states(State(hub): State<Arc<Hub>>, Query(limits): Query<Limits>) -> Answer {
    let Status { daemon, sessions, .. } = status(&hub, limits).await?;
    let dashboard = json!({
        "pages": hub.audience.borrow().pages,
        "screens_fetched": hub.screens_fetched.load(Ordering::Relaxed),
    });
    Ok(Json(json!({"daemon": daemon, "sessions": sessions, "dashboard": dashboard})))
}

/// Of several sessions in the pane that `id` names, the most urgent.
pub async fn state(
    State(hub): State<Arc<Hub>>,
    Path(id): Path<String>,
    Query(limits): Query<Limits>,
) -> Answer {
    let mut named = status(&hub, limits).await?.sessions;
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
    Ok(Json(json!(first)))
}
