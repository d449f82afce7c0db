//! The limits of `docs/reference/limits.md`: at the usual size, at ten times that, at the limit and past it.
//! Every program runs under a cap on memory and on CPU time. `--nocapture` prints what each took.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::agent::Agent;
use crate::support::sandbox::{HEADSUP, HOOK, Ran, Running, Sandbox};
use crate::support::spending::{STATUSLINE, minutes_ago, reply};
use crate::support::wait;

const MIB: usize = 1 << 20;
const CPU_SECONDS: u32 = 60;

/// `then` is shell code that runs `$0`.
fn capped(sandbox: &Sandbox, mebibytes: usize, then: &str, program: &str) -> Command {
    let script = format!("ulimit -d {} -t {CPU_SECONDS} && {then}", mebibytes << 10);
    let mut command = sandbox.command("bash");
    // Each thread's stack counts towards the cap.
    command.env("RAYON_NUM_THREADS", "2").args(["-c", &script, program]);
    command
}

fn timed(sandbox: &Sandbox, mebibytes: usize, what: &str, program: &str) -> Command {
    let script =
        format!("TIMEFORMAT='{what}: %3U+%3S s'; {{ time \"$0\" \"$@\" 2>&3; }} 3>&2 2>>~/took");
    capped(sandbox, mebibytes, &script, program)
}

fn capped_daemon(sandbox: &Sandbox, mebibytes: usize) -> Running {
    let mut command = capped(sandbox, mebibytes, "exec \"$0\" daemon", HEADSUP);
    let daemon = Running(command.stdout(Stdio::null()).spawn().unwrap());
    wait::until_within(wait::PATIENCE * 8, "the daemon", || {
        UnixStream::connect(sandbox.state("control")).is_ok()
    });
    daemon
}

fn print_use(what: &str, daemon: &Running) {
    let read = |name| fs::read_to_string(format!("/proc/{}/{name}", daemon.pid())).unwrap();
    let (status, schedstat) = (read("status"), read("schedstat"));
    let heap = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap().trim();
    let nanoseconds: f64 = schedstat.split(' ').next().unwrap().parse().unwrap();
    println!("{what}: {:.3} s, heap {heap}", nanoseconds / 1e9);
}

/// With no deadline, unlike a command's.
fn ask(sandbox: &Sandbox, request: &[u8]) -> Value {
    let mut stream = UnixStream::connect(sandbox.state("control")).unwrap();
    // The daemon stops reading at its limit.
    let _ = stream.write_all(&[request, b"\n"].concat());
    let mut reply = Vec::new();
    let _ = stream.read_to_end(&mut reply);
    serde_json::from_slice(&reply).unwrap_or_default()
}

fn listed(sandbox: &Sandbox) -> Vec<Value> {
    ask(sandbox, b"\"status\"")["Ok"]["sessions"].as_array().cloned().unwrap_or_default()
}

/// What the hook writes for these events, taken out of the journal again.
fn recorded(sandbox: &Sandbox, agent: &Agent, events: &str) -> String {
    sandbox.no_start_on_demand();
    agent.hooks(events);
    let records = sandbox.read(sandbox.state("journal/current"));
    fs::remove_file(sandbox.state("journal/current")).unwrap();
    records
}

#[test]
fn a_hooks_payload() {
    let sandbox = Sandbox::new().at_real_speed();
    sandbox.no_start_on_demand();
    let agent = sandbox.agent("api", vec![]);
    let send = |event, bytes: usize| {
        let payload = agent.payload(event, json!({"tool_response": ""}));
        let (start, end) = payload.split_at(payload.len() - 2);
        let input = sandbox.write("payload", [start, &vec![b'x'; bytes], end].concat());
        let mut hook = timed(&sandbox, 300, &format!("hook, {bytes} bytes"), HOOK);
        hook.env("CLAUDE_PID", agent.pid().to_string()).stdin(fs::File::open(&input).unwrap());
        // Or replacing it would send it all to the disk, and hold up other tests.
        fs::remove_file(input).unwrap();
        let ran = Ran::from(hook.output().unwrap());
        assert_eq!((ran.code, ran.stdout + &ran.stderr), (Some(0), String::new()));
        agent.session()["state"].clone()
    };
    assert_eq!(send("UserPromptSubmit", 100_000), "working");
    assert_eq!(send("Stop", 1_000_000), "done");
    // The hook gives up after 3 s, which a busy machine can take from it.
    wait::until_within(wait::PATIENCE * 4, "the largest payload to count", || {
        send("StopFailure", 128 * MIB - 1000) == "error"
    });
    assert_eq!(send("UserPromptSubmit", 400 * MIB), "error");
    assert_eq!(send("UserPromptSubmit", 0), "working");
    print!("{}", sandbox.read("took"));
}

