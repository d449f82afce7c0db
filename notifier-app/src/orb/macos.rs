//! The orb on macOS: panels that a click does not activate, on every Space.

use std::cell::RefCell;
use std::ptr::NonNull;

use anyhow::{Context, Result};
use block2::RcBlock;
use dispatch2::DispatchQueue;
use global_hotkey::hotkey::{Code, HotKey};
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use objc2::rc::Retained;
use objc2::{AnyThread, MainThreadMarker, MainThreadOnly, define_class, msg_send};
use objc2_app_kit::{
    NSApplication, NSApplicationActivationPolicy,
    NSApplicationDidChangeScreenParametersNotification, NSBackingStoreType, NSBitmapImageRep,
    NSColor, NSColorSpace, NSDeviceRGBColorSpace, NSEvent, NSImage, NSImageView, NSPanel, NSScreen,
    NSStatusWindowLevel, NSTrackingArea, NSTrackingAreaOptions, NSWindowCollectionBehavior,
    NSWindowStyleMask,
};
use objc2_foundation::{NSNotification, NSNotificationCenter, NSPoint, NSRect, NSSize, NSString};
use tiny_skia::Pixmap;

use super::controller::{Controller, Desktop, Event, Window};
use super::placement::{Point, Rect, Screen};

/// A trackpad scrolls in points, and a wheel in lines.
const POINTS_PER_ENTRY: f64 = 40.0;

thread_local! {
    static CONTROLLER: RefCell<Option<Controller<Panels>>> = const { RefCell::new(None) };
}

define_class!(
    // SAFETY: NSImageView asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSImageView))]
    #[thread_kind = MainThreadOnly]
    #[name = "HeadsupPictureView"]
    struct PictureView;

    // SAFETY: the signatures are those of NSView and NSResponder.
    impl PictureView {
        #[unsafe(method(acceptsFirstMouse:))]
        fn accepts_first_mouse(&self, _event: Option<&NSEvent>) -> bool {
            true
        }

        #[unsafe(method(mouseDown:))]
        fn mouse_down(&self, _event: &NSEvent) {
            post(Event::Pressed(pointer()));
        }

        #[unsafe(method(mouseUp:))]
        fn mouse_up(&self, _event: &NSEvent) {
            post(Event::Released(pointer()));
        }

        #[unsafe(method(mouseDragged:))]
        fn mouse_dragged(&self, _event: &NSEvent) {
            post(Event::Moved(pointer()));
        }

        #[unsafe(method(mouseMoved:))]
        fn mouse_moved(&self, _event: &NSEvent) {
            post(Event::Moved(pointer()));
        }

        #[unsafe(method(mouseExited:))]
        fn mouse_exited(&self, _event: &NSEvent) {
            post(Event::PointerLeft);
        }

        #[unsafe(method(scrollWheel:))]
        fn scroll_wheel(&self, event: &NSEvent) {
            let unit = if event.hasPreciseScrollingDeltas() { POINTS_PER_ENTRY } else { 1.0 };
            post(Event::Scrolled((-event.scrollingDeltaY() / unit) as f32));
        }

        #[unsafe(method(viewDidChangeEffectiveAppearance))]
        fn appearance_changed(&self) {
            post_appearance(self.mtm());
        }
    }
);

pub struct Panels {
    main_thread: MainThreadMarker,
    /// Indexed by [`Window`].
    panels: [(Retained<NSPanel>, Retained<PictureView>); 2],
    hot_keys: GlobalHotKeyManager,
}

pub fn run() -> Result<()> {
    let main_thread = MainThreadMarker::new().context("not on the main thread")?;
    let app = NSApplication::sharedApplication(main_thread);
    app.setActivationPolicy(NSApplicationActivationPolicy::Accessory);
    start(main_thread, Controller::with_orb)?;
    super::read_menus(post);
    app.run();
    Ok(())
}

pub fn start(main_thread: MainThreadMarker, new: fn(Panels) -> Controller<Panels>) -> Result<()> {
    let panels = [Window::Orb, Window::Card].map(|window| panel(main_thread, window));
    let hot_keys = GlobalHotKeyManager::new()?;
    CONTROLLER.set(Some(new(Panels { main_thread, panels, hot_keys })));
    GlobalHotKeyEvent::set_event_handler(Some(|key: GlobalHotKeyEvent| {
        if key.state() == HotKeyState::Pressed {
            post(Event::Escape);
        }
    }));
    let changed = RcBlock::new(|_: NonNull<NSNotification>| post(Event::ScreensChanged));
    // SAFETY: the name is a constant of AppKit's, and the block may run on any thread.
    std::mem::forget(unsafe {
        let name = Some(NSApplicationDidChangeScreenParametersNotification);
        NSNotificationCenter::defaultCenter()
            .addObserverForName_object_queue_usingBlock(name, None, None, &changed)
    });
    post_appearance(main_thread);
    Ok(())
}

/// From any thread. It is queued, since AppKit may call back while the controller is at work.
pub fn post(event: Event) {
    DispatchQueue::main().exec_async(move || {
        match CONTROLLER.with_borrow_mut(|it| it.as_mut().map(|it| it.handle(event))) {
            Some(Err(error)) => {
                eprintln!("{error:#}");
                std::process::exit(1);
            }
            reports => reports.into_iter().flatten().flatten().for_each(|it| crate::send(&it)),
        }
    });
}

