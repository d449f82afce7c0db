//! How much is used: the context, the quotas, money, and the prompt cache's time.

use anstyle::Style;
use chrono::{Datelike, Timelike};

use super::{Context, Forms, PLAIN, Text};
use crate::domain::figures::{compact, dollars, percent};
use crate::settings::language::Language;
use crate::settings::statusline::TimeFormat;
use crate::statusline::scene::{Gauge, Quota};
use crate::statusline::shared::Spent;
use crate::usage::calendar::{DAY, HOUR};
use crate::usage::call::Millis;
use crate::usage::quota::Window;

pub fn context(cx: &Context) -> Option<Forms> {
    let used = cx.scene.report.context_percent?;
    let figure = Text::new(level(cx, used), percent(used));
    if cx.is_classic() {
        let label = cx.label(cx.word("Context:", "上下文:"));
        let sign = Text::new(level(cx, used), cx.glyph("⚠", "!"));
        let warning =
            is_high(cx, used).then(|| label.and(&bar(cx, used, 10)).and(&figure).and(&sign));
        return Some(warning.into_iter().chain([figure]).collect());
    }
    let label = cx.label(cx.word("context", "上下文"));
    let with_bar = |cells| label.clone().and(&bar(cx, used, cells)).and(&figure);
    let tokens = cx.scene.report.context_tokens.filter(|_| cx.settings.has_quota_tokens());
    Some(vec![
        with_bar(10).and(&cx.label(tokens.map(compact).unwrap_or_default())),
        with_bar(10),
        with_bar(5),
        cx.label(cx.word("ctx", "上下文")).and(&figure),
    ])
}

pub fn quota(cx: &Context, window: Window) -> Option<Forms> {
    let Quota { gauge, spent } = &cx.scene.quotas[window.usual_index()?];
    let (short, long) = match window {
        Window::FIVE_HOUR => (cx.word("5h", "5小时"), cx.word("Session:", "会话:")),
        _ => (cx.word("7d", "7天"), cx.word("Week:", "本周:")),
    };
    let (short, long) = (cx.label(short), cx.label(long));
    let spent = spent.as_ref().filter(|spent| spent.output_tokens > 0);
    let spent = spent.filter(|_| gauge.is_none() || cx.settings.has_quota_tokens());
    let limit = gauge.as_ref().and_then(|gauge| gauge.estimated_of);
    let (tokens, cost) = spent.map(|spent| spending(cx, spent, limit)).unwrap_or_default();
    let Some(gauge) = gauge else {
        spent?;
        let label = if cx.is_classic() { long } else { short.clone() };
        return Some(vec![label.and(&tokens).and(&cost), short.and(&tokens)]);
    };

    let mark = if limit.is_some() { "~" } else { "" };
    let figure = Text::new(level(cx, gauge.percent), format!("{mark}{}", percent(gauge.percent)));
    let (full, outlook) = outlook(cx, gauge);
    let bare = short.and(&figure);
    let mut forms = if cx.is_classic() {
        let body = long.and(&tokens).and(&figure);
        let priced = body.clone().joined(&cx.separator(), &cost);
        vec![priced.clone().and(&full), priced, body]
    } else {
        let barred = bare.clone().and(&bar(cx, gauge.percent, 5)).and(&outlook);
        let spent = tokens.and(&cost);
        let dot = cx.label(cx.glyph(" · ", ", "));
        let timed = bare.clone().and(&outlook);
        vec![barred.clone().joined(&dot, &spent), barred, timed]
    };
    forms.extend(gauge.full_at.map(|_| bare.clone().and(&full)));
    forms.push(bare);
    Some(forms)
}

/// Unlike the quotas it shows what is left, as the card does.
pub fn budget(cx: &Context) -> Option<Forms> {
    let left = cx.scene.budget?.floor();
    let figure = Text::new(level(cx, 100.0 - left), percent(left));
    let (you, rest) = (cx.label(cx.word("you", "剩余精力")), cx.label(cx.word("left", "")));
    Some(vec![you.and(&figure).and(&rest)])
}

/// The forecast alone, and with the reset time.
fn outlook(cx: &Context, gauge: &Gauge) -> (Text, Text) {
    let is_relative = cx.settings.time_format == TimeFormat::Relative;
    let phrase = |at: Millis, [at_time, in_time, chinese]: [&str; 3]| {
        let time = if is_relative { cx.span(at - cx.scene.now) } else { clock(cx, at) };
        let (english, joint) = if is_relative { (in_time, "后") } else { (at_time, " ") };
        cx.word(format!("{english} {time}"), format!("{time}{joint}{chinese}"))
    };
    let full = gauge.full_at.map(|at| phrase(at, ["full at", "full in", "用尽"]));
    let full = Text::new(cx.colors().warn.0, full.unwrap_or_default());
    let reset = cx.label(phrase(gauge.resets_at, ["resets", "resets in", "重置"]));
    (full.clone(), full.joined(&cx.label(", "), &reset))
}

