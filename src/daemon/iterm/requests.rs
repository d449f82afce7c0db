//! What commands ask of iTerm2: to bring a pane forward, to read one back, or to type into one.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{ITermConnection, Link};
use crate::domain::PaneId;
use crate::settings::Color;
use crate::terminals::iterm2::{Client, Painter};
use crate::terminals::screen::Screen;

impl ITermConnection {
    pub(super) async fn focus(&mut self, pane: &PaneId, tmux_client: Option<String>) -> Result<()> {
        if let Some(client) = self.client.as_ref().filter(|_| tmux_client.is_some()) {
            self.hosts.learn(client).await?;
        }
        let client = self.connection()?;
        // A client that has only just been switched to the pane is not yet known to show it.
        let session = self
            .showing(client, pane)
            .pop()
            .or_else(|| self.hosts.session_on(&tmux_client?).cloned());
        let session = session.context("that pane is not in iTerm2")?;
        ensure!(client.activate(&session).await?, "that iTerm2 pane is gone");
        Ok(())
    }

    pub(super) async fn text(&self, session: &str) -> Result<String> {
        let screen =
            self.connection()?.screen(session).await?.context("that iTerm2 pane is gone")?;
        Ok(screen.lines.iter().map(|line| line.text() + "\n").collect())
    }

    pub(super) async fn screen(&self, session: &str) -> Result<(Screen, PathBuf)> {
        let client = self.connection()?;
        let [tty] = client.variables(session, ["tty"]).await?;
        let screen = client.screen(session).await?.context("that iTerm2 pane is gone")?;
        Ok((screen, tty.as_str().unwrap_or_default().into()))
    }

    pub(super) async fn send_text(&self, session: &str, keys: String) -> Result<()> {
        ensure!(self.connection()?.send_text(session, keys).await?, "that iTerm2 pane is gone");
        Ok(())
    }

    pub(super) async fn shown_color(&self, session: &str) -> Result<Option<Color>> {
        Painter::shown_color(self.connection()?, session).await
    }

    fn connection(&self) -> Result<&Client> {
        self.client.as_ref().with_context(|| match &*self.setup.link.borrow() {
            Link::Down(refusal) => format!("{}; {}", refusal.cause(), refusal.cure()),
            _ => "still connecting to iTerm2".into(),
        })
    }
}