fn post_appearance(main_thread: MainThreadMarker) {
    let name = NSApplication::sharedApplication(main_thread).effectiveAppearance().name();
    post(Event::SystemIsDark(name.to_string().contains("Dark")));
}

/// AppKit's y grows upwards, so ours is its negative.
pub fn pointer() -> Point {
    let NSPoint { x, y } = NSEvent::mouseLocation();
    [x as f32, -y as f32]
}

fn panel(
    main_thread: MainThreadMarker,
    window: Window,
) -> (Retained<NSPanel>, Retained<PictureView>) {
    use NSTrackingAreaOptions as Tracking;
    use NSWindowCollectionBehavior as Behavior;
    let panel = NSPanel::initWithContentRect_styleMask_backing_defer(
        NSPanel::alloc(main_thread),
        NSRect::ZERO,
        NSWindowStyleMask::Borderless | NSWindowStyleMask::NonactivatingPanel,
        NSBackingStoreType::Buffered,
        true,
    );
    panel.setTitle(&NSString::from_str(window.title()));
    panel.setLevel(NSStatusWindowLevel);
    panel.setCollectionBehavior(
        Behavior::CanJoinAllSpaces | Behavior::FullScreenAuxiliary | Behavior::IgnoresCycle,
    );
    panel.setBecomesKeyOnlyIfNeeded(true);
    panel.setHidesOnDeactivate(false);
    panel.setOpaque(false);
    panel.setBackgroundColor(Some(&NSColor::clearColor()));
    panel.setHasShadow(true);
    let tracking = Tracking::MouseMoved
        | Tracking::MouseEnteredAndExited
        | Tracking::ActiveAlways
        | Tracking::InVisibleRect;
    // SAFETY: `init` is NSView's, and the view owns the area that names it as its owner.
    let view = unsafe {
        let view: Retained<PictureView> = msg_send![PictureView::alloc(main_thread), init];
        view.addTrackingArea(&NSTrackingArea::initWithRect_options_owner_userInfo(
            NSTrackingArea::alloc(),
            NSRect::ZERO,
            tracking,
            Some(&view),
            None,
        ));
        view
    };
    panel.setContentView(Some(&view));
    (panel, view)
}

/// From premultiplied red, green, blue and alpha. `size` is in points.
pub fn image(pixels: &[[u8; 4]], width: usize, size: NSSize) -> Option<Retained<NSImage>> {
    let (bytes, height) = (pixels.as_flattened(), pixels.len() / width);
    assert_eq!(pixels.len(), width * height);
    // SAFETY: given no planes, the bitmap allocates its own, of exactly the length of `bytes`.
    let bitmap = unsafe {
        let bitmap = NSBitmapImageRep::initWithBitmapDataPlanes_pixelsWide_pixelsHigh_bitsPerSample_samplesPerPixel_hasAlpha_isPlanar_colorSpaceName_bytesPerRow_bitsPerPixel(
            NSBitmapImageRep::alloc(), std::ptr::null_mut(), width as isize, height as isize, 8, 4,
            true, false, NSDeviceRGBColorSpace, 4 * width as isize, 32,
        )?;
        bitmap.bitmapData().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        bitmap
    };
    let bitmap = bitmap.bitmapImageRepByRetaggingWithColorSpace(&NSColorSpace::sRGBColorSpace())?;
    bitmap.setSize(size);
    let image = NSImage::initWithSize(NSImage::alloc(), size);
    image.addRepresentation(&bitmap);
    Some(image)
}

fn escape() -> HotKey {
    HotKey::new(None, Code::Escape)
}

impl Desktop for Panels {
    fn screens(&self) -> Result<Vec<Screen>> {
        let screen = |screen: Retained<NSScreen>| {
            let NSRect { origin, size } = screen.visibleFrame();
            let [x, y, width, height] =
                [origin.x, -origin.y - size.height, size.width, size.height].map(|it| it as f32);
            Screen {
                work_area: Rect::new(x, y, width, height),
                units_per_point: 1.0,
                pixels_per_point: screen.backingScaleFactor() as f32,
            }
        };
        Ok(NSScreen::screens(self.main_thread).iter().map(screen).collect())
    }

    fn show(&mut self, window: Window, frame: Rect, picture: &Pixmap) -> Result<()> {
        let (panel, view) = &self.panels[window as usize];
        if window == Window::Card && !panel.isVisible() {
            // Another app may have taken the key, and a click still closes the card.
            let _ = self.hot_keys.register(escape());
        }
        let size = NSSize::new(frame.width.into(), frame.height.into());
        let image = image(picture.data().as_chunks().0, picture.width() as usize, size);
        view.setImage(image.as_deref());
        let origin = NSPoint::new(frame.x.into(), (-frame.bottom()).into());
        panel.setFrame_display(NSRect::new(origin, size), true);
        panel.orderFrontRegardless();
        panel.invalidateShadow();
        Ok(())
    }

    fn close_card(&mut self) -> Result<()> {
        let (panel, view) = &self.panels[Window::Card as usize];
        panel.orderOut(None);
        view.setImage(None);
        let _ = self.hot_keys.unregister(escape());
        Ok(())
    }
}
