//! Keeps terminal devices at the look that is wanted, and gives the rest their own back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Marks, device, write};
use crate::domain::PaneId;
use crate::platform::stored::Stored;
use crate::terminals::Paint;

/// Who paints a pane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Tty,
    /// iTerm2's API, which undoes any paint of ours with its own.
    Api,
    Undecided,
}

/// Paint outlasts the daemon, so where to clear it is on disk before it is applied.
#[derive(Default, Serialize, Deserialize)]
struct Painted {
    ttys: BTreeMap<PathBuf, Marks>,
}

impl Stored for Painted {
    const FILE: &'static str = "ttys.json";
    const VERSION: u32 = 1;
}

pub struct Painter {
    state_dir: PathBuf,
    painted: Painted,
    /// With the agent's pid, since a new pane can get the tty of one that has just closed.
    shown: BTreeMap<PathBuf, (u32, String)>,
}

impl Painter {
    pub fn load(state_dir: PathBuf) -> Result<Self> {
        Ok(Self { painted: Painted::load(&state_dir)?, state_dir, shown: BTreeMap::new() })
    }

    pub fn has_paint_to_undo(&self) -> bool {
        !self.painted.ttys.is_empty()
    }

    /// Makes the next `paint` write everything.
    pub fn forget_what_is_shown(&mut self) {
        self.shown.clear();
    }

    /// Makes the next `paint` write to Ghostty, whose progress bar times out.
    pub fn forget_what_expires(&mut self) {
        let ttys = &self.painted.ttys;
        self.shown
            .retain(|tty, _| ttys.get(tty).and_then(Marks::dialect).is_some_and(|it| !it.expires));
    }

    /// Clears each device that is painted and belongs to none of `panes`.
    pub fn paint(&mut self, panes: &[(PaneId, Paint)], route: impl Fn(&PaneId) -> Route) {
        let mut unwanted = self.painted.ttys.clone();
        for (pane, paint) in panes {
            let Some(tty) = device(pane, paint) else { continue };
            let marks = unwanted.remove(tty);
            match route(pane) {
                Route::Tty => self.show(tty, pane, paint, marks),
                Route::Api => self.record(tty, None),
                Route::Undecided => {}
            }
        }
        for (tty, marks) in unwanted {
            let _ = write(&tty, &marks.sequences(None));
            self.record(&tty, None);
        }
    }

    fn show(&mut self, tty: &Path, pane: &PaneId, paint: &Paint, before: Option<Marks>) {
        let Some(marks) = Marks::of(pane, Some(paint)) else { return };
        let before =
            before.filter(|before| before.dialect == marks.dialect).unwrap_or(marks.clone());
        let wanted = (paint.pid, before.sequences(Some(paint)));
        self.record(tty, Some(marks.clone().with(&before)));
        if self.shown.remove(tty).as_ref() == Some(&wanted) || write(tty, &wanted.1).is_ok() {
            self.record(tty, Some(marks));
            self.shown.insert(tty.into(), wanted);
        }
    }

    fn record(&mut self, tty: &Path, marks: Option<Marks>) {
        let before = match marks.clone() {
            Some(marks) => self.painted.ttys.insert(tty.into(), marks),
            None => {
                self.shown.remove(tty);
                self.painted.ttys.remove(tty)
            }
        };
        if before != marks {
            self.painted.save_or_log(&self.state_dir);
        }
    }
}
