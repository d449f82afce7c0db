//! The targets on the way to the ledger and its reports.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::assert_plain;
use crate::agents::histories::Sources;
use crate::platform::paths::Paths;
use crate::usage::calendar::Zone;
use crate::usage::call::{Counts, Tariff};
use crate::usage::prices::Prices;
use crate::usage::scan::{Format, Found, Line, Place};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/integration/samples/histories");

/// Returns the agents whose calls were found.
fn use_all(found: Found, prices: &Prices) -> Vec<String> {
    let zone = Zone::Named("Pacific/Kiritimati".parse().unwrap());
    for prompt in &found.prompts {
        zone.date(prompt.at);
    }
    for call in &found.calls {
        let it = call.counts;
        let counts = [it.input, it.output, it.cache_read, it.cache_write_5m, it.cache_write_1h];
        assert!(counts.iter().all(|&count| count >= 0));
        assert!(prices.of(&call.tariff).is_none_or(|price| price.cost(&it, false).is_finite()));
        zone.date(call.at);
    }
    found.calls.iter().map(|call| call.origin.agent.to_string()).collect()
}

#[test]
fn every_agents_history() {
    let files = walkdir::WalkDir::new(SAMPLES).sort_by_file_name().into_iter().flatten();
    let files = files.filter(|file| file.path().extension().is_some_and(|it| it == "jsonl"));
    let mut all: String = files.map(|file| fs::read_to_string(file.path()).unwrap()).collect();
    all += &r#"{"type":"user","timestamp":"2026-12-21T10:00:00Z","uuid":"u","message":{"role":"user","content":[{"type":"text","text":"hi"}]}}
{"type":"assistant","timestamp":"2026-12-21T10:00:05Z","requestId":"r","cwd":"/a","message":{"id":"m","model":"claude-opus-5","usage":{"input_tokens":1,"output_tokens":2,"cache_creation":{"ephemeral_1h_input_tokens":3},"iterations":[{"type":"advisor_message","output_tokens":4}]}}}
{"step_index":2,"type":"PLANNER_RESPONSE","created_at":"2026-12-21T10:00:05Z","input_tokens":6,"cache_read_tokens":4,"output_tokens":3}
{"type":"function_call","id":"3","timestamp":1798199700000,"message":{"usage":{"input_tokens":10,"output_tokens":3,"total_tokens":13,"cache_read_input_tokens":4}}}
"#.repeat(12);
    let lines: Vec<_> = all.lines().collect();
    let samples: Vec<_> = lines.chunks(6).map(|lines| lines.join("\n")).collect();

    let paths = Paths::all_in(Path::new("/nowhere"));
    let names = ["p/chats/session-a.jsonl", "c/logs/transcript_full.jsonl"].map(Path::new);
    let mut sources = Sources::all(&paths).list;
    sources.dedup_by_key(|source| source.agent);
    let formats: Vec<_> = (sources.iter())
        .filter_map(|source| names.iter().find_map(|&path| Some((path, (source.format_of)(path)?))))
        .collect();
    let (prices, mut agents) = (Prices::built_in(), BTreeSet::new());
    super::bytes(&samples, |input| {
        for &(path, format) in &formats {
            let Format::Lines { parser, .. } = format else { continue };
            let (mut parser, mut found) =
                (parser(Place { path, relative: path, memo: "" }), Found::default());
            input
                .split(|&byte| byte == b'\n')
                .for_each(|it| parser.parse(Line::of(it), &mut found));
            agents.extend(use_all(found, &prices));
        }
    });
    assert!(agents.len() >= 5, "only {agents:?} were reached");
}

/// What is changed is the statements that make the rows. Damaged pages are SQLite's own affair.
#[test]
fn agents_databases() {
    let read = |name| fs::read_to_string(format!("{SAMPLES}/{name}.sql")).unwrap();
    let samples =
        ["opencode1/opencode.db", "opencode2/opencode.db", "codex/thread_history_1.sqlite"];
    // With a space before it, a column is a value that the fuzzer can replace.
    let samples = samples.map(|name| read(name).replace(",1", ", 1").replace(",'", ", '"));
    let (dir, prices) = (tempfile::tempdir().unwrap(), Prices::built_in());
    let sources = Sources::all(&Paths::all_in(dir.path())).list;
    let formats = ["opencode.db", "thread_history_1.sqlite"]
        .map(|name| sources.iter().find_map(|source| (source.format_of)(name.as_ref())).unwrap());
    let (path, mut counts) = (&dir.path().join("database"), (0, 0));
    super::text(&samples, |statements| {
        let db = Connection::open(path).unwrap();
        db.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN").unwrap();
        statements.lines().for_each(|statement| drop(db.execute_batch(statement)));
        db.execute_batch("COMMIT").unwrap();
        drop(db);
        for format in formats {
            let (Format::Whole(read), mut found) = (format, Found::default()) else { panic!() };
            let place = Place { path, relative: path, memo: "" };
            if let Ok(memo) = read(place, &mut found) {
                drop(read(Place { memo: &memo, ..place }, &mut found));
            }
            counts = (counts.0 + found.calls.len(), counts.1 + found.prompts.len());
            use_all(found, &prices);
        }
        fs::remove_file(path).unwrap();
    });
    assert!(counts.0 > 0 && counts.1 > 0, "{counts:?} calls and prompts");
}

#[test]
fn price_files() {
    let samples = [
        "date = 2027-01-31\nweb_search = 0.02\nregional = 1.2\n[models]\nm = { input = 1, output = 2.5 }",
        "date = \"2027\"\n[models.m]\ninput = 3\noutput = 4\nfast = 2\nus_only = 1.1\n\
         long = { above = 200000, input = 6, output = 8, cache_read = 0.6 }",
        r#"models.m = { "\u001b]0;x\u0007" = 1 }"#,
        r#"date = "\u001b]0;x\u0007""#,
    ];
    let dir = tempfile::tempdir().unwrap();
    let paths = Paths::all_in(dir.path());
    let tariff = Tariff { model: "us.anthropic.m".into(), fast: true, us_only: true };
    let counts = Counts { input: i64::MAX, web_searches: i64::MAX, ..Counts::default() };
    super::bytes(&samples, |input| {
        fs::write(Prices::file(&paths), input).unwrap();
        let (prices, problem) = Prices::load(&paths);
        assert_plain(&prices.date);
        assert_plain(&problem.unwrap_or_default());
        let cost = prices.of(&tariff).map_or(0.0, |price| price.cost(&counts, true));
        assert!(cost.is_finite() && cost >= 0.0);
    });
}
