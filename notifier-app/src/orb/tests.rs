use anyhow::Result;
use tiny_skia::Pixmap;

use super::controller::{Controller, Desktop, Event, Window};
use super::placement::{Point, Rect, Screen};
use crate::tray::protocol::{Action, Card, Entry, Icon, Menu, Quota, Report, Sign};

const LAPTOP: Screen = screen(Rect::new(0.0, 30.0, 1200.0, 700.0), 1.0, 1.0);
const RETINA: Screen = screen(Rect::new(-1000.0, -200.0, 1000.0, 800.0), 1.0, 2.0);

const fn screen(work_area: Rect, units_per_point: f32, pixels_per_point: f32) -> Screen {
    Screen { work_area, units_per_point, pixels_per_point }
}

#[derive(Default)]
struct FakeDesktop {
    screens: Vec<Screen>,
    windows: [Option<(Rect, Pixmap)>; 2],
    paints: usize,
}

impl Desktop for FakeDesktop {
    fn screens(&self) -> Result<Vec<Screen>> {
        Ok(self.screens.clone())
    }

    fn show(&mut self, window: Window, frame: Rect, picture: &Pixmap) -> Result<()> {
        self.windows[window as usize] = Some((frame, picture.clone()));
        self.paints += 1;
        Ok(())
    }

    fn close_card(&mut self) -> Result<()> {
        self.windows[Window::Card as usize] = None;
        Ok(())
    }
}

impl Controller<FakeDesktop> {
    fn on(screens: &[Screen], menu: Menu) -> Self {
        let mut orb = Self::with_orb(FakeDesktop { screens: screens.into(), ..Default::default() });
        assert_eq!(orb.play([show(menu)]), [Report::Ready { has_panel: true }]);
        orb
    }

    fn play(&mut self, events: impl IntoIterator<Item = Event>) -> Vec<Report> {
        events.into_iter().flat_map(|event| self.handle(event).unwrap()).collect()
    }

    fn frame(&self, window: Window) -> Option<Rect> {
        self.desktop.windows[window as usize].as_ref().map(|(frame, _)| *frame)
    }

    fn orb(&self) -> Rect {
        self.frame(Window::Orb).unwrap()
    }

    fn click(&mut self, at: Point) -> Vec<Report> {
        self.play([Event::Pressed(at), Event::Released(at)])
    }

    /// Returns the middle of the first entry.
    fn open(&mut self) -> Point {
        assert_eq!(self.click(self.orb().middle()), [Report::Opened]);
        let card = self.frame(Window::Card).unwrap();
        [card.middle()[0], card.y + 70.0]
    }
}

fn show(menu: Menu) -> Event {
    Event::Menu(Box::new(menu))
}

fn focus(id: usize) -> Action {
    Action::Focus(id.to_string())
}

fn waiting(ids: impl IntoIterator<Item = usize>) -> Menu {
    let entry = |id| Entry {
        sign: Sign::Done,
        color: [0xe6, 0x7e, 0x22],
        name: "a".into(),
        task: String::new(),
        detail: String::new(),
        waited: String::new(),
        action: Some(focus(id)),
    };
    let card = Card { entries: ids.into_iter().map(entry).collect(), ..Card::default() };
    Menu { card, ..Menu::default() }
}

#[test]
fn only_a_change_that_shows_is_drawn() {
    let mut orb = Controller::on(&[LAPTOP], waiting([1]));
    let middle = orb.orb().middle();
    orb.play([show(waiting([2])), Event::Moved(middle), Event::ScreensChanged, Event::Escape]);
    assert_eq!(orb.desktop.paints, 1);
    let [x, y] = orb.open();
    orb.play([show(waiting([2])), Event::Scrolled(3.0)]);
    assert_eq!(orb.desktop.paints, 2);
    orb.play([Event::Moved([x, y]), Event::Moved([x + 9.0, y])]);
    assert_eq!(orb.desktop.paints, 3);
}

#[test]
fn every_count_kind_and_level_looks_different() {
    let color = [0xe6, 0x7e, 0x22];
    let counted = |count, is_dialog| (Icon::Waiting { color, count, is_dialog }, None);
    let looks = (1..=21).map(|count| counted(count, false));
    let looks = looks.chain([counted(1, true), (Icon::Off, None), (Icon::Calm { color }, None)]);
    let looks = looks.chain([0, 1, 50, 51, 99, 100].map(|it| (Icon::Calm { color }, Some(it))));
    let pixels = |(icon, ring)| {
        let orb = Controller::on(&[LAPTOP], Menu { icon, ring, ..Menu::default() });
        orb.desktop.windows[0].clone().unwrap().1.take()
    };
    assert_eq!(looks.map(pixels).collect::<std::collections::HashSet<_>>().len(), 30);
}

