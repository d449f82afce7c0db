//! The seeded cases of an ordinary test run: samples with a few edits each, made by proptest.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, TestError, TestRunner};

use super::{TOKENS, VALUES};

#[derive(Clone, Debug)]
enum Edit {
    /// So many bytes give way to these.
    Splice(usize, Vec<u8>),
    Repeat {
        length: usize,
        times: usize,
    },
    ReplaceValue(&'static str),
}

pub fn run(samples: &[&[u8]], check: &mut dyn FnMut(&[u8])) {
    let edit = prop_oneof![
        1 => prop_oneof![0..128usize, Just(usize::MAX)].prop_map(|cut| Edit::Splice(cut, vec![])),
        1 => any::<u8>().prop_map(|byte| Edit::Splice(1, vec![byte])),
        2 => select(TOKENS).prop_map(|token| Edit::Splice(0, token.into())),
        1 => (0..64usize, 1..200usize).prop_map(|(length, times)| Edit::Repeat { length, times }),
        5 => select(VALUES).prop_map(Edit::ReplaceValue),
    ];
    let case = (0..samples.len(), prop::collection::vec((any::<Index>(), edit), 1..6));
    let input =
        |(sample, edits): (usize, Vec<_>)| edits.into_iter().fold(samples[sample].to_vec(), apply);
    let check = RefCell::new(check);
    let result = TestRunner::new(Config { cases: 1500, ..crate::seeded() }).run(&case, |case| {
        check.borrow_mut()(&input(case));
        Ok(())
    });
    if let Err(TestError::Fail(why, case)) = &result {
        panic!("{why}; this fails: b\"{}\"", input(case.clone()).escape_ascii());
    }
    result.unwrap();
}

fn apply(mut input: Vec<u8>, (at, edit): (Index, Edit)) -> Vec<u8> {
    let at = at.index(input.len() + 1);
    let span = |length: usize| at..input.len().min(at.saturating_add(length));
    let (place, with) = match edit {
        Edit::Splice(length, with) => (span(length), with),
        Edit::Repeat { length, times } => (span(0), input[span(length)].repeat(times)),
        Edit::ReplaceValue(value) => (value_after(&input, at), value.into()),
    };
    input.splice(place, with);
    input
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
    super::text(&[r#"{"name": "a", "count": 1}"#], |text| {
        let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        assert_ne!(json["count"], u64::MAX);
    });
}
