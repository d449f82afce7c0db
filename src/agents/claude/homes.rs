//! Claude Code's config folders. Each stands for one login, and a user may run several.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::platform::paths::{Paths, env_path};
use crate::platform::stored::Stored;

/// Beyond this many, those that are gone are taken for scripts' throwaways, not for an absent disk.
const USUAL_MOST: usize = 16;

/// The folder that `claude` would use if it were started from here.
pub fn current(paths: &Paths) -> PathBuf {
    env_path("CLAUDE_CONFIG_DIR").map_or_else(|| default(paths), |dir| paths.expand(&dir))
}

pub fn default(paths: &Paths) -> PathBuf {
    paths.home.join(".claude")
}

/// The usual folder, the current one, and every one that a hook or `install` has shown us.
pub fn known(paths: &Paths) -> BTreeSet<PathBuf> {
    let mut homes = Remembered::load(&paths.state_dir).unwrap_or_default().homes;
    homes.extend([default(paths), current(paths)]);
    homes
}

pub fn remember(paths: &Paths, home: PathBuf) -> Result<()> {
    let mut remembered = Remembered::load(&paths.state_dir)?;
    if !remembered.homes.contains(&home) {
        if remembered.homes.len() >= USUAL_MOST {
            remembered.homes.retain(|home| home.exists());
        }
        remembered.homes.insert(home);
        remembered.save(&paths.state_dir)?;
    }
    Ok(())
}

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    homes: BTreeSet<PathBuf>,
}

impl Stored for Remembered {
    const FILE: &'static str = "claude-homes.json";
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
    assert!(homes.len() <= USUAL_MOST && homes.contains(&dir), "{homes:?}");
}
