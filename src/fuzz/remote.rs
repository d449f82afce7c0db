//! What a host sends, on its way to all that the follower shows.

use std::collections::BTreeMap;

use chrono::Utc;
use serde_json::json;

use super::assert_plain;
use crate::domain::{HostId, Rules};
use crate::hosts::remote::{Mirror, add_items};
use crate::hosts::{self, Snapshots, Views};
use crate::notifications::preview::Preview;
use crate::settings::Settings;

#[test]
fn fuzz_a_hosts_messages() {
    let session = json!({
        "number": 1, "pid": 7, "started": 9, "thread": "t", "agent": "claude", "session_id": "s",
        "name": "api", "label": "api", "title": "Fix", "branch": "main", "cwd": "/home/dev/api",
        "pane": ["tmux", "%0"], "place": "main:0", "state": "needs_input", "since": 5,
        "detail": "permission: Bash", "note": "n", "limited_until": 6, "follower_alerts": true,
        "transitions": [[5, "working", "needs_input"]],
        "logins": [{"id": 3, "started": 4, "client_port": 22, "is_in_front": true}],
    });
    let item = json!({
        "session": 1, "id": "0123456789ab", "kind": "question", "tool": "Ask", "text": "Which?",
        "questions": [{"text": "Which?", "options": ["a"], "allows_several": false}],
        "answerable": true, "cut": false,
    });
    let (session, item) = (json!({"session": session}), json!({"item": item}));
    let sample =
        format!("{{\"now\":8}}\n{session}\n{item}\n\"synced\"\n{session}\n{{\"ended\":2}}");
    let mut items_shown = 0;
    super::text(&[sample], |lines| {
        let (host, now) = (HostId::named("box").unwrap(), Utc::now());
        let mut mirror = Mirror::new(host, now);
        let hello: serde_json::Value =
            lines.lines().next().unwrap_or("").parse().unwrap_or_default();
        mirror.begin(hello["now"].as_i64().unwrap_or(0), now);
        for message in lines.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            let _ = mirror.take_in(message, 1);
        }
        mirror.check_clock(hello["now"].as_i64().unwrap_or(0), now, now);
        mirror.match_logins(&[]);
        let mut snapshots: Snapshots = BTreeMap::from_iter(mirror.take_updates(now));
        snapshots.values_mut().for_each(|it| drop(it.advance(now, Rules::default(), true)));

        for (target, view) in Views::of(&snapshots, &Settings::default(), "/h".as_ref()).iter() {
            assert!(target.pane().is_none() && view.paint.tty.is_none());
            view.paint.badge.iter().chain(&view.paint.title).for_each(|text| assert_plain(text));
        }
        for session in hosts::list(&snapshots) {
            assert!(session.id.ends_with("@box") && session.name.ends_with("@box"));
            assert!(session.address.as_ref().is_none_or(|pane| !pane.host.is_local()));
            assert_eq!((&session.transcript, &session.config_dir), (&None, &None));
            let shown = json!(session);
            let texts = shown.as_object().unwrap().values().filter_map(|value| value.as_str());
            texts.for_each(assert_plain);
        }
        let (mut items, of_host) = (Vec::new(), mirror.take_items());
        add_items(&mut items, &snapshots, |_| of_host.as_ref());
        for preview in items.iter().filter_map(Preview::of) {
            assert_plain(&preview.text.replace('\n', ""));
            items_shown += 1;
        }
    });
    assert!(items_shown > 0);
}
