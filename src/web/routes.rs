//! The routes, and the actions behind the page's controls. None of them types into a pane.

use std::sync::Arc;

use anyhow::Context;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use chrono::Utc;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::hub::Hub;
use super::mirror::MirrorCommand;
use super::sources::pane_key;
use super::{access, assets, card, debug, hook, socket, today, usage};
use crate::domain::text;
use crate::protocol::control::Focused;
use crate::protocol::journal::record::{Entry, Record};
use crate::protocol::launch;
use crate::terminals;
use crate::terminals::plan::Preset;

const MAX_BODY_BYTES: usize = 256 << 10;
const MAX_NAME_CHARS: usize = 100;

pub type Answer = Result<Json<Value>, Refusal>;

pub fn router(hub: Arc<Hub>) -> Router {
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
        .route("/page/debug", get(debug::view))
        .route("/page/focus", post(focus))
        .route("/page/rename", post(rename))
        .route("/page/new-tab", post(new_tab))
        .route("/page/dismiss", post(dismiss))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "there is no such route"))
        .layer(middleware::map_response(as_refusal))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&hub), access::guard))
        .with_state(hub)
}

/// An answer of the form `{"error": "why"}`.
#[derive(Debug)]
pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn new(status: StatusCode, why: impl Into<String>) -> Self {
        Self(status, why.into())
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": self.1}))).into_response()
    }
}

/// The router's own refusals, of a method or a query, are plain text until they pass through here.
async fn as_refusal(response: Response) -> Response {
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|it| it == "application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (head, body) = response.into_parts();
    let text = axum::body::to_bytes(body, MAX_BODY_BYTES).await.unwrap_or_default();
    let why = match String::from_utf8_lossy(&text) {
        text if text.is_empty() => {
            head.status.canonical_reason().unwrap_or_default().to_lowercase()
        }
        text => text.into_owned(),
    };
    Refusal::new(head.status, why).into_response()
}

/// A JSON body, whatever its `Content-Type`: `curl -d` claims to send a form.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let bytes =
            Bytes::from_request(request, state).await.map_err(|rejection| {
                match rejection.status() {
                    status @ StatusCode::PAYLOAD_TOO_LARGE => Refusal::new(
                        status,
                        format!("the body is over {} KiB", MAX_BODY_BYTES >> 10),
                    ),
                    status => Refusal::new(status, rejection.body_text()),
                }
            })?;
        let parsed = serde_json::from_slice(&bytes).map(Self);
        parsed.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, format!("bad body: {error}")))
    }
}

/// Has the mirror run a command. If that fails, the refusal has the status `on_failure`.
pub async fn ask<T>(
    hub: &Hub,
    on_failure: StatusCode,
    command: impl FnOnce(oneshot::Sender<anyhow::Result<T>>) -> MirrorCommand,
) -> Result<T, Refusal> {
    let (reply, answer) = oneshot::channel();
    let busy =
        |_| Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many requests wait for the terminal");
    hub.commands.try_send(command(reply)).map_err(busy)?;
    let answer = answer.await.context("the dashboard is stopping")?;
    answer.map_err(|error| Refusal::new(on_failure, format!("{error:#}")))
}

pub fn append(hub: &Hub, entry: Entry) -> Result<(), Refusal> {
    let record = Record::new(Utc::now(), entry);
    Ok(launch::deliver(&hub.feeds.paths, &record).context("cannot write to the journal")?)
}

#[derive(Deserialize)]
struct Focus {
    key: String,
}

async fn focus(State(hub): State<Arc<Hub>>, Body(Focus { key }): Body<Focus>) -> Answer {
    // A session's pane need not be in the layout: iTerm2 can bury one.
    let of_session = hub
        .sessions()
        .iter()
        .find_map(|it| it.pane().filter(|pane| pane_key(pane) == key).cloned());
    let pane = match of_session {
        Some(pane) => pane,
        None => {
            ask(&hub, StatusCode::NOT_FOUND, |reply| MirrorCommand::Find(key, reply)).await?.pane
        }
    };
    let focused = hub.feeds.daemon.focus(pane.clone()).await;
    let focused =
        focused.map_err(|error| Refusal::new(StatusCode::CONFLICT, format!("{error:#}")))?;
    let _ = hub.commands.try_send(MirrorCommand::Look);
    let attach =
        terminals::of(&pane).attach_command(&pane).filter(|_| focused == Focused::Detached);
    Ok(Json(json!({"attach": attach})))
}

#[derive(Deserialize)]
struct Rename {
    key: String,
    name: String,
}

async fn rename(State(hub): State<Arc<Hub>>, Body(Rename { key, name }): Body<Rename>) -> Answer {
    let name = text::plain(name.trim());
    if name.chars().count() > MAX_NAME_CHARS {
        let why = format!("a name has at most {MAX_NAME_CHARS} characters");
        return Err(Refusal::new(StatusCode::BAD_REQUEST, why));
    }
    let command = |reply| MirrorCommand::Rename { key, name: name.clone(), reply };
    // A program can overwrite its pane's title, but not its label.
    if let Some(pane) = ask(&hub, StatusCode::CONFLICT, command).await? {
        append(&hub, Entry::Label { pane, text: Some(name).filter(|name| !name.is_empty()) })?;
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct NewTab {
    window: String,
    preset: Preset,
}

async fn new_tab(
    State(hub): State<Arc<Hub>>,
    Body(NewTab { window, preset }): Body<NewTab>,
) -> Answer {
    ask(&hub, StatusCode::CONFLICT, |reply| MirrorCommand::NewTab { window, preset, reply })
        .await?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct Dismiss {
    id: Option<String>,
}

async fn dismiss(State(hub): State<Arc<Hub>>, Body(Dismiss { id }): Body<Dismiss>) -> Answer {
    hub.feeds.daemon.dismiss(id);
    Ok(Json(json!({})))
}
