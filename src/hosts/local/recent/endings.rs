//! Tells a loss from a closed tab. Agents report both alike, so the rest of the terminal decides.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::record::{EndedSession, Ending};

/// A shutdown ends its programs within this time of each other.
pub const LONGEST_LOSS: TimeDelta = TimeDelta::seconds(30);

/// What has become of one terminal, a moment after some of its sessions have ended.
pub struct Aftermath {
    /// It has quit, or the machine has started again.
    pub is_gone: bool,
    /// A session that ran beside them is still running.
    pub has_survivor: bool,
}

/// Marks the lost ones among the `sessions` of one terminal, none of which the user has left.
pub fn mark_lost(sessions: &mut [EndedSession], aftermath: &Aftermath) {
    let Some(last) = sessions.iter().map(|session| session.ended_at).max() else { return };
    let together = sessions.iter_mut().filter(|it| last - it.ended_at <= LONGEST_LOSS);
    let together = Vec::from_iter(together);
    let tab = |(index, session): (usize, &&mut EndedSession)| match &session.placement {
        Some(placement) => Ok((placement.window.clone(), placement.tab)),
        None => Err(session.pane.clone().ok_or(index)),
    };
    let tabs: BTreeSet<_> = together.iter().enumerate().map(tab).collect();
    if aftermath.is_gone || (!aftermath.has_survivor && tabs.len() > 1) {
        together.into_iter().for_each(|session| session.ending = Ending::Lost);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Time;
    use crate::terminals::plan::Placement;

    /// Takes the second at which each ended, and its tab. Returns an `L` for each loss.
    fn judged(ended: &[(i64, u32)], is_gone: bool, has_survivor: bool) -> String {
        let session = |&(second, tab): &(i64, u32)| EndedSession {
            ended_at: Time::UNIX_EPOCH + TimeDelta::seconds(second),
            placement: Some(Placement { tab, ..Placement::default() }),
            ..EndedSession::default()
        };
        let mut sessions: Vec<_> = ended.iter().map(session).collect();
        mark_lost(&mut sessions, &Aftermath { is_gone, has_survivor });
        sessions.iter().map(|it| if it.ending == Ending::Lost { 'L' } else { '-' }).collect()
    }

    #[test]
    fn a_loss_takes_the_terminal_or_every_session_of_several_tabs() {
        assert_eq!(judged(&[(0, 1)], true, false), "L");
        assert_eq!(judged(&[(0, 1), (1, 2)], false, false), "LL");
        assert_eq!(judged(&[(0, 1), (600, 2), (603, 3)], true, false), "-LL");
    }

    #[test]
    fn closed_tabs_are_no_loss() {
        assert_eq!(judged(&[(0, 1)], false, false), "-");
        assert_eq!(judged(&[(0, 1), (0, 1)], false, false), "--");
        assert_eq!(judged(&[(0, 1), (0, 2)], false, true), "--");
        assert_eq!(judged(&[(0, 1), (600, 2)], false, false), "--");
    }
}
