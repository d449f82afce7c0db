//! What each pane's program has set as its title.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::TimeDelta;

use crate::domain::{PaneId, State, Time};

const QUICKLY: Duration = Duration::from_millis(700);
const SLOWLY: Duration = Duration::from_secs(5);
/// A TUI may show a session's mark a little after that session's latest event.
const SEARCH_TIME: TimeDelta = TimeDelta::seconds(5);

pub type Titles = BTreeMap<PaneId, Title>;

#[derive(Clone, Debug, PartialEq)]
pub struct Title {
    pub text: String,
    /// When the read began.
    pub read_at: Time,
}

/// What one session needs titles for.
pub struct TitleNeed {
    pub has_pane: bool,
    /// Its pane is found by its title.
    pub is_searched_for: bool,
    pub title_tells_state: bool,
}

impl TitleNeed {
    /// Titles are polled, since an agent that animates its own would fire a tmux hook each frame.
    pub fn poll_interval(&self, state: State, time_in_state: TimeDelta) -> Option<Duration> {
        let is_readable = self.has_pane && self.title_tells_state;
        match state {
            State::NeedsInput if is_readable => Some(QUICKLY),
            _ if self.is_searched_for && !self.has_pane && time_in_state < SEARCH_TIME => {
                Some(QUICKLY)
            }
            State::Working if is_readable => Some(SLOWLY),
            _ => self.is_searched_for.then_some(SLOWLY),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_are_read_only_while_they_can_tell_something() {
        for (has_pane, is_searched_for, state, seconds, expected) in [
            (true, false, State::NeedsInput, 9, Some(QUICKLY)),
            (true, false, State::Working, 0, Some(SLOWLY)),
            (true, false, State::Done, 0, None),
            (false, true, State::Done, 1, Some(QUICKLY)),
            (false, true, State::Done, 9, Some(SLOWLY)),
        ] {
            let need = TitleNeed { has_pane, is_searched_for, title_tells_state: true };
            assert_eq!(need.poll_interval(state, TimeDelta::seconds(seconds)), expected);
        }
    }
}
