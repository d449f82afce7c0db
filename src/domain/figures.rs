//! Numbers as they are shown.

/// `1,234,567`.
pub fn exact(count: i64) -> String {
    indicatif::HumanCount(count.unsigned_abs()).to_string()
}

/// `950`, `1.2k`, `34M`, `1.1B`.
pub fn compact(count: i64) -> String {
    let mut value = count as f64;
    for unit in ["", "k", "M", "B"] {
        match value {
            ..9.95 if !unit.is_empty() => return format!("{value:.1}{unit}"),
            ..999.5 => return format!("{value:.0}{unit}"),
            _ => value /= 1000.0,
        }
    }
    format!("{value:.1}T")
}

/// `$1,234.50`. Something that cost anything is never shown as free.
pub fn dollars(amount: f64) -> String {
    match (amount * 100.0).round() as i64 {
        0 if amount > 0.0 => "<$0.01".into(),
        cents => format!("${}.{:02}", exact(cents / 100), cents % 100),
    }
}

/// Rounded down, so that `100%` means that the limit is reached.
pub fn percent(percent: f64) -> String {
    format!("{:.0}%", (percent + 1e-9).floor())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        let shown = [0, 999, 1000, 9_949, 9_950, 999_499, 999_500, 1_100_000_000].map(compact);
        assert_eq!(shown, ["0", "999", "1.0k", "9.9k", "10k", "999k", "1.0M", "1.1B"]);
        assert_eq!([0.0, 0.004, 999.999].map(dollars), ["$0.00", "<$0.01", "$1,000.00"]);
        assert_eq!([99.9, 0.57 * 100.0].map(percent), ["99%", "57%"]);
    }
}
