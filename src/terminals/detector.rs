//! How a terminal is recognised from a process's environment. The hook links all that a
//! [`Detector`] points to, so it is kept apart from `Terminal`.

use std::path::PathBuf;

use crate::domain::PaneId;

pub struct Detector {
    pub sign: Sign,
    /// Those that `pane` reads.
    pub variables: &'static [&'static str],
    pub pane: fn(&Environment<'_>) -> Option<PaneId>,
}

/// What shows that a terminal is the nearest one. Its other variables do not, since a terminal or
/// an editor that is started from a shell inherits that shell's. The strongest sign comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// This variable is set. Under a multiplexer, the others name where its server first started.
    Multiplexer(&'static str),
    /// `TERM` has this value.
    Term(&'static str),
    /// `TERM_PROGRAM` has this value.
    Program(&'static str),
    None,
}

pub struct Environment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    pub tty: &'a dyn Fn() -> Option<PathBuf>,
}

impl Environment<'_> {
    pub fn get(&self, name: &str) -> Option<String> {
        (self.variable)(name).filter(|value| !value.is_empty())
    }

    pub fn number(&self, name: &str) -> Option<String> {
        self.get(name).filter(|value| value.parse::<u64>().is_ok())
    }

    pub fn shows(&self, sign: &Sign) -> bool {
        match *sign {
            Sign::Multiplexer(name) => self.get(name).is_some(),
            Sign::Term(value) => self.get("TERM").as_deref() == Some(value),
            Sign::Program(value) => self.get("TERM_PROGRAM").as_deref() == Some(value),
            Sign::None => false,
        }
    }
}
