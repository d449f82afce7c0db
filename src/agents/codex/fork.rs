//! A fork or a subagent may open with copies of its parent's lines, which must not count again.

use serde::{Deserialize, Serialize};

use crate::usage::call::Millis;

/// Copies are written at once. That is all there is to go by when they have new times and the
/// parent's rollout is gone.
const MAX_COPY_TIME: Millis = 1000;
/// After this, a line that the parent has too is the user's own, such as "continue".
const MAX_MATCHED_COPY_TIME: Millis = 10_000;

/// A hash of what a prompt's or a running total's line says, without its time.
pub type Fingerprint = u64;

#[derive(Serialize, Deserialize)]
pub struct Fork {
    pub parent: Option<String>,
    at: Millis,
    copies: Copies,
    /// The fingerprints in the parent's rollout, once it has been looked for.
    #[serde(skip)]
    originals: Option<Option<Vec<Fingerprint>>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Copies {
    /// They have matched the parent's lines up to this one.
    MatchedUpTo(usize),
    KeepTheirTimes,
    Ended,
}

impl Fork {
    pub fn new(parent: Option<&str>, at: Millis) -> Self {
        let parent = parent.map(str::to_owned);
        Self { parent, at, copies: Copies::MatchedUpTo(0), originals: None }
    }

    /// Whether a line of this time could be a copy, going by the clock alone.
    pub fn is_just_made(&self, at: Millis) -> bool {
        at < self.at + MAX_COPY_TIME
    }

    /// To be asked of each prompt and running total in turn. `read` gives a thread's fingerprints.
    pub fn is_copy(
        &mut self,
        at: Millis,
        line: Fingerprint,
        read: impl FnOnce(&str) -> Option<Vec<Fingerprint>>,
    ) -> bool {
        self.copies = match self.copies {
            Copies::Ended => Copies::Ended,
            _ if at < self.at => Copies::KeepTheirTimes,
            Copies::KeepTheirTimes => Copies::Ended,
            Copies::MatchedUpTo(_) if at >= self.at + MAX_MATCHED_COPY_TIME => Copies::Ended,
            Copies::MatchedUpTo(next) => {
                match self.originals.get_or_insert_with(|| read(self.parent.as_deref()?)) {
                    // A subagent may be given only the last turns.
                    Some(originals) => (originals.iter().skip(next).position(|&it| it == line))
                        .map_or(Copies::Ended, |skipped| Copies::MatchedUpTo(next + skipped + 1)),
                    None if at < self.at + MAX_COPY_TIME => Copies::MatchedUpTo(next),
                    None => Copies::Ended,
                }
            }
        };
        !matches!(self.copies, Copies::Ended)
    }
}
