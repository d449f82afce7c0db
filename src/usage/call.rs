//! One API call, and the rules that decide whether two lines of history are the same call.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use crate::domain::Counts;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

/// Who made a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub agent: String,
    pub session: String,
    /// The agent's own name for the project.
    pub project: String,
    /// The project's folder, where the history tells it.
    pub directory: Option<String>,
}

impl Origin {
    /// The project is named as Claude Code would name it, so that agents share one.
    pub fn new(agent: &str, session: &str, directory: Option<&str>) -> Self {
        Self {
            agent: agent.into(),
            session: session.into(),
            project: directory.map_or(agent.into(), project_name),
            directory: directory.map(str::to_owned),
        }
    }
}

/// A folder's path with a dash for all but letters and digits.
pub fn project_name(directory: &str) -> String {
    let dashed =
        |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    directory.encode_utf16().map(dashed).map(char::from).collect()
}

/// Everything besides its counts that a call's price depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tariff {
    pub model: String,
    /// Anthropic's fast mode, or OpenAI's priority tier.
    pub fast: bool,
    pub us_only: bool,
}

/// A hash of the agent's name for a call or prompt. It is stored, so its making must never change.
/// The odds of any collision among a million calls are 3 in 100 million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallId(pub i64);

impl CallId {
    pub fn new(agent: &str, name: &str) -> Self {
        Self(0).and(agent.as_bytes()).and(name.as_bytes())
    }

    pub fn and(self, part: &[u8]) -> Self {
        Self(xxh3_64_with_seed(part, self.0 as u64) as i64)
    }

    pub fn and_counts(self, counts: &Counts) -> Self {
        [counts.input, counts.output, counts.cache_read, counts.cache_write()]
            .iter()
            .fold(self, |id, count| id.and(&count.to_le_bytes()))
    }
}

/// How far a line can be trusted when another has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// Not a side conversation, which may replay its parent's calls with other counts.
    pub main_thread: bool,
    /// The reply had ended, so its counts are final.
    pub finished: bool,
    /// The id came from the vendor. Some relays give every reply the same one.
    pub unique_id: bool,
    /// False for a row from ledger format 1 or 2, which a new reading of its line may correct.
    pub by_current_rules: bool,
}

impl Evidence {
    pub const CERTAIN: Self =
        Self { main_thread: true, finished: true, unique_id: true, by_current_rules: true };
}

/// The ledger holds `O` and `T` as row numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call<O = Arc<Origin>, T = Arc<Tariff>> {
    pub id: CallId,
    pub at: Millis,
    pub origin: O,
    pub tariff: T,
    pub counts: Counts,
    pub evidence: Evidence,
    /// Where the server made several requests for one reply, those after the first. They are part
    /// of `counts`, but each is priced by its own size.
    pub later_requests: Vec<Counts>,
    /// The ids of its lines, which a fork's copies share. Kept only where `id` may not be unique.
    pub lines: Vec<CallId>,
}

impl Call {
    /// A call whose id is its alone. `None` if it has no tokens, as a failed or unfinished one.
    pub fn plain(
        id: CallId,
        at: Millis,
        origin: Origin,
        model: Option<&str>,
        counts: Counts,
    ) -> Option<Self> {
        (counts.tokens() > 0).then(|| Self {
            id,
            at,
            origin: Arc::new(origin),
            tariff: Arc::new(Tariff {
                model: model.unwrap_or("unknown").into(),
                ..Tariff::default()
            }),
            counts,
            evidence: Evidence::CERTAIN,
            later_requests: Vec::new(),
            lines: Vec::new(),
        })
    }
}

impl<O: PartialEq, T> Call<O, T> {
    /// Whether `other` is a different call in spite of having this one's id, going by the counts.
    pub fn differs_by_counts(&self, other: &Self) -> bool {
        self.may_share_its_id()
            && other.may_share_its_id()
            && self.id.and_counts(&self.counts) != self.id.and_counts(&other.counts)
    }

