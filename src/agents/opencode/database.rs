//! The calls and prompts in opencode's database. Versions 1 and 2 keep different tables, and may
//! share a file and messages.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, Row};
use serde::Deserialize;

use super::NAME;
use crate::agents::loose::{Count, Loose, Lossy};
use crate::platform::database::{has_table, open_theirs};
use crate::usage::calendar::{self, MINUTE};
use crate::usage::call::{Call, CallId, Counts, Millis, Origin};
use crate::usage::scan::{Format, Found, Place, Prompt, has_extension};

/// Each version's query for the messages after a row or changed since a time.
/// No index has that time, and only recent rows still change, so no others are looked at.
/// A fork copies messages under new ids, with their old times. Version 1 does not mark a fork, but
/// only a copy can be older than its session.
const VERSIONS: [&str; 2] = [
    "SELECT m.rowid, m.time_updated, m.time_created, m.id, m.data, NULL, NULL,
            m.session_id, s.parent_id, s.directory, s.permission,
            m.time_created < s.time_created
     FROM message m LEFT JOIN session s ON s.id = m.session_id
     WHERE m.rowid > min(?1, (SELECT max(rowid) FROM message)) - 5000
       AND (m.rowid > ?1 OR m.time_updated >= ?2)",
    "SELECT m.rowid, m.time_updated, m.time_created, m.id, m.data, m.type, s.agent,
            m.session_id, s.parent_id, s.directory, s.permission,
            s.fork_session_id IS NOT NULL AND m.time_created < s.time_created
     FROM session_message m LEFT JOIN session_v2 s ON s.id = m.session_id
     WHERE m.rowid > min(?1, (SELECT max(rowid) FROM session_message)) - 5000
       AND (m.rowid > ?1 OR m.time_updated >= ?2)",
];

/// A message's parts are written after it, and several sessions write at once.
const OVERLAP: Millis = 2 * MINUTE;

/// For each version, the last row and the latest change that have been read.
type Memo = [(i64, Millis); 2];

/// A message of either version, or a part of one.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireData<'a> {
    role: Loose<'a>,
    r#type: Loose<'a>,
    agent: Loose<'a>,
    text: Option<Lossy<'a>>,
    synthetic: Loose<'a>,
    #[serde(rename = "modelID")]
    model_id: Loose<'a>,
    model: Option<WireModel<'a>>,
    tokens: Option<WireTokens>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireModel<'a> {
    id: Loose<'a>,
}

/// The parts do not overlap.
#[derive(Default, Deserialize)]
#[serde(default)]
struct WireTokens {
    input: Count,
    output: Count,
    reasoning: Count,
    cache: WireCache,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireCache {
    read: Count,
    write: Count,
}

#[derive(Deserialize)]
struct WireRule {
    permission: String,
    action: String,
}

pub const FORMAT: Format = Format::Whole(read);

pub fn format_of(path: &Path) -> Option<&'static Format> {
    let is_named = path.file_name()?.to_str()?.starts_with("opencode") && has_extension(path, "db");
    is_named.then_some(&FORMAT)
}

fn read(place: Place, found: &mut Found) -> Result<String> {
    let db = open_theirs(place.path)?;
    let mut memo: Memo = serde_json::from_str(place.memo).unwrap_or_default();
    let present = [has_table(&db, "message")?, has_table(&db, "session_v2")?];
    ensure!(
        present.contains(&true),
        "its format is unknown: it has no message or session_v2 table"
    );
    for (version, (last_row, latest)) in memo.iter_mut().enumerate().filter(|(n, _)| present[*n]) {
        let mut select = db.prepare(VERSIONS[version])?;
        let mut rows = select.query((*last_row, *latest - OVERLAP))?;
        while let Some(row) = rows.next()? {
            (*last_row, *latest) =
                (row.get::<_, i64>(0)?.max(*last_row), row.get::<_, i64>(1)?.max(*latest));
            read_message(&db, version, row, found)?;
        }
        *latest = calendar::now().min(*latest);
    }
    Ok(serde_json::to_string(&memo)?)
}

fn read_message(db: &Connection, version: usize, row: &Row, found: &mut Found) -> Result<()> {
    let text = |column| row.get_ref(column).ok().and_then(|value| value.as_str().ok());
    let (Some(name), Some(data)) = (text(3), data(row, 4)) else { return Ok(()) };
    let id = CallId::new(NAME, name);
    let at = row.get(2)?;
    let parent = text(8);
    if row.get::<_, Option<bool>>(11)? == Some(true) {
        found.miscounts.push((id, at));
        return Ok(());
    }
    match (text(5).or(data.role.text()), data.tokens) {
        (Some("user"), _) if parent.is_none() && !text(10).is_some_and(is_headless) => {
            let typed = match data.text {
                Some(Lossy(text)) => Some(text.into_owned()).filter(|_| !data.synthetic.is_true()),
                None if text(5).is_none() => typed_parts(db, name)?,
                None => None,
            };
            let is_plan = data.agent.text().or(text(6)) == Some("plan");
            found.prompts.extend(typed.map(|text| Prompt { is_plan, ..Prompt::new(id, at, text) }));
        }
        (Some("assistant"), Some(WireTokens { input, output, reasoning, cache })) => {
            let counts = Counts {
                input: input.0,
                output: output.0 + reasoning.0,
                cache_read: cache.read.0,
                cache_write_5m: cache.write.0,
                ..Counts::default()
            };
            let root = parent.map(|parent| root_of(db, version, parent)).transpose()?;
            let origin =
                Origin::new(NAME, root.as_deref().or(text(7)).unwrap_or_default(), text(9));
            let model = data.model_id.text().or(data.model.as_ref().and_then(|it| it.id.text()));
            found.calls.extend(Call::plain(id, at, origin, model, counts));
        }
        _ => {}
    }
    Ok(())
}

/// A subagent may start subagents of its own.
fn root_of(db: &Connection, version: usize, session: &str) -> Result<String> {
    let table = ["session", "session_v2"][version];
    let mut select = db.prepare_cached(&format!(
        "WITH RECURSIVE above(id, depth) AS (SELECT ?, 0 UNION ALL
             SELECT parent_id, depth + 1 FROM above JOIN {table} USING (id)
             WHERE parent_id IS NOT NULL AND depth < 50)
         SELECT id FROM above ORDER BY depth DESC LIMIT 1"
    ))?;
    Ok(select.query_one([session], |row| row.get(0))?)
}

fn data<'a>(row: &'a Row, column: usize) -> Option<WireData<'a>> {
    serde_json::from_slice(row.get_ref(column).ok()?.as_bytes().ok()?).ok()
}

/// `None` for a compaction or a shell command, which are messages of the user's too.
fn typed_parts(db: &Connection, message: &str) -> Result<Option<String>> {
    let mut select = db.prepare_cached("SELECT data FROM part WHERE message_id = ? ORDER BY id")?;
    let parts = select.query_map([message], |row| {
        let part = data(row, 0).filter(|part| part.r#type.is("text") && !part.synthetic.is_true());
        Ok(part.and_then(|part| Some(part.text?.0.into_owned())))
    })?;
    let texts: Vec<String> = parts.filter_map(Result::transpose).collect::<Result<_, _>>()?;
    Ok((!texts.is_empty()).then(|| texts.join("\n")))
}

/// `opencode run` forbids whatever would need a person.
fn is_headless(permissions: &str) -> bool {
    let rules: Vec<WireRule> = serde_json::from_str(permissions).unwrap_or_default();
    let denies = |name| rules.iter().any(|rule| rule.permission == name && rule.action == "deny");
    denies("question") && denies("plan_enter")
}
