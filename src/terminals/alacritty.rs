//! Alacritty, which has windows but no tabs.

use super::Terminal;
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, dot_in_title};
use super::tty_only::TtyOnly;

const NAME: &str = "alacritty";
const SIGN: Sign = Sign::Variable("ALACRITTY_LOG");
pub const DETECTOR: Detector =
    Detector { sign: SIGN, variables: &[], pane: |it| it.own_tty(NAME, &SIGN) };
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "Alacritty",
    programs: &["alacritty"],
    dialect: &Dialect { name: NAME, sequences: dot_in_title, expires: true },
    focus: |pane| Box::pin(pane.raise()),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title",
        goes_to: "The window",
        tested: "Run: 0.11.0",
    },
};
