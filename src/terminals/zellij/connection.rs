//! A short connection to a Zellij server, as `zellij action` makes one.
//!
//! It is made directly, since that command would put a prompt in the process list, and asks every
//! session on the machine whether it is alive before it does anything.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use prost::Message;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::time::{Instant, sleep_until};

use super::wire::{Action, FromServer, OneAction, Request, ToServer};
use crate::domain::ServerId;
use crate::platform::socket;

const DEADLINE: Duration = Duration::from_secs(3);
const MAX_REPLY_BYTES: u32 = 16 << 20;
/// Zellij removes a client that has left twice. One that connects in between gets the same id, and
/// is then never answered.
const AFTER_LEAVING: Duration = Duration::from_millis(25);

static LEFT_AT: Mutex<Option<Instant>> = Mutex::new(None);

pub struct Connection {
    stream: UnixStream,
    pub socket: PathBuf,
}

impl Connection {
    /// To whichever server has this socket now.
    pub async fn at(socket: &Path) -> Result<Self> {
        // Another task's connection may leave during the wait.
        let safe_at = || Some((*LEFT_AT.lock())? + AFTER_LEAVING).filter(|&at| at > Instant::now());
        while let Some(at) = safe_at() {
            sleep_until(at).await;
        }
        Ok(Self { stream: socket::connect(socket).await?, socket: socket.into() })
    }

    /// Renaming a session moves its socket, and another session may then take the old name.
    pub async fn to(server: &ServerId) -> Result<Self> {
        let folder = server.socket.parent().and_then(|folder| folder.read_dir().ok());
        let others = folder.into_iter().flatten().flatten().map(|entry| entry.path());
        for socket in [server.socket.clone()].into_iter().chain(others) {
            // The web server's socket is in the same folder, and speaks another protocol.
            if !socket.ends_with("web_server_bus")
                && let Ok(connection) = Self::at(&socket).await
                && connection.pid() == server.pid
            {
                return Ok(connection);
            }
        }
        bail!("that Zellij session has ended")
    }

    pub fn pid(&self) -> Option<u32> {
        self.stream.peer_cred().ok()?.pid()?.try_into().ok()
    }

    /// Returns what the action prints, if it is one that does.
    pub async fn run(&mut self, action: Action, client: Option<u32>) -> Result<String> {
        let prints = action.is_query();
        let action = Some(OneAction { action: Some(action) });
        let request = Some(Request { action, client, is_from_command_line: true });
        let exchange = async {
            self.stream.write_all(&framed(&ToServer { request, goodbye: None })).await?;
            let mut printed = (!prints).then(String::new);
            loop {
                let reply = self.read().await.context("Zellij broke off")?;
                if let Some(error) = reply.error {
                    bail!("Zellij refused: {}", error.lines.join(" "));
                }
                printed = reply.output.map(|output| output.lines.join("\n")).or(printed);
                if let Some(printed) = printed.take_if(|_| reply.ready.is_some()) {
                    return Ok(printed);
                }
            }
        };
        tokio::time::timeout(DEADLINE, exchange).await.ok().context("Zellij did not answer")?
    }

    async fn read(&mut self) -> Result<FromServer> {
        let length = self.stream.read_u32_le().await?;
        ensure!(length <= MAX_REPLY_BYTES, "its reply is too long");
        let mut bytes = vec![0; length as usize];
        self.stream.read_exact(&mut bytes).await?;
        Ok(FromServer::decode(&bytes[..])?)
    }
}

/// Zellij 0.44 logs an error for a client that leaves without a word.
impl Drop for Connection {
    fn drop(&mut self) {
        let goodbye = framed(&ToServer { request: None, goodbye: Some(()) });
        let _ = rustix::io::write(&self.stream, &goodbye);
        *LEFT_AT.lock() = Some(Instant::now());
    }
}

fn framed(message: &ToServer) -> Vec<u8> {
    [&(message.encoded_len() as u32).to_le_bytes()[..], &message.encode_to_vec()].concat()
}
