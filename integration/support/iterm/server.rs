//! The stand-in's socket, handshake and framing.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use prost::Message as _;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use super::{Shared, wire};

pub struct Server {
    socket: PathBuf,
    stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(socket: &Path, shared: Arc<Shared>) -> Self {
        fs::create_dir_all(socket.parent().unwrap()).unwrap();
        let _ = fs::remove_file(socket);
        let listener = UnixListener::bind(socket).unwrap();
        let stopping = Arc::new(AtomicBool::new(false));
        let stop = stopping.clone();
        let thread = thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst))
            {
                let shared = shared.clone();
                thread::spawn(move || serve(stream, &shared));
            }
        });
        Self { socket: socket.into(), stopping, thread: Some(thread) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::SeqCst);
        if UnixStream::connect(&self.socket).is_ok() {
            self.thread.take().unwrap().join().unwrap();
        }
    }
}

fn serve(mut stream: UnixStream, shared: &Shared) -> Option<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let ui_thread =
        || shared.changed.wait_while(shared.app.lock().unwrap(), |app| app.hung).unwrap();
    head.first()?;

    let mut app = ui_thread();
    let key = match check_handshake(&head, shared, &mut app.offences) {
        Ok(key) => key,
        Err(status) => return write!(stream, "HTTP/1.1 {status}\r\n\r\n").ok(),
    };
    let reply = format!(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
         Sec-WebSocket-Accept: {}\r\nSec-WebSocket-Protocol: api.iterm2.com\r\n\
         X-iTerm2-Protocol-Version: {}\r\n\r\n",
        derive_accept_key(key.as_bytes()),
        app.protocol
    );
    stream.write_all(reply.as_bytes()).ok()?;
    let connection =
        app.connect(WebSocket::from_raw_socket(stream.try_clone().ok()?, Role::Server, None));
    drop(app);

    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, None);
    loop {
        // Text frames and bytes that do not parse get no reply.
        if let Message::Binary(bytes) = socket.read().ok()?
            && let Ok(request) = wire::Request::decode(bytes)
        {
            ui_thread().answer(connection, request);
            shared.changed.notify_all();
        }
    }
}

/// Returns the websocket key, or the status line of the refusal.
fn check_handshake(
    head: &[String],
    shared: &Shared,
    offences: &mut Vec<String>,
) -> Result<String, &'static str> {
    const BAD: &str = "400 Bad Request";
    let split = |line: &String| {
        line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
    };
    let headers: Vec<(String, String)> =
        head[1..].iter().map(split).collect::<Option<_>>().ok_or(BAD)?;
    let header = |name| {
        headers.iter().find(|header| header.0 == name).map_or("", |header| header.1.as_str())
    };
    let host = |value: &str| value.split([':', '/']).next().unwrap_or_default().to_owned();

    let is_well_formed = head[0] == "GET / HTTP/1.1"
        && headers.len() < 100
        && headers
            .iter()
            .all(|(name, value)| name != "content-length" && (1..4096).contains(&value.len()))
        && ["localhost", "127.0.0.1"].contains(&host(header("host")).as_str())
        && header("origin").split_once("://").is_some_and(|(_, rest)| host(rest) == "localhost")
        && header("upgrade").eq_ignore_ascii_case("websocket")
        && header("connection").eq_ignore_ascii_case("upgrade")
        && header("sec-websocket-version").parse::<u32>().is_ok_and(|version| version >= 13)
        && !header("sec-websocket-key").is_empty()
        && header("sec-websocket-protocol") == "api.iterm2.com"
        && header("x-iterm2-library-version").split(' ').count() == 2;
    if !is_well_formed {
        return Err(BAD);
    }
    let cookie = header("x-iterm2-cookie");
    let is_spent_now =
        cookie.len() == 32 && fs::remove_file(shared.dir.join("cookies").join(cookie)).is_ok();
    if !is_spent_now {
        if header("x-iterm2-disable-auth-ui").is_empty() {
            offences.push("a bad cookie opened a modal dialog".into());
        }
        return Err("401 Unauthorized");
    }
    Ok(header("sec-websocket-key").to_owned())
}
