//! Ghostty. It gives its panes no id, so they go by their ttys.

use std::path::Path;

use super::detector::{Detector, Sign};
use super::tty::{Dialect, Texts};
use super::{Paint, Terminal, escapes};
use crate::domain::{PaneId, State};

const NAME: &str = "ghostty";
pub const TERMINAL: &dyn Terminal = &Ghostty;
pub const DETECTOR: Detector = Detector {
    sign: Sign::Program(NAME),
    variables: &[],
    pane: |environment| {
        let tty = environment.shows(&Sign::Program(NAME)).then(environment.tty)??;
        Some(PaneId::local(NAME, None, tty.to_str()?))
    },
};

struct Ghostty;

impl Terminal for Ghostty {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Ghostty"
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        // Its progress bar times out.
        Some(&Dialect { name: NAME, sequences, expires: true })
    }

    fn tty<'a>(&self, pane: &'a PaneId) -> Option<&'a Path> {
        Some(pane.id.as_ref())
    }
}

/// Its tabs take no colour, so the title carries one.
fn sequences(paint: Option<&Paint>, Texts { title, .. }: Texts<'_>) -> String {
    let state = paint.map(|paint| paint.state);
    let dot = match state {
        None => "",
        Some(State::Idle) => "⚪",
        Some(State::Working) => "🔵",
        Some(State::NeedsInput | State::Done) => "🟠",
        Some(State::Error) => "🔴",
    };
    let title = title.map(|title| escapes::title(format!("{dot} {title}").trim()));
    escapes::progress(state) + &title.unwrap_or_default()
}
