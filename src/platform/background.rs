//! Scheduling and allocator settings that keep the daemon from slowing agents or holding memory.

use std::cell::Cell;

thread_local!(static HAS_LOW_PRIORITY: Cell<bool> = const { Cell::new(false) });

/// Whether the process that wakes this thread keeps the CPU. Otherwise Linux often
/// suspends a hook in favour of the daemon, while the agent waits. Its share of the CPU is the same
/// either way. Threads and programs that it starts inherit the choice.
pub fn use_batch_scheduling(is_on: bool) {
    // SAFETY: the pointer is to a live value, and the call changes the calling thread alone.
    #[cfg(target_os = "linux")]
    unsafe {
        let policies = [libc::SCHED_OTHER, libc::SCHED_BATCH].map(libc::c_long::from);
        let thread: libc::c_long = 0;
        // Any other policy is the user's own choice.
        // These are raw calls, since musl's functions of the same names do nothing.
        if policies.contains(&libc::syscall(libc::SYS_sched_getscheduler, thread)) {
            let priority: libc::sched_param = std::mem::zeroed();
            let policy = policies[usize::from(is_on)];
            libc::syscall(libc::SYS_sched_setscheduler, thread, policy, &raw const priority);
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = is_on;
}

/// Lets other work go first, for this thread and those that it starts.
pub fn lower_thread_priority() {
    HAS_LOW_PRIORITY.set(true);
    // SAFETY: neither call takes a pointer, and each changes the calling thread alone.
    unsafe {
        #[cfg(target_os = "linux")]
        libc::setpriority(libc::PRIO_PROCESS, 0, 10);
        #[cfg(target_os = "macos")]
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0);
    }
}

/// How many cores this thread may keep busy. One of low priority leaves a core free, since an event
/// that finds none waits for a time slice to end, whatever the priorities.
pub fn usable_cores() -> usize {
    let all = std::thread::available_parallelism().map_or(1, usize::from);
    (all - usize::from(HAS_LOW_PRIORITY.get())).max(1)
}

/// After one large block is freed, glibc lets each thread's heap keep twice as much at its top,
/// beyond the reach of [`return_freed_memory`]. Setting any threshold turns that off.
pub fn keep_heaps_small() {
    // SAFETY: `mallopt` takes no pointer, and locks the allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 10);
    }
}

/// An allocator keeps freed memory for reuse, which a daemon that scans once would hold for ever.
pub fn return_freed_memory() {
    // SAFETY: `malloc_trim` takes no pointer, and locks the heaps that it touches.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
    #[cfg(target_env = "musl")]
    mimalloc::collect(true);
}

/// Does `work` on a thread of its own, at low priority.
pub async fn run<T: Send + 'static>(
    thread_name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> anyhow::Result<T> {
    let (done, result) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().name(thread_name.into()).spawn(move || {
        lower_thread_priority();
        done.send(work()).ok()
    })?;
    Ok(result.await?)
}