#[test]
fn a_status_lines_payload() {
    let sandbox = Sandbox::new().at_real_speed();
    sandbox.no_start_on_demand();
    for (bytes, counts) in [(2000, true), (20_000, true), (MIB - 100, true), (64 * MIB, false)] {
        let payload = format!(
            r#"{{"model": {{"display_name": "Opus 5"}}, "more": "{}"}}"#,
            "x".repeat(bytes)
        );
        let mut line = timed(&sandbox, 16, &format!("status line, {bytes} bytes"), STATUSLINE);
        line.stdin(fs::File::open(sandbox.write("payload", payload)).unwrap());
        let shown = Ran::from(line.output().unwrap()).success();
        assert_eq!((shown.contains("Opus 5"), shown.ends_with('\n')), (counts, true), "{shown}");
    }
    print!("{}", sandbox.read("took"));
}

#[test]
fn a_transcripts_line_may_be_longer_than_the_memory_there_is() {
    let sandbox = Sandbox::new().at_real_speed();
    sandbox.no_start_on_demand();
    let agent = sandbox.agent("api", vec![]);
    agent.hooks("UserPromptSubmit");
    let transcript = agent.transcript().display().to_string();
    let run = |what: &str, args: &[&str]| {
        let mut command = timed(&sandbox, 24, what, HEADSUP);
        let printed = Ran::from(command.args(args).arg("--json").output().unwrap()).success();
        serde_json::from_str::<Value>(&printed).unwrap()
    };
    for (count, bytes) in (1..).zip([MIB, 10 * MIB, 32 * MIB]) {
        let mut line = reply(&count.to_string(), &minutes_ago(1), 10);
        line["message"]["content"] = json!("TEXT");
        sandbox.append(&transcript, &format!("{line}\n").replace("TEXT", &"x".repeat(bytes)));
        let usage = run(&format!("usage, a line of {bytes} bytes"), &["usage", "daily"]);
        assert_eq!(usage["totals"]["outputTokens"], 10 * count);
    }
    let marker = json!({"type": "user", "message": {"content": "[Request interrupted by user]"}});
    agent.write_transcript(marker);
    assert_eq!(run("status, after those lines", &["status"])["sessions"][0]["state"], "done");
    print!("{}", sandbox.read("took"));
}

#[test]
fn the_journal_with_no_daemon() {
    for events in [1000, 10_000, usize::MAX] {
        let sandbox = Sandbox::new().at_real_speed();
        let (early, busy) = (sandbox.agent("early", vec![]), sandbox.agent("busy", vec![]));
        let first = recorded(&sandbox, &early, "StopFailure");
        let turn = recorded(&sandbox, &busy, "UserPromptSubmit PreToolUse PostToolUse Stop");
        let turns = (events / 4).min(64 * MIB / turn.len() + 1);
        let journal = sandbox.write(sandbox.state("journal/current"), first + &turn.repeat(turns));
        if events == usize::MAX {
            let length = fs::metadata(&journal).unwrap().len();
            early
                .hooks("UserPromptSubmit Stop UserPromptSubmit PreToolUse StopFailure PostToolUse");
            busy.hooks("UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop");
            assert_eq!(fs::metadata(&journal).unwrap().len(), length);
            let mut status = timed(&sandbox, 32, "status, with the journal full", HEADSUP);
            let status = Ran::from(status.arg("status").output().unwrap()).success();
            assert!(status.contains("rate limit"), "{status}");
        }
        let daemon = capped_daemon(&sandbox, 64);
        print_use(&format!("{}starting on {} events", sandbox.read("took"), turns * 4), &daemon);
        let states = || listed(&sandbox).iter().map(|it| it["state"].clone()).collect::<Vec<_>>();
        wait::until_eq(states, ["error", "done"]);
        wait::until("room", || fs::metadata(&journal).map_or(0, |it| it.len()) < MIB as u64);
        busy.hooks("UserPromptSubmit");
        wait::until_eq(states, ["error", "working"]);
    }
}

