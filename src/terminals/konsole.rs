//! Konsole, through D-Bus. A pane's id is the number of its session, and its server's socket is
//! Konsole's name on the bus.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use async_trait::async_trait;

use super::desktop::{self, Foreground};
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, Texts};
use super::tab_names::{NamedTab, TabNamePainter, Tabs};
use super::{Connections, LoadPainter, Paint, Terminal, escapes};
use crate::domain::{PaneId, ServerId};
use crate::platform::process;
use crate::protocol::control::Focused;

const NAME: &str = "konsole";
pub const TERMINAL: &dyn Terminal = &Konsole;
pub const DETECTOR: Detector = Detector {
    sign: Sign::Variable("KONSOLE_DBUS_SESSION"),
    variables: &["KONSOLE_DBUS_SESSION", "KONSOLE_DBUS_SERVICE"],
    pane: |environment| {
        let object = environment.get("KONSOLE_DBUS_SESSION")?;
        let id: u32 = object.strip_prefix("/Sessions/")?.parse().ok()?;
        let server = ServerId::at(environment.get("KONSOLE_DBUS_SERVICE")?);
        Some(PaneId::local(NAME, Some(server), id.to_string()))
    },
};

/// Of a tab's two title formats, the one that applies outside ssh.
const LOCAL_FORMAT: &str = "int32:0";

struct Konsole;

#[async_trait]
impl Terminal for Konsole {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Konsole"
    }

    #[cfg(test)]
    fn summary(&self) -> super::Summary {
        let shows = "A dot in the tab's name; from 24.12, a tab colour";
        super::Summary { shows, goes_to: "The pane", tested: "Run: 22.12.3" }
    }

    fn is_program(&self, name: &str) -> bool {
        [NAME, "yakuake"].contains(&name)
    }

    fn complete(&self, mut pane: PaneId, pid: u32) -> PaneId {
        let app = process::lineage(pid).find(|&it| is_konsole(it));
        pane.server.iter_mut().for_each(|server| server.pid = app);
        pane
    }

    fn has_quit(&self, pane: &PaneId, _: &std::path::Path) -> bool {
        pane.server.as_ref().and_then(|server| server.pid).is_some_and(|pid| !is_konsole(pid))
    }

    fn dialect(&self) -> Option<&'static Dialect> {
        Some(&Dialect { name: NAME, sequences, expires: false })
    }

    fn painter(&self) -> Option<LoadPainter> {
        Some(TabNamePainter::<App>::load)
    }

    async fn focus(
        &self,
        pane: &PaneId,
        inner: Option<(&PaneId, &str)>,
        daemon: &dyn Connections,
    ) -> Result<Focused> {
        let tty = match inner {
            Some((_, tty)) => tty.into(),
            None => daemon.tty_of(pane).await?.context("that pane has closed")?,
        };
        let app = App::new(pane.server.clone().context("that Konsole is not on D-Bus")?);
        // A tab may have left the window that it began in. The others ignore the call.
        let listed = app.call("/Windows", "org.freedesktop.DBus.Introspectable.Introspect", &[]);
        for rest in listed.await?.split("<node name=\"").skip(1) {
            let window = format!("/Windows/{}", rest.split('"').next().unwrap_or_default());
            let method = "org.kde.konsole.Window.setCurrentSession";
            app.call(&window, method, &[&format!("int32:{pane}")]).await?;
        }
        let raised = Foreground::on(&tty)?.raise().await;
        raised.map(|()| Focused::Shown).context("Konsole shows the tab, but stays where it is")
    }
}

fn is_konsole(pid: u32) -> bool {
    process::name(pid).is_some_and(|name| Konsole.is_program(&name))
}

/// Konsole takes no empty colour, but draws no transparent one.
fn sequences(paint: Option<&Paint>, _: Texts<'_>) -> String {
    let color = paint.map_or("00000000".into(), |paint| paint.color.to_string());
    escapes::osc(&format!("34;#{color}"))
}

struct App(ServerId);

impl App {
    async fn call(&self, object: &str, method: &str, arguments: &[&str]) -> Result<String> {
        let pid = self.0.pid.context("that pane is in no window of Konsole's")?;
        desktop::call(pid, [&self.0.socket.to_string_lossy(), object, method], arguments).await
    }

    async fn ask_session(&self, id: &str, method: &str, arguments: &[&str]) -> Result<String> {
        let method = format!("org.kde.konsole.Session.{method}");
        self.call(&format!("/Sessions/{id}"), &method, arguments).await
    }
}

/// What is marked is the title's format, such as `%d : %n`, so the title goes on changing.
#[async_trait]
impl Tabs for App {
    const NAME: &'static str = NAME;
    const FILE: &'static str = "konsole.json";

    fn new(server: ServerId) -> Self {
        Self(server)
    }

    fn is_running(&self) -> bool {
        self.0.pid.is_some_and(is_konsole)
    }

    async fn list(&mut self, ids: &BTreeSet<&str>, _: bool) -> Result<Vec<NamedTab>> {
        let mut tabs = Vec::new();
        for id in ids {
            match self.ask_session(id, "tabTitleFormat", &[LOCAL_FORMAT]).await {
                Err(error) if error.to_string().contains("UnknownObject") => {}
                format => tabs.push(NamedTab::of_one_pane(id, format?)),
            }
        }
        Ok(tabs)
    }

    async fn rename(&mut self, id: &str, name: &str) -> Result<()> {
        let format = format!("string:{name}");
        self.ask_session(id, "setTabTitleFormat", &[LOCAL_FORMAT, &format]).await.map(drop)
    }
}
