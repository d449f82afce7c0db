//! Hostile input for the parsers that are our own. A parser that is private has its target beside it.
//!
//! In an ordinary test a target gets a few seeded cases. With the `fuzz` feature, as
//! `integration/fuzz.sh` builds it, the same target runs under libFuzzer.

#[cfg(feature = "fuzz")]
mod guided;
#[cfg(not(feature = "fuzz"))]
mod quick;
mod remote;
mod targets;
mod usage;

#[cfg(feature = "fuzz")]
use guided::run;
#[cfg(not(feature = "fuzz"))]
use quick::run;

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
/// A test may call this once, and needs `fuzz` in its path.
pub fn bytes(samples: &[impl AsRef<[u8]>], mut check: impl FnMut(&[u8])) {
    let samples: Vec<&[u8]> = samples.iter().map(AsRef::as_ref).collect();
    samples.iter().for_each(|sample| check(sample));
    run(&samples, &mut check);
}

pub fn text(samples: &[impl AsRef<[u8]>], mut check: impl FnMut(&str)) {
    bytes(samples, |input| check(&String::from_utf8_lossy(input)));
}

#[track_caller]
fn assert_plain(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}
