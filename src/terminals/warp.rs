//! Warp.

use anyhow::Result;

use super::Terminal;
use super::desktop::Foreground;
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, dot_in_title};
use super::tty_only::TtyOnly;

const NAME: &str = "warp";
const SIGN: Sign = Sign::Program("WarpTerminal");
pub const DETECTOR: Detector =
    Detector { sign: SIGN, variables: &[], pane: |it| it.own_tty(NAME, &SIGN) };
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "Warp",
    programs: &[],
    dialect: &Dialect { name: NAME, sequences: dot_in_title, expires: true },
    focus: |pane| Box::pin(focus(pane)),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title",
        goes_to: "The pane",
        tested: "Read only",
    },
};

/// Each pane has a link that leads to it. Older versions have none.
async fn focus(pane: Foreground) -> Result<()> {
    let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    match pane.variable("WARP_FOCUS_URL").filter(|url| is_warps(url)) {
        Some(url) => pane.run(opener, &[&url]).await.map(drop),
        None => pane.raise().await,
    }
}

/// Its preview builds have schemes of their own, such as `warppreview`.
fn is_warps(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, _)| {
        scheme.starts_with("warp") && scheme.chars().all(|c| c.is_ascii_lowercase())
    })
}
