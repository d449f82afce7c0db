//! Every call counts once, whatever happens to the transcripts, the process or the ledger.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use rusqlite::Connection;
use serde_json::json;

use crate::support::corpus::{Corpus, QUIRKS, Quirk, Truth, reported};
use crate::support::sandbox::{HEADSUP, Ran, Running, Sandbox};
use crate::support::spending::reply;
use crate::support::wait;

const DAILY: [&str; 5] = ["usage", "daily", "--json", "--timezone", "UTC"];
const NOON: &str = "2026-03-02T12:00:00Z";
const TRANSCRIPT: &str = ".claude/projects/-home-dev-api/s.jsonl";

fn with_corpus(seed: u64, bytes: usize, quirks: &[Quirk]) -> (Sandbox, Corpus) {
    let sandbox = Sandbox::new();
    let corpus = Corpus::write(&sandbox.home.join(".claude"), seed, bytes, quirks);
    (sandbox, corpus)
}

fn daily(sandbox: &Sandbox) -> Truth {
    reported(&sandbox.json(&DAILY))
}

#[test]
fn each_quirk_alone_leaves_the_totals_exact() {
    let cases = QUIRKS.iter().map(std::slice::from_ref).chain([&[][..]]);
    for (seed, quirks) in (0..).zip(cases) {
        let (sandbox, corpus) = with_corpus(seed, 2 << 20, quirks);
        assert_eq!(daily(&sandbox), corpus.truth, "{quirks:?}");
        assert_eq!(sandbox.calls_in_ledger(), corpus.calls, "{quirks:?}");
    }
}

#[test]
fn all_quirks_together_leave_the_totals_exact_even_once_the_transcripts_are_gone() {
    let (sandbox, corpus) = with_corpus(100, 12 << 20, &QUIRKS);
    let before = sandbox.json(&DAILY);
    assert_eq!(reported(&before), corpus.truth);
    fs::remove_dir_all(sandbox.home.join(".claude")).unwrap();
    assert_eq!(sandbox.json(&DAILY), before);
}

#[test]
fn files_that_grow_by_arbitrary_bytes_give_the_same_totals() {
    let quirks: Vec<_> = QUIRKS.into_iter().filter(|&quirk| quirk != Quirk::HugeLine).collect();
    let (sandbox, corpus) = with_corpus(101, 3 << 20, &quirks);
    let entries = walkdir::WalkDir::new(sandbox.home.join(".claude")).into_iter().flatten();
    let read = |path: std::path::PathBuf| Some((fs::read(&path).ok()?, path));
    let files: Vec<_> = entries.filter_map(|entry| read(entry.into_path())).collect();
    for step in 0..=7 {
        for (bytes, path) in &files {
            fs::write(path, &bytes[..bytes.len() * step / 7]).unwrap();
        }
        sandbox.headsup(&DAILY);
    }
    assert_eq!(daily(&sandbox), corpus.truth);
}

#[test]
fn a_kill_in_mid_scan_neither_loses_nor_doubles_a_call() {
    let (sandbox, corpus) = with_corpus(102, 40 << 20, &[Quirk::GrowingLines]);
    let kill_in_mid_scan = || {
        let before = sandbox.calls_in_ledger();
        let scan = sandbox.command(HEADSUP).args(DAILY).stdout(Stdio::null()).spawn();
        let scan = Running(scan.unwrap());
        wait::until("a commit", || sandbox.calls_in_ledger() > before);
        drop(scan);
        sandbox.calls_in_ledger() < corpus.calls
    };
    // If this thread is held up, the scan is over before the kill.
    wait::until_within(wait::PATIENCE * 4, "two kills in a row to come in time", || {
        let _ = fs::remove_dir_all(sandbox.state(""));
        kill_in_mid_scan() && kill_in_mid_scan()
    });
    assert_eq!(daily(&sandbox), corpus.truth);
}

#[test]
fn first_scans_side_by_side_all_report_the_truth() {
    let (sandbox, corpus) = with_corpus(103, 6 << 20, &[Quirk::Forks]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(daily(&sandbox), corpus.truth));
        }
    });
}

#[test]
fn truncated_rewritten_and_replaced_files_add_only_what_is_new() {
    let sandbox = Sandbox::new();
    let path = sandbox.spend("s", &[reply("a", NOON, 1), reply("b", NOON, 2)]);
    assert_eq!(sandbox.output_tokens(), 3);
    let lines = |ids: &[(&str, u64)]| -> String {
        ids.iter().map(|&(id, output)| format!("{}\n", reply(id, NOON, output))).collect()
    };
    for (contents, expected) in [
        (lines(&[("c", 4), ("b", 2)]), 7),
        (lines(&[("d", 8)]), 15),
        (lines(&[("e", 16), ("a", 1), ("d", 8)]), 31),
        (String::new(), 31),
    ] {
        fs::write(&path, contents).unwrap();
        assert_eq!(sandbox.output_tokens(), expected);
    }
    sandbox.write(&path, lines(&[("a", 1), ("f", 32)]));
    assert_eq!(sandbox.output_tokens(), 63);
}

#[test]
fn a_last_line_counts_as_soon_as_it_is_whole() {
    let (sandbox, line) = (Sandbox::new(), reply("a", NOON, 5).to_string());
    let (start, end) = line.split_at(line.len() - 4);
    for (text, expected) in [(start, 0), (end, 5), ("\n", 5)] {
        sandbox.append(TRANSCRIPT, text);
        assert_eq!(sandbox.output_tokens(), expected);
    }
}

