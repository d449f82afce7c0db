//! The orb on Windows: layered tool windows that a click does not activate.

use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Sender};

use anyhow::{Result, ensure};
use tiny_skia::Pixmap;
use windows::core::HSTRING;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, POINT, RECT, SIZE, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{
    AC_SRC_ALPHA, BLENDFUNCTION, CreateBitmap, CreateCompatibleDC, DeleteDC, DeleteObject,
    EnumDisplayMonitors, GetMonitorInfoW, HDC, HMONITOR, MONITORINFO, SelectObject,
};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, GetDpiForMonitor, MDT_EFFECTIVE_DPI,
    SetProcessDpiAwarenessContext,
};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    RegisterHotKey, ReleaseCapture, SetCapture, TME_LEAVE, TRACKMOUSEEVENT, TrackMouseEvent,
    UnregisterHotKey, VK_ESCAPE,
};
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::w;

use super::controller::{Controller, Desktop, Event, Window};
use super::placement::{Point, Rect, Screen};

const DPI_AT_SCALE_1: u32 = 96;
const ESCAPE_ID: i32 = 1;
/// windows-sys has it among the common controls, which are not needed for anything else.
const WM_MOUSELEAVE: u32 = 0x02a3;

/// The queue of events, and the window whose messages wake its reader.
static EVENTS: OnceLock<(Sender<Event>, usize)> = OnceLock::new();

/// Indexed by [`Window`].
pub struct Windows([HWND; 2]);

pub fn run() -> Result<()> {
    serve(Controller::with_orb, |_| Ok(()))
}

/// Runs the message loop. `observe` sees each event before the controller does.
pub fn serve(
    new: fn(Windows) -> Controller<Windows>,
    mut observe: impl FnMut(&Event) -> Result<()>,
) -> Result<()> {
    let windows = create_windows()?;
    let (events, queue) = mpsc::channel();
    EVENTS.get_or_init(|| (events, windows.0[0].expose_provenance()));
    let mut controller = new(windows);
    post_appearance();
    super::read_menus(post);
    let mut message = MSG::default();
    // SAFETY: `message` is valid for both calls.
    while unsafe { GetMessageW(&mut message, null_mut(), 0, 0) } > 0 {
        unsafe { DispatchMessageW(&message) };
        for event in queue.try_iter() {
            observe(&event)?;
            controller.handle(event)?.iter().for_each(crate::send);
        }
    }
    Ok(())
}

/// From any thread. It is queued, since Windows may call back while the controller is at work.
pub fn post(event: Event) {
    if let Some((events, window)) = EVENTS.get() {
        let _ = events.send(event);
        // SAFETY: the window is never destroyed.
        unsafe { PostMessageW(std::ptr::with_exposed_provenance_mut(*window), WM_NULL, 0, 0) };
    }
}

/// Lets the program that a click runs bring the terminal to the front.
pub fn allow_raising() {
    // SAFETY: it takes no pointer.
    unsafe { AllowSetForegroundWindow(ASFW_ANY) };
}

fn post_appearance() {
    let key = r"Software\Microsoft\Windows\CurrentVersion\Themes\Personalize";
    let is_light = windows_registry::CURRENT_USER.open(key);
    post(Event::SystemIsDark(is_light.and_then(|it| it.get_u32("AppsUseLightTheme")) == Ok(0)));
}

fn create_windows() -> Result<Windows> {
    let style = WS_EX_LAYERED | WS_EX_TOPMOST | WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE;
    // SAFETY: each string ends with a NUL and outlives its call.
    let windows = unsafe {
        SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
        let class = WNDCLASSW {
            lpfnWndProc: Some(on_message),
            hInstance: GetModuleHandleW(null()),
            hCursor: LoadCursorW(null_mut(), IDC_ARROW),
            lpszClassName: w!("headsup"),
            ..WNDCLASSW::default()
        };
        RegisterClassW(&class);
        [Window::Orb, Window::Card].map(|window| {
            let (title, name) = (HSTRING::from(window.title()), class.lpszClassName);
            let (parent, menu, program) = (null_mut(), null_mut(), class.hInstance);
            CreateWindowExW(
                style,
                name,
                title.as_ptr(),
                WS_POPUP,
                0,
                0,
                1,
                1,
                parent,
                menu,
                program,
                null(),
            )
        })
    };
    ensure!(!windows.contains(&null_mut()), "there is no desktop session");
    Ok(Windows(windows))
}

/// Where the pointer was when the current message was sent.
fn pointer() -> Point {
    // SAFETY: it takes no argument.
    let both = unsafe { GetMessagePos() };
    [both as i16, (both >> 16) as i16].map(f32::from)
}

