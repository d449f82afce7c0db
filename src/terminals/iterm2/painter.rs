//! Brings iTerm2's sessions to the look that is wanted, and back to their own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use futures_util::future::try_join_all;

use super::client::{Client, Profile};
use super::desired::DesiredPaints;
use super::layout::Layout;
use super::look::{self, Look, Properties};
use super::undo::{Original, Undo, UndoSession};
use crate::platform::stored::Stored;
use crate::settings::Color;
use crate::terminals::{Paint, escapes};

struct Shown {
    properties: Properties,
    status: Option<String>,
    /// What iTerm2 last sent back, which agreed with `properties`.
    confirmed_by: Option<Profile>,
}

pub struct Painter {
    pub desired: DesiredPaints,
    /// That of the layout at the last `paint`.
    revision: Option<u64>,
    state_dir: PathBuf,
    undo: Undo,
    /// What this connection is known to show.
    shown: BTreeMap<String, Shown>,
    /// Sessions that iTerm2 has said it does not have.
    unknown: BTreeSet<String>,
    /// Sessions that have been checked for paint that they began with.
    checked: BTreeSet<String>,
}

impl Painter {
    pub fn load(state_dir: PathBuf) -> Result<Self> {
        Ok(Self {
            desired: DesiredPaints::default(),
            revision: None,
            undo: Undo::load(&state_dir)?,
            state_dir,
            shown: BTreeMap::new(),
            unknown: BTreeSet::new(),
            checked: BTreeSet::new(),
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
        self.checked.clear();
        self.unknown.clear();
        self.desired.mark_all();
    }

    /// Reads back the layout and what is shown, so that the next `paint` repairs any change.
    pub async fn check_for_drift(&mut self, client: &Client) -> Result<()> {
        let shown_before = self.shown.len();
        let mut found =
            client.refresh_with_profiles(self.shown.keys(), look::KEYS).await?.into_iter();
        self.shown.retain(|_, shown| {
            let Some(found) = found.next().flatten() else { return false };
            let is_intact = shown.confirmed_by.as_ref() == Some(&found)
                || look::is_intact(&found.properties(), &shown.properties);
            shown.confirmed_by = Some(found);
            is_intact
        });
        if self.shown.len() < shown_before || !self.unknown.is_empty() {
            self.unknown.clear();
            self.desired.mark_all();
        }
        Ok(())
    }

    pub async fn shown_color(client: &Client, session: &str) -> Result<Option<Color>> {
        let found = client.profiles([&session.to_owned()], look::KEYS).await?.pop().flatten();
        Ok(found.and_then(|found| look::shown_color(&found.properties())))
    }

    /// Sends what differs from what is shown. While the layout stays the same, it looks only at the
    /// tabs whose paint has changed. Returns whether [`Self::unknown`] may have changed.
    pub async fn paint(
        &mut self,
        client: &Client,
        palette: &[Color],
        mut with_status: impl FnMut(&Paint) -> bool,
    ) -> Result<bool> {
        let (due, listed) = client.layout(|layout| self.take_due(layout));
        let unknown_before: Vec<_> = due.iter().filter(|it| self.unknown.contains(*it)).collect();
        let mut looks = client.layout(|layout| looks(&due, &self.desired, layout));
        for &session in &unknown_before {
            if !looks.contains_key(session) || client.layout(|it| it.tab_of(session).is_some()) {
                self.unknown.remove(session);
            }
        }
        looks.retain(|session, _| !self.unknown.contains(session));
        let is_everything = listed.is_some();
        let mut undo_grew = match listed {
            Some(listed) => self.find_copies(client, listed, palette).await?,
            None => false,
        };
        self.learn_earlier_looks(client, &looks, palette).await?;

        let mut changes = Vec::new();
        for session in &due {
            let Some(undo) = self.undo.sessions.get_mut(session) else { continue };
            let paint = self
                .desired
                .get(session)
                .filter(|paint| client.has_tab_status && with_status(paint));
            let wanted = Shown {
                properties: looks
                    .get(session)
                    .map(|look| look.properties(&undo.earlier))
                    .unwrap_or_default(),
                status: paint.map(|paint| escapes::tab_status(Some(paint))),
                confirmed_by: None,
            };
            let is_same =
                |it: &Shown| it.properties == wanted.properties && it.status == wanted.status;
            if !self.shown.get(session).is_some_and(is_same) {
                undo_grew |= undo.cover(&wanted.properties, wanted.status.is_some());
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
                let undo = self.undo.sessions.get_mut(&session);
                undo_shrank |= undo.is_some_and(|undo| undo.keep_only(&wanted.properties));
                self.shown.insert(session, wanted);
            } else {
                self.unknown.insert(session);
            }
        }
        if undo_shrank {
            self.undo.save_or_log(&self.state_dir);
        }
        Ok(is_everything || !due.iter().filter(|it| self.unknown.contains(*it)).eq(unknown_before))
    }

    /// The sessions to look at. If that is all of them, also those that iTerm2 lists.
    fn take_due(&mut self, layout: &Layout) -> (BTreeSet<String>, Option<Vec<String>>) {
        let is_same_layout = self.revision.replace(layout.revision) == Some(layout.revision);
        if let Some(changed) = self.desired.take_changed().filter(|_| is_same_layout) {
            let tabs = changed.iter().filter_map(|session| layout.tab_of(session));
            return (
                tabs.flat_map(|(sessions, _)| sessions).chain(&changed).cloned().collect(),
                None,
            );
        }
        let listed = layout.sessions();
        let known = self.desired.sessions().chain(self.undo.sessions.keys()).chain(&self.unknown);
        (known.chain(&listed).cloned().collect(), Some(listed))
    }

    /// Notes how to undo the paint that new sessions have inherited. Returns whether there is any.
    async fn find_copies(
        &mut self,
        client: &Client,
        listed: Vec<String>,
        palette: &[Color],
    ) -> Result<bool> {
        let painted = &self.undo.sessions;
        let checked = std::mem::replace(&mut self.checked, listed.into_iter().collect());
        let new: Vec<_> =
            self.checked.difference(&checked).filter(|it| !painted.contains_key(*it)).collect();
        if new.is_empty() || painted.is_empty() {
            return Ok(false);
        }
        let asked = Vec::from_iter(new.iter().copied().chain(painted.keys()));
        let found = client.profiles(asked.clone(), look::KEYS).await?;
        let found = asked.into_iter().zip(found);
        let profiles =
            BTreeMap::from_iter(found.filter_map(|(id, it)| Some((id, it?.properties()))));
        let copy = |session: &String| {
            let originals = painted.iter().filter_map(|(id, undo)| {
                let is_in_same_tab = client.layout(|layout| {
                    layout.tab_of(session).is_some_and(|(tab, _)| tab.contains(id))
                });
                Some(Original { undo, profile: profiles.get(id)?, is_in_same_tab })
            });
            Some((
                session.clone(),
                UndoSession::of_copy(profiles.get(session)?, originals, palette)?,
            ))
        };
        let copies: Vec<_> = new.into_iter().filter_map(copy).collect();
        let has_any = !copies.is_empty();
        self.undo.sessions.extend(copies);
        Ok(has_any)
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
        if new.is_empty() {
            return Ok(());
        }
        let sessions = Vec::from_iter(new.iter().map(|(session, _)| *session));
        let found = client.profiles(sessions, look::KEYS).await?;
        for ((session, ours), found) in new.into_iter().zip(found) {
            match found {
                Some(found) => {
                    let undo =
                        UndoSession::new(look::undoing(&found.properties(), Some(ours), palette));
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
        let mut properties: Properties =
            undo.restoring().filter(|(key, _)| !wanted.properties.contains_key(key)).collect();
        let unpinning = look::unpinning(&properties);
        properties.extend(wanted.properties.clone());
        let is_shown = shown.is_some_and(|shown| shown.properties == wanted.properties);
        let taken = is_shown || client.set_profile(session, &properties).await?;
        if let Some(sequences) = unpinning.filter(|_| taken) {
            client.inject(session, &sequences).await?;
        }
        if taken && undo.has_status && shown.is_none_or(|shown| shown.status != wanted.status) {
            client
                .inject(session, wanted.status.as_ref().unwrap_or(&escapes::tab_status(None)))
                .await?;
        }
        Ok(taken)
    }
}

/// A tab shows only its active pane's colour, so that pane takes the colour of the most urgent.
fn looks(
    due: &BTreeSet<String>,
    paints: &DesiredPaints,
    layout: &Layout,
) -> BTreeMap<String, Look> {
    let own = |paint: &Paint| Look {
        color: paint.color,
        badge: paint.badge.clone(),
        title: paint.title.clone(),
    };
    let mut looks: BTreeMap<_, _> = due
        .iter()
        .filter_map(|session| Some((session.clone(), own(paints.get(session)?))))
        .collect();
    for (sessions, active) in due.iter().filter_map(|session| layout.tab_of(session)) {
        let in_tab = sessions.iter().filter_map(|session| Some((paints.get(session)?, session)));
        if let Some((paint, _)) =
            in_tab.max_by_key(|(paint, session)| (paint.urgency, *session == active))
        {
            let borrowed = Look { color: paint.color, badge: None, title: None };
            looks.entry(active.clone()).or_insert(borrowed).color = paint.color;
        }
    }
    looks
}
