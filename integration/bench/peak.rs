//! A program's peak memory. Linux counts that of its parent too, and the benchmark's own is large.
//! So a fresh copy of the benchmark is the parent.

use std::env;
use std::process::{Command, ExitCode, Stdio};

use crate::support::sandbox::Ran;

pub const FLAG: &str = "--peak-of";

/// In megabytes.
pub fn of(command: &Command) -> f64 {
    let mut parent = Command::new(env::current_exe().unwrap());
    parent.arg(FLAG).arg(command.get_program()).args(command.get_args()).env_clear();
    parent.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Ran::from(parent.output().unwrap()).success().trim().parse().unwrap()
}

/// What that copy does.
pub fn print() -> ExitCode {
    let mut words = env::args_os().skip(2);
    let mut command = Command::new(words.next().unwrap());
    assert!(command.args(words).stdout(Stdio::null()).status().unwrap().success());
    // SAFETY: `rusage` is plain data, and the pointer is to a local.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    println!("{}", usage.ru_maxrss as f64 * unit / 1e6);
    ExitCode::SUCCESS
}
