//! `headsup tray` and `headsup orb`.

use std::io::Write;

use anyhow::Result;

use super::dashboard::LanguageArg;
use super::output::Out;
use crate::platform::paths::Paths;
use crate::settings::{DesktopMode, Loaded};
use crate::tray::{self, instance};

#[derive(clap::Args)]
pub struct TrayArgs {
    #[command(flatten)]
    args: Args,
    /// tray or orb [default: HEADROOM_DESKTOP_MODE, then the setting tray.mode]
    #[arg(long)]
    mode: Option<DesktopMode>,
}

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

pub async fn tray(TrayArgs { args, mode }: TrayArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    let usual = Loaded::read(paths).settings.tray.chosen_mode();
    // A plain `tray stop` also undoes `tray --mode orb`.
    let mut modes = [usual].into_iter().chain(DesktopMode::ALL.iter().copied());
    let running = matches!(args.action, Action::Stop | Action::Status)
        .then(|| modes.find(|mode| instance::running(paths, *mode).is_some()));
    run(args, mode.or(running.flatten()).unwrap_or(usual), paths, out).await
}

pub async fn orb(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    run(args, DesktopMode::Orb, paths, out).await
}

async fn run(args: Args, mode: DesktopMode, paths: &Paths, out: &mut Out) -> Result<()> {
    let name = mode.name();
    let message = match args.action {
        Action::Run => return tray::run(paths, mode, args.language.chosen(), out).await,
        Action::Start => instance::start(paths, mode, args.language.chosen()).await?,
        Action::Stop if instance::stop(paths, mode).await? => format!("The {name} has stopped."),
        Action::Stop => format!("The {name} was not running."),
        Action::Status => match instance::running(paths, mode) {
            Some(pid) => format!("The {name} is running (pid {pid})."),
            None => format!("The {name} is not running."),
        },
    };
    Ok(writeln!(out, "{message}")?)
}
