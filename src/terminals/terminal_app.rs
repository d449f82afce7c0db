//! macOS's own Terminal.

use anyhow::Result;

use super::Terminal;
use super::desktop::Foreground;
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, dot_in_title};
use super::tty_only::TtyOnly;

const NAME: &str = "terminal-app";
const SIGN: Sign = Sign::Program("Apple_Terminal");
pub const DETECTOR: Detector =
    Detector { sign: SIGN, variables: &[], pane: |it| it.own_tty(NAME, &SIGN) };
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "Terminal.app",
    programs: &[],
    dialect: &Dialect { name: NAME, sequences: dot_in_title, expires: true },
    focus: |pane| Box::pin(focus(pane)),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title",
        goes_to: "The tab",
        tested: "Read only",
    },
};

const SELECT_BY_TTY: &str = r#"on run {device}
    tell application id "com.apple.Terminal"
        repeat with candidate in windows
            try
                set selected of (first tab of candidate whose tty is device) to true
                set miniaturized of candidate to false
                set frontmost of candidate to true
                activate
                return
            end try
        end repeat
    end tell
    error "Terminal has no such tab"
end run"#;

async fn focus(pane: Foreground) -> Result<()> {
    pane.run("osascript", &["-e", SELECT_BY_TTY, &pane.tty.to_string_lossy()]).await.map(drop)
}
