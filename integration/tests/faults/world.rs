//! Panes with agents in them, each acting out the model's steps through the real hook.

use std::collections::BTreeMap;
use std::fs;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard};

use serde_json::{Value, json};

use super::machine::Machine;
use super::model::{COLORS, Step};
use crate::support::agent::{Agent, Env, merged};
use crate::support::iterm::ITerm;
use crate::support::sandbox::{Sandbox, feed, send_signal};
use crate::support::spending::reply;
use crate::support::tmux::Tmux;
use crate::support::wait;

pub struct World<'a> {
    pub sandbox: &'a Sandbox,
    pub machine: Machine<'a>,
    pub iterm: Mutex<ITerm>,
    tmux: Mutex<Tmux<'a>>,
    pub panes: Vec<Mutex<Pane<'a>>>,
    pub hooks: AtomicU64,
    pub calls: AtomicU64,
    pub output_tokens: AtomicU64,
    /// How many waits each session has had, by its id.
    pub waits: Mutex<BTreeMap<String, usize>>,
    /// Counts the steps.
    pub serial: AtomicU64,
}

pub struct Pane<'a> {
    /// An iTerm2 session, or a tmux pane.
    pub name: String,
    pub agent: Agent<'a>,
    pub last: Step,
    pub has_status_file: bool,
    pub waits: usize,
}

impl Pane<'_> {
    pub fn is_in_tmux(&self) -> bool {
        self.name.starts_with('%')
    }
}

pub fn config() -> String {
    let colors: String = COLORS.map(|(state, color)| format!("{state} = '{color}'\n")).concat();
    let log = r#"echo "$HEADSUP_SESSION_ID $HEADSUP_STATE $HEADSUP_CWD|$PPID $HEADSUP_WAITED_SECONDS" >>"$HOME/told""#;
    format!("[colors]\n{colors}[notifications]\nafter = 0\ncommand = '{log}'\n")
}

impl<'a> World<'a> {
    /// A quarter of the panes are tmux's, and a third of the agents write no status file.
    pub fn new(sandbox: &'a Sandbox, size: usize, machine: Machine<'a>) -> Self {
        sandbox.configure(&config());
        fs::create_dir_all(sandbox.home.join(".claude/sessions")).unwrap();
        let (iterm, tmux) = (sandbox.iterm(), tmux_with(sandbox, size / 4));
        let pane = |index: usize| {
            let name = if index < size / 4 { format!("%{index}") } else { format!("S{index}") };
            let env = if index < size / 4 { tmux.env(&name) } else { iterm.tab(&name) };
            let (agent, has_status_file) = (sandbox.agent("api", env), !index.is_multiple_of(3));
            Mutex::new(Pane { name, agent, last: Step::Relaunch, has_status_file, waits: 0 })
        };
        let panes = (0..size).map(pane).collect();
        let (hooks, calls, output_tokens, waits, serial) = Default::default();
        let (iterm, tmux) = (Mutex::new(iterm), Mutex::new(tmux));
        let world = Self {
            sandbox,
            machine,
            iterm,
            tmux,
            panes,
            hooks,
            calls,
            output_tokens,
            waits,
            serial,
        };
        world.each_pane().for_each(|mut pane| world.act(&mut pane, Step::Relaunch));
        world
    }

    pub fn each_pane(&self) -> impl Iterator<Item = MutexGuard<'_, Pane<'a>>> {
        self.panes.iter().map(|pane| pane.lock().unwrap())
    }

    /// In Claude Code's order: the transcript and the hook, then the status file.
    pub fn act(&self, pane: &mut Pane<'a>, step: Step) {
        let serial = self.serial.fetch_add(1, SeqCst);
        if step == Step::Relaunch {
            let _ = fs::remove_file(pane.agent.status_file());
            pane.agent = self.sandbox.agent("api", pane.agent.env.clone());
        }
        if matches!(step, Step::Relaunch | Step::Clear) {
            let kind = if pane.has_status_file { "published" } else { "hooked" };
            pane.agent.session_id = format!("{kind}-{serial}");
        }
        if step.begins_a_wait() {
            pane.waits += 1;
            *self.waits.lock().unwrap().entry(pane.agent.session_id.clone()).or_default() += 1;
        }
        let agent = &pane.agent;
        // A folder for each step, which tells one wait's notification from another's.
        let usual = json!({"cwd": agent.cwd.join(serial.to_string()), "tool_name": "Bash"});
        let hook = |event, fields| self.hook(agent, event, merged(usual.clone(), fields));
        let types = |text| self.write(agent, json!({"type": "user", "message": {"content": text}}));
        match step {
            Step::Relaunch => hook("SessionStart", json!({"source": "startup"})),
            Step::Clear => hook("SessionStart", json!({"source": "clear"})),
            Step::Prompt => {
                hook("UserPromptSubmit", json!({"prompt": "go on"}));
                types("go on");
            }
            Step::StartTool => {
                self.reply(agent, serial);
                hook("PreToolUse", json!({"tool_use_id": "call"}));
            }
            Step::Ask => hook("PermissionRequest", json!({})),
            Step::FinishTool => hook("PostToolUse", json!({"tool_use_id": "call"})),
            Step::Finish => {
                self.reply(agent, serial);
                hook("Stop", json!({}));
            }
            Step::Fail => hook("StopFailure", json!({"error": "rate_limit"})),
            Step::Interrupt => types("[Request interrupted by user]"),
        }
        if pane.has_status_file {
            let status = match step.state() {
                "working" => "busy",
                "needs_input" => "waiting",
                _ => "idle",
            };
            let staged =
                self.sandbox.write(&agent.session_id, agent.status_with(json!({"status": status})));
            self.machine.touch(&staged);
            fs::rename(staged, agent.status_file()).unwrap();
        }
        pane.last = step;
    }

