//! Kinds of working day, for judging the forecast. Each gives every minute's spending in a
//! five-hour window, in no particular unit.

use std::ops::RangeInclusive;

use fastrand::Rng;

pub const MINUTES: usize = 300;

pub type Day = fn(&mut Rng) -> Vec<f64>;

/// The kinds on which the forecast's constants were chosen.
pub const TUNED_ON: [(&str, Day); 5] = [
    ("steady", steady),
    ("bursty", bursty),
    ("stop-start", stop_start),
    ("ramp-up", ramp_up),
    ("early finish", early_finish),
];

/// Never tune on these. Once a constant has been chosen by them, write new ones.
pub const HELD_OUT: [(&str, Day); 6] = [
    ("long break", long_break),
    ("drifting", drifting),
    ("four agents", four_agents),
    ("spikes", spikes),
    ("winding down", winding_down),
    ("few long turns", few_long_turns),
];

fn steady(rng: &mut Rng) -> Vec<f64> {
    (0..MINUTES).map(|_| 0.5 + rng.f64()).collect()
}

/// Bursts of 3 to 15 minutes at eight times the rate between them.
fn bursty(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, &[(3..=15, 8.0), (10..=45, 1.0)])
}

/// Work for 20 to 80 minutes, then nothing for 15 to 60.
fn stop_start(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, &[(20..=80, 1.0), (15..=60, 0.0)])
}

/// Light work, and from some time on five times as much, as when more agents are started.
fn ramp_up(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, &[(60..=180, 1.0), (300..=300, 5.0)])
}

/// The day's work ends before the window does.
fn early_finish(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, &[(180..=300, 1.0), (300..=300, 0.0)])
}

/// Steady work around one break of 45 to 90 minutes.
fn long_break(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, &[(40..=200, 1.0), (45..=90, 0.0), (300..=300, 1.0)])
}

/// A rate that wanders, by about half in an hour.
fn drifting(rng: &mut Rng) -> Vec<f64> {
    let (usual, mut rate) = (steady(rng), 1.0);
    let drift = |noise: f64| {
        rate *= (0.2 * (rng.f64() - 0.5)).exp();
        rate * noise
    };
    usual.into_iter().map(drift).collect()
}

/// Four agents, each of which works and waits on its own.
fn four_agents(rng: &mut Rng) -> Vec<f64> {
    let agents = [(); 4].map(|()| in_turns(rng, &[(0..=40, 0.0), (5..=30, 1.0)]));
    (0..MINUTES).map(|minute| agents.iter().map(|agent| agent[minute]).sum()).collect()
}

/// One minute in 25 costs 5 to 30 times the others, as when a long context misses the cache.
fn spikes(rng: &mut Rng) -> Vec<f64> {
    let usual = steady(rng);
    let factor = |rng: &mut Rng| if rng.u8(..25) == 0 { 5.0 + 25.0 * rng.f64() } else { 1.0 };
    usual.into_iter().map(|spent| spent * factor(rng)).collect()
}

/// A rate that falls evenly to between nothing and half of what it was.
fn winding_down(rng: &mut Rng) -> Vec<f64> {
    let fall = (0.5 + 0.5 * rng.f64()) / MINUTES as f64;
    (0..).zip(steady(rng)).map(|(minute, spent)| spent * (1.0 - fall * f64::from(minute))).collect()
}

/// Turns of 4 to 20 minutes, with nothing spent for 10 to 40 between them.
fn few_long_turns(rng: &mut Rng) -> Vec<f64> {
    in_turns(rng, &[(4..=20, 1.0), (10..=40, 0.0)])
}

fn in_turns(rng: &mut Rng, phases: &[(RangeInclusive<usize>, f64)]) -> Vec<f64> {
    let rates = phases.iter().cycle().flat_map(|(len, rate)| vec![*rate; rng.usize(len.clone())]);
    let rates: Vec<f64> = rates.take(MINUTES).collect();
    rates.iter().zip(steady(rng)).map(|(rate, noise)| rate * noise).collect()
}
