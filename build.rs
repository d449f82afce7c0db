use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    prost_build::compile_fds(protox::compile(["iterm2.proto"], ["proto"])?)?;

    // The agent waits for the hook, whose time goes mostly on loading libraries.
    if env::var("CARGO_CFG_TARGET_OS")? == "macos" {
        // Every program of a package is linked to the frameworks that any of them needs.
        // A cross-linker that is no C compiler takes the flag bare.
        let is_bare = env::var("RUSTC_LINKER").is_ok_and(|linker| linker.ends_with("ld"));
        println!(
            "cargo::rustc-link-arg-bins={}-dead_strip_dylibs",
            if is_bare { "" } else { "-Wl," }
        );
    } else if env::var("CARGO_CFG_TARGET_ENV")? == "gnu" && has_static_unwinder() {
        // With the unwinder linked in, libgcc_s is not loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    // Linux's loader would fix up the 30,000 pointers of the time zone and Unicode tables on each
    // run of the status line. At a fixed address there are none, and untouched pages stay unread.
    if env::var("TARGET")?.ends_with("linux-gnu")
        && !env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bin=headsup-statusline=-no-pie");
    }
    Ok(())
}

fn has_static_unwinder() -> bool {
    let linker = env::var("RUSTC_LINKER").unwrap_or("cc".into());
    let found = Command::new(linker).arg("-print-file-name=libgcc_eh.a").output();
    found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_file())
}
