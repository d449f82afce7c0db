//! Opening tabs and splits, and starting a command in one.
//!
//! A command is typed at the pane's own shell, so that it gets the environment which the user's
//! start-up files make, and leaves a prompt behind when it ends.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use async_trait::async_trait;
use tokio::time::{Instant, sleep};

use super::plan::{Placement, Placements, Split};
use crate::domain::PaneId;

/// How long a new pane's shell may take to reach its prompt.
const SHELL_START: Duration = Duration::from_secs(10);
/// Ctrl-E and Ctrl-U, which remove whatever has been typed at a shell's prompt.
const CLEAR_LINE: &str = "\x05\x15";

#[derive(Clone, Copy)]
pub struct NewTab<'a> {
    /// A pane of the window to put it in. Without one, the terminal takes the window that `like`
    /// names, or makes one.
    pub beside: Option<&'a PaneId>,
    /// The tab whose name, number and size it should have, as far as the terminal allows.
    pub like: Option<&'a Placement>,
    pub directory: &'a Path,
}

#[async_trait]
pub trait Opener: Send {
    /// Every pane that there is now.
    async fn placements(&mut self) -> Result<Placements>;

    /// Returns the tab's one pane, which runs the user's shell.
    async fn open_tab(&mut self, tab: NewTab<'_>) -> Result<PaneId>;

    /// The new pane comes to the right or below, and takes that `share` of the room.
    async fn split(
        &mut self,
        pane: &PaneId,
        split: Split,
        share: f64,
        directory: &Path,
    ) -> Result<PaneId>;

    /// The folder of the pane's shell if that waits at its prompt, or else `None`.
    async fn idle_directory(&mut self, pane: &PaneId) -> Result<Option<PathBuf>>;

    /// Sends the keys as they are, to this pane alone.
    async fn type_keys(&mut self, pane: &PaneId, keys: &str) -> Result<()>;
}

impl dyn Opener {
    /// Runs the words at the pane's prompt. It types nothing while anything else runs there.
    pub async fn run(&mut self, pane: &PaneId, words: &[impl AsRef<str>]) -> Result<()> {
        let line = command_line(words)?;
        let deadline = Instant::now() + SHELL_START;
        while self.idle_directory(pane).await?.is_none() {
            if Instant::now() > deadline {
                bail!("its pane runs something other than a shell, so nothing was typed");
            }
            sleep(Duration::from_millis(50)).await;
        }
        // Many shells keep a line that starts with a space out of their history.
        self.type_keys(pane, &format!("{CLEAR_LINE} {line}\r")).await
    }
}

/// The pane may run any shell, so this refuses whatever two of them would quote differently.
fn command_line(words: &[impl AsRef<str>]) -> Result<String> {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-./".contains(c);
    let quoted = |word: &str| match word {
        _ if word.contains(|c: char| c.is_control() || "'\\!".contains(c)) => {
            bail!("{word:?} cannot be typed safely at a shell")
        }
        _ if !word.is_empty() && word.chars().all(is_bare) => Ok(word.to_owned()),
        _ => Ok(format!("'{word}'")),
    };
    Ok(words.iter().map(|word| quoted(word.as_ref())).collect::<Result<Vec<_>>>()?.join(" "))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_line_is_refused_or_splits_into_its_own_words(
            words in prop::collection::vec("[a/ $`;'\"\\\\\n\x03é*]{0,4}", 1..4),
        ) {
            match command_line(&words) {
                Ok(line) => prop_assert_eq!(shlex::split(&line), Some(words)),
                Err(_) => prop_assert!(words.concat().contains(['\'', '\\', '\n', '\x03'])),
            }
        }
    }
}
