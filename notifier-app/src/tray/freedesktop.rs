//! `org.kde.StatusNotifierItem` and its `com.canonical.dbusmenu`, on the session bus.
//!
//! The ksni crate numbers rows by position, so a click could reach a session that has just moved
//! into the row. Here a row keeps its id.

use std::collections::HashMap;
use std::mem::replace;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use tokio::sync::mpsc;
use zbus::{Connection, MessageStream, ObjectPath, Variant, fdo, interface};

use super::icon;
use super::protocol::{Action, Icon, Menu, Report, Row};
use crate::orb::controller::{Controller, Event};
use crate::orb::desktop::{X11, follow_color_scheme};
use crate::send;

const WATCHER: &str = "org.kde.StatusNotifierWatcher";
const ITEM: &str = "org.kde.StatusNotifierItem";
const ITEM_PATH: &str = "/StatusNotifierItem";
const MENU: &str = "com.canonical.dbusmenu";
const MENU_PATH: &str = "/MenuBar";
const ROOT: i32 = 0;
const DEADLINE: Duration = Duration::from_secs(5);

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<()> {
    let (events, mut queue) = mpsc::unbounded_channel();
    let item = Item { icon: Icon::default(), tooltip: String::new(), events: events.clone() };
    let bus = zbus::connection::Builder::session()
        .serve_at(ITEM_PATH, item)
        .serve_at(MENU_PATH, Rows::default())
        .method_timeout(DEADLINE)
        .build();
    let bus = bus.await.context("there is no desktop session")?;
    let rule = format!(
        "type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='{WATCHER}'"
    );
    let mut panels = MessageStream::for_match_rule(rule.as_str(), &bus, None).await?;
    let (sender, mut menus) = mpsc::unbounded_channel::<Box<Menu>>();
    std::thread::spawn(move || crate::requests().try_for_each(|menu| sender.send(menu)));

    send(&Report::Ready { has_panel: register(&bus).await });
    let mut latest = Box::default();
    // The X server is left alone until the icon is clicked.
    let mut card: Option<Controller<X11>> = None;
    loop {
        tokio::select! {
            menu = menus.recv() => match menu {
                Some(menu) => {
                    show(&bus, &menu).await?;
                    latest = menu.clone();
                    let _ = events.send(Event::Menu(menu));
                }
                None => return Ok(()),
            },
            Some(event) = queue.recv() => {
                if card.is_none() && matches!(event, Event::IconClicked(_)) {
                    card = X11::connect(events.clone()).ok().map(Controller::card_alone);
                    match &mut card {
                        Some(card) => {
                            tokio::spawn(follow_color_scheme(events.clone()));
                            card.handle(Event::Menu(Box::clone(&latest)))?;
                        }
                        None => send(&Report::Chosen(Action::Card)),
                    }
                }
                match card.as_mut().map(|card| card.handle(event)) {
                    Some(Ok(reports)) => reports.iter().for_each(send),
                    _ => card = None,
                }
            }
            // A panel that restarts has forgotten every item.
            change = panels.next() => {
                change.and_then(Result::ok).context("the session bus has gone")?;
                register(&bus).await;
            }
        }
    }
}

async fn register(bus: &Connection) -> bool {
    let (path, method) = ("/StatusNotifierWatcher", "RegisterStatusNotifierItem");
    let name = bus.unique_name().map(|name| name.as_str()).unwrap_or_default();
    bus.call_method(Some(WATCHER), path, Some(WATCHER), method, &name).await.is_ok()
}

async fn show(bus: &Connection, Menu { icon, tooltip, rows, .. }: &Menu) -> Result<()> {
    let server = bus.object_server();
    let everyone = None::<&str>;
    let item = server.interface::<_, Item>(ITEM_PATH).await?;
    let is_new_icon = replace(&mut item.get_mut().await.icon, *icon) != *icon;
    let is_new_tooltip = replace(&mut item.get_mut().await.tooltip, tooltip.clone()) != *tooltip;
    for (is_new, signal) in [(is_new_icon, "NewIcon"), (is_new_tooltip, "NewToolTip")] {
        if is_new {
            bus.emit_signal(everyone, ITEM_PATH, ITEM, signal, &()).await?;
        }
    }
    let shown = server.interface::<_, Rows>(MENU_PATH).await?;
    let revision = shown.get_mut().await.replace(rows.clone());
    Ok(bus.emit_signal(everyone, MENU_PATH, MENU, "LayoutUpdated", &(revision, ROOT)).await?)
}

/// Width, height, and alpha, red, green and blue for each pixel.
type Pixmap = (i32, i32, Vec<u8>);

struct Item {
    icon: Icon,
    tooltip: String,
    events: mpsc::UnboundedSender<Event>,
}

#[interface(name = "org.kde.StatusNotifierItem")]
impl Item {
    fn activate(&self, x: i32, y: i32) {
        let _ = self.events.send(Event::IconClicked([x as f32, y as f32]));
    }

    #[zbus(property)]
    fn category(&self) -> &str {
        "ApplicationStatus"
    }

    #[zbus(property)]
    fn id(&self) -> &str {
        "headsup"
    }

    #[zbus(property)]
    fn title(&self) -> &str {
        "headsup"
    }

    #[zbus(property)]
    fn status(&self) -> &str {
        "Active"
    }

