//! Writes the scripts in `packaging/code-order`, from the functions that run under valgrind.

mod patterns;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::statusline::Case;
use crate::support::agent::Agent;
use crate::support::corpus::Corpus;
use crate::support::sandbox::{HEADSUP, HOOK, Ran, Running, Sandbox, feed};
use crate::support::spending::{STATUSLINE, minutes_ago, now, payload, reply};
use crate::support::wait;
use patterns::Functions;

pub const NAME: &str = "code-order";
const FOLDER: &str = "packaging/code-order";
const HEADER: &str = "Generated: docs/performance.md says how and why. It only moves code, so an outdated name does no harm.";
/// Long enough for each periodic job to run, and for those that follow a change to stop.
const SETTLING: Duration = Duration::from_secs(85);
const REST: Duration = Duration::from_secs(20);

/// A title, and the symbols of the functions that have run by its end.
type Stage = (&'static str, HashSet<String>);

pub fn write() {
    write_script(HEADSUP, record_headsup);
    write_c_functions(STATUSLINE, write_script(STATUSLINE, record_statusline));
    write_c_functions(HOOK, write_script(HOOK, record_hook));
}

/// The C library has no section for each function, so a script cannot pick them. A list of names can.
fn write_c_functions(program: &str, stages: Vec<Stage>) {
    let traced = stages.into_iter().flat_map(|(_, names)| names).collect();
    let names = Functions::of(program).of_c_library(&traced).join("\n");
    fs::write(file_for(program, "txt"), format!("# {HEADER}\n{names}\n")).unwrap();
}

fn file_for(program: &str, extension: &str) -> PathBuf {
    Path::new(FOLDER).join(Path::new(program).file_name().unwrap()).with_extension(extension)
}

/// `record` gives the most common stage first. Returns what it gave.
fn write_script(program: &str, record: fn() -> Vec<Stage>) -> Vec<Stage> {
    let mut functions = Functions::of(program);
    let mut script = format!("/* {HEADER} */\nSECTIONS {{\n.text.common : {{\n");
    let stages = record();
    for (title, names) in &stages {
        let patterns = functions.patterns_for(names).join(" ");
        let lines = textwrap::Options::new(100).break_words(false);
        script += &format!("/* {title} */\n*(\n{}\n)\n", textwrap::fill(&patterns, lines));
        println!("{title}: {} KB so far", functions.bytes_placed() >> 10);
    }
    fs::write(file_for(program, "ld"), script + "}\n} INSERT BEFORE .text;\n").unwrap();
    stages
}

fn record_hook() -> Vec<Stage> {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let _daemon = sandbox.daemon();
    for agent in [iterm.tab("S0"), tmux.env("%0")].map(|pane| sandbox.agent("api", pane)) {
        let fields = json!({"prompt": "Go", "tool_name": "Read", "last_assistant_message": "Done"});
        for event in ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"] {
            let mut hook = traced(&sandbox, HOOK);
            hook.envs(agent.env.clone()).env("CLAUDE_PID", agent.pid().to_string());
            feed(&mut hook, &agent.payload(event, fields.clone())).success();
        }
    }
    vec![("A turn", names_in_traces(&sandbox))]
}

fn record_statusline() -> Vec<Stage> {
    let case = Case::new(1, false);
    let render = |replies| {
        let input = fs::File::open(case.input(replies)).unwrap();
        traced(&case.sandbox, STATUSLINE).stdin(input).status().unwrap();
        names_in_traces(&case.sandbox)
    };
    vec![("On a timer", render(0)), ("After a reply", render(1))]
}

fn record_headsup() -> Vec<Stage> {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let pane =
        |n| if n % 2 == 0 { iterm.tab(&format!("S{n}")) } else { tmux.env(&tmux.new_window()) };
    // Enough to fill more than one node of a sorted map, which takes code of its own.
    let agents: Vec<_> = (0..30).map(|n| sandbox.agent("api", pane(n))).collect();
    sandbox.no_start_on_demand();
    let daemon = Running(traced(&sandbox, HEADSUP).arg("daemon").spawn().unwrap());
    wait::until_eq(|| sandbox.answering_pid(), Some(daemon.pid()));
    let after = |wait| {
        sleep(wait);
        let mut dump = Command::new("callgrind_control");
        Ran::from(dump.arg("--dump").arg(daemon.pid().to_string()).output().unwrap()).success();
        names_in_traces(&sandbox)
    };

    for agent in &agents {
        agent.hooks("SessionStart UserPromptSubmit Stop");
        agent.publish("idle");
    }
    let always = after(SETTLING);
    traces(&sandbox).for_each(|file| fs::remove_file(file).unwrap());
    let at_rest = after(REST);
    work(&sandbox, &agents[..2]);
    let at_work = after(REST);
    for command in [&["status"][..], &["status", "--json"], &["usage", "daily"], &["budget"]] {
        traced(&sandbox, HEADSUP).args(command).status().unwrap();
    }
    vec![
        ("Each reconcile", at_rest),
        ("Every daemon", always),
        ("A daemon with settings, history, dialogs and a status line", at_work),
        ("The most common commands", names_in_traces(&sandbox)),
    ]
}

fn work(sandbox: &Sandbox, agents: &[Agent]) {
    sandbox.configure("[tab]\nattention = false");
    Corpus::write(&sandbox.home.join(".claude"), 1, 2 << 20, &[]);
    for agent in agents {
        agent.hooks("UserPromptSubmit PreToolUse");
        agent.publish("busy");
        agent.write_transcript(reply(&agent.session_id, &minutes_ago(0), 100));
        sandbox.statusline(&payload(&agent.session_id, 1, 9.0, now() + 3600));
        agent.publish("waiting");
        let (hook, item) = agent.ask(sandbox, "Bash", json!({"command": "cargo test"}));
        let answer = json!({"id": item["id"], "answer": "allow", "surface": "bench"});
        sandbox.ask_daemon(json!({"answer": answer})).unwrap();
        hook.decision();
        agent.hooks("PostToolUse Stop");
        agent.publish("idle");
    }
}

fn traced(sandbox: &Sandbox, program: &str) -> Command {
    let mut command = sandbox.command(which::which("valgrind").expect("valgrind"));
    command.args(["--tool=callgrind", "--demangle=no", "--compress-strings=no"]);
    command.arg(format!("--callgrind-out-file={}", sandbox.scratch("trace.%p").display()));
    command.arg(program).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn traces(sandbox: &Sandbox) -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(sandbox.scratch("")).unwrap().flatten();
    let traces = files.filter(|file| file.file_name().as_encoded_bytes().starts_with(b"trace."));
    traces.map(|file| file.path())
}

fn names_in_traces(sandbox: &Sandbox) -> HashSet<String> {
    let text = String::from_iter(traces(sandbox).map(|file| sandbox.read(file)));
    // A quote and a number follow the name in a recursive call.
    let names = text.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next());
    names.map(String::from).collect()
}
