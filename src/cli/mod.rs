//! The `headsup` command: one file for each subcommand.

mod completions;
mod output;
mod sessions;
mod status;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::platform::paths::Paths;
use output::{BAD, Out};

/// Shows which coding agent needs you and how much quota is left
#[derive(Parser)]
#[command(name = "headsup", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the daemon's health and every session
    Status(status::Args),
    /// Run the daemon in the foreground
    Daemon,
    /// Print a completion script for your shell
    Completions(completions::Args),
}

impl Command {
    async fn run(self, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
        match self {
            Self::Status(args) => status::run(args, paths, out).await?,
            Self::Daemon => crate::daemon::run(paths).await?,
            Self::Completions(args) => completions::run(args, out)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        let cause = error.root_cause().downcast_ref::<io::Error>();
        if cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let _ = writeln!(anstream::stderr(), "{BAD}headsup:{BAD:#} {error:#}");
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let paths = Paths::from_env()?;
    // One thread, so that an event goes from hook to terminal without waking another.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(command.run(&paths, &mut anstream::stdout()));
    runtime.shutdown_background();
    result
}
