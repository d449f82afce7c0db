//! A second sandbox as another machine: a real sshd on loopback, with keys made for the test.

use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use serde_json::Value;

use super::sandbox::{HEADSUP, Ran, Running, Sandbox};
use super::wait;

const SSHD: &str = "/usr/sbin/sshd";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Network {
    #[default]
    Up,
    /// Connections stay open, and nothing moves.
    Stalled,
    /// Connections close, and new ones too.
    Cut,
    Gone,
}

#[derive(Default)]
struct Shared {
    network: Mutex<Network>,
    changed: Condvar,
    relayed: Mutex<Vec<TcpStream>>,
    servers: Mutex<Vec<(TcpStream, Running)>>,
}

pub struct Sshd {
    shared: Arc<Shared>,
    /// Of the server itself.
    pub port: u16,
    /// Of a relay in front of it, which changes the client's port as NAT does.
    pub relay_port: u16,
    dir: PathBuf,
}

impl Sandbox {
    /// Whoever logs in gets this sandbox's environment.
    pub fn sshd(&self) -> Sshd {
        let dir = self.scratch("sshd");
        fs::create_dir_all(&dir).unwrap();
        for key in ["host", "user"] {
            let mut generate = self.command("ssh-keygen");
            generate.args(["-q", "-N", "", "-t", "ed25519", "-f"]).arg(dir.join(key));
            Ran::from(generate.output().unwrap()).success();
        }
        // Where a user installs it, which is not on the PATH of a command over ssh.
        fs::create_dir_all(self.home.join(".local/bin")).unwrap();
        std::os::unix::fs::symlink(HEADSUP, self.home.join(".local/bin/headsup")).unwrap();
        let variable = |(name, value): (&&str, &std::ffi::OsString)| match *name {
            "PATH" => {
                format!(" PATH={}:/usr/bin:/bin:/opt/homebrew/bin", self.scratch("bin").display())
            }
            _ => format!(" {name}={}", value.display()),
        };
        let config = format!(
            "HostKey {0}/host\nAuthorizedKeysFile {0}/user.pub\nStrictModes no\nUsePAM no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n\
             PrintLastLog no\nPrintMotd no\nSetEnv{1}\n",
            dir.display(),
            String::from_iter(self.env.iter().map(variable)),
        );
        let config = self.write(dir.join("config"), config);
        // An sshd that runs as root needs this empty folder, which its service would have made.
        if rustix::process::getuid().is_root() {
            let _ = fs::create_dir("/run/sshd");
        }

        let shared = Arc::<Shared>::default();
        let mut server = self.command(SSHD);
        server.args(["-i", "-e", "-f"]).arg(config).stderr(Stdio::null());
        let port = listen(&shared, move |shared, client| {
            let end = || OwnedFd::from(client.try_clone().unwrap());
            let running = Running(server.stdin(end()).stdout(end()).spawn().unwrap());
            shared.servers.lock().unwrap().push((client, running));
        });
        let relay_port = listen(&shared, move |shared, client| {
            if *shared.network.lock().unwrap() != Network::Cut {
                let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
                relay(shared, &client, &server);
                relay(shared, &server, &client);
                shared.relayed.lock().unwrap().extend([client, server]);
            }
        });
        Sshd { shared, port, relay_port, dir }
    }

    /// Makes `ssh NAME` here reach this port, and read none of the user's own settings or keys.
    pub fn know_host(&self, name: &str, sshd: &Sshd, port: u16) {
        let [config, known] = ["ssh_config", "known_hosts"].map(|file| self.scratch(file));
        let entry = format!(
            "Host {name}\nHostName 127.0.0.1\nPort {port}\nIdentityFile {}/user\nIdentitiesOnly yes\n\
             IdentityAgent none\nUserKnownHostsFile {}\nGlobalKnownHostsFile /dev/null\n\
             KexAlgorithms curve25519-sha256\n",
            sshd.dir.display(),
            known.display()
        );
        self.write(&config, self.read(&config) + &entry);
        let key = fs::read_to_string(sshd.dir.join("host.pub")).unwrap();
        self.write(&known, self.read(&known) + &format!("[127.0.0.1]:{port} {key}"));
        self.stand_in("ssh", &format!("exec /usr/bin/ssh -F '{}' \"$@\"", config.display()));
    }

    #[track_caller]
    pub fn await_host(&self, name: &str, connected: bool) {
        let look = || {
            let mut hosts = self.status()["hosts"].as_array().unwrap().clone().into_iter();
            hosts.find(|host| host["name"] == name).unwrap_or_default()["connected"].clone()
        };
        wait::until_eq(look, connected);
    }

    /// Its entry in `headsup status --json`, or null.
    pub fn session_called(&self, name: &str) -> Value {
        let mut sessions = self.status()["sessions"].as_array().unwrap().clone().into_iter();
        sessions.find(|session| session["name"] == name).unwrap_or_default()
    }

    #[track_caller]
    pub fn await_session(&self, name: &str, state: &str) {
        wait::until_eq(|| self.session_called(name)["state"].clone(), state);
    }
}

fn listen(
    shared: &Arc<Shared>,
    mut each: impl FnMut(&Arc<Shared>, TcpStream) + Send + 'static,
) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, shared) = (listener.local_addr().unwrap().port(), Arc::clone(shared));
    thread::spawn(move || {
        let is_wanted = |_: &TcpStream| *shared.network.lock().unwrap() != Network::Gone;
        listener.incoming().flatten().take_while(is_wanted).for_each(|it| each(&shared, it));
    });
    port
}

fn relay(shared: &Arc<Shared>, from: &TcpStream, to: &TcpStream) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    let shared = Arc::clone(shared);
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut chunk = [0; 16 << 10];
        loop {
            let length = from.read(&mut chunk).unwrap_or(0);
            let network = shared.network.lock().unwrap();
            drop(shared.changed.wait_while(network, |it| *it == Network::Stalled));
            if length == 0 || to.write_all(&chunk[..length]).is_err() {
                return to.shutdown(Shutdown::Both);
            }
        }
    });
}

impl Sshd {
    /// Only the relay heeds it.
    pub fn set_network(&self, network: Network) {
        if matches!(network, Network::Cut | Network::Gone) {
            let relayed = std::mem::take(&mut *self.shared.relayed.lock().unwrap());
            relayed.iter().for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        }
        *self.shared.network.lock().unwrap() = network;
        self.shared.changed.notify_all();
    }

    pub fn refuse_the_key(&self) {
        fs::write(self.dir.join("user.pub"), "").unwrap();
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.set_network(Network::Gone);
        for (stream, _server) in std::mem::take(&mut *self.shared.servers.lock().unwrap()) {
            let _ = stream.shutdown(Shutdown::Both);
        }
        // Each listener ends at its next connection.
        for port in [self.port, self.relay_port] {
            let _ = TcpStream::connect(("127.0.0.1", port));
        }
    }
}
