//! What terminal titles tell us: which pane shows a shared server's session, and what an agent
//! is doing when its hooks are silent.

use chrono::TimeDelta;

use super::Collector;
use crate::agents;
use crate::session::{Activity, Dialog, Event, State, Time};
use crate::telemetry::Cause;
use crate::terminals::{Pane, Titles};
use crate::tracking::roster::{Facts, Key, Roster, Tracked};

/// A title that was read sooner than this after a hook may not have caught up with it.
const TITLE_LAG: TimeDelta = TimeDelta::milliseconds(600);

impl Collector {
    pub fn read_titles(&mut self, titles: &Titles, roster: &mut Roster, now: Time) {
        let places: Vec<(Key, Option<Pane>)> = (roster.sessions.iter())
            .filter_map(|(&key, tracked)| Some((key, place(&tracked.facts, titles, roster)?)))
            .collect();
        for (key, pane) in places {
            roster.update(key, now, |facts| facts.pane = pane);
        }

        let correction = |(key, tracked): (&Key, &Tracked)| {
            let title = titles.get(tracked.facts.pane.as_ref()?)?;
            let activity = agents::named(&tracked.facts.agent)?.read_title?(&title.text)?;
            let is_fresh = title.read_at - self.sources.get(key)?.stirred > TITLE_LAG;
            is_fresh.then(|| (*key, corrections(tracked.session.state(), activity)))
        };
        for (key, events) in roster.sessions.iter().filter_map(correction).collect::<Vec<_>>() {
            events.into_iter().for_each(|event| roster.queue(key, event, Cause::untraced(now)));
        }
    }
}

/// The one pane whose title has this session's mark and no other's. `None` leaves things as they are.
fn place(facts: &Facts, titles: &Titles, roster: &Roster) -> Option<Option<Pane>> {
    let mark = facts.search.as_ref()?.title_mark.as_ref()?;
    let marks =
        roster.sessions().filter_map(|(_, other)| other.facts.search.as_ref()?.title_mark.as_ref());
    let mut showing = titles.iter().filter(|(_, title)| bears(&title.text, mark));
    match (showing.next(), showing.next()) {
        (Some((pane, title)), None)
            if marks.filter(|mark| bears(&title.text, mark)).count() == 1 =>
        {
            Some(Some(pane.clone()))
        }
        (None, _) if matches!(&facts.pane, Some(Pane::Tmux { server, .. }) if !server.is_running()) => {
            Some(None)
        }
        // Its terminal may just not have been read yet.
        (None, _)
            if !titles.keys().any(|read| {
                facts.pane.as_ref().is_some_and(|pane| pane.terminal() == read.terminal())
            }) =>
        {
            None
        }
        _ => Some(None),
    }
}

/// The mark must end where a name does, or "Fix tests" would be found in "Fix tests in parser".
fn bears(title: &str, mark: &str) -> bool {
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
            vec![Event::Asked(Dialog { request, tool: None, subagent: None })]
        }
        _ => Vec::new(),
    }
}
