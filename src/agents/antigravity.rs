//! Antigravity's history. It has no hooks that we know of.

use std::path::Path;

use serde::Deserialize;

use super::loose::{Count, Loose, Lossy, tagged};
use super::{Agent, Decoder};
use crate::platform::paths::{Paths, env_path};
use crate::usage::call::{Call, CallId, Counts, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Prompt, Source};

const NAME: &str = "antigravity";

const FORMAT: Format = Format::Lines {
    markers: &["\"USER_INPUT\"", "\"output_tokens\""],
    is_in_order: false,
    parser: |place| Box::new(Conversation(place.top_folder())),
};

pub struct Antigravity;

impl Decoder for Antigravity {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Antigravity"
    }
}

impl Agent for Antigravity {
    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let gemini = env_path("GEMINI_DIR").unwrap_or_else(|| paths.home.join(".gemini"));
        // `transcript.jsonl` and `chunks/` repeat the same steps.
        let format_of =
            |path: &Path| path.ends_with("logs/transcript_full.jsonl").then_some(&FORMAT);
        let source = |folder| {
            let home = gemini.join(folder);
            Source { agent: NAME, root: home.join("brain"), home, depth: 4, format_of }
        };
        vec![source("antigravity"), source("antigravity-cli")]
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireStep<'a> {
    step_index: Count,
    source: Loose<'a>,
    r#type: Loose<'a>,
    created_at: Loose<'a>,
    content: Option<Lossy<'a>>,
    model: Loose<'a>,
    input_tokens: Count,
    cache_read_tokens: Count,
    output_tokens: Count,
}

struct Conversation(String);

impl LineParser for Conversation {
    fn parse(&mut self, line: Line, found: &mut Found) {
        let Some(step) = line.json::<WireStep>() else { return };
        let Some(at) = step.created_at.time() else { return };
        let id = CallId::new(NAME, &format!("{}/{}/{at}", self.0, step.step_index.0));
        if step.r#type.is("USER_INPUT") && step.source.is("USER_EXPLICIT") {
            let text = step.content.as_ref().map_or("", |Lossy(text)| tagged(text, "USER_REQUEST"));
            found.prompts.push(Prompt::new(id, at, text));
        } else if step.r#type.is("PLANNER_RESPONSE") {
            let counts = Counts {
                input: step.input_tokens.0,
                output: step.output_tokens.0,
                cache_read: step.cache_read_tokens.0,
                ..Counts::default()
            };
            let origin = Origin::new(NAME, &self.0, None);
            found.calls.extend(Call::plain(id, at, origin, step.model.text(), counts));
        }
    }
}
