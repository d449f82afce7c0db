//! Dark mode, as the desktop's settings portal reports it.

use std::collections::HashMap;

use anyhow::Result;
use futures_util::StreamExt;
use zbus::{Connection, MessageStream, OwnedVariant};

use super::Events;
use crate::orb::controller::Event;

const PORTAL: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const SETTINGS: &str = "org.freedesktop.portal.Settings";
const APPEARANCE: &str = "org.freedesktop.appearance";
const PREFERS_DARK: u32 = 1;

/// Without a session bus it ends with an error, and the look stays light.
pub async fn follow_color_scheme(events: Events) -> Result<()> {
    let bus = Connection::session().await?;
    let rule = format!("type='signal',interface='{SETTINGS}',arg0='{APPEARANCE}'");
    let mut changes = MessageStream::for_match_rule(rule.as_str(), &bus, None).await?;
    loop {
        if let Ok(is_dark) = is_dark(&bus).await {
            let _ = events.send(Event::SystemIsDark(is_dark));
        }
        if changes.next().await.transpose()?.is_none() {
            return Ok(());
        }
    }
}

async fn is_dark(bus: &Connection) -> Result<bool> {
    let groups = vec![APPEARANCE];
    let reply = bus.call_method(Some(PORTAL), PATH, Some(SETTINGS), "ReadAll", &groups).await?;
    let all: HashMap<String, HashMap<String, OwnedVariant>> = reply.body().deserialize()?;
    let scheme = all.get(APPEARANCE).and_then(|group| group.get("color-scheme"));
    Ok(scheme.is_some_and(|scheme| u32::try_from(scheme).is_ok_and(|it| it == PREFERS_DARK)))
}
