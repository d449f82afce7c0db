//! Whether a project's or an administrator's settings undo what `install` has set up.

use std::collections::BTreeSet;
use std::path::Path;

use super::steps::{Steps, Verdict};
use crate::agents::claude::overrides::{self, Key, MANAGED_DIR, Override};
use crate::agents::claude::{self, homes, wiring};
use crate::platform::paths::Paths;
use crate::protocol::report::Session;

/// Looks at this folder's project, and at that of each live session.
pub fn check(steps: &mut Steps<'_>, paths: &Paths, sessions: &[Session]) {
    let (home, cwd) = (homes::current(paths), std::env::current_dir().unwrap_or_default());
    let find = |home: &Path, folder: &Path| {
        let is_project = |dir: &&Path| dir.join(".claude").is_dir() || dir.join(".git").exists();
        let project = folder.ancestors().take_while(|dir| *dir != paths.home).find(is_project);
        let mut found = overrides::find(Path::new(MANAGED_DIR), home, project.unwrap_or(folder));
        // The step that checks the wiring has reported this one.
        found.retain(|it| it.key != Key::DisableAllHooks || it.file != wiring::settings_file(home));
        found
    };
    let here = find(&home, &cwd);
    let of_sessions = sessions.iter().filter(|session| session.agent == claude::AGENT.name);
    let mut all: BTreeSet<_> = of_sessions
        .flat_map(|it| find(&it.config_dir.clone().unwrap_or(homes::default(paths)), &it.cwd))
        .collect();
    all.retain(|it| !here.contains(it));
    here.iter().for_each(|it| report(steps, paths, it, Verdict::Fail));
    all.iter().for_each(|it| report(steps, paths, it, Verdict::Warning));
}

fn report(steps: &mut Steps<'_>, paths: &Paths, found: &Override, for_hooks: Verdict) {
    let (name, verdict, problem) = match found.key {
        Key::DisableAllHooks => {
            ("hooks", for_hooks, "disableAllHooks is on, which stops hooks and the status line")
        }
        Key::AllowManagedHooksOnly => {
            ("hooks", for_hooks, "allowManagedHooksOnly is on, which stops headsup's hooks")
        }
        Key::StatusLine => {
            ("quota", Verdict::Warning, "statusLine is not headsup's, so no figures arrive")
        }
    };
    let is_users_own = homes::known(paths).iter().any(|it| wiring::settings_file(it) == found.file);
    let cure = match (found.is_managed, found.key) {
        (true, _) => "ask your administrator",
        (false, Key::StatusLine) if is_users_own => "`headsup install --yes` replaces it",
        (false, _) => "remove it, or override it in .claude/settings.local.json",
    };
    steps.note(name, verdict, format!("{}: {problem}; {cure}", paths.abbreviate(&found.file)));
}
