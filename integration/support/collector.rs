//! HTTP on loopback: an OTLP receiver, and the server under it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

type Requests = Arc<Mutex<Vec<(String, Vec<u8>)>>>;

pub struct Collector {
    pub url: String,
    requests: Requests,
}

impl Collector {
    pub fn start() -> Self {
        let requests = Requests::default();
        let seen = requests.clone();
        let port = serve(move |path, body| {
            seen.lock().unwrap().push((path.to_owned(), body));
            ("200 OK", String::new())
        });
        Self { url: format!("http://127.0.0.1:{port}"), requests }
    }

    pub fn bodies(&self) -> Vec<Vec<u8>> {
        self.requests.lock().unwrap().iter().map(|request| request.1.clone()).collect()
    }

    /// The bodies posted to `path`, decoded.
    pub fn received<T: prost::Message + Default>(&self, path: &str) -> Vec<T> {
        let requests = self.requests.lock().unwrap();
        requests
            .iter()
            .filter(|request| request.0 == path)
            .map(|request| T::decode(&request.1[..]).unwrap())
            .collect()
    }
}

/// A status line and a body.
type Reply = (&'static str, String);

/// Answers each request by its path and body, and returns the port.
pub fn serve(answer: impl Fn(&str, Vec<u8>) -> Reply + Clone + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = answer.clone();
            std::thread::spawn(move || receive(stream, answer));
        }
    });
    port
}

fn receive(mut stream: TcpStream, answer: impl Fn(&str, Vec<u8>) -> Reply) -> std::io::Result<()> {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let (status, body) = answer(path, body);
    let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}
