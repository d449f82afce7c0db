//! What a call costs: the built-in table, with the user's `prices.toml` laid over it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail};
use chrono::{NaiveDate, NaiveTime};
use serde::Deserialize;

use super::call::{Counts, Millis, Tariff};
use crate::domain::text::plain;
use crate::platform::files::read_settings;
use crate::platform::paths::Paths;

/// `config/prices.toml`, which `build.rs` has converted.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/prices.json"));

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    date: Option<toml::Value>,
    web_search: Option<Amount>,
    regional: Option<Amount>,
    us_gov: Option<Amount>,
    models: BTreeMap<String, Entry>,
}

/// A model's prices, or those of its long-context tier, which alone has `above`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    input: Option<Amount>,
    output: Option<Amount>,
    cache_write_5m: Option<Amount>,
    cache_write_1h: Option<Amount>,
    cache_read: Option<Amount>,
    fast: Option<Amount>,
    us_only: Option<Amount>,
    regional: Option<Amount>,
    us_gov: Option<Amount>,
    above: Option<u32>,
    long: Option<Box<Entry>>,
    earlier: Option<Earlier>,
}

/// For a name that has stood for another model.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Earlier {
    model: String,
    until: NaiveDate,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Amount(f64);

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (0.0..=1e6).contains(&value).then_some(Self(value)).ok_or("expected 0 to 1000000")
    }
}

fn or(amount: Option<Amount>, default: f64) -> f64 {
    amount.map_or(default, |amount| amount.0)
}

impl Entry {
    fn over(self, base: Self) -> Self {
        Self {
            input: self.input.or(base.input),
            output: self.output.or(base.output),
            cache_write_5m: self.cache_write_5m.or(base.cache_write_5m),
            cache_write_1h: self.cache_write_1h.or(base.cache_write_1h),
            cache_read: self.cache_read.or(base.cache_read),
            fast: self.fast.or(base.fast),
            us_only: self.us_only.or(base.us_only),
            regional: self.regional.or(base.regional),
            us_gov: self.us_gov.or(base.us_gov),
            // Rates of the user's own hold for all time.
            earlier: self.earlier.or(base.earlier.filter(|_| self.input.is_none())),
            above: self.above.or(base.above),
            long: match (self.long, base.long) {
                (Some(own), Some(base)) => Some(Box::new(own.over(*base))),
                (own, base) => own.or(base),
            },
        }
    }

    fn times(self, factor: f64) -> Self {
        let scaled = |rate: Option<Amount>| rate.map(|rate| Amount(rate.0 * factor));
        Self {
            input: scaled(self.input),
            output: scaled(self.output),
            cache_write_5m: scaled(self.cache_write_5m),
            cache_write_1h: scaled(self.cache_write_1h),
            cache_read: scaled(self.cache_read),
            long: self.long.map(|long| Box::new(long.times(factor))),
            ..self
        }
    }

    fn rates(&self) -> Option<Rates> {
        let input = self.input?.0;
        Some(Rates {
            input,
            output: self.output?.0,
            cache_write_5m: or(self.cache_write_5m, 1.25 * input),
            cache_write_1h: or(self.cache_write_1h, 2.0 * input),
            cache_read: or(self.cache_read, 0.1 * input),
        })
    }

    fn long_tier(&self) -> Option<(i64, Rates)> {
        let long = self.long.as_ref()?;
        Some((long.above?.into(), long.rates()?))
    }
}

/// Dollars for a million tokens.
#[derive(Clone, Copy)]
struct Rates {
    input: f64,
    output: f64,
    cache_write_5m: f64,
    cache_write_1h: f64,
    cache_read: f64,
}

/// The price of one tariff.
pub struct Price {
    rates: Rates,
    long_tier: Option<(i64, Rates)>,
    factor: f64,
    web_search: f64,
    /// The price before a midnight in UTC.
    earlier: Option<(Millis, Box<Price>)>,
}

impl Price {
    pub fn on(&self, at: Millis) -> &Self {
        self.earlier.as_ref().filter(|(until, _)| at < *until).map_or(self, |(_, price)| price)
    }

    pub fn is_long(&self, prompt: i64) -> bool {
        self.long_tier.is_some_and(|(above, _)| prompt > above)
    }

