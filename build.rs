use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The agent waits for these programs, and most of their run time is spent loading them.
const QUICK_PROGRAMS: [&str; 2] = ["headsup-hook", "headsup-statusline"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    prost_build::compile_fds(protox::compile(["iterm2.proto"], ["proto"])?)?;
    convert_prices()?;

    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if env::var("CARGO_CFG_TARGET_OS")? == "macos" {
        // Every program of a package is linked to the frameworks that any of them needs.
        // A cross-linker that is no C compiler takes the flag bare.
        let is_bare = env::var("RUSTC_LINKER").is_ok_and(|linker| linker.ends_with("ld"));
        println!(
            "cargo::rustc-link-arg-bins={}-dead_strip_dylibs",
            if is_bare { "" } else { "-Wl," }
        );
    } else if env::var("TARGET")?.ends_with("linux-gnu") && !is_static {
        if is_installed("libgcc_eh.a") {
            // With the unwinder linked in, libgcc_s is not loaded.
            println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        }
        for argument in linux_arguments()? {
            for program in QUICK_PROGRAMS {
                println!("cargo::rustc-link-arg-bin={program}={argument}");
            }
        }
    }
    let is_linux = env::var("CARGO_CFG_TARGET_OS")? == "linux";
    if is_linux && env::var("PROFILE")? == "release" && links_with_lld(&[])? {
        order_the_code()?;
    }
    Ok(())
}

/// Linux maps 64 KB around each function that runs, so those that mostly do are put together.
fn order_the_code() -> Result<(), Box<dyn Error>> {
    const FOLDER: &str = "packaging/code-order";
    println!("cargo::rerun-if-changed={FOLDER}");
    let folder = std::path::absolute(FOLDER)?.display().to_string();
    for program in ["headsup"].into_iter().chain(QUICK_PROGRAMS) {
        println!("cargo::rustc-link-arg-bin={program}=-T{folder}/{program}.ld");
    }
    for program in QUICK_PROGRAMS {
        // Its functions from the C library.
        let list = format!("--symbol-ordering-file={folder}/{program}.txt");
        let arguments = ["-Xlinker", &list, "-Wl,--no-warn-symbol-ordering"];
        // A linker that is not run through a C compiler refuses them.
        if links_with_lld(&arguments)? {
            arguments.iter().for_each(|it| println!("cargo::rustc-link-arg-bin={program}={it}"));
        }
    }
    Ok(())
}

/// Parsing them as TOML would be a fifteenth of a report's work.
fn convert_prices() -> Result<(), Box<dyn Error>> {
    const FILE: &str = "config/prices.toml";
    println!("cargo::rerun-if-changed={FILE}");
    let prices: serde_json::Value = toml::from_str(&fs::read_to_string(FILE)?.to_lowercase())?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("prices.json"), prices.to_string())?)
}

/// Other linkers refuse our scripts or, as GNU's does, take over ten minutes to apply them.
/// The choice depends on the target and on the user's flags, so this links a program to find out.
fn links_with_lld(arguments: &[&str]) -> Result<bool, Box<dyn Error>> {
    let trial = PathBuf::from(env::var("OUT_DIR")?).join("trial");
    fs::write(trial.with_extension("rs"), "fn main() {}")?;
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.arg(trial.with_extension("rs")).arg("-o").arg(&trial);
    rustc.args(["--target", &env::var("TARGET")?]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    // It signs its output, as in "Linker: Debian LLD 14.0.6".
    Ok(rustc.output()?.status.success()
        && String::from_utf8_lossy(&fs::read(trial)?).contains(" LLD "))
}

fn linux_arguments() -> Result<Vec<String>, Box<dyn Error>> {
    // The loader would fix up the pointers in the time zone and Unicode tables on each run.
    // At a fixed address there are none, and untouched pages stay unread.
    let mut arguments = vec!["-no-pie".to_owned()];

    // Cargo can link the C library statically only for a whole build, and the daemon needs the
    // system's to look up host names. So for these programs, scripts stand in for the shared
    // libraries. Every profile is linked this way, so that the tests run what ships.
    let archives = ["libc.a", "libm.a", "libgcc.a", "libgcc_eh.a"];
    if archives.into_iter().all(is_installed) {
        let dir = PathBuf::from(env::var("OUT_DIR")?);
        let group = archives.map(|archive| format!("-l:{archive}")).join(" ");
        for library in ["c", "m", "gcc_s", "pthread", "dl", "rt", "util"] {
            let own = format!("lib{library}.a");
            let own = if is_installed(&own) { format!("-l:{own}") } else { String::new() };
            fs::write(dir.join(format!("lib{library}.so")), format!("GROUP({own} {group})"))?;
        }
        arguments.extend(["-static".into(), format!("-L{}", dir.display())]);
    }
    Ok(arguments)
}

fn is_installed(archive: &str) -> bool {
    let linker = env::var("RUSTC_LINKER").unwrap_or("cc".into());
    let found = Command::new(linker).arg(format!("-print-file-name={archive}")).output();
    found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_file())
}