    pub fn hook(&self, agent: &Agent, event: &str, fields: Value) {
        let own: Env = vec![
            ("CLAUDE_PID", agent.pid().to_string()),
            ("CLAUDE_PROJECT_DIR", agent.cwd.display().to_string()),
        ];
        let mut hook = self.machine.hook();
        let ran = feed(hook.envs(agent.env.clone()).envs(own), &agent.payload(event, fields));
        assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (Some(0), "", ""));
        self.hooks.fetch_add(1, SeqCst);
    }

    /// Its agents die with it, and the user starts them again in a new one.
    pub fn kill_tmux(&self) {
        let mut panes: Vec<_> = self.each_pane().filter(|pane| pane.is_in_tmux()).collect();
        let mut tmux = self.tmux.lock().unwrap();
        send_signal(std::mem::take(&mut tmux.pid), libc::SIGKILL);
        fs::remove_file(&tmux.socket).unwrap();
        *tmux = tmux_with(self.sandbox, panes.len());
        for pane in &mut panes {
            pane.agent.env = tmux.env(&pane.name);
            self.act(pane, Step::Relaunch);
        }
    }

    /// With no more hooks to start one, this does as a service would.
    #[track_caller]
    pub fn await_one_daemon(&self) {
        let problem = || {
            let daemons = self.machine.daemons();
            if daemons.is_empty() {
                let mut daemon = self.machine.headsup().arg("daemon").spawn().unwrap();
                std::thread::spawn(move || daemon.wait());
            }
            let answering = self.sandbox.answering_pid();
            answering.is_none_or(|pid| daemons != [pid]).then(|| {
                let stat = |pid| fs::read_to_string(format!("/proc/{pid}/stat")).ok();
                let log = self.sandbox.read(self.sandbox.state("headsup.log"));
                let log = Vec::from_iter(log.lines().rev().take(8));
                format!(
                    "{answering:?} answers, of {:?}: {log:?}",
                    Vec::from_iter(daemons.iter().map(stat))
                )
            })
        };
        wait::until_eq(problem, None);
    }

    /// Waits until every terminal, and the daemon's own list, agree with the model.
    #[track_caller]
    pub fn await_the_model(&self) {
        wait::until_eq_within(wait::PATIENCE * 2, || self.differences(), Vec::<String>::new());
    }

    fn differences(&self) -> Vec<String> {
        let format = "#{pane_id}=#{@headsup_color} ";
        let in_tmux = self.tmux.lock().unwrap().run(&["list-panes", "-aF", format]);
        let status = self.sandbox.status();
        let is_ours = |session: &&Value| {
            let id = session["session_id"].as_str().unwrap_or_default();
            session["host"].is_null() && !id.starts_with("resumed-")
        };
        let listed = Vec::from_iter(status["sessions"].as_array().unwrap().iter().filter(is_ours));
        let difference = |pane: MutexGuard<Pane>| {
            let Pane { name, agent, last, .. } = &*pane;
            let color = COLORS.iter().find(|(state, _)| *state == last.state()).unwrap().1;
            let shown =
                match in_tmux.lines().find_map(|line| line.strip_prefix(&format!("{name}="))) {
                    Some(option) => option.trim_matches(['#', ' ']).to_owned(),
                    None => self.iterm.lock().unwrap().tab_color(name),
                };
            let session = listed.iter().find(|session| session["pid"] == agent.pid());
            let state = session.map_or(&Value::Null, |session| &session["state"]);
            (shown != color || state != last.state()).then(|| {
                let id = &agent.session_id;
                format!("{name} ({id}) after {last:?} shows {shown:?} and is listed as {state}")
            })
        };
        let count = (listed.len() != self.panes.len()).then(|| format!("{} listed", listed.len()));
        let mut all = Vec::from_iter(self.each_pane().filter_map(difference).chain(count));
        if !all.is_empty() {
            let log = self.sandbox.read(self.sandbox.state("headsup.log"));
            all.extend(log.lines().rev().take(8).map(String::from));
        }
        all
    }

    fn reply(&self, agent: &Agent, serial: u64) {
        let tokens = 1 + serial % 997;
        self.write(agent, reply(&serial.to_string(), "", tokens));
        self.calls.fetch_add(1, SeqCst);
        self.output_tokens.fetch_add(tokens, SeqCst);
    }

    fn write(&self, agent: &Agent, line: Value) {
        let now = self.machine.now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        agent.write_transcript(merged(line, json!({"timestamp": now})));
        self.machine.touch(&agent.transcript());
    }
}

fn tmux_with(sandbox: &Sandbox, panes: usize) -> Tmux<'_> {
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["new-window", "-d", "sleep 3600", ";"].repeat(panes - 1));
    tmux
}
