//! How to give each painted session its own look back.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::look::{self, Properties};
use crate::platform::stored::Stored;
use crate::settings::Color;

/// Paint outlasts the daemon, so this is on disk before the paint is applied.
#[derive(Default, Serialize, Deserialize)]
pub struct Undo {
    pub sessions: BTreeMap<String, UndoSession>,
}

impl Stored for Undo {
    const FILE: &'static str = "iterm2.json";
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
pub struct UndoSession {
    pub earlier: Properties,
    /// Only these are put back, so that a badge or a name that we never set is never touched.
    pub changed: BTreeSet<String>,
    pub has_status: bool,
}

/// A session that we have painted, and that another may have been copied from.
pub struct Original<'a> {
    pub undo: &'a UndoSession,
    pub profile: &'a Properties,
    pub is_in_same_tab: bool,
}

impl UndoSession {
    pub fn new(earlier: Properties) -> Self {
        Self { earlier, changed: BTreeSet::new(), has_status: false }
    }

    /// For a session that began with our paint. One that the user splits off or duplicates has the
    /// whole profile of its original, and one split off through the API has its tab's colour.
    pub fn of_copy<'a>(
        found: &Properties,
        originals: impl Iterator<Item = Original<'a>>,
        palette: &[Color],
    ) -> Option<Self> {
        if !look::has_color_among(found, palette) {
            return None;
        }
        let candidates = originals.filter_map(|Original { undo, profile, is_in_same_tab }| {
            let mut texts =
                look::TEXTS.iter().filter(|key| undo.changed.contains(**key)).peekable();
            let has_texts =
                texts.peek().is_some() && texts.all(|key| found.get(*key) == profile.get(*key));
            (has_texts || is_in_same_tab).then_some((has_texts, is_in_same_tab, undo))
        });
        let (has_texts, _, original) = candidates.max_by_key(|it| (it.0, it.1))?;
        let mut changed = original.changed.clone();
        changed.retain(|key| has_texts || look::is_about_color(key));
        let mut earlier = look::undoing(found, None, palette);
        earlier.extend(original.restoring().filter(|(key, _)| changed.contains(key)));
        Some(Self { earlier, changed, has_status: false })
    }

    /// The earlier value of each property that we have changed.
    pub fn restoring(&self) -> impl Iterator<Item = (String, serde_json::Value)> {
        self.earlier.clone().into_iter().filter(|(key, _)| self.changed.contains(key))
    }

    /// Notes what is about to be changed, and returns whether any of that is new.
    pub fn cover(&mut self, properties: &Properties, has_status: bool) -> bool {
        let before = (self.changed.len(), self.has_status);
        self.changed.extend(properties.keys().cloned());
        self.has_status |= has_status;
        before != (self.changed.len(), self.has_status)
    }

    /// Forgets what has been put back, and returns whether there was any.
    pub fn keep_only(&mut self, properties: &Properties) -> bool {
        let before = self.changed.len();
        self.changed.retain(|key| properties.contains_key(key));
        before != self.changed.len()
    }
}
