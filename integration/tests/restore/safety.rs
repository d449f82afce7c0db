//! What `restore` asks, withholds and skips.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{converse, set_up};
use crate::support::resumable::ids;
use crate::support::sandbox::{HEADSUP, Sandbox, feed};
use crate::support::wait;

fn answer(sandbox: &Sandbox, lines: &str) -> String {
    feed(sandbox.command(HEADSUP).arg("restore"), lines.as_bytes()).success()
}

#[test]
fn it_asks_first_and_leaves_out_what_is_unticked() {
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    converse(&sandbox, &tmux, &["a", "b", "c"]);
    tmux.quit(&sandbox);
    assert!(sandbox.run(&["restore"]).failure().contains("give --yes"));
    assert!(answer(&sandbox, "2\nn\n").contains("Nothing was restored"));
    assert_eq!(sandbox.offered(), ["a", "b", "c"]);

    let said = answer(&sandbox, "9\n1-2\n1\n\n");
    assert!(said.contains("numbers from 1 to 3") && said.contains("[ ] 2  b"), "{said}");
    let mut running = ids(&sandbox.status());
    running.sort();
    assert_eq!(running, ["a", "c"]);
    assert_eq!(
        (sandbox.offered().len(), ids(&sandbox.json(&["recent", "--json"]))),
        (0, vec!["b".into()])
    );
}

#[test]
fn a_flag_that_skips_permissions_needs_a_yes_of_its_own() {
    const FLAG: &str = "--dangerously-skip-permissions";
    for (how, is_back) in [(None, false), (Some("y\n\n"), false), (Some("y\ny\n"), true)] {
        let sandbox = Sandbox::new();
        let (_daemon, tmux) = set_up(&sandbox);
        let pane = tmux.shell(&sandbox, &["new-window"], "a");
        tmux.converse(&sandbox, &pane, "a", &format!("claude {FLAG} --model=haiku"));
        sandbox.await_saved("sessions.json", FLAG, 1);
        tmux.quit(&sandbox);
        let listed = &sandbox.json(&["restore", "--dry-run", "--json"])["sessions"][0];
        assert_eq!(listed["command"], json!(["claude", "--resume", "a", "--model", "haiku"]));
        assert_eq!(listed["withheld_flags"], json!([FLAG]));

        let said =
            how.map_or_else(|| sandbox.headsup(&["restore", "--yes"]), |it| answer(&sandbox, it));
        assert!(said.contains(&format!("a ran with {FLAG}")), "{said}");
        let launches = sandbox.read("launches");
        let last = launches.lines().last().unwrap();
        assert_eq!(
            (last.contains("--resume a --model haiku"), last.contains(FLAG)),
            (true, is_back)
        );
    }
}

#[test]
fn what_has_gone_is_skipped_and_a_folders_name_stays_text() {
    const ODD: &str = "it's #(touch ran) $(touch ran) `touch ran`\n\x03\x1b[2J;";
    let sandbox = Sandbox::new();
    let (_daemon, tmux) = set_up(&sandbox);
    converse(&sandbox, &tmux, &["no-folder", "no-transcript"]);
    fs::create_dir(sandbox.home.join(ODD)).unwrap();
    let pane = tmux.shell(&sandbox, &["new-window"], "");
    tmux.enter(&pane, "cd it*");
    tmux.converse(&sandbox, &pane, "odd", "claude");
    tmux.enter(&pane, "title $(touch ran) \\u001b[2J");
    wait::until("its title", || sandbox.conversation("odd")["title"].is_string());
    tmux.quit(&sandbox);
    fs::remove_dir(sandbox.home.join("no-folder")).unwrap();
    fs::remove_file(sandbox.home.join(".claude/projects/p/no-transcript.jsonl")).unwrap();

    let ran = sandbox.run(&["restore", "--yes"]);
    assert!(ran.stderr.contains("skipping no-folder: its folder ~/no-folder is gone"), "{ran:?}");
    assert!(ran.stderr.contains("skipping no-transcript: its transcript"), "{ran:?}");
    assert!(!ran.success().contains(['\x1b', '\x03']));
    wait::until_eq(|| sandbox.conversation("odd")["cwd"].clone(), json!(sandbox.home.join(ODD)));
    assert_eq!(ids(&sandbox.status()), ["odd"]);
    let files = walkdir::WalkDir::new(&sandbox.home).into_iter().flatten();
    assert_eq!(files.filter(|file| file.file_name() == "ran").count(), 0);
}

#[test]
fn agents_start_three_at_a_time_and_a_second_restore_is_refused_meanwhile() {
    let sandbox = Sandbox::new().at_real_speed();
    let (_daemon, tmux) = set_up(&sandbox);
    converse(&sandbox, &tmux, &["a", "b", "c", "d"]);
    tmux.quit(&sandbox);
    sandbox.stand_in("claude", "echo $2 >> ~/started; exec sleep 600");
    let began = SystemTime::now();
    std::thread::scope(|scope| {
        scope.spawn(|| sandbox.headsup(&["restore", "--yes"]));
        wait::until("the first to start", || !sandbox.read("started").is_empty());
        assert!(sandbox.run(&["restore", "--yes"]).failure().contains("another `headsup restore`"));
    });
    wait::until_eq(|| sandbox.read("started").lines().count(), 4);
    // A silent agent counts as starting for 3 s. A slow machine can only make the fourth later.
    let fourth = sandbox.home.join("started").metadata().unwrap().modified().unwrap();
    assert!(fourth > began + Duration::from_secs(3));
}

#[test]
fn a_terminal_that_cannot_open_tabs_gets_the_commands() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let job = sandbox.home.join("job").display().to_string();
    let agents = [("my api", vec![("CLAUDE_CONFIG_DIR", job.clone())]), ("web", vec![])].map(
        |(folder, env)| {
            let mut agent = sandbox.agent(folder, env);
            agent.session_id = folder.replace(' ', "-");
            fs::create_dir(&agent.cwd).unwrap();
            agent.write_transcript(json!({}));
            agent.hooks("UserPromptSubmit Stop");
            agent.await_state("done");
            agent
        },
    );
    drop(agents);
    wait::until_eq(|| sandbox.status()["restorable"].clone(), 2);
    let said = sandbox.headsup(&["restore", "--yes"]);
    let home = sandbox.home.display();
    assert!(
        said.contains(&format!(
            "cd '{home}/my api' && CLAUDE_CONFIG_DIR={job} claude --resume my-api\n"
        )),
        "{said}"
    );
    assert!(said.contains(&format!("cd {home}/web && claude --resume web\n")), "{said}");
}

#[test]
fn a_session_whose_agent_fails_to_start_is_still_offered() {
    let sandbox = Sandbox::new().at_real_speed();
    let (_daemon, tmux) = set_up(&sandbox);
    converse(&sandbox, &tmux, &["api"]);
    tmux.quit(&sandbox);
    sandbox.await_saved("recent.json", r#""ending":"lost""#, 1);
    // It lasts until the daemon has taken it for that session.
    sandbox.stand_in("claude", &format!("{HEADSUP} wait api --until done; exit 1"));
    let failed = sandbox.run(&["restore", "--yes"]);
    assert!(failed.stderr.contains("it ended at once"), "{failed:?}");
    assert_eq!(sandbox.offered(), ["api"]);

    sandbox.resumable_claude();
    sandbox.headsup(&["restore", "--yes"]);
    assert_eq!(sandbox.offered(), [""; 0]);
    assert_eq!(sandbox.conversation("api")["state"], "done");
}
