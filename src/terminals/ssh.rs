//! A terminal on another machine, which only escape sequences can reach. It is taken for iTerm2.

use std::path::Path;

use anyhow::{Result, bail};
use async_trait::async_trait;

use super::detector::{Detector, Sign};
use super::tty::Dialect;
use super::{Connections, Terminal, Unsupported, iterm2};
use crate::domain::PaneId;
use crate::protocol::control::Focused;

pub const NAME: &str = "ssh";
pub const TERMINAL: &dyn Terminal = &Ssh;
pub const DETECTOR: Detector = Detector {
    sign: Sign::None,
    variables: &["SSH_TTY"],
    pane: |environment| {
        let tty =
            environment.get("SSH_TTY").filter(|_| environment.takes_sequences() != Some(false));
        Some(PaneId::local(NAME, None, tty?))
    },
};

struct Ssh;

#[async_trait]
impl Terminal for Ssh {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(test)]
    fn summary(&self) -> super::Summary {
        super::Summary { shows: "iTerm2's escape sequences", goes_to: "no", tested: "A stand-in" }
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        iterm2::TERMINAL.dialect()
    }

    fn tty<'a>(&self, pane: &'a PaneId) -> Option<&'a Path> {
        Some(pane.id.as_ref())
    }

    async fn focus(
        &self,
        _: &PaneId,
        _: Option<(&PaneId, &str)>,
        _: &dyn Connections,
    ) -> Result<Focused> {
        bail!(Unsupported("that session's terminal is on another machine".into()))
    }
}
