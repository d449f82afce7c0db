//! What terminal titles tell us: which pane shows a shared server's session, and what an agent
//! is doing when its hooks are silent.

use chrono::TimeDelta;

use super::Collector;
use crate::agents;
use crate::domain::{Activity, Dialog, Event, PaneId, State, Time};
use crate::hosts::local::registry::{Key, SessionRegistry};
use crate::hosts::{SessionEntry, SessionInfo};
use crate::platform::trace::Cause;
use crate::terminals::Titles;

/// A title that was read sooner than this after a hook may not have caught up with it.
const TITLE_LAG: TimeDelta = TimeDelta::milliseconds(600);

impl Collector {
    pub fn read_titles(&mut self, titles: &Titles, registry: &mut SessionRegistry, now: Time) {
        let places: Vec<(Key, Option<PaneId>)> = (registry.sessions.iter())
            .filter_map(|(&key, entry)| Some((key, place(&entry.info, titles, registry)?)))
            .collect();
        let loses_its_pane = |(key, pane): &(Key, Option<PaneId>)| {
            pane.is_none() && registry.info(*key).is_some_and(|info| info.pane.is_some())
        };
        if places.iter().any(loses_its_pane) {
            self.end_orphans(registry, now);
        }
        for (key, pane) in places.into_iter().filter(|(key, _)| self.sources.contains_key(key)) {
            registry.update(key, now, |info| info.pane = pane);
        }

        let correction = |(key, entry): (&Key, &SessionEntry)| {
            let title = titles.get(entry.info.pane.as_ref()?)?;
            let activity = agents::named(&entry.info.agent)?.title_reader()?(&title.text)?;
            let is_fresh = title.read_at - self.sources.get(key)?.last_active > TITLE_LAG;
            is_fresh.then(|| (*key, corrections(entry.session.state(), activity)))
        };
        for (key, events) in registry.sessions.iter().filter_map(correction).collect::<Vec<_>>() {
            events.into_iter().for_each(|event| registry.queue(key, event, Cause::untraced(now)));
        }
    }
}

/// The one pane whose title has this session's mark and no other's. `None` leaves things as they are.
fn place(
    info: &SessionInfo,
    titles: &Titles,
    registry: &SessionRegistry,
) -> Option<Option<PaneId>> {
    let mark = info.search.as_ref()?.title_mark.as_ref()?;
    let marks = registry
        .sessions
        .values()
        .filter_map(|other| other.info.search.as_ref()?.title_mark.as_ref());
    let mut showing = titles.iter().filter(|(_, title)| contains_mark(&title.text, mark));
    match (showing.next(), showing.next()) {
        (Some((pane, title)), None)
            if marks.filter(|mark| contains_mark(&title.text, mark)).count() == 1 =>
        {
            Some(Some(pane.clone()))
        }
        (None, _)
            if info
                .pane
                .as_ref()
                .and_then(|pane| pane.server.as_ref())
                .is_some_and(|server| server.pid.is_some() && !server.is_running()) =>
        {
            Some(None)
        }
        // Its terminal may just not have been read yet.
        (None, _)
            if !titles.keys().any(|read| {
                info.pane.as_ref().is_some_and(|pane| pane.terminal == read.terminal)
            }) =>
        {
            None
        }
        _ => Some(None),
    }
}

/// The mark must end where a name does, or "Fix tests" would be found in "Fix tests in parser".
fn contains_mark(title: &str, mark: &str) -> bool {
    let ends_a_name = |rest: &str| {
        rest.is_empty() || ["...", "…", " (", " |"].iter().any(|end| rest.starts_with(end))
    };
    title.split_once(mark).is_some_and(|(_, rest)| ends_a_name(rest.trim_end()))
}

fn corrections(state: State, title: Activity) -> Vec<Event> {
    match (state, title) {
        (State::NeedsInput, Activity::Busy) => vec![Event::Answered],
        (State::NeedsInput | State::Working, Activity::Free) => {
            vec![Event::Output, Event::Interrupted]
        }
        (State::Working, Activity::Dialog(request)) => {
            vec![Event::Asked(Dialog { request, tool: None, subagent: None, id: None })]
        }
        _ => Vec::new(),
    }
}
