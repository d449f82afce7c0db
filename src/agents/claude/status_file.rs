//! `sessions/<pid>.json`, in which Claude Code publishes what it is doing.
//!
//! The file is undocumented. It has no heartbeat, and stays behind when its process is killed.

use serde::Deserialize;

use super::is_headless;
use crate::agents::discovery::StatusFile;
use crate::agents::loose::Lenient;
use crate::domain::{Activity, Request, Time};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wire {
    status: Lenient<String>,
    waiting_for: Lenient<String>,
    session_id: Lenient<String>,
    name: Lenient<String>,
    name_source: Lenient<String>,
    cwd: Lenient<String>,
    started_at: Lenient<i64>,
    proc_start: Lenient<String>,
    kind: Lenient<String>,
    entrypoint: Lenient<String>,
    job_id: Lenient<String>,
    parked_job_id: Lenient<String>,
}

/// `None` for a file that was caught half written.
pub fn parse(text: &str) -> Option<StatusFile> {
    let wire: Wire = serde_json::from_str(text).ok()?;
    let activity = match (wire.status.as_str(), wire.waiting_for.as_str()) {
        ("busy", _) => Some(Activity::Busy),
        ("idle", _) => Some(Activity::Free),
        ("shell", _) => Some(Activity::FreeWithShell),
        ("waiting", "dialog open") => Some(Activity::Dialog(Request::Menu)),
        ("waiting", "input needed") => Some(Activity::Dialog(Request::Question)),
        ("waiting", _) => Some(Activity::Dialog(Request::Permission)),
        _ => None,
    };
    Some(StatusFile {
        activity,
        has_status: wire.status.0.is_some(),
        session_id: wire.session_id.name(),
        // A `derived` name is only the folder's, with random letters after it.
        given_title: wire.name.name().filter(|_| matches!(wire.name_source.as_str(), "user" | "")),
        own_title: wire.name.name().filter(|_| wire.name_source.as_str() == "auto"),
        cwd: wire.cwd.path(),
        launched: wire.started_at.0.and_then(Time::from_timestamp_millis),
        process_start: wire.proc_start.name(),
        unattended: is_headless(wire.entrypoint.as_str())
            || !matches!(wire.kind.as_str(), "interactive" | ""),
        job: wire.job_id.name(),
        parked_job: wire.parked_job_id.name(),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FILE: &str = r#"{"pid":16,"kind":"interactive","entrypoint":"cli","status":"waiting","waitingFor":"input needed"}"#;

    #[test]
    fn a_status_we_do_not_know_decides_nothing() {
        assert_eq!(parse(FILE).unwrap().activity, Some(Activity::Dialog(Request::Question)));
        assert_eq!(parse(&FILE.replace(r#""waiting""#, r#""dreaming""#)).unwrap().activity, None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_part_of_a_file_passes_for_the_whole(length in 0..FILE.len()) {
            prop_assert_eq!(parse(&FILE[..length]), None);
        }
    }
}
