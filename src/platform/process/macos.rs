use std::ffi::{CStr, OsStr};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::{Duration, SystemTime};

use rustix::event::kqueue::{Event, EventFilter, EventFlags, ProcessEvents, kevent, kqueue};

use super::{Info, ProcessId};

pub(super) const UPTIME_CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;

/// # Safety
/// `T` must be the plain C struct that `flavor` fills.
unsafe fn pid_info<T>(pid: u32, flavor: libc::c_int) -> Option<T> {
    let mut info = MaybeUninit::<T>::zeroed();
    let size = size_of::<T>() as i32;
    let pid = pid.try_into().ok()?;
    // SAFETY: the buffer is `size` bytes long, and all zeroes is a valid `T`.
    unsafe {
        let filled = libc::proc_pidinfo(pid, flavor, 0, info.as_mut_ptr().cast(), size);
        (filled == size).then(|| info.assume_init())
    }
}

fn bsd_info(pid: u32) -> Option<libc::proc_bsdinfo> {
    // SAFETY: the type is that of the flavor.
    unsafe { pid_info(pid, libc::PROC_PIDTBSDINFO) }
}

/// macOS has nothing to keep open.
pub(super) struct Handle(u32);

impl Handle {
    pub fn open(pid: u32) -> Option<Self> {
        Some(Self(pid))
    }

    pub fn info(&self) -> Option<Info> {
        info(self.0)
    }
}

pub(super) fn info(pid: u32) -> Option<Info> {
    const PROC_FLAG_INEXIT: u32 = 4;
    let info = bsd_info(pid).filter(|info| info.pbi_status != libc::SZOMB)?;
    let name = info.pbi_comm.map(|byte| byte as u8);
    Some(Info {
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        parent: info.pbi_ppid,
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        is_asleep: info.pbi_status == libc::SSLEEP,
        is_stopped: info.pbi_status == libc::SSTOP,
        is_exiting: info.pbi_flags & PROC_FLAG_INEXIT != 0,
        is_foreground: info.e_tpgid == info.pbi_pgid,
    })
}

/// macOS does not tell.
pub(super) fn newest_pid() -> Option<u32> {
    None
}

/// Of this user's processes.
pub(super) fn pids() -> Vec<u32> {
    const PROC_UID_ONLY: u32 = 4;
    /// Above the kernel's limit on one user's processes.
    const MOST: usize = 1 << 15;
    let mut pids = vec![0u32; MOST];
    let user = rustix::process::getuid().as_raw();
    let size = size_of_val(pids.as_slice()) as i32;
    // SAFETY: the buffer is `size` bytes long.
    let filled =
        unsafe { libc::proc_listpids(PROC_UID_ONLY, user, pids.as_mut_ptr().cast(), size) };
    pids.truncate(filled.max(0) as usize / size_of::<u32>());
    pids
}

pub(super) fn age(started: u64) -> Duration {
    (SystemTime::UNIX_EPOCH + Duration::from_micros(started)).elapsed().unwrap_or_default()
}

pub fn cwd(pid: u32) -> Option<PathBuf> {
    // SAFETY: the type is that of the flavor.
    let info: libc::proc_vnodepathinfo = unsafe { pid_info(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    path_of(&info.pvi_cdir)
}

/// A container here is a virtual machine, whose processes we do not see.
pub fn is_in_container(_pid: u32) -> bool {
    false
}

/// `None` for a pipe or a socket.
pub(super) fn open_file(pid: u32, descriptor: i32) -> Option<PathBuf> {
    const PROC_PIDFDVNODEPATHINFO: libc::c_int = 2;
    /// `struct vnode_fdinfowithpath`, which starts with the 24 bytes of a `proc_fileinfo`.
    #[repr(C)]
    struct OpenFile {
        _file: [u64; 3],
        vnode: libc::vnode_info_path,
    }
    let mut info = MaybeUninit::<OpenFile>::zeroed();
    let size = size_of::<OpenFile>() as i32;
    let pid = pid.try_into().ok()?;
    // SAFETY: the buffer is `size` bytes long, and all zeroes is a valid `OpenFile`.
    let info = unsafe {
        let buffer = info.as_mut_ptr().cast();
        let filled = libc::proc_pidfdinfo(pid, descriptor, PROC_PIDFDVNODEPATHINFO, buffer, size);
        (filled == size).then(|| info.assume_init())
    }?;
    path_of(&info.vnode)
}

fn path_of(vnode: &libc::vnode_info_path) -> Option<PathBuf> {
    let bytes = Vec::from_iter(vnode.vip_path.as_flattened().iter().map(|&byte| byte as u8));
    Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&bytes).ok()?.to_bytes()).into())
}

