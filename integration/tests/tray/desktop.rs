//! A private session bus, a panel's registry on it, and the tray as `busctl` reads it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::support::sandbox::{Ran, Running, Sandbox};
use crate::support::wait;

const WATCHER: &str = "org.kde.StatusNotifierWatcher";
const ITEM: [&str; 2] = ["/StatusNotifierItem", "org.kde.StatusNotifierItem"];
const MENU: [&str; 2] = ["/MenuBar", "com.canonical.dbusmenu"];

/// A tray ends with its bus, so none outlives a test.
pub fn bus(sandbox: &mut Sandbox) -> Running {
    let address = format!("unix:path={}", sandbox.scratch("bus").display());
    let policy = r#"<policy context="default"><allow own="*"/><allow send_type="*"/><allow receive_type="*"/></policy>"#;
    let config = format!("<busconfig><listen>{address}</listen>{policy}</busconfig>");
    let mut daemon = sandbox.command("dbus-daemon");
    daemon.args(["--print-address", "--config-file"]).arg(sandbox.write("bus.conf", config));
    let daemon = daemon.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut daemon = Running(daemon.expect("dbus-daemon is missing; run ./test.sh"));
    BufReader::new(daemon.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    sandbox.env.insert("DBUS_SESSION_BUS_ADDRESS", address.into());
    daemon
}

#[derive(Default)]
struct Heard {
    items: Vec<String>,
    signals: Vec<String>,
}

struct Registry(Arc<Mutex<Heard>>);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Registry {
    fn register_status_notifier_item(&self, name: String) {
        self.0.lock().unwrap().items.push(name);
    }
}

pub struct Panel<'a> {
    sandbox: &'a Sandbox,
    heard: Arc<Mutex<Heard>>,
    _stop: oneshot::Sender<()>,
}

impl<'a> Panel<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        let address = sandbox.env["DBUS_SESSION_BUS_ADDRESS"].to_str().unwrap().to_owned();
        let heard = Arc::<Mutex<Heard>>::default();
        let ((_stop, stopped), (ready, is_ready)) = (oneshot::channel(), oneshot::channel());
        let (registry, hearing) = (Registry(heard.clone()), heard.clone());
        let serve = async move {
            let bus = zbus::connection::Builder::address(address.as_str())
                .serve_at("/StatusNotifierWatcher", registry)
                .name(WATCHER)
                .build();
            let bus = bus.await.unwrap();
            let signals = zbus::MessageStream::for_match_rule("type='signal'", &bus, None);
            let mut signals = signals.await.unwrap().take_until(stopped);
            ready.send(()).unwrap();
            while let Some(Ok(signal)) = signals.next().await {
                hearing.lock().unwrap().signals.push(signal.header().member().unwrap().to_string());
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::spawn(move || runtime.block_on(serve));
        is_ready.blocking_recv().unwrap();
        Self { sandbox, heard, _stop }
    }

    pub fn registrations(&self) -> usize {
        self.heard.lock().unwrap().items.len()
    }

    pub fn count(&self, signal: &str) -> usize {
        self.heard.lock().unwrap().signals.iter().filter(|heard| *heard == signal).count()
    }

    /// Asks the item that registered last. Null if that fails.
    fn busctl(&self, verb: &str, object: [&str; 2], arguments: &[&str]) -> Value {
        let item = wait::until_some("a tray", || self.heard.lock().unwrap().items.last().cloned());
        let mut busctl = self.sandbox.command("busctl");
        busctl.arg("--address").arg(&self.sandbox.env["DBUS_SESSION_BUS_ADDRESS"]);
        busctl.args(["--json=short", "--", verb, &item]).args(object).args(arguments);
        let output = Ran::from(busctl.output().expect("busctl is missing; run ./test.sh"));
        serde_json::from_str(&output.stdout).unwrap_or_default()
    }

    pub fn is_showing(&self) -> bool {
        self.busctl("get-property", ITEM, &["Menu"])["data"] == MENU[0]
    }

    pub fn tooltip(&self) -> Value {
        self.busctl("get-property", ITEM, &["ToolTip"])["data"][3].clone()
    }

    /// The colour near the icon's left edge, in hex, and all of its pixels.
    pub fn icon(&self) -> (String, Vec<u8>) {
        let pixmaps = self.busctl("get-property", ITEM, &["IconPixmap"])["data"].take();
        let pixmaps: Vec<(usize, usize, Vec<u8>)> = serde_json::from_value(pixmaps).unwrap();
        let (.., pixels) = pixmaps.into_iter().find(|(side, ..)| *side == 32).unwrap();
        let [_alpha, red, green, blue] = pixels.as_chunks().0[16 * 32 + 3];
        (format!("{red:02x}{green:02x}{blue:02x}"), pixels)
    }

    /// Ids and labels. A row that cannot be chosen is in brackets.
    pub fn rows(&self) -> Vec<(i64, String)> {
        let layout = self.busctl("call", MENU, &["GetLayout", "iias", "0", "-1", "0"]);
        assert_eq!(layout["type"], "u(ia{sv}av)");
        let row = |child: &Value| {
            let (id, properties) = (child["data"][0].as_i64().unwrap(), &child["data"][1]);
            let label = properties["label"]["data"].as_str()?;
            let is_enabled = properties["enabled"]["data"] == true;
            Some((id, if is_enabled { label.into() } else { format!("[{label}]") }))
        };
        layout["data"][1][2].as_array().unwrap().iter().filter_map(row).collect()
    }

    /// The id of the row that starts so, once there is one.
    #[track_caller]
    pub fn await_row(&self, start: &str) -> i64 {
        let find = || self.rows().into_iter().find(|(_, label)| label.starts_with(start));
        wait::until_some(&format!("the row {start}"), find).0
    }

    /// A left click on the icon.
    pub fn activate(&self, [x, y]: [i32; 2]) {
        self.busctl("call", ITEM, &["Activate", "ii", &x.to_string(), &y.to_string()]);
    }

    pub fn open(&self) {
        assert_eq!(self.busctl("call", MENU, &["AboutToShow", "i", "0"])["type"], "b");
    }

    pub fn click(&self, id: i64) {
        self.busctl("call", MENU, &["Event", "isvu", &id.to_string(), "clicked", "i", "0", "0"]);
    }
}
