//! The short name by which every surface shows a session, and commands take it.
//!
//! It is the session's label alone if no other has that label. Otherwise it is `label@suffix`, with
//! the first suffix that no other shares: the branch, the parent folder, the agent, or a number.
//! Sessions are indexed by the names that they could have, so a change touches only a few.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Role, SessionInfo};
use crate::agents::Decoder;
use crate::agents::plain::Script;
use crate::domain::text::plain;

/// An agent keeps its name when a shell, a script or a headless run comes and goes in its folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    High,
    Low,
}

#[derive(Debug)]
struct Candidates {
    priority: Priority,
    label: String,
    /// Not a name. Sessions that have the same are in one folder, so on one branch too.
    folder: String,
    by_folder: Vec<String>,
    by_agent: String,
    number: u32,
}

impl Candidates {
    fn numbered(&self) -> String {
        format!("{}@{}", self.label, self.number)
    }

    fn index_keys(&self) -> Vec<(String, Priority)> {
        let texts = [&self.label, &self.folder, &self.by_agent].into_iter().chain(&self.by_folder);
        let keys = texts.map(|text| (text.to_lowercase(), self.priority));
        // It has no name to fall back on after this one, so no other session may take it.
        keys.chain([(self.numbered().to_lowercase(), Priority::High)]).collect()
    }
}

/// `K` identifies a session.
#[derive(Debug)]
pub struct Names<K> {
    sessions: BTreeMap<K, Candidates>,
    /// The sessions that could have each name, in lower case.
    index: BTreeMap<(String, Priority), BTreeSet<K>>,
    /// The numbers in use with each label, in lower case.
    numbers: BTreeSet<(String, u32)>,
    maybe_renamed: BTreeSet<K>,
}

impl<K> Default for Names<K> {
    fn default() -> Self {
        let (sessions, index, numbers, maybe_renamed) = Default::default();
        Self { sessions, index, numbers, maybe_renamed }
    }
}

impl<K: Copy + Ord> Names<K> {
    /// Adds or updates a session, and returns its number. It keeps `number` if that is free.
    pub fn set(&mut self, key: K, label: String, info: &SessionInfo, number: Option<u32>) -> u32 {
        self.remove(key);
        let lower = label.to_lowercase();
        let taken = self.numbers.range((lower.clone(), 0)..=(lower.clone(), u32::MAX));
        let next = taken.map(|it| it.1.saturating_add(1)).next_back().unwrap_or(1);
        let number = number.filter(|&it| !self.numbers.contains(&(lower.clone(), it)));
        let number = number.unwrap_or(next);
        self.numbers.insert((lower, number));

        let dir = info.project_dir();
        let parent = dir.parent().and_then(Path::file_name).map(|it| plain(&it.to_string_lossy()));
        let suffixes = info.description.project_branch.iter().chain(&parent);
        let is_agent = info.role == Role::Attended && info.agent != Script.name();
        let candidates = Candidates {
            priority: if is_agent { Priority::High } else { Priority::Low },
            folder: format!("{label}\0{}", dir.display()),
            by_folder: suffixes.map(|suffix| format!("{label}@{suffix}")).collect(),
            by_agent: format!("{label}@{}", plain(&info.agent)),
            label,
            number,
        };
        for index_key in candidates.index_keys() {
            self.note_change_of(&index_key.0);
            self.index.entry(index_key).or_default().insert(key);
        }
        self.sessions.insert(key, candidates);
        number
    }

    pub fn remove(&mut self, key: K) {
        let Some(candidates) = self.sessions.remove(&key) else { return };
        self.numbers.remove(&(candidates.label.to_lowercase(), candidates.number));
        for index_key in candidates.index_keys() {
            if self.index.get_mut(&index_key).is_some_and(|it| it.remove(&key) && it.is_empty()) {
                self.index.remove(&index_key);
            }
            self.note_change_of(&index_key.0);
        }
    }

