//! Heavy work that must leave no mark on the process that carries events.

/// Lets other work go first, for this thread and those that it starts.
pub fn lower_thread_priority() {
    // SAFETY: neither call takes a pointer, and each changes the calling thread alone.
    unsafe {
        #[cfg(target_os = "linux")]
        libc::setpriority(libc::PRIO_PROCESS, 0, 10);
        #[cfg(target_os = "macos")]
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0);
    }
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

/// glibc keeps freed memory for reuse, which a daemon that scans once would hold for ever.
pub fn return_freed_memory() {
    // SAFETY: `malloc_trim` takes no pointer, and locks the heaps that it touches.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
