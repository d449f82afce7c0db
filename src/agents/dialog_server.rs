//! An agent's shared server that lets any of its clients answer a dialog.

use std::path::Path;

use serde_json::Value;

use crate::domain::{Answer, PendingRequest};

/// One client's side of the talk, which is JSON over a WebSocket. It does no I/O.
pub trait DialogServer: Send {
    fn socket(&self) -> &Path;

    /// The messages to send first.
    fn greeting(&self) -> Vec<Value>;

    /// The messages that ask for the dialogs of a session or a subagent. None if they were sent.
    fn follow(&mut self, thread: &str) -> Vec<Value>;

    fn receive(&mut self, message: Value);

    /// The oldest first.
    fn open(&self) -> &[ServedRequest];

    /// The messages that give this answer to the request `id`. None if that is no longer open.
    fn answer(&self, id: &Value, answer: &Answer) -> Vec<Value>;
}

#[derive(Clone)]
pub struct ServedRequest {
    /// The server's own, which it never uses again.
    pub id: Value,
    pub thread: String,
    pub request: PendingRequest,
    pub is_answerable: bool,
    /// As the server sent it.
    pub message: Value,
}
