//! GNOME Terminal.

use anyhow::{Context, Result, ensure};

use super::Terminal;
use super::desktop::{self, Foreground};
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, dot_in_title};
use super::tty_only::TtyOnly;

const NAME: &str = "gnome-terminal";
const SIGN: Sign = Sign::Variable(SCREEN);
pub const DETECTOR: Detector =
    Detector { sign: SIGN, variables: &[], pane: |it| it.own_tty(NAME, &SIGN) };
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "GNOME Terminal",
    programs: &[NAME],
    dialect: &Dialect { name: NAME, sequences: dot_in_title, expires: true },
    focus: |pane| Box::pin(focus(pane)),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title",
        goes_to: "The tab",
        tested: "Run: 3.46.8",
    },
};

/// An object path, which ends in the tab's UUID with `_` for `-`.
const SCREEN: &str = "GNOME_TERMINAL_SCREEN";
const CURE: &str = "to go to a tab, run `gsettings set org.gnome.Terminal.Legacy.Settings \
                    shell-integration-enabled true` and restart GNOME Terminal";

/// Only the search provider, which some versions have turned off, can select a tab. The desktop
/// may not let that raise its window.
async fn focus(pane: Foreground) -> Result<()> {
    let screen = pane.variable(SCREEN).unwrap_or_default();
    let uuid = format!("string:{}", screen.rsplit('/').next().unwrap_or("").replace('_', "-"));
    let method = [
        &pane.variable("GNOME_TERMINAL_SERVICE").unwrap_or("org.gnome.Terminal".into()),
        "/org/gnome/Terminal/SearchProvider",
        "org.gnome.Shell.SearchProvider2.ActivateResult",
    ];
    let selected = desktop::call(pane.pid, method, &[&uuid, "array:string:", "uint32:0"]).await;
    let raised = Foreground { pid: pane.pid, tty: pane.tty.clone() }.raise().await;
    if selected.is_ok() {
        return Ok(());
    }
    raised.context(CURE)?;
    // A window has the title of the tab that it shows. Without wmctrl this cannot be told.
    let pane = &pane;
    let is_shown = |title: String| async move {
        let listed = pane.run("wmctrl", &["-l"]).await.ok();
        ensure!(listed.is_none_or(|it| it.contains(&title)), "its window shows another tab");
        Ok(())
    };
    pane.find_by_title(is_shown).await.context(CURE)
}
