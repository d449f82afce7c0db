//! The five states that a tab can show.

/// What reports show in place of a state, while a session's host does not answer.
pub const UNREACHABLE: &str = "unreachable";

/// What a session looks like to its user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum State {
    /// The prompt is ready for input, and there is no new output.
    #[default]
    Idle,
    /// A turn or a background agent runs.
    Working,
    /// A dialog blocks.
    NeedsInput,
    /// The turn is over.
    Done,
    /// The turn failed, or hit a limit.
    Error,
}

impl State {
    pub const ALL: [Self; 5] =
        [Self::Idle, Self::Working, Self::NeedsInput, Self::Done, Self::Error];

    /// The name in settings, JSON and stored files.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.name() == name)
    }

    /// Whether the agent has stopped for its user.
    pub fn is_wait(self) -> bool {
        matches!(self, Self::NeedsInput | Self::Done | Self::Error)
    }

    pub fn urgency(self, seen: bool) -> Urgency {
        Urgency(match self {
            Self::NeedsInput => 5,
            Self::Error => 4,
            Self::Done if !seen => 3,
            Self::Working => 2,
            Self::Done => 1,
            Self::Idle => 0,
        })
    }
}

/// The greater one wins a tab, and comes first in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Urgency(u8);

impl Urgency {
    /// Outranks every true state, for a test flash.
    pub const PROBE: Self = Self(u8::MAX);
}
