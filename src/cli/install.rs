//! `headsup install`, `uninstall` and `update`.

use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::output::{GOOD, Out, WARNING};
use crate::daemon::instance;
use crate::domain::text::plain;
use crate::platform::paths::{Paths, sibling_program};
use crate::setup::manifest::Manifest;
use crate::setup::service::Manager;
use crate::setup::{self, Console, Run};
use crate::terminals::tmux;

#[derive(clap::Args)]
pub struct InstallArgs {
    /// Accept every offer without asking
    #[arg(long, short)]
    yes: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Use no launchd or systemd service; hooks start the daemon when they need it
    #[arg(long)]
    no_service: bool,
    /// Write hooks that also suit other machines, such as a container that mounts your settings
    #[arg(long)]
    shared: bool,
}

#[derive(clap::Args)]
pub struct UninstallArgs {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Also delete the settings, the usage history and the list of ended sessions
    #[arg(long)]
    purge: bool,
}

/// Its writes ignore errors: a closed pipe must not stop an install half way.
struct Terminal<'a> {
    out: &'a mut Out,
    yes: bool,
    steps: usize,
}

impl Console for Terminal<'_> {
    fn step(&mut self, text: &str) {
        self.steps += 1;
        let _ = writeln!(self.out, "{GOOD}•{GOOD:#} {}", plain(text));
    }

    fn warn(&mut self, text: &str) {
        let _ = writeln!(self.out, "{WARNING}!{WARNING:#} {}", plain(text));
    }

    fn confirm(&mut self, question: &str) -> bool {
        if self.yes || !io::stdin().is_terminal() {
            return self.yes;
        }
        let _ = write!(self.out, "{question} [y/N] ").and_then(|()| self.out.flush());
        let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    }
}

pub async fn install(args: InstallArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    let mut console = Terminal { out, yes: args.yes, steps: 0 };
    let mut run = Run { paths, console: &mut console, dry_run: args.dry_run, shared: args.shared };
    setup::install(&mut run, !args.no_service).await?;
    let closing = match console.steps {
        0 => "headsup is already installed; nothing changed.",
        _ if args.dry_run => "That was a dry run; nothing changed.",
        _ => {
            "Installed. Running sessions pick up the hooks within seconds; `headsup diagnose` tests this tab."
        }
    };
    Ok(writeln!(out, "{closing}")?)
}

pub async fn uninstall(args: UninstallArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    let mut console = Terminal { out, yes: args.yes, steps: 0 };
    let question = if args.purge {
        "Remove headsup, with its settings, usage history and list of ended sessions?"
    } else {
        "Remove headsup's hooks, skills and service?"
    };
    ensure!(
        console.confirm(question),
        "nothing was removed; pass --yes to go ahead without being asked"
    );
    if instance::holder(paths).is_none() {
        super::resync::clear_without_daemon(paths).await?;
    }
    // Read before uninstall deletes the list. Undone after it, when no daemon can set them up again.
    let initialized = tmux::initialized_servers(&paths.state_dir)?;
    setup::uninstall(
        &mut Run { paths, console: &mut console, dry_run: false, shared: false },
        args.purge,
    )
    .await?;
    super::tmux::undo_init(initialized).await;
    let kept = if args.purge {
        ""
    } else {
        " Your settings, usage history and list of ended sessions are kept."
    };
    let programs = paths.abbreviate(&sibling_program("headsup*")?);
    Ok(writeln!(out, "Uninstalled.{kept} The programs are still at {programs}.")?)
}

pub async fn update(paths: &Paths, out: &mut Out) -> Result<()> {
    let program = sibling_program("headsup")?;
    let mut console = Terminal { out, yes: false, steps: 0 };
    let was_replaced = setup::update::replace_programs(paths, &mut console).await?;
    // The new version knows its own hooks and skills.
    let has_service = Manager::installed(paths).is_some();
    let install: &[&str] = if has_service { &["install"] } else { &["install", "--no-service"] };
    let commands = if was_replaced {
        vec![install, &["restart"]]
    } else {
        writeln!(out, "headsup is up to date.")?;
        // A package manager may have brought this version, and runs no `install`.
        let is_in_use =
            !Manifest::read(&paths.state_dir)?.homes.is_empty() && !paths.stopped_marker().exists();
        if is_in_use { vec![install] } else { Vec::new() }
    };
    for arguments in commands {
        let status = Command::new(&program).args(arguments).stdin(Stdio::null()).status()?;
        let name = arguments[0];
        ensure!(status.success(), "the programs are up to date, but `headsup {name}` failed");
    }
    Ok(())
}
