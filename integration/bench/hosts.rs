//! Sessions on other machines, each a sandbox behind a real sshd on loopback.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::live::{PAUSE, cpu_seconds, payloads, ps};
use crate::measure::{Report, Samples, time};
use crate::support::agent::{BLUE, ORANGE};
use crate::support::pty::Pty;
use crate::support::sandbox::{Running, Sandbox};
use crate::support::wait;

const HOSTS: usize = 20;
const SESSIONS: usize = 20;
const EVENTS: usize = 300;

pub fn remote_colour(report: &mut Report) {
    let [here, there] = [(); 2].map(|()| Sandbox::new());
    let (iterm, sshd, pty) = (here.iterm(), there.sshd(), Pty::open());
    here.know_host("box", &sshd, sshd.port);
    let tab = iterm.tab("A");
    let _daemons = [here.daemon(), there.daemon()];
    here.headsup(&["host", "add", "box"]);
    let mut login = here.command("ssh");
    login.envs(tab).args(["-t", "box", "echo $$ > ~/pid; exec sleep 3600"]);
    let _login = Running(pty.control(&mut login).spawn().unwrap());
    let pid = wait::until_some("the login", || there.read("pid").trim().parse::<u32>().ok());
    let mut echo = here.command("ssh");
    echo.args(["box", "cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut echo = Running(echo.spawn().unwrap());
    let (mut to_echo, mut echoed) =
        (echo.0.stdin.take().unwrap(), BufReader::new(echo.0.stdout.take().unwrap()));

    let agent = there.agent("api", vec![]);
    let (payloads, baseline) = (payloads(&there, &agent), which::which("true").unwrap());
    let [mut floor, mut round_trip, mut colour] = <[Samples; 3]>::default();
    for (payload, expected) in payloads.iter().zip([BLUE, ORANGE]).cycle().take(EVENTS) {
        // Under the rate that a host keeps to.
        sleep(PAUSE * 12);
        floor.add(time(&mut there.command(&baseline), payload).1);
        sleep(PAUSE);
        let start = Instant::now();
        to_echo.write_all(b"\n").unwrap();
        echoed.read_line(&mut String::new()).unwrap();
        round_trip.add(start.elapsed());
        sleep(PAUSE);
        let (start, _) = time(agent.hook_command().env("CLAUDE_PID", pid.to_string()), payload);
        colour.add(iterm.await_tab("A", expected) - start);
    }
    let [floor, round_trip, colour] = [floor, round_trip, colour].map(|it| it.percentile_ms(50));
    report.at_most(
        "A host's hook start to colour here, less one round trip",
        (colour - round_trip) / floor,
        "× `true`",
        3.0,
        &format!("{colour:.2} ms, with {round_trip:.2} ms over ssh and {floor:.2} ms for `true`"),
    );
}

/// Two daemons take turns, so that both meet the same load: one alone, and one with the hosts.
pub fn many_hosts(report: &mut Report) {
    let [alone, follower] = [(); 2].map(|()| Sandbox::new());
    let sides = [&alone, &follower].map(|sandbox| {
        let iterm = sandbox.iterm();
        let agent = sandbox.agent("api", iterm.tab("A"));
        (payloads(sandbox, &agent), agent, sandbox.daemon(), iterm)
    });
    let hosts = Vec::from_iter((0..HOSTS).map(|_| Sandbox::new()));
    let mut running = Vec::new();
    for (number, host) in hosts.iter().enumerate() {
        let (name, sshd, daemon) = (format!("box{number}"), host.sshd(), host.daemon());
        let agents = Vec::from_iter((0..SESSIONS).map(|_| host.agent("api", vec![])));
        agents.iter().for_each(|agent| agent.hooks("SessionStart UserPromptSubmit Stop"));
        follower.know_host(&name, &sshd, sshd.port);
        follower.headsup(&["host", "add", &name]);
        running.push((agents, daemon, sshd));
    }
    let sessions = || follower.status()["sessions"].as_array().unwrap().len();
    wait::until_eq(sessions, HOSTS * SESSIONS);
    sleep(Duration::from_secs(15));

    let pid = sides[1].2.pid();
    let (start, before) = (Instant::now(), cpu_seconds(&follower, pid));
    sleep(Duration::from_secs(63));
    let percent = (cpu_seconds(&follower, pid) - before) / start.elapsed().as_secs_f64() * 100.0;
    let megabytes = ps(&follower, pid, "rss=").parse::<f64>().unwrap() * 1024.0 / 1e6;
    let with = "20 hosts of 20 idle sessions";
    report.at_most(&format!("Daemon's CPU, {with}"), percent, "% of a core", 0.2, "without ssh's");
    report.at_most(&format!("Daemon's memory, {with}"), megabytes, "MB", 40.0, "resident");

    let mut colours = <[Samples; 2]>::default();
    for (step, expected) in [BLUE, ORANGE].into_iter().enumerate().cycle().take(EVENTS) {
        for ((payloads, agent, _, iterm), samples) in sides.iter().zip(&mut colours) {
            sleep(PAUSE * 5);
            let (start, _) = time(&mut agent.hook_command(), &payloads[step]);
            samples.add(iterm.await_tab("A", expected) - start);
        }
    }
    assert_eq!(sessions(), HOSTS * SESSIONS + 1);
    // A tenth is within the noise between two such medians.
    report.ratio(
        &format!("Hook start to colour, {with}"),
        &colours[1],
        ("no host", &colours[0]),
        1.1,
    );
}
