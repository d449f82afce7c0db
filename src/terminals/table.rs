//! The manual's table of what each terminal can do. A test asks each one, and compares.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use async_trait::async_trait;

use super::list::TERMINALS;
use super::screen::Screen;
use super::{Connections, Input, Terminal, Unsupported};
use crate::domain::PaneId;
use crate::settings::Color;

const HEADER: &str = "\
| Terminal | Shows the state as | `next` goes to | Previews | Dashboard | `send` | `restore` | Tested |
|---|---|---|---|---|---|---|---|
";

struct NoDaemon;

#[async_trait]
impl Connections for NoDaemon {
    async fn tty_of(&self, _: &PaneId) -> Result<Option<PathBuf>> {
        bail!("no daemon")
    }

    async fn activate(&self, _: &PaneId, _: Option<&str>) -> Result<()> {
        bail!("no daemon")
    }

    async fn session_text(&self, _: &str) -> Result<String> {
        bail!("no daemon")
    }

    async fn session_screen(&self, _: &str) -> Result<(Screen, PathBuf)> {
        bail!("no daemon")
    }

    async fn send_to_session(&self, _: &str, _: String) -> Result<()> {
        bail!("no daemon")
    }

    async fn session_color(&self, _: &str) -> Result<Option<Color>> {
        bail!("no daemon")
    }

    async fn session_titles(&self) -> Result<Vec<(PaneId, String)>> {
        bail!("no daemon")
    }
}

/// About a pane that does not exist, a terminal that could do a thing gives some other error.
fn can<T>(outcome: Result<T>) -> &'static str {
    if outcome.is_err_and(|error| error.is::<Unsupported>()) { "no" } else { "yes" }
}

async fn row(terminal: &dyn Terminal, empty: &Path) -> String {
    let pane = &PaneId::local(terminal.name(), None, empty.join("tty").to_string_lossy());
    let (title, summary) = (terminal.title(), terminal.summary());
    assert!(terminal.dialect().is_some() || terminal.painter().is_some() || title == "tmux");
    let can_focus = can(terminal.focus(pane, None, &NoDaemon).await);
    assert_eq!(can_focus == "no", summary.goes_to == "no", "{title}");
    let cells = [
        title,
        summary.shows,
        summary.goes_to,
        can(terminal.text(pane, &NoDaemon).await),
        can(terminal.mirror(None, empty).await),
        can(terminal.type_in(pane, Input::Enter, &NoDaemon).await),
        can(terminal.opener(Some(&crate::domain::ServerId::at(empty.join("s"))), empty).await),
        summary.tested,
    ];
    format!("| {} |\n", cells.join(" | "))
}

#[tokio::test]
async fn the_manual_says_what_each_terminal_can_do() {
    let (mut table, empty) = (HEADER.to_owned(), tempfile::tempdir().unwrap());
    for &terminal in TERMINALS {
        table += &row(terminal, empty.path()).await;
    }
    let page = include_str!("../../docs/terminals.md");
    assert!(page.contains(&format!("\n{table}\n")), "docs/terminals.md should have:\n{table}");
}
