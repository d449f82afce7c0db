//! Painting by escape sequences written to the agent's terminal device.
//!
//! This is the route of last resort: it shares the byte stream with the agent, cannot read the
//! earlier look, and cannot pin a title.

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Paint, Pane, escapes};

/// What has been set besides the colour, and so needs undoing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    badge: bool,
    title: bool,
}

impl Marks {
    pub fn of(paint: &Paint) -> Self {
        Self { badge: paint.badge.is_some(), title: paint.title.is_some() }
    }
}

/// The device on which escape sequences reach the pane. tmux would swallow them.
pub fn device<'a>(pane: &'a Pane, paint: &'a Paint) -> Option<&'a Path> {
    match pane {
        Pane::Iterm2(_) => paint.tty.as_deref(),
        Pane::Remote(tty) => Some(paint.tty.as_ref().unwrap_or(tty)),
        Pane::Tmux { .. } => None,
    }
}

/// The sequences that turn a terminal with `marks` into `paint`, or with `None` back to its own look.
pub fn sequences(paint: Option<&Paint>, marks: Marks) -> String {
    let badge = paint.and_then(|paint| paint.badge.as_deref()).or(marks.badge.then_some(""));
    let title = paint.and_then(|paint| paint.title.as_deref()).or(marks.title.then_some(""));
    let color = escapes::tab_color(paint.map(|paint| paint.color));
    [color].into_iter().chain(badge.map(escapes::badge)).chain(title.map(escapes::title)).collect()
}

/// One write, so that it is unlikely to land inside the agent's output. It never waits.
pub fn write(tty: &Path, sequences: &str) -> io::Result<()> {
    let flags = libc::O_NOCTTY | libc::O_NONBLOCK;
    let mut device = OpenOptions::new().write(true).custom_flags(flags).open(tty)?;
    if !device.is_terminal() {
        return Err(ErrorKind::InvalidInput.into());
    }
    device.write_all(sequences.as_bytes())
}
