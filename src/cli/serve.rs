//! `headsup serve --stdio`: joins its standard streams to the daemon, for a machine that follows this one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::sessions;
use crate::platform::paths::Paths;
use crate::platform::wake::Topic;
use crate::platform::{command, socket};
use crate::protocol::control::Request;
use crate::protocol::launch;
use crate::protocol::remote::{self, Hello, Refusal};
use crate::settings::Loaded;
use crate::terminals;

const START_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Speak on standard input and output
    #[arg(long, required_unless_present = "attach")]
    stdio: bool,
    /// Attach this terminal to the multiplexer that has the session with this id
    #[arg(long, hide = true, conflicts_with = "stdio")]
    attach: Option<String>,
}

pub async fn run(args: Args, paths: &Paths) -> Result<()> {
    let Some(id) = args.attach else { return relay(paths) };
    let all = sessions::status(paths, &Loaded::read(paths).settings).await.sessions;
    let pane = all.into_iter().find(|session| session.id == id).and_then(|it| it.address);
    let attach = pane.and_then(|pane| terminals::of(&pane).attach_command(&pane));
    let attach = attach.context("that session has ended")?;
    Err(command::new("/bin/sh", ["-c", &format!("exec {attach}")]).exec().into())
}

fn relay(paths: &Paths) -> Result<()> {
    let (daemon, hello) = match connect(paths) {
        Ok(connected) => connected,
        Err(refusal) => {
            return Ok(io::stdout().write_all(&remote::line(&Hello::new(Some(refusal))))?);
        }
    };
    io::stdout().write_all(hello.as_bytes())?;
    let to_daemon = daemon.get_ref().try_clone()?;
    std::thread::spawn(move || {
        let _ = pass_on(io::stdin(), &to_daemon);
        to_daemon.shutdown(Shutdown::Both)
    });
    Ok(pass_on(daemon, io::stdout())?)
}

/// Starts the daemon as a hook would. Returns its first line too.
fn connect(paths: &Paths) -> Result<(BufReader<UnixStream>, String), Refusal> {
    let deadline = Instant::now() + START_TIMEOUT;
    let stream = loop {
        match socket::connect_blocking(&paths.control_socket()) {
            _ if paths.disabled_switch().exists() => return Err(Refusal::Disabled),
            Ok(stream) => break stream,
            Err(_) if paths.stopped_marker().exists() => return Err(Refusal::Stopped),
            Err(_) if Instant::now() > deadline => return Err(Refusal::NotAnswering),
            Err(_) => launch::wake_or_start(paths, Topic::Journal),
        }
        std::thread::sleep(Duration::from_millis(50));
    };
    let (mut daemon, mut hello) = (BufReader::new(stream), String::new());
    let mut greet = || {
        daemon.get_ref().write_all(&remote::line(&Request::Serve))?;
        daemon.get_ref().set_read_timeout(Some(START_TIMEOUT))?;
        daemon.read_line(&mut hello)?;
        daemon.get_ref().set_read_timeout(None)?;
        io::Result::Ok(serde_json::from_str::<Hello>(&hello)?)
    };
    greet().map_err(|_| Refusal::NotAnswering)?;
    Ok((daemon, hello))
}

/// Not `io::copy`: on Linux that splices, which locks the pipe's reader out while it waits.
fn pass_on(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            length => to.write_all(&buffer[..length]).and_then(|()| to.flush())?,
        }
    }
}
