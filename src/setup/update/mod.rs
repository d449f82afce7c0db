//! Getting a newer headsup in the way that this one was installed.

pub mod source;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use semver::Version;
use serde::Deserialize;
use tempfile::TempDir;

use super::{COMMAND_DEADLINE, Console};
use crate::platform::command;
use crate::platform::files::{self, Stamp};
use crate::platform::paths::{Paths, this_program};

const FETCH_DEADLINE: Duration = Duration::from_secs(300);
/// The same script that installs a release, so that one piece of code downloads and checks one.
const INSTALLER: &str = include_str!("../../../packaging/install.sh");

enum Route {
    /// The address of the releases.
    Archive(String),
    /// A package manager's commands. It checks its own downloads.
    Commands(Vec<Vec<String>>),
    Source,
}

/// What the npm package's launcher leaves beside the programs.
#[derive(Deserialize)]
struct NpmRecord {
    update: Vec<Vec<String>>,
}

/// `binstall/crates-v1.json` is a series of these.
#[derive(Deserialize)]
struct BinstallRecord {
    name: String,
}

impl Route {
    fn of(bin: &Path) -> Self {
        let read = |path: PathBuf| files::read_text(&path).ok();
        let chosen = std::env::var("HEADSUP_RELEASES").ok().filter(|address| !address.is_empty());
        let binstalled = read(bin.with_file_name("binstall/crates-v1.json")).unwrap_or_default();
        let mut binstalled = serde_json::Deserializer::from_str(&binstalled).into_iter();
        let homebrew = bin.ancestors().nth(3).filter(|prefix| {
            bin.ends_with("opt/headsup/bin") && prefix.join("Cellar/headsup").is_dir()
        });
        if let Some(prefix) = homebrew {
            let brew = prefix.join("bin/brew").to_string_lossy().into_owned();
            Self::Commands(vec![vec![brew, "upgrade".into(), "headsup".into()]])
        } else if let Some(NpmRecord { update }) = files::read_json(&bin.join(".headsup-npm")) {
            Self::Commands(update)
        } else if let Some(recorded) = read(bin.join(".headsup-releases")) {
            Self::Archive(chosen.unwrap_or(recorded.trim().into()))
        } else if binstalled.any(|it| it.is_ok_and(|it: BinstallRecord| it.name == "headsup")) {
            // binstall takes the same archives, but does not check their checksums.
            Self::Archive(
                chosen.unwrap_or(concat!(env!("CARGO_PKG_REPOSITORY"), "/releases").into()),
            )
        } else {
            Self::Source
        }
    }
}

/// Returns whether the programs were replaced.
pub async fn replace_programs(paths: &Paths, console: &mut dyn Console) -> Result<bool> {
    let bin = bin_dir()?;
    match Route::of(&bin) {
        Route::Archive(releases) => download(&releases, &bin, console).await,
        Route::Commands(commands) => run_package_manager(&commands, &bin),
        Route::Source => source::rebuild(paths, console).await,
    }
}

async fn download(releases: &str, bin: &Path, console: &mut dyn Console) -> Result<bool> {
    let staging = staging_dir(bin)?;
    let installer = async |option: &str| {
        let mut shell = command::new("sh", ["-c", INSTALLER, "install.sh", option]);
        shell.env("HEADSUP_RELEASES", releases).env("HEADSUP_PREFIX", staging.path());
        command::stdout(shell, FETCH_DEADLINE).await.context("the installed version stays")
    };
    let latest = Version::parse(installer("--latest-version").await?.trim())?;
    if latest <= Version::parse(env!("CARGO_PKG_VERSION"))? {
        return Ok(false);
    }
    installer("--programs-only").await?;
    swap_in(staging.path(), bin, console).await?;
    Ok(true)
}

fn run_package_manager(commands: &[Vec<String>], bin: &Path) -> Result<bool> {
    ensure!(
        !commands.is_empty(),
        "update headsup with the package manager that installed it, then run `headsup install`"
    );
    let before = Stamp::of(&bin.join("headsup"));
    for (program, arguments) in commands.iter().filter_map(|words| words.split_first()) {
        // With its output showing and no deadline, as when the user runs it.
        let status = command::new(program, arguments).stdin(Stdio::null()).status();
        let status = status.with_context(|| format!("cannot run {program}"))?;
        ensure!(status.success(), "{program} failed, so the installed version stays");
    }
    Ok(Stamp::of(&bin.join("headsup")) != before)
}

fn bin_dir() -> Result<PathBuf> {
    Ok(this_program()?.parent().context("headsup is in no folder")?.to_owned())
}

/// Inside `bin`, so that a rename moves a program into place.
fn staging_dir(bin: &Path) -> Result<TempDir> {
    let dir = tempfile::Builder::new().prefix(".headsup-update-").tempdir_in(bin);
    dir.with_context(|| format!("cannot write in {}", bin.display()))
}

/// Moves the programs from `staging/bin` to `bin`, once one of them has run.
async fn swap_in(staging: &Path, bin: &Path, console: &mut dyn Console) -> Result<()> {
    let new = staging.join("bin");
    let version = command::new(new.join("headsup"), ["--version"]);
    let version = command::stdout(version, COMMAND_DEADLINE).await;
    let version = version.context("the new version does not run, so the installed one stays")?;
    let mut names: Vec<_> =
        fs::read_dir(&new)?.map(|entry| Ok(entry?.file_name())).collect::<Result<_>>()?;
    // The daemon restarts when `headsup` changes, so that goes last.
    names.sort_by_key(|name| name == OsStr::new("headsup"));
    for name in names {
        fs::rename(new.join(&name), bin.join(&name))?;
    }
    console.step(&format!("install {}", version.trim()));
    Ok(())
}
