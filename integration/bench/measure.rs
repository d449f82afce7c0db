//! Samples, and the table that they end up in.

use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Samples(Vec<Duration>);

impl Samples {
    pub fn add(&mut self, sample: Duration) {
        self.0.insert(self.0.partition_point(|other| *other < sample), sample);
    }

    pub fn percentile_ms(&self, percent: usize) -> f64 {
        self.0[self.0.len() * percent / 100].as_secs_f64() * 1000.0
    }
}

/// Runs `command` with a file as its stdin. Returns when it was started and how long it took.
pub fn time(command: &mut Command, input: &Path) -> (Instant, Duration) {
    command.stdin(File::open(input).unwrap()).stdout(Stdio::null());
    let start = Instant::now();
    assert!(command.status().unwrap().success(), "{command:?}");
    (start, start.elapsed())
}

pub struct Report {
    misses: usize,
}

impl Report {
    pub fn start() -> Self {
        println!("| Figure | Result | Target | Detail |\n|---|---|---|---|");
        Self { misses: 0 }
    }

    /// The ratio of two medians.
    pub fn ratio(
        &mut self,
        name: &str,
        samples: &Samples,
        (baseline_name, baseline): (&str, &Samples),
        at_most: f64,
    ) {
        let [median, p99] = [50, 99].map(|percent| samples.percentile_ms(percent));
        let [base, base_p99] = [50, 99].map(|percent| baseline.percentile_ms(percent));
        let detail =
            format!("{median:.2} ms (p99 {p99:.2}) against {base:.2} ms (p99 {base_p99:.2})");
        self.at_most(name, median / base, &format!("× {baseline_name}"), at_most, &detail);
    }

    pub fn at_most(&mut self, name: &str, value: f64, unit: &str, limit: f64, detail: &str) {
        self.row(
            name,
            &format!("{value:.2} {unit}"),
            &format!("at most {limit}"),
            value <= limit,
            detail,
        );
    }

    pub fn row(&mut self, name: &str, result: &str, target: &str, is_met: bool, detail: &str) {
        self.misses += usize::from(!is_met);
        println!(
            "| {name} | {result} | {target}{} | {detail} |",
            if is_met { "" } else { ": MISSED" }
        );
    }

    pub fn finish(self) -> ExitCode {
        if self.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
