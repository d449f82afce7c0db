//! What the Recent view shows: the sessions that have ended.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::refusal::{Answer, Refusal};
use super::shared::Shared;
use crate::hosts::local;
use crate::hosts::local::recent::{EndedSession, RecentSession};

const MAX_LISTED: usize = 200;

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    search: String,
}

pub async fn list(
    State(shared): State<Arc<Shared>>,
    Query(Search { search }): Query<Search>,
) -> Answer {
    let read = local::read_recent(&shared.inputs.paths);
    let mut archive =
        read.await.map_err(|error| Refusal::new(StatusCode::CONFLICT, format!("{error:#}")))?;
    let restorable = archive.offer().sessions;
    let settings = shared.inputs.settings.borrow().dashboard.clone();
    let is_excluded = |it: &EndedSession| {
        let name = it.name();
        let place = it.placement.as_ref();
        let texts = [
            Some(name.as_str()),
            it.title.as_deref(),
            place.map(|it| it.window.as_str()),
            place.and_then(|it| it.tab_name.as_deref()),
        ];
        texts.into_iter().flatten().any(|text| settings.excludes(text))
            || settings.excludes_folder(&it.cwd)
    };
    archive.sessions.retain(|session| session.matches(&search) && !is_excluded(session));
    let row = |session: &EndedSession| {
        let mut row = json!(RecentSession::from(session));
        row["folder"] = shared.inputs.paths.abbreviate(&session.cwd).into();
        row
    };
    let sessions = Vec::from_iter(archive.sessions.iter().take(MAX_LISTED).map(row));
    Ok(Json(
        json!({"restorable": restorable, "found": archive.sessions.len(), "sessions": sessions}),
    ))
}