    pub fn name(&self, key: K) -> Option<String> {
        let own = self.sessions.get(&key)?;
        let is_free = |text: &&String| {
            let rivals = [Priority::High, own.priority].map(|it| (text.to_lowercase(), it));
            rivals.iter().filter_map(|it| self.index.get(it)).flatten().all(|other| *other == key)
        };
        let by_folder = own.by_folder.iter().filter(|_| is_free(&&own.folder));
        let mut shortest_first = [&own.label].into_iter().chain(by_folder).chain([&own.by_agent]);
        Some(shortest_first.find(is_free).cloned().unwrap_or_else(|| own.numbered()))
    }

    /// The sessions whose names may have changed because others came, went or changed.
    pub fn take_maybe_renamed(&mut self) -> BTreeSet<K> {
        std::mem::take(&mut self.maybe_renamed)
    }

    /// A name that two other sessions share is free for neither, before the change or after it.
    fn note_change_of(&mut self, text: &str) {
        for priority in [Priority::High, Priority::Low] {
            let holders = self.index.get(&(text.to_owned(), priority));
            self.maybe_renamed.extend(holders.filter(|it| it.len() == 1).into_iter().flatten());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// `text` is a folder, a branch or `-`, and an agent.
    fn set(names: &mut Names<usize>, key: usize, text: &str) {
        let [dir, branch, agent] = Vec::from_iter(text.split(' '))[..] else { panic!("{text}") };
        let role = if agent == "shell" { Role::Shell } else { Role::Attended };
        let mut info =
            SessionInfo { agent: agent.into(), role, cwd: dir.into(), ..SessionInfo::default() };
        info.description.project_branch = (branch != "-").then(|| branch.into());
        names.set(key, info.project(), &info, None);
    }

    fn all(names: &Names<usize>) -> BTreeMap<usize, String> {
        names.sessions.keys().map(|&key| (key, names.name(key).unwrap())).collect()
    }

    #[test]
    fn a_name_has_the_least_that_tells_it_apart() {
        for (sessions, expected) in [
            ("/a/shop main x, /a/api main x", "shop api"),
            ("/a/shop main x, /b/shop fix x", "shop@main shop@fix"),
            ("/a/shop main x, /b/Shop main x", "shop@a Shop@b"),
            ("/a/shop main x, /a/shop - y", "shop@x shop@y"),
            ("/a/shop main x, /a/shop - x, /b/shop fix x", "shop@1 shop@2 shop@fix"),
            ("/a/shop main x, /a/shop - shell", "shop shop@shell"),
            ("/a/shop main x, /a/shop - script", "shop shop@script"),
        ] {
            let mut names = Names::default();
            sessions.split(", ").enumerate().for_each(|(key, it)| set(&mut names, key, it));
            assert_eq!(Vec::from_iter(all(&names).into_values()).join(" "), expected);
        }
    }

    #[test]
    fn one_more_namesake_among_many_touches_no_other() {
        let mut names = Names::default();
        (0..100).for_each(|key| set(&mut names, key, "/a/shop main x"));
        names.take_maybe_renamed();
        set(&mut names, 100, "/a/shop main x");
        names.remove(0);
        assert_eq!(names.take_maybe_renamed(), BTreeSet::new());
        assert_eq!(names.name(1).unwrap(), "shop@2");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn names_are_unique_and_every_change_is_reported(
            steps in prop::collection::vec(
                (0..6usize, prop::option::of("/[ax1]/[sS](@[ax12])? [-ax12] (x|a|shell)")),
                1..30,
            ),
        ) {
            let mut names = Names::default();
            for (key, session) in steps {
                let before = all(&names);
                match session {
                    Some(text) => set(&mut names, key, &text),
                    None => names.remove(key),
                }
                let after = all(&names);
                let distinct = BTreeSet::from_iter(after.values().map(|it| it.to_lowercase()));
                prop_assert_eq!(distinct.len(), after.len(), "{:?}", after);
                let reported = names.take_maybe_renamed();
                for (other, name) in after.iter().filter(|it| *it.0 != key) {
                    prop_assert!(before[other] == *name || reported.contains(other));
                }
            }
        }
    }
}
