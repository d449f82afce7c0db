//! The pages and their files, which are inside the program.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse};
use serde_json::{Map, json};

use super::refusal::Refusal;
use super::shared::Shared;
use super::switch::{Switch, random_word};
use crate::platform::stored::Stored;
use crate::settings::language::Language;

macro_rules! embedded {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded!(
    "actions.js" "api.js" "clicks.js" "debug.js" "dialogs.js" "dom.js" "format.js"
    "icons.js" "i18n.js" "inbox.js" "recent.js" "request.js"
    "keyboard.js" "main.js" "menu.js" "mirror.js" "needs.js" "notices.js" "pane.js" "prefs.js"
    "screen.js" "socket.js" "store.js" "timeline.js" "usage.js" "words-en.js" "words-zh.js"
    "card.js" "card-page.js" "mascot.js" "player.js" "sounds.js"
    "base.css" "card.css" "mirror.css" "overlays.css" "reports.css" "request.css"
);

pub async fn dashboard(State(shared): State<Arc<Shared>>) -> Result<impl IntoResponse, Refusal> {
    page(&shared, include_str!("assets/index.html"))
}

pub async fn card(State(shared): State<Arc<Shared>>) -> Result<impl IntoResponse, Refusal> {
    page(&shared, include_str!("assets/card.html"))
}

fn page(shared: &Shared, template: &str) -> Result<impl IntoResponse + use<>, Refusal> {
    // An import cannot name the token, so a map adds it.
    let with_token = |(name, _): &(&str, _)| {
        (format!("/assets/{name}"), json!(format!("/assets/{name}?token={}", shared.token)))
    };
    let imports: Map<_, _> =
        FILES.iter().filter(|file| file.0.ends_with(".js")).map(with_token).collect();
    let nonce = random_word()?;
    let language =
        Switch::load(&shared.inputs.paths.state_dir).ok().and_then(|switch| switch.language);
    let page = template
        .replace("{language}", language.map_or("", Language::code))
        .replace("{ \"imports\": {} }", &json!({"imports": imports}).to_string())
        .replace("{nonce}", &nonce)
        .replace("{token}", &shared.token);
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}'; style-src 'self'; img-src data:; \
         media-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'; require-trusted-types-for 'script'"
    );
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], Html(page)))
}

pub async fn file(Path(name): Path<String>) -> Result<impl IntoResponse, Refusal> {
    let found = FILES.iter().find(|file| file.0 == name);
    let (_, text) =
        found.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is no such file"))?;
    let kind = if name.ends_with(".css") { "text/css" } else { "text/javascript" };
    Ok(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], *text))
}
