//! The hook is never in the way.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use serde_json::json;

use crate::support::agent::Agent;
use crate::support::sandbox::{HOOK, Ran, Sandbox, feed, try_feed};
use crate::support::wait;

#[track_caller]
fn assert_silent(ran: Ran) {
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (Some(0), "", ""));
}

/// The hook gives up after 3 s, which a busy machine can take from it.
fn feed_whole(agent: &Agent, payload: &[u8]) -> Ran {
    wait::until_some("the hook to read it all", || try_feed(&mut agent.hook_command(), payload))
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn the_hook_and_the_status_line_are_static_wherever_the_c_library_allows() {
    let sandbox = Sandbox::new();
    let is_installed = |archive: &str| {
        let found = sandbox.command("cc").arg(format!("-print-file-name={archive}")).output();
        Ran::from(found.unwrap()).success().starts_with('/')
    };
    let can_be_static = ["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(is_installed);
    for program in [HOOK, env!("CARGO_BIN_EXE_headsup-statusline")] {
        sandbox.no_start_on_demand();
        // Only the dynamic loader reads this, and it complains of the missing file.
        let ran = feed(sandbox.command(program).env("LD_PRELOAD", "missing.so"), b"{}");
        assert_eq!(ran.stderr.is_empty(), can_be_static, "{program}: {ran:?}");
    }
}

#[test]
fn bad_payloads_and_arguments_are_dropped_in_silence() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("api", vec![]);
    let (nested, junk) = ("[".repeat(1 << 20), vec![b'x'; 50 << 20]);
    for payload in [
        &b""[..],
        b"{",
        b"null",
        b"[1]",
        b"\xff\xfe",
        br#"{"hook_event_name": "Novel"}"#,
        nested.as_bytes(),
        &junk,
    ] {
        assert_silent(feed_whole(&agent, payload));
    }
    assert_silent(feed(
        agent.hook_command().args(["--agent", "novel"]),
        &agent.payload("Stop", json!({})),
    ));
    assert_silent(feed(agent.hook_command().arg("--help"), b"{}"));
    assert_silent(feed(
        sandbox.command(HOOK).env("HOME", "/dev/null"),
        &agent.payload("Stop", json!({})),
    ));
    assert!(!sandbox.state("").exists());
}

#[test]
fn a_50_mb_payload_counts_and_none_of_its_text_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let agent = sandbox.agent("api", vec![]);
    let payload = agent.payload("UserPromptSubmit", json!({"prompt": "secret ".repeat(7 << 20)}));
    wait::until("it to count", || {
        assert_silent(feed_whole(&agent, &payload));
        agent.session()["state"] == "working"
    });
    assert!(!sandbox.read(sandbox.state("journal/current")).contains("secret"));
}

#[test]
fn a_full_disk_and_a_read_only_home_are_borne_in_silence() {
    let sandbox = Sandbox::new();
    let agent = sandbox.agent("api", vec![]);
    fs::set_permissions(&sandbox.home, fs::Permissions::from_mode(0o500)).unwrap();
    // Permissions do not stop root, but a file in the folder's place does.
    let _ = fs::write(sandbox.home.join(".local"), "");
    agent.hooks("Stop");
    fs::set_permissions(&sandbox.home, fs::Permissions::from_mode(0o700)).unwrap();
    let _ = fs::remove_file(sandbox.home.join(".local"));

    sandbox.no_start_on_demand();
    let mut limited = sandbox.command("sh");
    assert_silent(feed(
        limited.args(["-c", "ulimit -f 0; exec \"$0\"", HOOK]),
        &agent.payload("Stop", json!({})),
    ));
    fs::remove_file(sandbox.state("journal/current")).unwrap();
    symlink("/dev/full", sandbox.state("journal/current")).unwrap();
    agent.hooks("Stop");
}

#[test]
fn an_input_that_never_ends_does_not_hold_the_agent() {
    let sandbox = Sandbox::new();
    let mut hook = sandbox.command(HOOK).stdin(Stdio::piped()).spawn().unwrap();
    let _open = hook.stdin.take();
    assert!(hook.wait().unwrap().success());
}

#[test]
fn a_journal_at_its_limit_is_emptied_by_the_daemon_that_the_next_hook_starts() {
    let sandbox = Sandbox::new();
    let journal = sandbox.write(sandbox.state("journal/current"), "");
    fs::File::options().write(true).open(&journal).unwrap().set_len(65 << 20).unwrap();
    let agent = sandbox.agent("api", vec![]);
    wait::until("an event to get through", || {
        agent.hooks("Stop");
        agent.session()["state"] == "done"
    });
}

#[test]
fn hooks_start_one_daemon_with_none_of_the_agents_secrets() {
    let sandbox = Sandbox::new();
    let agent = sandbox
        .agent("api", vec![("ANTHROPIC_API_KEY", "secret".into()), ("TZ", "Asia/Tokyo".into())]);
    std::thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(|| agent.hooks("UserPromptSubmit"))))
    });
    let pid = wait::until_some("a daemon", || sandbox.answering_pid());
    assert_eq!(agent.session()["state"], "working");
    assert_eq!(sandbox.read(sandbox.state("headsup.log")).matches("starting").count(), 1);
    if cfg!(target_os = "linux") {
        let environment = sandbox.read(format!("/proc/{pid}/environ"));
        assert!(
            environment.contains("TZ=Asia/Tokyo") && !environment.contains("secret"),
            "{environment}"
        );
    }
}
