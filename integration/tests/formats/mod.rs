//! Stored formats: what earlier versions wrote opens whole, and what later ones write is refused.

mod fixture;
mod scene;
mod sessions;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;
use crate::support::spending::{now, payload};
use crate::support::wait;
use fixture::{Fixture, files_under};
use scene::Scene;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_state_of_every_earlier_version_opens_whole() {
    let kept: Vec<_> =
        fs::read_dir(Path::new(ROOT).join("integration/fixtures")).unwrap().collect();
    assert!(!kept.is_empty());
    for dir in kept.into_iter().map(|entry| entry.unwrap().path()) {
        println!("opening {}", dir.display());
        scene::carry_on_from(&Fixture(dir));
    }
}

/// `KEEP_FIXTURE=name cargo test --test integration formats::` keeps it for later versions.
#[test]
fn this_versions_state_opens_whole() {
    let scratch = tempfile::tempdir().unwrap();
    let dir = match std::env::var("KEEP_FIXTURE") {
        Ok(name) => Path::new(ROOT).join("integration/fixtures").join(name),
        Err(_) => scratch.path().join("fixture"),
    };
    assert!(!dir.exists(), "a fixture is never written again; choose a new name");
    let fixture = scene::play_into(dir);
    scene::carry_on_from(&fixture);

    let written: BTreeSet<_> =
        files_under(&fixture.0).map(|file| file.file_name().unwrap().to_owned()).collect();
    for name in stored_files_in_the_source() {
        assert!(written.contains(Path::new(&name).as_os_str()), "the scene writes no {name}");
    }
}

fn stored_files_in_the_source() -> Vec<String> {
    let sources =
        files_under(&Path::new(ROOT).join("src")).filter_map(|it| fs::read_to_string(it).ok());
    let name = |line: &str| {
        Some(line.trim().strip_prefix("const FILE: &'static str = \"")?.replace("\";", ""))
    };
    let names: Vec<_> =
        sources.flat_map(|source| source.lines().filter_map(name).collect::<Vec<_>>()).collect();
    assert!(names.contains(&"sessions.json".into()));
    names
}

#[test]
fn each_file_of_a_newer_version_is_named_and_left_untouched() {
    let scratch = tempfile::tempdir().unwrap();
    let fixture = scene::play_into(scratch.path().join("fixture"));
    let sandbox = Sandbox::new();
    let scene = Scene::set(&sandbox);
    fixture.put_in(&scene);
    assert!(!sandbox.headsup(&["status"]).contains("newer"));

    let mut newer = Vec::new();
    for file in files_under(&sandbox.state("")).filter(|it| it.extension() == Some("json".as_ref()))
    {
        let mut stored: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
        stored["version"] = json!(stored["version"].as_u64().unwrap() + 1);
        newer.push((sandbox.write(&file, stored.to_string()), stored.to_string().into_bytes()));
    }
    let reports = [sandbox.headsup(&["status"]), sandbox.run(&["diagnose"]).failure()];
    for (report, (file, _)) in
        reports.iter().flat_map(|report| newer.iter().map(move |it| (report, it)))
    {
        assert!(
            report.contains(&format!("{} was written by a newer headsup", file.display())),
            "{report}"
        );
    }
    let ledger = sandbox.state("ledger.sqlite");
    rusqlite::Connection::open(&ledger).unwrap().pragma_update(None, "user_version", 999).unwrap();
    newer.push((ledger.clone(), fs::read(ledger).unwrap()));
    for command in
        ["daemon", "install --yes --no-service", "uninstall --yes", "usage daily", "next", "resync"]
    {
        let refusal = sandbox.run(&command.split(' ').collect::<Vec<_>>()).failure();
        assert!(refusal.contains("newer headsup"), "{command}: {refusal}");
    }

    // Without its checkpoint the daemon runs, and each actor meets its own file.
    newer.retain(|(file, _)| !file.ends_with("sessions.json"));
    fs::remove_file(sandbox.state("sessions.json")).unwrap();
    let mut daemon = sandbox.daemon();
    let agents = scene.others();
    agents.iter().chain([&scene.agent]).for_each(|agent| agent.hooks("UserPromptSubmit Stop"));
    scene.agent.await_state("done");
    sandbox.statusline(&payload(&scene.agent.session_id, 9, 99.0, now() + 3600));
    assert!(sandbox.run(&["dashboard", "--no-open", "--port", "0"]).failure().contains("newer"));
    sandbox.next_heartbeat();
    daemon.signal(libc::SIGTERM);
    wait::until("the daemon to stop", || daemon.0.try_wait().unwrap().is_some());
    for (file, contents) in newer {
        assert!(fs::read(&file).unwrap() == contents, "{} was changed", file.display());
    }
}
