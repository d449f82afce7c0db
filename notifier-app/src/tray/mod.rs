//! Shows the menus that arrive on stdin, and reports on stdout what is done with them.

#[cfg_attr(target_os = "linux", path = "freedesktop.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod desktop;
mod icon;
pub mod protocol;

use std::io::{self, Write};

pub use desktop::run;

fn send(report: &protocol::Report) {
    if let Ok(line) = serde_json::to_string(report) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}
