//! tmux as a [`Terminal`]. Every server numbers its panes from `%0`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use async_trait::async_trait;

use super::opener::Opener;
use super::{Mirror, NAME, Painter, Server, client, focus, pane, server_of, typing};
use crate::domain::{PaneId, ServerId};
use crate::platform::command::shell_word;
use crate::platform::paths::Paths;
use crate::protocol::control::Focused;
use crate::settings::{Color, Settings};
use crate::terminals::detector::{Detector, Sign};
use crate::terminals::screen::Screen;
use crate::terminals::terminal::{self, Check, Connections, Input, Terminal};
use crate::terminals::{PaintChange, current_pane};

pub const TERMINAL: &dyn Terminal = &Tmux;
pub const DETECTOR: Detector = Detector {
    sign: Sign::Multiplexer("TMUX"),
    variables: &["TMUX", "TMUX_PANE"],
    pane: |environment| {
        let server = parse_server(&environment.get("TMUX")?)?;
        let id = environment.get("TMUX_PANE")?;
        id.strip_prefix('%')?.parse::<u32>().ok().map(|_| pane(&server, &id))
    },
};

/// From `TMUX`, which is `socket,pid,session`.
pub fn parse_server(variable: &str) -> Option<ServerId> {
    // From the right, since the socket's path may hold commas.
    let mut fields = variable.rsplitn(3, ',').skip(1);
    let pid = fields.next()?.parse().ok()?;
    Some(ServerId { socket: fields.next()?.into(), pid: Some(pid) })
}

fn required(server: Option<&ServerId>) -> Result<ServerId> {
    server.cloned().context("that tmux pane has no server")
}

struct Tmux;

#[async_trait]
impl Terminal for Tmux {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(test)]
    fn summary(&self) -> crate::terminals::Summary {
        crate::terminals::Summary {
            shows: "Badges and a summary",
            goes_to: "The pane",
            tested: "Run: 3.3a, 3.6a",
        }
    }

    fn is_program(&self, name: &str) -> bool {
        name.starts_with("tmux")
    }

    fn runs(&self, server: &ServerId) -> bool {
        client::is_running(server)
    }

    async fn paint_once(
        &self,
        panes: Vec<PaintChange>,
        paths: &Paths,
        settings: &Settings,
    ) -> Result<Vec<Result<()>>> {
        let mut painter = Painter::load(paths)?;
        current_pane().as_ref().and_then(server_of).inspect(|here| painter.include(here));
        panes.into_iter().for_each(|change| {
            painter.want(PaintChange { has_session: change.paint.is_some(), ..change })
        });
        Ok(painter.apply_once(settings.tmux.set_up).await)
    }

    async fn focus(
        &self,
        pane: &PaneId,
        _: Option<(&PaneId, &str)>,
        daemon: &dyn Connections,
    ) -> Result<Focused> {
        focus::focus(client::Client::new(required(server_of(pane))?), pane, daemon).await
    }

    fn attach_command(&self, pane: &PaneId) -> Option<String> {
        let socket = shell_word(&pane.server.as_ref()?.socket.to_string_lossy());
        Some(format!("tmux -S {socket} attach -t {pane}"))
    }

    async fn text(&self, pane: &PaneId, _: &dyn Connections) -> Result<String> {
        Server::new(required(server_of(pane))?).text(&pane.id).await
    }

    async fn screen_for_typing(
        &self,
        pane: &PaneId,
        _: &dyn Connections,
    ) -> Result<(Screen, PathBuf)> {
        typing::screen(&mut client::Client::new(required(server_of(pane))?), &pane.id).await
    }

    async fn type_in(&self, pane: &PaneId, input: Input, _: &dyn Connections) -> Result<()> {
        typing::type_in(&mut client::Client::new(required(server_of(pane))?), &pane.id, &input)
            .await
    }

    async fn shown_color(&self, pane: &PaneId, _: &dyn Connections) -> Result<Option<Color>> {
        Server::new(required(server_of(pane))?).shown_color(&pane.id).await
    }

    async fn titles(
        &self,
        server: Option<&ServerId>,
        _: &dyn Connections,
    ) -> Result<Vec<(PaneId, String)>> {
        Server::new(required(server)?).titles().await
    }

    async fn mirror(
        &self,
        server: Option<&ServerId>,
        _: &Path,
    ) -> Result<Box<dyn terminal::Mirror>> {
        Ok(Box::new(Mirror::new(required(server)?)))
    }

    async fn opener(
        &self,
        server: Option<&ServerId>,
        _: &Path,
    ) -> Result<Box<dyn crate::terminals::Opener>> {
        Ok(Box::new(Opener::at(&required(server)?.socket).await?))
    }

    async fn check(&self, _: &PaneId, _: Color) -> Result<Check> {
        Ok(Check::ReadBack)
    }
}
