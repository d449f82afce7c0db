//! Shell commands and scripts as sessions.

use serde_json::{Value, json};

use crate::support::agent::RED;
use crate::support::sandbox::{HEADSUP, Sandbox};
use crate::support::wait;

fn await_session(sandbox: &Sandbox, expected: Value) {
    let facts =
        |session: &Value| json!(["agent", "state", "detail", "seen"].map(|key| &session[key]));
    wait::until_eq(
        || sandbox.status()["sessions"].as_array().unwrap().iter().map(facts).collect::<Value>(),
        json!([expected]),
    );
}

fn reports_its_commands(shell: &str, rc_file: &str, rc: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(rc_file, rc.replace("headsup", HEADSUP));
    let tmux = sandbox.tmux("tmux");
    let _daemon = sandbox.daemon();
    let pane = tmux.run(&["new-window", "-dP", "-F#{pane_id}", shell]);
    let type_in = |keys: &[&str]| tmux.run(&[&["send-keys", "-t", &pane], keys].concat());
    await_session(&sandbox, json!(["shell", "idle", null, false]));

    type_in(&["TOKEN=secret sh -c 'exit 3'", "Enter"]);
    await_session(&sandbox, json!(["shell", "error", "sh: exit 3", true]));
    type_in(&["bash -c 'sleep 3.2; read line'", "Enter"]);
    await_session(&sandbox, json!(["shell", "working", "bash", false]));
    type_in(&["Enter"]);
    await_session(&sandbox, json!(["shell", "done", "bash", false]));
    assert_eq!(tmux.format(&pane, "#{@claude_pane_status}"), "", "not unless the user asks");
    sandbox.configure("shell.colors = true");
    tmux.await_status(&pane, "waiting");

    type_in(&["Enter", "cat", "Enter"]);
    tmux.await_status(&pane, "working");
    let agent = sandbox.agent("api", tmux.env(&pane));
    agent.hooks("SessionStart");
    await_session(&sandbox, json!(["claude", "idle", null, false]));
    tmux.await_status(&pane, "waiting");
    drop(agent);
    type_in(&["C-c"]);
    await_session(&sandbox, json!(["shell", "done", "cat", true]));
    assert!(!sandbox.read(sandbox.state("journal/current")).contains("secret"));
}

#[test]
fn zsh_reports_its_commands() {
    reports_its_commands("zsh -d", ".zshrc", "eval \"$(headsup shell-init zsh)\"");
}

#[test]
fn bash_reports_its_commands() {
    reports_its_commands("bash", ".bashrc", "eval \"$(headsup shell-init bash)\"");
}

