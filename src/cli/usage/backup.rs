//! `headsup usage backup`, `import` and `forget`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::agents::histories::Sources;
use crate::cli::output::{self, Out};
use crate::domain::text::{counted, plain};
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::statusline::shared::Spending;
use crate::usage::ledger::{self, Backup, LedgerHandle};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save the whole history in one file
    Backup { file: PathBuf },
    /// Add the calls of a backup, or of another machine's ledger
    Import { file: PathBuf },
    /// Delete the history
    Forget {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(command: &Command, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    match command {
        Command::Backup { file } => back_up(file, paths, out),
        Command::Import { file } => import(file, paths, out),
        Command::Forget { yes } => forget(*yes, paths, out),
    }
}

fn back_up(file: &Path, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    let ((calls, unread), _) = LedgerHandle::new(&paths.state_dir).with_or_in_memory(|ledger| {
        let ((), unread) = super::catch_up(&Sources::all(paths), ledger, || Ok(()))?;
        Ok((ledger.back_up(file, &paths.state_dir)?, unread))
    })?;
    unread.iter().for_each(|problem| output::warn(&problem.message));
    let name = plain(&file.display().to_string());
    writeln!(out, "Saved {} in {name}.", counted(calls as usize, "call"))?;
    Ok(ExitCode::SUCCESS)
}

fn import(file: &Path, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    let name = plain(&file.display().to_string());
    let backup =
        Backup::open(file, &paths.state_dir).with_context(|| format!("cannot import {name}"))?;
    let imported =
        LedgerHandle::new(&paths.state_dir).with(|ledger| ledger.import_backup(&backup))?;
    writeln!(out, "Added {} from {name}.", counted(imported.calls_added as usize, "call"))?;
    let adopted = Sources::adopt(paths, &backup.0);
    match imported.damage {
        Some(damage) => {
            output::warn(&format!(
                "{name} is damaged, so some of its calls may be missing: {damage}"
            ));
            Ok(ExitCode::FAILURE)
        }
        None => adopted.map(|()| ExitCode::SUCCESS),
    }
}

fn forget(yes: bool, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
    if ledger::stored_files(&paths.state_dir).is_empty() {
        writeln!(
            out,
            "There is no usage history to delete. `headsup recent --clear` deletes the list of ended sessions."
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    if !yes {
        let question = "Delete the record of every call and prompt, and its second copy?";
        ensure!(output::confirm(out, question)?, "nothing was deleted; answer y, or give --yes");
    }
    ledger::forget(&paths.state_dir)?;
    files::remove(&paths.statusline_dir().join(Spending::FILE))?;
    writeln!(
        out,
        "The usage history is deleted. Calls that are still in your agents' own files will be \
         counted again, and your own backups remain. So does the list of ended sessions, which \
         `headsup recent --clear` deletes."
    )?;
    Ok(ExitCode::SUCCESS)
}
