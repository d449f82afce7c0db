//! kitty's remote control protocol: one JSON command and one reply to a connection.
//!
//! It is spoken directly, since the program that would speak it has one name in older versions,
//! another in newer ones, and on macOS is not on `PATH`.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::domain::PaneId;
use crate::platform::socket;
use crate::settings::Color;

const DEADLINE: Duration = Duration::from_secs(2);
const MAX_REPLY_BYTES: u64 = 16 << 20;
/// kitty refuses a client that claims to be newer than itself.
const VERSION: [u32; 3] = [0, 14, 2];
const START: &str = "\x1bP@kitty-cmd";
const ESCAPE: u8 = 0x1b;

/// kitty also lists each window's command line and environment, which are never kept.
#[derive(Deserialize)]
pub struct Tab {
    pub id: u64,
    windows: Vec<Window>,
}

#[derive(Deserialize)]
struct Window {
    id: u64,
}

impl Tab {
    pub fn first_window(&self) -> Option<String> {
        self.windows.first().map(|window| window.id.to_string())
    }

    pub fn holds(&self, window: &str) -> bool {
        self.windows.iter().any(|it| window.parse() == Ok(it.id))
    }
}

/// Where the pane's kitty listens, if it is kitty's and that has remote control.
pub fn address(pane: &PaneId) -> Option<&str> {
    pane.server.as_ref().filter(|_| pane.terminal == super::NAME)?.socket.to_str()
}

pub async fn tabs(address: &str) -> Result<Vec<Tab>> {
    #[derive(Deserialize)]
    struct OsWindow {
        tabs: Vec<Tab>,
    }
    let listing = call(address, "ls", json!({})).await?;
    let windows: Vec<OsWindow> = serde_json::from_str(listing.as_str().unwrap_or_default())
        .context("kitty did not list its tabs")?;
    Ok(windows.into_iter().flat_map(|window| window.tabs).collect())
}

/// Colours the tab that holds `window`. `None` gives it its own colours back.
pub async fn set_tab_color(address: &str, window: &str, color: Option<Color>) -> Result<()> {
    let background =
        color.map(|Color([red, green, blue])| u32::from_be_bytes([0, red, green, blue]));
    // Black, since the theme's own text may be as light as the idle colour.
    let text = color.map(|_| 0);
    let colors = json!({
        "active_bg": background, "inactive_bg": background, "active_fg": text, "inactive_fg": text,
    });
    // Not by the tab's id, which kitty would take for a window's if the tab had just closed.
    let payload = json!({"match": format!("window_id:{window}"), "colors": colors});
    call(address, "set-tab-color", payload).await.map(drop)
}

/// Also raises the window of the desktop that holds it.
pub async fn focus(address: &str, window: &str) -> Result<()> {
    call(address, "focus-window", json!({"match": format!("id:{window}")})).await.map(drop)
}

/// Whether this error means that no kitty listens there any more.
pub fn is_gone(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    matches!(kind, Some(ErrorKind::NotFound | ErrorKind::ConnectionRefused))
}

/// `address` is as `KITTY_LISTEN_ON` gives it.
async fn call(address: &str, command: &str, payload: Value) -> Result<Value> {
    let request = json!({"cmd": command, "version": VERSION, "payload": payload});
    let reply = async {
        match address.split_once(':') {
            Some(("unix", path)) => {
                // Linux's abstract names start with a NUL.
                let path = path.strip_prefix('@').map_or(path.into(), |name| format!("\0{name}"));
                exchange(socket::connect(Path::new(&path)).await?, &request).await
            }
            Some(("tcp" | "tcp6", place)) => {
                exchange(TcpStream::connect(place).await?, &request).await
            }
            _ => bail!("set listen_on in kitty.conf to a unix socket"),
        }
    };
    let reply = tokio::time::timeout(DEADLINE, reply).await.ok().context("kitty did not answer")?;
    let mut reply = reply.with_context(|| format!("cannot reach kitty at {address}"))?;
    ensure!(reply["ok"] == true, "kitty refused: {}", reply["error"].as_str().unwrap_or_default());
    Ok(reply["data"].take())
}

async fn exchange(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    request: &Value,
) -> Result<Value> {
    stream.write_all(format!("{START}{request}\x1b\\").as_bytes()).await?;
    let (mut stream, mut reply) = (BufReader::new(stream.take(MAX_REPLY_BYTES)), Vec::new());
    stream.read_exact(&mut [0; START.len()]).await?;
    stream.read_until(ESCAPE, &mut reply).await?;
    Ok(serde_json::from_slice(reply.strip_suffix(&[ESCAPE]).unwrap_or_default())?)
}
