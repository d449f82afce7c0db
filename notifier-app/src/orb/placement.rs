//! Where the orb and the card go.
//!
//! Places are in the desktop's own units, with y growing downwards: points on macOS, and pixels
//! elsewhere.

pub type Point = [f32; 2];

/// In points, between the card and the orb or the edge of the work area.
const GAP: f32 = 8.0;
/// In points, between the card and a click on the tray's icon.
const ICON_GAP: f32 = 20.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn middle(self) -> Point {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    pub fn contains(self, [x, y]: Point) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    pub fn inset(self, by: f32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2.0 * by, self.height - 2.0 * by)
    }

    fn distance(self, [x, y]: Point) -> f32 {
        let across = (self.x - x).max(x - self.right()).max(0.0);
        across.hypot((self.y - y).max(y - self.bottom()).max(0.0))
    }

    /// Moved as little as it takes, and to whole units.
    fn moved_into(self, area: Self) -> Self {
        let x = self.x.min(area.right() - self.width).max(area.x).round();
        let y = self.y.min(area.bottom() - self.height).max(area.y).round();
        Self { x, y, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Screen {
    /// Without the panels, the Dock or the taskbar.
    pub work_area: Rect,
    pub units_per_point: f32,
    pub pixels_per_point: f32,
}

impl Screen {
    fn room_for_the_card(self) -> Rect {
        self.work_area.inset((GAP * self.units_per_point).round())
    }

    /// The largest width and height of a card, in points.
    pub fn card_limit(self) -> Point {
        let room = self.room_for_the_card();
        [room.width, room.height].map(|length| length / self.units_per_point)
    }

    /// The length of so many pixels. It may be a little over, so that a frame is in whole units.
    pub fn units(self, pixels: u32) -> f32 {
        (pixels as f32 * (self.units_per_point / self.pixels_per_point)).ceil()
    }
}

pub fn nearest(screens: &[Screen], point: Point) -> Option<Screen> {
    let distance = |screen: &Screen| screen.work_area.distance(point);
    screens.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// The frame nearest to `wanted` that is wholly on a screen. `side` is in points.
/// An orb that has never been dragged is at the right of the first screen.
pub fn orb(screens: &[Screen], wanted: Option<Point>, side: f32) -> Option<(Rect, Screen)> {
    let frame = |screen: Screen| {
        let (area, side) = (screen.work_area, (side * screen.units_per_point).round());
        let default = [area.right() - 1.25 * side, area.y + area.height / 4.0];
        let [x, y] = wanted.unwrap_or(default);
        Rect::new(x, y, side, side)
    };
    let distance = |screen: &Screen| screen.work_area.distance(frame(*screen).middle());
    let screen = screens.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    Some((frame(screen).moved_into(screen.work_area), screen))
}

/// On the side of the orb that has more room.
pub fn card_beside(orb: Rect, [width, height]: Point, screen: Screen) -> Rect {
    let (room, gap) = (screen.room_for_the_card(), GAP * screen.units_per_point);
    let is_left = orb.middle()[0] > room.middle()[0];
    let x = if is_left { orb.x - gap - width } else { orb.right() + gap };
    Rect::new(x, orb.y, width, height).moved_into(room)
}

/// Above or below the tray's icon. That can lie inside the work area, as in a panel that hides.
pub fn card_at([x, y]: Point, [width, height]: Point, screen: Screen) -> Rect {
    let (room, gap) = (screen.room_for_the_card(), ICON_GAP * screen.units_per_point);
    let top = if y > room.middle()[1] { y - gap - height } else { y + gap };
    Rect::new(x - width / 2.0, top, width, height).moved_into(room)
}