#[test]
fn claude_config_dir_alone_is_counted_when_set() {
    let mut sandbox = Sandbox::new();
    for (home, output) in [(".claude", 1), (".config/claude", 2), ("job", 4), ("play", 8)] {
        sandbox.write(
            format!("{home}/projects/p/{output}.jsonl"),
            reply(home, NOON, output).to_string(),
        );
    }
    for (value, expected) in [("~/job", 4), ("~/job/projects, ~/play/ ,~/none", 12), ("", 3)] {
        sandbox.env.insert("CLAUDE_CONFIG_DIR", value.into());
        assert_eq!(sandbox.output_tokens(), expected, "{value:?}");
    }
    fs::rename(sandbox.home.join(".claude"), sandbox.home.join("moved")).unwrap();
    sandbox.env.insert("CLAUDE_CONFIG_DIR", "~/moved".into());
    assert_eq!(sandbox.output_tokens(), 1);
}

#[test]
fn a_ledger_from_another_machine_is_counted_unless_a_folder_is_named() {
    let (old, mut new) = (Sandbox::new(), Sandbox::new());
    old.write(TRANSCRIPT, reply("kept", NOON, 1).to_string());
    old.write(".claude/projects/p/cleaned-up.jsonl", reply("lost", NOON, 2).to_string());
    assert_eq!(old.output_tokens(), 3);
    new.write(new.state("ledger.sqlite"), fs::read(old.state("ledger.sqlite")).unwrap());
    new.write(TRANSCRIPT, old.read(TRANSCRIPT));
    drop(old);
    assert_eq!(new.output_tokens(), 3);
    new.env.insert("CLAUDE_CONFIG_DIR", "~/.claude".into());
    assert_eq!(new.output_tokens(), 1);
}

#[test]
fn after_the_first_report_readers_and_writers_do_not_wait_for_each_other() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.output_tokens(), 0);
    let other = rusqlite::Connection::open(sandbox.state("ledger.sqlite")).unwrap();
    other.execute_batch("BEGIN; SELECT count(*) FROM calls").unwrap();
    sandbox.spend("s", &[reply("a", NOON, 1)]);
    assert_eq!(sandbox.output_tokens(), 1);
    other.execute_batch("COMMIT; BEGIN EXCLUSIVE").unwrap();
    assert_eq!(sandbox.output_tokens(), 1);
}

#[test]
fn linked_folders_are_followed_and_loops_are_not() {
    let sandbox = Sandbox::new();
    sandbox.spend("s", &[reply("a", NOON, 1)]);
    sandbox.write("elsewhere/t.jsonl", reply("b", NOON, 2).to_string());
    let projects = sandbox.home.join(".claude/projects");
    for (target, name) in [("../../elsewhere", "linked"), (".", "loop"), ("gone", "dangling")] {
        symlink(target, projects.join(name)).unwrap();
    }
    assert_eq!(sandbox.output_tokens(), 3);
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_reported() {
    let sandbox = Sandbox::new();
    let path = sandbox.spend("s", &[reply("a", NOON, 1)]).with_file_name("knot.jsonl");
    symlink(&path, &path).unwrap();
    let Ran { code, stdout, stderr } = sandbox.run(&DAILY);
    assert!(stdout.contains("\"outputTokens\": 1") && stderr.contains("knot.jsonl"), "{stderr}");
    assert_eq!(code, Some(1));
}

#[test]
fn a_damaged_ledger_is_set_aside_and_the_user_is_told() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes[..100].fill(b'x'),
        |bytes| bytes[4096..].fill(0xaa),
        |bytes| bytes.truncate(bytes.len() / 2),
    ];
    for damage in damages {
        let (sandbox, corpus) = with_corpus(104, 1 << 20, &[]);
        sandbox.headsup(&DAILY);
        let mut bytes = fs::read(sandbox.state("ledger.sqlite")).unwrap();
        damage(&mut bytes);
        fs::write(sandbox.state("ledger.sqlite"), &bytes).unwrap();

        let told = sandbox.run(&DAILY).stderr;
        let kept =
            told.split([' ', ';']).find(|word| word.contains("ledger.damaged-")).expect(&told);
        assert!(fs::read(kept).unwrap() == bytes, "the damaged file was changed");
        assert_eq!(daily(&sandbox), corpus.truth);
        fs::remove_file(kept).unwrap();
        assert_eq!(sandbox.run(&DAILY).stderr, "");
    }
}

#[test]
fn a_newer_ledger_is_refused_and_left_untouched() {
    let (sandbox, _) = with_corpus(105, 1, &[]);
    sandbox.headsup(&DAILY);
    let path = sandbox.state("ledger.sqlite");
    Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&path).unwrap();
    assert!(sandbox.run(&DAILY).failure().contains("newer headsup"));
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn the_ledger_is_private_and_holds_no_message_text() {
    let (sandbox, mut line) = (Sandbox::new(), reply("a", NOON, 1));
    line["message"]["content"] = json!([{"type": "text", "text": "marmalade"}]);
    sandbox.spend("s", &[line]);
    assert_eq!(sandbox.output_tokens(), 1);
    let stored =
        String::from_utf8_lossy(&fs::read(sandbox.state("ledger.sqlite")).unwrap()).into_owned();
    assert!(stored.contains("claude-opus-5") && !stored.contains("marmalade"));
    assert_eq!(fs::metadata(sandbox.state("")).unwrap().permissions().mode() & 0o777, 0o700);
}
