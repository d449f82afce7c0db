//! What the Today view shows: each agent's session since midnight.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use super::shared::Shared;
use super::timeline::{Lane, Phase};
use super::wire;
use crate::usage::calendar::{self, Zone};

pub async fn report(State(shared): State<Arc<Shared>>) -> Json<Value> {
    const QUARTER: i64 = calendar::HOUR / 4;
    let zone = Zone::local();
    let now = calendar::now();
    // Zones differ by quarters of an hour, and a change of the clocks can skip midnight itself.
    let quarters = (0..).map(|count| (now / QUARTER - count) * QUARTER);
    let today = quarters.take_while(|&at| zone.date(at) == zone.date(now)).last().unwrap_or(now);
    let [start, end] = [today, now].map(calendar::instant);

    let mut lanes = shared.inputs.timeline.borrow().lanes();
    lanes.retain(|lane| lane.spans_between(start, end).next().is_some());
    lanes.sort_by_key(|lane| lane.spans.front().map(|span| span.from));
    let describe = |lane: &Arc<Lane>| {
        let mut row = wire::lane_name(lane, &shared.inputs.paths);
        row["spans"] = json!(Vec::from_iter(lane.spans_between(start, end)));
        row["worked"] = lane.total(Phase::Working, start, end).num_seconds().into();
        row["waited"] = lane.total(Phase::Waiting, start, end).num_seconds().into();
        row
    };
    Json(json!({"now": now, "lanes": lanes.iter().map(describe).collect::<Value>()}))
}
