//! Painting by escape sequences written to the agent's terminal device.
//!
//! For iTerm2 this is the route of last resort: it shares the byte stream with the agent, cannot
//! read the earlier look, and cannot pin a title.

mod painter;

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Paint, escapes, wezterm};
use crate::domain::{PaneId, State};
pub use painter::{Painter, Route};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    #[default]
    Iterm2,
    Wezterm,
    Ghostty,
}

/// What has been set, and so needs undoing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    pub dialect: Dialect,
    badge: bool,
    title: bool,
}

impl Marks {
    pub fn of(pane: &PaneId, paint: Option<&Paint>) -> Self {
        let dialect = match pane {
            PaneId::Wezterm { .. } => Dialect::Wezterm,
            PaneId::Ghostty(_) => Dialect::Ghostty,
            _ => Dialect::Iterm2,
        };
        let has = |part: fn(&Paint) -> &Option<String>| {
            paint.and_then(|paint| part(paint).as_ref()).is_some()
        };
        Self { dialect, badge: has(|paint| &paint.badge), title: has(|paint| &paint.title) }
    }

    fn with(self, other: Self) -> Self {
        Self { badge: self.badge || other.badge, title: self.title || other.title, ..self }
    }
}

/// The device on which escape sequences reach the pane. tmux would swallow them.
pub fn device<'a>(pane: &'a PaneId, paint: &'a Paint) -> Option<&'a Path> {
    match pane {
        PaneId::Iterm2(_) | PaneId::Wezterm { .. } => paint.tty.as_deref(),
        PaneId::Remote(tty) | PaneId::Ghostty(tty) => Some(paint.tty.as_ref().unwrap_or(tty)),
        PaneId::Tmux { .. } | PaneId::Kitty { .. } => None,
    }
}

/// The sequences that turn a terminal with `marks` into `paint`, or with `None` back to its own look.
pub fn sequences(paint: Option<&Paint>, marks: Marks) -> String {
    let badge = paint.and_then(|paint| paint.badge.clone()).or(marks.badge.then(String::new));
    let title = paint.and_then(|paint| paint.title.clone()).or(marks.title.then(String::new));
    match marks.dialect {
        Dialect::Iterm2 => {
            let color = escapes::tab_color(paint.map(|paint| paint.color));
            [color]
                .into_iter()
                .chain(badge.as_deref().map(escapes::badge))
                .chain(title.as_deref().map(escapes::title))
                .collect()
        }
        Dialect::Wezterm => wezterm::sequences(paint),
        // Its tabs take no colour, so the title carries one.
        Dialect::Ghostty => {
            let state = paint.map(|paint| paint.state);
            let title = title
                .map(|title| escapes::title(format!("{} {title}", state.map_or("", dot)).trim()));
            escapes::progress(state) + &title.unwrap_or_default()
        }
    }
}

fn dot(state: State) -> &'static str {
    match state {
        State::Idle => "⚪",
        State::Working => "🔵",
        State::NeedsInput | State::Done => "🟠",
        State::Error => "🔴",
    }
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
