//! `headsup dashboard`.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use url::{Position, Url};

use super::output::{Out, warn};
use crate::daemon::instance;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::protocol::control::{self, Request};
use crate::settings::Loaded;
use crate::settings::language::Language;
use crate::setup::lifecycle;
use crate::terminals;
use crate::web::{Switch, write_redirect};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    page: PageArgs,
    /// Print a new address that may answer requests; the last such address stops working
    #[arg(long)]
    allow_answers: bool,
    /// Close the port and forget the tokens
    #[arg(long, conflicts_with_all = ["no_open", "port", "lang", "allow_answers"])]
    stop: bool,
}

#[derive(clap::Args)]
pub struct PageArgs {
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// The port to listen on; 0 takes any that is free [default: the setting, or 8766]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    language: LanguageArg,
}

#[derive(clap::Args)]
pub struct LanguageArg {
    /// en or zh [default: HEADSUP_LANG, then HEADROOM_LANG]
    #[arg(long)]
    lang: Option<String>,
}

impl LanguageArg {
    /// A language that headsup does not speak is passed over, with a warning.
    pub fn chosen(&self) -> Option<Language> {
        let named = self.lang.as_deref().and_then(Language::named);
        if let (Some(name), None) = (&self.lang, named) {
            warn(&format!("ignoring --lang {name:?}; use en or zh"));
        }
        named.or_else(Language::from_env)
    }
}

pub async fn run(args: Args, paths: &Paths, out: &mut Out) -> Result<()> {
    if args.stop {
        let was_on = match instance::holder(paths) {
            Some(_) => control::ask(paths, &Request::StopDashboard).await?,
            None => Switch::turn_off(&paths.state_dir)?,
        };
        let outcome = if was_on { "has stopped" } else { "was not on" };
        return Ok(writeln!(out, "The dashboard {outcome}.")?);
    }
    check_exclusions(&Loaded::read(paths))?;
    let PageArgs { no_open, port, language } = args.page;
    let url = switch_on(paths, port, language.chosen(), args.allow_answers).await?;
    present(&url, no_open, paths, out)
}

/// The page shows screens, so it does not open while a mistake may have voided `exclude`.
fn check_exclusions(loaded: &Loaded) -> Result<()> {
    match loaded.error.as_ref().or(loaded.settings.dashboard.misspelt.as_ref()) {
        Some(problem) => bail!("{problem}; mend that first, or the page may show a private pane"),
        None => Ok(()),
    }
}

/// Switches the server on, and prints and opens the address of the page at `route`.
pub async fn show(route: &str, args: PageArgs, paths: &Paths, out: &mut Out) -> Result<()> {
    let url = switch_on(paths, args.port, args.language.chosen(), false).await?;
    present(&url.replacen("/?", &format!("{route}?"), 1), args.no_open, paths, out)
}

fn present(url: &str, no_open: bool, paths: &Paths, out: &mut Out) -> Result<()> {
    writeln!(out, "{url}")?;
    if let Some(public_url) = Loaded::read(paths).settings.dashboard.public_url {
        writeln!(out, "{}", public_url.join(&Url::parse(url)?[Position::BeforePath..])?)?;
    }
    if !no_open && let Err(error) = open_browser(&paths.state_dir, url) {
        warn(&format!("{error}; open the address yourself"));
    }
    Ok(())
}

/// Starts the daemon too, if need be. Returns the dashboard's address.
pub async fn start(paths: &Paths, port: Option<u16>) -> Result<String> {
    switch_on(paths, port, Language::from_env(), false).await
}

async fn switch_on(
    paths: &Paths,
    port: Option<u16>,
    language: Option<Language>,
    allows_answers: bool,
) -> Result<String> {
    lifecycle::start(paths).await?;
    // The settings may have been saved a moment ago, to name another port.
    control::reload(paths).await;
    let tmux = terminals::current_pane().and_then(|pane| pane.server);
    control::ask(paths, &Request::StartDashboard { port, tmux, language, allows_answers }).await
}

/// Opens the page once another process has switched the dashboard on.
pub async fn open_when_on(state_dir: PathBuf) {
    loop {
        if let Ok(Switch { on: Some(address), .. }) = Switch::load(&state_dir) {
            let _ = open_browser(&state_dir, &address.url());
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// Not waited for, since `xdg-open` may become the browser.
fn open_browser(state_dir: &Path, url: &str) -> Result<()> {
    let page = write_redirect(state_dir, url).context("cannot write the state folder")?;
    let mut opener = Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
    opener.arg(page).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    opener.process_group(0).spawn().map(drop).context("found no browser to start")
}
