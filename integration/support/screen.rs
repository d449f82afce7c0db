//! A real X server, its windows and pixels, and a mouse and keyboard for it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::randr::{ConnectionExt as _, MonitorInfo};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, ImageFormat, InputFocus,
    MapState, PropMode, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::sandbox::{Running, Sandbox};
use super::wait;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub x: i16,
    pub y: i16,
    pub width: i16,
    pub height: i16,
}

impl Frame {
    pub fn middle(self) -> [i16; 2] {
        [self.x + self.width / 2, self.y + self.height / 2]
    }
}

pub struct Screen {
    display: String,
    server: RustConnection,
    root: Window,
    pub xvfb: Running,
}

impl Screen {
    /// An orb ends with its X server, so none outlives a test.
    pub fn start(sandbox: &mut Sandbox, width: u16, height: u16) -> Self {
        let mut xvfb = sandbox.command("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        xvfb.arg(format!("{width}x{height}x24")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut xvfb = Running(xvfb.spawn().expect("Xvfb is missing; run ./test.sh"));
        let number = BufReader::new(xvfb.0.stdout.as_mut().unwrap()).lines().next();
        let display = format!(":{}", number.unwrap().unwrap());
        sandbox.env.insert("DISPLAY", display.clone().into());
        let (server, _) = x11rb::connect(Some(&display)).unwrap();
        Self { display, root: server.setup().roots[0].root, server, xvfb }
    }

    pub fn start_window_manager(&self, sandbox: &Sandbox) -> Running {
        let mut openbox = sandbox.command("openbox");
        let ready = sandbox.scratch("openbox-ready");
        openbox.arg("--startup").arg(format!("touch {}", ready.display()));
        let openbox = openbox.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let openbox = Running(openbox.expect("openbox is missing; run ./test.sh"));
        wait::until("the window manager", || ready.exists());
        openbox
    }

    fn atom(&self, name: &str) -> Atom {
        self.server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    /// The visible windows that have this title and bypass the window manager.
    pub fn frames(&self, title: &str) -> Vec<Frame> {
        let frame = |window: Window| {
            let (name, text) = (AtomEnum::WM_NAME, AtomEnum::STRING);
            let name =
                self.server.get_property(false, window, name, text, 0, 64).ok()?.reply().ok()?;
            let state = self.server.get_window_attributes(window).ok()?.reply().ok()?.map_state;
            let it = self.server.get_geometry(window).ok()?.reply().ok()?;
            let frame =
                Frame { x: it.x, y: it.y, width: it.width as i16, height: it.height as i16 };
            (name.value == title.as_bytes() && state == MapState::VIEWABLE).then_some(frame)
        };
        let tree = self.server.query_tree(self.root).unwrap().reply().unwrap();
        tree.children.into_iter().filter_map(frame).collect()
    }

    #[track_caller]
    pub fn await_frame(&self, title: &str) -> Frame {
        wait::until_some(&format!("the window {title}"), || self.frames(title).pop())
    }

    /// Red, green and blue, row by row, as the screen shows them.
    pub fn pixels(&self, Frame { x, y, width, height }: Frame) -> Vec<[u8; 3]> {
        let (format, [width, height]) =
            (ImageFormat::Z_PIXMAP, [width, height].map(|it| it as u16));
        let image = self.server.get_image(format, self.root, x, y, width, height, u32::MAX);
        let bytes = image.unwrap().reply().unwrap().data;
        bytes.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect()
    }

    /// In hex, at so many pixels from the frame's top left corner.
    pub fn color(&self, frame: Frame, [x, y]: [i16; 2]) -> String {
        let pixel = Frame { x: frame.x + x, y: frame.y + y, width: 1, height: 1 };
        self.pixels(pixel)[0].map(|it| format!("{it:02x}")).concat()
    }

    pub fn xdotool(&self, commands: &str) {
        let mut xdotool = std::process::Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).args(commands.split(' '));
        assert!(xdotool.status().expect("xdotool is missing; run ./test.sh").success());
    }

    pub fn click(&self, [x, y]: [i16; 2]) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    pub fn drag(&self, [x, y]: [i16; 2], [to_x, to_y]: [i16; 2]) {
        let halfway = format!("{} {}", (x + to_x) / 2, (y + to_y) / 2);
        self.xdotool(&format!(
            "mousemove {x} {y} mousedown 1 mousemove {halfway} mousemove {to_x} {to_y} mouseup 1"
        ));
    }

    /// An ordinary window that fills the screen with `color`, and has the keyboard.
    pub fn open_terminal(&self, color: u32) -> Window {
        let (server, screen) = (&self.server, &self.server.setup().roots[0]);
        let id = server.generate_id().unwrap();
        let style = CreateWindowAux::new().background_pixel(color).event_mask(EventMask::KEY_PRESS);
        let [width, height] = [screen.width_in_pixels, screen.height_in_pixels];
        let class = WindowClass::INPUT_OUTPUT;
        server.create_window(0, id, self.root, 0, 0, width, height, 0, class, 0, &style).unwrap();
        server.map_window(id).unwrap();
        wait::until("the terminal to take the keyboard", || {
            server
                .set_input_focus(InputFocus::PARENT, id, x11rb::CURRENT_TIME)
                .unwrap()
                .check()
                .is_ok()
        });
        id
    }

    pub fn focused(&self) -> Window {
        self.server.get_input_focus().unwrap().reply().unwrap().focus
    }

    /// The code of the next key that a terminal gets.
    #[track_caller]
    pub fn next_key(&self) -> u8 {
        wait::until_some("a key", || match self.server.poll_for_event().unwrap() {
            Some(Event::KeyPress(key)) => Some(key.detail),
            _ => None,
        })
    }

    /// As a desktop's settings do it.
    pub fn set_scale(&self, scale: u16) {
        let (name, text) = (AtomEnum::RESOURCE_MANAGER, format!("Xft.dpi:\t{}\n", 96 * scale));
        let (mode, string) = (PropMode::REPLACE, AtomEnum::STRING);
        let set = self.server.change_property8(mode, self.root, name, string, text.as_bytes());
        set.unwrap().check().unwrap();
    }

    /// As a window manager does it, to keep a panel clear.
    pub fn set_work_area(&self, area: [u32; 4]) {
        let (name, numbers) = (self.atom("_NET_WORKAREA"), AtomEnum::CARDINAL);
        let set = self.server.change_property32(PropMode::REPLACE, self.root, name, numbers, &area);
        set.unwrap().check().unwrap();
    }

    /// The primary monitor takes the place of the server's own, which covers the whole screen.
    pub fn plug_in(&self, name: &str, Frame { x, y, width, height }: Frame, primary: bool) {
        let resources = self.server.randr_get_screen_resources(self.root).unwrap().reply().unwrap();
        let monitor = MonitorInfo {
            name: self.atom(name),
            primary,
            automatic: false,
            x,
            y,
            width: width as u16,
            height: height as u16,
            width_in_millimeters: 300,
            height_in_millimeters: 200,
            outputs: if primary { resources.outputs } else { Vec::new() },
        };
        self.server.randr_set_monitor(self.root, monitor).unwrap().check().unwrap();
    }

    pub fn unplug(&self, name: &str) {
        self.server.randr_delete_monitor(self.root, self.atom(name)).unwrap().check().unwrap();
    }
}
