//! Building a newer headsup from the source that `cargo install` recorded for this one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml_edit::DocumentMut;

use super::{FETCH_DEADLINE, bin_dir, staging_dir, swap_in};
use crate::platform::command;
use crate::platform::files::Stamp;
use crate::platform::paths::Paths;
use crate::setup::Console;
use crate::setup::manifest::Manifest;

#[derive(Debug, PartialEq)]
enum Source {
    Folder(PathBuf),
    Git { url: String, branch: Option<String>, revision: String },
    Registry,
}

impl Source {
    /// From the `.crates.toml` that cargo keeps above `bin`.
    fn installed(bin: &Path) -> Result<Self> {
        let record = fs::read_to_string(bin.with_file_name(".crates.toml")).unwrap_or_default();
        let record: DocumentMut = record.parse()?;
        let packages = record.get("v1").and_then(|packages| packages.as_table_like());
        let ours = packages
            .and_then(|packages| packages.iter().find(|(id, _)| id.starts_with("headsup ")));
        ours.and_then(|(id, _)| Self::parse(id))
            .context("nothing records where this headsup came from; run a release's install.sh, or run ./setup.sh in a checkout")
    }

    /// `headsup 0.1.0 (git+https://host/repo?branch=main#revision)`.
    fn parse(package_id: &str) -> Option<Self> {
        let (kind, address) = package_id.split_once('(')?.1.strip_suffix(')')?.split_once('+')?;
        let mut url = url::Url::parse(address).ok()?;
        Some(match kind {
            "path" => Self::Folder(url.to_file_path().ok()?),
            "git" => {
                let branch = url
                    .query_pairs()
                    .find(|(name, _)| name == "branch")
                    .map(|(_, value)| value.into_owned());
                let revision = url.fragment()?.to_owned();
                url.set_query(None);
                url.set_fragment(None);
                Self::Git { url: url.into(), branch, revision }
            }
            _ => Self::Registry,
        })
    }
}

/// The user can pull a checkout without rebuilding, so its commit is noted once for each build.
pub async fn installed_revision(manifest: &Manifest) -> Option<(u64, String)> {
    let checked_out = async || match Source::installed(&bin_dir().ok()?).ok()? {
        Source::Folder(dir) => git(&dir, &["rev-parse", "HEAD"]).await.ok(),
        _ => None,
    };
    let revision = match recorded_revision(manifest) {
        Some(revision) => revision,
        None => checked_out().await?,
    };
    Some((this_build()?, revision))
}

fn recorded_revision(manifest: &Manifest) -> Option<String> {
    let noted = manifest.source_revision.clone().filter(|(build, _)| Some(*build) == this_build());
    noted.map(|(_, revision)| revision).or_else(|| {
        match Source::installed(&bin_dir().ok()?).ok()? {
            Source::Git { revision, .. } => Some(revision),
            _ => None,
        }
    })
}

fn this_build() -> Option<u64> {
    Some(Stamp::of(&std::env::current_exe().ok()?)?.inode)
}

/// Returns whether the programs were replaced. Nothing is, until all are built and one has run.
pub(super) async fn rebuild(paths: &Paths, console: &mut dyn Console) -> Result<bool> {
    let bin = bin_dir()?;
    let source = Source::installed(&bin)?;
    let staging = staging_dir(&bin)?;
    let mut cargo = command::new("cargo", ["install", "--locked", "--root"]);
    cargo.arg(staging.path());

    let checkout = match &source {
        Source::Folder(dir) => {
            ensure!(
                dir.exists(),
                "headsup was installed from {}, which is gone; clone it again and run ./setup.sh",
                dir.display()
            );
            if git(dir, &["rev-parse", "@{upstream}"]).await.is_ok() {
                git(dir, &["pull", "--ff-only"]).await?;
            }
            cargo.arg("--path").arg(dir);
            Some(dir.clone())
        }
        Source::Git { url, branch, .. } => {
            let branch: Vec<&str> = branch.iter().flat_map(|name| ["--branch", name]).collect();
            git(
                staging.path(),
                &[&["clone", "--bare"], &branch[..], &["--", url, "history"]].concat(),
            )
            .await?;
            cargo.args(["--git", url]).args(branch);
            Some(staging.path().join("history"))
        }
        Source::Registry => None,
    };
    if !matches!(source, Source::Folder(_)) {
        cargo.arg("headsup");
    }

    let mut manifest = Manifest::read(&paths.state_dir)?;
    let new_revision = match &checkout {
        Some(checkout) => git(checkout, &["rev-parse", "HEAD"]).await.ok(),
        None => None,
    };
    // With nothing on record, nothing shows that this build is current.
    if let (Some(checkout), Some(old), Some(new)) =
        (checkout, recorded_revision(&manifest), &new_revision)
    {
        let has_edits = git(&checkout, &["status", "--porcelain", "-uno"])
            .await
            .is_ok_and(|edits| !edits.is_empty());
        if *new == old && !has_edits {
            return Ok(false);
        }
        let changes =
            git(&checkout, &["log", "--reverse", "--format=%h %s", &format!("{old}..{new}")]).await;
        changes.unwrap_or_default().lines().for_each(|change| console.step(change));
    }

    // With its output showing and no deadline: a build takes minutes.
    if !cargo.status().context("cannot run cargo; get it from https://rustup.rs")?.success() {
        bail!("the build failed, so the installed version stays");
    }
    swap_in(staging.path(), &bin, console).await?;
    let build = Stamp::of(&bin.join("headsup")).map(|stamp| stamp.inode);
    manifest.source_revision = build.zip(new_revision);
    manifest.write(&paths.state_dir)?;
    Ok(true)
}

async fn git(dir: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = command::new("git", arguments);
    git.current_dir(dir);
    Ok(command::stdout(git, FETCH_DEADLINE).await?.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargos_package_ids_name_the_source() {
        let git = Source::Git {
            url: "https://host/repo".into(),
            branch: Some("next".into()),
            revision: "abc".into(),
        };
        for (id, source) in [
            (
                "headsup 0.1.0 (path+file:///src/my%20(old)%20code)",
                Source::Folder("/src/my (old) code".into()),
            ),
            ("headsup 0.1.0 (git+https://host/repo?branch=next#abc)", git),
            ("headsup 0.1.0 (registry+https://host/index)", Source::Registry),
        ] {
            assert_eq!(Source::parse(id), Some(source));
        }
    }
}
