//! From a hook to a terminal, and the daemon at rest.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::measure::{Report, Samples, time};
use crate::support::agent::{Agent, BLUE, ORANGE, WHITE};
use crate::support::sandbox::{HEADSUP, Ran, Sandbox};
use crate::support::spending::{minutes_ago, reply};
use crate::support::wait;

const SESSIONS: usize = 20;
const BURST: usize = 50;
/// Lets the machine go quiet, as it is between real events.
pub const PAUSE: Duration = Duration::from_millis(4);

/// A prompt and a stop of about 4 KB each, as files.
pub fn payloads(sandbox: &Sandbox, agent: &Agent) -> [std::path::PathBuf; 2] {
    let text = "lorem ipsum ".repeat(320);
    [("UserPromptSubmit", "prompt"), ("Stop", "last_assistant_message")].map(|(event, field)| {
        sandbox.write(sandbox.scratch(event), agent.payload(event, json!({field: text})))
    })
}

pub fn hook_and_colour(report: &mut Report) {
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agents: Vec<_> =
        (0..SESSIONS).map(|n| sandbox.agent("api", iterm.tab(&format!("S{n}")))).collect();
    let _daemon = sandbox.daemon();
    agents.iter().for_each(|agent| agent.hooks("SessionStart"));
    let (payloads, baseline) = (payloads(&sandbox, &agents[0]), which::which("true").unwrap());

    let [mut floor, mut hook, mut colour] = <[Samples; 3]>::default();
    for (payload, expected) in payloads.iter().zip([BLUE, ORANGE]).cycle().take(1000) {
        sleep(PAUSE);
        floor.add(time(&mut sandbox.command(&baseline), payload).1);
        sleep(PAUSE);
        let (start, took) = time(&mut agents[0].hook_command(), payload);
        hook.add(took);
        colour.add(iterm.await_tab("S0", expected) - start);
    }
    report.ratio("Hook, start to exit", &hook, ("`true`", &floor), 1.1);
    report.ratio("Hook start to colour at iTerm2", &colour, ("`true`", &floor), 1.6);
}

/// Watching tmux from outside would cost more than the write. So this adds the hook's whole run to
/// the daemon's own figure, from the hook's `main` to tmux's reply, and is an upper bound.
pub fn tmux(report: &mut Report) {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("tmux");
    let agent = sandbox.agent("api", tmux.env("%0"));
    let daemon = sandbox.daemon();
    agent.hooks("SessionStart");
    tmux.await_status("%0", "waiting");
    let (payloads, program) = (payloads(&sandbox, &agent), which::which("tmux").unwrap());

    let [mut bare, mut hook] = <[Samples; 2]>::default();
    for payload in payloads.iter().cycle().take(300) {
        sleep(PAUSE);
        let mut set = sandbox.command(&program);
        bare.add(
            time(
                set.arg("-S").arg(&tmux.socket).args(["set", "-p", "-t%0", "@bare", "x"]),
                payload,
            )
            .1,
        );
        sleep(PAUSE);
        hook.add(time(&mut agent.hook_command(), payload).1);
        sleep(PAUSE * 5);
    }
    let median = sandbox.status()["daemon"]["latency_ms"]["median"].as_f64().unwrap()
        + hook.percentile_ms(50);
    let base = bare.percentile_ms(50);
    report.at_most(
        "Hook start to tmux option set",
        median / base,
        "× `tmux set`",
        3.0,
        &format!("{median:.2} ms against {base:.2} ms"),
    );

    let agents: Vec<_> =
        (0..BURST).map(|_| sandbox.agent("api", tmux.env(&tmux.new_window()))).collect();
    sandbox.logging_stand_in("tmux", &format!("exec {} \"$@\"", program.display()));
    let writes =
        || sandbox.system_calls().lines().filter(|call| call.contains(" set ")).count() as f64;
    // Held back, so that the events come at once however slowly the hooks are started.
    daemon.signal(libc::SIGSTOP);
    agents.iter().for_each(|agent| agent.hooks("UserPromptSubmit"));
    daemon.signal(libc::SIGCONT);
    wait::until_eq(
        || tmux.run(&["list-panes", "-aF", "#{@headsup_state}"]).matches("working").count(),
        BURST,
    );
    sandbox.next_heartbeat();
    let burst = writes();
    report.at_most(
        "A burst over 50 panes",
        burst,
        "tmux calls that write",
        10.0,
        "tmux takes some 100 options a call",
    );
    (0..2).for_each(|_| sandbox.next_heartbeat());
    report.at_most(
        "With nothing changing",
        writes() - burst,
        "tmux calls that write",
        0.0,
        "over 14 s",
    );
}

/// An event is a hook and its change of the status file, as in a real turn.
pub fn cpu_for_an_event(report: &mut Report) {
    const SPAN: Duration = Duration::from_secs(14);
    let milliseconds_among = |sessions: usize| {
        let sandbox = Sandbox::new();
        let iterm = sandbox.iterm();
        let agents: Vec<_> =
            (0..sessions).map(|n| sandbox.agent("api", iterm.tab(&format!("S{n}")))).collect();
        let daemon = sandbox.daemon();
        for agent in &agents {
            agent.hooks("SessionStart");
            agent.publish("idle");
        }
        iterm.await_tab(&format!("S{}", sessions - 1), WHITE);
        sleep(Duration::from_secs(12));
        let cpu = || cpu_seconds(&sandbox, daemon.pid());
        let before_rest = cpu();
        sleep(SPAN);
        let (before_events, start, mut events) = (cpu(), Instant::now(), 0.0);
        let turn = [("UserPromptSubmit", "busy", BLUE), ("Stop", "idle", ORANGE)];
        for (event, status, colour) in turn.iter().cycle().take_while(|_| start.elapsed() < SPAN) {
            agents[0].hooks(event);
            agents[0].publish(status);
            iterm.await_tab("S0", colour);
            events += 1.0;
            sleep(PAUSE * 5);
        }
        ((cpu() - before_events) - (before_events - before_rest)) * 1000.0 / events
    };
    let [few, many] = [SESSIONS, 1000].map(milliseconds_among);
    report.at_most(
        "Daemon's CPU for an event among 1,000 sessions",
        many / few,
        "× among 20",
        2.0,
        &format!("{many:.2} ms against {few:.2} ms, beyond its CPU at rest"),
    );
}

