//! Once the transcripts are gone, no single injury to the state folder may cost a call.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::corpus::{Corpus, Quirk};
use crate::support::injuries::Injury;
use crate::support::sandbox::{HEADSUP, Sandbox, feed};
use crate::support::spending::reply;
use crate::support::wait;

const DAILY: [&str; 5] = ["usage", "daily", "--json", "--timezone", "UTC"];
const NOON: &str = "2026-03-02T12:00:00Z";

/// Calls from two scans and two config folders, which are then cleaned out. Returns their report.
fn with_only_the_ledger() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let quirks = [Quirk::Advisors, Quirk::NoRequestId, Quirk::Forks];
    Corpus::write(&sandbox.home.join(".claude"), 7, 2 << 20, &quirks);
    let job = sandbox.home.join("job");
    let homes = serde_json::json!({"version": 1, "homes": [job]});
    sandbox.write(sandbox.state("claude-homes.json"), homes.to_string());
    sandbox.headsup(&DAILY);
    sandbox.write("job/projects/p/late.jsonl", reply("late", NOON, 5).to_string());
    let report = sandbox.json(&DAILY);
    for home in [".claude", "job"] {
        fs::remove_dir_all(sandbox.home.join(home).join("projects")).unwrap();
    }
    (sandbox, report)
}

fn path(file: &Path) -> &str {
    file.to_str().unwrap()
}

#[test]
fn every_injury_to_every_file_is_repaired_by_the_next_report() {
    let (sandbox, whole) = with_only_the_ledger();
    let names = ["ledger.copy", "ledger.homes.json", "claude-homes.json", "ledger.lock"];
    let mut rng = fastrand::Rng::with_seed(1);
    for injury in Injury::ALL {
        // The ledger is struck after each of the others, which shows that those were mended too.
        for name in names.into_iter().flat_map(|name| [name, "ledger.sqlite"]) {
            injury.inflict(&sandbox.state(name), &mut rng);
            assert_eq!(sandbox.json(&DAILY), whole, "{injury:?} {name}");
            sandbox.headsup(&["usage", "backup", "checked"]);
        }
    }
}

#[test]
fn each_page_of_the_ledger_may_be_lost() {
    let (sandbox, whole) = with_only_the_ledger();
    let pages = fs::read(sandbox.state("ledger.sqlite")).unwrap().len() / 4096;
    for page in 0..pages {
        let mut bytes = fs::read(sandbox.state("ledger.sqlite")).unwrap();
        bytes.chunks_mut(4096).nth(page).into_iter().for_each(|page| page.fill(0));
        fs::write(sandbox.state("ledger.sqlite"), bytes).unwrap();
        assert_eq!(sandbox.json(&DAILY), whole, "page {page}");
        sandbox.headsup(&["usage", "backup", "checked"]);
        sandbox.delete_damaged_ledgers();
    }
}

#[test]
fn one_changed_byte_in_a_key_or_a_name_changes_no_report() {
    let (sandbox, _) = with_only_the_ledger();
    let reports = || [&DAILY[..], &["usage", "session", "--json"]].map(|it| sandbox.json(it));
    let (whole, ledger) = (reports(), sandbox.state("ledger.sqlite"));
    for name in ["sqlite_autoindex_hours_1", "hours_by_origin", "tariffs", "origins"] {
        for part in 0..3 {
            let db = rusqlite::Connection::open(&ledger).unwrap();
            let query = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
            let page: u32 = db.query_one(query, [name], |row| row.get(0)).unwrap();
            drop(db);
            let mut bytes = fs::read(&ledger).unwrap();
            let page = bytes.chunks_mut(4096).nth(page as usize - 1).unwrap();
            // The row that the page lists first, past the lengths at its start.
            let first_row = usize::from(u16::from_be_bytes([page[8], page[9]]));
            let skipped = [("tariffs", 8), ("origins", 16)].iter().find(|it| it.0 == name);
            page[first_row + skipped.map_or(1, |it| it.1) + part] ^= 1;
            fs::write(&ledger, bytes).unwrap();
            assert_eq!(reports(), whole, "{name} {part}");
            sandbox.headsup(&["usage", "backup", "checked"]);
            sandbox.delete_damaged_ledgers();
        }
    }
}

