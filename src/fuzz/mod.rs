//! A seeded mutation fuzzer for the parsers that are our own. `docs/limits.md` says how to run it
//! for longer. A parser that is private has its target beside it.

mod targets;
mod usage;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const QUICK_CASES: u64 = 1500;
const MAX_INPUT_BYTES: usize = 16 << 10;

/// What tends to sit at a parser's edges.
#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "", " ", "\t", "\n", "\r\n", "\0", "\"", "'", "\\", "{", "}", "[", "]", "(", ")", ",", ":", ";", "=", "#", "%", "$", "-", ".",
    "é", "日", "👍🏽", "\u{301}", "\u{a0}", "\u{feff}", "\u{202e}", "\u{9b}", "İ", "ß", "\x1b", "\x1b[", "\x1b]", "\x07",
    "\\u0000", "\\u001b", "\\ud83d", "\\n",
];
/// Put in the place of a whole number, word or string.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "0", "-1", "255", "256", "65536", "2147483648", "-2147483648", "4294967295", "999999999999", "253402300799",
    "9223372036854775807", "-9223372036854775808", "18446744073709551615", "8210266876799999999", "-8334601228800000000",
    "1e308", "1e-320", "0.5", "nan", "inf", "null", "true", "[]", "{}", "[null]", "\"\"", "\"\\u001b]0;x\\u0007\"",
    "\"+262142-12-31T23:59:59Z\"", "\"-262143-01-01T00:00:00Z\"", "\"0000-01-01T00:00:00Z\"", "\"9999-12-31T23:59:60Z\"",
];

/// Gives `check` each sample, then mutations of them. It is to panic at whatever is wrong.
pub fn bytes(samples: &[impl AsRef<[u8]>], mut check: impl FnMut(&[u8])) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let length = number("HEADSUP_FUZZ_SECONDS").map(Duration::from_secs);
    let (mut rng, start) = (Rng::with_seed(number("HEADSUP_SEED").unwrap_or(1)), Instant::now());
    samples.iter().for_each(|sample| check(sample.as_ref()));
    let mut cases = 0;
    while length.map_or(cases < QUICK_CASES, |length| start.elapsed() < length) {
        let sample = |rng: &mut Rng| rng.choice(samples).unwrap().as_ref();
        let (mut input, donor) = (sample(&mut rng).to_vec(), sample(&mut rng));
        for _ in 0..1 << rng.u8(..4) {
            mutate(&mut input, donor, &mut rng);
        }
        if catch_unwind(AssertUnwindSafe(|| check(&input))).is_err() {
            panic!("case {cases} fails: b\"{}\"", input.escape_ascii());
        }
        cases += 1;
    }
    println!("{cases} cases");
}

pub fn text(samples: &[impl AsRef<[u8]>], mut check: impl FnMut(&str)) {
    bytes(samples, |input| check(&String::from_utf8_lossy(input)));
}

#[track_caller]
fn assert_plain(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}

fn mutate(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let span = |bytes: &[u8], rng: &mut Rng| {
        let (start, most) = (rng.usize(..=bytes.len()), 1 << rng.u8(..8));
        start..bytes.len().min(start + rng.usize(..=most))
    };
    let place = span(input, rng);
    let (at, pick) =
        (place.start, |list: &[&str], rng: &mut Rng| list[rng.usize(..list.len())].into());
    let (place, with): (_, Vec<u8>) = match rng.u8(..12) {
        0 => (place, Vec::new()),
        1 => (at..input.len().min(at + 1), vec![rng.u8(..)]),
        2 => (place, donor[span(donor, rng)].to_vec()),
        3 => (at..at, input[place].repeat(rng.usize(1..200))),
        4 if rng.bool() => (at..input.len(), Vec::new()),
        4..7 => (at..at, pick(TOKENS, rng)),
        _ => (value_after(input, at), pick(VALUES, rng)),
    };
    input.splice(place, with);
    input.truncate(MAX_INPUT_BYTES);
}

/// The field after the next separator. To replace just that keeps most formats well formed.
fn value_after(input: &[u8], at: usize) -> std::ops::Range<usize> {
    let find = |from: usize, is_it: &dyn Fn(u8) -> bool| {
        (from..input.len()).find(|&index| is_it(input[index])).unwrap_or(input.len())
    };
    let separator = find(at, &|byte| b":=;\t >".contains(&byte));
    let start = find(separator + 1, &|byte| byte != b' ');
    match input.get(start) {
        Some(b'"') => start..input.len().min(find(start + 1, &|byte| byte == b'"') + 1),
        _ => start..find(start, &|byte| !byte.is_ascii_alphanumeric() && !b".-_".contains(&byte)),
    }
}

#[test]
#[should_panic(expected = "fails: b")]
fn a_fault_behind_a_well_formed_input_is_found() {
    text(&[r#"{"name": "a", "count": 1}"#], |text| {
        let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        assert_ne!(json["count"], u64::MAX);
    });
}
