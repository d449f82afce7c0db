//! What the status line shows only with the daemon's help.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{at, shell, showing};
use crate::support::agent::merged;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

#[track_caller]
fn await_line(sandbox: &Sandbox, input: &Value, expected: &str) {
    wait::until_eq(|| sandbox.statusline(input).trim_end().to_owned(), expected);
}

fn call(id: &str, name: &str, input: Value) -> Value {
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    json!({"type": "assistant", "message": {"id": id, "content": [block]}})
}

fn result(id: &str) -> Value {
    json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id}]}})
}

#[test]
fn activity_follows_the_transcript_also_across_a_restart() {
    let sandbox = showing("tools,todos");
    let daemon = sandbox.daemon();
    let agent = sandbox.agent("api", Vec::new());
    let input = json!({"session_id": agent.session_id, "transcript_path": agent.transcript()});
    agent.hooks("SessionStart UserPromptSubmit");
    let todos = json!({"todos": [{"content": "Fix\u{1b}[2J it"}, {"status": "completed"}]});
    for (id, name) in [("1", "Read"), ("2", "TodoWrite"), ("3", "Read")] {
        agent.write_transcript(call(id, name, todos.clone()));
        agent.write_transcript(result(id));
    }
    await_line(&sandbox, &input, "✓ Read ×2 │ ▸ Fix[2J it (1/2)");

    // While it works, the daemon keeps up with no word from the status line.
    agent.write_transcript(call("4", "Edit", json!({"file_path": "/src/auth.ts"})));
    let digest = sandbox.state(&format!("statusline/{}/digest.json", agent.session_id));
    wait::until("the edit", || sandbox.read(&digest).contains("auth.ts"));
    assert!(sandbox.statusline(&input).starts_with("◐ Edit: auth.ts | ✓ Read ×2 │"));

    drop(daemon);
    assert_eq!(sandbox.statusline(&input), "headsup\n");
    agent.hooks("Stop");
    let _daemon = sandbox.daemon();
    await_line(&sandbox, &input, "✓ Read ×2 │ ▸ Fix[2J it (1/2)");
    sandbox
        .write(agent.transcript(), format!("{}\n{}\n", call("5", "Grep", json!({})), result("5")));
    await_line(&sandbox, &input, "✓ Grep");
}

#[test]
fn gits_slow_facts_arrive_and_its_index_is_left_alone() {
    let sandbox = showing("git");
    let _daemon = sandbox.daemon();
    shell(
        &sandbox,
        "git init -qb main origin; cd origin; echo 1 | tee a b c; git add .; git commit -qm one
         git clone -q . ../api; git commit -q --allow-empty -m theirs; cd ../api; git fetch -q
         git commit -q --allow-empty -m x; git commit -q --allow-empty -m y
         echo 2 > a; rm b; touch d e f; git add d; touch -t 200101010000 c",
    );
    let index = || std::fs::read(sandbox.home.join("api/.git/index")).unwrap();
    let (input, before) = (at(&sandbox, "api"), index());
    await_line(&sandbox, &input, "⎇ main* ↑2 ↓1 !1 +1 -1 ?2");
    assert_eq!(index(), before);

    shell(&sandbox, "cd api; git add -A; git commit -qm all");
    await_line(&sandbox, &input, "⎇ main ↑3 ↓1");
    sandbox.stand_in("git", "exit 1");
    sandbox.write("api/.git/HEAD", "ref: refs/heads/next\n");
    assert_eq!(sandbox.statusline(&input), "⎇ next\n");
}

#[test]
fn a_git_that_does_not_answer_holds_up_nothing_else() {
    let sandbox = showing("git,tools");
    sandbox.write("api/.git/HEAD", "ref: refs/heads/main\n");
    sandbox.stand_in("git", "touch ~/asked; while [ -e ~/asked ]; do sleep 0.1; done");
    let _daemon = sandbox.daemon();
    let input = merged(at(&sandbox, "api"), json!({"transcript_path": sandbox.spend("s", &[])}));
    sandbox.statusline(&input);
    wait::until("git to be asked", || sandbox.home.join("asked").exists());
    sandbox.spend("s", &[call("1", "Read", json!({}))]);
    await_line(&sandbox, &input, "⎇ main │ ◐ Read");
    assert!(!sandbox.state("statusline/s/repo.json").exists());
}

#[test]
fn the_project_is_read_by_one_process_of_the_status_lines_and_never_by_the_daemon() {
    let sandbox = showing("git,counts");
    shell(&sandbox, "git init -qb main api; touch api/CLAUDE.md");
    let git = which::which("git").unwrap();
    sandbox.stand_in("git", &format!("echo $PPID >> ~/askers; exec '{}' \"$@\"", git.display()));
    let (daemon, input) = (sandbox.daemon(), at(&sandbox, "api"));
    daemon.signal(libc::SIGSTOP);
    await_line(&sandbox, &input, "⎇ main* ?1 │ 1 CLAUDE.md");
    daemon.signal(libc::SIGCONT);
    shell(&sandbox, &format!("cd api; '{}' add -A", git.display()));
    await_line(&sandbox, &input, "⎇ main* +1 │ 1 CLAUDE.md");

    sandbox.next_heartbeat();
    let askers = sandbox.read("askers");
    let [first, second] = askers.lines().collect::<Vec<_>>()[..] else { panic!("{askers}") };
    assert!(first == second && first != daemon.pid().to_string(), "{askers}");
    drop(daemon);
    let is_running =
        || shell(&sandbox, &format!("ps -o args= -p {first} || true")).contains("survey");
    wait::until("the survey to end with the daemon", || !is_running());
}

