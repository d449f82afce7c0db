//! `install` and `uninstall` on Claude Code's settings and skills.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::sandbox::{HEADSUP, HOOK, Running, Sandbox};

const SETTINGS: &str = ".claude/settings.json";
const INSTALL: &[&str] = &["install", "--yes", "--no-service"];
const THEIRS: &str = r#"{
	"zebra": {"é": [1, 2.5, null]},
	"hooks": {
		"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "/opt/iTerm/cc-status"}]}]
	},
	"apple": true
}"#;

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(sandbox.read(SETTINGS).trim_start_matches('\u{feff}')).unwrap()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

fn tree(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| {
        if path.is_dir() { tree(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    entries.flat_map(below).collect()
}

#[test]
fn all_that_is_not_ours_survives_and_a_second_run_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.claude("2.1.358");
    let real = sandbox.write("dotfiles/settings.json", THEIRS);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    symlink("../dotfiles/settings.json", sandbox.home.join(SETTINGS)).unwrap();

    let before = tree(&sandbox.home);
    assert!(sandbox.headsup(&["install", "--dry-run"]).contains("wire 16 hook events"));
    assert_eq!(tree(&sandbox.home), before);

    sandbox.headsup(INSTALL);
    let wired = settings(&sandbox);
    assert_eq!(keys(&wired), ["zebra", "hooks", "apple", "statusLine"]);
    assert_eq!(wired["hooks"]["Stop"][0]["hooks"][0]["command"], "/opt/iTerm/cc-status");
    assert!(wired["hooks"]["Stop"][1]["hooks"][0]["command"].as_str().unwrap().contains(HOOK));
    assert!(sandbox.read(SETTINGS).starts_with("{\n\t\"zebra\""));
    assert!(sandbox.home.join(SETTINGS).is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    let installed = tree(&sandbox.home);
    let backup =
        installed.iter().find(|(path, _)| path.to_string_lossy().contains("settings.json.bak.20"));
    assert_eq!(backup.unwrap().1, THEIRS.as_bytes());

    assert_eq!(sandbox.headsup(INSTALL), "headsup is already installed; nothing changed.\n");
    assert_eq!(tree(&sandbox.home), installed);

    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
    assert!(
        sandbox.home.join(SETTINGS).is_symlink() && !sandbox.home.join(".claude/skills").exists()
    );
}

#[test]
fn what_was_changed_after_the_install_is_kept_by_the_uninstall() {
    let sandbox = Sandbox::new();
    sandbox.headsup(INSTALL);
    let mut edited = settings(&sandbox);
    edited["model"] = json!("opus");
    edited["hooks"]["Stop"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(json!({"command": "say done"}));
    sandbox.write(SETTINGS, edited.to_string());
    assert!(sandbox.run(&["uninstall"]).failure().contains("--yes"));
    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(
        settings(&sandbox),
        json!({"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}, "model": "opus"})
    );
}

#[test]
fn a_purge_leaves_only_what_keeps_a_late_hook_from_starting_the_daemon() {
    let sandbox = Sandbox::new();
    sandbox.headsup(&["install"]);
    assert!(sandbox.answering_pid().is_some());
    sandbox.headsup(&["colors", "idle", "000"]);
    sandbox.headsup(&["uninstall", "--yes", "--purge"]);
    assert_eq!(tree(&sandbox.home).into_keys().collect::<Vec<_>>(), [sandbox.state("stopped")]);
    assert_eq!(sandbox.status()["daemon"], Value::Null);
}

#[test]
fn only_events_that_the_client_knows_are_wired() {
    let sandbox = Sandbox::new();
    for (version, has_interrupt, has_stop_failure) in
        [("2.1.358", true, true), ("2.1.327", false, true), ("2.0.1", false, false)]
    {
        sandbox.claude(version);
        sandbox.headsup(INSTALL);
        let hooks = &settings(&sandbox)["hooks"];
        assert_eq!(
            (hooks["Interrupt"].is_array(), hooks["StopFailure"].is_array()),
            (has_interrupt, has_stop_failure)
        );
        assert_eq!(hooks["Stop"].as_array().unwrap().len(), 1);
    }
    let unknown = Sandbox::new();
    assert!(unknown.headsup(INSTALL).contains("cannot run `claude --version`"));
    assert!(settings(&unknown)["hooks"]["Interrupt"].is_null());
    assert_eq!(
        settings(&unknown)["hooks"]["Stop"],
        json!([{"hooks": [{"type": "command", "command": HOOK, "args": [], "timeout": 5}]}])
    );
}

#[test]
fn a_file_that_cannot_be_understood_is_named_and_left_alone() {
    for (text, complaint) in [
        ("{\n  \"a\": 1,\n}", "line 3 column 1"),
        ("[]", "expected a map"),
        (r#"{"hooks": []}"#, "\"hooks\" is not an object"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SETTINGS, text);
        let said = sandbox.run(INSTALL).failure();
        assert!(said.contains(complaint) && said.contains("settings.json"), "{said}");
        assert_eq!(
            tree(&sandbox.home.join(".claude")).into_values().collect::<Vec<_>>(),
            [text.as_bytes()]
        );
    }
}

#[test]
fn a_bom_and_crlf_are_read_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, format!("\u{feff}{}\r\n", THEIRS.replace('\n', "\r\n")));
    sandbox.headsup(INSTALL);
    let text = sandbox.read(SETTINGS);
    assert!(
        text.starts_with('\u{feff}') && text.matches('\n').count() == text.matches("\r\n").count()
    );
    assert_eq!(settings(&sandbox)["hooks"]["Stop"].as_array().unwrap().len(), 2);
}

#[test]
fn each_config_folder_is_wired_checked_and_unwired() {
    let mut sandbox = Sandbox::new();
    sandbox.headsup(INSTALL);
    sandbox.env.insert("CLAUDE_CONFIG_DIR", sandbox.home.join("work").into());
    sandbox.headsup(INSTALL);
    sandbox.env.remove("CLAUDE_CONFIG_DIR");

    sandbox.write(
        "work/settings.json",
        sandbox.read("work/settings.json").replace("\"Stop\"", "\"Dropped\""),
    );
    let status = sandbox.headsup(&["status", "--verbose"]);
    assert!(
        status.contains("wired in ~/.claude") && status.contains("~/work: hooks missing for Stop"),
        "{status}"
    );
    sandbox.headsup(INSTALL);
    assert!(sandbox.headsup(&["status", "--verbose"]).contains("wired in ~/work"));
    sandbox.headsup(&["uninstall", "--yes"]);
    assert!(!(sandbox.read("work/settings.json") + &sandbox.read(SETTINGS)).contains("headsup"));
}

#[test]
fn each_skill_has_valid_front_matter_and_calls_a_real_command() {
    let sandbox = Sandbox::new();
    sandbox.headsup(INSTALL);
    let skills = tree(&sandbox.home.join(".claude/skills"));
    assert_eq!(
        skills.len(),
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/skills")).unwrap().count()
    );
    for (path, bytes) in skills {
        let text = String::from_utf8(bytes).unwrap();
        let (front, body) = text.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap();
        let front = &yaml_rust2::YamlLoader::load_from_str(front).unwrap()[0];
        assert!(path.parent().unwrap().ends_with(front["name"].as_str().unwrap()));
        assert!(front["description"].as_str().unwrap().len() > 20);
        let call = front["allowed-tools"]
            .as_str()
            .unwrap()
            .strip_prefix("Bash(")
            .unwrap()
            .strip_suffix(":*)")
            .unwrap();
        let words = shlex::split(call).unwrap();
        assert!(words[0] == HEADSUP && body.contains(call), "{text}");
        sandbox.headsup(&[&words[1], "--help"]);
    }
}

#[test]
fn a_user_of_the_original_moves_in_and_can_move_back() {
    let sandbox = Sandbox::new();
    let _launchd = sandbox.launchd();
    let hook = |event: &str| json!([{"matcher": "", "hooks": [{"type": "command", "command": format!("\"$HOME/.claude/hooks/headsup-status.sh\" {event}")}]}]);
    let original = json!({"hooks": {"Stop": hook("Stop"), "SessionStart": hook("SessionStart")}});
    sandbox.write(SETTINGS, original.to_string());
    let watchdog =
        sandbox.write("Library/LaunchAgents/claude-code.headsup-watchdog.plist", "theirs");
    sandbox.write(".claude/skills/headsup-label/SKILL.md", "theirs");
    sandbox.write(
        ".claude/hooks/headsup-status.conf",
        "IDLE_COLOR=\"101010\" # dark\nPROCESS_COLOR=202020\nWAIT_COLOR='303030'\ntouch ran\nheadsup_badge_text() {\n  touch ran\n}\n",
    );
    sandbox.write(
        ".claude/hooks/headsup-notifications.conf",
        "ENABLED=0\r\nTHRESHOLD_MIN=10\r\nNOTIFICATION_SOUND=\"Ping\"\r\n",
    );
    sandbox.configure("# mine\ncolors.working = 'abcdef'\n");
    let script = sandbox.write(".claude/hooks/iterm2-daemon.py", "while :; do sleep 1; done");
    let mut daemon = Running(sandbox.command("sh").arg(script).spawn().unwrap());
    sandbox.write(".claude/hooks/.state/daemon.pid", daemon.pid().to_string());

    let said = sandbox.headsup(INSTALL);
    assert!(
        said.contains("line 4: this is shell code")
            && said.contains("line 5: headsup_badge_text is a shell function"),
        "{said}"
    );
    assert_eq!(
        sandbox.json(&["colors", "--json"]),
        json!({"idle": "101010", "working": "abcdef", "needs_input": "303030", "done": "303030", "error": "e74c3c"})
    );
    let notifications = sandbox.json(&["notifications", "--json"]);
    assert_eq!(
        json!([
            notifications["enabled"],
            notifications["after_seconds"]["done"],
            notifications["sound"]
        ]),
        json!([false, 600.0, "Ping"])
    );
    assert!(
        !sandbox.home.join("ran").exists()
            && !watchdog.exists()
            && !sandbox.read(SETTINGS).contains("headsup-status.sh")
    );
    assert!(
        sandbox.system_calls().contains("/claude-code.headsup-watchdog")
            && !daemon.0.wait().unwrap().success()
    );

    // Rewritten by the client, so that the backup cannot simply be put back.
    sandbox.write(SETTINGS, settings(&sandbox).to_string());
    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(settings(&sandbox), original);
    assert_eq!(
        [sandbox.read(watchdog), sandbox.read(".claude/skills/headsup-label/SKILL.md")],
        ["theirs"; 2]
    );
}

#[test]
fn iterm2s_api_is_turned_on_only_when_the_user_agrees() {
    let sandbox = Sandbox::new();
    sandbox.logging_stand_in("defaults", "case $1$3 in readEnable*) cat $dir/api ;; write*) [ $5 = true ] && echo 1 >$dir/api || rm $dir/api ;; esac");
    let is_on = || sandbox.scratch("system/api").exists();
    assert!(
        sandbox.headsup(&["install", "--no-service"]).contains("iTerm2's API is off") && !is_on()
    );
    sandbox.headsup(INSTALL);
    assert!(is_on());
    sandbox.headsup(&["uninstall", "--yes"]);
    assert!(!is_on());
}

#[test]
fn the_notifier_app_is_signed_whole_then_put_in_place_and_registered() {
    let sandbox = Sandbox::new();
    let app = sandbox.home.join("Library/Application Support/headsup/headsup.app");
    sandbox.logging_stand_in("lsregister", "");
    sandbox.logging_stand_in("codesign", "echo 'no identity' >&2; exit 1");
    assert!(
        sandbox.headsup(INSTALL).contains("notifications will go through osascript")
            && !app.exists()
    );

    sandbox.logging_stand_in(
        "codesign",
        r#"cd "$4/Contents" && [ "$3" = - ] && [ -x MacOS/headsup-notifier ] && python3 -c '
import plistlib, struct
info = plistlib.load(open("Info.plist", "rb"))
assert info["CFBundleExecutable"] == "headsup-notifier" and "LSUIElement" not in info
icon = open("Resources/" + info["CFBundleIconFile"] + ".icns", "rb").read()
assert struct.unpack(">4sI4sI4s", icon[:20]) == (b"icns", len(icon), b"ic09", len(icon) - 8, b"\x89PNG")
' && mkdir _CodeSignature"#,
    );
    sandbox.headsup(INSTALL);
    assert!(app.join("Contents/_CodeSignature").exists());
    assert!(sandbox.system_calls().ends_with(&format!("lsregister -f {}\n", app.display())));
    assert!(sandbox.headsup(INSTALL).contains("nothing changed"));
    sandbox.headsup(&["uninstall", "--yes"]);
    assert!(!app.exists());
}

#[test]
fn a_change_made_while_the_client_is_asked_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "{}");
    sandbox
        .stand_in("claude", &format!("echo '{{\"model\": \"opus\"}}' >{SETTINGS}; echo 2.1.358"));
    sandbox.headsup(INSTALL);
    assert_eq!(settings(&sandbox)["model"], "opus");
}

#[test]
fn uninstall_keeps_a_later_symlink_and_finds_folders_named_only_at_install() {
    let sandbox = Sandbox::new();
    let codex = sandbox.write("elsewhere/hooks.json", "{}");
    sandbox
        .run_in(&[("CODEX_HOME", codex.parent().unwrap().display().to_string())], INSTALL)
        .success();
    fs::rename(sandbox.home.join(SETTINGS), sandbox.home.join("dotfile")).unwrap();
    symlink("../dotfile", sandbox.home.join(SETTINGS)).unwrap();
    sandbox.headsup(&["uninstall", "--yes"]);
    assert!(sandbox.home.join(SETTINGS).is_symlink());
    assert_eq!((settings(&sandbox), sandbox.read(codex)), (json!({}), "{}".into()));
}

#[test]
fn a_broken_file_holds_up_only_its_own_part_of_the_uninstall() {
    let sandbox = Sandbox::new();
    sandbox.headsup(&["install"]);
    let wired = sandbox.read(SETTINGS);
    sandbox.write(SETTINGS, "{,");
    assert!(sandbox.run(&["uninstall", "--yes"]).failure().contains("not valid JSON"));
    assert_eq!(sandbox.status()["daemon"], Value::Null);
    sandbox.write(SETTINGS, wired);
    sandbox.headsup(&["uninstall", "--yes"]);
    assert!(!sandbox.home.join(SETTINGS).exists());
}

#[test]
fn an_uninstall_clears_the_paint_that_no_daemon_is_there_to_clear() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let (agent, daemon) = (sandbox.agent("api", tmux.env("%0")), sandbox.daemon());
    agent.hooks("UserPromptSubmit");
    tmux.await_status("%0", "working");
    daemon.signal(libc::SIGKILL);
    drop(daemon);
    sandbox.headsup(&["uninstall", "--yes"]);
    assert_eq!(tmux.format("%0", "#{@claude_pane_status}"), "");
}

#[test]
fn a_comment_that_its_agent_would_refuse_is_named_and_left_alone() {
    let (sandbox, text) = (Sandbox::new(), "{\n  // mine\n  \"theme\": \"dark\"\n}");
    let file = sandbox.write(".codex/hooks.json", text);
    assert!(sandbox.headsup(INSTALL).contains("has a comment at line 2"));
    assert_eq!(sandbox.read(file), text);
}

#[test]
fn the_plugins_hooks_count_as_wired() {
    let sandbox = Sandbox::new();
    for is_on in [true, false] {
        let settings = json!({"enabledPlugins": {"other@x": true, "headsup@headsup": is_on}});
        sandbox.write(SETTINGS, settings.to_string());
        assert_eq!(sandbox.headsup(&["status", "--verbose"]).contains("hooks missing"), !is_on);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn hooks_and_the_service_outlive_homebrews_folder_of_one_version() {
    use crate::support::sandbox::send_signal;
    use crate::support::wait;

    let sandbox = Sandbox::new();
    let _systemd = sandbox.systemd();
    let pour = |version: &str| {
        let script = r#"keg=Cellar/headsup/$0; mkdir -p opt $keg/bin; cp "$@" $keg/bin
            ln -sfn ../$keg opt/headsup"#;
        let mut shell = sandbox.command("sh");
        assert!(shell.args(["-ec", script, version, HEADSUP, HOOK]).status().unwrap().success());
        sandbox.home.join(format!("Cellar/headsup/{version}/bin/headsup"))
    };
    let old = pour("1");
    assert!(sandbox.command(old).arg("install").output().unwrap().status.success());
    let new = pour("2");
    fs::remove_dir_all(sandbox.home.join("Cellar/headsup/1")).unwrap();
    assert!(sandbox.headsup(&["status", "--verbose"]).contains("wired in ~/.claude"));

    let program = || fs::read_link(format!("/proc/{}/exe", sandbox.answering_pid()?)).ok();
    wait::until_eq(program, Some(new.clone()));
    let first = wait::until_some("the daemon", || sandbox.answering_pid());
    send_signal(first, libc::SIGKILL);
    wait::until("the service", || sandbox.answering_pid().is_some_and(|pid| pid != first));
    assert_eq!(program(), Some(new));
}
