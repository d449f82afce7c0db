//! The sessions that a host offers to restore. Its own `headsup restore` does the work.

use std::time::Duration;

use serde::Deserialize;

use super::command::headsup_command;
use super::connection::{Connection, Problem};
use super::session::{clean, is_word};
use crate::settings::Host;

const LIST_TIMEOUT: Duration = Duration::from_secs(15);
const RESTORE_TIMEOUT: Duration = Duration::from_secs(300);
/// Each may become a tab here.
const MAX_SESSIONS: usize = 50;

/// Its texts are plain, and its id is safe in a command.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Offered {
    pub agent: String,
    pub session_id: String,
    pub name: String,
    pub title: Option<String>,
    pub cwd: String,
    /// After a restore: its pane there, if one was opened.
    pub pane: Option<String>,
}

pub async fn offered(host: &Host) -> Result<Vec<Offered>, Problem> {
    parse(&run(host, &["--dry-run", "--json"], LIST_TIMEOUT).await?)
}

pub async fn restore(host: &Host) -> Result<Vec<Offered>, Problem> {
    parse(&run(host, &["--yes", "--json"], RESTORE_TIMEOUT).await?)
}

pub async fn dismiss(host: &Host) -> Result<(), Problem> {
    run(host, &["--dismiss"], LIST_TIMEOUT).await.map(drop)
}

async fn run(host: &Host, options: &[&str], deadline: Duration) -> Result<Vec<u8>, Problem> {
    let words = headsup_command(host, &[&["restore", "--local"], options].concat());
    let why = "its command does not end in `serve --stdio`; run `headsup restore` there";
    Connection::output_of(host, &words.ok_or_else(|| Problem::new(why))?, deadline).await
}

pub(super) fn parse(printed: &[u8]) -> Result<Vec<Offered>, Problem> {
    #[derive(Deserialize)]
    struct Report {
        sessions: Vec<Offered>,
    }
    // A shell's start-up file may have printed something first.
    let start = memchr::memmem::rfind(printed, b"\n{").unwrap_or(0);
    let report = serde_json::from_slice::<Report>(&printed[start..]);
    let sessions = report.map_err(|_| Problem::new("its list made no sense"))?.sessions;
    let cleaned = |it: Offered| Offered {
        agent: clean(&it.agent),
        name: clean(&it.name),
        title: it.title.as_deref().map(clean),
        cwd: clean(&it.cwd),
        pane: it.pane.as_deref().map(clean),
        session_id: it.session_id,
    };
    let safe = sessions.into_iter().filter(|it| is_word(&it.session_id));
    Ok(safe.take(MAX_SESSIONS).map(cleaned).collect())
}
