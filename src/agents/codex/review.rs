//! Who answers a request for approval: the user, or Codex's automatic review. No hook says, but
//! each turn's settings are in the rollout file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use memchr::{memchr, memmem, memrchr};
use serde::Deserialize;
use serde_json::Value;

/// How far from the file's end to look. Most turns began within the first.
const WINDOWS_BYTES: [u64; 3] = [64 << 10, 1 << 20, 16 << 20];

#[derive(Deserialize)]
struct Line {
    payload: TurnSettings,
}

#[derive(Deserialize)]
struct TurnSettings {
    approvals_reviewer: String,
    approval_policy: Value,
}

pub fn is_automatic(rollout: &Path) -> bool {
    latest_settings(rollout).is_some_and(|turn| {
        // The granular policy is an object. Under the others, the user is asked all the same.
        matches!(turn.approvals_reviewer.as_str(), "auto_review" | "guardian_subagent")
            && (turn.approval_policy == "on-request" || turn.approval_policy.is_object())
    })
}

fn latest_settings(rollout: &Path) -> Option<TurnSettings> {
    let length = rollout.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let file = File::open(rollout).ok()?;
    for window in WINDOWS_BYTES {
        let mut tail = vec![0; window.min(length) as usize];
        file.read_exact_at(&mut tail, length.saturating_sub(window)).ok()?;
        // Text that only quotes this has its quotation marks escaped.
        let Some(found) = memmem::rfind(&tail, br#""type":"turn_context""#) else { continue };
        let start = memrchr(b'\n', &tail[..found]).unwrap_or(0);
        let end = found + memchr(b'\n', &tail[found..])?;
        if let Ok(Line { payload }) = serde_json::from_slice(&tail[start..end]) {
            return Some(payload);
        }
    }
    None
}
