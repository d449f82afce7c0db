//! Brings iTerm2's sessions to the look that is wanted, and back to their own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::layout::Layout;
use super::look::{self, Look, Properties};
use crate::platform::stored::Stored;
use crate::settings::Color;
use crate::terminals::{Paint, escapes};

/// What should be on show. Any other session gets its own look back.
pub struct Wishes {
    /// By session, with whether to set its tab status too.
    pub paints: BTreeMap<String, (Paint, bool)>,
    pub palette: Vec<Color>,
}

/// Paint outlasts the daemon, so how to undo it is on disk before it is applied.
#[derive(Default, Serialize, Deserialize)]
struct Undo {
    sessions: BTreeMap<String, UndoSession>,
}

#[derive(Serialize, Deserialize)]
struct UndoSession {
    earlier: Properties,
    /// Only these are put back, so that a badge or a name that we never set is never touched.
    changed: BTreeSet<String>,
    has_status: bool,
}

impl Stored for Undo {
    const FILE: &'static str = "iterm2.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Default, PartialEq)]
struct Shown {
    properties: Properties,
    status: Option<String>,
}

pub struct Painter {
    state_dir: PathBuf,
    undo: Undo,
    /// What this connection is known to show.
    shown: BTreeMap<String, Shown>,
    /// Sessions that iTerm2 has said it does not have.
    unknown: BTreeSet<String>,
}

impl Painter {
    pub fn load(state_dir: PathBuf) -> Result<Self> {
        Ok(Self {
            undo: Undo::load(&state_dir)?,
            state_dir,
            shown: BTreeMap::new(),
            unknown: BTreeSet::new(),
        })
    }

    pub fn has_paint_to_undo(&self) -> bool {
        !self.undo.sessions.is_empty()
    }

    pub fn unknown(&self) -> &BTreeSet<String> {
        &self.unknown
    }

    /// Makes the next `paint` write everything.
    pub fn forget_what_is_shown(&mut self) {
        self.shown.clear();
        self.unknown.clear();
    }

    /// Reads back what is shown, so that the next `paint` mends whatever has been changed.
    pub async fn check_for_drift(&mut self, client: &Client) -> Result<()> {
        self.unknown.clear();
        let found =
            try_join_all(self.shown.keys().map(|session| client.profile(session, look::KEYS)))
                .await?;
        let mut found = found.into_iter();
        self.shown.retain(|_, shown| {
            found.next().flatten().is_some_and(|found| look::is_intact(&found, &shown.properties))
        });
        Ok(())
    }

    pub async fn shown_color(client: &Client, session: &str) -> Result<Option<Color>> {
        Ok(client.profile(session, look::KEYS).await?.as_ref().and_then(look::shown_color))
    }

    /// Sends what differs from what is shown.
    pub async fn paint(&mut self, client: &Client, wishes: &Wishes) -> Result<()> {
        let mut looks = client.layout(|layout| looks(&wishes.paints, layout));
        let listed =
            if self.unknown.is_empty() { Vec::new() } else { client.layout(Layout::sessions) };
        self.unknown.retain(|session| looks.contains_key(session) && !listed.contains(session));
        looks.retain(|session, _| !self.unknown.contains(session));
        self.learn_earlier_looks(client, &looks, &wishes.palette).await?;

        let mut changes = Vec::new();
        let mut undo_grew = false;
        for (session, undo) in &mut self.undo.sessions {
            let paint = wishes
                .paints
                .get(session)
                .filter(|(_, with_status)| *with_status && client.has_tab_status);
            let wanted = Shown {
                properties: looks.get(session).map(Look::properties).unwrap_or_default(),
                status: paint.map(|(paint, _)| escapes::tab_status(Some(paint))),
            };
            if self.shown.get(session) != Some(&wanted) {
                undo_grew |= undo.cover(&wanted);
                changes.push((session.clone(), wanted));
            }
        }
        if undo_grew {
            self.undo.save_or_log(&self.state_dir);
        }

        let taken = try_join_all(
            changes.iter().map(|(session, wanted)| self.send(client, session, wanted)),
        )
        .await?;
        let mut undo_shrank = false;
        for ((session, wanted), taken) in changes.into_iter().zip(taken) {
            self.shown.remove(&session);
            if wanted.properties.is_empty() {
                undo_shrank |= self.undo.sessions.remove(&session).is_some();
            } else if taken {
                self.shown.insert(session, wanted);
            } else {
                self.unknown.insert(session);
            }
        }
        if undo_shrank {
            self.undo.save_or_log(&self.state_dir);
        }
        Ok(())
    }

    async fn learn_earlier_looks(
        &mut self,
        client: &Client,
        looks: &BTreeMap<String, Look>,
        palette: &[Color],
    ) -> Result<()> {
        let new: Vec<_> = looks
            .iter()
            .filter(|(session, _)| !self.undo.sessions.contains_key(*session))
            .collect();
        let found =
            try_join_all(new.iter().map(|(session, _)| client.profile(session, look::KEYS)))
                .await?;
        for ((session, ours), found) in new.into_iter().zip(found) {
            match found {
                Some(found) => {
                    let earlier = look::undoing(&found, ours, palette);
                    let undo = UndoSession { earlier, changed: BTreeSet::new(), has_status: false };
                    self.undo.sessions.insert(session.clone(), undo);
                }
                None => drop(self.unknown.insert(session.clone())),
            }
        }
        Ok(())
    }

    /// Returns whether iTerm2 has the session.
    async fn send(&self, client: &Client, session: &str, wanted: &Shown) -> Result<bool> {
        let (undo, shown) = (&self.undo.sessions[session], self.shown.get(session));
        let mut properties = undo.earlier.clone();
        properties.retain(|key, _| undo.changed.contains(key));
        properties.extend(wanted.properties.clone());
        let is_shown = shown.is_some_and(|shown| shown.properties == wanted.properties);
        let taken = is_shown || client.set_profile(session, &properties).await?;
        if taken && undo.has_status && shown.is_none_or(|shown| shown.status != wanted.status) {
            client
                .inject(session, wanted.status.as_ref().unwrap_or(&escapes::tab_status(None)))
                .await?;
        }
        Ok(taken)
    }
}

impl UndoSession {
    /// Notes what `wanted` will change, and returns whether any of that is new.
    fn cover(&mut self, wanted: &Shown) -> bool {
        let before = (self.changed.len(), self.has_status);
        self.changed.extend(wanted.properties.keys().cloned());
        self.has_status |= wanted.status.is_some();
        before != (self.changed.len(), self.has_status)
    }
}

/// A tab shows only its active pane's colour, so that pane takes the colour of the most urgent.
fn looks(paints: &BTreeMap<String, (Paint, bool)>, layout: &Layout) -> BTreeMap<String, Look> {
    let own = |paint: &Paint| Look {
        color: paint.color,
        badge: paint.badge.clone(),
        title: paint.title.clone(),
    };
    let mut looks: BTreeMap<_, _> =
        paints.iter().map(|(session, (paint, _))| (session.clone(), own(paint))).collect();
    for (sessions, active) in layout.tabs() {
        let in_tab = sessions.iter().filter_map(|session| Some((&paints.get(session)?.0, session)));
        if let Some((paint, _)) =
            in_tab.max_by_key(|(paint, session)| (paint.urgency, *session == active))
        {
            let borrowed = Look { color: paint.color, badge: None, title: None };
            looks.entry(active.clone()).or_insert(borrowed).color = paint.color;
        }
    }
    looks
}
