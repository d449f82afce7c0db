//! Windows that bypass the window manager, so that none gives them the keyboard, a frame or a tile.

use std::sync::Arc;

use anyhow::{Context, Result};
use tiny_skia::{Pixmap, PremultipliedColorU8};
use x11rb::connection::Connection;
use x11rb::properties::WmHints;
use x11rb::protocol::randr::{ConnectionExt as _, NotifyMask};
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    self, AtomEnum, ChangeWindowAttributesAux, ClipOrdering, ColormapAlloc, ConfigureWindowAux,
    ConnectionExt as _, CreateGCAux, CreateWindowAux, EventMask, GcontextWrapper, GrabMode,
    ImageFormat, ModMask, PixmapWrapper, PropMode, Rectangle, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::{Atoms, Events, input, screens};
use crate::orb::controller::{Desktop, Event, Window};
use crate::orb::placement::{Rect, Screen};

/// That of a picture with an alpha channel.
const DEPTH: u8 = 32;
const ESCAPE_KEYSYM: u32 = 0xff1b;

pub struct X11 {
    server: Arc<RustConnection>,
    root: xproto::Window,
    atoms: Atoms,
    /// The selection that a running compositor owns.
    compositor: xproto::Atom,
    visual: xproto::Visualid,
    colormap: xproto::Colormap,
    /// These two are indexed by [`Window`].
    ids: [xproto::Window; 2],
    is_open: [bool; 2],
}

impl X11 {
    pub fn connect(events: Events) -> Result<Self> {
        let (server, number) =
            x11rb::connect(None).context("there is no X11 or XWayland display")?;
        let screen = &server.setup().roots[number];
        let root = screen.root;
        let visual = screen.allowed_depths.iter().find(|it| it.depth == DEPTH);
        let visual = visual.and_then(|it| it.visuals.first());
        let visual = visual.context("the X server has no 32-bit colour")?.visual_id;
        let colormap = server.generate_id()?;
        server.create_colormap(ColormapAlloc::NONE, colormap, root, visual)?;
        let changes = EventMask::PROPERTY_CHANGE
            | EventMask::STRUCTURE_NOTIFY
            | EventMask::SUBSTRUCTURE_NOTIFY;
        let changes = ChangeWindowAttributesAux::new().event_mask(changes);
        server.change_window_attributes(root, &changes)?;
        server.randr_select_input(root, NotifyMask::SCREEN_CHANGE)?;
        let atoms = Atoms::new(&server)?.reply()?;
        let compositor = format!("_NET_WM_CM_S{number}");
        let compositor = server.intern_atom(false, compositor.as_bytes())?.reply()?.atom;
        let ids = [server.generate_id()?, server.generate_id()?];

        let server = Arc::new(server);
        let listener = Arc::clone(&server);
        std::thread::spawn(move || {
            let _ = input::listen(&listener, root, ids, &atoms, &events);
            // Asking for the screens is what tells the controller that the server has gone.
            let _ = events.send(Event::ScreensChanged);
        });
        Ok(Self { server, root, atoms, compositor, visual, colormap, ids, is_open: [false; 2] })
    }

    fn create(&self, window: Window) -> Result<()> {
        let (server, atoms, id) = (&self.server, &self.atoms, self.ids[window as usize]);
        let mouse = EventMask::BUTTON_PRESS
            | EventMask::BUTTON_RELEASE
            | EventMask::POINTER_MOTION
            | EventMask::LEAVE_WINDOW;
        let attributes = CreateWindowAux::new()
            .override_redirect(1)
            .event_mask(mouse)
            .colormap(self.colormap)
            .border_pixel(0);
        let class = WindowClass::INPUT_OUTPUT;
        server.create_window(
            DEPTH,
            id,
            self.root,
            0,
            0,
            1,
            1,
            0,
            class,
            self.visual,
            &attributes,
        )?;
        let string = AtomEnum::STRING.into();
        for (name, kind, text) in [
            (AtomEnum::WM_NAME.into(), string, window.title()),
            (atoms._NET_WM_NAME, atoms.UTF8_STRING, window.title()),
            (AtomEnum::WM_CLASS.into(), string, "headsup\0headsup\0"),
        ] {
            server.change_property8(PropMode::REPLACE, id, name, kind, text.as_bytes())?;
        }
        // Compositors and XWayland's hosts read these.
        for (name, kind, value) in [
            (atoms._NET_WM_WINDOW_TYPE, AtomEnum::ATOM, atoms._NET_WM_WINDOW_TYPE_UTILITY),
            (atoms._NET_WM_STATE, AtomEnum::ATOM, atoms._NET_WM_STATE_ABOVE),
            (atoms._NET_WM_PID, AtomEnum::CARDINAL, std::process::id()),
        ] {
            server.change_property32(PropMode::REPLACE, id, name, kind, &[value])?;
        }
        WmHints { input: Some(false), ..WmHints::new() }.set(&**server, id)?;
        Ok(())
    }