unsafe extern "system" fn on_message(window: HWND, kind: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    // SAFETY: Windows passes a window of ours, and the arguments that go with `kind`.
    unsafe {
        match kind {
            WM_MOUSEACTIVATE => return MA_NOACTIVATE as LRESULT,
            WM_LBUTTONDOWN => {
                SetCapture(window);
                post(Event::Pressed(pointer()));
            }
            WM_LBUTTONUP => {
                ReleaseCapture();
                allow_raising();
                post(Event::Released(pointer()));
            }
            WM_MOUSEMOVE => {
                TrackMouseEvent(&mut TRACKMOUSEEVENT {
                    cbSize: size_of::<TRACKMOUSEEVENT>() as u32,
                    dwFlags: TME_LEAVE,
                    hwndTrack: window,
                    dwHoverTime: 0,
                });
                post(Event::Moved(pointer()));
            }
            WM_MOUSELEAVE => post(Event::PointerLeft),
            WM_MOUSEWHEEL => {
                post(Event::Scrolled(-f32::from((w >> 16) as i16) / WHEEL_DELTA as f32))
            }
            WM_HOTKEY => post(Event::Escape),
            WM_DISPLAYCHANGE | WM_DPICHANGED | WM_SETTINGCHANGE => {
                post(Event::ScreensChanged);
                post_appearance();
            }
            _ => return DefWindowProcW(window, kind, w, l),
        }
    }
    0
}

/// `screens` is the address of a `Vec<Screen>`.
unsafe extern "system" fn add_screen(
    monitor: HMONITOR,
    _: HDC,
    _: *mut RECT,
    screens: LPARAM,
) -> i32 {
    let mut info = MONITORINFO { cbSize: size_of::<MONITORINFO>() as u32, ..Default::default() };
    let [mut dpi, mut vertical_dpi] = [DPI_AT_SCALE_1; 2];
    // SAFETY: the out-parameters are valid, and only this call uses the list.
    let screens = unsafe {
        GetMonitorInfoW(monitor, &mut info);
        GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut dpi, &mut vertical_dpi);
        &mut *std::ptr::with_exposed_provenance_mut::<Vec<Screen>>(screens as usize)
    };
    let (RECT { left, top, right, bottom }, scale) =
        (info.rcWork, dpi as f32 / DPI_AT_SCALE_1 as f32);
    let work_area =
        Rect::new(left as f32, top as f32, (right - left) as f32, (bottom - top) as f32);
    let index = if info.dwFlags & MONITORINFOF_PRIMARY == 0 { screens.len() } else { 0 };
    screens.insert(index, Screen { work_area, units_per_point: scale, pixels_per_point: scale });
    true.into()
}

impl Desktop for Windows {
    fn screens(&self) -> Result<Vec<Screen>> {
        let mut screens = Vec::<Screen>::new();
        let address = (&raw mut screens).expose_provenance() as LPARAM;
        // SAFETY: `add_screen` runs only during this call.
        unsafe { EnumDisplayMonitors(null_mut(), null(), Some(add_screen), address) };
        Ok(screens)
    }

    fn show(&mut self, window: Window, frame: Rect, picture: &Pixmap) -> Result<()> {
        let handle = self.0[window as usize];
        let pixels =
            picture.pixels().iter().map(|it| [it.blue(), it.green(), it.red(), it.alpha()]);
        let pixels: Vec<_> = pixels.collect();
        let size = SIZE { cx: picture.width() as i32, cy: picture.height() as i32 };
        let (place, origin) = (POINT { x: frame.x as i32, y: frame.y as i32 }, POINT::default());
        let blend = BLENDFUNCTION {
            SourceConstantAlpha: u8::MAX,
            AlphaFormat: AC_SRC_ALPHA as u8,
            ..BLENDFUNCTION::default()
        };
        // SAFETY: `pixels` has the bitmap's size, and each handle is released once, after its use.
        unsafe {
            if window == Window::Card && IsWindowVisible(handle) == 0 {
                RegisterHotKey(handle, ESCAPE_ID, 0, VK_ESCAPE.into());
            }
            let bitmap = CreateBitmap(size.cx, size.cy, 1, 32, pixels.as_ptr().cast());
            let source = CreateCompatibleDC(null_mut());
            SelectObject(source, bitmap);
            UpdateLayeredWindow(
                handle,
                null_mut(),
                &place,
                &size,
                source,
                &origin,
                0,
                &blend,
                ULW_ALPHA,
            );
            DeleteDC(source);
            DeleteObject(bitmap);
            let flags = SWP_NOMOVE | SWP_NOSIZE | SWP_NOACTIVATE | SWP_SHOWWINDOW;
            SetWindowPos(handle, HWND_TOPMOST, 0, 0, 0, 0, flags);
        }
        Ok(())
    }

    fn close_card(&mut self) -> Result<()> {
        let handle = self.0[Window::Card as usize];
        // SAFETY: the window is never destroyed.
        unsafe {
            UnregisterHotKey(handle, ESCAPE_ID);
            ShowWindow(handle, SW_HIDE);
        }
        Ok(())
    }
}
