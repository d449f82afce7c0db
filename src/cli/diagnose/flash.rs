//! Sends each colour through the real hook, and reads it back from the terminal.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use tokio::time::{Instant, sleep};

use super::steps::Steps;
use super::within;
use crate::cli::probe;
use crate::domain::{PaneId, State};
use crate::platform::paths::Paths;
use crate::protocol::control::{self, Request};
use crate::protocol::report::Status;
use crate::settings::Settings;

const COLOR_TIMEOUT: Duration = Duration::from_secs(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Long enough to see.
const FLASH: Duration = Duration::from_millis(400);

pub async fn check(steps: &mut Steps<'_>, paths: &Paths, pane: &PaneId, settings: &Settings) {
    // Has the daemon try iTerm2 again, in case the user has just applied a cure.
    let _ = control::ask::<()>(paths, &Request::Repaint).await;
    let before = within(CONNECT_TIMEOUT, async || shown_color(paths, pane).await).await;
    let reachable = before
        .as_ref()
        .map(|_| format!("{} pane {pane}", pane.terminal))
        .map_err(|error| anyhow!("{error:#}"));
    let (true, Ok(before)) = (steps.require("terminal", reachable), before) else { return };
    let true_states = true_states(paths, pane).await;

    let cwd = std::env::current_dir().unwrap_or_default();
    for (name, state) in
        [("idle", State::Idle), ("working", State::Working), ("waiting", State::NeedsInput)]
    {
        let start = Instant::now();
        let expected = settings.color(state, &cwd, &paths.home).to_string();
        let shows_it = async || match shown_color(paths, pane).await? {
            Some(shown) if shown == expected => {
                Ok(format!("{expected} read back after {} ms", start.elapsed().as_millis()))
            }
            shown => bail!(
                "the terminal shows {}, not {expected}; run `headsup restart`",
                shown.as_deref().unwrap_or("no colour")
            ),
        };
        let result = async {
            probe::show(state, &cwd)?;
            within(COLOR_TIMEOUT, shows_it).await
        }
        .await;
        if steps.require(name, result) {
            sleep(FLASH).await;
        }
    }
    let is_restored = async || {
        let has_moved_on = self::true_states(paths, pane).await != true_states;
        ensure!(
            has_moved_on || shown_color(paths, pane).await? == before,
            "the earlier colour did not come back; run `headsup resync`"
        );
        Ok("the tab is back to its true colour".to_owned())
    };
    let result = async {
        probe::end()?;
        within(COLOR_TIMEOUT, is_restored).await
    }
    .await;
    steps.require("restore", result);
}

async fn shown_color(paths: &Paths, pane: &PaneId) -> Result<Option<String>> {
    control::ask(paths, &Request::ShownColor(pane.clone())).await
}

async fn true_states(paths: &Paths, pane: &PaneId) -> Vec<String> {
    let sessions =
        control::ask::<Status>(paths, &Request::Status).await.map(|status| status.sessions);
    let in_pane = sessions.into_iter().flatten().filter(|it| it.address.as_ref() == Some(pane));
    in_pane.map(|session| session.state).collect()
}
