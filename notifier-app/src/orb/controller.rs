//! What the orb and the card do about each event. It draws only what has changed.

use anyhow::Result;
use tiny_skia::Pixmap;

use super::draw::{self, CardInputs, Fonts, OrbLook, Target};
use super::placement::{self, Point, Rect, Screen};
use crate::tray::protocol::{Action, Menu, Report};

/// In points. A press that strays less than this is a click.
const DRAG_THRESHOLD: f32 = 4.0;

/// Its points are places on the desktop.
pub enum Event {
    Menu(Box<Menu>),
    Pressed(Point),
    Moved(Point),
    Released(Point),
    PointerLeft,
    /// By so many of the card's entries, downwards.
    Scrolled(f32),
    Escape,
    IconClicked(Point),
    ScreensChanged,
    SystemIsDark(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Window {
    Orb,
    Card,
}

impl Window {
    pub fn title(self) -> &'static str {
        match self {
            Self::Orb => "headsup",
            Self::Card => "headsup card",
        }
    }
}

/// A system's windows. They float above all others, and never take the keyboard.
pub trait Desktop {
    /// The main one first.
    fn screens(&self) -> Result<Vec<Screen>>;
    /// Opens the window if need be. Esc is reported only while the card is open.
    fn show(&mut self, window: Window, frame: Rect, picture: &Pixmap) -> Result<()>;
    fn close_card(&mut self) -> Result<()>;
}

enum Press {
    Orb { at: Point, frame: Rect, is_drag: bool },
    Card(Action),
}

#[derive(Default)]
struct OpenCard {
    frame: Rect,
    /// On the desktop.
    targets: Vec<Target>,
    first_entry: f32,
    last_first_entry: usize,
    is_drawn: bool,
}

pub struct Controller<D> {
    pub(super) desktop: D,
    has_orb: bool,
    menu: Option<Menu>,
    screens: Vec<Screen>,
    is_system_dark: bool,
    /// It outlasts a monitor's absence, so the orb goes back when the monitor does.
    dragged_to: Option<Point>,
    orb: Option<(Rect, OrbLook)>,
    card: Option<OpenCard>,
    /// Where the tray's icon was last clicked.
    icon: Option<Point>,
    /// Loaded when the card first opens.
    fonts: Option<Fonts>,
    press: Option<Press>,
    pointer: Option<Point>,
}

impl<D: Desktop> Controller<D> {
    pub fn with_orb(desktop: D) -> Self {
        Self { has_orb: true, ..Self::card_alone(desktop) }
    }

    pub fn card_alone(desktop: D) -> Self {
        Self {
            desktop,
            has_orb: false,
            menu: None,
            screens: Vec::new(),
            is_system_dark: false,
            dragged_to: None,
            orb: None,
            card: None,
            icon: None,
            fonts: None,
            press: None,
            pointer: None,
        }
    }

    /// Returns what headsup must be told.
    pub fn handle(&mut self, event: Event) -> Result<Vec<Report>> {
        let was_open = self.card.is_some();
        let is_first = self.has_orb && self.menu.is_none() && matches!(event, Event::Menu(_));
        let mut reports = Vec::from_iter(self.apply(event));
        if self.screens.is_empty() {
            self.screens = self.desktop.screens()?;
        }
        self.draw_orb()?;
        self.draw_card()?;
        match (was_open, self.card.is_some()) {
            (false, true) => reports.push(Report::Opened),
            (true, false) => self.desktop.close_card()?,
            _ => {}
        }
        reports.extend(is_first.then_some(Report::Ready { has_panel: true }));
        Ok(reports)
    }

    fn apply(&mut self, event: Event) -> Option<Report> {
        match event {
            Event::Menu(menu) => self.take_menu(*menu),
            Event::Pressed(at) => {
                let on_orb = self.orb.filter(|(frame, _)| frame.contains(at));
                let on_orb = on_orb.map(|(frame, _)| Press::Orb { at, frame, is_drag: false });
                self.press = self.action_at(Some(at)).map(Press::Card).or(on_orb);
            }
            Event::Moved(to) => {
                self.drag(to);
                self.point_at(Some(to));
            }
            Event::Released(at) => return self.release(at),
            Event::PointerLeft => self.point_at(None),
            Event::Scrolled(by) => {
                let card = self.card.as_mut()?;
                let before = card.first_entry.round();
                card.first_entry = (card.first_entry + by).clamp(0.0, card.last_first_entry as f32);
                card.is_drawn &= card.first_entry.round() == before;
            }
            Event::Escape => self.card = None,
            Event::IconClicked(at) => {
                self.icon = Some(at);
                self.toggle_card();
            }
            Event::ScreensChanged => {
                self.screens.clear();
                self.redraw_card();
            }
            Event::SystemIsDark(is_dark) => {
                self.is_system_dark = is_dark;
                self.redraw_card();
            }
        }
        None
    }

