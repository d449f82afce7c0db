//! An item in the menu bar.

use std::io;

use anyhow::{Context, Result};
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{AnyObject, ProtocolObject};
use objc2::{DefinedClass, MainThreadMarker, MainThreadOnly, define_class, msg_send, sel};
use objc2_app_kit::{
    NSApplication, NSApplicationActivationPolicy, NSEventMask, NSEventModifierFlags, NSEventType,
    NSImage, NSMenu, NSMenuDelegate, NSMenuItem, NSStatusBar, NSStatusItem,
    NSVariableStatusItemLength,
};
use objc2_foundation::{NSObject, NSObjectProtocol, NSSize, NSString};

use super::icon;
use super::protocol::{Icon, Menu, Report, Row};
use crate::orb::controller::{Controller, Event};
use crate::orb::desktop;
use crate::send;

const ICON_POINTS: usize = 20;

struct Parts {
    item: Retained<NSStatusItem>,
    menu: Retained<NSMenu>,
}

define_class!(
    // SAFETY: NSObject asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[thread_kind = MainThreadOnly]
    #[name = "HeadsupTray"]
    #[ivars = Parts]
    struct Tray;

    unsafe impl NSObjectProtocol for Tray {}

    // SAFETY: the signature is that of the protocol.
    unsafe impl NSMenuDelegate for Tray {
        #[unsafe(method(menuWillOpen:))]
        fn will_open(&self, _menu: &NSMenu) {
            send(&Report::Opened);
        }
    }

    impl Tray {
        #[unsafe(method(takeLine:))]
        fn take_line(&self, line: &NSString) {
            if let Ok(menu) = serde_json::from_str::<Box<Menu>>(&line.to_string()) {
                self.show(&menu);
                desktop::post(Event::Menu(menu));
            }
        }

        #[unsafe(method(iconClicked:))]
        fn icon_clicked(&self, _button: Option<&AnyObject>) {
            let event = NSApplication::sharedApplication(self.mtm()).currentEvent();
            let is_plain = event.is_some_and(|event| {
                event.r#type() == NSEventType::LeftMouseUp
                    && !event.modifierFlags().contains(NSEventModifierFlags::Control)
            });
            if is_plain { desktop::post(Event::IconClicked(desktop::pointer())) } else { self.open_menu() }
        }

        #[unsafe(method(choose:))]
        fn choose(&self, item: &NSMenuItem) {
            if let Some(json) = item.representedObject().and_then(|it| it.downcast::<NSString>().ok())
                && let Ok(action) = serde_json::from_str(&json.to_string())
            {
                send(&Report::Chosen(action));
            }
        }
    }
);

impl Tray {
    /// An item that has a menu sends no action, so it has one only while that is open.
    fn open_menu(&self) {
        let Parts { item, menu } = self.ivars();
        item.setMenu(Some(menu));
        // SAFETY: it needs no sender.
        item.button(self.mtm()).inspect(|button| unsafe { button.performClick(None) });
        item.setMenu(None);
    }

    fn show(&self, Menu { icon, tooltip, rows, .. }: &Menu) {
        let Parts { item, menu } = self.ivars();
        if let Some(button) = item.button(self.mtm()) {
            button.setImage(image(*icon).as_deref());
            button.setToolTip(Some(&NSString::from_str(tooltip)));
        }
        menu.removeAllItems();
        rows.iter().for_each(|row| menu.addItem(&self.item(row)));
    }

    fn item(&self, row: &Row) -> Retained<NSMenuItem> {
        let Row::Entry { label, action } = row else {
            return NSMenuItem::separatorItem(self.mtm());
        };
        let item = NSMenuItem::new(self.mtm());
        item.setTitle(&NSString::from_str(label));
        item.setEnabled(action.is_some());
        let action = serde_json::to_string(action).unwrap_or_default();
        // SAFETY: the tray is never released, and its `choose:` takes an item that holds a string.
        unsafe {
            item.setTarget(Some(self));
            item.setAction(Some(sel!(choose:)));
            item.setRepresentedObject(Some(&NSString::from_str(&action)));
        }
        item
    }
}

fn image(icon: Icon) -> Option<Retained<NSImage>> {
    const SIDE: usize = 2 * ICON_POINTS;
    let premultiplied = |[red, green, blue, alpha]: [u8; 4]| {
        let [red, green, blue] =
            [red, green, blue].map(|it| (u16::from(it) * u16::from(alpha) / 255) as u8);
        [red, green, blue, alpha]
    };
    let pixels: Vec<_> = icon::pixels(icon, SIDE).into_iter().map(premultiplied).collect();
    desktop::image(&pixels, SIDE, NSSize::new(ICON_POINTS as f64, ICON_POINTS as f64))
}

pub fn run() -> Result<()> {
    let main_thread = MainThreadMarker::new().context("not on the main thread")?;
    let app = NSApplication::sharedApplication(main_thread);
    app.setActivationPolicy(NSApplicationActivationPolicy::Accessory);
    let item = NSStatusBar::systemStatusBar().statusItemWithLength(NSVariableStatusItemLength);
    let menu = NSMenu::new(main_thread);
    menu.setAutoenablesItems(false);
    let tray = Tray::alloc(main_thread).set_ivars(Parts { item, menu });
    // SAFETY: `init` is NSObject's.
    let tray: Retained<Tray> = unsafe { msg_send![super(tray), init] };
    tray.ivars().menu.setDelegate(Some(ProtocolObject::from_ref(&*tray)));
    if let Some(button) = tray.ivars().item.button(main_thread) {
        // SAFETY: the tray is never released, and its `iconClicked:` takes the sender.
        unsafe {
            button.setTarget(Some(&tray));
            button.setAction(Some(sel!(iconClicked:)));
        }
        button.sendActionOn(NSEventMask::LeftMouseUp | NSEventMask::RightMouseUp);
    }
    desktop::start(main_thread, Controller::card_alone)?;

    let address = Retained::into_raw(tray).expose_provenance();
    std::thread::spawn(move || {
        let tray = std::ptr::with_exposed_provenance::<AnyObject>(address);
        for line in io::stdin().lines().map_while(Result::ok) {
            // SAFETY: the tray is never released, and any thread may send this message.
            autoreleasepool(|_| unsafe {
                let () = msg_send![tray, performSelectorOnMainThread: sel!(takeLine:),
                    withObject: &*NSString::from_str(&line), waitUntilDone: true];
            });
        }
        std::process::exit(0);
    });
    send(&Report::Ready { has_panel: true });
    app.run();
    Ok(())
}
