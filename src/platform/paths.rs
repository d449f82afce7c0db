//! Where headsup keeps things.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result};

#[derive(Clone, Debug)]
pub struct Paths {
    pub home: PathBuf,
    pub config_dir: PathBuf,
    /// Depends on no `XDG_*` variable, because hooks and a service see different ones.
    pub state_dir: PathBuf,
}

/// A path from the environment. Empty counts as unset, as it does in the shell's `${X:-…}`.
pub fn env_path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Creates a folder, with its parents, that only this user can enter.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Opens a file in `dir`. The folder is made only if that fails, since it is nearly always there.
pub fn in_private_dir<T>(dir: &Path, open: impl Fn() -> io::Result<T>) -> io::Result<T> {
    open().or_else(|_| create_private_dir(dir).and_then(|()| open()))
}

/// One of headsup's programs, which are installed side by side.
pub fn sibling_program(name: &str) -> io::Result<PathBuf> {
    Ok(this_program()?.with_file_name(name))
}

/// A path to this program that will lead to its next version too.
pub fn this_program() -> io::Result<PathBuf> {
    let started_as = env::current_exe()?;
    // macOS gives the link that was run. Linux gives a path that is gone once the file is replaced.
    let path = started_as.canonicalize().unwrap_or(started_as);
    Ok(through_homebrew_link(&path).unwrap_or(path))
}

/// Homebrew deletes `Cellar/NAME/VERSION` at an upgrade, and points `opt/NAME` at the new one.
fn through_homebrew_link(program: &Path) -> Option<PathBuf> {
    let version = program.ancestors().nth(2)?;
    let formula = version.parent()?;
    let prefix = formula.parent().filter(|cellar| cellar.ends_with("Cellar"))?.parent()?;
    Some(prefix.join("opt").join(formula.file_name()?).join(program.strip_prefix(version).ok()?))
}

impl Paths {
    #[cfg(test)]
    pub fn all_in(dir: &Path) -> Self {
        Self { home: dir.into(), config_dir: dir.into(), state_dir: dir.into() }
    }

    pub fn from_env() -> Result<Self> {
        let home = env::home_dir().context("cannot find your home folder; set HOME")?;
        let (config_dir, state_dir) = match env_path("HEADSUP_HOME") {
            Some(dir) => {
                let dir = std::path::absolute(dir)?;
                (dir.clone(), dir)
            }
            None => (xdg_config_home(&home).join("headsup"), home.join(".local/state/headsup")),
        };
        Ok(Self { home, config_dir, state_dir })
    }

    pub fn xdg_config_home(&self) -> PathBuf {
        xdg_config_home(&self.home)
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_dir.join("config.toml")
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.state_dir.join(name)
    }

    pub fn journal_dir(&self) -> PathBuf {
        self.state("journal")
    }

    pub fn statusline_dir(&self) -> PathBuf {
        self.state("statusline")
    }

    pub fn wake_pipe(&self) -> PathBuf {
        self.state("wake")
    }

    pub fn control_socket(&self) -> PathBuf {
        self.state("control")
    }

    pub fn inbox_socket(&self) -> PathBuf {
        self.state("inbox")
    }

    pub fn log_file(&self) -> PathBuf {
        self.state("headsup.log")
    }

    /// Present from `headsup stop` until `start` or `install`.
    pub fn stopped_marker(&self) -> PathBuf {
        self.state("stopped")
    }

    /// Present while a service, rather than the hooks, starts the daemon.
    pub fn service_marker(&self) -> PathBuf {
        self.state("service")
    }

    /// Not `headsup-notifier.app`, which is the original's.
    pub fn notifier_app(&self) -> PathBuf {
        self.home.join("Library/Application Support/headsup/headsup.app")
    }

    pub fn disabled_switch(&self) -> PathBuf {
        self.home.join(".claude/hooks/.disabled")
    }

    pub fn debug_switch(&self) -> PathBuf {
        self.home.join(".claude/hooks/.debug")
    }

    /// `path` with a leading `~` made into the home folder.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }

    /// `path` as people write it, with `~` for the home folder.
    pub fn abbreviate(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) => Path::new("~").join(rest).display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }
}

fn xdg_config_home(home: &Path) -> PathBuf {
    env_path("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"))
}
