//! The dashboard of a sandbox, over plain HTTP and its websocket.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::agent::Env;
use super::sandbox::Sandbox;
use super::tmux::Tmux;
use super::wait;

pub struct Dashboard {
    pub url: String,
    /// With the port.
    pub host: String,
    pub token: String,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Sandbox {
    /// Where a browser ends up that was started with this argument, which must be a private file.
    pub fn follow_redirect(&self, argument: &str) -> String {
        use std::os::unix::fs::PermissionsExt;
        let file = std::path::Path::new(argument.trim());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        self.read(file).split_once("url=").unwrap().1.split_once('"').unwrap().0.into()
    }

    /// Runs `headsup dashboard` in a pane, on a free port.
    pub fn dashboard(&self, pane: &Env) -> Dashboard {
        Dashboard::at(
            self.run_in(pane, &["dashboard", "--no-open", "--port", "0"]).success().trim(),
        )
    }

    pub fn dashboard_for_answers(&self) -> Dashboard {
        let printed = self.headsup(&["dashboard", "--no-open", "--port", "0", "--allow-answers"]);
        Dashboard::at(printed.trim())
    }
}

impl Tmux<'_> {
    /// Replaces the pane's program with one that runs `script` and then waits.
    pub fn play(&self, pane: &str, script: &str) {
        self.run(&[
            "respawn-pane",
            "-k",
            "-t",
            pane,
            "sh",
            "-c",
            &format!("{script}; exec sleep 3600"),
        ]);
    }

    /// From now on, counts the screens that are fetched, by tmux's own account.
    pub fn count_captures(&self) -> impl Fn() -> usize {
        self.run(&["set-hook", "-g", "after-capture-pane", "set -ag @captures x"]);
        || self.run(&["show", "-gqv", "@captures"]).len()
    }
}

impl Dashboard {
    pub fn at(url: &str) -> Self {
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { url: url.into(), host: host.into(), token: token.into() }
    }

    /// `line` is a method and a target. `headers` come with no others but the length.
    pub fn raw(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Response {
        let mut stream = Connection::to(&self.host);
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let length = body.len();
        let request = format!(
            "{line} HTTP/1.1\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        // A refusal may close the connection before the body is through.
        let _ = stream.write_all(request.as_bytes());
        let mut response = Vec::new();
        let _ = stream.read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub fn send(&self, line: &str, body: &str) -> Response {
        self.raw(
            line,
            &[("Host", &self.host), ("Authorization", &format!("Bearer {}", self.token))],
            body,
        )
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send(&format!("GET {path}"), "").json()
    }

    pub fn post(&self, path: &str, body: Value) -> Response {
        self.send(&format!("POST {path}"), &body.to_string())
    }

    pub fn await_pages(&self, count: u64) {
        wait::until_eq(|| self.get("/api/debug/states")["dashboard"]["pages"].clone(), count);
    }

    /// Connects as a page does, with the mirror in sight or not.
    pub fn page(&self, screens: bool) -> Page {
        let stream = Connection::to(&self.host);
        let url = format!("ws://{}/ws?token={}", self.host, self.token);
        let mut socket = tungstenite::client(url, stream).unwrap().0;
        socket.send(Message::text(json!({"screens": screens}).to_string())).unwrap();
        Page(socket)
    }
}

impl Response {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

/// One whose reads give up in the end. Any signal to the tests can interrupt such a read.
struct Connection(TcpStream);

impl Connection {
    fn to(host: &str) -> Self {
        let stream = TcpStream::connect(host).unwrap();
        stream.set_read_timeout(Some(wait::PATIENCE)).unwrap();
        Self(stream)
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(rustix::io::retry_on_intr(|| rustix::io::read(&self.0, &mut *buffer))?)
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub struct Page(WebSocket<Connection>);

impl Page {
    /// The next message of this type, as text.
    #[track_caller]
    pub fn next(&mut self, kind: &str) -> String {
        self.next_with(kind, "")
    }

    /// The next message of this type that holds `text`.
    #[track_caller]
    pub fn next_with(&mut self, kind: &str, text: &str) -> String {
        let (opening, start) = (format!("{{\"type\":\"{kind}\""), std::time::Instant::now());
        loop {
            let message = self.0.read().unwrap().into_text().unwrap();
            if message.starts_with(&opening) && message.contains(text) {
                return message.to_string();
            }
            assert!(start.elapsed() < wait::PATIENCE, "no {kind} came with {text:?}");
        }
    }
}
