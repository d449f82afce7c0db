//! `headsup config`.

use std::fs;
use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::output::{self, Out};
use crate::platform::files::{self, if_present};
use crate::platform::paths::Paths;
use crate::settings::{Loaded, TEMPLATE};
use crate::usage::prices::Prices;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the path of the settings file
    Path,
    /// Print the settings file, or the commented defaults if there is none
    Show,
    /// Look for mistakes; exits 1 if there are any
    Check {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Open the settings in $VISUAL or $EDITOR, then check them
    Edit,
}

pub fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let file = paths.config_file();
    match args.action.unwrap_or(Action::Show) {
        Action::Path => Ok(writeln!(out, "{}", file.display())?),
        Action::Show => Ok(out.write_all(&if_present(fs::read(file))?.unwrap_or(TEMPLATE.into()))?),
        Action::Check { json } => check(paths, json, out),
        Action::Edit => {
            if !file.exists() {
                files::replace_theirs(&file, TEMPLATE.as_bytes())?;
            }
            let editor = ["VISUAL", "EDITOR"]
                .into_iter()
                .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
            // As git does it: the variable is shell code, and the path is an argument.
            let script = format!("{} \"$1\"", editor.as_deref().unwrap_or("vi"));
            let status = Command::new("sh")
                .args(["-c", &script, "sh"])
                .arg(file)
                .status()
                .context("cannot start an editor")?;
            ensure!(status.success(), "the editor failed; set EDITOR to one that you have");
            check(paths, false, out)
        }
    }
}

fn check(paths: &Paths, json: bool, out: &mut Out) -> Result<()> {
    let mut problems = Vec::from_iter(Loaded::read(paths).problems().map(ToString::to_string));
    problems.extend(Prices::load(paths).1);
    if json {
        output::json(out, &serde_json::json!({"path": paths.config_file(), "problems": problems}))?;
    } else if problems.is_empty() {
        writeln!(out, "The settings are valid.")?;
    }
    if !problems.is_empty() {
        bail!("{}", problems.join("\n"));
    }
    Ok(())
}
