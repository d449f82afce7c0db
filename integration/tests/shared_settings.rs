//! Settings that several machines read. Each sandbox is a machine, with its own home and programs.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::sandbox::{HEADSUP, HOOK, Ran, Sandbox, feed};

const SETTINGS: &str = ".claude/settings.json";
const INSTALL: &[&str] = &["install", "--yes", "--no-service"];

fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.claude("2.1.358");
    sandbox.no_start_on_demand();
    sandbox
}

/// Copies the programs to a folder in the home, and returns `headsup`.
fn programs_in(sandbox: &Sandbox, folder: &str) -> PathBuf {
    let bin = sandbox.home.join(folder);
    fs::create_dir_all(&bin).unwrap();
    let programs = ["headsup", "headsup-hook", "headsup-statusline"];
    let mut copy = sandbox.command("cp");
    copy.args(programs.map(|name| Path::new(HEADSUP).with_file_name(name))).arg(&bin);
    Ran::from(copy.output().unwrap()).success();
    bin.join("headsup")
}

fn install(sandbox: &Sandbox, program: &Path) -> String {
    let said = Ran::from(sandbox.command(program).args(INSTALL).output().unwrap()).success();
    sandbox.no_start_on_demand();
    said
}

fn link(sandbox: &Sandbox, path: &str, target: &Path) {
    let path = sandbox.home.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

fn read(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&sandbox.read(file)).unwrap()
}

fn hook(sandbox: &Sandbox) -> Value {
    read(sandbox, SETTINGS)["hooks"]["UserPromptSubmit"][0]["hooks"][0].clone()
}

/// Runs an entry as an agent does, and returns what it printed. It must not fail or complain.
fn run(sandbox: &Sandbox, entry: &Value, pid: u32, input: &[u8]) -> String {
    assert_eq!(entry.get("args"), None);
    let mut shell = sandbox.command("sh");
    shell.args(["-c", entry["command"].as_str().unwrap()]).env("CLAUDE_PID", pid.to_string());
    let ran = feed(shell.env("PATH", "/usr/bin:/bin").env("NO_COLOR", "1"), input);
    assert_eq!(ran.stderr, "");
    ran.success()
}

