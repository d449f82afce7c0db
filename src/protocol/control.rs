//! How commands talk to the daemon: one line of JSON each way, on a private socket.
//!
//! Both ends come from one package, so only the reports that commands print are public formats.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;

use crate::domain::{Answer, PaneId, ServerId};
use crate::platform::paths::Paths;
use crate::platform::socket;
use crate::protocol::report::Status;
use crate::settings::language::Language;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Answered with a [`Status`].
    Status,
    /// The same without each session's history, which is most of its size.
    Summary,
    /// Answered with a line of [`Status`] now and at each change, for some seconds.
    Subscribe,
    /// Answered with a list of [`Item`](super::inbox::Item).
    Inbox,
    /// Succeeds once the agent has the answer to the item `id`. `surface` is for the log.
    Answer {
        id: String,
        answer: Answer,
        surface: String,
    },
    /// Succeeds once the session with this id has taken `text` as a prompt.
    Send {
        session: String,
        text: String,
    },
    /// Answered with the last reply of the session with this id, or null.
    LastReply(String),
    /// Reads the settings and the switches now.
    Reload,
    /// Tries each host that is unreachable now.
    Reconnect,
    /// The connection goes on in the protocol of [`remote`](super::remote).
    Serve,
    Repaint,
    /// Answered with a [`Focused`].
    Focus(PaneId),
    /// Answered with the hex digits that the terminal reports, or null.
    ShownColor(PaneId),
    /// Answered with the text on the screen.
    Text(PaneId),
    /// Answered with the page's address. `tmux` is a server to mirror.
    StartDashboard {
        port: Option<u16>,
        tmux: Option<ServerId>,
        /// `None` keeps the one that was last asked for.
        language: Option<Language>,
        /// Issues a new token that may answer requests, in place of any earlier one.
        allows_answers: bool,
    },
    /// Answered with whether it was on.
    StopDashboard,
    /// Refused unless the daemon was started with `HEADSUP_DRILLS=1`.
    Drill {
        actor: String,
        drill: InjectedFault,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InjectedFault {
    Panic,
    Hang,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focused {
    Shown,
    /// Selected, in a tmux session that nobody is attached to.
    Detached,
}

pub async fn ask<T: DeserializeOwned>(paths: &Paths, request: &Request) -> Result<T> {
    let timeout = Duration::from_secs(match request {
        Request::ShownColor(_) => 10,
        Request::Focus(_) | Request::Text(_) | Request::LastReply(_) => 14,
        Request::Answer { .. } | Request::Send { .. } => 14,
        Request::StartDashboard { .. } | Request::StopDashboard => 10,
        _ => 2,
    });
    let exchange = async {
        let mut stream = socket::connect(&paths.control_socket()).await.ok();
        let stream = stream.as_mut().context("the daemon is not running; run `headsup start`")?;
        let mut reply = String::new();
        let line = serde_json::to_string(request)? + "\n";
        // Not passed up as it is: a broken pipe there would read as a closed stdout.
        async {
            stream.write_all(line.as_bytes()).await.and(stream.read_to_string(&mut reply).await)
        }
        .await
        .map_err(|error| anyhow!("lost the daemon: {error}"))?;
        let reply: Result<T, String> =
            serde_json::from_str(&reply).context("the daemon's reply made no sense")?;
        reply.map_err(|message| anyhow!(message))
    };
    let reply = tokio::time::timeout(timeout, exchange).await.ok();
    reply.context("the daemon is not answering; run `headsup restart`")?
}

/// Has a running daemon take up new settings now rather than within the second.
/// Returns whether one answered.
pub async fn reload(paths: &Paths) -> bool {
    ask::<()>(paths, &Request::Reload).await.is_ok()
}

pub struct Subscription(Lines<BufReader<UnixStream>>);

impl Subscription {
    pub async fn open(paths: &Paths) -> Option<Self> {
        let mut stream = socket::connect(&paths.control_socket()).await.ok()?;
        stream
            .write_all((serde_json::to_string(&Request::Subscribe).ok()? + "\n").as_bytes())
            .await
            .ok()?;
        Some(Self(BufReader::new(stream).lines()))
    }

    /// `None` once it has ended.
    pub async fn next(&mut self) -> Option<Status> {
        // A daemon that is well ends it sooner than this.
        const TIMEOUT: Duration = Duration::from_secs(20);
        serde_json::from_str(&tokio::time::timeout(TIMEOUT, self.0.next_line()).await.ok()?.ok()??)
            .ok()
    }
}
