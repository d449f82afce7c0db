//! The verdict on each step, printed as it comes.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::cli::output::{BAD, GOOD, Out, WARNING};
use crate::domain::text::plain;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Warning,
    Fail,
}

#[derive(Serialize)]
pub struct Step {
    name: &'static str,
    result: Verdict,
    message: String,
}

pub struct Steps<'a> {
    /// `None` while collecting for JSON.
    out: Option<&'a mut Out>,
    pub taken: Vec<Step>,
}

impl<'a> Steps<'a> {
    pub fn printed_to(out: Option<&'a mut Out>) -> Self {
        Self { out, taken: Vec::new() }
    }

    pub fn have_passed(&self) -> bool {
        self.taken.iter().all(|step| step.result != Verdict::Fail)
    }

    /// Returns whether the step passed.
    pub fn require(&mut self, name: &'static str, result: Result<String>) -> bool {
        let passed = result.is_ok();
        let verdict = if passed { Verdict::Pass } else { Verdict::Fail };
        self.note(name, verdict, result.unwrap_or_else(|error| format!("{error:#}")));
        passed
    }

    pub fn advise(&mut self, name: &'static str, result: Result<String>) {
        let verdict = if result.is_ok() { Verdict::Pass } else { Verdict::Warning };
        self.note(name, verdict, result.unwrap_or_else(|error| format!("{error:#}")));
    }

    pub fn note(&mut self, name: &'static str, result: Verdict, message: String) {
        let (style, mark) = match result {
            Verdict::Pass => (GOOD, "✓"),
            Verdict::Warning => (WARNING, "!"),
            Verdict::Fail => (BAD, "✗"),
        };
        if let Some(out) = &mut self.out {
            let _ = writeln!(out, "{style}{mark}{style:#} {name:<9} {}", plain(&message));
        }
        self.taken.push(Step { name, result, message });
    }
}