    /// The same, going by the sessions: a relay may number its replies afresh in each. `other` must
    /// have none of this call's lines. Where those are not known, a copy is told by its time.
    pub fn differs_by_session(&self, other: &Self) -> bool {
        !other.lines.is_empty()
            && !self.evidence.unique_id
            && self.origin != other.origin
            && (self.evidence.by_current_rules || self.at != other.at)
    }

    fn may_share_its_id(&self) -> bool {
        self.evidence.finished && !self.evidence.unique_id
    }

    /// Whether `other` may be the start of the next reply that a relay has given the same id.
    pub fn may_precede(&self, other: &Self) -> bool {
        self.may_share_its_id()
            && !other.evidence.finished
            && !other.evidence.unique_id
            && other.counts.prompt() != self.counts.prompt()
    }

    /// Takes in another sighting of this call. Doing so twice changes no count, which is why
    /// history can be read again after a crash.
    pub fn absorb(&mut self, mut other: Self) {
        let takes_counts = other.rank() > self.rank();
        // A fork's copy has the original's time, so a tie leaves the call with who had it first.
        if (!other.evidence.main_thread, other.at) < (!self.evidence.main_thread, self.at) {
            self.origin = other.origin;
        }
        self.at = self.at.min(other.at);
        self.lines.append(&mut other.lines);
        if takes_counts {
            self.counts = other.counts;
            self.later_requests = other.later_requests;
            self.tariff = other.tariff;
            self.evidence = other.evidence;
        }
    }

    fn rank(&self) -> impl Ord + use<O, T> {
        let Evidence { main_thread, finished, unique_id, by_current_rules } = self.evidence;
        let size = (self.counts.tokens(), self.counts.web_searches);
        (main_thread, size, finished, unique_id, by_current_rules, self.later_requests.len())
    }
}

/// Adds a line's call to those of the lines just before it, most of which repeat one another.
pub fn gather(calls: &mut Vec<Call>, call: Call) {
    /// A reply's lines are neighbours, apart from its advisors'. The ledger catches the rest.
    const NEARBY: usize = 4;
    let earlier = calls.iter_mut().rev().take(NEARBY).find(|earlier| earlier.id == call.id);
    let is_same = |earlier: &&mut Call| {
        !earlier.differs_by_counts(&call)
            && !earlier.differs_by_session(&call)
            && !earlier.may_precede(&call)
    };
    match earlier.filter(is_same) {
        Some(earlier) => earlier.absorb(call),
        None => calls.push(call),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn line(at: Millis, session: char, output: i64, main_thread: bool) -> Call<char, ()> {
        let counts = Counts { input: 10, output, ..Counts::default() };
        let evidence = Evidence { main_thread, finished: false, ..Evidence::CERTAIN };
        let (later_requests, lines) = Default::default();
        Call {
            id: CallId(1),
            at,
            origin: session,
            tariff: (),
            counts,
            evidence,
            later_requests,
            lines,
        }
    }

    fn merged(lines: &[Call<char, ()>]) -> Call<char, ()> {
        let mut call = lines[0].clone();
        lines.iter().cloned().for_each(|line| call.absorb(line));
        call
    }

    #[test]
    fn the_largest_count_is_dated_by_the_earliest_line() {
        let lines = [line(2, 'a', 50, true), line(1, 'a', 1, true), line(1, 'b', 50, true)];
        assert_eq!(merged(&lines), line(1, 'a', 50, true));
    }

    #[test]
    fn the_main_thread_beats_a_larger_copy_in_a_side_conversation() {
        let lines = [line(1, 's', 900, false), line(1, 'm', 50, true)];
        assert_eq!(merged(&lines), line(1, 'm', 50, true));
    }

    #[test]
    fn stored_ids_never_change() {
        assert_eq!(CallId::new("claude", "msg_1"), CallId(-6725112851800284457));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn neither_order_nor_repetition_changes_a_call(
            lines in prop::collection::vec((0..9i64, 0..9i64, any::<bool>()), 1..6),
        ) {
            let lines: Vec<_> =
                lines.into_iter().map(|(at, output, main)| line(at, 'a', output, main)).collect();
            let twice: Vec<_> = lines.iter().rev().chain(&lines).cloned().collect();
            prop_assert_eq!(merged(&lines), merged(&twice));
        }
    }
}
