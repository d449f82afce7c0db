//! Charges today's prompts. Each is read from its agent's own history, scored and forgotten.

use std::collections::HashMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::rules::hundredths;
use super::{headroom, laya};
use crate::agents::histories::Sources;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::settings::Settings;
use crate::settings::budget::Scorer;
use crate::usage::ledger::{Ledger, SCORED_WITHIN};
use crate::usage::{calendar, scan};

/// What `status` shows.
#[derive(Serialize)]
pub struct Report {
    pub scorer: Option<&'static str>,
    pub problem: Option<String>,
}

impl Report {
    pub fn read(paths: &Paths, settings: &Settings) -> Self {
        let Failures { scorer: failed, count, cause } =
            Failures::load(&paths.state_dir).unwrap_or_default();
        let skipped = |cause| {
            format!("{cause}; {} not charged", crate::domain::text::counted(count, "prompt"))
        };
        match headroom::scorer(paths, &settings.budget) {
            Ok(scorer) => Self {
                scorer: Some(scorer.name()),
                problem: cause.filter(|_| failed == scorer.name()).map(skipped),
            },
            Err(why) => Self { scorer: None, problem: Some(format!("{why}; nothing is charged")) },
        }
    }
}

/// The failures since the last prompt that was scored.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Failures {
    scorer: String,
    count: usize,
    cause: Option<String>,
}

impl Stored for Failures {
    const FILE: &'static str = "scoring.json";
    const VERSION: u32 = 1;
}

/// A prompt that the scorer fails on is not tried again, nor given to another scorer.
pub fn charge_new_prompts(ledger: &Ledger, sources: &Sources, settings: &Settings) -> Result<()> {
    let paths = sources.paths;
    let zone = super::zone(settings);
    let mut waiting = ledger.unscored_since(calendar::now() - SCORED_WITHIN)?;
    waiting.retain(|prompt| zone.date(prompt.at) >= zone.date(calendar::now()));
    if waiting.is_empty() {
        return Ok(());
    }
    // With invalid settings the prompts stay unscored, and `status` says why.
    let Ok(scorer) = headroom::scorer(paths, &settings.budget) else { return Ok(()) };
    let mut failures = Failures::load(&paths.state_dir)?;
    let mut reread = HashMap::new();
    for prompt in &waiting {
        if !prompt.is_plan && !reread.contains_key(&prompt.id) {
            reread
                .extend(scan::read_again(&sources.list, prompt).into_iter().map(|it| (it.id, it)));
        }
        let found = reread.remove(&prompt.id);
        if prompt.is_plan || found.as_ref().is_some_and(|it| it.is_plan) {
            ledger.settle(prompt.id, 0.0)?;
            continue;
        }
        let score = match (found.map(|it| it.text), scorer) {
            (None, _) => {
                Err(format!("{} no longer holds a prompt", paths.abbreviate(&prompt.path)))
            }
            (Some(text), Scorer::Heuristic) => Ok(heuristic(&text)),
            (Some(text), Scorer::Laya) => laya::score(&text, &settings.budget),
        };
        // Zero rather than no score, for which `auto` would charge by the count.
        ledger.settle(prompt.id, score.as_ref().map_or(0.0, |&points| hundredths(points)))?;
        let now = Failures {
            scorer: scorer.name().into(),
            count: if score.is_ok() { 0 } else { failures.count + 1 },
            cause: score.err(),
        };
        if now != failures {
            failures = now;
            failures.save_or_log(&paths.state_dir);
        }
    }
    Ok(())
}

/// Length, code and questions, as headroom weighs them, so that its users keep their scale.
fn heuristic(prompt: &str) -> f64 {
    let length = (prompt.chars().count() / 180).min(5);
    let code = if prompt.contains("```") { 2 } else { 0 };
    let questions = prompt.matches(['?', '？']).take(2).count();
    (1 + length + code + questions) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heuristic_gives_from_1_to_10() {
        for (prompt, points) in [
            (String::new(), 1.0),
            ("字".repeat(179), 1.0),
            ("字".repeat(180), 2.0),
            ("why? 为什么？ how?".into(), 3.0),
            ("```x```".into(), 3.0),
            ("```?".repeat(1000), 10.0),
        ] {
            assert_eq!(heuristic(&prompt), points, "{prompt}");
        }
    }
}
