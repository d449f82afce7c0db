/// musl's own allocator has one lock for all threads, which slows a scan of history by half or more.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    headsup::cli_main()
}
