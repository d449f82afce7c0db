//! Counts the prompts of agents that the user declares. They are recounted every time, since a
//! declaration can change and its prompts have no ids.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, NaiveDate};
use globset::GlobBuilder;
use rusqlite::types::ValueRef;
use serde_json::Value;
use serde_json::value::RawValue;
use walkdir::WalkDir;

use super::rules::Week;
use super::{AgentActivity, headroom};
use crate::domain::text;
use crate::platform::database::open_theirs;
use crate::platform::paths::Paths;
use crate::settings::budget::{DayFormat, Declared, HistoryKind};
use crate::settings::{Settings, normal_key};
use crate::usage::calendar::Zone;
use crate::usage::call::Millis;
use crate::usage::scan::lines::LineFinder;

/// Without a limit, a glob that starts at the home folder would walk all of it on every count.
const MAX_ENTRIES: usize = 200_000;
const MAX_LINE_BYTES: usize = 16 << 20;
const QUERY_TIMEOUT: Duration = Duration::from_secs(3);

type Days = BTreeMap<NaiveDate, u64>;

/// The agents declared in headroom's `agents.json`, and then those in the settings.
pub fn read_all(
    paths: &Paths,
    settings: &Settings,
    week: Week,
    problems: &mut Vec<String>,
) -> Vec<AgentActivity> {
    let from_headroom = headroom::declared_agents(paths, problems);
    let (named, nameless): (Vec<_>, Vec<_>) =
        from_headroom.iter().chain(&settings.agents).partition(|it| !it.name.trim().is_empty());
    for Declared { root, .. } in nameless {
        problems.push(format!("the agent declared in {} has no name", root.display()));
    }
    let read = |agent: &Declared| {
        let name = text::plain(agent.name.trim());
        let mut counts =
            AgentActivity::named(&name.to_lowercase(), agent.label.as_ref().unwrap_or(&name));
        let root = paths.home.join(paths.expand(&agent.root));
        let (place, days) = match agent.kind {
            HistoryKind::Jsonl => (root.join(&agent.glob), count_lines(agent, &root, week)),
            HistoryKind::Sqlite => {
                let database = root.join(paths.expand(&agent.database));
                (database.clone(), count_rows(agent, &database, week))
            }
        };
        match days {
            Ok(days) => {
                counts.is_found = days.is_some();
                counts.prompts = days.unwrap_or_default();
            }
            Err(error) => {
                counts.problem = Some(format!("cannot read {}: {error}", place.display()))
            }
        }
        AgentActivity { is_declared: true, places: vec![place], ..counts }
    };
    named.into_iter().map(read).collect()
}

/// `None` if no file matches.
fn count_lines(agent: &Declared, root: &Path, week: Week) -> Result<Option<Days>> {
    let glob = agent.glob.trim().trim_start_matches("./");
    ensure!(!glob.starts_with(['/', '~']), "a glob starts from root, so put its folder there");
    let matcher = GlobBuilder::new(glob)
        .literal_separator(true)
        .case_insensitive(true)
        .build()?
        .compile_matcher();
    let fixed = glob.split('/').take_while(|part| !part.contains(['*', '?', '[', '{']));
    let depth = if glob.contains("**") { usize::MAX } else { glob.split('/').count() };
    let walk = WalkDir::new(fixed.fold(root.to_owned(), |path, part| path.join(part)))
        .max_depth(depth)
        .follow_links(true);

    let mut days = Tally::new(agent, week);
    let mut finder = LineFinder::new(MAX_LINE_BYTES);
    let mut is_found = false;
    let mut has_records = None;
    for (seen, entry) in walk.into_iter().flatten().enumerate() {
        ensure!(
            seen < MAX_ENTRIES,
            "the glob covers more than {MAX_ENTRIES} files; narrow its root"
        );
        if !entry.file_type().is_file()
            || !entry.path().strip_prefix(root).is_ok_and(|path| matcher.is_match(path))
        {
            continue;
        }
        is_found = true;
        let metadata = entry.metadata()?;
        if metadata.modified()? < UNIX_EPOCH + Duration::from_millis(week.earliest() as u64) {
            continue;
        }
        finder.each(&File::open(entry.path())?, 0..metadata.len(), &["{"], |line| {
            let record = line.json::<BTreeMap<String, &RawValue>>();
            has_records = has_records.max(Some(record.is_some()));
            let Some(record) = record else { return };
            if agent
                .r#where
                .iter()
                .all(|(key, wanted)| field(&record, key).is_some_and(|it| is_same(&it, wanted)))
            {
                days.add(&field(&record, &agent.day_field).unwrap_or_default(), 1);
            }
        })?;
    }
    ensure!(has_records != Some(false), "it does not have one JSON object on each line, in UTF-8");
    days.finish().map(|days| is_found.then_some(days))
}

/// Keys in the settings are normalised to lower case, so a record's keys are matched the same way.
fn field(record: &BTreeMap<String, &RawValue>, key: &str) -> Option<Value> {
    let alike =
        || record.iter().find(|(own, _)| normal_key(own) == normal_key(key)).map(|(_, it)| it);
    serde_json::from_str(record.get(key).or_else(alike)?.get()).ok()
}

