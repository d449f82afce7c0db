//! foot, which has windows but no tabs.

use super::Terminal;
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, dot_in_title};
use super::tty_only::TtyOnly;

const NAME: &str = "foot";
const SIGN: Sign = Sign::Term(NAME);
/// ssh passes `TERM` on.
pub const DETECTOR: Detector = Detector {
    sign: SIGN,
    variables: &[],
    pane: |it| it.own_tty(NAME, &SIGN).filter(|_| it.get("SSH_TTY").is_none()),
};
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "foot",
    programs: &["foot"],
    dialect: &Dialect { name: NAME, sequences: dot_in_title, expires: true },
    focus: |pane| Box::pin(pane.raise()),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title",
        goes_to: "The window",
        tested: "Read only",
    },
};
