//! A scratch HOME in which to run the real programs.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use serde_json::Value;
use tempfile::TempDir;

pub const HEADSUP: &str = env!("CARGO_BIN_EXE_headsup");
pub const HOOK: &str = env!("CARGO_BIN_EXE_headsup-hook");

/// The benchmark shares this code, and must measure the real intervals.
pub const IS_BENCHMARK: bool = matches!(env!("CARGO_CRATE_NAME").as_bytes(), b"bench");
const SPEED: &str = "HEADSUP_TEST_SPEED";

pub struct Sandbox {
    pub home: PathBuf,
    /// The whole environment of every program run here.
    pub env: BTreeMap<&'static str, OsString>,
    root: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with_home("home")
    }

    pub fn with_home(name: &str) -> Self {
        // Under /tmp, because macOS's own temporary folder leaves little room for a socket's name.
        let root = tempfile::tempdir_in(fs::canonicalize("/tmp").unwrap()).unwrap();
        let home = root.path().join(name);
        fs::create_dir_all(&home).unwrap();
        let mut path = root.path().join("bin").into_os_string();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap());
        let env = [("HOME", home.clone().into()), ("PATH", path), ("LANG", "C.UTF-8".into())];
        let mut sandbox = Self { home, env: env.into(), root };
        // Tests must reach neither the machine's own agents nor its service managers.
        let on_macos = ["launchctl", "osascript", "defaults", "codesign"];
        let system: &[&str] =
            if cfg!(target_os = "macos") { &on_macos } else { &["systemctl", "loginctl"] };
        for program in ["claude"].iter().chain(system) {
            sandbox.stand_in(program, "exit 1");
        }
        // Without an address, D-Bus clients try the user's real session bus.
        sandbox.env.insert("DBUS_SESSION_BUS_ADDRESS", "unix:path=/dev/null".into());
        if !IS_BENCHMARK {
            sandbox.env.insert(SPEED, "5".into());
        }
        sandbox
    }

    /// Without this, the programs run their periodic checks five times as often as for a user.
    pub fn at_real_speed(mut self) -> Self {
        self.env.remove(SPEED);
        self
    }

    /// A place beside the home, for what the product must not see as its own.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.home.join(".local/state/headsup").join(name)
    }

    /// Replaces a file at once; `path` is absolute, or relative to the home.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut staged = tempfile::NamedTempFile::new_in(self.root.path()).unwrap();
        staged.write_all(contents.as_ref()).unwrap();
        staged.persist(&path).unwrap();
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.home.join(path)).unwrap_or_default()
    }

    pub fn configure(&self, toml: &str) {
        self.write(".config/headsup/config.toml", toml);
    }

    /// Puts a shell script ahead of any real program of this name.
    pub fn stand_in(&self, program: &str, script: &str) -> PathBuf {
        let text = self.write(self.scratch("script"), format!("#!/bin/sh\n{script}\n"));
        let (staged, path) = (self.scratch("program"), self.scratch("bin").join(program));
        // A file that this process has written cannot be run until every fork of the time has gone.
        assert!(Command::new("cp").args([&text, &staged]).status().unwrap().success());
        fs::set_permissions(&staged, fs::Permissions::from_mode(0o755)).unwrap();
        fs::create_dir_all(self.scratch("bin")).unwrap();
        fs::rename(staged, &path).unwrap();
        path
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.home).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_in(&[], args)
    }

    /// `pane` is the environment of the pane that the command is typed in.
    pub fn run_in(&self, pane: &[(&str, String)], args: &[&str]) -> Ran {
        self.command(HEADSUP).envs(pane.to_vec()).args(args).output().unwrap().into()
    }

    /// The output of a `headsup` command that must succeed.
    #[track_caller]
    pub fn headsup(&self, args: &[&str]) -> String {
        self.run(args).success()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.headsup(args)).unwrap()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Everything that a command printed on its way to exit status 1.
    #[track_caller]
    pub fn failure(self) -> String {
        assert_eq!(self.code, Some(1), "{}{}", self.stdout, self.stderr);
        self.stdout + &self.stderr
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// Runs `command` with `input` on its stdin, all of which it must read.
pub fn feed(command: &mut Command, input: &[u8]) -> Ran {
    try_feed(command, input).expect("it did not read all of its input")
}

pub fn try_feed(command: &mut Command, input: &[u8]) -> Option<Ran> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let written = child.stdin.take().unwrap().write_all(input);
    let ran = child.wait_with_output().unwrap().into();
    written.ok().map(|()| ran)
}

/// A child that is killed when the test ends, however it ends.
pub struct Running(pub Child);

impl Running {
    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    /// A kill or a stop has taken effect when this returns.
    pub fn signal(&self, signal: i32) {
        send_signal(self.pid(), signal);
        let effect = match signal {
            libc::SIGKILL => WaitIdOptions::EXITED,
            libc::SIGSTOP => WaitIdOptions::EXITED | WaitIdOptions::STOPPED,
            _ => return,
        };
        let _ = waitid(WaitId::Pid(Pid::from_child(&self.0)), effect | WaitIdOptions::NOWAIT);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn send_signal(pid: u32, signal: i32) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid as i32, signal) };
}

/// `is_wanted` gets each one's command line and environment. It finds none on macOS.
pub fn processes(is_wanted: impl Fn(&str, &str) -> bool) -> Vec<u32> {
    let is_wanted = |pid: &u32| {
        let read = |name| fs::read_to_string(format!("/proc/{pid}/{name}")).unwrap_or_default();
        is_wanted(&read("cmdline"), &read("environ"))
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).filter(is_wanted).collect()
}
