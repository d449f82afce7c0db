//! Reading history: beside ccusage, at ten times the size, and inside the daemon.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::live::{PAUSE, cpu_seconds, ps};
use crate::measure::{Report, Samples, time};
use crate::peak;
use crate::support::agent::{BLUE, ORANGE};
use crate::support::corpus::{Corpus, reported};
use crate::support::histories::typed;
use crate::support::sandbox::{HEADSUP, Ran, Sandbox};
use crate::support::spending::{now, payload};
use crate::support::wait;

const MB: usize = 1_000_000;
/// Of the comparison with ccusage. One time varies by a fifth, and the targets are close.
const ROUNDS: usize = 41;
const DAILY: [&str; 3] = ["usage", "daily", "--json"];

struct History {
    sandbox: Sandbox,
    corpus: Corpus,
}

impl History {
    fn of(bytes: usize) -> Self {
        Self::written_by(|home| Corpus::write(home, 1, bytes, &[]))
    }

    fn written_by(write: impl FnOnce(&Path) -> Corpus) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.env.insert("TZ", "UTC".into());
        let corpus = write(&sandbox.home.join(".claude"));
        // Or the ledger's own sync would wait for all of this.
        rustix::fs::sync();
        assert_eq!(reported(&sandbox.json(&DAILY)), corpus.truth);
        Self { sandbox, corpus }
    }

    fn daily(&self) -> Command {
        let mut command = self.sandbox.command(HEADSUP);
        command.args(DAILY);
        command
    }

    fn daily_from_nothing(&self) -> Command {
        fs::remove_dir_all(self.sandbox.state("")).unwrap();
        self.daily()
    }
}

fn sample(samples: &mut Samples, mut command: Command) {
    samples.add(time(&mut command, Path::new("/dev/null")).1);
}

pub fn long_transcripts(report: &mut Report) {
    beside_ccusage(report, "200 MB", &History::of(200 * MB), [6.0, 60.0]);
}

pub fn short_transcripts(report: &mut Report) {
    let history = History::written_by(|home| Corpus::write_short(home, 20_000));
    beside_ccusage(report, "20,000 transcripts", &history, [2.0, 15.0]);
}

/// `CCUSAGE` names the program; without it, `ccusage` is looked for on `PATH`.
/// The targets are for a report from nothing, and for one that is current.
fn beside_ccusage(report: &mut Report, size: &str, history: &History, targets: [f64; 2]) {
    let Ok(program) = which::which(std::env::var_os("CCUSAGE").unwrap_or("ccusage".into())) else {
        return eprintln!("Not compared with ccusage: install it, or name it in CCUSAGE.");
    };
    let ccusage = || {
        let mut command = history.sandbox.command(&program);
        command.args(["claude", "daily", "--json", "--offline"]);
        command
    };
    let theirs = serde_json::from_str(&Ran::from(ccusage().output().unwrap()).success()).unwrap();
    let agrees = reported(&theirs) == history.corpus.truth;
    let detail = format!("{} calls in {} MB", history.corpus.calls, history.corpus.bytes / MB);
    let result = if agrees { "equal" } else { "different" };
    report.row(
        &format!("Tokens by day and model in {size}, beside ccusage"),
        result,
        "equal",
        agrees,
        &detail,
    );

    let [mut theirs, mut cold, mut current] = <[Samples; 3]>::default();
    for _ in 0..ROUNDS {
        sample(&mut theirs, ccusage());
        sample(&mut cold, history.daily_from_nothing());
        sample(&mut current, history.daily());
    }
    let _daemon = history.sandbox.daemon();
    // Its first look at every file would take a core from the samples.
    history.sandbox.next_heartbeat();
    let [mut theirs_again, mut with_daemon] = <[Samples; 2]>::default();
    for _ in 0..ROUNDS {
        sample(&mut theirs_again, ccusage());
        sample(&mut with_daemon, history.daily());
    }
    for (name, ours, theirs, target) in [
        ("from nothing", &cold, &theirs, targets[0]),
        ("when current", &current, &theirs, targets[1]),
        ("with the daemon up", &with_daemon, &theirs_again, targets[1]),
    ] {
        let [ours, theirs] = [ours, theirs].map(|samples| samples.percentile_ms(50));
        report.row(
            &format!("`usage daily` on {size}, {name}"),
            &format!("{:.1} × faster than ccusage", theirs / ours),
            &format!("at least {target}"),
            theirs / ours >= target,
            &format!("{ours:.0} ms against {theirs:.0} ms"),
        );
    }
}