#[test]
#[cfg(target_os = "linux")]
fn bash_names_a_command_rightly_or_not_at_all() {
    // With PS0 the name comes from the history, and with the DEBUG trap of bash 3.2 from the command.
    for has_ps0 in [true, false] {
        let sandbox = Sandbox::new();
        let mut snippet = sandbox.headsup(&["shell-init", "bash"]);
        if !has_ps0 {
            snippet = snippet.replace(">= 404", ">= 9999").replace(">= 501", ">= 9999");
        }
        sandbox.write("snippet", snippet);
        // Another shell's command reaches the history at each prompt.
        let rc = "HISTCONTROL=ignorespace:erasedups HISTIGNORE='expr*' PROMPT_COMMAND='history -s other'\n\
                  trap ': >~/trapped' DEBUG\n. ~/snippet\n. ~/snippet";
        sandbox.write(".bashrc", rc);
        let tmux = sandbox.tmux("tmux");
        let _daemon = sandbox.daemon();
        let pane = tmux.run(&["new-window", "-dP", "-F#{pane_id}", "bash"]);
        await_session(&sandbox, json!(["shell", "idle", null, false]));
        for (command, name, is_in_history, status) in [
            ("sh -c 'exit 3'", "sh", true, 3),
            (" awk 'BEGIN { exit 4 }'", "awk", false, 4),
            ("sh -c 'exit 3'", "sh", true, 3),
            ("expr 0", "expr", false, 1),
        ] {
            tmux.run(&["send-keys", "-t", &pane, "Enter", command, "Enter"]);
            let name = if is_in_history || !has_ps0 { format!("{name}: ") } else { String::new() };
            await_session(
                &sandbox,
                json!(["shell", "error", format!("{name}exit {status}"), true]),
            );
        }
        std::fs::remove_file(sandbox.home.join("trapped")).unwrap();
        tmux.run(&["send-keys", "-t", &pane, "true", "Enter"]);
        wait::until("the user's own trap", || sandbox.home.join("trapped").exists());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn bash_keeps_the_exit_status_whatever_is_done_to_its_prompt_command() {
    let prepend = "export PROMPT_COMMAND=\"history -a; $PROMPT_COMMAND\"";
    for (has_array, rc) in [
        (true, format!(". ~/snippet\n{prepend}")),
        (true, ". ~/snippet\nPROMPT_COMMAND='history -a'".into()),
        (false, format!("{prepend}\n. ~/snippet\n{prepend}\n. ~/snippet")),
    ] {
        let sandbox = Sandbox::new();
        let snippet = sandbox.headsup(&["shell-init", "bash"]);
        sandbox.write(
            "snippet",
            if has_array { snippet } else { snippet.replace(">= 501", ">= 9999") },
        );
        sandbox.write(".bashrc", format!("HISTCONTROL=ignoredups:erasedups\n{rc}"));
        let (tmux, _daemon) = (sandbox.tmux("tmux"), sandbox.daemon());
        let pane = tmux.run(&["new-window", "-dP", "-F#{pane_id}", "bash"]);
        await_session(&sandbox, json!(["shell", "idle", null, false]));
        for status in [3, 4] {
            sandbox.write("fail", format!("exit {status}"));
            tmux.enter(&pane, "sh ~/fail");
            await_session(&sandbox, json!(["shell", "error", format!("sh: exit {status}"), true]));
        }
        tmux.enter(&pane, "exec bash");
        await_session(&sandbox, json!(["shell", "idle", null, false]));
    }
}

#[test]
fn a_finished_script_gives_way_to_the_shells_next_command() {
    let sandbox = Sandbox::new();
    sandbox.write(".bashrc", format!(r#"eval "$({HEADSUP} shell-init bash)""#));
    let (tmux, _daemon) = (sandbox.tmux("tmux"), sandbox.daemon());
    let pane = tmux.run(&["new-window", "-dP", "-F#{pane_id}", "bash"]);
    let listed = || {
        let status = sandbox.status();
        let sessions = status["sessions"].as_array().unwrap().iter();
        Value::from_iter(sessions.map(|it| json!([it["agent"], it["state"]])))
    };
    wait::until_eq(listed, json!([["shell", "idle"]]));
    tmux.enter(&pane, &format!("{HEADSUP} emit done"));
    wait::until_eq(listed, json!([["script", "done"]]));
    tmux.enter(&pane, "cat");
    wait::until_eq(listed, json!([["script", "done"], ["shell", "working"]]));
}

#[test]
fn fish_reports_its_commands() {
    reports_its_commands("fish", ".config/fish/config.fish", "headsup shell-init fish | source");
}

#[test]
fn iterm2s_prompt_events_make_a_session() {
    let sandbox = Sandbox::new();
    sandbox.configure("shell.colors = true");
    let mut iterm = sandbox.iterm();
    iterm.tab("A");
    iterm.app().set_variable("A", "path", "/src/api");
    let _daemon = sandbox.daemon();
    sandbox.await_iterm2();
    iterm.app().prompt("A", Ok("make test"));
    await_session(&sandbox, json!(["shell", "working", "make", false]));
    iterm.app().prompt("A", Err(2));
    await_session(&sandbox, json!(["shell", "error", "make: exit 2", true]));
    iterm.await_tab("A", RED);
    assert_eq!(iterm.property("A", "Badge Text"), "api");
    iterm.quit();
    wait::until_eq(|| sandbox.status()["sessions"].clone(), json!([]));
}

#[test]
fn a_scripts_last_word_outlasts_it() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let _daemon = sandbox.daemon();
    let pane = tmux.run(&["new-window", "-dP", "-F#{pane_id}", "sh"]);
    for (arguments, state, detail) in [
        ("working --detail building", "working", json!("building")),
        ("needs_input --detail \"ship it?\"", "needs_input", json!("ship it?")),
        ("error", "error", json!("error")),
        ("done", "done", Value::Null),
    ] {
        tmux.run(&[
            "send-keys",
            "-t",
            &pane,
            &format!("sh -c '{HEADSUP} emit {arguments}; true'"),
            "Enter",
        ]);
        await_session(&sandbox, json!(["script", state, detail, false]));
        tmux.await_format(&pane, "#{@headsup_state}", state);
    }
    tmux.run(&["send-keys", "-t", &pane, &format!("{HEADSUP} emit ended"), "Enter"]);
    tmux.await_status(&pane, "");
    assert!(sandbox.run(&["emit", "busy"]).failure().contains("is not a state"));
}