#[test]
fn sessions() {
    for count in [20, 200, 2005] {
        let sandbox = Sandbox::new().at_real_speed();
        let server = sandbox.agent("api", vec![]);
        // Threads of one process, which cost the test less than processes would.
        let record = recorded(&sandbox, &server, "UserPromptSubmit");
        let of_thread = |record: &str, n| {
            record.replace(r#""report":{"#, &format!(r#""report":{{"thread":"{n}","#))
        };
        let journal = ".local/state/headsup/journal/current";
        sandbox.append(journal, &(0..count).map(|n| of_thread(&record, n)).collect::<String>());
        let daemon = capped_daemon(&sandbox, 128);
        wait::until_eq_within(wait::PATIENCE * 8, || listed(&sandbox).len(), count.min(2000));
        print_use(&format!("starting on {count} sessions"), &daemon);
        assert_eq!(sandbox.headsup(&["status"]).contains("limit of 2,000 sessions"), count > 2000);
        if count > 2000 {
            assert_eq!(sandbox.read(sandbox.state("headsup.log")).matches("2,000").count(), 1);
            sandbox.append(journal, &of_thread(&record.replace("prompted", "closed"), 0));
            sandbox.append(journal, &of_thread(&record.replace("prompted", "failed"), 2004));
            wait::until_within(wait::PATIENCE * 8, "the new session to take the room", || {
                let listed = listed(&sandbox);
                listed.len() == 2000 && listed[0]["state"] == "error"
            });
        }
    }
}

#[test]
fn requests() {
    let sandbox = Sandbox::new().at_real_speed();
    sandbox.no_start_on_demand();
    let daemon = capped_daemon(&sandbox, 64);
    let padded = |bytes| format!("{}\"status\"", " ".repeat(bytes)).into_bytes();
    assert_eq!(ask(&sandbox, &padded(63 << 10))["Ok"]["daemon"]["pid"], daemon.pid());
    let refusal = "the request is over the limit of 64 KiB";
    assert_eq!(ask(&sandbox, &padded(100 * MIB))["Err"], refusal);

    let answered = |_| ask(&sandbox, &padded(0))["Ok"].is_object();
    for clients in [10, 100] {
        print_use(&format!("before {clients} requests at once"), &daemon);
        std::thread::scope(|scope| {
            let asking: Vec<_> = (0..clients).map(|n| scope.spawn(move || answered(n))).collect();
            assert!(asking.into_iter().all(|it| it.join().unwrap()));
        });
    }
    print_use("after them", &daemon);

    let subscribe = || {
        let mut stream = UnixStream::connect(sandbox.state("control")).unwrap();
        stream.write_all(b"\"subscribe\"\n").unwrap();
        (stream.read(&mut [0]).unwrap() == 1).then_some(stream)
    };
    let subscribers: Vec<_> = std::iter::from_fn(subscribe).take(300).collect();
    assert_eq!(subscribers.len(), 256);
    assert_eq!(sandbox.answering_pid(), Some(daemon.pid()), "they keep no command waiting");

    let _silent: Vec<_> = (0..64).map(|_| UnixStream::connect(sandbox.state("control"))).collect();
    let agent = sandbox.agent("api", vec![]);
    agent.hooks("Stop");
    assert_eq!(agent.session()["state"], "done", "status reads the files when it is kept waiting");
}

#[test]
fn files_of_settings() {
    let sandbox = Sandbox::new().at_real_speed();
    for (path, args, limit) in [
        (".claude/settings.json", &["install", "--yes", "--no-service"][..], "limit of 16 MiB"),
        (".config/headsup/config.toml", &["config", "check"], "limit of 1 MiB"),
    ] {
        let file = fs::File::create(sandbox.write(path, "")).unwrap();
        file.set_len(1 << 30).unwrap();
        let mut command = timed(&sandbox, 32, path, HEADSUP);
        let said = Ran::from(command.args(args).output().unwrap()).failure();
        assert!(said.contains(limit), "{said}");
        assert_eq!(fs::metadata(sandbox.home.join(path)).unwrap().len(), 1 << 30);
    }
}

#[test]
fn a_file_full_of_unknown_settings() {
    let sandbox = Sandbox::new().at_real_speed();
    for count in [100, 1000, 90_000] {
        sandbox.configure(&String::from_iter((1..=count).map(|n| format!("k{n} = 1\n"))));
        let mut command = timed(&sandbox, 256, &format!("{count} unknown keys"), HEADSUP);
        let said = Ran::from(command.args(["config", "check"]).output().unwrap()).failure();
        assert_eq!(said.matches("no such setting").count(), count);
        assert!(said.contains(&format!("line {count}: k{count}: ")));
    }
    print!("{}", sandbox.read("took"));
}
