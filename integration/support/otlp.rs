//! An OTLP/HTTP collector that keeps what it is sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// Each request's path and body.
type Requests = Arc<Mutex<Vec<(String, Vec<u8>)>>>;

pub struct Collector {
    pub endpoint: String,
    requests: Requests,
}

impl Collector {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let requests = Requests::default();
        let kept = requests.clone();
        std::thread::spawn(move || {
            for request in listener.incoming().flatten().filter_map(|stream| answer(&stream)) {
                kept.lock().unwrap().push(request);
            }
        });
        Self { endpoint, requests }
    }

    /// What has come for `signal` (`traces` or `metrics`), oldest first.
    pub fn received<T: prost::Message + Default>(&self, signal: &str) -> Vec<T> {
        let requests = self.requests.lock().unwrap();
        let bodies = requests.iter().filter(|(path, _)| *path == format!("/v1/{signal}"));
        bodies.map(|(_, body)| T::decode(&body[..]).unwrap()).collect()
    }
}

fn answer(mut stream: &TcpStream) -> Option<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head: Vec<_> = head.map(|line| line.to_lowercase()).collect();
    let length =
        head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?;
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok()?;
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\nconnection: close\r\n\r\n").ok()?;
    Some((head[0].split(' ').nth(1)?.to_owned(), body))
}
