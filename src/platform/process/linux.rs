use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use rustix::process::{PidfdFlags, pidfd_open};

use super::{Info, ProcessId};

pub(super) const UPTIME_CLOCK: libc::clockid_t = libc::CLOCK_BOOTTIME;

pub(super) struct Handle(File);

impl Handle {
    pub fn open(pid: u32) -> Option<Self> {
        File::open(format!("/proc/{pid}/stat")).ok().map(Self)
    }

    pub fn info(&self) -> Option<Info> {
        let mut stat = [0; 1024];
        let len = self.0.read_at(&mut stat, 0).ok()?;
        parse_stat(&String::from_utf8_lossy(&stat[..len]))
    }
}

pub(super) fn info(pid: u32) -> Option<Info> {
    Handle::open(pid)?.info()
}

fn parse_stat(stat: &str) -> Option<Info> {
    // The name may hold spaces and parentheses, so the fields start after the last `)`.
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
    let mut fields = fields.split_ascii_whitespace();
    let state = fields.next()?;
    if matches!(state, "Z" | "X") {
        return None;
    }
    let parent = fields.next()?.parse().ok()?;
    let group = fields.next()?;
    let is_foreground = fields.nth(2)? == group;
    let flags: i64 = fields.next()?.parse().ok()?;
    let started = fields.nth(12)?.parse().ok()?;
    let pending_signals: u64 = fields.nth(8)?.parse().ok()?;
    Some(Info {
        started,
        parent,
        name: name.to_owned(),
        is_asleep: state == "S",
        is_stopped: state == "T",
        is_exiting: flags & i64::from(libc::PF_EXITING | libc::PF_SIGNALED) != 0
            || pending_signals & (1 << (libc::SIGKILL - 1)) != 0,
        is_foreground,
    })
}

pub(super) fn newest_pid() -> Option<u32> {
    static FILE: LazyLock<Option<File>> =
        LazyLock::new(|| File::open("/proc/sys/kernel/ns_last_pid").ok());
    let mut text = [0; 16];
    let len = FILE.as_ref()?.read_at(&mut text, 0).ok()?;
    str::from_utf8(&text[..len]).ok()?.trim_end().parse().ok()
}

pub(super) fn pids() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// `started` counts hundredths of a second since boot.
pub(super) fn age(started: u64) -> Duration {
    let uptime = fs::read_to_string("/proc/uptime").unwrap_or_default();
    let now: Option<u64> = uptime.split(' ').next().and_then(|it| it.replace('.', "").parse().ok());
    Duration::from_millis(now.unwrap_or(0).saturating_sub(started) * 10)
}

pub fn cwd(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// If so, it knows itself by another pid.
pub fn is_in_container(pid: u32) -> bool {
    fs::read_link(format!("/proc/{pid}/ns/pid")).ok() != fs::read_link("/proc/self/ns/pid").ok()
}

pub(super) fn open_file(pid: u32, descriptor: i32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/fd/{descriptor}")).ok()
}

/// In the kernel's own unit, fine enough to show that the process has run at all.
pub fn cpu_time(pid: u32) -> Option<u64> {
    let (mut clock, mut used) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    let pid = super::os_pid(pid).ok()?.as_raw_pid();
    // SAFETY: both out-parameters are valid for the length of the calls.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut used) == 0
    };
    // Sandboxes that imitate Linux count in whole ticks, which a short run does not change.
    (is_read && used.tv_nsec % 1_000_000 != 0)
        .then(|| used.tv_sec.unsigned_abs() * 1_000_000_000 + used.tv_nsec.unsigned_abs())
}

pub(super) fn environment(pid: u32) -> Option<Vec<u8>> {
    fs::read(format!("/proc/{pid}/environ")).ok()
}

pub fn arguments(pid: u32) -> Vec<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect()
}

pub(super) fn exit_watch(pid: u32) -> io::Result<OwnedFd> {
    Ok(pidfd_open(super::os_pid(pid)?, PidfdFlags::empty())?)
}

pub fn tty(pid: u32) -> Option<PathBuf> {
    (0..3)
        .filter_map(|descriptor| open_file(pid, descriptor))
        .find(|path| path.starts_with("/dev/pts"))
}

pub fn executable(pid: u32) -> Option<PathBuf> {
    // The link itself, which still runs after an upgrade has replaced the file.
    Some(PathBuf::from(format!("/proc/{pid}/exe"))).filter(|link| link.exists())
}

/// Whether `process`, and not an earlier owner of its pid, wrote a file that claims this start.
pub fn is_author(process: ProcessId, claimed_start: Option<&str>, _written: SystemTime) -> bool {
    claimed_start.and_then(|text| text.parse().ok()).is_none_or(|at: u64| at == process.started)
}

#[cfg(test)]
mod tests {
    use super::parse_stat;

    const REST: &str = "7 1 1 0 -1 4194560 1 2 3 4 5 6 7 8 20 0 1 0 220565 99 9 9 1 2 3 0 0 0 0";

    #[test]
    fn a_name_cannot_shift_the_fields() {
        let info = parse_stat(&format!("16 (a) S 9 (b) S {REST}")).unwrap();
        assert_eq!((info.name.as_str(), info.parent, info.started), ("a) S 9 (b", 7, 220565));
    }

    #[test]
    fn a_stopped_job_has_left_the_foreground() {
        let flags = |start: &str| {
            let info = parse_stat(&REST.replace("7 1 1 0 -1", start)).unwrap();
            (info.is_stopped, info.is_foreground)
        };
        assert_eq!(flags("16 (claude) S 8 16 8 34816 16"), (false, true));
        assert_eq!(flags("16 (claude) T 8 16 8 34816 8"), (true, false));
    }

    #[test]
    fn a_process_is_exiting_from_the_moment_it_is_killed() {
        let is_exiting = |old: &str, new: &str| {
            parse_stat(&format!("16 (tmux) R {}", REST.replace(old, new))).unwrap().is_exiting
        };
        assert!(!is_exiting("3 0 0 0", "3 0 0 16384"), "it may handle SIGTERM");
        assert!(is_exiting("3 0 0 0", "3 0 0 256"));
        assert!(is_exiting("4194560", "4194564"));
    }

    /// It runs again as the first process of a new namespace, whose leader stays outside.
    #[test]
    fn a_session_without_a_leader_names_none() {
        let mut inside = std::process::Command::new("unshare");
        let name = std::thread::current().name().unwrap().to_owned();
        if std::process::id() == 1 {
            return assert_eq!(super::super::session_leader(1), None);
        }
        inside.arg("-rpf").arg(std::env::current_exe().unwrap()).args(["--exact", &name]);
        let printed = String::from_utf8(inside.output().unwrap().stdout).unwrap();
        assert!(printed.contains("1 passed"), "{printed}");
    }

    #[test]
    fn a_zombie_is_not_live() {
        assert!(parse_stat(&format!("16 (claude) Z {REST}")).is_none());
    }
}
