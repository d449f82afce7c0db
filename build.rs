use std::env;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    prost_build::compile_fds(protox::compile(["iterm2.proto"], ["proto"])?)?;

    if env::var("CARGO_CFG_TARGET_OS")? == "macos" {
        // Every program of a package is linked to the frameworks that any of them needs, and
        // loading CoreFoundation unused would double the hook's start-up time.
        println!("cargo::rustc-link-arg-bins=-Wl,-dead_strip_dylibs");
    }
    Ok(())
}
