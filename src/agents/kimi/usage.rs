//! The calls and prompts in `sessions/<project>/<session>/agents/<agent>/wire.jsonl`.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::NAME;
use super::wire::{State, state_file};
use crate::agents::loose::{Count, Loose, Lossy};
use crate::platform::files::read_text;
use crate::usage::call::{Call, CallId, Counts, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Place, Prompt};

const FORMAT: Format = Format::Lines {
    markers: &["\"turn.prompt\"", "\"turn.steer\"", "\"llm.request\"", "\"usage.record\""],
    is_in_order: true,
    parser: |place| Box::new(Wire::at(place)),
};

pub fn format_of(path: &Path) -> Option<&'static Format> {
    path.ends_with("wire.jsonl").then_some(&FORMAT)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireLine<'a> {
    r#type: Loose<'a>,
    time: Loose<'a>,
    agent_id: Loose<'a>,
    model: Loose<'a>,
    input: Option<Lossy<'a>>,
    origin: Option<WireOrigin<'a>>,
    usage: Option<WireUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireOrigin<'a> {
    kind: Loose<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireUsage {
    input_other: Count,
    output: Count,
    input_cache_read: Count,
    input_cache_creation: Count,
}

struct Wire {
    origin: Origin,
    /// Of the latest request. A line of usage has only the user's alias for it.
    model: String,
}

impl Wire {
    fn at(place: Place) -> Self {
        let session = place.relative.iter().nth(1).unwrap_or_default().to_string_lossy();
        let state = state_file(place.path)
            .and_then(|path| serde_json::from_str::<State>(&read_text(&path).ok()?).ok());
        let cwd = state.and_then(|state| state.cwd.0);
        Self { origin: Origin::new(NAME, &session, cwd.as_deref()), model: place.memo.into() }
    }
}

impl LineParser for Wire {
    fn parse(&mut self, line: Line, found: &mut Found) {
        let Some(line) = line.json::<WireLine>() else { return };
        let Some(at) = line.time.time() else { return };
        // Without the session, so that a fork's copy of a line is the same call.
        let id = CallId::new(NAME, &format!("{at}/{}", line.agent_id.text().unwrap_or_default()));
        match line.r#type.text().unwrap_or_default() {
            "llm.request" => self.model = line.model.text().unwrap_or_default().into(),
            "turn.prompt" | "turn.steer"
                if line.origin.as_ref().is_some_and(|it| it.kind.is("user")) =>
            {
                found.prompts.extend(line.input.map(|Lossy(text)| Prompt::new(id, at, text)));
            }
            "usage.record" => {
                let usage = line.usage.unwrap_or_default();
                let counts = Counts {
                    input: usage.input_other.0,
                    output: usage.output.0,
                    cache_read: usage.input_cache_read.0,
                    cache_write_5m: usage.input_cache_creation.0,
                    ..Counts::default()
                };
                let model = Some(&*self.model).filter(|it| !it.is_empty()).or(line.model.text());
                let id = id.and_counts(&counts);
                found.calls.extend(Call::plain(id, at, self.origin.clone(), model, counts));
            }
            _ => {}
        }
    }

    fn finish(&self) -> Result<String> {
        Ok(self.model.clone())
    }
}