    /// With Caps Lock and Num Lock on or off. Every other key still goes to the focused window.
    fn grab_escape(&self) -> Result<()> {
        let setup = self.server.setup();
        let count = setup.max_keycode - setup.min_keycode + 1;
        let map = self.server.get_keyboard_mapping(setup.min_keycode, count)?.reply()?;
        let keys = map.keysyms.chunks(map.keysyms_per_keycode.into());
        for (_, key) in keys.zip(setup.min_keycode..=u8::MAX).filter(|it| it.0[0] == ESCAPE_KEYSYM)
        {
            for locks in [0u16.into(), ModMask::LOCK, ModMask::M2, ModMask::LOCK | ModMask::M2] {
                let mode = GrabMode::ASYNC;
                self.server.grab_key(false, self.root, locks, key, mode, mode)?;
            }
        }
        Ok(())
    }

    /// The picture becomes the window's background, which the server redraws without waking us.
    fn paint(&self, id: xproto::Window, picture: &Pixmap) -> Result<()> {
        let server = &*self.server;
        let (width, height) = (picture.width().try_into()?, picture.height().try_into()?);
        // Without a compositor, a pixel is either shown whole or cut away.
        let blends = server.get_selection_owner(self.compositor)?.reply()?.owner != x11rb::NONE;
        let bytes = |pixel: &PremultipliedColorU8| match pixel.alpha() {
            alpha if blends || alpha == u8::MAX => {
                [pixel.blue(), pixel.green(), pixel.red(), alpha]
            }
            _ => {
                let pixel = pixel.demultiply();
                [pixel.blue(), pixel.green(), pixel.red(), u8::MAX]
            }
        };
        let bytes: Vec<_> = picture.pixels().iter().map(bytes).collect();
        let pixmap = PixmapWrapper::create_pixmap(server, DEPTH, self.root, width, height)?;
        let context = GcontextWrapper::create_gc(server, pixmap.pixmap(), &CreateGCAux::new())?;
        let (format, target, context) =
            (ImageFormat::Z_PIXMAP, pixmap.pixmap(), context.gcontext());
        server.put_image(
            format,
            target,
            context,
            width,
            height,
            0,
            0,
            0,
            DEPTH,
            bytes.as_flattened(),
        )?;
        let background = ChangeWindowAttributesAux::new().background_pixmap(target);
        server.change_window_attributes(id, &background)?;
        let rows = visible_rows(picture, if blends { 1 } else { 128 });
        server.shape_rectangles(SO::SET, SK::BOUNDING, ClipOrdering::UNSORTED, id, 0, 0, &rows)?;
        Ok(())
    }
}

/// The listener keeps the connection open, and with it any grab of Esc.
impl Drop for X11 {
    fn drop(&mut self) {
        let _ = self.close_card();
    }
}

fn visible_rows(picture: &Pixmap, least_alpha: u8) -> Vec<Rectangle> {
    let is_visible = |pixel: &PremultipliedColorU8| pixel.alpha() >= least_alpha;
    let visible = |(row, y): (&[PremultipliedColorU8], i16)| {
        let (first, last) = (row.iter().position(is_visible)?, row.iter().rposition(is_visible)?);
        Some(Rectangle { x: first as i16, y, width: (last + 1 - first) as u16, height: 1 })
    };
    picture.pixels().chunks(picture.width() as usize).zip(0..).filter_map(visible).collect()
}

impl Desktop for X11 {
    fn screens(&self) -> Result<Vec<Screen>> {
        screens::read(&self.server, self.root, &self.atoms)
    }

    fn show(&mut self, window: Window, frame: Rect, picture: &Pixmap) -> Result<()> {
        let id = self.ids[window as usize];
        if !std::mem::replace(&mut self.is_open[window as usize], true) {
            self.create(window)?;
            if window == Window::Card {
                self.grab_escape()?;
            }
        }
        self.paint(id, picture)?;
        let place = ConfigureWindowAux::new().x(frame.x as i32).y(frame.y as i32);
        self.server.configure_window(id, &place.width(picture.width()).height(picture.height()))?;
        self.server.clear_area(false, id, 0, 0, 0, 0)?;
        self.server.map_window(id)?;
        Ok(self.server.sync()?)
    }

    fn close_card(&mut self) -> Result<()> {
        self.is_open[Window::Card as usize] = false;
        self.server.ungrab_key(xproto::Grab::ANY, self.root, ModMask::ANY)?;
        self.server.destroy_window(self.ids[Window::Card as usize])?;
        Ok(self.server.flush()?)
    }
}
