//! The state of the daemon's connection, what follows from it for each pane, and when to retry.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{NAME, Refusal};
use crate::domain::PaneId;
use crate::platform::clock;
use crate::protocol::report::Connection;
use crate::terminals::ssh;
use crate::terminals::tty::Route;

/// Trying a socket that nobody listens on costs nothing and disturbs nobody.
const CONNECT_INTERVAL: Duration = Duration::from_secs(1);
/// First and longest delays after a connection breaks, and after one is refused.
const AFTER_A_BREAK: (Duration, Duration) = (Duration::from_millis(10), Duration::from_secs(4));
const AFTER_A_REFUSAL: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(600));
/// A connection that lasts this long starts the back-off afresh.
const STABLE_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    Connecting,
    Connected {
        /// Sessions, and tmux clients' ttys, that this iTerm2 does not have.
        unknown: BTreeSet<String>,
    },
    Down(Refusal),
}

impl Link {
    /// Why the API cannot paint this pane, if that is what would.
    pub fn fallback_reason(&self, pane: &PaneId) -> Option<String> {
        match (&*pane.terminal, self) {
            (ssh::NAME, _) => Some("the session is over ssh".into()),
            (NAME, Self::Down(refusal)) => Some(refusal.cause()),
            (NAME, Self::Connected { unknown }) if unknown.contains(&pane.id) => {
                Some("iTerm2 does not know this pane".into())
            }
            _ => None,
        }
    }

    /// For a pane that takes escape sequences.
    pub fn route(&self, pane: &PaneId) -> Route {
        match self {
            _ if pane.terminal != NAME || self.fallback_reason(pane).is_some() => Route::Tty,
            Self::Connecting => Route::Undecided,
            _ => Route::Api,
        }
    }

    pub fn report(&self) -> Connection {
        let refusal = if let Self::Down(refusal) = self { Some(refusal) } else { None };
        Connection {
            connected: matches!(self, Self::Connected { .. }),
            problem: refusal.map(Refusal::cause),
            cure: refusal.map(|refusal| refusal.cure().into()),
        }
    }
}

#[derive(Default)]
pub struct BackOff {
    breaks: u32,
    refusals: u32,
}

impl BackOff {
    pub fn connected(&mut self) {
        self.refusals = 0;
    }

    /// When to try again. With no work for it, a closed iTerm2 is left to the next reconcile.
    pub fn refused(&mut self, refusal: &Refusal, has_work: bool) -> Option<Duration> {
        match refusal {
            Refusal::NotListening => has_work.then_some(clock::scaled(CONNECT_INTERVAL)),
            _ if refusal.needs_the_user() => Some(delay(AFTER_A_REFUSAL, &mut self.refusals)),
            _ => Some(delay(AFTER_A_BREAK, &mut self.breaks)),
        }
    }

    /// What to report meanwhile, and when to try again.
    pub fn lost(&mut self, lasted: Duration, why: String) -> (Link, Duration) {
        if lasted > STABLE_AFTER {
            self.breaks = 0;
        }
        let link = match self.breaks {
            0..3 => Link::Connecting,
            _ => Link::Down(Refusal::Broken(why)),
        };
        (link, delay(AFTER_A_BREAK, &mut self.breaks))
    }
}

fn delay((first, longest): (Duration, Duration), failures: &mut u32) -> Duration {
    *failures += 1;
    first.saturating_mul(2u32.saturating_pow(*failures - 1)).min(longest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_paint_only_what_the_api_cannot() {
        let connected = Link::Connected { unknown: ["B".into()].into() };
        for (link, terminal, id, route) in [
            (&connected, NAME, "A", Route::Api),
            (&connected, NAME, "B", Route::Tty),
            (&Link::Connecting, NAME, "A", Route::Undecided),
            (&Link::Connecting, "wezterm", "1", Route::Tty),
            (&Link::Down(Refusal::ApiOff), NAME, "A", Route::Tty),
        ] {
            assert_eq!(link.route(&PaneId::local(terminal, None, id)), route, "{link:?} {id}");
        }
    }

    #[test]
    fn only_a_run_of_short_connections_counts_as_down() {
        let mut back_off = BackOff::default();
        for (lasted, is_down, delay) in
            [(0, false, 10), (0, false, 20), (1, false, 40), (0, true, 80), (3, false, 10)]
        {
            let (link, next) = back_off.lost(Duration::from_secs(lasted), String::new());
            assert_eq!((link != Link::Connecting, next.as_millis()), (is_down, delay));
        }
    }
}
