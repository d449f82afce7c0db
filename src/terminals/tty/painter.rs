//! Keeps terminal devices at the look that is wanted, and gives the rest their own back.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Marks, device, is_busy, write};
use crate::domain::PaneId;
use crate::platform::stored::Stored;
use crate::terminals::{HostTerminals, Paint, escapes, list};

/// Who paints a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Default)]
pub struct Painter {
    state_dir: PathBuf,
    painted: Painted,
    /// With the agent's pid, since a new pane can get the tty of one that has just closed.
    shown: BTreeMap<PathBuf, (u32, String)>,
    wanted: BTreeMap<PathBuf, BTreeMap<PaneId, Paint>>,
    devices: BTreeMap<PaneId, PathBuf>,
    /// The device of a tmux client shows the sessions inside, or nothing.
    around_tmux: BTreeMap<PathBuf, Option<(PaneId, Paint)>>,
    /// The devices that the next `paint` looks at.
    due: BTreeSet<PathBuf>,
    /// Those whose title has just changed, and which the agent may be about to give its own.
    just_changed: BTreeSet<PathBuf>,
    bouncing: BTreeSet<PathBuf>,
    writes: Writes,
}

/// What has come of the latest writes.
#[derive(Default)]
pub struct Writes {
    pub reached: BTreeSet<PathBuf>,
    /// A device could not take one just then.
    pub was_busy: bool,
}

impl Writes {
    fn write(&mut self, tty: &Path, sequences: &str) -> io::Result<()> {
        let result = write(tty, sequences);
        self.reached.extend(result.is_ok().then(|| tty.to_owned()));
        self.was_busy |= is_busy(&result);
        result
    }
}

impl Painter {
    pub fn load(state_dir: PathBuf) -> Result<Self> {
        let painted = Painted::load(&state_dir)?;
        let due = painted.ttys.keys().cloned().collect();
        Ok(Self { painted, state_dir, due, ..Self::default() })
    }

    pub fn want(&mut self, pane: PaneId, paint: Option<Paint>) {
        if let Some(tty) = self.devices.remove(&pane) {
            self.wanted.entry(tty.clone()).or_default().remove(&pane);
            self.due.insert(tty);
        }
        let Some(paint) = paint else { return };
        let Some(tty) = device(&pane, &paint).map(Path::to_owned) else { return };
        self.devices.insert(pane.clone(), tty.clone());
        if paint.title.is_some() && list::of(&pane).dialect().is_some_and(|it| it.expires) {
            self.just_changed.insert(tty.clone());
        }
        self.wanted.entry(tty.clone()).or_default().insert(pane, paint);
        self.due.insert(tty);
    }

    pub fn want_around_tmux(&mut self, hosts: &HostTerminals) {
        let outer = hosts.iter().map(|(tty, host)| {
            (tty.into(), host.as_pane(tty).filter(|(pane, paint)| device(pane, paint).is_some()))
        });
        let before = std::mem::replace(&mut self.around_tmux, outer.collect());
        self.due.extend(before.into_keys().chain(self.around_tmux.keys().cloned()));
    }

    /// Makes the next `paint` look at every device, as when their routes may have changed.
    pub fn mark_all(&mut self) {
        self.wanted.retain(|_, panes| !panes.is_empty());
        self.due.extend(self.wanted.keys().chain(self.around_tmux.keys()).cloned());
    }

    pub fn has_paint_to_undo(&self) -> bool {
        !self.painted.ttys.is_empty()
    }

    /// Makes the next `paint` write everything.
    pub fn forget_what_is_shown(&mut self) {
        self.shown.clear();
        self.mark_all();
    }

    /// Makes the next `paint` write what times out, or what the agent may have replaced.
    /// A request for attention that a busy device has not taken is dropped, as it would come late.
    pub fn forget_what_expires(&mut self) {
        self.bouncing.clear();
        let ttys = &self.painted.ttys;
        self.shown
            .retain(|tty, _| ttys.get(tty).and_then(Marks::dialect).is_some_and(|it| !it.expires));
        self.mark_all();
    }

    pub fn has_just_changed_a_title(&self) -> bool {
        !self.just_changed.is_empty()
    }

    /// Makes the next `paint` write those titles once more.
    pub fn repeat_changed_titles(&mut self) {
        for tty in std::mem::take(&mut self.just_changed) {
            self.shown.remove(&tty);
            self.due.insert(tty);
        }
    }

    /// Makes the next `paint` ask for the user's attention on `tty`.
    pub fn bounce(&mut self, tty: &Path) {
        self.bouncing.insert(tty.into());
    }

    /// Whether the next `paint` may write to `tty`.
    pub fn is_due(&self, tty: &Path) -> bool {
        self.due.contains(tty) || self.bouncing.contains(tty)
    }

    pub fn take_writes(&mut self) -> Writes {
        std::mem::take(&mut self.writes)
    }

    pub fn paint(&mut self, route: impl Fn(&PaneId) -> Route) {
        for tty in std::mem::take(&mut self.due) {
            let own = || self.wanted.get(&tty)?.last_key_value();
            let wanted = match self.around_tmux.get(&tty) {
                Some(outer) => outer.clone(),
                None => own().map(|(pane, paint)| (pane.clone(), paint.clone())),
            };
            match (wanted, self.painted.ttys.get(&tty).cloned()) {
                (Some((pane, paint)), marks) => match route(&pane) {
                    Route::Tty => self.show(&tty, &pane, &paint, marks),
                    Route::Api => self.record(&tty, None),
                    Route::Undecided => {}
                },
                (None, Some(marks)) => {
                    if is_busy(&self.writes.write(&tty, &marks.sequences(None))) {
                        self.due.insert(tty);
                    } else {
                        self.record(&tty, None);
                    }
                }
                (None, None) => {}
            }
        }
        self.bouncing.retain(|tty| is_busy(&self.writes.write(tty, &escapes::bounce())));
    }

    fn show(&mut self, tty: &Path, pane: &PaneId, paint: &Paint, before: Option<Marks>) {
        let Some(marks) = Marks::of(pane, Some(paint)) else { return };
        let before =
            before.filter(|before| before.dialect == marks.dialect).unwrap_or(marks.clone());
        let wanted = (paint.pid, before.sequences(Some(paint)));
        self.record(tty, Some(marks.clone().with(&before)));
        if self.shown.remove(tty).as_ref() == Some(&wanted)
            || self.writes.write(tty, &wanted.1).is_ok()
        {
            self.record(tty, Some(marks));
            self.shown.insert(tty.into(), wanted);
        } else {
            self.due.insert(tty.into());
        }
    }

    fn record(&mut self, tty: &Path, marks: Option<Marks>) {
        let before = match marks.clone() {
            Some(marks) => self.painted.ttys.insert(tty.into(), marks),
            None => {
                self.bouncing.remove(tty);
                self.shown.remove(tty);
                self.painted.ttys.remove(tty)
            }
        };
        if before != marks {
            self.painted.save_or_log(&self.state_dir);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::domain::State;

    #[test]
    fn one_change_looks_at_one_device() {
        let mut painter = Painter::default();
        let mut looked_at = |panes: usize| {
            for number in 0..panes {
                let paint = Paint {
                    tty: Some(format!("/none/{number}").into()),
                    ..Paint::sample(State::Done)
                };
                painter.want(PaneId::local("iterm2", None, number.to_string()), Some(paint));
            }
            let count = Cell::new(0);
            painter.paint(|_| {
                count.update(|count| count + 1);
                Route::Undecided
            });
            count.get()
        };
        assert_eq!([looked_at(100), looked_at(1), looked_at(0)], [100, 1, 0]);
    }
}
