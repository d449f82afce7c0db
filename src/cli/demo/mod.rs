//! `headsup demo`: a private tmux whose scripted sessions go through the real hook and daemon.

mod script;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::signal::unix::{SignalKind, signal};

use super::output::Out;
use crate::platform::paths::{Paths, sibling_program};
use crate::platform::{command, files};
use crate::setup::lifecycle;

/// A tab in its session's colour, with the badge that users can put in their own format.
const TMUX_CONF: &str = r##"
set -g mouse on
set -g status-style 'bg=#1d2330,fg=#c8cdd8'
set -g status-left ''
set -g status-right ' a: answer  Tab: next  q: quit '
set -g status-right-length 50
set -g @claude_status_color '#10131a'
set -g @claude_status_error_color '#10131a'
set -g @tab '#{?@headsup_color,#[bg=#{@headsup_color}],} #{E:@claude_badge_win}#{?@headsup_color,#[fg=#10131a],}#W '
set -g window-status-format '#{E:@tab}'
set -g window-status-current-format '#[bold,underscore]#{E:@tab}'
set -g exit-unattached on
bind -n Tab next-window
bind -n a if-shell -F 1 "run-shell -C '#{@headsup_inbox}'"
bind -n q kill-server
bind -n C-c kill-server
"##;

#[derive(clap::Args)]
pub struct Args {
    /// Show the sessions in your browser too
    #[arg(long)]
    dashboard: bool,
    /// The part that this process plays inside the demo
    #[arg(long, hide = true)]
    part: Option<String>,
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    if let Some(part) = args.part {
        return script::play(&part, args.dashboard, paths, out).await;
    }
    which::which("tmux")
        .context("the demo needs tmux: `brew install tmux`, or your system's package")?;
    ensure!(io::stdin().is_terminal() && io::stdout().is_terminal(), "the demo needs a terminal");

    // Under /tmp, where a socket's path is sure to be short enough.
    let home = tempfile::Builder::new().prefix("headsup-demo-").tempdir_in("/tmp")?;
    let private = Paths {
        home: home.path().into(),
        config_dir: home.path().into(),
        state_dir: home.path().into(),
    };
    files::replace(&private.config_file(), b"notifications.enabled = false\n")?;
    files::replace(&home.path().join("tmux.conf"), TMUX_CONF.as_bytes())?;

    let mut show = tmux(home.path());
    let program = sibling_program("headsup")?;
    for part in script::parts() {
        let opening: &[&str] =
            if part == script::GUIDE { &["new-session"] } else { &[";", "new-window", "-d"] };
        show.args(opening).args(["-n", part]).arg(&program).args(["demo", "--part", part]);
        show.args(args.dashboard.then_some("--dashboard"));
    }
    if args.dashboard {
        tokio::spawn(super::dashboard::open_when_on(private.state_dir.clone()));
    }
    let (mut hangup, mut terminate) =
        (signal(SignalKind::hangup())?, signal(SignalKind::terminate())?);
    let mut client = tokio::process::Command::from(show).spawn()?;
    tokio::select! { _ = client.wait() => {}, _ = hangup.recv() => {}, _ = terminate.recv() => {} }

    let mut end = tmux(home.path());
    end.arg("kill-server");
    let _ = command::output(end, Duration::from_secs(3)).await;
    lifecycle::stop(&private).await.map(drop)
}

/// With a home of its own, so that the demo neither reads nor changes anything of the user's.
fn tmux(home: &Path) -> Command {
    let is_kept = |name: &str| {
        ["PATH", "LANG", "TZ", "COLORTERM"].contains(&name)
            || name.starts_with("TERM")
            || name.starts_with("LC_")
    };
    let mut tmux = Command::new("tmux");
    tmux.env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept)));
    tmux.env("HOME", home).env("HEADSUP_HOME", home).current_dir(home);
    tmux.arg("-u").arg("-f").arg(home.join("tmux.conf")).arg("-S").arg(home.join("tmux"));
    tmux
}
