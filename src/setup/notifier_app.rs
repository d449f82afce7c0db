//! What the notifier needs in order to post as itself: on macOS an app bundle, and in WSL its
//! Windows build.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{COMMAND_DEADLINE, Run, launchd, remove_any};
use crate::notifications::protocol::{FORGET_MODE, PROGRAM_VARIABLE};
use crate::platform::files::Stamp;
use crate::platform::paths::{create_private_dir, env_path, sibling_program};
use crate::platform::{command, wsl};
use crate::settings::DesktopMode;
use crate::tray;

const INFO: &str = include_str!("../../notifier-app/Info.plist");
const ICON: &[u8] = include_bytes!("../../notifier-app/icon.png");
const LSREGISTER: &str = "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister";

pub(super) async fn install(run: &mut Run<'_>) -> Result<()> {
    match wsl::is_inside().then(wsl::require_notifier) {
        Some(Ok(program)) => {
            run.console
                .step(&format!("use {} for toasts, the tray and the orb", run.short(&program)));
        }
        Some(Err(missing)) => run.console.warn(&missing.to_string()),
        None => {}
    }
    if which::which("codesign").is_err() {
        return Ok(());
    }
    let app = run.paths.notifier_app();
    let notifier = sibling_program("headsup-notifier")?;
    let info = info_plist(&notifier)?;
    let is_current =
        fs::read_to_string(app.join("Contents/Info.plist")).is_ok_and(|text| text == info);
    if is_current || !run.change(format!("assemble and sign {}", run.short(&app))) {
        return Ok(());
    }

    // Signed elsewhere and then renamed: macOS kills a program that is overwritten in place.
    let parent = app.parent().context("the app has no folder")?;
    create_private_dir(parent)?;
    let staging = tempfile::tempdir_in(parent)?;
    let new = staging.path().join("new.app");
    let contents = staging.path().join("new.app/Contents");
    fs::create_dir_all(contents.join("MacOS"))?;
    fs::create_dir_all(contents.join("Resources"))?;
    fs::copy(&notifier, contents.join("MacOS/headsup-notifier"))?;
    fs::write(contents.join("Resources/AppIcon.icns"), icns(ICON))?;
    fs::write(contents.join("Info.plist"), info)?;
    // The linker's signature is not enough: with only that, posts vanish in silence.
    let mut codesign = command::new("codesign", ["--force", "--sign", "-"]);
    codesign.arg(&new);
    command::stdout(codesign, COMMAND_DEADLINE).await?;
    if app.exists() {
        fs::rename(&app, staging.path().join("old.app"))?;
    }
    fs::rename(&new, &app)?;
    if let Err(error) = lsregister("-f", &app).await {
        run.console.warn(&format!("a click on a notification may do nothing: {error:#}"));
    }
    Ok(())
}

pub(super) async fn uninstall(run: &mut Run<'_>) -> Result<()> {
    for &mode in DesktopMode::ALL {
        let is_running = tray::instance::running(run.paths, mode).is_some();
        if is_running && run.change(format!("stop the {}", mode.name())) {
            tray::instance::stop(run.paths, mode).await?;
        }
    }
    if let Some(program) = wsl::notifier()
        && run.change("remove headsup from Windows's senders of notifications")
    {
        // It fails if no notification was ever sent.
        let _ = command::output(command::new(program, [FORGET_MODE]), COMMAND_DEADLINE).await;
    }
    let app = run.paths.notifier_app();
    if app.exists() && run.change(format!("remove {}", run.short(&app))) {
        let _ = lsregister("-u", &app).await;
        remove_any(&app)?;
        let _ = app.parent().map(fs::remove_dir);
    }
    Ok(())
}

fn info_plist(notifier: &Path) -> Result<String> {
    let built =
        Stamp::of(notifier).with_context(|| format!("{} is missing", notifier.display()))?.modified;
    let home = env_path("HEADSUP_HOME").map(std::path::absolute).transpose()?;
    let variables = [(PROGRAM_VARIABLE, sibling_program("headsup")?)]
        .into_iter()
        .chain(home.map(|home| ("HEADSUP_HOME", home)));
    let variables = variables.map(|(name, path)| (name, path.to_string_lossy().into_owned()));
    launchd::fill_plist(
        INFO,
        [
            ("CFBundleShortVersionString", env!("CARGO_PKG_VERSION").into()),
            // Signing changes the copy, so a later install compares this instead.
            (
                "CFBundleVersion",
                built.duration_since(std::time::UNIX_EPOCH)?.as_secs().to_string().into(),
            ),
            // For when a click starts the app.
            ("LSEnvironment", plist::Dictionary::from_iter(variables).into()),
        ],
    )
}

/// An icon file with one image, of 512 pixels. Each length counts its own eight-byte header.
fn icns(png: &[u8]) -> Vec<u8> {
    let length = |headers: u32| (png.len() as u32 + 8 * headers).to_be_bytes();
    [b"icns", &length(2), b"ic09", &length(1), png].concat()
}

async fn lsregister(flag: &str, app: &Path) -> Result<()> {
    let program = which::which("lsregister").unwrap_or(PathBuf::from(LSREGISTER));
    command::stdout(command::new(program, [flag.as_ref(), app.as_os_str()]), COMMAND_DEADLINE)
        .await
        .map(drop)
}
