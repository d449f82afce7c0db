//! `headsup tray`.

use std::io::Write;

use anyhow::Result;

use super::dashboard::LanguageArg;
use super::output::Out;
use crate::platform::paths::Paths;
use crate::tray::{self, instance};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_value = "start")]
    action: Action,
    #[command(flatten)]
    language: LanguageArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Show it, and return
    Start,
    /// Remove it
    Stop,
    /// Say whether it runs
    Status,
    /// Show it from the foreground
    Run,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    let message = match args.action {
        Action::Run => return tray::run(paths, args.language.chosen(), out).await,
        Action::Start => instance::start(paths, args.language.chosen()).await?,
        Action::Stop if instance::stop(paths).await? => "The tray has stopped.".into(),
        Action::Stop => "The tray was not running.".into(),
        Action::Status => match instance::running(paths) {
            Some(pid) => format!("The tray is running (pid {pid})."),
            None => "The tray is not running.".into(),
        },
    };
    Ok(writeln!(out, "{message}")?)
}
