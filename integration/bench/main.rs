//! The benchmark: `cargo bench`, or `cargo bench -- PART` for one part.
//!
//! Times are given as ratios to a baseline that is sampled in turn with them, so that they
//! compare across machines and loads. It exits 1 when a target is missed.

#[path = "../support/mod.rs"]
mod support;

mod code_order;
mod dashboard;
mod hosts;
mod inbox;
mod live;
mod measure;
#[cfg(target_os = "linux")]
mod orb;
mod peak;
mod recovery;
mod statusline;
mod usage;

use std::process::ExitCode;

use measure::Report;

type Part = (&'static str, fn(&mut Report));

const PARTS: &[Part] = &[
    ("hook", live::hook_and_colour),
    ("tmux", live::tmux),
    ("recovery", recovery::iterm2),
    ("inbox", inbox::request_and_answer),
    ("scale", live::cpu_for_an_event),
    ("status", live::status_among_many),
    ("idle", live::idle),
    #[cfg(target_os = "linux")]
    ("orb", orb::at_rest),
    ("host", hosts::remote_colour),
    ("hosts", hosts::many_hosts),
    ("dashboard", dashboard::hook_to_page),
    ("dashboard-idle", dashboard::quiet_panes),
    ("statusline", statusline::render),
    ("usage", usage::long_transcripts),
    ("usage-short", usage::short_transcripts),
    ("budget", usage::budget),
    ("usage-scale", usage::at_scale),
    ("usage-daemon", usage::in_the_daemon),
];

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|first| first == peak::FLAG) {
        return peak::print();
    }
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    if wanted == [code_order::NAME] {
        code_order::write();
        return ExitCode::SUCCESS;
    }
    let mut report = Report::start();
    for (_, run) in
        PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|want| want == name))
    {
        run(&mut report);
    }
    report.finish()
}