fn is_same(value: &Value, wanted: &Value) -> bool {
    value == wanted || value.as_f64().is_some_and(|number| wanted.as_f64() == Some(number))
}

/// `None` if there is no such file.
fn count_rows(agent: &Declared, database: &Path, week: Week) -> Result<Option<Days>> {
    ensure!(
        !agent.sql.trim().is_empty() && agent.database != Path::new(""),
        "a sqlite agent needs both database and sql"
    );
    if !database.exists() {
        return Ok(None);
    }
    let db = open_theirs(database)?;
    let mut select = db.prepare(&agent.sql)?;
    ensure!(select.readonly() && select.column_count() > 0, "its sql must only select");
    let interrupt = db.get_interrupt_handle();
    let (_is_running, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        if ended.recv_timeout(QUERY_TIMEOUT) == Err(RecvTimeoutError::Timeout) {
            interrupt.interrupt();
        }
    });
    let mut rows = select.query([])?;
    let mut days = Tally::new(agent, week);
    loop {
        let row = match rows.next() {
            Ok(Some(row)) => row,
            Ok(None) => return days.finish().map(Some),
            Err(error)
                if error.sqlite_error_code() == Some(rusqlite::ErrorCode::OperationInterrupted) =>
            {
                bail!("its sql takes longer than the limit of {} s", QUERY_TIMEOUT.as_secs())
            }
            Err(error) => return Err(error.into()),
        };
        let time = match row.get_ref(0)? {
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            other => other.as_str().map_or(Value::Null, Value::from),
        };
        days.add(&time, row.get::<_, i64>(1).map_or(1, |count| count.max(0) as u64));
    }
}

struct Tally {
    format: DayFormat,
    week: Week,
    /// For a time that has no zone of its own.
    system_zone: Zone,
    days: Days,
    has_bad_times: bool,
}

impl Tally {
    fn new(agent: &Declared, week: Week) -> Self {
        let format = agent.day_format;
        Self { format, week, system_zone: Zone::local(), days: Days::new(), has_bad_times: false }
    }

    fn add(&mut self, time: &Value, count: u64) {
        match self.day_of(time) {
            Some(day) => {
                let total = self.days.entry(day).or_default();
                *total = total.saturating_add(count);
            }
            None => self.has_bad_times = true,
        }
    }

    fn day_of(&self, time: &Value) -> Option<NaiveDate> {
        /// From 1973 to 5138, which tells seconds from milliseconds.
        const PLAUSIBLE: std::ops::Range<f64> = 1e11..1e14;
        let text = time.as_str().map(str::trim);
        let number = time.as_f64().or_else(|| text?.parse().ok());
        let at = match self.format {
            DayFormat::Millis => number?,
            DayFormat::Seconds => number? * 1000.0,
            DayFormat::Iso => match text?.parse::<DateTime<chrono::FixedOffset>>() {
                Ok(time) => time.timestamp_millis() as f64,
                Err(_) => match text?.replacen(' ', "T", 1).parse() {
                    Ok(local) => self.system_zone.instant_of(local) as f64,
                    Err(_) => return text?.get(..10)?.parse().ok(),
                },
            },
        };
        PLAUSIBLE.contains(&at).then(|| self.week.zone.date(at as Millis))
    }

    fn finish(self) -> Result<Days> {
        let is_misread = self.has_bad_times && self.days.is_empty();
        (!is_misread).then_some(self.days).with_context(|| {
            format!("no prompt has a time in the day_format {:?}", self.format.name())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::usage::calendar;

    /// The first line declares an agent, and the others are its history.
    #[test]
    fn fuzz_declarations_and_their_histories() {
        let samples = [
            r#"{"name": "a", "glob": "**/*.{log,txt}", "where": {"role": "user", "n": 1}, "day_field": "at", "day_format": "ms"}
               {"role": "user", "n": 1.0, "at": 1798199700000}"#,
            r#"{"name": "b", "kind": "jsonl", "glob": "h.log", "day_field": "sentAt", "day_format": "iso"}
               {"sentAt": "2026-12-25T10:00:00+08:00"}
               {"sent_at": "2026-12-25 10:00"}"#,
        ];
        let (dir, mut counted) = (tempfile::tempdir().unwrap(), 0);
        let week =
            Week { zone: Zone::Named("Pacific/Kiritimati".parse().unwrap()), now: calendar::now() };
        crate::fuzz::text(&samples, |text| {
            let (entry, lines) = text.split_once('\n').unwrap_or_default();
            let entry = serde_json::from_str(entry).unwrap_or_default();
            // A glob may lead out of the scratch folder.
            let agent = Declared::from_json(&entry, drop).ok().filter(|it| !it.glob.contains(".."));
            let Some(agent) = agent else { return };
            std::fs::write(dir.path().join("h.log"), format!("{lines}\n")).unwrap();
            counted +=
                count_lines(&agent, dir.path(), week).ok().flatten().map_or(0, |it| it.len());
        });
        assert!(counted > 0);
    }
}
