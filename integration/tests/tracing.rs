//! One trace for each event.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::Span;
use serde_json::json;

use crate::support::agent::{BLUE, ORANGE};
use crate::support::collector::Collector;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

#[test]
fn an_event_is_one_trace_from_the_hook_to_the_terminal() {
    let (sandbox, collector) = (Sandbox::new(), Collector::start());
    sandbox.configure(&format!("telemetry.endpoint = '{}'", collector.url));
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    let _daemon = sandbox.daemon();
    sandbox.await_iterm2();
    agent.hook_with("UserPromptSubmit", json!({"prompt": "a secret"}));
    iterm.await_tab("A", BLUE);
    agent.hooks("Stop");
    iterm.await_tab("A", ORANGE);

    let requests = || collector.received::<ExportTraceServiceRequest>("/v1/traces");
    let spans = || -> Vec<Span> {
        let scopes = requests()
            .into_iter()
            .flat_map(|request| request.resource_spans)
            .flat_map(|resource| resource.scope_spans);
        scopes.flat_map(|scope| scope.spans).collect()
    };
    wait::until_eq(|| spans().len(), 8);
    let spans = spans();
    let roots: Vec<&Span> = spans.iter().filter(|span| span.parent_span_id.is_empty()).collect();
    assert!(roots.len() == 2 && roots[0].trace_id != roots[1].trace_id);
    for root in roots {
        let child_of = |parent: &&Span| {
            spans.iter().find(|span| {
                span.parent_span_id == parent.span_id && span.trace_id == root.trace_id
            })
        };
        let chain: Vec<&Span> = std::iter::successors(Some(root), child_of).collect();
        assert_eq!(
            chain.iter().map(|span| span.name.as_str()).collect::<Vec<_>>(),
            ["hook", "intake", "session", "paint"]
        );
        assert!(chain.is_sorted_by_key(|span| span.start_time_unix_nano));
    }
    let everything = format!("{:?}", requests());
    assert!(everything.contains("StringValue(\"headsup\")") && !everything.contains("secret"));
}

#[test]
fn a_collector_that_never_answers_holds_up_neither_colours_nor_the_exit() {
    let mut sandbox = Sandbox::new();
    sandbox.configure("telemetry.enabled = true");
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    sandbox.env.insert(
        "OTEL_EXPORTER_OTLP_ENDPOINT",
        format!("http://{}", silent.local_addr().unwrap()).into(),
    );
    sandbox.env.extend([
        ("OTEL_BSP_SCHEDULE_DELAY", "1".into()),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "600000".into()),
    ]);
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    let mut daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    let _stuck = silent.accept().unwrap();
    agent.hooks("Stop");
    iterm.await_tab("A", ORANGE);
    daemon.signal(libc::SIGTERM);
    assert!(wait::until_some("the exit", || daemon.0.try_wait().unwrap()).success());
}
