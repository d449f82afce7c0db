//! Ghostty. It gives its panes no id, so they go by their ttys.

use anyhow::Result;

use super::desktop::Foreground;
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, Texts, dot_in_title};
use super::tty_only::TtyOnly;
use super::{Paint, Terminal, escapes};

const NAME: &str = "ghostty";
const SIGN: Sign = Sign::Program(NAME);
pub const DETECTOR: Detector =
    Detector { sign: SIGN, variables: &[], pane: |it| it.own_tty(NAME, &SIGN) };
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "Ghostty",
    programs: &[NAME],
    // Its progress bar times out.
    dialect: &Dialect { name: NAME, sequences, expires: true },
    focus: |pane| Box::pin(focus(pane)),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title, and progress",
        goes_to: "The pane on macOS, else the window",
        tested: "Read only",
    },
};

fn sequences(paint: Option<&Paint>, texts: Texts<'_>) -> String {
    let progress = escapes::progress(paint.map(|paint| paint.state));
    progress + &dot_in_title(paint, texts) + &escapes::program_status(paint)
}

/// AppleScript came with 1.3, and a pane's tty only after 1.3.1.
async fn focus(pane: Foreground) -> Result<()> {
    let has_script = cfg!(target_os = "macos");
    let is_selected = has_script
        && (select(&pane, "tty", pane.tty.to_string_lossy().into()).await.is_ok()
            || pane.find_by_title(|title| select(&pane, "name", title)).await.is_ok());
    if is_selected { Ok(()) } else { pane.raise().await }
}

async fn select(pane: &Foreground, property: &str, value: String) -> Result<String> {
    let script = format!(
        r#"on run {{wanted}}
            tell application id "com.mitchellh.ghostty"
                focus (first terminal whose {property} is wanted)
                activate
            end tell
        end run"#
    );
    pane.run("osascript", &["-e", &script, &value]).await
}
