//! Prompts for the budget to count.

use crate::support::histories::typed;
use crate::support::sandbox::Sandbox;

impl Sandbox {
    /// Where each prompt costs two points, whatever the daemon has scored it.
    pub fn counting_prompts() -> Self {
        let mut sandbox = Self::at_noon();
        sandbox.env.insert("HEADROOM_SPENT_SOURCE", "counts".into());
        sandbox
    }

    pub fn type_prompts(&self, session: &str, count: usize, days_ago: i64) {
        let prompt = |n| typed(&format!("{session}-{n}"), days_ago * 24 * 60, "hi");
        self.spend(session, &Vec::from_iter((0..count).map(prompt)));
    }
}
