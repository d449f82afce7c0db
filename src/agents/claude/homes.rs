//! Claude Code's config folders. Each stands for one login, and a user may run several.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::platform::paths::{Paths, env_path};
use crate::platform::stored::Stored;

pub const VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// Up to this many, a folder that is missing is kept, since its disk may only be unmounted.
const MAX_WITH_MISSING: usize = 16;

/// The folder that `claude` would use if it were started from here.
pub fn current(paths: &Paths) -> PathBuf {
    env_path(VARIABLE).map_or_else(|| default(paths), |dir| paths.expand(&dir))
}

pub fn default(paths: &Paths) -> PathBuf {
    paths.home.join(".claude")
}

/// The usual folder, the current one, and every one that a hook or `install` has shown us.
pub fn known(paths: &Paths) -> BTreeSet<PathBuf> {
    let mut homes = Remembered::load(&paths.state_dir).unwrap_or_default().homes;
    homes.extend(BackupList::load(&paths.state_dir).unwrap_or_default().homes);
    homes.extend([default(paths), current(paths)]);
    homes
}

pub fn remember(paths: &Paths, home: PathBuf) -> Result<()> {
    let mut remembered = Remembered::load(&paths.state_dir)?;
    if !remembered.homes.contains(&home) {
        if remembered.homes.len() >= MAX_WITH_MISSING {
            remembered.homes.retain(|home| home.exists());
        }
        remembered.homes.insert(home);
        remembered.save(&paths.state_dir)?;
    }
    Ok(())
}

/// Makes the two lists agree. `recorded` gives the folders that the ledger has calls of, which
/// stand in when the list is damaged and has no second yet.
pub fn repair_lists(paths: &Paths, recorded: impl FnOnce() -> Result<Vec<PathBuf>>) -> Result<()> {
    let dir = &paths.state_dir;
    let first = Remembered::load(dir)?.homes;
    let second = BackupList::load(dir)?.homes;
    let mut homes: BTreeSet<_> = first.union(&second).cloned().collect();
    if homes.is_empty() && paths.state(Remembered::FILE).exists() {
        homes.extend(recorded()?);
    }
    if homes.len() > MAX_WITH_MISSING {
        homes.retain(|home| home.exists());
    }
    if homes != second {
        BackupList { homes: homes.clone() }.save(dir)?;
    }
    // One at a time, since a hook may be adding another.
    homes.difference(&first).try_for_each(|home| remember(paths, home.clone()))
}

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    homes: BTreeSet<PathBuf>,
}

impl Stored for Remembered {
    const FILE: &'static str = "claude-homes.json";
    const VERSION: u32 = 1;
}

/// Reports count only the folders that are known, so the list has a copy that stays with the ledger.
#[derive(Default, Serialize, Deserialize)]
struct BackupList {
    homes: BTreeSet<PathBuf>,
}

impl Stored for BackupList {
    const FILE: &'static str = "ledger.homes.json";
    const VERSION: u32 = 1;
}

#[test]
fn throwaway_folders_do_not_pile_up() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path().to_owned();
    let paths = Paths::all_in(&dir);
    remember(&paths, dir.clone()).unwrap();
    (0..50).for_each(|n| remember(&paths, dir.join(n.to_string())).unwrap());
    let homes = Remembered::load(&dir).unwrap().homes;
    assert!(homes.len() <= MAX_WITH_MISSING && homes.contains(&dir), "{homes:?}");
}
