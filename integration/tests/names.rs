//! Telling sessions apart: names, titles, branches and places, on each surface.

use serde_json::{Value, json};

use crate::support::agent::Agent;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::tmux::Screen;
use crate::support::wait;

fn prompt_on(agent: &Agent, branch: &str) {
    agent.hooks("UserPromptSubmit");
    agent.write_transcript(json!({"type": "attachment", "cwd": agent.cwd, "gitBranch": branch}));
}

#[track_caller]
fn await_key(agent: &Agent, key: &str, expected: impl Into<Value>) {
    wait::until_eq(|| agent.session()[key].clone(), expected.into());
}

#[test]
fn worktrees_have_one_name_each_on_every_surface() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        r#"[notifications]
           after = "0s"
           command = 'echo "$HEADSUP_TITLE|$HEADSUP_NAME|$HEADSUP_LABEL|$HEADSUP_SESSION_TITLE" >> ~/told'"#,
    );
    let (tmux, iterm) = (sandbox.tmux("tmux"), sandbox.iterm());
    let pane = tmux.new_window();
    let first = sandbox.agent("a/shop", iterm.tab("A"));
    let mut second = sandbox.agent("b/shop", tmux.env(&pane));
    let _daemon = sandbox.daemon();
    prompt_on(&first, "main");
    await_key(&first, "branch", "main");
    assert_eq!(first.session()["name"], "shop");
    assert_eq!(first.session().get("host"), Some(&Value::Null));

    prompt_on(&second, "fix");
    second.write_transcript(json!({"type": "ai-title", "aiTitle": "Fix login"}));
    await_key(&second, "title", "Fix login");
    await_key(&first, "name", "shop@main");
    second.hooks("PermissionRequest");
    await_key(&second, "place", "main:1");
    wait::until_eq(|| sandbox.read("told"), "shop@fix|shop@fix|shop|Fix login\n");
    for command in ["status", "inbox"] {
        let shown = sandbox.headsup(&[command]);
        assert!(["shop@fix", "Fix login", "main:1"].iter().all(|it| shown.contains(it)), "{shown}");
    }
    for name in ["SHOP@fix", "main:1", "fix login"] {
        let waited = sandbox.headsup(&["wait", name, "--until", "needs_input"]);
        assert!(waited.contains("shop@fix: needs_input"), "{waited}");
    }
    assert!(sandbox.run(&["focus", "shop"]).failure().contains("shop@main"));
    let line = || sandbox.statusline(&json!({"session_id": first.session_id}));
    wait::until("the status line to name it", || line().contains("1 waiting: shop@fix"));

    let screen = Screen::of(&sandbox, &tmux);
    screen.await_text("1:? shop@fix ");
    screen.press(&["C-b", "w"]);
    screen.await_text("shop@fix Fix login");

    let transcript = second.transcript();
    second.cwd = sandbox.home.join("elsewhere");
    second.hook_with("PostToolUse", json!({"transcript_path": transcript}));
    let moved = json!({"type": "attachment", "cwd": second.cwd, "gitBranch": "other"});
    crate::support::agent::append_line(&transcript, &moved);
    await_key(&second, "branch", "other");
    assert_eq!(second.session()["name"], "shop@fix");

    tmux.run(&["rename-session", "-t", "main", "work"]);
    tmux.split(&pane);
    await_key(&second, "place", "work:1.0");
    drop(first);
    tmux.await_format(&pane, "#{@headsup_name}", "shop");
}

#[test]
fn a_number_outlasts_its_neighbours_and_the_daemon_and_a_label_replaces_it() {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let daemon = sandbox.daemon();
    let [first, second, third] = ["A", "B", "C"].map(|tab| {
        let agent = sandbox.agent("shop", iterm.tab(tab));
        agent.hooks("SessionStart");
        agent
    });
    await_key(&third, "name", "shop@3");
    drop(first);
    sandbox.headsup(&["stop"]);
    drop(daemon);
    assert_eq!([&second.session()["name"], &third.session()["name"]], ["shop@2", "shop@3"]);

    let _daemon = sandbox.daemon();
    sandbox.headsup(&["label", "--session", "shop@3", "payments"]);
    await_key(&third, "title", "payments");
    await_key(&second, "name", "shop");
    assert!(
        sandbox.headsup(&["wait", "shop@2", "--until", "idle", "--timeout", "0"]).contains("shop:")
    );
    assert_eq!(sandbox.headsup(&["label", "--session", "payments"]), "payments\n");
    sandbox.headsup(&["label", "--session", "payments", "--clear"]);
    await_key(&third, "name", "shop@3");
}

#[test]
fn a_title_follows_the_status_file_and_ends_with_its_conversation() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let mut agent = sandbox.agent("shop", Vec::new());
    sandbox.write("shop/.git/HEAD", "ref: refs/heads/topic\n");
    agent.hooks("SessionStart");
    for (name, source, title) in [
        ("shop-5f", "derived", Value::Null),
        ("Fix login", "auto", json!("Fix login")),
        ("mine", "user", json!("mine")),
    ] {
        agent.publish_with(json!({"status": "idle", "name": name, "nameSource": source}));
        await_key(&agent, "branch", "topic");
        await_key(&agent, "title", title);
    }
    agent.session_id = "cleared".into();
    agent.hooks("SessionStart");
    await_key(&agent, "title", Value::Null);

    agent.publish_with(json!({"status": "idle", "name": "Old task", "nameSource": "auto"}));
    await_key(&agent, "title", "Old task");
    agent.session_id = "cleared-again".into();
    agent.hooks("SessionStart");
    agent.publish_with(json!({"status": "busy", "name": "Old task", "nameSource": "auto"}));
    agent.write_transcript(json!({"type": "ai-title", "aiTitle": "New task"}));
    await_key(&agent, "title", "New task");
}