/// A time within a week, with its day unless it is near.
fn clock(cx: &Context, at: Millis) -> String {
    const CHINESE_DAYS: [&str; 7] = ["一", "二", "三", "四", "五", "六", "日"];
    let (zone, now) = (cx.scene.zone, cx.scene.now);
    let time = zone.time(at);
    let day = match (at - now, cx.settings.language) {
        (ahead, _) if ahead < 12 * HOUR || time.date() == zone.date(now) => String::new(),
        (ahead, Language::English) if ahead < 6 * DAY => format!("{} ", time.weekday()),
        (ahead, Language::Chinese) if ahead < 6 * DAY => {
            format!("周{} ", CHINESE_DAYS[time.weekday() as usize])
        }
        _ => time.format(cx.word("%b %-d ", "%-m月%-d日 ")).to_string(),
    };
    let ((is_pm, hour), minute) = (time.hour12(), time.minute());
    if cx.settings.time_format != TimeFormat::Hours12 {
        return format!("{day}{:02}:{minute:02}", time.hour());
    }
    let (english, chinese) = if is_pm { ("pm", "下午") } else { ("am", "上午") };
    cx.word(
        format!("{day}{hour}:{minute:02}{english}"),
        format!("{day}{chinese}{hour}:{minute:02}"),
    )
}

/// The output tokens, and what they and the rest cost at the API's prices.
fn spending(cx: &Context, spent: &Spent, limit: Option<u64>) -> (Text, Text) {
    let limit = limit.map(|limit| format!("/{}", compact(limit as i64))).unwrap_or_default();
    let unit = if cx.is_classic() { "" } else { cx.word(" out", " 输出") };
    let tokens =
        Text::new(PLAIN, compact(spent.output_tokens) + &limit).then(cx.colors().label.0, unit);
    let cost = spent.dollars.map(|amount| {
        let figure = match amount {
            ..10.0 => dollars(amount),
            _ => format!("${}", compact(amount.round() as i64)),
        };
        let label = if cx.is_classic() { cx.word("API cost ", "API 费用 ") } else { "" };
        let more = if spent.has_unpriced_calls { "+" } else { "" };
        cx.label(label).then(PLAIN, format!("~{figure}{more}"))
    });
    (tokens, cost.unwrap_or_default())
}

pub fn cost(cx: &Context) -> Option<Forms> {
    let amount = dollars(cx.scene.report.dollars.filter(|&amount| amount > 0.0)?);
    let figure = if cx.scene.subscribes {
        Text::new(PLAIN, format!("~{amount}")).and(&cx.label(cx.word("est", "估算")))
    } else {
        Text::new(PLAIN, amount)
    };
    let label = if cx.is_classic() { cx.word("Cost:", "费用:") } else { "" };
    Some(vec![cx.label(label).and(&figure), figure])
}

pub fn cache(cx: &Context) -> Option<Forms> {
    let (style, state) = match cx.scene.report.cache_expires_at? - cx.scene.now {
        ..=0 => (cx.colors().label.0, cx.word("cold", "已过期").to_owned()),
        left @ 1..60_000 => (cx.colors().warn.0, cx.span(left)),
        left => (cx.colors().good.0, cx.span(left)),
    };
    Some(vec![cx.label(cx.word("cache ", "缓存 ")).then(style, state)])
}

fn is_high(cx: &Context, used: f64) -> bool {
    used >= cx.settings.warn_at.0.min(cx.settings.danger_at.0).into()
}

fn level(cx: &Context, used: f64) -> Style {
    match used {
        used if used >= cx.settings.danger_at.0.into() => cx.colors().danger.0,
        used if is_high(cx, used) => cx.colors().warn.0,
        _ => cx.colors().good.0,
    }
}

/// Empty if the settings call for no bar at this level.
fn bar(cx: &Context, used: f64, cells: usize) -> Text {
    if !cx.settings.has_bars() && !is_high(cx, used) {
        return Text::default();
    }
    let filled = ((used / 100.0 * cells as f64).round() as usize).min(cells);
    Text::new(level(cx, used), cx.glyph("▓", "#").repeat(filled))
        .then(cx.colors().label.0, cx.glyph("░", "-").repeat(cells - filled))
}
