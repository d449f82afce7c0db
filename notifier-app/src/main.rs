//! `headsup-notifier`: posts desktop notifications and handles their clicks, or draws the tray
//! or the orb.
//!
//! It is a program of its own so that AppKit and D-Bus stay out of the daemon. It takes requests on
//! stdin, and ends when that closes.

// It opens no console of its own, and still gets the pipes that it is started with.
#![windows_subsystem = "windows"]

#[cfg(any(target_os = "macos", test))]
mod authorization;
#[cfg_attr(target_os = "linux", path = "freedesktop.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod desktop;
mod orb;
mod protocol;
#[cfg(windows)]
mod toast;
mod tray;

use std::io::{self, Write};
use std::process::{Command, Stdio};

use protocol::{BUTTON_PREFIX, PROGRAM_VARIABLE, Reply, SESSION_PREFIX};

fn main() -> anyhow::Result<()> {
    match std::env::args_os().nth(1) {
        Some(mode) if mode == tray::protocol::TRAY_MODE => tray::run(),
        Some(mode) if mode == tray::protocol::ORB_MODE => orb::desktop::run(),
        _ => desktop::run(),
    }
}

/// Blocks between requests.
fn requests<T: serde::de::DeserializeOwned>() -> impl Iterator<Item = T> {
    io::stdin().lines().map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok())
}

fn send_receipt(id: String, error: Option<String>) {
    send(&Reply::Receipt { id, error });
}

fn send(message: &impl serde::Serialize) {
    if let Ok(line) = serde_json::to_string(message) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}

/// `action` is a button's key, or the desktop's name for a click on the notification itself.
fn clicked(id: &str, action: &str) {
    if action.starts_with(BUTTON_PREFIX) {
        send(&Reply::Pressed { pressed: action.into() });
    } else if let Some(name) = id.strip_prefix(SESSION_PREFIX) {
        // Windows gets no variables from WSL, and could not run its programs.
        let Some(program) = std::env::var_os(PROGRAM_VARIABLE) else {
            return send(&Reply::Clicked { clicked: name.into() });
        };
        let mut focus = Command::new(program);
        focus.args(["focus", "--", name]).stdin(Stdio::null()).stdout(Stdio::null());
        std::thread::spawn(move || focus.status());
    }
}
