//! The routes, and the actions behind the page's controls. None of them types into a pane.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde::Deserialize;
use serde_json::json;

use super::refusal::{Answer, Body, MAX_BODY_BYTES, Refusal, as_refusal};
use super::shared::{MirrorCommand, Shared, append, ask};
use super::sources::session_key;
use super::{access, assets, card, debug, hook, inbox, recent, socket, today, usage};
use crate::domain::text;
use crate::protocol::control::Focused;
use crate::protocol::journal::record::Entry;
use crate::terminals;
use crate::terminals::plan::Preset;

const MAX_NAME_CHARS: usize = 100;

pub fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/", get(assets::dashboard))
        .route("/card", get(assets::card))
        .route("/assets/{name}", get(assets::file))
        .route("/ws", get(socket::open))
        .route("/api/debug/states", get(debug::states))
        .route("/api/debug/state/{id}", get(debug::state))
        .route("/api/budget", get(card::budget))
        .route("/api/hook", post(hook::receive))
        .route("/page/clips", get(card::clips))
        .route("/page/clips/{name}", get(card::clip))
        .route("/page/usage", get(usage::report))
        .route("/page/timeline", get(today::report))
        .route("/page/recent", get(recent::list))
        .route("/page/debug", get(debug::view))
        .route("/page/inbox", get(inbox::list))
        .route("/page/answer", post(inbox::answer))
        .route("/page/focus", post(focus))
        .route("/page/rename", post(rename))
        .route("/page/new-tab", post(new_tab))
        .route("/page/dismiss", post(dismiss))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "there is no such route"))
        .layer(middleware::map_response(as_refusal))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&shared), access::guard))
        .with_state(shared)
}

#[derive(Deserialize)]
struct Focus {
    key: String,
}

async fn focus(State(shared): State<Arc<Shared>>, Body(Focus { key }): Body<Focus>) -> Answer {
    // A session's pane need not be in the layout: iTerm2 can bury one.
    let of_session = shared
        .sessions()
        .iter()
        .find_map(|it| it.address().filter(|_| session_key(it).as_ref() == Some(&key)));
    let pane = match of_session {
        Some(pane) => pane,
        None => {
            ask(&shared, StatusCode::NOT_FOUND, |reply| MirrorCommand::Find(key, reply)).await?.pane
        }
    };
    let focused = shared.inputs.daemon.focus(pane.clone()).await;
    let focused =
        focused.map_err(|error| Refusal::new(StatusCode::CONFLICT, format!("{error:#}")))?;
    let _ = shared.commands.try_send(MirrorCommand::Look);
    let remote = shared.sessions().into_iter().filter(|it| it.remote.is_some());
    let remote = remote.into_iter().find(|session| session.address().as_ref() == Some(&pane));
    let attach = remote.map(|session| format!("headsup focus {}", session.id()));
    let attach = attach.or_else(|| terminals::of(&pane).attach_command(&pane));
    let attach = attach.filter(|_| focused == Focused::Detached);
    Ok(Json(json!({"attach": attach})))
}

#[derive(Deserialize)]
struct Rename {
    key: String,
    name: String,
}

async fn rename(
    State(shared): State<Arc<Shared>>,
    Body(Rename { key, name }): Body<Rename>,
) -> Answer {
    let name = text::plain(name.trim());
    if name.chars().count() > MAX_NAME_CHARS {
        let why = format!("a name has at most {MAX_NAME_CHARS} characters");
        return Err(Refusal::new(StatusCode::BAD_REQUEST, why));
    }
    let command = |reply| MirrorCommand::Rename { key, name: name.clone(), reply };
    // A program can overwrite its pane's title, but not its label.
    if let Some(pane) = ask(&shared, StatusCode::CONFLICT, command).await? {
        append(&shared, Entry::Label { pane, text: Some(name).filter(|name| !name.is_empty()) })?;
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct NewTab {
    window: String,
    preset: Preset,
}

async fn new_tab(
    State(shared): State<Arc<Shared>>,
    Body(NewTab { window, preset }): Body<NewTab>,
) -> Answer {
    ask(&shared, StatusCode::CONFLICT, |reply| MirrorCommand::NewTab { window, preset, reply })
        .await?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct Dismiss {
    id: Option<String>,
}

async fn dismiss(State(shared): State<Arc<Shared>>, Body(Dismiss { id }): Body<Dismiss>) -> Answer {
    shared.inputs.daemon.dismiss(id);
    Ok(Json(json!({})))
}
