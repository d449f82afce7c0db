//! kitty as a [`Terminal`]. Without remote control its panes have no server.

use anyhow::{Context, Result, anyhow};
use async_trait::async_trait;

use super::painter::KittyPainter;
use super::{NAME, client};
use crate::domain::{PaneId, ServerId};
use crate::protocol::control::Focused;
use crate::settings::Color;
use crate::terminals::detector::{Detector, Sign};
use crate::terminals::dialect::Dialect;
use crate::terminals::escapes;
use crate::terminals::terminal::{Check, Connections, LoadPainter, Terminal};

pub const TERMINAL: &dyn Terminal = &Kitty;
pub const DETECTOR: Detector = Detector {
    sign: Sign::Term("xterm-kitty"),
    variables: &["KITTY_WINDOW_ID", "KITTY_LISTEN_ON"],
    pane: |environment| {
        let id = environment.number("KITTY_WINDOW_ID")?;
        Some(PaneId::local(NAME, environment.get("KITTY_LISTEN_ON").map(ServerId::at), id))
    },
};

struct Kitty;

#[async_trait]
impl Terminal for Kitty {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(test)]
    fn summary(&self) -> crate::terminals::Summary {
        crate::terminals::Summary {
            shows: "Tab colour",
            goes_to: "The pane",
            tested: "Run: 0.26.5",
        }
    }

    fn is_program(&self, name: &str) -> bool {
        name.starts_with("kitty")
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        Some(&Dialect {
            name: NAME,
            sequences: |paint, _| escapes::program_status(paint),
            expires: false,
        })
    }

    fn painter(&self) -> Option<LoadPainter> {
        Some(|state_dir| Ok(Box::new(KittyPainter::load(state_dir)?)))
    }

    async fn focus(
        &self,
        pane: &PaneId,
        _: Option<(&PaneId, &str)>,
        _: &dyn Connections,
    ) -> Result<Focused> {
        let address = client::address(pane);
        let address = address.context("set allow_remote_control and listen_on in kitty.conf")?;
        client::focus(address, &pane.id).await.map(|()| Focused::Shown)
    }

    /// It has no colour to read back, but does say whether it has taken one.
    async fn check(&self, pane: &PaneId, color: Color) -> Result<Check> {
        const CURE: &str =
            "set `allow_remote_control` and `listen_on` in kitty.conf, and restart kitty";
        let address = client::address(pane);
        let address = address.with_context(|| format!("kitty gets no colours; {CURE}"))?;
        for color in [Some(color), None] {
            let result = client::set_tab_color(address, &pane.id, color).await;
            result.map_err(|error| anyhow!("kitty gets no colours: {error:#}; {CURE}"))?;
        }
        Ok(Check::Accepted)
    }
}
