//! Version control: the slow facts from git or Jujutsu, joined with the branch.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::platform::command;
use crate::platform::git::{self, Checkout, Head};

const DEADLINE: Duration = Duration::from_secs(20);

/// The file that changes with each of Jujutsu's operations, if `dir` is in one of its workspaces.
pub fn jujutsu_watched_file(dir: &Path) -> Option<PathBuf> {
    let state = git::find_upwards(dir, |dir| Some(dir.join(".jj")).filter(|state| state.is_dir()))?;
    Some(state.join("working_copy/checkout"))
}

/// What only git or Jujutsu itself can tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub is_jujutsu: bool,
    /// The branch, bookmark, commit or change that the rest is true of.
    pub name: String,
    pub is_dirty: bool,
    pub has_conflict: bool,
    pub ahead: u32,
    pub behind: u32,
    pub modified: u32,
    pub added: u32,
    pub deleted: u32,
    pub untracked: u32,
}

impl Status {
    /// Changes nothing in the repository, and takes none of its locks.
    pub async fn ask(dir: &Path, prefers_jujutsu: bool) -> Option<Self> {
        const TEMPLATE: &str = r#"separate("\t", empty, conflict, change_id.shortest(8),
            local_bookmarks.map(|it| it.name()).join(","))"#;
        let run = async |program, args: &[&str]| {
            let mut command = command::new(program, args);
            command.current_dir(dir);
            command::stdout(command, DEADLINE)
                .await
                .inspect_err(|it| tracing::debug!("{it:#}"))
                .ok()
        };
        if prefers_jujutsu && jujutsu_watched_file(dir).is_some() {
            let read_only = ["--ignore-working-copy", "--at-op=@", "--no-pager", "--color=never"];
            let log = [&read_only[..], &["log", "--no-graph", "-r", "@", "-T", TEMPLATE]].concat();
            if let Some(status) = run("jj", &log).await.as_deref().and_then(Self::of_jujutsu) {
                return Some(status);
            }
        }
        Checkout::around(dir)?;
        // A file monitor would be a program of the repository's choosing, left running.
        let read_only = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
        let status = [read_only, ["status", "--porcelain=v2", "--branch"]].concat();
        Some(Self::of_git(&run("git", &status).await?))
    }

    fn of_git(porcelain: &str) -> Self {
        let mut status = Self::default();
        for line in porcelain.lines() {
            let mut words = line.split(' ');
            let mut next = || words.next().unwrap_or_default();
            let count = |word: &str| word.parse().map_or(0, i32::unsigned_abs);
            match (next(), next()) {
                ("#", "branch.oid") => status.name = next().chars().take(7).collect(),
                ("#", "branch.head") => match next() {
                    "(detached)" => {}
                    name => status.name = name.into(),
                },
                ("#", "branch.ab") => {
                    (status.ahead, status.behind) = (count(next()), count(next()))
                }
                ("?", _) => status.untracked += 1,
                ("u", _) => status.has_conflict = true,
                ("1" | "2", change) if change.contains('D') => status.deleted += 1,
                ("1" | "2", change) if change.contains('A') => status.added += 1,
                ("1" | "2", _) => status.modified += 1,
                _ => {}
            }
        }
        let changes = status.modified + status.added + status.deleted + status.untracked;
        Self { is_dirty: changes > 0 || status.has_conflict, ..status }
    }

    fn of_jujutsu(line: &str) -> Option<Self> {
        let mut fields = line.trim().split('\t');
        Some(Self {
            is_jujutsu: true,
            is_dirty: !fields.next()?.parse::<bool>().ok()?,
            has_conflict: fields.next()?.parse().ok()?,
            // The bookmarks if there are any, and else the change.
            name: fields.next_back()?.into(),
            ..Self::default()
        })
    }
}

/// What the segment shows.
pub struct Repo {
    pub status: Status,
    pub is_detached: bool,
    pub worktree: Option<String>,
}

impl Repo {
    /// `status` may be from before a checkout, and is then left out.
    pub fn of(checkout: Option<Checkout>, status: Option<Status>) -> Option<Self> {
        if let Some(status) = status.clone().filter(|status| status.is_jujutsu) {
            return Some(Self { status, is_detached: false, worktree: None });
        }
        let checkout = checkout?;
        let status = match checkout.head.name() {
            Some(name) => (status.filter(|status| status.name == name))
                .unwrap_or_else(|| Status { name: name.into(), ..Status::default() }),
            None => status?,
        };
        let is_detached = matches!(checkout.head, Head::Detached(_));
        Some(Self { status, is_detached, worktree: checkout.worktree() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn facts_from_before_a_checkout_are_left_out() {
        let shown = |head| {
            let checkout = Checkout { head: Head::parse(head), git_dir: "/r/.git".into() };
            let status = Status::of_git("# branch.head old\n# branch.ab +2 -1\n");
            let status = Repo::of(Some(checkout), Some(status)).unwrap().status;
            format!("{} {} {}", status.name, status.ahead, status.behind)
        };
        let heads = ["ref: refs/heads/old\r\n", "ref: refs/heads/a/b", "ref: refs/heads/.invalid"];
        assert_eq!(heads.map(shown), ["old 2 1", "a/b 0 0", "old 2 1"]);
    }

    #[test]
    fn fuzz_git_and_jujutsu_output() {
        let git =
            "# branch.oid 3a82f5c0\n# branch.head main\n# branch.ab +2 -1\n1 .M a\nu UU b\n? c";
        crate::fuzz::text(&[git, "false\ttrue\tkxyz\tmain"], |text| {
            let it = Status::of_git(text);
            let changes = it.modified + it.added + it.deleted + it.untracked;
            assert!(changes as usize <= text.lines().count());
            assert!(Status::of_jujutsu(text).is_none_or(|it| text.contains(&it.name)));
        });
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_changed_file_counts_once(
            lines in prop::collection::vec(r"(\? |[12] [.MADR]{2} )[ -~]{1,12}", 0..9),
        ) {
            let it = Status::of_git(&format!("# branch.head main\n{}", lines.join("\n")));
            prop_assert_eq!((it.modified + it.added + it.deleted + it.untracked) as usize, lines.len());
            prop_assert_eq!((it.is_dirty, it.name.as_str()), (!lines.is_empty(), "main"));
        }

        #[test]
        fn other_text_is_no_commit_and_no_change(text in "[^:\t]{0,39}") {
            prop_assert_eq!(Head::parse(&text), Head::Unknown);
            prop_assert_eq!(Status::of_jujutsu(&text), None);
        }
    }
}
