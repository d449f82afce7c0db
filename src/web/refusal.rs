//! The form of a request's body, and of the answer to one that is refused.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub const MAX_BODY_BYTES: usize = 256 << 10;

pub type Answer = Result<Json<Value>, Refusal>;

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
pub async fn as_refusal(response: Response) -> Response {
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
