//! How many sessions are in each state, and how long they have spent in it.

use std::time::{Duration, Instant};

use super::{Role, SessionView};
use crate::domain::State;

pub struct StateCounts {
    /// In the order of `State::ALL`.
    counts: [StateCount; State::ALL.len()],
    /// An `Instant`, so that time asleep is not time spent waiting.
    counted_at: Instant,
}

#[derive(Clone, Copy, Default)]
pub struct StateCount {
    pub sessions: u32,
    attended: u32,
    /// What attended sessions have spent in the state.
    pub time: Duration,
}

impl StateCounts {
    pub fn new(now: Instant) -> Self {
        Self { counts: Default::default(), counted_at: now }
    }

    pub fn count<'a>(&mut self, sessions: impl Iterator<Item = &'a SessionView>, now: Instant) {
        for (state, StateCount { time, .. }) in self.at(now) {
            self.counts[state as usize] = StateCount { time, ..StateCount::default() };
        }
        for session in sessions {
            let count = &mut self.counts[session.state as usize];
            count.sessions += 1;
            count.attended += u32::from(session.info.role == Role::Attended);
        }
        self.counted_at = now;
    }

    pub fn at(&self, now: Instant) -> impl Iterator<Item = (State, StateCount)> + use<> {
        let elapsed = now - self.counted_at;
        let counts =
            self.counts.map(|it| StateCount { time: it.time + elapsed * it.attended, ..it });
        State::ALL.into_iter().zip(counts)
    }
}
