//! Zellij as a [`Terminal`]. Every session numbers its panes from 0.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;

use super::NAME;
use super::mirror::Mirror;
use super::opener::{self, Opener};
use super::session::Session;
use super::tabs::SessionTabs;
use crate::domain::{PaneId, ServerId};
use crate::platform::command::shell_word;
use crate::platform::process;
use crate::protocol::control::Focused;
use crate::settings::Color;
use crate::terminals::detector::{Detector, Sign};
use crate::terminals::dialect::{Dialect, dot_in_title};
use crate::terminals::plan::Placements;
use crate::terminals::screen::Screen;
use crate::terminals::tab_names::TabNamePainter;
use crate::terminals::terminal::{self, Check, Connections, Input, LoadPainter, Terminal};
use crate::terminals::{capture, viewers};

pub const TERMINAL: &dyn Terminal = &Zellij;
pub const DETECTOR: Detector = Detector {
    sign: Sign::Multiplexer("ZELLIJ_PANE_ID"),
    variables: &["ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME"],
    pane: |environment| {
        let server = ServerId::at(environment.get("ZELLIJ_SESSION_NAME")?);
        Some(super::pane(&server, environment.get("ZELLIJ_PANE_ID")?.parse().ok()?))
    },
};

fn session(pane: &PaneId) -> Result<Session> {
    Session::of(pane.server.as_ref())
}

struct Zellij;

#[async_trait]
impl Terminal for Zellij {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Zellij"
    }

    #[cfg(test)]
    fn summary(&self) -> crate::terminals::Summary {
        let shows = "A dot in the tab's name and the pane's title";
        crate::terminals::Summary { shows, goes_to: "The pane", tested: "Run: 0.45.1, 0.43.1" }
    }

    fn is_program(&self, name: &str) -> bool {
        super::is_program(name)
    }

    fn complete(&self, pane: PaneId, pid: u32) -> PaneId {
        PaneId { server: Session::around(pid).or(pane.server), ..pane }
    }

    fn runs(&self, server: &ServerId) -> bool {
        server.pid.is_some_and(super::is_zellij)
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        Some(&Dialect { name: NAME, sequences: dot_in_title, expires: true })
    }

    fn painter(&self) -> Option<LoadPainter> {
        Some(TabNamePainter::<SessionTabs>::load)
    }

    async fn focus(
        &self,
        pane: &PaneId,
        inner: Option<(&PaneId, &str)>,
        daemon: &dyn Connections,
    ) -> Result<Focused> {
        let mut session = session(pane)?;
        if !session.focus(pane.id.parse()?).await? {
            return Ok(Focused::Detached);
        }
        session.disconnect();
        viewers::raise(pane, &session.client_processes().await?, inner, daemon).await;
        Ok(Focused::Shown)
    }

    fn attach_command(&self, pane: &PaneId) -> Option<String> {
        let name = pane.server.as_ref()?.socket.file_name()?.to_string_lossy();
        Some(format!("zellij attach {}", shell_word(&name)))
    }

    async fn text(&self, pane: &PaneId, _: &dyn Connections) -> Result<String> {
        session(pane)?.dump(pane.id.parse()?, false).await
    }

    async fn screen_for_typing(
        &self,
        pane: &PaneId,
        daemon: &dyn Connections,
    ) -> Result<(Screen, PathBuf)> {
        let mut session = session(pane)?;
        let listed = session.pane(&pane.id).await?;
        let dump = session.dump(listed.id, true).await?;
        // Zellij does not tell a pane's tty. The session's is the pane's if Zellij has made it.
        let tty = daemon.tty_of(pane).await?.context("that session has no tty")?;
        let owner = process::foreground_on(&tty).and_then(process::tty_owner);
        ensure!(owner == session.server.pid, "the agent runs inside another program in its pane");
        Ok((capture::parse_and_wrap(&dump, listed.pane_content_columns.into()), tty))
    }

    async fn type_in(&self, pane: &PaneId, input: Input, _: &dyn Connections) -> Result<()> {
        let (mut session, id) = (session(pane)?, pane.id.parse()?);
        let Input::Paste(texts) = input else { return session.write(id, "\r").await };
        for text in texts {
            session.paste(id, text).await?;
        }
        Ok(())
    }

    async fn titles(
        &self,
        server: Option<&ServerId>,
        _: &dyn Connections,
    ) -> Result<Vec<(PaneId, String)>> {
        let mut session = Session::of(server)?;
        let panes = session.panes().await?.into_iter();
        Ok(panes.map(|pane| (super::pane(&session.server, pane.id), pane.title)).collect())
    }

    async fn mirror(
        &self,
        server: Option<&ServerId>,
        _: &Path,
    ) -> Result<Box<dyn terminal::Mirror>> {
        let session = Session::of(server)?;
        session.require_pane_ids()?;
        Ok(Box::new(Mirror(session.server)))
    }

    async fn placements(&self, server: Option<&ServerId>) -> Result<Placements> {
        opener::placements(&mut Session::of(server)?).await
    }

    async fn opener(
        &self,
        server: Option<&ServerId>,
        _: &Path,
    ) -> Result<Box<dyn crate::terminals::Opener>> {
        Ok(Box::new(Opener::after(server.context("that pane has no Zellij session")?).await?))
    }

    async fn check(&self, pane: &PaneId, _: Color) -> Result<Check> {
        let mut session = session(pane)?;
        if !session.takes_pane_ids() {
            return Ok(Check::Unknown(
                "tab names, previews, the dashboard, `send` and `restore` need 0.44 or later",
            ));
        }
        session.pane(&pane.id).await.map(|_| Check::Accepted)
    }
}
