//! Tokens and cost, added up.

use std::ops::AddAssign;

use serde::Serialize;

use super::figures;

/// What a call is billed for. The kinds do not overlap, and `output` includes reasoning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub input: i64,
    pub output: i64,
    pub cache_read: i64,
    pub cache_write_5m: i64,
    pub cache_write_1h: i64,
    pub web_searches: i64,
}

impl Counts {
    pub fn cache_write(&self) -> i64 {
        self.cache_write_5m + self.cache_write_1h
    }

    /// The size of the request, which decides a model's long-context tier.
    pub fn prompt(&self) -> i64 {
        self.input + self.cache_read + self.cache_write()
    }

    pub fn tokens(&self) -> i64 {
        self.prompt() + self.output
    }

    /// Moves the tokens of `part` out of these counts, as far as there are any, and returns them.
    pub fn split_off(&mut self, part: &Self) -> Self {
        let take = |from: &mut i64, wanted: i64| {
            let taken = wanted.min(*from);
            *from -= taken;
            taken
        };
        // A part may not say how long its cache writes last, though the whole does.
        let beyond_5m = (part.cache_write_5m - self.cache_write_5m).max(0);
        Self {
            input: take(&mut self.input, part.input),
            output: take(&mut self.output, part.output),
            cache_read: take(&mut self.cache_read, part.cache_read),
            cache_write_5m: take(&mut self.cache_write_5m, part.cache_write_5m),
            cache_write_1h: take(&mut self.cache_write_1h, part.cache_write_1h + beyond_5m),
            web_searches: 0,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.output += other.output;
        self.cache_read += other.cache_read;
        self.cache_write_5m += other.cache_write_5m;
        self.cache_write_1h += other.cache_write_1h;
        self.web_searches += other.web_searches;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(into = "WireTotals")]
pub struct Totals {
    pub calls: i64,
    pub counts: Counts,
    /// Of the priced calls alone.
    pub dollars: f64,
    pub unpriced_calls: i64,
}

impl Totals {
    /// `None` if no call has a price. Rounded, so that the order of addition does not show.
    pub fn cost(&self) -> Option<f64> {
        (self.calls == 0 || self.unpriced_calls < self.calls)
            .then(|| (self.dollars * 1e8).round() / 1e8)
    }

    /// How to size the parts of this whole: by cost, unless that would overlook some calls.
    pub fn measure(&self) -> fn(&Self) -> f64 {
        match self.unpriced_calls {
            0 => |part| part.dollars,
            _ => |part| part.counts.tokens() as f64,
        }
    }

    /// `$1.33`, `$1.33+` if some calls have no price, or `unpriced` if none has.
    pub fn cost_text(&self) -> String {
        match self.cost() {
            Some(cost) if self.unpriced_calls > 0 => figures::dollars(cost) + "+",
            Some(cost) => figures::dollars(cost),
            None => "unpriced".into(),
        }
    }
}

/// Totals in every JSON report. The names are ccusage's, where it has them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WireTotals {
    input_tokens: i64,
    output_tokens: i64,
    cache_creation_tokens: i64,
    cache_read_tokens: i64,
    total_tokens: i64,
    total_cost: Option<f64>,
    calls: i64,
    unpriced_calls: i64,
}

impl From<Totals> for WireTotals {
    fn from(totals: Totals) -> Self {
        Self {
            input_tokens: totals.counts.input,
            output_tokens: totals.counts.output,
            cache_creation_tokens: totals.counts.cache_write(),
            cache_read_tokens: totals.counts.cache_read,
            total_tokens: totals.counts.tokens(),
            total_cost: totals.cost(),
            calls: totals.calls,
            unpriced_calls: totals.unpriced_calls,
        }
    }
}
