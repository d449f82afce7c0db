use proptest::prelude::*;
use serde_json::Value;

use super::scene::Gauge;
use super::*;
use crate::agents::vitals::Report;
use crate::domain::text;
use crate::settings::NamedZone;
use crate::settings::language::Language;
use crate::settings::statusline::{Preset, Segment, TimeFormat};
use crate::usage::calendar::{HOUR, MINUTE};

/// When the recorded session ran.
const NOW: i64 = 1_798_199_700_000;

fn sample() -> LineData {
    sample::scene(NOW, Zone::Named(NamedZone::UTC))
}

/// The sample's snapshots, under the last payload that Claude Code gave in a recorded session.
fn recorded() -> LineData {
    let records = include_str!("../../integration/recordings/two_replies.jsonl").lines().rev();
    let mut records = records.map(|line| serde_json::from_str::<Value>(line).unwrap());
    let json = records.find_map(|record| record.get("statusline").map(Value::to_string));
    let payload = Payload::parse(json.unwrap().as_bytes());
    let mut scene = LineData { report: payload.report(), ..sample() };
    for (window, figure) in payload.observation().figures {
        let gauge = scene.quotas[window.usual_index().unwrap()].gauge.as_mut().unwrap();
        (gauge.percent, gauge.resets_at) = (figure.percent, figure.resets_at);
    }
    scene
}

fn only(segment: Segment) -> Statusline {
    Statusline { lines: vec![vec![segment]], ..Statusline::default() }
}

fn at_three_widths(scene: &LineData, settings: &Statusline) -> String {
    let at = |columns| format!("── {columns}\n{}", render(scene, settings, Some(columns), false));
    [40, 80, 160].map(at).concat()
}

#[test]
fn presets() {
    for &preset in Preset::ALL {
        let settings = Statusline { preset, ..Statusline::default() };
        insta::assert_snapshot!(preset.name(), at_three_widths(&recorded(), &settings));
    }
}

#[test]
fn chinese_with_a_forecast() {
    let mut scene = recorded();
    scene.quotas[0].gauge.as_mut().unwrap().full_at = Some(NOW + 40 * MINUTE);
    let settings =
        Statusline { preset: Preset::Full, language: Language::Chinese, ..Statusline::default() };
    insta::assert_snapshot!(at_three_widths(&scene, &settings));
}

#[test]
fn the_context_is_green_then_a_yellow_bar_then_red() {
    let at = |percent| {
        let mut scene = sample();
        scene.report.context_percent = Some(percent);
        render(&scene, &only(Segment::Context), None, true)
    };
    assert!(at(69.9).contains("\x1b[32m69%") && !at(69.9).contains('▓'));
    assert!(at(70.0).contains("\x1b[33m▓▓▓▓▓▓▓\x1b") && at(89.0).contains("\x1b[33m89%"));
    assert!(at(90.0).contains("\x1b[31m90%"));
}

#[test]
fn times_follow_the_format_and_an_estimate_is_marked() {
    let mut scene = sample();
    let resets_at = NOW + 2 * HOUR;
    scene.quotas[0].gauge =
        Some(Gauge { percent: 9.0, resets_at, full_at: None, estimated_of: Some(17_000_000) });
    let line = |time_format, preset| {
        render(&scene, &Statusline { time_format, preset, ..only(Segment::Session) }, None, false)
    };
    assert_eq!(line(TimeFormat::Hours24, Preset::Default), "5h ~9% resets 13:55\n");
    assert_eq!(line(TimeFormat::Hours12, Preset::Default), "5h ~9% resets 1:55pm\n");
    assert_eq!(line(TimeFormat::Relative, Preset::Default), "5h ~9% resets in 2h00m\n");
    assert_eq!(
        line(TimeFormat::Hours24, Preset::Classic),
        "Session: 1.5M/17M ~9%  API cost ~$77\n"
    );
}

#[test]
fn every_segment_speaks_in_the_sample_and_vanishes_from_an_empty_scene() {
    let empty = LineData::of(Report::default(), NOW, Zone::System);
    for &segment in Segment::ALL {
        assert_ne!(render(&sample(), &only(segment), None, false), "", "{segment:?}");
        assert_eq!(render(&empty, &only(segment), None, false), "", "{segment:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_fits_and_brings_no_control_character(
        words in "([a-z /]|日本|👩‍💻|e\u{301}|\x1b\\[2J|\x07|\n|\r|\u{9b}){0,40}",
        columns in 5..170usize,
        preset in prop::sample::select(Preset::ALL),
    ) {
        let mut scene = LineData { email: Some(words.clone()), waiting: vec![words.clone()], ..sample() };
        (scene.report.dir, scene.report.model) = (Some(words.clone().into()), Some(words.clone()));
        scene.repo.as_mut().unwrap().status.name = words.clone();
        scene.activity.todos.as_mut().unwrap().current = Some(words);
        let settings = Statusline { preset, ..Statusline::default() };
        let plain = render(&scene, &settings, Some(columns), false);
        prop_assert_eq!(plain.lines().count(), preset.lines().len());
        for line in plain.lines() {
            prop_assert!(text::width(line) <= columns - PADDING && !line.contains(char::is_control), "{line}");
        }
        let colored = render(&scene, &settings, Some(columns), true);
        prop_assert_eq!(anstream::adapter::strip_str(&colored).to_string(), plain);
    }

    #[test]
    fn ascii_means_ascii(columns in 1..170usize, preset in prop::sample::select(Preset::ALL)) {
        let mut scene = sample();
        scene.report.context_percent = Some(95.0);
        let settings = Statusline { preset, ascii: true, ..Statusline::default() };
        prop_assert!(render(&scene, &settings, Some(columns), true).is_ascii());
    }

    #[test]
    fn a_field_of_the_wrong_type_costs_only_itself(bad in r#"null|true|\[\]|\{\}|-1|1e99|"""#) {
        let json = format!(
            r#"{{"model": {{"id": "m", "display_name": {bad}}}, "cwd": {bad}, "effort": {bad},
                "cost": {{"total_cost_usd": {bad}, "total_duration_ms": {bad}}},
                "prompt_cache": {{"expires_at": {bad}}},
                "context_window": {{"used_percentage": {bad}, "context_window_size": 200,
                    "current_usage": {{"input_tokens": 1, "output_tokens": 2,
                        "cache_creation_input_tokens": 3, "cache_read_input_tokens": 4}}}}}}"#
        );
        let scene = LineData::of(Payload::parse(json.as_bytes()).report(), NOW, Zone::System);
        let settings = Statusline { lines: vec![Segment::ALL.into()], ..Statusline::default() };
        prop_assert_eq!(render(&scene, &settings, None, false), "context 5% │ m\n");
    }
}
