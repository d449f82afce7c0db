//! Computes the cap and the points spent from each agent's prompts.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};

use super::{AgentActivity, Basis, Budget, Mood, Share, Survey};
use crate::settings::budget::SpentSource;
use crate::usage::calendar::{self, DAY, HOUR, Zone};
use crate::usage::call::Millis;
use crate::usage::ledger::{Debit, Typed};

/// The same for the cap and for a prompt with no score, so that a day as busy as the busiest ends at 0%.
const POINTS_A_PROMPT: f64 = 2.0;
const DAYS_BEFORE: Days = Days::new(7);

/// Today and the seven whole days before it.
#[derive(Clone, Copy)]
pub struct Week {
    pub zone: Zone,
    pub now: Millis,
}

impl Week {
    pub fn today(self) -> NaiveDate {
        self.zone.date(self.now)
    }

    pub fn days(self) -> impl Iterator<Item = NaiveDate> {
        (self.today() - DAYS_BEFORE).iter_days().take_while(move |&day| day <= self.today())
    }

    /// A time before the week's first day, whatever the zone.
    pub fn earliest(self) -> Millis {
        self.now - 9 * DAY
    }
}

impl AgentActivity {
    /// Adds the `prompts` and `debits` that belong to this agent.
    pub(super) fn add(&mut self, prompts: &[Typed], debits: &[Debit], week: Week) {
        let today = week.today();
        let mut imported_until = Millis::MIN;
        for debit in
            debits.iter().filter(|it| it.agent == self.name && day_of(it, week.zone) == today)
        {
            *self.charged.get_or_insert(0.0) += debit.points;
            imported_until = imported_until.max(debit.until);
        }
        for prompt in prompts.iter().filter(|it| it.agent == self.name) {
            let day = week.zone.date(prompt.at);
            *self.prompts.entry(day).or_default() += 1;
            // headroom has charged the earlier ones already, under ids that we cannot match.
            if let Some(points) =
                prompt.points.filter(|_| day == today && prompt.at > imported_until)
            {
                *self.charged.get_or_insert(0.0) += points;
            }
        }
    }

    pub(super) fn add_recovered(&mut self, times: &[Millis], week: Week) {
        for day in times.iter().map(|at| week.zone.date(*at)) {
            *self.prompts.entry(day).or_default() += 1;
            self.recovered_today += u64::from(day == week.today());
            self.is_found = true;
        }
    }

    pub fn prompts_on(&self, day: NaiveDate) -> u64 {
        self.prompts.get(&day).copied().unwrap_or(0)
    }
}

/// headroom's days turn at UTC+8, so west of there its last one can have tomorrow's date.
fn day_of(debit: &Debit, zone: Zone) -> NaiveDate {
    let its_last_day = calendar::instant(debit.until + 8 * HOUR).date_naive();
    if debit.day == its_last_day { debit.day.min(zone.date(debit.until)) } else { debit.day }
}

impl Survey {
    pub fn budget(&self) -> Budget {
        let (week, today) = (self.week, self.week.today());
        let total = |day| {
            self.agents.iter().map(|agent| agent.prompts_on(day)).fold(0, u64::saturating_add)
        };
        let days: BTreeMap<_, _> =
            week.days().filter(|&day| day < today).map(|day| (total(day), day)).collect();
        let busiest = days.into_iter().next_back().filter(|&(prompts, _)| prompts > 0);
        let cap = POINTS_A_PROMPT * busiest.map_or(1, |(prompts, _)| prompts) as f64;

        let is_in_use = |agent: &&AgentActivity| {
            agent.is_found
                || agent.problem.is_some()
                || agent.charged.is_some()
                || !agent.prompts.is_empty()
        };
        let in_use = self.agents.iter().filter(is_in_use);
        let agents: Vec<_> = in_use.map(|agent| share(agent, self.source, today)).collect();
        let spent = hundredths(agents.iter().fold(0.0, |sum, share| sum + share.spent));
        let percent_left = hundredths((100.0 * (cap - spent) / cap).max(0.0));
        Budget {
            cap,
            spent,
            percent_left,
            mood: match percent_left {
                70.0.. => Mood::Fresh,
                30.0.. => Mood::Tired,
                _ => Mood::Drained,
            },
            day: today,
            timezone: week.zone.name(),
            resets_at: week.zone.next_midnight(week.now),
            busiest_day: busiest.map(|(_, day)| day),
            agents,
            problems: self.problems.clone(),
        }
    }
}

