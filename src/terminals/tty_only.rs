//! A terminal whose panes go by their ttys, and which is painted by escape sequences alone.

use std::path::Path;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::BoxFuture;

use super::desktop::Foreground;
use super::dialect::Dialect;
use super::{Connections, Terminal};
use crate::domain::PaneId;
use crate::protocol::control::Focused;

pub struct TtyOnly {
    pub title: &'static str,
    /// How the names of its processes start.
    pub programs: &'static [&'static str],
    pub dialect: &'static Dialect,
    pub focus: fn(Foreground) -> BoxFuture<'static, Result<()>>,
    #[cfg(test)]
    pub summary: super::Summary,
}

#[async_trait]
impl Terminal for TtyOnly {
    fn name(&self) -> &'static str {
        self.dialect.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    #[cfg(test)]
    fn summary(&self) -> super::Summary {
        self.summary
    }

    fn is_program(&self, name: &str) -> bool {
        self.programs.iter().any(|start| name.starts_with(start))
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        Some(self.dialect)
    }

    fn tty<'a>(&self, pane: &'a PaneId) -> Option<&'a Path> {
        Some(pane.id.as_ref())
    }

    async fn focus(
        &self,
        pane: &PaneId,
        _: Option<(&PaneId, &str)>,
        _: &dyn Connections,
    ) -> Result<Focused> {
        (self.focus)(Foreground::on(pane.id.as_ref())?).await.map(|()| Focused::Shown)
    }
}
