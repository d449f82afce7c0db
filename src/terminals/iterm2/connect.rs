//! Getting a connection without launching iTerm2 or making it show a dialog.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::client::Request;
use tokio_tungstenite::tungstenite::http::{HeaderValue, StatusCode};
use tokio_tungstenite::tungstenite::{self};

use super::client::{Client, OnChange, REPLY_DEADLINE};
use crate::platform::{command, socket};

/// `tell` alone would launch iTerm2.
const COOKIE_SCRIPT: &str = r#"if application "iTerm2" is running then tell application "iTerm2" to request cookie and key for app named "headsup""#;
/// The script blocks for as long as macOS's consent prompt is up.
const COOKIE_DEADLINE: Duration = Duration::from_secs(120);
/// The app is starting, quitting or hung.
const PASSING_ERRORS: [&str; 3] = ["(-600)", "(-609)", "(-1712)"];
/// The first protocol version with a tab status.
const TAB_STATUS_PROTOCOL: (u32, u32) = (1, 13);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// iTerm2 is closed, or its API is off.
    NotListening,
    ApiOff,
    AutomationRefused,
    Unauthorized(String),
    Broken(String),
}

impl Refusal {
    /// Whether a person has to act, so that trying again soon would only pester iTerm2.
    pub fn needs_the_user(&self) -> bool {
        matches!(self, Self::ApiOff | Self::AutomationRefused | Self::Unauthorized(_))
    }

    pub fn cause(&self) -> String {
        match self {
            Self::NotListening => "iTerm2 is not running, or its API is off".into(),
            Self::ApiOff => "iTerm2's API is off".into(),
            Self::AutomationRefused => "macOS refused Automation access to iTerm2 (-1743)".into(),
            Self::Unauthorized(why) => format!("iTerm2 refused the connection: {why}"),
            Self::Broken(why) => format!("iTerm2 is not answering: {why}"),
        }
    }

    pub fn cure(&self) -> &'static str {
        match self {
            Self::NotListening | Self::ApiOff => {
                "in iTerm2, turn on Settings > General > Magic > Enable Python API"
            }
            Self::AutomationRefused => {
                "allow headsup to control iTerm2 in System Settings > Privacy & Security > \
                 Automation, then run `headsup resync`"
            }
            Self::Unauthorized(_) => "restart iTerm2, or run `headsup resync` to ask again",
            Self::Broken(_) => "wait, or restart iTerm2; headsup reconnects by itself",
        }
    }
}

pub fn socket_path(home: &Path) -> PathBuf {
    home.join("Library/Application Support/iTerm2/private/socket")
}

pub async fn connect(home: &Path, on_change: OnChange) -> Result<Client, Refusal> {
    let path = socket_path(home);
    // The socket's file outlives the app, so only a connection shows that it is running.
    socket::connect(&path).await.map_err(|_| Refusal::NotListening)?;
    // A cookie works once. A second covers iTerm2 restarting between the script and the handshake.
    for _ in 0..2 {
        match cookie().await {
            Ok(cookie) => match handshake(&path, Some(&cookie), on_change.clone()).await? {
                Some(client) => return Ok(client),
                None => continue,
            },
            // "Allow all apps to connect" needs no cookie.
            Err(refusal) => return handshake(&path, None, on_change).await?.ok_or(refusal),
        }
    }
    Err(Refusal::Unauthorized("it did not accept its own cookie".into()))
}

/// `COOKIE KEY`.
async fn cookie() -> Result<String, Refusal> {
    let script = command::new("osascript", ["-e", COOKIE_SCRIPT]);
    match command::stdout(script, COOKIE_DEADLINE).await.map_err(|error| format!("{error:#}")) {
        Ok(printed) if printed.trim().is_empty() => Err(Refusal::NotListening),
        Ok(printed) => Ok(printed),
        Err(error) if error.contains("-1743") => Err(Refusal::AutomationRefused),
        Err(error) if error.ends_with("(1)") => Err(Refusal::ApiOff),
        Err(error) if PASSING_ERRORS.iter().any(|code| error.ends_with(code)) => {
            Err(Refusal::Broken(error))
        }
        Err(error) => Err(Refusal::Unauthorized(error)),
    }
}

/// `None` when iTerm2 does not accept the cookie.
async fn handshake(
    path: &Path,
    cookie: Option<&str>,
    on_change: OnChange,
) -> Result<Option<Client>, Refusal> {
    let broken = |error: &dyn std::fmt::Display| Refusal::Broken(error.to_string());
    let request = upgrade_request(cookie).map_err(|error| broken(&error))?;
    let stream = socket::connect(path).await.map_err(|_| Refusal::NotListening)?;
    // The library fills its whole buffer with zeros before each read, and that is 128 KB by default.
    let config = tungstenite::protocol::WebSocketConfig::default().read_buffer_size(8 << 10);
    let upgrade = tokio_tungstenite::client_async_with_config(request, stream, Some(config));
    match timeout(REPLY_DEADLINE, upgrade).await {
        Ok(Ok((socket, response))) => {
            let protocol = response.headers().get("x-iterm2-protocol-version").and_then(version);
            Ok(Some(Client::new(socket, protocol >= Some(TAB_STATUS_PROTOCOL), on_change)))
        }
        Ok(Err(tungstenite::Error::Http(response))) => match response.status() {
            StatusCode::UNAUTHORIZED => Ok(None),
            status => Err(Refusal::Unauthorized(status.to_string())),
        },
        Ok(Err(error)) => Err(broken(&error)),
        Err(elapsed) => Err(broken(&elapsed)),
    }
}

fn upgrade_request(cookie: Option<&str>) -> anyhow::Result<Request> {
    let mut request = "ws://localhost/".into_client_request()?;
    let fixed = [
        ("origin", "ws://localhost/"),
        ("sec-websocket-protocol", "api.iterm2.com"),
        ("x-iterm2-library-version", concat!("headsup ", env!("CARGO_PKG_VERSION"))),
        ("x-iterm2-advisory-name", "headsup"),
        // Without this, each refused attempt opens a modal dialog.
        ("x-iterm2-disable-auth-ui", "true"),
    ];
    let secrets = ["x-iterm2-cookie", "x-iterm2-key"]
        .into_iter()
        .zip(cookie.unwrap_or_default().split_whitespace());
    for (name, value) in fixed.into_iter().chain(secrets) {
        request.headers_mut().insert(name, value.parse()?);
    }
    Ok(request)
}

fn version(header: &HeaderValue) -> Option<(u32, u32)> {
    let (major, minor) = header.to_str().ok()?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}
