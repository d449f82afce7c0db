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
pub enum Sign {
    /// This variable is set. Under a multiplexer, the others name where its server first started.
    Multiplexer(&'static str),
    /// `TERM` has this value.
    Term(&'static str),
    /// `TERM_PROGRAM` has this value.
    Program(&'static str),
    /// This variable is set, by a terminal that sets neither of those two.
    Variable(&'static str),
    None,
}

impl Sign {
    pub fn rank(&self) -> u8 {
        match self {
            Self::Multiplexer(_) => 0,
            Self::Term(_) => 1,
            Self::Program(_) => 2,
            Self::Variable(_) => 3,
            Self::None => 4,
        }
    }
}

/// How `TERM` starts in the terminals that take a title, and ignore a sequence they do not know.
const MODERN_TERMS: &str = "xterm alacritty foot gnome vte konsole rxvt st- wezterm rio contour \
                            iterm nsterm putty mintty ms-terminal screen tmux";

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

    /// `None` if `TERM` is not set.
    pub fn takes_sequences(&self) -> Option<bool> {
        let term = self.get("TERM")?.to_ascii_lowercase();
        Some(MODERN_TERMS.split(' ').any(|start| term.starts_with(start)))
    }

    /// A pane that goes by its tty, so that no inherited variable can make it another.
    pub fn tty_pane(&self, terminal: &'static str) -> Option<PaneId> {
        Some(PaneId::local(terminal, None, (self.tty)()?.to_str()?))
    }

    pub fn own_tty(&self, terminal: &'static str, sign: &Sign) -> Option<PaneId> {
        self.shows(sign).then(|| self.tty_pane(terminal))?
    }

    pub fn shows(&self, sign: &Sign) -> bool {
        match *sign {
            Sign::Multiplexer(name) | Sign::Variable(name) => self.get(name).is_some(),
            Sign::Term(value) => self.get("TERM").as_deref() == Some(value),
            Sign::Program(value) => self.get("TERM_PROGRAM").as_deref() == Some(value),
            Sign::None => false,
        }
    }
}
