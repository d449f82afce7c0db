//! HTTP on loopback: an OTLP receiver, and the server under it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

type Requests = Arc<Mutex<Vec<(Head, Vec<u8>)>>>;

/// A request's first line, and its headers.
struct Head(Vec<String>);

impl Head {
    fn path(&self) -> &str {
        self.0.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default()
    }
}

pub struct Collector {
    pub url: String,
    requests: Requests,
}

impl Collector {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    pub fn start_with(tls: Option<ServerConfig>) -> Self {
        let (requests, scheme) =
            (Requests::default(), if tls.is_some() { "https" } else { "http" });
        let seen = requests.clone();
        let port = listen(tls.map(Arc::new), move |head, body| {
            seen.lock().unwrap().push((head, body));
            ("200 OK", String::new())
        });
        Self { url: format!("{scheme}://127.0.0.1:{port}"), requests }
    }

    /// The first line and the headers of every request, in lower case.
    pub fn heads(&self) -> String {
        let requests = self.requests.lock().unwrap();
        requests.iter().map(|request| request.0.0.join("\n").to_lowercase() + "\n").collect()
    }

    pub fn bodies(&self) -> Vec<Vec<u8>> {
        self.requests.lock().unwrap().iter().map(|request| request.1.clone()).collect()
    }

    /// The bodies posted to `path`, decoded.
    pub fn received<T: prost::Message + Default>(&self, path: &str) -> Vec<T> {
        let requests = self.requests.lock().unwrap();
        requests
            .iter()
            .filter(|request| request.0.path() == path)
            .map(|request| T::decode(&request.1[..]).unwrap())
            .collect()
    }
}

/// A status line and a body.
type Reply = (&'static str, String);

/// Answers each request by its path and body, and returns the port.
pub fn serve(answer: impl Fn(&str, Vec<u8>) -> Reply + Clone + Send + 'static) -> u16 {
    listen(None, move |head, body| answer(head.path(), body))
}

fn listen(
    tls: Option<Arc<ServerConfig>>,
    answer: impl Fn(Head, Vec<u8>) -> Reply + Clone + Send + 'static,
) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (answer, tls) = (answer.clone(), tls.clone());
            std::thread::spawn(move || match tls {
                Some(tls) => {
                    receive(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream), answer)
                }
                None => receive(stream, answer),
            });
        }
    });
    port
}

fn receive(
    mut stream: impl Read + Write,
    answer: impl Fn(Head, Vec<u8>) -> Reply,
) -> std::io::Result<()> {
    let mut reader = BufReader::new(&mut stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    if head.is_empty() {
        return Ok(());
    }
    let (status, body) = answer(Head(head), body);
    let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}
