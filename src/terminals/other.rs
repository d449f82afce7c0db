//! Any terminal that has no module of its own. It gets a title and nothing else, since some
//! terminals show a progress report as a notification.

use super::Terminal;
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, dot_in_title};
use super::tty_only::TtyOnly;

const NAME: &str = "other";
pub const DETECTOR: Detector = Detector {
    sign: Sign::None,
    variables: &[],
    pane: |environment| environment.takes_sequences()?.then(|| environment.tty_pane(NAME))?,
};
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "Another terminal",
    programs: &[],
    dialect: &Dialect { name: NAME, sequences: dot_in_title, expires: true },
    focus: |pane| Box::pin(pane.raise()),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title",
        goes_to: "The window",
        tested: "Run: xterm 379",
    },
};
