//! Unusual home folders, from the install to the uninstall, with the programs inside them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::sandbox::{HEADSUP, Ran, Sandbox, feed};
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn a_home_with_spaces_and_other_scripts() {
    live_in(&Sandbox::with_home("Zoë O'Brien & 山田 (100% #1, $HOME)"));
}

#[test]
fn a_home_that_is_a_symlink() {
    let mut sandbox = Sandbox::with_home("volume/users/dev");
    let link = sandbox.scratch("link");
    symlink(&sandbox.home, &link).unwrap();
    sandbox.env.insert("HOME", link.clone().into());
    sandbox.home = link;
    live_in(&sandbox);
}

#[test]
fn a_home_too_long_for_a_sockets_path() {
    live_in(&Sandbox::with_home(&"long-".repeat(30)));
}

fn live_in(sandbox: &Sandbox) {
    let bin = sandbox.home.join(".local/bin");
    fs::create_dir_all(&bin).unwrap();
    let programs = ["headsup", "headsup-hook", "headsup-statusline", "headsup-notifier"];
    let mut copy = sandbox.command("cp");
    copy.args(programs.map(|name| Path::new(HEADSUP).with_file_name(name))).arg(&bin);
    Ran::from(copy.output().unwrap()).success();
    let headsup = |args: &[&str]| {
        Ran::from(sandbox.command(bin.join("headsup")).args(args).output().unwrap()).success()
    };

    sandbox.claude("2.1.358");
    sandbox.write(SETTINGS, r#"{"model": "opus"}"#);
    sandbox.configure("[[projects]]\npath = '~/api'\ncolors.working = '123456'");
    headsup(&["install", "--yes", "--no-service"]);
    let wired: Value = serde_json::from_str(&sandbox.read(SETTINGS)).unwrap();
    assert!(headsup(&["install", "--yes", "--no-service"]).contains("nothing changed"));

    let tmux = sandbox.tmux("tmux");
    let mut agent = sandbox.agent("api", tmux.env("%0"));
    // An agent knows its folder with the links resolved.
    agent.cwd = fs::canonicalize(&sandbox.home).unwrap().join("api");
    // As Claude Code runs them: through a shell, unless the entry lists its arguments.
    let run = |entry: &Value, input: &[u8]| {
        let line = entry["command"].as_str().unwrap();
        let mut command = sandbox.command(if entry["args"].is_array() { line } else { "sh" });
        command.args(["-c", line].iter().filter(|_| !entry["args"].is_array()));
        command.envs(agent.env.clone()).env("CLAUDE_PID", agent.pid().to_string());
        feed(command.env("NO_COLOR", "1"), input).success()
    };
    let prompt = agent.payload("UserPromptSubmit", json!({}));
    assert_eq!(run(&wired["hooks"]["UserPromptSubmit"][0]["hooks"][0], &prompt), "");
    tmux.await_format("%0", "#{@headsup_color} #{@headsup_label}", "#123456 api");
    let pid = wait::until_some("a daemon", || sandbox.answering_pid());
    let status = headsup(&["status", "--verbose"]);
    assert!(
        status.contains(&format!("pid {pid}")) && status.contains("wired in ~/.claude"),
        "{status}"
    );

    // tmux's own hooks reach the daemon through two layers of quoting.
    let on_change = tmux.format("%0", "#{@headsup_on_change}");
    let words = shlex::split(&on_change).unwrap();
    assert!(Path::new(&words[0]).exists() && Path::new(&words[2]).exists(), "{on_change}");

    agent.write_transcript(reply("a", &minutes_ago(1), 10));
    assert_eq!(sandbox.output_tokens(), 10);
    let shown = payload(&agent.session_id, 1, 42.0, now() + 3600).to_string();
    let shown = run(&wired["statusLine"], shown.as_bytes());
    assert!(shown.contains("Opus 5") && shown.contains("42%"), "{shown}");

    headsup(&["uninstall", "--yes"]);
    assert_eq!(sandbox.read(SETTINGS), r#"{"model": "opus"}"#);
    assert_eq!(sandbox.status()["daemon"], Value::Null);
    tmux.await_status("%0", "");
}