/// Every session has had a turn and a call, in a folder of its own.
pub fn status_among_many(report: &mut Report) {
    let sandboxes = [Sandbox::new(), Sandbox::new()];
    let _running = [(&sandboxes[0], SESSIONS), (&sandboxes[1], 1000)].map(|(sandbox, sessions)| {
        let (iterm, daemon) = (sandbox.iterm(), sandbox.daemon());
        let start = |n: usize| {
            let agent = sandbox.agent(&format!("api{n}"), iterm.tab(&format!("S{n}")));
            agent.hooks("SessionStart UserPromptSubmit");
            agent.write_transcript(reply(&n.to_string(), &minutes_ago(1), 100));
            agent.hooks("Stop");
            agent.publish("idle");
            agent
        };
        let agents: Vec<_> = (0..sessions).map(start).collect();
        iterm.await_tab(&format!("S{}", sessions - 1), ORANGE);
        wait::until_eq(|| sandbox.calls_in_ledger(), sessions as u64);
        (daemon, iterm, agents)
    });
    sleep(Duration::from_secs(12));
    for arguments in [&["status"][..], &["status", "--json"]] {
        let mut samples = <[Samples; 2]>::default();
        for _ in 0..100 {
            for (sandbox, samples) in sandboxes.iter().zip(&mut samples) {
                sleep(PAUSE);
                samples.add(time(sandbox.command(HEADSUP).args(arguments), "/dev/null".as_ref()).1);
            }
        }
        let name = format!("`{}` with 1,000 sessions", arguments.join(" "));
        report.ratio(&name, &samples[1], ("with 20", &samples[0]), 4.0);
    }
}

pub fn idle(report: &mut Report) {
    let sandbox = Sandbox::new();
    let (iterm, tmux) = (sandbox.iterm(), sandbox.tmux("tmux"));
    let pane =
        |n| if n % 2 == 0 { iterm.tab(&format!("S{n}")) } else { tmux.env(&tmux.new_window()) };
    let agents: Vec<_> = (0..SESSIONS).map(|n| sandbox.agent("api", pane(n))).collect();
    let daemon = sandbox.daemon();
    for agent in &agents {
        agent.hooks("SessionStart UserPromptSubmit Stop");
        agent.publish("idle");
    }
    sleep(Duration::from_secs(5));

    let (start, before) = (Instant::now(), cpu_seconds(&sandbox, daemon.pid()));
    let percent_after = |seconds| {
        sleep(Duration::from_secs(seconds) - start.elapsed());
        (cpu_seconds(&sandbox, daemon.pid()) - before) / start.elapsed().as_secs_f64() * 100.0
    };
    // It ends before the sessions have waited five minutes, when each gets a notification.
    let [early, percent] = [63, 280].map(percent_after);
    let detail =
        format!("{percent:.3} over 280 s, with its tmux clients; {early:.3} in the first 63 s");
    report.at_most("Daemon's CPU, 20 idle sessions", percent, "% of a core", 0.03, &detail);
    let megabytes = ps(&sandbox, daemon.pid(), "rss=").parse::<f64>().unwrap() * 1024.0 / 1e6;
    let status = fs::read_to_string(format!("/proc/{}/status", daemon.pid())).unwrap_or_default();
    let own = status.lines().find_map(|line| line.strip_prefix("RssAnon:"));
    let own = own.map(|own| format!(", of which {} is not mapped files", own.trim()));
    let detail = format!("resident{}", own.unwrap_or_default());
    report.at_most("Daemon's memory, 20 idle sessions", megabytes, "MB", 14.0, &detail);
}

/// With that of the children it has waited for, which Linux counts only in hundredths.
#[cfg(target_os = "linux")]
pub fn cpu_seconds(_: &Sandbox, pid: u32) -> f64 {
    let (mut clock, mut own) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both out-parameters are valid.
    unsafe {
        assert_eq!(libc::clock_getcpuclockid(pid as i32, &mut clock), 0);
        assert_eq!(libc::clock_gettime(clock, &mut own), 0);
    }
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let children = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(13).take(2);
    let children = children.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0;
    own.tv_sec as f64 + own.tv_nsec as f64 / 1e9 + children
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_seconds(sandbox: &Sandbox, pid: u32) -> f64 {
    let time = ps(sandbox, pid, "time=");
    time.split(':').fold(0.0, |sum, part| sum * 60.0 + part.parse::<f64>().unwrap())
}

pub fn ps(sandbox: &Sandbox, pid: u32, field: &str) -> String {
    let output = sandbox.command("ps").args(["-o", field, "-p", &pid.to_string()]).output();
    Ran::from(output.unwrap()).success().trim().to_owned()
}