    fn take_menu(&mut self, new: Menu) {
        if let Some(old) = &self.menu {
            // A choice closes the card, so it has to open again to say why the choice failed.
            let has_new_note = new.card.note.is_some() && new.card.note != old.card.note;
            if has_new_note && (self.has_orb || self.icon.is_some()) {
                self.card.get_or_insert_default();
            }
            if (&old.card, old.is_dark) != (&new.card, new.is_dark) {
                self.redraw_card();
            }
        }
        self.menu = Some(new);
    }

    fn drag(&mut self, [x, y]: Point) {
        let Some(Press::Orb { at, frame, is_drag }) = &mut self.press else { return };
        let [across, down] = [x - at[0], y - at[1]];
        *is_drag |= across.hypot(down) > DRAG_THRESHOLD * frame.width / draw::ORB_SIDE;
        if *is_drag {
            self.dragged_to = Some([frame.x + across, frame.y + down]);
            self.card = None;
        }
    }

    fn release(&mut self, at: Point) -> Option<Report> {
        self.drag(at);
        match self.press.take()? {
            Press::Orb { is_drag: true, .. } => {
                let (frame, _) = placement::orb(&self.screens, self.dragged_to, draw::ORB_SIDE)?;
                self.dragged_to = Some([frame.x, frame.y]);
                Some(Report::Moved([frame.x as i32, frame.y as i32]))
            }
            Press::Orb { .. } => {
                self.toggle_card();
                None
            }
            // Another session may have taken the entry's place since the press.
            Press::Card(action) if self.action_at(Some(at)).as_ref() != Some(&action) => None,
            Press::Card(action) => {
                self.card.take_if(|_| action != Action::StartDaemon);
                Some(Report::Chosen(action))
            }
        }
    }

    fn toggle_card(&mut self) {
        self.card = self.card.is_none().then(OpenCard::default);
        self.pointer = None;
    }

    fn point_at(&mut self, pointer: Option<Point>) {
        if self.action_at(pointer) != self.action_at(self.pointer) {
            self.redraw_card();
        }
        self.pointer = pointer;
    }

    fn action_at(&self, point: Option<Point>) -> Option<Action> {
        let (card, point) = self.card.as_ref().zip(point)?;
        card.targets.iter().find(|it| it.area.contains(point)).map(|it| it.action.clone())
    }

    fn redraw_card(&mut self) {
        self.card.iter_mut().for_each(|card| card.is_drawn = false);
    }

    fn draw_orb(&mut self) -> Result<()> {
        let Some(menu) = self.menu.as_ref().filter(|_| self.has_orb) else { return Ok(()) };
        let wanted = self.dragged_to.or(menu.place.map(|place| place.map(|it| it as f32)));
        let Some((frame, screen)) = placement::orb(&self.screens, wanted, draw::ORB_SIDE) else {
            return Ok(());
        };
        let look = OrbLook {
            icon: menu.icon,
            ring: menu.ring,
            is_dark: menu.is_dark.unwrap_or(self.is_system_dark),
            pixels_per_point: screen.pixels_per_point,
        };
        if self.orb.replace((frame, look)) != Some((frame, look)) {
            self.desktop.show(Window::Orb, frame, &draw::orb(look)?)?;
        }
        Ok(())
    }

    fn draw_card(&mut self) -> Result<()> {
        let orb = self.orb.map(|(frame, _)| frame);
        let anchor = orb.map(Rect::middle).or(self.icon).unwrap_or_default();
        let screen = placement::nearest(&self.screens, anchor);
        let card = self.card.as_mut().filter(|card| !card.is_drawn);
        let (Some(card), Some(menu), Some(screen)) = (card, &self.menu, screen) else {
            return Ok(());
        };
        let units_per_pixel = screen.units_per_point / screen.pixels_per_point;
        let in_pixels =
            |[x, y]: Point| [x - card.frame.x, y - card.frame.y].map(|it| it / units_per_pixel);
        let inputs = CardInputs {
            card: &menu.card,
            is_dark: menu.is_dark.unwrap_or(self.is_system_dark),
            pixels_per_point: screen.pixels_per_point,
            limit: screen.card_limit(),
            first_entry: card.first_entry.round() as usize,
            pointer: self.pointer.filter(|at| card.frame.contains(*at)).map(in_pixels),
        };
        let drawn = draw::card(&inputs, self.fonts.get_or_insert_with(Fonts::load))?;
        let size = [drawn.picture.width(), drawn.picture.height()].map(|it| screen.units(it));
        let frame = match orb {
            Some(orb) => placement::card_beside(orb, size, screen),
            None => placement::card_at(anchor, size, screen),
        };
        let on_desktop = |Target { area, action }| {
            let [x, y, width, height] =
                [area.x, area.y, area.width, area.height].map(|it| it * units_per_pixel);
            Target { area: Rect::new(frame.x + x, frame.y + y, width, height), action }
        };
        *card = OpenCard {
            frame,
            targets: drawn.targets.into_iter().map(on_desktop).collect(),
            first_entry: card.first_entry.min(drawn.last_first_entry as f32),
            last_first_entry: drawn.last_first_entry,
            is_drawn: true,
        };
        self.desktop.show(Window::Card, frame, &drawn.picture)
    }
}
