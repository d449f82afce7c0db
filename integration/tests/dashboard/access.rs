//! Switching the dashboard on and off, and what it refuses.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::support::dashboard::Dashboard;
use crate::support::pty::Pty;
use crate::support::sandbox::{HEADSUP, Running, Sandbox};
use crate::support::wait;

const ROUTES: [&str; 20] = [
    "GET /",
    "GET /card",
    "GET /api/budget",
    "GET /page/clips",
    "GET /page/clips/a.mp3",
    "GET /assets/main.js",
    "GET /ws",
    "GET /api/debug/states",
    "GET /api/debug/state/1",
    "POST /api/hook",
    "GET /page/usage",
    "GET /page/timeline",
    "GET /page/debug",
    "GET /page/inbox",
    "POST /page/answer",
    "POST /page/focus",
    "POST /page/rename",
    "POST /page/new-tab",
    "POST /page/dismiss",
    "GET /nowhere",
];

/// Stands in for the program that opens a browser. Returns the file that gets its arguments.
fn opener(sandbox: &Sandbox) -> PathBuf {
    let opened = sandbox.scratch("opened");
    for program in ["open", "xdg-open"] {
        sandbox.stand_in(program, &format!("echo \"$*\" >'{}'", opened.display()));
    }
    opened
}

#[test]
fn every_route_needs_the_token_and_refuses_other_sites() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&Vec::new());
    let (host, token) = (("Host", dashboard.host.as_str()), &dashboard.token);
    let own_origin = format!("http://{}", dashboard.host);
    for route in ROUTES {
        let status = |query: &str, headers: &[_]| {
            dashboard.raw(&format!("{route}{query}"), headers, "").status
        };
        let right = format!("?token={token}");
        for query in ["", "?token=", "?token=wrong", &right[..right.len() - 1]] {
            assert_eq!(status(query, &[host]), 401, "{route}{query}");
        }
        assert_eq!(status("", &[host, ("Authorization", "Bearer wrong")]), 401, "{route}");
        assert_eq!(status(&right, &[("Host", "other.example")]), 403, "{route}");
        for origin in ["http://other.example", "http://127.0.0.1:1", "null"] {
            assert_eq!(status(&right, &[host, ("Origin", origin)]), 403, "{route} from {origin}");
        }
        let through_a_tunnel = [("Host", "localhost:9000"), ("Origin", "http://localhost:9000")];
        for headers in [[host, ("Origin", &own_origin)], through_a_tunnel] {
            assert!(![401, 403].contains(&status(&right, &headers)), "{route}");
        }
    }
    let page = dashboard.send("GET /", "");
    assert!(
        page.head.contains("default-src 'none'") && !page.head.contains("unsafe"),
        "{}",
        page.head
    );
}

#[test]
fn a_bad_query_or_method_is_refused_in_json_too() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&Vec::new());
    for (line, status, why) in [
        ("GET /api/debug/states?max_history=many", 400, "max_history"),
        ("POST /api/budget", 405, "method not allowed"),
    ] {
        let response = dashboard.send(line, "");
        let refusal: serde_json::Value = serde_json::from_str(&response.body).unwrap();
        assert_eq!(response.status, status);
        assert!(refusal["error"].as_str().unwrap().contains(why), "{refusal}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let dashboard = sandbox.dashboard(&Vec::new());
    let oversized = dashboard.send("POST /api/hook", &" ".repeat((256 << 10) + 1));
    assert_eq!(
        (oversized.status, oversized.body.as_str()),
        (413, r#"{"error":"the body is over 256 KiB"}"#)
    );
    assert_eq!(dashboard.send("POST /api/hook", "{").status, 400);
    assert_eq!(
        dashboard.post("/page/rename", json!({"key": "", "name": "x".repeat(101)})).status,
        400
    );

    let _pages: Vec<_> = (0..32).map(|_| dashboard.page(false)).collect();
    let stream = TcpStream::connect(&dashboard.host).unwrap();
    let url = format!("ws://{}/ws?token={}", dashboard.host, dashboard.token);
    let refusal = tokio_tungstenite::tungstenite::client(url, stream).unwrap_err().to_string();
    assert!(refusal.contains("429"), "{refusal}");
}

#[test]
fn it_stays_on_with_one_token_until_it_is_stopped() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    assert_eq!(sandbox.headsup(&["dashboard", "--stop"]), "The dashboard was not on.\n");
    let dashboard = sandbox.dashboard(&Vec::new());
    let mode = sandbox.state("dashboard.json").metadata().unwrap().permissions().mode();
    assert_eq!((mode & 0o777, dashboard.token.len()), (0o600, 32));
    assert!(dashboard.host.starts_with("127.0.0.1:"));

    let opened = opener(&sandbox);
    assert_eq!(sandbox.headsup(&["dashboard"]).trim(), dashboard.url);
    wait::until("a browser", || sandbox.read(&opened).ends_with('\n'));
    assert!(!sandbox.read(&opened).contains(&dashboard.token));
    assert_eq!(sandbox.follow_redirect(&sandbox.read(&opened)), dashboard.url);

    sandbox.drill("dashboard", "panic");
    wait::until_eq(|| sandbox.restarts(), json!({"dashboard": 1}));
    drop(daemon);
    let daemon = sandbox.daemon();
    wait::until("the port to open", || TcpStream::connect(&dashboard.host).is_ok());
    assert_eq!(dashboard.get("/api/debug/states")["daemon"]["pid"], daemon.pid());

    assert_eq!(sandbox.headsup(&["dashboard", "--stop"]), "The dashboard has stopped.\n");
    assert!(TcpStream::connect(&dashboard.host).is_err());
    assert_ne!(sandbox.dashboard(&Vec::new()).token, dashboard.token);
    drop(daemon);
    assert_eq!(sandbox.headsup(&["dashboard", "--stop"]), "The dashboard has stopped.\n");
    assert!(!sandbox.state("dashboard.json").exists() && !sandbox.state("dashboard.html").exists());
}

#[test]
fn a_port_in_use_is_named_with_the_cure() {
    let sandbox = Sandbox::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    sandbox.configure(&format!("dashboard.port = {port}"));
    let message = sandbox.run(&["dashboard", "--no-open"]).failure();
    assert!(
        message.contains(&format!("port {port} is in use")) && message.contains("--port"),
        "{message}"
    );
    assert!(!sandbox.state("dashboard.json").exists());
}

#[test]
fn the_demo_can_show_it() {
    let sandbox = Sandbox::new();
    let opened = opener(&sandbox);
    let pty = Pty::open();
    let mut demo = Running(
        pty.control(sandbox.command(HEADSUP).args(["demo", "--dashboard"])).spawn().unwrap(),
    );
    wait::until("a browser", || sandbox.read(&opened).ends_with('\n'));
    let dashboard = Dashboard::at(&sandbox.follow_redirect(&sandbox.read(&opened)));
    pty.await_text(&dashboard.token);
    dashboard.page(true).next_with("screen", "add rate limiting");
    pty.type_in("q");
    assert!(demo.0.wait().unwrap().success());
    assert!(TcpStream::connect(&dashboard.host).is_err());
}