    /// The dollars for `counts`, from requests that are all long or all not.
    pub fn cost(&self, counts: &Counts, is_long: bool) -> f64 {
        let rates = self.long_tier.filter(|_| is_long).map_or(self.rates, |(_, rates)| rates);
        let millionths = counts.input as f64 * rates.input
            + counts.output as f64 * rates.output
            + counts.cache_write_5m as f64 * rates.cache_write_5m
            + counts.cache_write_1h as f64 * rates.cache_write_1h
            + counts.cache_read as f64 * rates.cache_read;
        millionths * self.factor / 1e6 + counts.web_searches as f64 * self.web_search
    }
}

#[derive(Clone, Default)]
pub struct Prices {
    pub date: String,
    web_search: f64,
    regional: f64,
    us_gov: f64,
    models: BTreeMap<String, Entry>,
}

impl Prices {
    pub fn file(paths: &Paths) -> PathBuf {
        paths.config_dir.join("prices.toml")
    }

    /// With a faulty file of the user's, the built-in prices and what is wrong with it.
    pub fn load(paths: &Paths) -> (Self, Option<String>) {
        let path = Self::file(paths);
        let read = || Self::built_in().with(&read_settings(&path)?.0);
        match read() {
            Ok(prices) => (prices, None),
            Err(error) => {
                let path = paths.abbreviate(&path);
                let problem = format!("{path}: {error:#}; using the built-in prices");
                (Self::built_in(), Some(plain(&problem)))
            }
        }
    }

    pub fn built_in() -> Self {
        static PARSED: LazyLock<Prices> = LazyLock::new(|| {
            let read = || Prices::default().with_table(serde_json::from_str(BUILT_IN)?);
            read().expect("a test reads the built-in prices")
        });
        PARSED.clone()
    }

    fn with(self, text: &str) -> Result<Self> {
        // Model ids and keys are both matched without regard to case.
        let text = text.to_lowercase();
        let table = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            anyhow!("line {}: {}", 1 + memchr::memchr_iter(b'\n', before).count(), error.message())
        })?;
        self.with_table(table)
    }

    fn with_table(mut self, table: Table) -> Result<Self> {
        match table.date {
            Some(toml::Value::String(date)) => self.date = plain(&date),
            Some(toml::Value::Datetime(date)) => self.date = date.to_string(),
            Some(_) => bail!("date must be a date, such as \"2027-01-31\""),
            None => {}
        }
        self.web_search = or(table.web_search, self.web_search);
        self.regional = or(table.regional, self.regional);
        self.us_gov = or(table.us_gov, self.us_gov);
        let mut models = Vec::from_iter(table.models);
        // A longer id starts from its bare model's rates, which this table may change too.
        models.sort_by_cached_key(|(id, _)| bare_model(id) != id);
        for (model, entry) in models {
            let is_dashed = model.starts_with("claude") && bare_model(&model) == model;
            let model = if is_dashed { model.replace('.', "-") } else { model };
            let base = self.entry(&model).cloned().unwrap_or_default();
            let factor = self.regional_factor(&model, &entry.clone().over(base.clone()));
            let entry = entry.over(base.times(factor));
            entry.rates().with_context(|| format!("{model} needs both input and output"))?;
            if entry.long.is_some() != entry.long_tier().is_some() || entry.above.is_some() {
                bail!("{model} needs above, input and output together, inside long");
            }
            self.models.insert(model, entry);
        }
        Ok(self)
    }

    /// `None` for a model that neither table knows.
    pub fn of(&self, tariff: &Tariff) -> Option<Price> {
        let id = tariff.model.to_lowercase();
        // Gateways offer fast mode as a model of its own.
        let fast_model = || {
            let entry = self.entry(bare_model(&id).strip_suffix("-fast")?)?;
            entry.fast.map(|_| (entry, true))
        };
        let (entry, fast) =
            self.entry(&id).map(|entry| (entry, tariff.fast)).or_else(fast_model)?;
        let price = |entry: &Entry| {
            let factors = [
                (fast, or(entry.fast, 1.0)),
                (tariff.us_only, or(entry.us_only, 1.0)),
                (true, self.regional_factor(&id, entry)),
            ];
            Some(Price {
                rates: entry.rates()?,
                long_tier: entry.long_tier(),
                factor: factors.iter().filter(|(applies, _)| *applies).map(|(_, by)| by).product(),
                web_search: self.web_search,
                earlier: None,
            })
        };
        let earlier = entry.earlier.as_ref().and_then(|Earlier { model, until }| {
            let until = until.and_time(NaiveTime::MIN).and_utc().timestamp_millis();
            Some((until, Box::new(price(self.entry(model)?)?)))
        });
        Some(Price { earlier, ..price(entry)? })
    }

    /// An id with a table of its own has the factor in its rates already.
    fn regional_factor(&self, id: &str, entry: &Entry) -> f64 {
        match region(id).filter(|_| !self.models.contains_key(id)) {
            Some("us-gov") => or(entry.us_gov, self.us_gov),
            Some(_) => or(entry.regional, self.regional),
            None => 1.0,
        }
    }

    fn entry(&self, id: &str) -> Option<&Entry> {
        // Gateways spell Claude's versions with a dot.
        let dashed = || self.models.get(&bare_model(id).replace('.', "-"));
        self.models.get(id).or_else(|| self.models.get(bare_model(id))).or_else(dashed)
    }
}

