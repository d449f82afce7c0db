//! iTerm2 as a [`Terminal`]. A pane's id is the session's UUID.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use async_trait::async_trait;

use super::opener::Opener;
use super::{Mirror, NAME, Painter, connect, pane, socket_path};
use crate::domain::{PaneId, ServerId};
use crate::platform::paths::Paths;
use crate::platform::socket;
use crate::protocol::control::Focused;
use crate::settings::{Color, Settings};
use crate::terminals::detector::{Detector, Sign};
use crate::terminals::screen::Screen;
use crate::terminals::terminal::{self, Check, Connections, Input, Terminal};
use crate::terminals::tty::{Dialect, Texts};
use crate::terminals::{Paint, PaintChange, escapes};

const MIRROR_TIMEOUT: Duration = Duration::from_secs(4);

pub const TERMINAL: &dyn Terminal = &Iterm2;
pub const DETECTOR: Detector = Detector {
    sign: Sign::None,
    variables: &["ITERM_SESSION_ID"],
    pane: |environment| {
        let variable = environment.get("ITERM_SESSION_ID")?;
        // iTerm2 takes `all` and `active` wherever it takes a session.
        Some(uuid(&variable)).filter(|id| !["", "all", "active"].contains(id)).map(pane)
    },
};

/// The part of `ITERM_SESSION_ID` before the colon is the pane's position when its shell started.
fn uuid(variable: &str) -> &str {
    variable.rsplit(':').next().unwrap_or(variable)
}

struct Iterm2;

#[async_trait]
impl Terminal for Iterm2 {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(test)]
    fn summary(&self) -> crate::terminals::Summary {
        crate::terminals::Summary {
            shows: "Tab colour, badge, title and status",
            goes_to: "The pane",
            tested: "A stand-in",
        }
    }

    fn is_program(&self, name: &str) -> bool {
        name.starts_with("iTerm")
    }

    fn title(&self) -> &'static str {
        "iTerm2"
    }

    fn is_listable(&self, server: Option<&ServerId>) -> bool {
        server.is_none()
    }

    fn is_called(&self, pane: &PaneId, name: &str) -> bool {
        uuid(name) == pane.id
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        Some(&Dialect { name: NAME, sequences, expires: false })
    }

    async fn paint_once(
        &self,
        panes: Vec<PaintChange>,
        paths: &Paths,
        settings: &Settings,
    ) -> Result<Vec<Result<()>>> {
        let mut painter = Painter::load(paths.state_dir.clone())?;
        panes.into_iter().for_each(|change| painter.desired.set(change.pane.id, change.paint));
        if painter.desired.is_empty() && !painter.has_paint_to_undo() {
            return Ok(Vec::new());
        }
        let paint = async {
            let client = connect(&paths.home, Arc::new(|| ())).await;
            let client = client.map_err(|it| anyhow!("{}; {}", it.cause(), it.cure()))?;
            client.refresh().await?;
            painter.paint(&client, &settings.palette(), |_| false).await.map(drop)
        };
        Ok(vec![paint.await])
    }

    async fn focus(
        &self,
        pane: &PaneId,
        inner: Option<(&PaneId, &str)>,
        daemon: &dyn Connections,
    ) -> Result<Focused> {
        // A client's tty finds its session whatever the client's environment says.
        let (pane, tty) = inner.map_or((pane, None), |(inner, tty)| (inner, Some(tty)));
        daemon.activate(pane, tty).await.map(|()| Focused::Shown)
    }

    async fn text(&self, pane: &PaneId, daemon: &dyn Connections) -> Result<String> {
        daemon.session_text(&pane.id).await
    }

    async fn screen_for_typing(
        &self,
        pane: &PaneId,
        daemon: &dyn Connections,
    ) -> Result<(Screen, PathBuf)> {
        daemon.session_screen(&pane.id).await
    }

    async fn type_in(&self, pane: &PaneId, input: Input, daemon: &dyn Connections) -> Result<()> {
        let keys = match input {
            Input::Paste(texts) => {
                texts.iter().map(|text| format!("\x1b[200~{text}\x1b[201~")).collect()
            }
            Input::Enter => "\r".into(),
        };
        daemon.send_to_session(&pane.id, keys).await
    }

    async fn shown_color(&self, pane: &PaneId, daemon: &dyn Connections) -> Result<Option<Color>> {
        daemon.session_color(&pane.id).await
    }

    async fn titles(
        &self,
        _: Option<&ServerId>,
        daemon: &dyn Connections,
    ) -> Result<Vec<(PaneId, String)>> {
        daemon.session_titles().await
    }

    async fn mirror(&self, _: Option<&ServerId>, home: &Path) -> Result<Box<dyn terminal::Mirror>> {
        let mirror = tokio::time::timeout(MIRROR_TIMEOUT, Mirror::connect(home)).await;
        Ok(Box::new(mirror.ok().context("no reply")??))
    }

    /// The socket's file outlives the app. Without that file, the API is off and nothing is known.
    fn has_quit(&self, _: &PaneId, home: &Path) -> bool {
        socket::is_abandoned(&socket_path(home))
    }

    async fn opener(
        &self,
        _: Option<&ServerId>,
        home: &Path,
    ) -> Result<Box<dyn crate::terminals::Opener>> {
        Ok(Box::new(Opener::connect(home).await?))
    }

    async fn check(&self, _: &PaneId, _: Color) -> Result<Check> {
        Ok(Check::ReadBack)
    }
}

fn sequences(paint: Option<&Paint>, Texts { badge, title }: Texts<'_>) -> String {
    let color = escapes::tab_color(paint.map(|paint| paint.color));
    [
        Some(color),
        badge.map(escapes::badge),
        title.map(escapes::title),
        Some(escapes::program_status(paint)),
    ]
    .into_iter()
    .flatten()
    .collect()
}
