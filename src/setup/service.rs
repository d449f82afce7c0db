//! The service that keeps the daemon alive: launchd's or systemd's, whichever takes it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Run, launchd, systemd};
use crate::daemon::instance;
use crate::platform::files;
use crate::platform::paths::{Paths, sibling_program};
use crate::protocol::launch::daemon_environment;
use crate::settings::Loaded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Manager {
    Launchd,
    Systemd,
}

impl Manager {
    const ALL: [Self; 2] = [Self::Launchd, Self::Systemd];

    /// The one that `install` set up.
    pub fn installed(paths: &Paths) -> Option<Self> {
        Self::ALL.into_iter().find(|manager| manager.file(paths).exists())
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub async fn is_loaded(self) -> bool {
        match self {
            Self::Launchd => launchd::is_loaded(launchd::LABEL).await,
            Self::Systemd => systemd::is_active().await,
        }
    }

    /// The service manager cannot be reached under `su`, or in some ssh logins.
    pub(super) async fn is_reachable(self) -> bool {
        match self {
            Self::Launchd => launchd::has_desktop_login().await,
            Self::Systemd => systemd::has_user_manager().await,
        }
    }

    /// Starts the daemon now, and at each login.
    pub(super) async fn start(self, paths: &Paths) -> Result<()> {
        match self {
            Self::Launchd => launchd::start(launchd::LABEL, &self.file(paths)).await,
            Self::Systemd => systemd::start().await,
        }
    }

    /// Stops the daemon, and keeps it from starting at login.
    pub(super) async fn stop(self) -> Result<()> {
        match self {
            Self::Launchd => launchd::disable_and_stop(launchd::LABEL).await,
            Self::Systemd => systemd::stop().await,
        }
    }

    fn control_program(self) -> &'static str {
        match self {
            Self::Launchd => "launchctl",
            Self::Systemd => "systemctl",
        }
    }

    fn file(self, paths: &Paths) -> PathBuf {
        match self {
            Self::Launchd => launchd::plist_path(paths, launchd::LABEL),
            Self::Systemd => paths.xdg_config_home().join("systemd/user").join(systemd::UNIT),
        }
    }

    /// A service reads no shell profile, so it is given what a hook would pass on.
    fn definition(self, paths: &Paths) -> Result<String> {
        let program = sibling_program("headsup")?.to_string_lossy().into_owned();
        let as_text = |(name, value): (OsString, OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        let mut environment: BTreeMap<_, _> = daemon_environment().filter_map(as_text).collect();
        // The others differ with each login, and the service manager has the present ones.
        environment.retain(|name, _| {
            let is_folder = ["_HOME", "_DIR", "_DIRS"].iter().any(|end| name.ends_with(end));
            !name.starts_with("DBUS_") && (!name.starts_with("XDG_") || is_folder)
        });
        // Another program's collector and key have no place in our file.
        let telemetry = Loaded::read(paths).settings.telemetry;
        environment.retain(|name, _| telemetry.takes_variable(name));
        environment.entry("LANG".into()).or_insert("en_US.UTF-8".into());
        match self {
            Self::Launchd => launchd::plist(&program, &environment),
            Self::Systemd => Ok(systemd::unit(&program, &environment)),
        }
    }
}

pub(super) async fn install(run: &mut Run<'_>) -> Result<()> {
    let paths = run.paths;
    for manager in
        Manager::ALL.into_iter().filter(|manager| which::which(manager.control_program()).is_ok())
    {
        if !manager.is_reachable().await {
            if Manager::installed(paths) == Some(manager) {
                run.console.warn(&format!(
                    "{} cannot be reached from this login, so its service was left as it is",
                    manager.name()
                ));
                return Ok(());
            }
            continue;
        }
        let file = manager.file(paths);
        let definition = manager.definition(paths)?;
        let is_current = fs::read_to_string(&file).is_ok_and(|text| text == definition);
        if is_current && paths.service_marker().exists() && manager.is_loaded().await {
            return Ok(());
        }
        if !run.change(format!(
            "keep the daemon alive with {}: {}",
            manager.name(),
            run.short(&file)
        )) {
            return Ok(());
        }
        files::replace(&paths.service_marker(), b"")?;
        // A loaded service keeps its old definition, and a daemon started by a hook holds the lock.
        if file.exists() {
            let _ = manager.stop().await;
        }
        instance::end_daemon(paths).await?;
        // Not readable by others: an `OTEL_*` variable can hold a key.
        files::replace_durably(&file, definition.as_bytes(), 0o600)
            .with_context(|| format!("cannot write {}", file.display()))?;
        match manager.start(paths).await {
            Ok(()) => return Ok(()),
            Err(error) => {
                run.console.warn(&format!("{} did not take the service: {error:#}", manager.name()))
            }
        }
        files::remove(&file)?;
    }
    if !run.dry_run {
        files::remove(&paths.service_marker())?;
    }
    Ok(())
}

pub(super) async fn uninstall(run: &mut Run<'_>) -> Result<()> {
    if let Some(manager) = Manager::installed(run.paths)
        && run.change(format!("remove the {} service", manager.name()))
    {
        if let Err(error) = manager.stop().await {
            run.console.warn(&format!("{error:#}"));
        }
        files::remove(&manager.file(run.paths))?;
        if manager == Manager::Systemd {
            let _ = systemd::reload().await;
        }
    }
    if !run.dry_run {
        files::remove(&run.paths.service_marker())?;
    }
    Ok(())
}