/// The state that a prompt leads to, and whether the status line printed.
fn use_it(sandbox: &Sandbox) -> (Value, bool) {
    let agent = sandbox.agent("api", Vec::new());
    // More than a pipe holds.
    let prompt = agent.payload("UserPromptSubmit", json!({"prompt": "x".repeat(1 << 18)}));
    assert_eq!(run(sandbox, &hook(sandbox), agent.pid(), &prompt), "");
    let line = &read(sandbox, SETTINGS)["statusLine"];
    let line = run(sandbox, line, agent.pid(), br#"{"model": {"display_name": "Opus 5"}}"#);
    (sandbox.status()["sessions"][0]["state"].clone(), line.contains("Opus 5"))
}

#[test]
fn linked_settings_work_on_each_machine_and_are_silent_where_headsup_is_missing() {
    let [laptop, server, bare] = [(); 3].map(|()| machine());
    let dotfiles = laptop.scratch("dotfiles");
    laptop.write(dotfiles.join("settings.json"), r#"{"model": "opus"}"#);
    for sandbox in [&laptop, &server, &bare] {
        link(sandbox, ".claude", &dotfiles);
    }
    let on_laptop = programs_in(&laptop, "it's my/bin");
    let on_server = programs_in(&server, ".local/bin");

    install(&laptop, &on_laptop);
    let written = laptop.read(SETTINGS) + &laptop.read(".claude/skills/headsup-status/SKILL.md");
    assert!(!written.contains(laptop.home.to_str().unwrap()), "{written}");
    assert_eq!(use_it(&laptop), (json!("working"), true));
    assert_eq!(use_it(&server), (json!("working"), true));
    assert_eq!(use_it(&bare), (Value::Null, false));
    // The others' client may be older.
    assert!(read(&laptop, SETTINGS)["hooks"]["Interrupt"].is_null());
    let dialog = &read(&laptop, SETTINGS)["hooks"]["PermissionRequest"][0]["hooks"][0];
    assert_eq!(dialog["timeout"], 86_400);
    assert!(server.headsup(&["status", "--verbose"]).contains("wired in ~/.claude"));

    let before = laptop.read(SETTINGS);
    install(&server, &on_server);
    install(&laptop, &on_laptop);
    assert_eq!(laptop.read(SETTINGS), before);
    laptop.headsup(&["uninstall", "--yes"]);
    assert_eq!(laptop.read(SETTINGS), r#"{"model": "opus"}"#);
}

#[test]
fn a_copy_of_another_machines_settings_comes_to_suit_both() {
    let [host, container] = [(); 2].map(|()| machine());
    let on_host = programs_in(&host, "tools");
    install(&host, &on_host);
    assert_eq!(hook(&host)["args"], json!([]));

    // The container cannot see the host's programs.
    fs::rename(host.home.join("tools"), host.home.join("hidden")).unwrap();
    container.write(SETTINGS, host.read(SETTINGS));
    install(&container, HEADSUP.as_ref());
    assert_eq!(use_it(&container), (json!("working"), true));

    fs::rename(host.home.join("hidden"), host.home.join("tools")).unwrap();
    let on_host_first = format!("for it in {}-hook ", on_host.display());
    assert!(hook(&container)["command"].as_str().unwrap().starts_with(&on_host_first));
    host.write(SETTINGS, container.read(SETTINGS));
    install(&host, &on_host);
    assert!(hook(&host)["command"].as_str().unwrap().contains(HOOK));
}

#[test]
fn programs_that_have_only_moved_keep_the_hook_that_needs_no_shell() {
    let sandbox = machine();
    install(&sandbox, &programs_in(&sandbox, "old"));
    fs::remove_dir_all(sandbox.home.join("old")).unwrap();
    install(&sandbox, HEADSUP.as_ref());
    assert_eq!((&hook(&sandbox)["command"], &hook(&sandbox)["args"]), (&json!(HOOK), &json!([])));
}

#[test]
fn settings_that_become_shared_later_are_pointed_out_and_the_newest_install_goes_first() {
    let sandbox = machine();
    install(&sandbox, &programs_in(&sandbox, "old"));
    fs::create_dir(sandbox.home.join(".claude/.git")).unwrap();
    assert!(sandbox.headsup(&["status"]).contains("the settings are shared"));
    install(&sandbox, HEADSUP.as_ref());
    assert!(!sandbox.headsup(&["status"]).contains("the settings are shared"));
    let command = hook(&sandbox)["command"].as_str().unwrap().to_owned();
    assert!(command.starts_with(&format!("for it in {HOOK} ")), "{command}");
}

#[test]
fn the_other_agents_wiring_is_shared_in_the_same_way() {
    let [laptop, server, bare] = [(); 3].map(|()| machine());
    let files = [".codex/hooks.json", ".gemini/settings.json"];
    let plugin = ".config/opencode/plugins/headsup.js";
    for folder in [".codex", ".gemini", ".config/opencode"] {
        fs::create_dir_all(laptop.home.join(folder)).unwrap();
    }
    let on_laptop = programs_in(&laptop, "tools");
    Ran::from(laptop.command(&on_laptop).args(INSTALL).arg("--shared").output().unwrap()).success();
    assert!(install(&laptop, &on_laptop).contains("nothing changed"));

    let called = server.home.join("called");
    let stand_in = server.stand_in("logger", &format!("cat >/dev/null; echo \"$*\" >>{called:?}"));
    link(&server, "tools/headsup-hook", &stand_in);
    for file in files {
        let entry = &read(&laptop, file)["hooks"]["SessionStart"][0]["hooks"][0];
        assert_eq!([run(&server, entry, 1, b"{}"), run(&bare, entry, 1, b"{}")], ["", ""]);
    }
    let module = server.write("plugin.mjs", laptop.read(plugin) + "await runHook({});");
    Ran::from(server.command("node").arg(module).output().unwrap()).success();
    assert_eq!(server.read(called), "--agent codex\n--agent gemini\n--agent opencode\n");

    laptop.headsup(&["uninstall", "--yes"]);
    assert_eq!([files[0], files[1], plugin].map(|file| laptop.read(file)), [""; 3]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_mounted_file_is_written_in_place_for_both_sides() {
    let sandbox = machine();
    let outside = sandbox.write(sandbox.scratch("settings.json"), r#"{"model": "opus"}"#);
    sandbox.write(SETTINGS, "");
    let script = format!(r#"mount --bind "$0" {SETTINGS} && "$@""#);
    let inside = |arguments: &[&str]| {
        let mut unshare = sandbox.command("unshare");
        unshare.args(["-rm", "sh", "-c", &script]).arg(&outside).arg(HEADSUP).args(arguments);
        Ran::from(unshare.output().unwrap()).success()
    };
    assert!(inside(INSTALL).contains("for each machine that shares it"));
    assert!(sandbox.read(&outside).contains("for it in "));
    inside(&["uninstall", "--yes"]);
    assert_eq!(sandbox.read(&outside), r#"{"model": "opus"}"#);
}
