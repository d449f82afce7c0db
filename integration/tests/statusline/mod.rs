//! `headsup-statusline`, with and without a daemon, and the commands that set it up.

mod daemon;
mod setup;

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::agent::merged;
use crate::support::sandbox::{Ran, Sandbox, feed};
use crate::support::spending::{STATUSLINE, now, payload};

/// A sandbox whose status line has only these segments, and starts no daemon.
fn showing(segments: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    sandbox.headsup(&["statusline", "configure", "--line", segments]);
    sandbox
}

fn at(sandbox: &Sandbox, dir: &str) -> Value {
    json!({"session_id": "s", "cwd": sandbox.home.join(dir)})
}

#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) -> String {
    let git = "git() { command git -c user.name=a -c user.email=a@example.com \"$@\"; }";
    let script = format!("{git}\n{script}");
    Ran::from(sandbox.command("sh").args(["-ec", &script]).output().unwrap()).success()
}

#[test]
fn the_branch_is_current_with_no_daemon_and_no_git() {
    let sandbox = showing("project,git");
    let commit = shell(
        &sandbox,
        "git init -qb main api; cd api; mkdir src; git commit -q --allow-empty -m one
         git worktree add -qb fix/login ../tree; git worktree add -q --detach ../old
         ln -s api/src ../link; git rev-parse HEAD",
    );
    sandbox.stand_in("git", "touch ~/ran");
    assert_eq!(sandbox.statusline(&at(&sandbox, "api/src")), "src │ ⎇ main\n");
    assert_eq!(sandbox.statusline(&at(&sandbox, "link")), "link │ ⎇ main\n");
    assert_eq!(sandbox.statusline(&at(&sandbox, "tree")), "tree │ ⎇ fix/login (worktree tree)\n");
    let detached = format!("old │ ⎇ @{} (worktree old)\n", &commit[..7]);
    assert_eq!(sandbox.statusline(&at(&sandbox, "old")), detached);
    assert_eq!(sandbox.statusline(&at(&sandbox, "")), "~\n");

    sandbox.write("api/.git/HEAD", "ref: refs/heads/a\x1b]0;b\x07\n");
    sandbox.configure("statusline = {path_depth = 2, lines = [['project', 'git']]}");
    assert_eq!(sandbox.statusline(&at(&sandbox, "api/x\x1b[2J")), "api/x[2J │ ⎇ a]0;b\n");
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn a_key_or_a_cloud_pays_by_the_token_and_sees_no_plans_quota() {
    let mut sandbox = showing("account,model,cost,session");
    sandbox.log_in("a@example.com");
    let cost = json!({"cost": {"total_cost_usd": 1.33}});
    let on_plan = merged(payload("plan", 1, 57.0, now() + 3600), cost.clone());
    let expected = "a@example.com │ Opus 5 │ ~$1.33 est │ 5h 57% resets ";
    assert!(sandbox.statusline(&on_plan).starts_with(expected));

    let by_token = merged(json!({"session_id": "key", "model": {"id": "opus"}}), cost);
    sandbox.env.insert("ANTHROPIC_API_KEY", "made-up".into());
    assert_eq!(sandbox.statusline(&by_token), "opus API │ $1.33\n");
    assert!(sandbox.statusline(&on_plan).starts_with(expected));
    sandbox.env.insert("CLAUDE_CODE_USE_BEDROCK", "1".into());
    assert_eq!(sandbox.statusline(&by_token), "opus Bedrock │ $1.33\n");
}

#[test]
fn the_account_follows_the_login_and_the_config_folder() {
    let mut sandbox = showing("account");
    for email in ["a@example.com", "b@example.com"] {
        sandbox.log_in(email);
        assert_eq!(
            [0, 1].map(|_| sandbox.statusline(&json!({}))),
            [0, 1].map(|_| format!("{email}\n"))
        );
    }
    sandbox.write("work/.claude.json", r#"{"oauthAccount": {"emailAddress": "c@example.com"}}"#);
    sandbox.env.insert("CLAUDE_CONFIG_DIR", "~/work".into());
    assert_eq!(sandbox.statusline(&json!({})), "c@example.com\n");
}

#[test]
fn broken_settings_a_missing_transcript_and_an_odd_id_cost_nothing() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    sandbox.configure("[statusline\npreset = ");
    for id in ["s", "../../escape", ""] {
        let input = json!({"session_id": id, "transcript_path": "/none", "model": {"id": "m"}});
        assert_eq!(sandbox.statusline(&input), "m\n");
    }
    assert!(sandbox.state("statusline/s").exists() && !sandbox.state("../escape").exists());
}

#[test]
fn the_environment_sets_the_width_or_turns_it_off() {
    let sandbox = showing("project");
    let run = |name, value| {
        let input = at(&sandbox, &"x".repeat(117)).to_string();
        let mut command = sandbox.command(STATUSLINE);
        let output = feed(command.env(name, value), input.as_bytes()).success();
        anstream::adapter::strip_str(&output).to_string()
    };
    let widths =
        ["121", "120", "wide", "0", "10"].map(|it| run("COLUMNS", it).trim().chars().count());
    assert_eq!(widths, [117, 12, 12, 12, 6]);
    assert_eq!([run("HEADSUP_STATUSLINE_DISABLE", "1"), run("CLAUDE_HUD_DISABLE", "1")], ["", ""]);
    assert_ne!(run("CLAUDE_HUD_DISABLE", "0"), "");
}

#[test]
fn it_exits_0_on_a_closed_stdout_and_on_a_stdin_that_never_ends() {
    let sandbox = showing("model");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(sandbox.command(STATUSLINE).stdout(writer).status().unwrap().success());

    let (reader, _held_open) = std::io::pipe().unwrap();
    let output = sandbox.command(STATUSLINE).stdin(reader).stderr(Stdio::null()).output();
    assert_eq!(Ran::from(output.unwrap()).success(), "headsup\n");
}
