//! A made-up session in which every segment has something to say.

use super::repo::{Repo, Status};
use super::scene::{Gauge, LineData, Quota};
use super::shared::Spent;
use crate::agents::vitals::{Activity, Counts, Report, RunningAgent, RunningTool, Tally, Todos};
use crate::usage::calendar::{DAY, HOUR, MINUTE, Zone};
use crate::usage::call::Millis;

pub fn scene(now: Millis, zone: Zone) -> LineData {
    let report = Report {
        dir: Some("/home/you/code/storefront".into()),
        model: Some("Opus 5".into()),
        model_id: Some("claude-opus-5".into()),
        effort: Some("high".into()),
        context_percent: Some(38.0),
        context_tokens: Some(76_000),
        dollars: Some(1.33),
        duration: Some(42 * MINUTE),
        lines_added: 156,
        lines_removed: 23,
        cache_expires_at: Some(now + 4 * MINUTE),
        ..Report::default()
    };
    let quota = |percent, left: Millis, output_tokens, dollars| Quota {
        gauge: Some(Gauge {
            percent,
            resets_at: (now + left) / HOUR * HOUR,
            full_at: None,
            estimated_of: None,
        }),
        spent: Some(Spent {
            ends_at: None,
            output_tokens,
            dollars: Some(dollars),
            has_unpriced_calls: false,
            limit: None,
        }),
    };
    let status =
        Status { name: "main".into(), is_dirty: true, ahead: 2, modified: 3, ..Status::default() };
    LineData {
        email: Some("you@example.com".into()),
        subscribes: true,
        quotas: [quota(57.0, 3 * HOUR, 1_500_000, 77.2), quota(20.0, 3 * DAY, 28_000_000, 4012.0)],
        repo: Some(Repo { status, is_detached: false, worktree: None }),
        activity: activity(now),
        counts: Counts { memories: 2, rules: 4, mcp_servers: 3, hooks: 1 },
        waiting: vec!["api".into(), "web".into()],
        budget: Some(64.0),
        ..LineData::of(report, now, zone)
    }
}

fn activity(now: Millis) -> Activity {
    let tally =
        |counts: &[(&str, u32)]| Tally(counts.iter().map(|&(name, n)| (name.into(), n)).collect());
    Activity {
        running: vec![RunningTool { name: "Edit".into(), target: Some("auth.ts".into()) }],
        tools: tally(&[("Read", 3), ("Grep", 2)]),
        skills: tally(&[("review", 1)]),
        mcp: tally(&[("github", 2)]),
        agents: vec![RunningAgent {
            kind: "Explore".into(),
            model: Some("haiku".into()),
            task: Some("Find the login code".into()),
            since: Some(now - 2 * MINUTE),
        }],
        todos: Some(Todos { current: Some("Fixing the token refresh".into()), done: 2, total: 5 }),
    }
}
