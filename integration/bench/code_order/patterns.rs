//! Short linker patterns for a set of functions.
//!
//! A Rust symbol is long, and holds hashes that change with every build. So a pattern has only the
//! few words of it that tell it from the functions that are not wanted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::sandbox::Ran;

/// How much other code one pattern may take along. Less means more patterns, and a slower link.
const STRAY_BYTES: usize = 1000;
const MAX_WORDS: usize = 4;

struct Function {
    symbol: String,
    bytes: usize,
    /// As the symbol spells them, each with its length in front, and in its order.
    words: Vec<String>,
    is_placed: bool,
}

/// The largest first.
pub struct Functions(Vec<Function>);

impl Functions {
    pub fn of(program: &str) -> Self {
        let list = |flag| {
            let mut nm = Command::new("nm");
            Ran::from(nm.args(["--no-sort", "--print-size", flag, program]).output().unwrap())
                .success()
        };
        let (symbols, names) = (list("--no-demangle"), list("--demangle"));
        let function = Regex::new(r"^\w+ (\w+) [tTiW] (.*)").unwrap();
        let word = Regex::new(r"[A-Za-z_][A-Za-z_0-9]*").unwrap();
        let parse = |(symbol, name): (&str, &str)| {
            let [bytes, symbol] = function.captures(symbol)?.extract().1;
            let words = word.find_iter(name).map(|it| format!("{}{}", it.len(), it.as_str()));
            let words = BTreeMap::from_iter(words.filter_map(|it| Some((symbol.find(&it)?, it))));
            Some(Function {
                symbol: symbol.into(),
                bytes: usize::from_str_radix(bytes, 16).ok()?,
                words: words.into_values().collect(),
                is_placed: false,
            })
        };
        let mut all = Vec::from_iter(symbols.lines().zip(names.lines()).filter_map(parse));
        assert!(!all.is_empty(), "no symbols: build with CARGO_PROFILE_RELEASE_STRIP=none");
        all.sort_by_key(|function| Reverse(function.bytes));
        Self(all)
    }

    pub fn bytes_placed(&self) -> usize {
        self.0.iter().filter(|it| it.is_placed).map(|it| it.bytes).sum()
    }

    /// Those of `traced` that are not Rust's. Valgrind hides AVX-512 from a program, so each
    /// function for AVX2 also brings its versions for that.
    pub fn of_c_library(&self, traced: &HashSet<String>) -> Vec<&str> {
        let kind = Regex::new("_(avx2|avx512|avx|evex)").unwrap();
        let traced = HashSet::<_>::from_iter(traced.iter().map(|it| kind.replace(it, "_*")));
        let symbols = self.0.iter().map(|it| it.symbol.as_str()).filter(|it| !it.starts_with("_R"));
        Vec::from_iter(BTreeSet::from_iter(
            symbols.filter(|it| traced.contains(&kind.replace(it, "_*"))),
        ))
    }

    /// Leaves out the functions that an earlier call's patterns match.
    pub fn patterns_for(&mut self, wanted: &HashSet<String>) -> Vec<String> {
        let is_wanted = Vec::from_iter(self.0.iter().map(|it| wanted.contains(&it.symbol)));
        let (mut patterns, mut having) = (Vec::new(), HashMap::new());
        for index in (0..self.0.len()).filter(|&index| is_wanted[index]) {
            let Function { symbol, words, is_placed: false, .. } = &self.0[index] else { continue };
            let matches = if symbol.starts_with("_R") {
                for word in words {
                    having.entry(word.clone()).or_insert_with(|| self.having(word));
                }
                let narrow = self.narrow(words, &having, &is_wanted);
                let (pattern, matches) = narrow.unwrap_or_else(|| self.spell_out(symbol));
                patterns.push(pattern);
                matches
            } else {
                // A C compiler adds endings of its own to a function that it has specialised.
                let name = symbol.split_once('.').map(|(name, _)| format!("{name}.*"));
                patterns.push(format!(".text.{}", name.as_ref().unwrap_or(symbol)));
                vec![index]
            };
            matches.into_iter().for_each(|index| self.0[index].is_placed = true);
        }
        patterns.sort();
        patterns.dedup();
        patterns
    }

    fn having(&self, word: &str) -> Vec<usize> {
        (0..self.0.len()).filter(|&index| self.0[index].symbol.contains(word)).collect()
    }

    /// For a function whose words are in many other names too: all of its symbol but the hashes, and
    /// the offsets that depend on them.
    fn spell_out(&self, symbol: &str) -> (String, Vec<usize>) {
        static UNSTABLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(Cs[[:alnum:]]+_|B[[:alnum:]]{0,3}_|\..*)+").unwrap());
        let parts = Vec::from_iter(UNSTABLE.split(symbol));
        let end = parts[parts.len() - 1];
        let is_match = |it: &Function| it.symbol.ends_with(end) && has_in_order(it, &parts);
        let matches = (0..self.0.len()).filter(|&index| is_match(&self.0[index]));
        (format!(".text*{}", parts.join("*")), matches.collect())
    }

    /// A pattern from a few of one function's `words`, and the functions that it matches.
    /// `None` if every one would take too much else along.
    fn narrow<'a>(
        &self,
        words: &'a [String],
        having: &HashMap<String, Vec<usize>>,
        is_wanted: &[bool],
    ) -> Option<(String, Vec<usize>)> {
        let mut chosen: Vec<&str> = Vec::new();
        while chosen.len() < MAX_WORDS {
            let with = |new: &'a String| {
                let words = words.iter().map(String::as_str);
                let words = Vec::from_iter(words.filter(|it| it == new || chosen.contains(it)));
                let rarest = words.iter().map(|&it| &having[it]).min_by_key(|it| it.len());
                let mut matches = rarest.cloned().unwrap_or_default();
                matches.retain(|&it| !self.0[it].is_placed && has_in_order(&self.0[it], &words));
                let strays = matches.iter().filter(|&&it| !is_wanted[it]);
                (strays.map(|&it| self.0[it].bytes).sum::<usize>(), words, matches)
            };
            let options = words.iter().filter(|it| !chosen.contains(&it.as_str())).map(with);
            let (strays, best, matches) = options.min_by_key(|(strays, _, matches)| {
                (STRAY_BYTES.max(*strays), Reverse(matches.len()))
            })?;
            if strays <= STRAY_BYTES {
                return Some((format!(".text*{}*", best.join("*")), matches));
            }
            chosen = best;
        }
        None
    }
}

fn has_in_order(function: &Function, words: &[&str]) -> bool {
    let after = |rest: &str, word: &&str| Some(rest.find(word)? + word.len());
    words.iter().try_fold(0, |at, word| Some(at + after(&function.symbol[at..], word)?)).is_some()
}