#[test]
fn a_shaky_click_is_a_click_and_a_drag_is_not() {
    let mut orb = Controller::on(&[LAPTOP], waiting([1]));
    let (before, [x, y]) = (orb.orb(), orb.orb().middle());
    let shaky = [Event::Pressed([x, y]), Event::Moved([x + 2.0, y]), Event::Released([x, y + 3.0])];
    assert_eq!((orb.play(shaky), orb.orb()), (vec![Report::Opened], before));
    let there_and_back = [Event::Pressed([x, y]), Event::Moved([5.0, y]), Event::Released([x, y])];
    assert_eq!(orb.play(there_and_back), [Report::Moved([before.x as i32, before.y as i32])]);
    assert_eq!(orb.frame(Window::Card), None);
}

#[test]
fn it_leaves_a_monitor_that_goes_and_returns_with_it() {
    let mut orb = Controller::on(&[LAPTOP, RETINA], Menu { place: Some([-900, 0]), ..waiting([]) });
    for (screens, corner, pixels) in
        [(vec![LAPTOP], [0.0, 30.0], 56), (vec![LAPTOP, RETINA], [-900.0, 0.0], 112)]
    {
        orb.desktop.screens = screens;
        assert_eq!(orb.play([Event::ScreensChanged]), []);
        let (frame, picture) = orb.desktop.windows[0].as_ref().unwrap();
        assert_eq!(
            (*frame, picture.width()),
            (Rect::new(corner[0], corner[1], 56.0, 56.0), pixels)
        );
    }
}

#[test]
fn both_windows_stay_in_the_work_area() {
    let mut random = fastrand::Rng::with_seed(20);
    let quota = Quota {
        account: Some("a".into()),
        name: String::new(),
        when: String::new(),
        figure: String::new(),
        percent_left: 5,
    };
    for _ in 0..12 {
        let scale = [1.0, 1.25, 1.5][random.usize(..3)];
        let mut length = |range| random.i32(range) as f32;
        let area = Rect::new(length(-900..900), length(0..90), length(300..2000), length(300..900));
        let mut menu = waiting(0..random.usize(..30));
        menu.card.quotas = vec![quota.clone(); random.usize(..7)];
        menu.place = Some([random.i32(-3000..3000), random.i32(-500..1500)]);
        let mut orb = Controller::on(&[screen(area, scale, scale)], menu);
        orb.open();
        let [orb, card] = [Window::Orb, Window::Card].map(|it| orb.frame(it).unwrap());
        for frame in [orb, card] {
            let corners = [[frame.x, frame.y], [frame.right() - 1.0, frame.bottom() - 1.0]];
            assert!(corners.iter().all(|it| area.contains(*it)), "{frame:?} in {area:?}");
        }
        let is_beside = card.right() <= orb.x || card.x >= orb.right();
        assert!(is_beside || area.width < 830.0 * scale, "{card:?} covers {orb:?}");
    }
}

#[test]
fn the_card_leaves_the_trays_icon_free_for_a_second_click() {
    let desktop = FakeDesktop { screens: vec![LAPTOP], ..FakeDesktop::default() };
    let mut tray = Controller::card_alone(desktop);
    for icon in [[1100.0, 10.0], [1100.0, 700.0], [20.0, 50.0], [600.0, 400.0]] {
        assert_eq!(tray.play([show(waiting([1])), Event::IconClicked(icon)]), [Report::Opened]);
        assert!(!tray.frame(Window::Card).unwrap().contains(icon), "{icon:?}");
        tray.play([Event::IconClicked(icon)]);
    }
}

#[test]
fn a_long_list_scrolls_to_its_end_on_any_screen() {
    for screen in [LAPTOP, RETINA] {
        let mut orb = Controller::on(&[screen], waiting(0..20));
        let first = orb.open();
        orb.play([Event::Scrolled(99.0), Event::Scrolled(-1.0)]);
        assert_eq!(orb.click(first), [Report::Chosen(focus(11))]);
        assert_eq!(orb.frame(Window::Card), None);
    }
}

#[test]
fn a_click_never_reaches_a_session_that_moved_in_under_it() {
    let mut orb = Controller::on(&[LAPTOP], waiting([1]));
    let first = orb.open();
    assert_eq!(
        orb.play([Event::Pressed(first), show(waiting([2, 1])), Event::Released(first)]),
        []
    );
    assert_eq!(orb.click(first), [Report::Chosen(focus(2))]);
}

#[test]
fn the_card_opens_once_to_say_why_a_click_failed() {
    let mut orb = Controller::on(&[LAPTOP], waiting([1]));
    let mut failed = waiting([1]);
    failed.card.note = Some("Nobody is attached".into());
    assert_eq!(orb.play([show(failed.clone()), Event::Escape, show(failed)]), [Report::Opened]);
    assert_eq!(orb.frame(Window::Card), None);
}