fn share(agent: &AgentActivity, source: SpentSource, today: NaiveDate) -> Share {
    let prompts_today = agent.prompts_on(today);
    let (source, spent) = match (source, agent.charged) {
        (SpentSource::Ledger, charged) => (Basis::Ledger, charged.unwrap_or(0.0)),
        (SpentSource::Auto, Some(charged)) => {
            (Basis::Ledger, charged + POINTS_A_PROMPT * agent.recovered_today as f64)
        }
        _ => (Basis::Counts, POINTS_A_PROMPT * prompts_today as f64),
    };
    Share {
        name: agent.name.clone(),
        label: agent.label.clone(),
        prompts_today,
        spent: hundredths(spent),
        source,
        problem: agent.problem.clone(),
    }
}

pub fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use proptest::prelude::*;

    use super::*;
    use crate::settings::NamedZone;

    const NEW_YORK: NamedZone = NamedZone::NEW_YORK;

    fn at(time: &str) -> Millis {
        DateTime::parse_from_rfc3339(time).unwrap().timestamp_millis()
    }

    fn typed(agent: &str, time: &str, points: Option<f64>) -> Typed {
        Typed { agent: agent.into(), at: at(time), points }
    }

    fn budget(
        zone: NamedZone,
        now: &str,
        source: SpentSource,
        prompts: &[Typed],
        debits: &[Debit],
    ) -> Budget {
        let week = Week { zone: Zone::Named(zone), now: at(now) };
        let mut agents = ["a", "b"].map(|name| AgentActivity::named(name, name));
        agents.iter_mut().for_each(|agent| agent.add(prompts, debits, week));
        Survey { week, source, agents: agents.into(), problems: Vec::new() }.budget()
    }

    fn figures(budget: &Budget) -> (f64, f64, f64) {
        (budget.cap, budget.spent, budget.percent_left)
    }

    #[test]
    fn the_cap_is_twice_the_busiest_of_seven_whole_days_over_all_agents() {
        let mut prompts = vec![];
        for (agent, time, count) in [
            ("a", "2026-06-02T23:59:59Z", 9),
            ("a", "2026-06-03T00:00:00Z", 2),
            ("b", "2026-06-03T12:00:00Z", 3),
            ("a", "2026-06-09T23:59:59Z", 4),
            ("b", "2026-06-10T00:00:00Z", 6),
        ] {
            prompts.extend((0..count).map(|_| typed(agent, time, None)));
        }
        let on = |now| figures(&budget(NamedZone::UTC, now, SpentSource::Auto, &prompts, &[]));
        assert_eq!(on("2026-06-09T23:59:59Z"), (18.0, 8.0, 55.56));
        assert_eq!(on("2026-06-10T00:00:00Z"), (10.0, 12.0, 0.0));
        assert_eq!(on("2026-06-11T00:00:00Z"), (12.0, 0.0, 100.0));
        assert_eq!(on("2026-06-18T00:00:00Z"), (2.0, 0.0, 100.0));
    }

    #[test]
    fn each_source_gives_its_own_spend_and_auto_decides_for_each_agent() {
        let mut prompts: Vec<_> =
            (0..10).map(|_| typed("a", "2026-06-09T10:00:00-04:00", Some(9.0))).collect();
        prompts.extend([
            typed("b", "2026-06-09T23:59:59-04:00", Some(9.0)),
            typed("a", "2026-06-10T00:00:00-04:00", Some(1.5)),
            typed("a", "2026-06-10T00:10:00-04:00", None),
            typed("b", "2026-06-10T00:20:00-04:00", None),
            typed("b", "2026-06-10T00:30:00-04:00", None),
        ]);
        for (source, spent, left, mood) in [
            (SpentSource::Ledger, 1.5, 93.18, Mood::Fresh),
            (SpentSource::Auto, 5.5, 75.0, Mood::Fresh),
            (SpentSource::Counts, 8.0, 63.64, Mood::Tired),
        ] {
            let budget = budget(NEW_YORK, "2026-06-10T01:00:00-04:00", source, &prompts, &[]);
            assert_eq!((figures(&budget), budget.mood), ((22.0, spent, left), mood));
        }
    }

    #[test]
    fn a_day_of_25_or_23_hours_is_one_day() {
        let long =
            ["2026-11-01T00:00:00-04:00", "2026-11-01T01:30:00-05:00", "2026-11-01T23:59:59-05:00"];
        let short =
            ["2026-03-07T23:59:59-05:00", "2026-03-08T23:59:59-04:00", "2026-03-09T00:00:00-04:00"];
        for (times, now, expected, resets_at) in [
            (long, "2026-11-01T23:59:59-05:00", (2.0, 6.0, 0.0), "2026-11-02T05:00:00.000Z"),
            (long, "2026-11-02T00:00:00-05:00", (6.0, 0.0, 100.0), "2026-11-03T05:00:00.000Z"),
            (long, "2026-11-08T23:59:59-05:00", (6.0, 0.0, 100.0), "2026-11-09T05:00:00.000Z"),
            (short, "2026-03-08T00:00:00-05:00", (2.0, 2.0, 0.0), "2026-03-09T04:00:00.000Z"),
            (short, "2026-03-09T00:00:00-04:00", (2.0, 2.0, 0.0), "2026-03-10T04:00:00.000Z"),
        ] {
            let prompts = times.map(|time| typed("a", time, None));
            let budget = budget(NEW_YORK, now, SpentSource::Counts, &prompts, &[]);
            assert_eq!((figures(&budget), budget.resets_at), (expected, at(resets_at)), "{now}");
        }
    }

    #[test]
    fn a_day_whose_midnight_is_skipped_begins_at_one() {
        let budget = budget(
            "America/Santiago".parse().unwrap(),
            "2026-09-05T12:00:00-04:00",
            SpentSource::Auto,
            &[],
            &[],
        );
        assert_eq!(budget.resets_at, at("2026-09-06T01:00:00-03:00"));
    }

    #[test]
    fn the_moods_begin_at_70_and_30() {
        for (points, mood) in
            [(0.6, Mood::Fresh), (0.61, Mood::Tired), (1.4, Mood::Tired), (1.41, Mood::Drained)]
        {
            let now = "2026-06-10T12:00:00Z";
            assert_eq!(
                budget(
                    NamedZone::UTC,
                    now,
                    SpentSource::Auto,
                    &[typed("a", now, Some(points))],
                    &[]
                )
                .mood,
                mood
            );
        }
    }

    #[test]
    fn what_headroom_charged_this_evening_counts_today_and_once() {
        let until = at("2026-06-10T20:00:00-04:00");
        let debit = |day: &str, points| Debit {
            event: String::new(),
            day: day.parse().unwrap(),
            agent: "a".into(),
            points,
            until,
        };
        let debits =
            [debit("2026-06-09", 7.0), debit("2026-06-10", 0.25), debit("2026-06-11", 0.5)];
        let prompts = ["19:59", "20:01"]
            .map(|time| typed("a", &format!("2026-06-10T{time}:00-04:00"), Some(1.0)));
        let spent = |now| budget(NEW_YORK, now, SpentSource::Auto, &prompts, &debits).spent;
        assert_eq!(
            (spent("2026-06-10T21:00:00-04:00"), spent("2026-06-11T09:00:00-04:00")),
            (1.75, 0.0)
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_day_turns_exactly_at_the_reset(zone in prop::sample::select(tzdb_data::TZ_NAMES), now in 1_770_000_000_000..1_810_000_000_000i64) {
            let zone = Zone::Named(zone.parse().unwrap());
            let reset = zone.next_midnight(now);
            prop_assert_eq!(zone.date(reset - 1), zone.date(now));
            prop_assert_eq!(zone.date(reset).pred_opt(), Some(zone.date(now)));
        }
    }
}
