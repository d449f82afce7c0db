//! Painting by escape sequences written to the agent's terminal device.
//!
//! For iTerm2 this is the route of last resort: it shares the byte stream with the agent, cannot
//! read the earlier look, and cannot pin a title.

mod painter;

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};

pub use super::dialect::{Dialect, Texts};
use super::{Paint, escapes, iterm2, list};
use crate::domain::PaneId;
pub use painter::{Painter, Route};

/// What has been set, and so needs undoing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    dialect: String,
    badge: bool,
    title: bool,
}

impl Marks {
    /// `None` for a terminal that takes no escape sequences.
    pub fn of(pane: &PaneId, paint: Option<&Paint>) -> Option<Self> {
        Some(Self {
            dialect: list::of(pane).dialect()?.name.into(),
            badge: paint.is_some_and(|paint| paint.badge.is_some()),
            title: paint.is_some_and(|paint| paint.title.is_some()),
        })
    }

    fn with(self, other: &Self) -> Self {
        Self { badge: self.badge || other.badge, title: self.title || other.title, ..self }
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        list::named(&self.dialect).dialect()
    }

    /// Only iTerm2 is ever asked for attention.
    pub fn end_of_attention(&self) -> String {
        if self.dialect == iterm2::NAME { escapes::stop_bouncing() } else { String::new() }
    }

    /// The sequences that turn a terminal with these marks into `paint`, or back to its own look.
    pub fn sequences(&self, paint: Option<&Paint>) -> String {
        let texts = Texts {
            badge: paint.and_then(|paint| paint.badge.as_deref()).or(self.badge.then_some("")),
            title: paint.and_then(|paint| paint.title.as_deref()).or(self.title.then_some("")),
        };
        self.dialect().map(|dialect| (dialect.sequences)(paint, texts)).unwrap_or_default()
    }
}

/// The device on which escape sequences reach the pane.
pub fn device<'a>(pane: &'a PaneId, paint: &'a Paint) -> Option<&'a Path> {
    let terminal = list::of(pane);
    terminal.dialect().and(paint.tty.as_deref().or(terminal.tty(pane)))
}

/// One write, so that it is unlikely to land inside the agent's output. It never waits: it fails
/// with `WouldBlock` if the device is full or, on Linux, if another write is under way.
///
/// A write to the device of a tmux client can freeze its screen. See `tmux::FreezeCheck`.
pub fn write(tty: &Path, sequences: &str) -> io::Result<()> {
    open(tty)?.write_all(sequences.as_bytes())
}

/// For a sequence that no later paint would write again.
pub async fn write_with_retries(tty: &Path, sequences: &str) -> io::Result<()> {
    let mut result = Ok(());
    retry_while(|| {
        result = write(tty, sequences);
        is_busy(&result)
    })
    .await;
    result
}

/// Repeats a write for long enough to outlast another program's. Returns whether it gave up.
pub async fn retry_while(mut finds_device_busy: impl FnMut() -> bool) -> bool {
    for _ in 0..20 {
        if !finds_device_busy() {
            return false;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    true
}

fn is_busy(result: &io::Result<()>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

pub fn takes_output(tty: &Path) -> bool {
    let Ok(device) = open(tty) else { return false };
    let mut asked = [PollFd::new(&device, PollFlags::OUT)];
    poll(&mut asked, Some(&Timespec::default())).is_ok() && asked[0].revents() == PollFlags::OUT
}

fn open(tty: &Path) -> io::Result<File> {
    let flags = libc::O_NOCTTY | libc::O_NONBLOCK;
    let device = OpenOptions::new().write(true).custom_flags(flags).open(tty)?;
    if !device.is_terminal() {
        return Err(ErrorKind::InvalidInput.into());
    }
    Ok(device)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_write_is_repeated_until_it_lands_but_not_for_ever() {
        for (busy_for, expected) in [(0, (false, 1)), (3, (false, 4)), (usize::MAX, (true, 20))] {
            let mut tries = 0;
            let gave_up = retry_while(|| {
                tries += 1;
                tries <= busy_for
            })
            .await;
            assert_eq!((gave_up, tries), expected);
        }
    }
}