/// In the kernel's own unit, fine enough to show that the process has run at all.
pub fn cpu_time(pid: u32) -> Option<u64> {
    // SAFETY: the type is that of the flavor.
    let info: libc::proc_taskinfo = unsafe { pid_info(pid, libc::PROC_PIDTASKINFO) }?;
    Some(info.pti_total_user + info.pti_total_system)
}

/// The arguments come first in the same block; none of them is named like a variable we want.
pub(super) fn environment(pid: u32) -> Option<Vec<u8>> {
    const ARG_MAX: usize = 1 << 20;
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.try_into().ok()?];
    let mut block = vec![0u8; ARG_MAX];
    let mut len = block.len();
    // SAFETY: `name` has three entries, and `len` is the size of `block`.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, block.as_mut_ptr().cast(), &mut len, null_mut(), 0)
    };
    block.truncate(len);
    (status == 0).then_some(block)
}

/// The block starts with their count, then the program's path and its padding.
pub fn arguments(pid: u32) -> Vec<String> {
    let block = environment(pid).unwrap_or_default();
    let Some((count, words)) = block.split_first_chunk() else { return Vec::new() };
    let words = words.split(|&byte| byte == 0).skip(1).skip_while(|word| word.is_empty());
    words
        .take(u32::from_ne_bytes(*count) as usize)
        .map(|word| String::from_utf8_lossy(word).into_owned())
        .collect()
}

/// A kqueue of its own, which becomes readable when the process exits.
pub(super) fn exit_watch(pid: u32) -> io::Result<OwnedFd> {
    let queue = kqueue()?;
    let filter = EventFilter::Proc { pid: super::os_pid(pid)?, flags: ProcessEvents::EXIT };
    let change = Event::new(filter, EventFlags::ADD, null_mut());
    let mut no_events: [Event; 0] = [];
    // SAFETY: the change names a process, not a descriptor that could be closed.
    unsafe { kevent(&queue, &[change], &mut no_events, Some(Duration::ZERO)) }?;
    Ok(queue)
}

pub fn tty(pid: u32) -> Option<PathBuf> {
    unsafe extern "C" {
        fn devname_r(
            device: libc::dev_t,
            kind: libc::mode_t,
            buffer: *mut libc::c_char,
            len: libc::c_int,
        ) -> *mut libc::c_char;
    }
    const NO_DEVICE: u32 = u32::MAX;
    let device = Some(bsd_info(pid)?.e_tdev).filter(|&device| device != NO_DEVICE)?;
    let mut name = [0u8; 64];
    // SAFETY: the length passed is that of `name`.
    let found = unsafe { devname_r(device as _, libc::S_IFCHR, name.as_mut_ptr().cast(), 64) };
    let name = CStr::from_bytes_until_nul(&name).ok().filter(|_| !found.is_null())?;
    Some(Path::new("/dev").join(name.to_str().ok()?))
}

pub fn executable(pid: u32) -> Option<PathBuf> {
    let mut path = vec![0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    let pid = pid.try_into().ok()?;
    // SAFETY: the length passed is that of `path`.
    let len = unsafe { libc::proc_pidpath(pid, path.as_mut_ptr().cast(), path.len() as u32) };
    (len > 0).then(|| OsStr::from_bytes(&path[..len as usize]).into())
}

/// Whether `process`, and not an earlier owner of its pid, wrote a file. What agents claim as
/// their start on macOS has not been recorded, so the time of writing decides.
pub fn is_author(process: ProcessId, _claimed_start: Option<&str>, written: SystemTime) -> bool {
    written >= SystemTime::UNIX_EPOCH + Duration::from_micros(process.started)
}
