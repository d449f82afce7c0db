//! How commands talk to the daemon: lines of JSON, on a private socket.
//!
//! Both ends come from one package, so only the reports that commands print are public formats.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;

use crate::domain::{Answer, PaneId, ServerId};
use crate::platform::paths::Paths;
use crate::platform::socket;
use crate::protocol::report::{Session, Status};
use crate::settings::language::Language;

/// How much of a summary is sent at a time.
pub const SUMMARY_CHUNK_BYTES: usize = 32 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Answered with a [`Status`].
    Status,
    /// The same without each session's history, which is most of its size, in lines of [`SummaryLine`].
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
    /// Answered once the daemon has saved all that it knows of this machine's sessions, or failed to.
    Save,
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

/// A long list comes a line at a time, so that a command reads one session while the daemon writes
/// the next. The last line is a reply like any other, without those sessions.
#[derive(Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "only one exists at a time")]
pub enum SummaryLine {
    Session(Session),
    Ok(Status),
    Err(String),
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
    exchange(paths, request, async |mut stream| {
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.map_err(lost)?;
        parse::<Result<T, String>>(&reply)?.map_err(|message| anyhow!(message))
    })
    .await
}

pub async fn summary(paths: &Paths) -> Result<Status> {
    exchange(paths, &Request::Summary, async |stream| {
        let mut stream = BufReader::with_capacity(SUMMARY_CHUNK_BYTES, stream);
        let (mut line, mut sessions) = (String::new(), Vec::new());
        loop {
            line.clear();
            stream.read_line(&mut line).await.map_err(lost)?;
            match parse(&line)? {
                SummaryLine::Session(session) => sessions.push(session),
                SummaryLine::Ok(mut status) => {
                    // A daemon that has not yet restarted after an upgrade has them all here.
                    sessions.append(&mut status.sessions);
                    return Ok(Status { sessions, ..status });
                }
                SummaryLine::Err(message) => bail!(message),
            }
        }
    })
    .await
}

async fn exchange<T>(
    paths: &Paths,
    request: &Request,
    read_reply: impl AsyncFnOnce(UnixStream) -> Result<T>,
) -> Result<T> {
    let timeout = Duration::from_secs(match request {
        Request::ShownColor(_) => 10,
        Request::Focus(_) | Request::Text(_) | Request::LastReply(_) => 14,
        Request::Answer { .. } | Request::Send { .. } => 14,
        Request::StartDashboard { .. } | Request::StopDashboard => 10,
        _ => 2,
    });
    let exchange = async {
        let stream = socket::connect(&paths.control_socket()).await.ok();
        let mut stream = stream.context("the daemon is not running; run `headsup start`")?;
        let line = serde_json::to_string(request)? + "\n";
        stream.write_all(line.as_bytes()).await.map_err(lost)?;
        read_reply(stream).await
    };
    let reply = tokio::time::timeout(timeout, exchange).await.ok();
    reply.context("the daemon is not answering; run `headsup restart`")?
}

/// Not passed up as it is, since a broken pipe here would read as a closed stdout.
fn lost(error: io::Error) -> anyhow::Error {
    anyhow!("lost the daemon: {error}")
}

fn parse<T: DeserializeOwned>(reply: &str) -> Result<T> {
    serde_json::from_str(reply).context("the daemon's reply made no sense")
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
