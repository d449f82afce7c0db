//! How a hook hands the daemon the text of a dialog or a reply, and gets an answer back.
//!
//! The hook sends one line of JSON on the `inbox` socket. If it offers to wait, the daemon sends an
//! empty line once it has listed the request, and later the answer. The hook confirms that with an
//! empty line. Either side ends the exchange by closing, so neither outlives the other.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::report::Session;
use crate::domain::{Answer, DialogId, ItemKind, MAX_TEXT_BYTES, PendingRequest, Question};
use crate::platform::paths::Paths;
use crate::platform::socket;

/// JSON takes up to six bytes for one of text, and a question's text is sent twice.
pub const MAX_LINE_BYTES: u64 = 16 * MAX_TEXT_BYTES as u64;
/// The agent may be waiting for the hook, so a daemon that is stalled must not hold it up.
const WRITE_TIMEOUT: Duration = Duration::from_millis(200);
/// For a hook that holds nothing up. A busy machine can take longer than that over a large request.
const PATIENT_WRITE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub struct Posted {
    pub pid: u32,
    pub started: u64,
    pub thread: Option<String>,
    /// That of the hook's record in the journal.
    pub id: DialogId,
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Request {
        request: PendingRequest,
        /// Whether the sender can wait for an answer without holding up the dialog.
        waits: bool,
    },
    /// The last reply of a turn, or its error.
    Reply(String),
}

/// What `headsup inbox --json` lists. Keys may be added, but never changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    /// It names this one request, and is never used again.
    pub id: String,
    pub kind: ItemKind,
    pub tool: Option<String>,
    pub text: String,
    /// The labels of all its questions.
    pub options: Vec<String>,
    pub questions: Vec<Question>,
    pub answerable: bool,
    /// Whether `text` lacks a part of the request.
    pub cut: bool,
    pub session: Session,
}

impl Item {
    /// False if all that is known is the session's detail, such as `permission: Bash`.
    pub fn has_own_text(&self) -> bool {
        let detail = self.session.detail.as_deref().unwrap_or_default();
        self.answerable || !(self.text.is_empty() || self.text == detail)
    }
}

/// A hook's end of the exchange.
pub struct Connection(BufReader<UnixStream>);

impl Connection {
    pub fn post(paths: &Paths, posted: &Posted) -> io::Result<Self> {
        let mut stream = socket::connect_blocking(&paths.inbox_socket())?;
        let mut line = serde_json::to_vec(posted)?;
        line.push(b'\n');
        // A short line fits the socket's buffer at once.
        if line.len() > 4096 {
            let waits = matches!(posted.content, Content::Request { waits: true, .. });
            let timeout = if waits { PATIENT_WRITE_TIMEOUT } else { WRITE_TIMEOUT };
            stream.set_write_timeout(Some(timeout))?;
        }
        stream.write_all(&line)?;
        Ok(Self(BufReader::new(stream)))
    }

    /// Waits for the daemon to list the request. False if it will not.
    pub fn is_listed(&mut self) -> bool {
        self.read_line().is_some()
    }

    /// Waits for as long as the dialog is open. `None` once it has closed, or the daemon has gone.
    pub fn answer(&mut self) -> Option<Answer> {
        serde_json::from_str(&self.read_line()?).ok()
    }

    /// Tells the daemon that the agent has been given the answer.
    pub fn confirm(mut self) {
        let _ = self.0.get_mut().write_all(b"\n");
    }

    fn read_line(&mut self) -> Option<String> {
        let mut line = String::new();
        self.0.read_line(&mut line).ok()?;
        line.ends_with('\n').then_some(line)
    }
}
