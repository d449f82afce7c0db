//! What a session does, and what its tab should then show. It owes nothing to `src/session`.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The agent exits, and another starts in its pane.
    Relaunch,
    Clear,
    Prompt,
    StartTool,
    Ask,
    FinishTool,
    Finish,
    Fail,
    /// Esc, which fires no hook.
    Interrupt,
}

use Step::*;

impl Step {
    pub fn state(self) -> &'static str {
        match self {
            Relaunch | Clear => "idle",
            Prompt | StartTool | FinishTool => "working",
            Ask => "needs_input",
            Finish | Interrupt => "done",
            Fail => "error",
        }
    }

    pub fn begins_a_wait(self) -> bool {
        matches!(self, Ask | Finish | Fail | Interrupt)
    }

    pub fn next(self, rng: &mut Rng) -> Self {
        let choices: &[(Self, usize)] = match self {
            Prompt | FinishTool => &[(StartTool, 10), (Finish, 6), (Fail, 2), (Interrupt, 1)],
            StartTool => &[(FinishTool, 6), (Ask, 3), (Interrupt, 1)],
            Ask => &[(FinishTool, 1)],
            Relaunch | Clear | Finish | Fail | Interrupt => {
                &[(Prompt, 18), (Clear, 1), (Relaunch, 1)]
            }
        };
        let lots = choices.iter().flat_map(|&(step, weight)| std::iter::repeat_n(step, weight));
        rng.choice(lots.collect::<Vec<_>>()).unwrap()
    }

    /// One that tells the state by itself, whatever was lost before it.
    pub fn next_that_decides(self, rng: &mut Rng) -> Self {
        match self {
            Prompt | StartTool | Ask | FinishTool => rng.choice([Finish, Fail]).unwrap(),
            Relaunch | Clear | Finish | Fail | Interrupt => Prompt,
        }
    }
}

/// As the run's settings have them, so that each state has its own.
pub const COLORS: [(&str, &str); 5] = [
    ("idle", "111111"),
    ("working", "222222"),
    ("needs_input", "333333"),
    ("done", "444444"),
    ("error", "555555"),
];