#[test]
fn a_changed_byte_in_a_config_folders_path_moves_no_session() {
    let (sandbox, _) = with_only_the_ledger();
    let (job, ledger) = (sandbox.home.join("job"), sandbox.state("ledger.sqlite"));
    let of_job = || {
        let mut report = sandbox.command(HEADSUP);
        feed(report.env("CLAUDE_CONFIG_DIR", &job).args(DAILY), b"").stdout
    };
    fs::create_dir(job.join("projects")).unwrap();
    let whole = of_job();
    assert_eq!(serde_json::from_str::<Value>(&whole).unwrap()["totals"]["outputTokens"], 5);
    let wrong = path(&job).replace("/job", "/jab");
    let change = "UPDATE origin_homes SET home = CAST(? AS BLOB) WHERE home = CAST(? AS BLOB)";
    assert_eq!(sandbox.database(&ledger).execute(change, [&wrong, path(&job)]), Ok(1));
    assert_eq!(of_job(), whole);
    // Nor may the path come back from the damaged file.
    let left = "SELECT 1 FROM origin_homes WHERE home = CAST(? AS BLOB)";
    assert_eq!(sandbox.database(&ledger).prepare(left).unwrap().exists([wrong]), Ok(false));
}

#[test]
fn without_a_second_copy_the_readable_rows_are_saved() {
    let (sandbox, whole) = with_only_the_ledger();
    let query = "SELECT rootpage FROM sqlite_schema WHERE name = 'hours'";
    let db = sandbox.database(sandbox.state("ledger.sqlite"));
    let page: i64 = db.query_one(query, [], |row| row.get(0)).unwrap();
    drop(db);
    let mut bytes = fs::read(sandbox.state("ledger.sqlite")).unwrap();
    bytes.chunks_mut(4096).nth(page as usize - 1).unwrap().fill(0);
    fs::write(sandbox.state("ledger.sqlite"), bytes).unwrap();
    fs::remove_file(sandbox.state("ledger.copy")).unwrap();
    assert_eq!(sandbox.json(&DAILY), whole);
}

#[test]
fn a_report_says_once_what_happened_also_if_the_daemon_repaired_it() {
    let (sandbox, whole) = with_only_the_ledger();
    let ledger = sandbox.state("ledger.sqlite");
    let mut rng = fastrand::Rng::with_seed(1);
    for (injury, word) in [(Injury::Emptied, "was emptied"), (Injury::Deleted, "was missing")] {
        injury.inflict(&ledger, &mut rng);
        let _daemon = sandbox.daemon();
        wait::until_eq(|| sandbox.calls_in_ledger(), whole["totals"]["calls"].as_u64().unwrap());
        assert!(sandbox.headsup(&["status"]).contains(word));
        assert!(sandbox.run(&DAILY).stderr.contains(word));
        assert_eq!(sandbox.run(&DAILY).stderr, "");
    }
}

#[test]
fn an_old_ledger_copied_back_loses_no_later_call() {
    for has_daemon in [false, true] {
        let (sandbox, _) = with_only_the_ledger();
        let old = fs::read(sandbox.state("ledger.sqlite")).unwrap();
        let _daemon = has_daemon.then(|| sandbox.daemon());
        let later: Vec<_> = (0..100).map(|n| reply(&n.to_string(), NOON, 1)).collect();
        let transcript = sandbox.spend("later", &later);
        let whole = sandbox.json(&DAILY);
        fs::remove_file(transcript).unwrap();
        fs::write(sandbox.state("ledger.sqlite"), old).unwrap();
        assert_eq!(sandbox.json(&DAILY), whole);
    }
}

#[test]
fn a_backup_is_whole_and_imports_once_under_running_daemons() {
    let ((old, _), new) = (with_only_the_ledger(), Sandbox::new());
    let _daemons = [old.daemon(), new.daemon()];
    let before = old.calls_in_ledger();
    let transcript = old.spend("latest", &[reply("latest", NOON, 1)]);
    wait::until_eq(|| old.calls_in_ledger(), before + 1);
    fs::remove_file(transcript).unwrap();
    let (whole, file) = (old.json(&DAILY), new.scratch("it's a backup"));
    for _ in 0..2 {
        let said = old.headsup(&["usage", "backup", path(&file)]);
        assert!(said.starts_with(&format!("Saved {} calls", before + 1)), "{said}");
    }
    for added in [before + 1, 0] {
        let said = new.headsup(&["usage", "import", path(&file)]);
        assert!(said.starts_with(&format!("Added {added} calls")), "{said}");
        assert_eq!(new.json(&DAILY), whole);
    }
    assert!(old.headsup(&["usage", "import", path(&file)]).starts_with("Added 0 calls"));
}

