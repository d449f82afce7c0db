//! What the waiting sessions ask, for the page, and its answers.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::Permission;
use super::refusal::{Answer, Body, Refusal};
use super::shared::{MirrorCommand, Shared, ask};
use crate::domain::text::visible;
use crate::domain::{self, Question};
use crate::protocol::inbox::Item;

pub async fn list(
    State(shared): State<Arc<Shared>>,
    Extension(permission): Extension<Permission>,
) -> Answer {
    let items: Value = items_in_view(&shared).await?.iter().map(describe).collect();
    Ok(Json(json!({"mayAnswer": permission == Permission::Answer, "items": items})))
}

#[derive(Deserialize)]
pub struct Answered {
    id: String,
    answer: domain::Answer,
}

pub async fn answer(
    State(shared): State<Arc<Shared>>,
    Extension(permission): Extension<Permission>,
    Body(Answered { id, answer }): Body<Answered>,
) -> Answer {
    if permission != Permission::Answer {
        let why = "this address only looks; run `headsup dashboard --allow-answers`";
        return Err(Refusal::new(StatusCode::FORBIDDEN, why));
    }
    if items_in_view(&shared).await?.iter().all(|item| item.id != id) {
        return Err(Refusal::new(StatusCode::CONFLICT, "that request is gone"));
    }
    let answered = shared.inputs.daemon.answer(id, answer).await;
    answered.map_err(|error| Refusal::new(StatusCode::CONFLICT, format!("{error:#}")))?;
    Ok(Json(json!({})))
}

/// While `exclude` is set, only those in mirrored panes: the names around any other are unknown.
async fn items_in_view(shared: &Shared) -> Result<Vec<Item>, Refusal> {
    let mut items = shared.inputs.daemon.inbox().await?;
    let has_exclusions = shared.inputs.settings.borrow().dashboard.has_exclusions();
    if has_exclusions && !items.is_empty() {
        let panes = ask(shared, StatusCode::CONFLICT, MirrorCommand::InView).await?;
        items.retain(|item| item.session.address.as_ref().is_some_and(|pane| panes.contains(pane)));
    }
    Ok(items)
}

fn describe(item: &Item) -> Value {
    let option = |label: &String| json!({"label": visible(label), "value": label});
    let question = |question: &Question| {
        json!({
            "text": visible(&question.text),
            "options": question.options.iter().map(option).collect::<Value>(),
            "allowsSeveral": question.allows_several,
        })
    };
    json!({
        "id": item.id,
        "session": item.session.id,
        "kind": item.kind,
        "text": visible(&item.text),
        "questions": item.questions.iter().map(question).collect::<Value>(),
        "answerable": item.answerable,
        "cut": item.cut,
    })
}
