//! An icon in the taskbar's notification area.

use anyhow::Result;
use tray_icon::menu::{self, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};

use super::icon;
use super::protocol::{Menu, Report, Row};
use crate::orb::controller::{Controller, Event};
use crate::orb::desktop::{allow_raising, post, serve};
use crate::send;

const ICON_PIXELS: u32 = 32;

pub fn run() -> Result<()> {
    TrayIconEvent::set_event_handler(Some(|event| match event {
        TrayIconEvent::Click { button_state: MouseButtonState::Down, .. } => {}
        TrayIconEvent::Click { button: MouseButton::Left, position, .. } => {
            post(Event::IconClicked([position.x as f32, position.y as f32]));
        }
        TrayIconEvent::Click { .. } => send(&Report::Opened),
        _ => {}
    }));
    // An item's id is its action, so a click cannot reach a row that has just moved in.
    MenuEvent::set_event_handler(Some(std::sync::Arc::new(|event: MenuEvent| {
        if let Ok(action) = serde_json::from_str(&event.id.0) {
            allow_raising();
            send(&Report::Chosen(action));
        }
    })));
    let mut tray = None;
    serve(Controller::card_alone, |event| {
        let Event::Menu(menu) = event else { return Ok(()) };
        if tray.is_none() {
            tray = Some(TrayIconBuilder::new().with_menu_on_left_click(false).build()?);
            send(&Report::Ready { has_panel: true });
        }
        tray.iter().try_for_each(|tray| show(tray, menu))
    })
}

fn show(tray: &TrayIcon, Menu { icon, tooltip, rows, .. }: &Menu) -> Result<()> {
    let items = menu::Menu::new();
    for row in rows {
        match row {
            Row::Separator => items.append(&PredefinedMenuItem::separator())?,
            Row::Entry { label, action } => {
                // A single ampersand marks an access key.
                let (id, label) = (serde_json::to_string(action)?, label.replace('&', "&&"));
                items.append(&MenuItem::with_id(id, label, action.is_some(), None))?;
            }
        }
    }
    tray.set_menu(Some(Box::new(items)));
    let pixels = icon::pixels(*icon, ICON_PIXELS as usize).into_flattened();
    // These fail while the taskbar restarts, which must not end the tray.
    let _ = tray.set_icon(Some(tray_icon::Icon::from_rgba(pixels, ICON_PIXELS, ICON_PIXELS)?));
    let _ = tray.set_tooltip(Some(tooltip));
    Ok(())
}
