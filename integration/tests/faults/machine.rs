//! The machine as the programs see it: a disk that can fill, and a clock that can jump.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::SystemTime;

use chrono::{TimeDelta, Utc};

use crate::support::sandbox::{HEADSUP, HOOK, Ran, Sandbox, processes, send_signal};

const INSIDE: &str = "HEADSUP_TEST_MAY_MOUNT";

/// Runs the calling test again in a user and mount namespace, where anybody may mount a tmpfs.
/// False if this is that run, or if the kernel allows no such namespace.
pub fn has_run_in_a_namespace() -> bool {
    let unshare = || {
        let mut unshare = Command::new("unshare");
        unshare.args(["--user", "--map-root-user", "--mount"]);
        unshare
    };
    if may_mount() || !unshare().arg("true").output().is_ok_and(|it| it.status.success()) {
        return false;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut again = unshare();
    again.arg(std::env::current_exe().unwrap()).args(["--exact", &test, "--nocapture"]);
    let printed =
        Ran::from(again.env(INSIDE, "1").stderr(Stdio::inherit()).output().unwrap()).success();
    assert!(printed.contains("1 passed"), "{printed}");
    print!("{printed}");
    true
}

pub fn may_mount() -> bool {
    std::env::var_os(INSIDE).is_some()
}

pub struct Machine<'a> {
    sandbox: &'a Sandbox,
    /// Seconds by which the programs' clock is ahead.
    offset: AtomicI64,
}

impl<'a> Machine<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        let preload = [
            ("LD_PRELOAD", libfaketime().display().to_string()),
            ("FAKETIME_TIMESTAMP_FILE", sandbox.scratch("clock").display().to_string()),
            ("FAKETIME_NO_CACHE", "1".into()),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()),
            ("FAKETIME_FORCE_MONOTONIC_FIX", "0".into()),
            ("NO_FAKE_STAT", "1".into()),
        ];
        // A hook starts the `headsup` beside it, and passes on none of these.
        let variables: String =
            preload.iter().map(|(name, value)| format!("{name}='{value}' ")).collect();
        sandbox.stand_in("headsup", &format!("{variables}exec '{HEADSUP}' \"$@\""));
        // By another process, so that no thread of ours holds it open when it is run.
        let copied = sandbox.command("cp").arg(HOOK).arg(sandbox.scratch("bin")).output();
        Ran::from(copied.unwrap()).success();

        let machine = Self { sandbox, offset: AtomicI64::new(0) };
        machine.set_clock(0);
        if may_mount() {
            fs::create_dir_all(machine.disk()).unwrap();
            machine.mount_tmpfs(&machine.disk());
            // libfaketime leaves a file here for each process that is killed.
            static SHARED_MEMORY: Once = Once::new();
            SHARED_MEMORY.call_once(|| machine.mount_tmpfs(Path::new("/dev/shm")));
        }
        machine
    }

    /// The hook is linked statically, so no clock can be preloaded into it.
    pub fn hook(&self) -> Command {
        let mut hook = self.sandbox.command(self.sandbox.scratch("bin/headsup-hook"));
        hook.env("HEADSUP_TEST_CLOCK_OFFSET", self.offset.load(Ordering::SeqCst).to_string());
        hook
    }

    pub fn headsup(&self) -> Command {
        self.sandbox.command(self.sandbox.scratch("bin/headsup"))
    }

    pub fn set_clock(&self, offset: i64) {
        let jump = TimeDelta::seconds(offset - self.offset.swap(offset, Ordering::SeqCst));
        // The hook compares this file's time with the real clock, so the file makes the jump.
        let _ = File::open(self.sandbox.state("last-start")).and_then(|file| {
            let written = chrono::DateTime::<Utc>::from(file.metadata()?.modified()?);
            file.set_modified((written - jump).into())
        });
        self.sandbox.write(self.sandbox.scratch("clock"), format!("{offset:+}\n"));
    }

    pub fn now(&self) -> chrono::DateTime<Utc> {
        Utc::now() + TimeDelta::seconds(self.offset.load(Ordering::SeqCst))
    }

    /// Gives a file the time that it would have on a machine with that clock.
    pub fn touch(&self, path: &Path) {
        File::open(path).unwrap().set_modified(SystemTime::from(self.now())).unwrap();
    }

    /// Takes whatever room there is.
    pub fn fill_disk(&self) {
        assert!(may_mount(), "that would fill the real disk");
        let mut filler = File::options().append(true).create(true).open(self.filler()).unwrap();
        while filler.write_all(&[0; 1 << 16]).is_ok() {}
    }

    pub fn used_bytes(&self) -> u64 {
        let disk = rustix::fs::statvfs(self.disk()).unwrap();
        (disk.f_blocks - disk.f_bfree) * disk.f_frsize
    }

    pub fn free_disk(&self) {
        fs::remove_file(self.filler()).unwrap();
    }

    /// Those of this sandbox, whoever started them, and whether or not they hold the lock.
    pub fn daemons(&self) -> Vec<u32> {
        self.running("daemon")
    }

    /// The `headsup` processes of this sandbox that have these arguments.
    pub fn running(&self, arguments: &str) -> Vec<u32> {
        let home = format!("HOME={}\0", self.sandbox.home.display());
        let wanted = format!("{HEADSUP}\0{}\0", arguments.replace(' ', "\0"));
        processes(|command, environment| command == wanted && environment.contains(&home))
    }

    fn disk(&self) -> PathBuf {
        self.sandbox.home.join(".local/state")
    }

    fn filler(&self) -> PathBuf {
        self.disk().join("filler")
    }

    fn mount_tmpfs(&self, at: &Path) {
        let mut mount = self.sandbox.command("mount");
        // The long run's ledger, its second copy and a rebuild of both outgrow the short run's disk.
        let size = if super::is_long() { "size=256m" } else { "size=48m" };
        mount.args(["-t", "tmpfs", "-o", size, "tmpfs"]).arg(at);
        Ran::from(mount.output().unwrap()).success();
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        self.daemons().into_iter().for_each(|pid| send_signal(pid, libc::SIGKILL));
        if may_mount() {
            let _ = self.sandbox.command("umount").arg("--lazy").arg(self.disk()).status();
        }
    }
}

fn libfaketime() -> PathBuf {
    let architecture = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    [architecture.as_str(), "/usr/lib64", "/usr/lib", "/usr/local/lib"]
        .map(|dir| Path::new(dir).join("faketime/libfaketimeMT.so.1"))
        .into_iter()
        .find(|path| path.exists())
        .expect("libfaketime is missing; ./test.sh installs it")
}