/// The history's prompts are of months ago, so a busy week's are added.
pub fn budget(report: &mut Report) {
    let History { sandbox, .. } = &History::of(200 * MB);
    let prompts: Vec<_> =
        (0..2000).map(|n| typed(&n.to_string(), 5 * n, "Fix the tests")).collect();
    sandbox.spend("week", &prompts);
    ["codex", "opencode1", "gemini"].iter().for_each(|sample| sandbox.history(sample));
    assert!(sandbox.budget()["cap"].as_f64() >= Some(2.0 * 288.0));

    let (baseline, [mut floor, mut budget]) =
        (which::which("true").unwrap(), <[Samples; 2]>::default());
    for _ in 0..200 {
        sleep(PAUSE);
        sample(&mut floor, sandbox.command(&baseline));
        let mut command = sandbox.command(HEADSUP);
        command.args(["budget", "--json"]);
        sleep(PAUSE);
        sample(&mut budget, command);
    }
    report.ratio("`budget` on 200 MB, when current", &budget, ("`true`", &floor), 20.0);
}

pub fn at_scale(report: &mut Report) {
    let (small, large) = (History::of(200 * MB), History::of(2000 * MB));
    let [mut small_times, mut large_times] = <[Samples; 2]>::default();
    for _ in 0..5 {
        sample(&mut small_times, small.daily_from_nothing());
        sample(&mut large_times, large.daily_from_nothing());
    }
    report.ratio("First scan of 2 GB", &large_times, ("200 MB", &small_times), 12.0);
    let detail = format!("{} calls", large.corpus.calls);
    report.at_most(
        "Peak memory on 2 GB",
        peak::of(&large.daily_from_nothing()),
        "MB",
        100.0,
        &detail,
    );
}

/// What a large history costs the daemon: during its first scan, and at rest afterwards.
pub fn in_the_daemon(report: &mut Report) {
    let History { sandbox, corpus } = &History::of(2000 * MB);
    fs::remove_dir_all(sandbox.state("")).unwrap();
    let iterm = sandbox.iterm();
    let agents: Vec<_> =
        (0..20).map(|n| sandbox.agent("api", iterm.tab(&format!("S{n}")))).collect();
    let daemon = sandbox.daemon();
    agents.iter().for_each(|agent| agent.hooks("SessionStart"));

    let events = [("UserPromptSubmit", BLUE), ("Stop", ORANGE)].map(|(event, color)| {
        (sandbox.write(sandbox.scratch(event), agents[0].payload(event, json!({}))), color)
    });
    let to_colour = || {
        let mut samples = Samples::default();
        for (payload, expected) in events.iter().cycle().take(100) {
            sleep(Duration::from_millis(4));
            let (start, _) = time(&mut agents[0].hook_command(), payload);
            samples.add(iterm.await_tab("S0", expected) - start);
        }
        samples
    };
    let scanning = to_colour();
    assert!(sandbox.calls_in_ledger() < corpus.calls, "the scan ended before the samples did");
    wait::until_eq(|| sandbox.calls_in_ledger(), corpus.calls);
    sleep(Duration::from_secs(2));
    report.ratio("Hook to colour during a first scan", &scanning, ("at rest", &to_colour()), 2.0);

    // Five minutes take in one look at every file.
    let reset = now() + 3600;
    for agent in &agents {
        agent.publish("idle");
        sandbox.statusline(&payload(&agent.session_id, 1, 9.0, reset));
    }
    let (start, before) = (Instant::now(), cpu_seconds(sandbox, daemon.pid()));
    sleep(Duration::from_secs(310));
    let share = (cpu_seconds(sandbox, daemon.pid()) - before) / start.elapsed().as_secs_f64();
    let name = "20 idle sessions and 2 GB of history";
    report.at_most(
        &format!("Daemon's CPU, {name}"),
        100.0 * share,
        "% of a core",
        0.2,
        "over 310 s",
    );
    let megabytes = ps(sandbox, daemon.pid(), "rss=").parse::<f64>().unwrap() * 1024.0 / 1e6;
    report.at_most(
        &format!("Daemon's memory, {name}"),
        megabytes,
        "MB",
        20.0,
        "after the first scan",
    );
}
