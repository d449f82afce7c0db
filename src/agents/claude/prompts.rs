//! Which lines of a transcript a person typed. Most lines of the user's role are the client's.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::{NAME, is_headless};
use crate::agents::loose::{Loose, Lossy};
use crate::usage::call::CallId;
use crate::usage::scan::{Line, Prompt};

static TOOL_RESULT: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"tool_result\""));

/// How the client's own lines begin, for those that do not say where they came from.
const CLIENT_OPENINGS: [&str; 9] = [
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<teammate-message",
    "<system-reminder",
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireLine<'a> {
    #[serde(rename = "type")]
    kind: Loose<'a>,
    uuid: Loose<'a>,
    timestamp: Loose<'a>,
    entrypoint: Loose<'a>,
    permission_mode: Loose<'a>,
    prompt_source: Loose<'a>,
    origin: Option<WireOrigin<'a>>,
    is_sidechain: Loose<'a>,
    is_meta: Loose<'a>,
    is_compact_summary: Loose<'a>,
    message: Option<WireMessage<'a>>,
    /// What was typed during a turn, and taken into it.
    attachment: Option<WireAttachment<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireOrigin<'a> {
    kind: Loose<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireMessage<'a> {
    content: Option<Lossy<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireAttachment<'a> {
    #[serde(rename = "type")]
    kind: Loose<'a>,
    command_mode: Loose<'a>,
    origin: Option<WireOrigin<'a>>,
    is_meta: Loose<'a>,
    prompt: Option<Lossy<'a>>,
}

pub fn typed(line: &Line) -> Option<Prompt> {
    // Most of a transcript's bytes, which are not worth parsing. Inside text its quotes are escaped.
    if TOOL_RESULT.find(line.head()).is_some_and(|at| is_a_type(&line.head()[..at])) {
        return None;
    }
    let line: WireLine = line.json()?;
    let flags = [&line.is_sidechain, &line.is_meta, &line.is_compact_summary];
    if flags.into_iter().any(Loose::is_true) || line.entrypoint.text().is_some_and(is_headless) {
        return None;
    }
    let (Lossy(text), origin) = match line.attachment {
        Some(it)
            if it.kind.is("queued_command")
                && it.command_mode.is("prompt")
                && !it.is_meta.is_true() =>
        {
            (it.prompt?, it.origin)
        }
        _ if line.kind.is("user") => (line.message?.content?, line.origin),
        _ => return None,
    };
    let is_typed = match (origin.as_ref().and_then(|it| it.kind.text()), line.prompt_source.text())
    {
        (Some(origin), _) => origin == "human",
        (None, Some(source)) => !matches!(source, "system" | "sdk"),
        (None, None) => {
            let text = text.trim_start();
            !text.is_empty() && !CLIENT_OPENINGS.iter().any(|opening| text.starts_with(opening))
        }
    };
    // A fork copies its lines with their ids.
    let id = CallId::new(NAME, line.uuid.text().or(line.timestamp.text())?);
    let prompt = Prompt::new(id, line.timestamp.time()?, text);
    is_typed.then_some(Prompt { is_plan: line.permission_mode.is("plan"), ..prompt })
}

/// Whether the value after `json` is that of a `type`.
fn is_a_type(json: &[u8]) -> bool {
    let key = json.trim_ascii_end().strip_suffix(b":");
    key.is_some_and(|key| key.trim_ascii_end().ends_with(b"\"type\""))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn text_of(mut line: Value, content: Value) -> Option<String> {
        line["timestamp"] = "2026-01-01T00:00:00Z".into();
        line["message"] = json!({"role": "user", "content": content});
        line.as_object_mut().unwrap().entry("type").or_insert("user".into());
        typed(&Line::of(line.to_string().as_bytes())).map(|prompt| prompt.text)
    }

    #[test]
    fn only_what_a_person_typed_is_a_prompt() {
        let queued = |mode| json!({"type": "attachment", "attachment": {"type": "queued_command", "commandMode": mode, "prompt": "hi"}});
        let result = json!({"tool_use_id": "t", "type": "tool_result", "content": "x"});
        for (line, content, is_typed) in [
            (json!({}), json!("hi"), true),
            (json!({}), json!([{"type": "image"}, {"type": "text", "text": "hi"}]), true),
            (json!({"origin": {"kind": "human"}, "promptSource": "sdk"}), json!("hi"), true),
            (queued("prompt"), json!(null), true),
            (queued("task-notification"), json!(null), false),
            (json!({}), json!([result, {"type": "text", "text": "hi"}]), false),
            (json!({}), json!([{"type": "text", "text": "[Request interrupted by user]"}]), false),
            (json!({}), json!("<task-notification>done"), false),
            (json!({}), json!("<command-name>/clear</command-name>"), false),
            (json!({"origin": {"kind": "task-notification"}}), json!("hi"), false),
            (json!({"promptSource": "sdk"}), json!("hi"), false),
            (json!({"entrypoint": "sdk-cli"}), json!("hi"), false),
            (json!({"isSidechain": true}), json!("hi"), false),
            (json!({"isMeta": true}), json!("hi"), false),
            (json!({"isCompactSummary": true}), json!("hi"), false),
            (json!({"type": "progress"}), json!("hi"), false),
        ] {
            let expected = is_typed.then_some("hi");
            assert_eq!(
                text_of(line.clone(), content.clone()).as_deref(),
                expected,
                "{line} {content}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_words_keep_a_prompt_from_counting(text in r#"(tool_result|"type":|"|<bash-|é| ){1,5}"#) {
            let line = json!({"origin": {"kind": "human"}});
            prop_assert_eq!(text_of(line, json!(text)), Some(text));
        }
    }
}
