//! A stand-in for kitty's remote control, with one tab that holds window 4.
//! `tests/kitty.rs` runs the real one.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::agent::Env;
use super::sandbox::Sandbox;

pub struct KittyStandIn {
    pub address: String,
    backgrounds: Arc<Mutex<Vec<Value>>>,
}

impl KittyStandIn {
    /// It is not listening yet.
    pub fn new(sandbox: &Sandbox) -> Self {
        let address = format!("unix:{}", sandbox.scratch("kitty").display());
        Self { address, backgrounds: Arc::default() }
    }

    pub fn listen(&self) {
        let listener = UnixListener::bind(&self.address["unix:".len()..]).unwrap();
        let backgrounds = Arc::clone(&self.backgrounds);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let mut parts = BufReader::new(&stream).split(0x1b).map_while(Result::ok);
                let Some(request) = parts.nth(1) else { continue };
                let request: Value =
                    serde_json::from_slice(&request["P@kitty-cmd".len()..]).unwrap();
                let colors = request["payload"].get("colors");
                backgrounds.lock().unwrap().extend(colors.map(|it| it["active_bg"].clone()));
                let listing = json!([{"tabs": [{"id": 1, "windows": [{"id": 4}]}]}]);
                let reply = json!({"ok": true, "data": listing.to_string()});
                let _ = write!(stream, "\x1bP@kitty-cmd{reply}\x1b\\");
            }
        });
    }

    pub fn env(&self) -> Env {
        env(&self.address, "4")
    }

    /// Each colour that the tab was given, as a number, or null for its own.
    pub fn backgrounds(&self) -> Vec<Value> {
        self.backgrounds.lock().unwrap().clone()
    }
}

/// What a process in that window has in its environment.
pub fn env(address: &str, window: &str) -> Env {
    [("TERM", "xterm-kitty"), ("KITTY_WINDOW_ID", window), ("KITTY_LISTEN_ON", address)]
        .map(|(name, value)| (name, value.into()))
        .into()
}
