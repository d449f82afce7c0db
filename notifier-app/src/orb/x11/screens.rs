//! The monitors, their work areas and the scale factor.

use anyhow::Result;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, Window};
use x11rb::resource_manager;
use x11rb::rust_connection::RustConnection;

use super::Atoms;
use crate::orb::placement::{Rect, Screen};

const DPI_AT_SCALE_1: f32 = 96.0;

pub fn read(server: &RustConnection, root: Window, atoms: &Atoms) -> Result<Vec<Screen>> {
    let numbers = |name: Atom| -> Result<Vec<u32>> {
        let reply = server.get_property(false, root, name, AtomEnum::CARDINAL, 0, 1024)?.reply()?;
        Ok(reply.value32().into_iter().flatten().collect())
    };
    let desktop = numbers(atoms._NET_CURRENT_DESKTOP)?.first().map_or(0, |it| *it as usize);
    let work_areas = numbers(atoms._NET_WORKAREA)?;
    let work_area = work_areas.as_chunks::<4>().0.get(desktop).map(|it| it.map(|it| it as f32));

    let mut monitors = server.randr_get_monitors(root, true)?.reply()?.monitors;
    monitors.sort_by_key(|monitor| !monitor.primary);
    let mut areas: Vec<_> = (monitors.iter())
        .map(|it| Rect::new(it.x.into(), it.y.into(), it.width.into(), it.height.into()))
        .collect();
    if areas.is_empty() {
        let whole = server.get_geometry(root)?.reply()?;
        areas.push(Rect::new(0.0, 0.0, whole.width.into(), whole.height.into()));
    }
    let scale = scale(server)?;
    let screen = |monitor: Rect| Screen {
        work_area: work_area.and_then(|it| shared(monitor, it)).unwrap_or(monitor),
        units_per_point: scale,
        pixels_per_point: scale,
    };
    Ok(areas.into_iter().map(screen).collect())
}

/// A window manager gives one work area for all monitors together.
fn shared(monitor: Rect, [x, y, width, height]: [f32; 4]) -> Option<Rect> {
    let (left, top) = (monitor.x.max(x), monitor.y.max(y));
    let (right, bottom) = (monitor.right().min(x + width), monitor.bottom().min(y + height));
    (left < right && top < bottom).then(|| Rect::new(left, top, right - left, bottom - top))
}

/// X has one for all monitors, which desktops publish as `Xft.dpi`.
fn scale(server: &RustConnection) -> Result<f32> {
    let resources = resource_manager::new_from_resource_manager(server)?;
    let dpi = resources.and_then(|it| it.get_value::<f32>("Xft.dpi", "").ok()?);
    let scale = dpi.map(|dpi| dpi / DPI_AT_SCALE_1).filter(|scale| scale.is_finite());
    Ok(scale.map_or(1.0, |scale| scale.clamp(1.0, 4.0)))
}
