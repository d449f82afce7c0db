//! The `headsup` command: one file for each subcommand.

mod agents;
mod budget;
mod colors;
mod completions;
mod config;
mod dashboard;
mod demo;
mod diagnose;
mod emit;
mod explain;
mod feed;
mod focus;
mod host;
mod inbox;
mod install;
mod label;
mod lifecycle;
mod new_tab;
mod next;
mod notifications;
mod output;
mod probe;
mod recent;
mod restore;
mod resync;
mod send;
mod serve;
mod sessions;
mod shell_init;
mod status;
mod statusline;
mod tmux;
mod top;
mod tray;
mod usage;
mod watch;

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
    /// List what waits for you: each command, question, plan, error or reply
    Inbox(inbox::ListArgs),
    /// Answer a request from `inbox`
    Answer(inbox::AnswerArgs),
    /// Submit a prompt to a session that is waiting for one
    Send(send::Args),
    /// Print a session's last reply
    Read(inbox::ReadArgs),
    /// Bring back the sessions that a reboot, a crash or the terminal's quitting has ended
    Restore(restore::Args),
    /// List or search the sessions that have ended in the last 30 days
    Recent(recent::Args),
    /// Bring back one session from `recent`
    Resume(restore::resume::Args),
    /// Show quotas, tokens and cost
    Usage(usage::Args),
    /// Show your own points left today, for fun
    Budget(budget::Args),
    /// List the agents: whose history is readable, their hooks, and prompts a day
    Agents(agents::Args),
    /// Browse the sessions by urgency, and jump to one
    Top,
    /// Go to the session that needs you most; again for the next
    Next,
    /// Print each change of state as it happens
    Watch(watch::WatchArgs),
    /// Wait until a session reaches a state
    Wait(watch::WaitArgs),
    /// Report a script's own state
    Emit(emit::Args),
    /// Go to a session's pane
    Focus(focus::Args),
    /// Open a live view of every pane in your browser
    Dashboard(dashboard::Args),
    /// Open the card with your own daily budget in your browser
    Card(dashboard::PageArgs),
    /// Show the sessions, quotas and budget in the menu bar or tray
    Tray(tray::TrayArgs),
    /// Float a small orb above your windows, with the count of sessions that need you
    Orb(tray::Args),
    /// Follow the sessions of other machines
    Host(host::Args),
    /// Name this pane
    Label(label::Args),
    /// Show or change the tab colours
    #[command(alias = "colours")]
    Colors(colors::Args),
    /// Show, change or test the notification for a long wait
    Notifications(notifications::Args),
    /// Find, show, check or edit the settings
    Config(config::Args),
    /// Preview or configure the status line
    Statusline(statusline::Args),
    /// Watch scripted sessions in a private tmux; needs no agent or account
    Demo(demo::Args),
    /// Test every link from the hook to this tab
    Diagnose(diagnose::Args),
    /// Show why a session is in its state
    Explain(explain::Args),
    /// Repaint every pane, even with the daemon down
    Resync,
    /// Wire the hooks, and set up the skills, the notifier and the service
    Install(install::InstallArgs),
    /// The tmux plugin
    Tmux(tmux::Args),
    /// Print what makes a shell report its commands
    ShellInit(shell_init::Args),
    /// Undo all that `install` did
    Uninstall(install::UninstallArgs),
    /// Update from the source that headsup was installed from
    Update,
    /// Start the daemon
    Start,
    /// Stop the daemon, and keep hooks from starting it again
    Stop,
    /// Restart the daemon
    Restart,
    /// Undo `disable`
    Enable,
    /// Switch off all colours and notifications
    Disable,
    /// Serve a machine that follows this one; it runs this itself
    Serve(serve::Args),
    /// Run the daemon in the foreground
    Daemon,
    /// Ask git on behalf of a status line, which starts this itself
    #[command(hide = true)]
    Survey { session_dir: std::path::PathBuf },
    /// Print a completion script for your shell
    Completions(completions::Args),
}

impl Command {
    async fn run(self, paths: &Paths, out: &mut Out) -> Result<ExitCode> {
        match self {
            Self::Status(args) => status::run(args, paths, out).await?,
            Self::Inbox(args) => inbox::list(args, paths, out).await?,
            Self::Answer(args) => inbox::answer(args, paths).await?,
            Self::Send(args) => send::run(args, paths).await?,
            Self::Read(args) => inbox::read(args, paths, out).await?,
            Self::Restore(args) => return restore::run(args, paths, out).await,
            Self::Recent(args) => recent::run(args, paths, out).await?,
            Self::Resume(args) => restore::resume::run(args, paths, out).await?,
            Self::Top => top::run(paths, out).await?,
            Self::Next => next::run(paths, out).await?,
            Self::Watch(args) => watch::watch(args, paths, out).await?,
            Self::Wait(args) => return watch::wait(args, paths, out).await,
            Self::Emit(args) => emit::run(args, paths)?,
            Self::Tmux(args) => tmux::run(args, paths).await?,
            Self::ShellInit(args) => shell_init::run(args, out)?,
            Self::Focus(args) => focus::run(args, paths, out).await?,
            Self::Dashboard(args) => dashboard::run(args, paths, out).await?,
            Self::Card(args) => dashboard::show("/card", args, paths, out).await?,
            Self::Tray(args) => tray::tray(args, paths, out).await?,
            Self::Orb(args) => tray::orb(args, paths, out).await?,
            Self::Host(args) => host::run(args, paths, out).await?,
            Self::Serve(args) => serve::run(args, paths).await?,
            Self::Label(args) => label::run(args, paths, out).await?,
            Self::Colors(args) => colors::run(args, paths, out).await?,
            Self::Notifications(args) => notifications::run(args, paths, out).await?,
            Self::Config(args) => config::run(args, paths, out)?,
            Self::Statusline(args) => statusline::run(args, paths, out)?,
            Self::Demo(args) => demo::run(args, paths, out).await?,
            Self::Diagnose(args) => return diagnose::run(args, paths, out).await,
            Self::Explain(args) => explain::run(args, paths, out).await?,
            Self::Resync => resync::run(paths, out).await?,
            Self::Install(args) => install::install(args, paths, out).await?,
            Self::Uninstall(args) => install::uninstall(args, paths, out).await?,
            Self::Update => install::update(paths, out).await?,
            Self::Start => lifecycle::start(paths, out).await?,
            Self::Stop => lifecycle::stop(paths, out).await?,
            Self::Restart => lifecycle::restart(paths, out).await?,
            Self::Enable => lifecycle::enable(paths, out).await?,
            Self::Disable => lifecycle::disable(paths, out).await?,
            Self::Survey { session_dir } => {
                crate::statusline::survey::run(paths, &session_dir).await?
            }
            Self::Daemon => crate::daemon::run(paths).await?,
            Self::Usage(args) => return usage::run(args, paths, out).await,
            Self::Budget(args) => budget::run(args, paths, out)?,
            Self::Agents(args) => agents::run(args, paths, out)?,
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
    crate::platform::database::skip_memory_statistics();
    // One thread, so that an event goes from hook to terminal without waking another.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(command.run(&paths, &mut anstream::stdout()));
    runtime.shutdown_background();
    result
}
