//! Metrics, as a collector receives them.

use std::collections::BTreeMap;

use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest as Export;
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::number_data_point::Value;

use crate::support::collector::Collector;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

/// `key=value`, in order of key.
fn labels(attributes: &[KeyValue]) -> Vec<String> {
    let label = |attribute: &KeyValue| match attribute.value.clone()?.value? {
        any_value::Value::StringValue(text) => Some(format!("{}={text}", attribute.key)),
        _ => None,
    };
    let mut labels: Vec<_> = attributes.iter().filter_map(label).collect();
    labels.sort();
    labels
}

/// The last export's values, each under its metric's name and its labels.
fn latest(collector: &Collector) -> BTreeMap<String, f64> {
    let export = collector.received::<Export>("/v1/metrics").pop().unwrap_or_default();
    let scopes = export.resource_metrics.into_iter().flat_map(|resource| resource.scope_metrics);
    let mut values = BTreeMap::new();
    for metric in scopes.flat_map(|scope| scope.metrics) {
        let points = match metric.data.unwrap() {
            Data::Sum(sum) => sum.data_points,
            Data::Gauge(gauge) => gauge.data_points,
            other => panic!("{other:?}"),
        };
        for point in points {
            let value = match point.value.unwrap() {
                Value::AsDouble(value) => value,
                Value::AsInt(value) => value as f64,
            };
            values
                .insert(format!("{} {}", metric.name, labels(&point.attributes).join(" ")), value);
        }
    }
    values
}

#[test]
fn a_collector_gets_tokens_cost_quota_sessions_and_waiting_time() {
    let (mut sandbox, collector) = (Sandbox::new(), Collector::start());
    sandbox.configure(&format!("telemetry.endpoint = '{}'", collector.url));
    sandbox.env.insert("OTEL_METRIC_EXPORT_INTERVAL", "100".into());
    sandbox.env.insert("OTEL_RESOURCE_ATTRIBUTES", "host.name=desk-7".into());
    sandbox.log_in("a@example.com");
    sandbox.spend("s", &[reply("a", &minutes_ago(1), 1_000_000)]);
    sandbox.codex_limits();
    let _daemon = sandbox.daemon();
    sandbox.spend("s", &[reply("b", &minutes_ago(1), 200_000)]);
    sandbox.statusline(&payload("s", 1, 42.5, now() + 3600));
    let agent = sandbox.agent("api", Vec::new());
    agent.hooks("SessionStart UserPromptSubmit Stop");

    let value = |name: &str| latest(&collector).get(name).copied();
    for (name, expected) in [
        ("headsup.tokens agent=claude model=claude-opus-5 type=output", 1_200_000.0),
        ("headsup.cost agent=claude model=claude-opus-5", 30.0),
        ("headsup.quota.used account=~/.claude window=five_hour", 42.5),
        ("headsup.quota.used account=~/.codex window=30_day", 85.0),
        ("headsup.quota.used account=~/.codex window=five_hour:Spark", 96.0),
        ("headsup.sessions state=done", 1.0),
        ("headsup.sessions state=working", 0.0),
    ] {
        wait::until_eq(|| value(name), Some(expected));
    }
    let waited = || value("headsup.waiting.time state=done").unwrap();
    wait::until("a second of waiting", || waited() >= 1.0);
    assert_eq!(value("headsup.waiting.time state=needs_input"), Some(0.0));

    agent.hooks("UserPromptSubmit");
    wait::until_eq(|| value("headsup.sessions state=done"), Some(0.0));
    let exports = || collector.received::<Export>("/v1/metrics");
    let await_export = || {
        let count = exports().len();
        wait::until("another export", || exports().len() > count);
        waited()
    };
    assert_eq!(await_export(), await_export());

    assert!(!format!("{:?}", exports()).contains("example.com"));
    let resource =
        labels(&exports().remove(0).resource_metrics.remove(0).resource.unwrap().attributes);
    assert!(resource.contains(&"host.name=desk-7".into()), "{resource:?}");
    assert!(resource.iter().any(|label| label.starts_with("service.instance.id=")), "{resource:?}");
}