#[test]
fn a_file_that_is_no_backup_is_neither_read_nor_replaced() {
    let (sandbox, whole) = with_only_the_ledger();
    let (notes, ledger) = (sandbox.write("notes.txt", "mine"), sandbox.state("ledger.sqlite"));
    for (command, file, cause) in [
        ("import", path(&notes), "not a headsup ledger"),
        ("import", "nowhere", "No such file"),
        ("backup", path(&notes), "not a headsup ledger"),
        ("backup", path(&ledger), "the ledger in use"),
        ("backup", "no/such/folder", "No such file"),
    ] {
        let refusal = sandbox.run(&["usage", command, file]).failure();
        assert!(refusal.contains(cause) && refusal.contains(file), "{refusal}");
    }
    assert_eq!((sandbox.read(notes).as_str(), sandbox.json(&DAILY)), ("mine", whole));
}

#[test]
fn a_backup_that_is_cut_short_gives_what_it_has_and_says_so() {
    let ((old, whole), new) = (with_only_the_ledger(), Sandbox::new());
    let file = new.scratch("backup");
    old.headsup(&["usage", "backup", path(&file)]);
    let db = old.database(&file);
    let first_leaf = "SELECT min(pageno) FROM dbstat WHERE name = 'calls' AND pagetype = 'leaf'";
    let page: i64 = db.query_one(first_leaf, [], |row| row.get(0)).unwrap();
    drop(db);
    let bytes = fs::read(&file).unwrap();
    fs::write(&file, &bytes[..(page as usize + 1) * 4096]).unwrap();
    assert!(new.run(&["usage", "import", path(&file)]).failure().contains("is damaged"));
    let calls = new.json(&DAILY)["totals"]["calls"].as_u64().unwrap();
    assert!((50..whole["totals"]["calls"].as_u64().unwrap()).contains(&calls), "{calls}");
}

#[test]
fn forget_asks_and_then_leaves_no_copy() {
    let (sandbox, whole) = with_only_the_ledger();
    Injury::Cut.inflict(&sandbox.state("ledger.sqlite"), &mut fastrand::Rng::with_seed(1));
    let mut daemon = sandbox.daemon();
    let forget = |answer| feed(sandbox.command(HEADSUP).args(["usage", "forget"]), answer);
    for refusal in [&b""[..], b"n\n"] {
        assert!(forget(refusal).failure().contains("nothing was deleted"));
    }
    assert_eq!(sandbox.json(&DAILY), whole);

    forget(b"Y\n").success();
    sandbox.spend("new", &[reply("new", NOON, 9)]);
    wait::until("the daemon to count it", || {
        assert_eq!(daemon.0.try_wait().unwrap(), None);
        sandbox.calls_in_ledger() == 1
    });
    assert_eq!((sandbox.output_tokens(), sandbox.run(&DAILY).stderr), (9, String::new()));
    for file in walkdir::WalkDir::new(sandbox.state("")).into_iter().flatten() {
        let bytes = file.file_type().is_file().then(|| fs::read(file.path()).ok()).flatten();
        assert!(!String::from_utf8_lossy(&bytes.unwrap_or_default()).contains("haiku"), "{file:?}");
    }
}

#[test]
fn the_daemon_renews_a_copy_that_has_decayed_unseen() {
    let (sandbox, whole) = with_only_the_ledger();
    let (copy, ledger) = (sandbox.state("ledger.copy"), sandbox.state("ledger.sqlite"));
    let before = copy.metadata().unwrap();
    fs::write(&copy, vec![0; before.len() as usize]).unwrap();
    fs::File::open(&copy).unwrap().set_modified(before.modified().unwrap()).unwrap();
    let a_day_ago = "UPDATE state SET copied_at = copied_at - 86400001";
    sandbox.database(&ledger).execute_batch(a_day_ago).unwrap();
    let daemon = sandbox.daemon();
    wait::until("a new copy", || fs::read(&copy).unwrap()[0] != 0);
    drop(daemon);
    fs::remove_file(ledger).unwrap();
    assert_eq!(sandbox.json(&DAILY), whole);
}
