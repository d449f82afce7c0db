//! `[colors]` and `[[projects]]`.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use super::{Color, Settings};
use crate::domain::State;

/// Colours that the user has chosen; the rest keep their defaults.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Colors {
    idle: Option<Color>,
    working: Option<Color>,
    needs_input: Option<Color>,
    done: Option<Color>,
    error: Option<Color>,
}

impl Colors {
    fn chosen(&self, state: State) -> Option<Color> {
        match state {
            State::Idle => self.idle,
            State::Working => self.working,
            State::NeedsInput => self.needs_input,
            State::Done => self.done,
            State::Error => self.error,
        }
    }

    pub fn of(&self, state: State) -> Color {
        self.chosen(state).unwrap_or(Color(match state {
            State::Idle => [0xff, 0xff, 0xff],
            State::Working => [0x3a, 0x82, 0xf5],
            State::NeedsInput | State::Done => [0xe6, 0x7e, 0x22],
            State::Error => [0xe7, 0x4c, 0x3c],
        }))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Project {
    #[serde(alias = "glob")]
    path: PathGlob,
    #[serde(default)]
    colors: Colors,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct PathGlob(GlobMatcher);

impl TryFrom<String> for PathGlob {
    type Error = globset::Error;

    fn try_from(pattern: String) -> Result<Self, globset::Error> {
        // Case is ignored, as it is by the usual macOS file system.
        let glob =
            GlobBuilder::new(pattern.trim_end_matches('/')).case_insensitive(true).build()?;
        Ok(Self(glob.compile_matcher()))
    }
}

impl PartialEq for PathGlob {
    fn eq(&self, other: &Self) -> bool {
        self.0.glob() == other.0.glob()
    }
}

impl PathGlob {
    /// Whether the pattern names `dir` or a folder above it: in full, from `~`, or by name alone.
    fn covers(&self, dir: &Path, home: &Path) -> bool {
        dir.ancestors().any(|dir| {
            self.0.is_match(dir)
                || dir.file_name().is_some_and(|name| self.0.is_match(name))
                || dir
                    .strip_prefix(home)
                    .is_ok_and(|rest| self.0.is_match(Path::new("~").join(rest)))
        })
    }
}

impl Settings {
    /// The colour of `state` for a session in `dir`. The first project that sets it wins.
    pub fn color(&self, state: State, dir: &Path, home: &Path) -> Color {
        // Agents resolve the links in their folder's path, and the home may be one.
        let resolved =
            (!self.projects.is_empty() && !dir.starts_with(home)).then(|| home.canonicalize().ok());
        let home = resolved.as_ref().and_then(Option::as_deref).unwrap_or(home);
        self.projects
            .iter()
            .find_map(|project| {
                project.colors.chosen(state).filter(|_| project.path.covers(dir, home))
            })
            .unwrap_or_else(|| self.colors.of(state))
    }

    /// Every colour that headsup might paint.
    pub fn palette(&self) -> Vec<Color> {
        let of_state = |state| {
            let by_project =
                self.projects.iter().filter_map(move |project| project.colors.chosen(state));
            by_project.chain([self.colors.of(state)])
        };
        State::ALL.into_iter().flat_map(of_state).collect()
    }
}