/// A model's id without what clouds, gateways and releases add to it.
pub fn bare_model(id: &str) -> &str {
    let id = id.rsplit('/').next().unwrap_or(id);
    let id = split_at_vendor(id).map_or(id, |(_, model)| model);
    let id = id.split(['[', '@', ':']).next().unwrap_or(id);
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut bare = id;
    while let Some((rest, last)) = bare.rsplit_once('-')
        && (last == "latest"
            || (last == "1m" || last.strip_prefix('v').is_some_and(digits))
                && rest.starts_with("claude")
            || last.len() == 8 && digits(last))
    {
        bare = rest;
    }
    let dated = bare.split_at_checked(bare.len().saturating_sub("-2026-01-31".len()));
    let dated = dated.filter(|(_, date)| NaiveDate::parse_from_str(date, "-%Y-%m-%d").is_ok());
    dated.map_or(bare, |(model, _)| model)
}

/// Bedrock's ids are `[region.]vendor.model`.
fn split_at_vendor(id: &str) -> Option<(&str, &str)> {
    // Most ids have no dot, which is far quicker to learn.
    id.find('.')?;
    ["anthropic.", "openai."].into_iter().find_map(|vendor| id.split_once(vendor))
}

fn region(id: &str) -> Option<&str> {
    let (before, _) = split_at_vendor(id.rsplit('/').next()?)?;
    before.strip_suffix('.').filter(|&region| region != "global")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const THOUSANDS: Counts = Counts {
        input: 1000,
        output: 1000,
        cache_read: 1000,
        cache_write_5m: 1000,
        cache_write_1h: 1000,
        web_searches: 0,
    };

    fn model(id: &str) -> Tariff {
        Tariff { model: id.into(), ..Tariff::default() }
    }

    /// In millionths of a dollar.
    fn cost(own: &str, tariff: Tariff, counts: Counts) -> Option<i64> {
        let price = Prices::built_in().with(own).unwrap().of(&tariff)?;
        Some((price.cost(&counts, price.is_long(counts.prompt())) * 1e6).round() as i64)
    }

    #[test]
    fn ids_match_exactly_once_their_trimmings_are_off() {
        for (id, expected) in [
            ("claude-opus-5", Some(46_750)),
            ("claude-opus-5-5", Some(37_200)),
            ("Claude-Opus-4-20250514", Some(140_250)),
            ("claude-opus-5[1m]", Some(46_750)),
            ("claude-opus-4.6-1m", Some(46_750)),
            ("claude-opus-4-5@20251101", Some(46_750)),
            ("anthropic/claude-opus-5", Some(46_750)),
            ("global.anthropic.claude-opus-4-6-v1", Some(46_750)),
            ("us.anthropic.claude-opus-4-5-20251101-v1:0", Some(51_425)),
            ("claude-opus-5-2026-03-05", Some(46_750)),
            ("claude-opus-5-9", None),
            ("anthropic/claude-sonnet-4.6", Some(28_050)),
            ("claude-opus-5-fast", Some(93_500)),
            ("anthropic/claude-opus-4.6-fast", Some(280_500)),
            ("claude-sonnet-4-6-fast", None),
            ("us.anthropic.claude-sonnet-4-20250514-v1:0", Some(28_050)),
            ("us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0", Some(33_660)),
            ("gpt-6.3-astra", Some(74_400)),
            ("openai.gpt-6.3-astra", Some(74_400)),
            ("us.openai.gpt-6.3-astra", Some(81_840)),
            ("gemini-3-pro-preview", Some(20_700)),
        ] {
            assert_eq!(cost("", model(id), THOUSANDS), expected, "{id}");
        }
    }

    #[test]
    fn a_rate_of_the_users_holds_in_either_spelling_and_changes_no_other() {
        let output = Counts { output: 1000, ..Counts::default() };
        for id in ["claude-sonnet-4-6", "anthropic/claude-sonnet-4.6"] {
            let own = "[models.'claude-sonnet-4.6']\noutput = 1";
            assert_eq!(cost(own, model(id), output), Some(1000), "{id}");
        }
        let id = "apac.anthropic.claude-opus-4-5-20251101-v1:0";
        for (own, expected) in [
            ("input = 1", 27_500),
            ("regional = 1", 25_000),
            ("input = 1\n[models.claude-opus-4-5]\noutput = 10", 11_000),
        ] {
            let own = format!("[models.'{id}']\n{own}");
            assert_eq!(cost(&own, model(id), output), Some(expected), "{own}");
        }
    }

    #[test]
    fn a_name_costs_what_the_model_behind_it_did_at_the_time() {
        let price = Prices::built_in().of(&model("codex-auto-review")).unwrap();
        let input = Counts { input: 1_000_000, ..Counts::default() };
        let costs =
            [1_785_369_599_999, 1_785_369_600_000].map(|at| price.on(at).cost(&input, false));
        assert_eq!(costs, [2.5, 0.2]);
    }

    #[test]
    fn factors_apply_to_tokens_and_not_to_searches() {
        let both = |id| Tariff { fast: true, us_only: true, ..model(id) };
        let counts = Counts { web_searches: 2, ..THOUSANDS };
        assert_eq!(cost("", both("claude-opus-5"), counts), Some(102_850 + 20_000));
        assert_eq!(cost("", both("claude-opus-4-5"), counts), Some(46_750 + 20_000));
    }

    #[test]
    fn a_long_prompt_moves_the_whole_request_to_the_higher_rates() {
        let counts =
            |input| Counts { input, output: 100, cache_read: 199_000, ..Counts::default() };
        assert_eq!(cost("", model("claude-sonnet-4-5"), counts(1000)), Some(64_200));
        assert_eq!(cost("", model("claude-sonnet-4-5"), counts(1001)), Some(127_656));
    }

    #[test]
    fn a_users_file_changes_only_what_it_names_and_adds_models() {
        let own = "\u{feff}[Models.Claude-Opus-5]\r\nOutput = 1\r\n\r\n\
                   [models]\r\n'my-1.5' = { input = 10, output = 20 }";
        assert_eq!(cost(own, model("claude-opus-5"), THOUSANDS), Some(22_750));
        assert_eq!(cost(own, model("my-1.5"), THOUSANDS), Some(63_500));
    }

    #[test]
    fn a_mistake_is_named() {
        for (own, start) in [
            ("[models.x]\ninput = -1", "line 2: expected 0 to"),
            ("[models.x]\ninput = nan", "line 2: expected 0 to"),
            ("\n[models.x]\nimput = 1", "line 3: unknown field `imput`"),
            ("[models.x]\ninput = 1", "x needs both input and output"),
            ("[models.claude-opus-5]\nlong.input = 1", "claude-opus-5 needs above"),
        ] {
            let error = Prices::built_in().with(own).err().unwrap().to_string();
            assert!(error.starts_with(start), "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_value_gives_a_real_cost_or_names_its_line(value in "[-+0-9.einfa\"é]{0,6}") {
            match Prices::default().with(&format!("[models.x]\noutput = 1\ninput = {value}")) {
                Ok(prices) => {
                    let cost = prices.of(&model("x")).unwrap().cost(&THOUSANDS, false);
                    prop_assert!(cost.is_finite() && cost > 0.0);
                }
                Err(error) => prop_assert!(error.to_string().starts_with("line 3"), "{}", error),
            }
        }
    }
}