#[test]
fn jujutsu_is_asked_read_only_when_enabled_and_git_stands_in_for_it() {
    let sandbox = showing("git");
    shell(&sandbox, "git init -qb main api; mkdir api/.jj; echo '/*' > api/.jj/.gitignore");
    sandbox.stand_in("jj", r#"echo "$@" > ~/asked; printf 'false\ttrue\tkxqpzmso\tfeature'"#);
    sandbox.write("api/new", "");
    let (_daemon, input) = (sandbox.daemon(), at(&sandbox, "api"));
    await_line(&sandbox, &input, "⎇ main* ?1");
    assert_eq!(sandbox.read("asked"), "");

    sandbox.configure("statusline = {jujutsu = true, lines = [['git']]}");
    await_line(&sandbox, &input, "jj:feature* conflict");
    assert!(sandbox.read("asked").starts_with("--ignore-working-copy --at-op=@ "));
    sandbox.stand_in("jj", "exit 1");
    sandbox.write("api/.jj/working_copy/checkout", "");
    await_line(&sandbox, &input, "⎇ main* ?1");
}

#[test]
fn only_other_sessions_that_need_you_are_named() {
    let sandbox = showing("waiting");
    let _daemon = sandbox.daemon();
    let [own, web, api, busy] =
        ["own", "web", "api", "busy"].map(|it| sandbox.agent(it, Vec::new()));
    own.hooks("UserPromptSubmit Stop");
    web.hooks("UserPromptSubmit Stop");
    api.hooks("UserPromptSubmit PermissionRequest");
    busy.hooks("UserPromptSubmit");
    let input = json!({"session_id": own.session_id});
    await_line(&sandbox, &input, "2 waiting: api, web");
    web.hooks("UserPromptSubmit");
    drop(api);
    await_line(&sandbox, &input, "headsup");
}

#[test]
fn what_is_configured_is_counted_without_our_own_hooks() {
    let sandbox = showing("counts");
    for file in [".claude/CLAUDE.md", "api/CLAUDE.md", "api/.claude/rules/web/a.md"] {
        sandbox.write(file, "");
    }
    let hooks = json!([{"hooks": [{"command": "lint"}, {"command": "/bin/headsup-hook"}]}]);
    let settings = json!({"hooks": {"Stop": hooks}, "disabledMcpjsonServers": ["off"]});
    sandbox.write(".claude/settings.json", format!("\u{feff}{settings}"));
    sandbox.write("api/.mcp.json", r#"{"mcpServers": {"a": {}, "b": {}, "off": {}}}"#);
    let of_project = json!({sandbox.home.join("api").to_str().unwrap(): {"mcpServers": {"c": {}}}});
    sandbox.write(
        ".claude.json",
        json!({"mcpServers": {"a": {}}, "projects": of_project}).to_string(),
    );
    let _daemon = sandbox.daemon();
    await_line(&sandbox, &at(&sandbox, "api"), "2 CLAUDE.md, 1 rule, 3 MCPs, 1 hook");
}

#[test]
fn a_window_shows_its_tokens_and_cost_as_an_estimate_until_there_is_a_reading() {
    let sandbox = showing("session");
    let start = &minutes_ago(60)[11..16];
    sandbox.configure(&format!(
        "statusline = {{preset = 'classic', lines = [['session']]}}
         quota = {{session_limit = 4000000, session_start = '{start} UTC'}}"
    ));
    sandbox.log_in("a@example.com");
    sandbox.spend(
        "s",
        &[reply("a", &minutes_ago(1), 1_000_000), reply("b", &minutes_ago(90), 200_000)],
    );
    let input = json!({"session_id": "s"});
    sandbox.statusline(&input);
    let _daemon = sandbox.daemon();
    await_line(&sandbox, &input, "Session: 1.0M/4.0M ~25%  API cost ~$25");
    await_line(&sandbox, &payload("s", 1, 57.0, now() + 3600), "Session: 1.2M 57%  API cost ~$30");
}

#[test]
fn context_alerts_come_once_also_across_a_crash_and_are_armed_again() {
    let sandbox = showing("context");
    sandbox
        .configure(r#"notifications.command = 'echo "$HEADSUP_LABEL $HEADSUP_TITLE" >> ~/told'"#);
    let mut expected = String::new();
    let mut reach = |percent: u8, level: u8, is_told: bool| {
        let context = json!({"context_window": {"used_percentage": percent}});
        sandbox.statusline(&merged(at(&sandbox, "api"), context));
        let digest = || sandbox.read(sandbox.state("statusline/s/digest.json"));
        wait::until("the level", || digest().contains(&format!("\"alerted_at\":{level}")));
        if is_told {
            expected += &format!("api Context at {percent}%\n");
        }
        wait::until_eq(|| sandbox.read("told"), expected.as_str());
    };
    let daemon = sandbox.daemon();
    reach(91, 90, true);
    drop(daemon);
    let _daemon = sandbox.daemon();
    sandbox.next_heartbeat();
    reach(95, 95, true);
    reach(99, 99, true);
    reach(84, 0, false);
    reach(90, 90, true);
}

#[test]
fn the_files_of_a_session_dead_for_a_day_are_swept() {
    let sandbox = showing("model");
    for (id, hours) in [("old", 25), ("recent", 23)] {
        sandbox.statusline(&json!({"session_id": id}));
        for name in ["card.json", ""] {
            let file = File::open(sandbox.state("statusline").join(id).join(name)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
        }
    }
    let _daemon = sandbox.daemon();
    wait::until("the sweep", || !sandbox.state("statusline/old").exists());
    assert!(sandbox.state("statusline/recent/card.json").exists());
}
