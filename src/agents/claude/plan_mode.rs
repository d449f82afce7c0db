//! Plan mode, for a prompt that is typed into a running turn. Its own line does not name the mode.

use std::fs::File;

use serde::Deserialize;

use crate::agents::loose::Loose;
use crate::usage::scan::{Line, LineFinder};

/// The mode is noted every few requests, but a tool's result between them can hold a picture.
const BYTES_BEFORE: u64 = 16 << 20;
/// A change of mode during a turn is noted after the prompt that it goes out with.
const BYTES_AFTER: u64 = 1 << 20;
const MARKERS: [&str; 3] = ["\"permissionMode\"", "\"plan_mode", "\"assistant\""];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireLine<'a> {
    #[serde(rename = "type")]
    kind: Loose<'a>,
    permission_mode: Loose<'a>,
    attachment: Option<WireAttachment<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireAttachment<'a> {
    #[serde(rename = "type")]
    kind: Loose<'a>,
}

impl WireLine<'_> {
    fn is_plan(&self) -> Option<bool> {
        match self.attachment.as_ref().and_then(|it| it.kind.text()) {
            Some("plan_mode" | "plan_mode_reentry") => Some(true),
            Some("plan_mode_exit") => Some(false),
            _ => self.permission_mode.text().map(|mode| mode == "plan"),
        }
    }
}

/// `prompt` is where its line starts. False for one that begins a turn: its line has the mode.
pub fn is_queued_into_it(file: &File, prompt: u64) -> bool {
    let mut finder = LineFinder::default();
    let mut is_queued = false;
    let _ = finder.each(file, prompt..prompt + 1, &["\"queued_command\""], |_| is_queued = true);
    if !is_queued {
        return false;
    }
    let mut is_plan = false;
    let mut has_moved_on = false;
    let around = prompt.saturating_sub(BYTES_BEFORE)..prompt + BYTES_AFTER;
    let _ = finder.each(file, around, &MARKERS, |line: Line| {
        let is_later = line.offset > prompt;
        let matters = !has_moved_on && (is_later || line.has_marker(0) || line.has_marker(1));
        let Some(wire) = matters.then(|| line.json::<WireLine>()).flatten() else { return };
        if is_later && (wire.kind.is("assistant") || wire.kind.is("user")) {
            has_moved_on = true;
        } else {
            is_plan = wire.is_plan().unwrap_or(is_plan);
        }
    });
    is_plan
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use serde_json::json;

    use super::*;

    /// The prompt is the line with a `*`.
    fn is_plan(transcript: &str) -> bool {
        let mut file = tempfile::tempfile().unwrap();
        let mut prompt = 0;
        for word in transcript.split(' ') {
            if word.starts_with('*') {
                prompt = file.metadata().unwrap().len();
            }
            let line = match word.trim_start_matches('*').split_once('=') {
                Some(("attachment", kind)) => json!({"attachment": {"type": kind}}),
                Some(("result", size)) => json!({"text": "x".repeat(size.parse().unwrap())}),
                Some((kind, mode)) => json!({"type": kind, "permissionMode": mode}),
                None => json!({"type": word.trim_start_matches('*')}),
            };
            writeln!(file, "{line}").unwrap();
        }
        is_queued_into_it(&file, prompt)
    }

    #[test]
    fn a_queued_prompt_has_the_mode_that_it_went_out_in() {
        for (transcript, expected) in [
            ("*queued_command", false),
            ("user=plan assistant *queued_command", true),
            ("user=plan assistant result=3000000 *queued_command assistant", true),
            ("user=default permission-mode=plan assistant *queued_command", true),
            ("user=default assistant *queued_command attachment=plan_mode assistant", true),
            ("user=default assistant *queued_command assistant attachment=plan_mode", false),
            ("user=default assistant *queued_command user=plan attachment=plan_mode", false),
            ("user=plan assistant attachment=plan_mode_exit assistant *queued_command", false),
            ("user=plan assistant *queued_command attachment=plan_mode_exit assistant", false),
            ("user=plan assistant *queued_command assistant attachment=plan_mode_exit", true),
            ("user=plan assistant *user", false),
        ] {
            assert_eq!(is_plan(transcript), expected, "{transcript}");
        }
    }
}