#[test]
fn in_tmux_only_an_unread_turn_has_the_dot_and_counts() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let (fresh_pane, done_pane) = (tmux.new_window(), tmux.new_window());
    let fresh = sandbox.agent("fresh", tmux.env(&fresh_pane));
    let done = sandbox.agent("done", tmux.env(&done_pane));
    let _daemon = sandbox.daemon();
    let screen = Screen::of(&sandbox, &tmux);
    fresh.hooks("SessionStart");
    done.hooks("UserPromptSubmit Stop");
    screen.await_text("1:○ fresh ");
    screen.await_text("2:● done ");
    assert_eq!(tmux.format("%0", "#{@claude_status_summary}"), "●1");

    screen.press(&["C-b", "2"]);
    screen.await_text("2:○ done");
    let values = "#{@claude_status_summary}|#{@claude_win_status}|#{@claude_pane_status}";
    assert_eq!(tmux.format(&done_pane, values), "|waiting|waiting");
}

#[test]
fn a_session_at_a_usage_limit_says_until_when() {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("TZ", "UTC".into());
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("api", Vec::new());
    let until = chrono::Utc::now() + chrono::TimeDelta::hours(1);
    agent.hooks("UserPromptSubmit StopFailure");
    agent.write_transcript(json!({
        "type": "assistant", "isApiErrorMessage": true, "error": "rate_limit",
        "apiErrorParams": {"rate_limit_info": {"resetsAt": until.timestamp()}},
    }));
    await_key(&agent, "detail", format!("rate limit until {}", until.format("%H:%M")));
    assert_eq!(agent.session()["limited_until"], until.timestamp());
    agent.hooks("UserPromptSubmit");
    await_key(&agent, "limited_until", Value::Null);
}

#[test]
fn a_quota_alert_names_the_top_spender_and_says_its_figure_once() {
    let sandbox = Sandbox::new();
    sandbox.log_in("a@example.com");
    sandbox
        .configure("[notifications]\ncommand = 'echo \"$HEADSUP_TITLE: $HEADSUP_BODY\" >> ~/told'");
    let _daemon = sandbox.daemon();
    let _agents = [("api", 10), ("web", 900)].map(|(name, tokens)| {
        let agent = sandbox.agent(name, Vec::new());
        agent.hooks("UserPromptSubmit");
        agent.await_state("working");
        sandbox.spend(&agent.session_id, &[reply(name, &minutes_ago(1), tokens)]);
        agent
    });
    assert_eq!(sandbox.output_tokens(), 910);
    sandbox.statusline(&payload("x", 1, 81.0, now() + 3600));
    wait::until("the alert", || sandbox.read("told").ends_with('\n'));
    let told = sandbox.read("told");
    assert!(told.ends_with("; web is spending the most\n"), "{told}");
    assert_eq!(told.matches("81%").count(), 1, "{told}");
}

#[test]
fn usage_totals_a_repositorys_worktrees_and_prints_whole_session_ids() {
    let mut sandbox = Sandbox::new();
    let git = |args: &str| {
        let mut git = sandbox.command("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(args.split(' '));
        assert!(git.output().unwrap().status.success(), "{args}");
    };
    ["init shop", "-C shop commit --allow-empty -m one", "-C shop worktree add ../fix"]
        .into_iter()
        .for_each(git);
    let id = |index| format!("277904bc-8ca5-4d26-8fc1-e20bf0350b1{index}");
    for (index, folder) in ["shop", "fix", "shop/.claude/worktrees/deleted"].iter().enumerate() {
        let mut agent = sandbox.agent(folder, Vec::new());
        agent.session_id = id(index);
        let mut line = reply(folder, &minutes_ago(1), 1 << index);
        line["cwd"] = json!(agent.cwd);
        agent.write_transcript(line);
    }
    let projects = &sandbox.json(&["usage", "project", "--json"])["projects"];
    assert_eq!(projects[0]["projectPath"], json!(sandbox.home.join("shop")));
    assert_eq!([&projects[0]["outputTokens"], &projects[1]], [&json!(7), &Value::Null]);
    for columns in [60, 80, 200] {
        sandbox.env.insert("COLUMNS", columns.to_string().into());
        let table = sandbox.headsup(&["usage", "session"]);
        assert!(table.contains(&id(1)), "{table}");
        assert!(table.lines().all(|line| line.chars().count() <= columns), "{table}");
    }
}

#[test]
fn a_link_into_a_worktree_has_its_branch_and_counts_with_its_repository() {
    let sandbox = Sandbox::new();
    let script = "git init -q shop; git -C shop -c user.name=a -c user.email=a@b.c commit --allow-empty -m one
                  git -C shop worktree add ../fix; mkdir fix/web; ln -s fix/web link";
    assert!(sandbox.command("sh").args(["-ec", script]).output().unwrap().status.success());
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("link", Vec::new());
    let mut line = reply("call", &minutes_ago(1), 1);
    line["cwd"] = json!(agent.cwd);
    agent.write_transcript(line);
    agent.hooks("SessionStart");
    wait::until_eq(|| agent.session()["branch"].clone(), "fix");
    sandbox.write("shop/.git/worktrees/fix/HEAD", "ref: refs/heads/later\n");
    assert_eq!(agent.session()["branch"], "later");
    let project = &sandbox.json(&["usage", "project", "--json"])["projects"][0];
    assert_eq!(project["projectPath"], json!(sandbox.home.join("shop/web")));
}