    #[zbus(property)]
    fn icon_name(&self) -> &str {
        ""
    }

    #[zbus(property)]
    fn icon_pixmap(&self) -> Vec<Pixmap> {
        let pixmap = |side: u8| {
            let pixels = icon::pixels(self.icon, side.into()).into_iter();
            (side.into(), side.into(), pixels.flat_map(|[r, g, b, a]| [a, r, g, b]).collect())
        };
        [16, 22, 32, 64].map(pixmap).into()
    }

    #[zbus(property)]
    fn tool_tip(&self) -> (String, Vec<Pixmap>, String, String) {
        (String::new(), Vec::new(), "headsup".into(), self.tooltip.clone())
    }

    /// Whether a left click should open the menu, for want of a display on which to open the card.
    #[zbus(property)]
    fn item_is_menu(&self) -> bool {
        std::env::var_os("DISPLAY").is_none()
    }

    #[zbus(property)]
    fn menu(&self) -> ObjectPath<'_> {
        ObjectPath::from_static_str_unchecked(MENU_PATH)
    }
}

type Properties = HashMap<&'static str, Variant<'static>>;
type Layout = (i32, Properties, Vec<Variant<'static>>);

/// An id never changes its meaning, so a click cannot land on a row that has just moved in.
#[derive(Default)]
struct Rows {
    shown: Vec<(i32, Row)>,
    /// The rows that the last revision removed, which a panel may still be showing.
    replaced: Vec<(i32, Row)>,
    last_id: i32,
    revision: u32,
}

impl Rows {
    /// Returns the new revision.
    fn replace(&mut self, rows: Vec<Row>) -> u32 {
        self.replaced = std::mem::take(&mut self.shown);
        for row in rows {
            let id = match self.replaced.iter().position(|(_, old)| *old == row) {
                Some(index) => self.replaced.remove(index).0,
                None => {
                    self.last_id += 1;
                    self.last_id
                }
            };
            self.shown.push((id, row));
        }
        self.revision += 1;
        self.revision
    }

    fn row(&self, id: i32) -> Option<&Row> {
        self.shown.iter().chain(&self.replaced).find(|(its, _)| *its == id).map(|(_, row)| row)
    }

    /// With no `names`, all of them.
    fn properties(&self, id: i32, names: &[String]) -> fdo::Result<Properties> {
        let mut properties = match self.row(id) {
            None if id == ROOT => Properties::from([("children-display", "submenu".into())]),
            None => return Err(fdo::Error::InvalidArgs(format!("there is no item {id}"))),
            Some(Row::Separator) => Properties::from([("type", "separator".into())]),
            Some(Row::Entry { label, action }) => Properties::from([
                // A single underscore marks an access key.
                ("label", label.replace('_', "__").into()),
                ("enabled", action.is_some().into()),
            ]),
        };
        properties.retain(|name, _| names.is_empty() || names.iter().any(|it| it == name));
        Ok(properties)
    }
}

#[interface(name = "com.canonical.dbusmenu")]
impl Rows {
    fn get_layout(
        &self,
        parent: i32,
        depth: i32,
        names: Vec<String>,
    ) -> fdo::Result<(u32, Layout)> {
        let leaf = |id| fdo::Result::Ok((id, self.properties(id, &names)?, Vec::new()));
        let mut layout: Layout = leaf(parent)?;
        if parent == ROOT && depth != 0 {
            for &(id, _) in &self.shown {
                layout.2.push(leaf(id)?.into());
            }
        }
        Ok((self.revision, layout))
    }

    fn get_group_properties(
        &self,
        mut ids: Vec<i32>,
        names: Vec<String>,
    ) -> Vec<(i32, Properties)> {
        if ids.is_empty() {
            ids.extend(self.shown.iter().map(|(id, _)| id));
        }
        ids.into_iter().filter_map(|id| Some((id, self.properties(id, &names).ok()?))).collect()
    }

    fn get_property(&self, id: i32, name: &str) -> fdo::Result<Variant<'static>> {
        let value = self.properties(id, &[])?.remove(name);
        value.ok_or_else(|| fdo::Error::InvalidArgs(format!("item {id} has no {name}")))
    }

    fn event(&self, id: i32, event: &str, _data: Variant<'_>, _time: u32) {
        match (event, self.row(id)) {
            ("opened", _) => send(&Report::Opened),
            ("clicked", Some(Row::Entry { action: Some(action), .. })) => {
                send(&Report::Chosen(action.clone()));
            }
            _ => {}
        }
    }

    fn event_group(&self, events: Vec<(i32, String, Variant<'_>, u32)>) -> Vec<i32> {
        for (id, event, data, time) in events {
            self.event(id, &event, data, time);
        }
        Vec::new()
    }

    /// Never asks for an update, since any that follows is announced.
    fn about_to_show(&self, _id: i32) -> bool {
        send(&Report::Opened);
        false
    }

    fn about_to_show_group(&self, _ids: Vec<i32>) -> (Vec<i32>, Vec<i32>) {
        self.about_to_show(ROOT);
        Default::default()
    }

    #[zbus(property)]
    fn version(&self) -> u32 {
        3
    }

    #[zbus(property, name = "Status")]
    fn menu_status(&self) -> &str {
        "normal"
    }

    #[zbus(property)]
    fn text_direction(&self) -> &str {
        "ltr"
    }
}
