//! The named pipe through which short-lived programs wake the daemon.
//!
//! A pipe rather than a datagram socket: its path has no length limit, and opening it tells at
//! once whether anyone listens.

use std::ffi::CString;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use tokio::net::unix::pipe;

/// What the daemon should look at. The value is the byte that is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Topic {
    Journal = b'j',
    Tmux = b't',
    Quota = b'q',
    Statusline = b's',
}

/// Returns whether a daemon listens. Never blocks, even when that daemon is stalled.
pub fn send(pipe: &Path, topic: Topic) -> bool {
    // A full pipe already holds a wake-up, so a failed write loses nothing.
    open(pipe).map(|mut pipe| pipe.write(&[topic as u8])).is_ok()
}

/// Whether a daemon listens, which this does not wake.
pub fn is_heard(pipe: &Path) -> bool {
    open(pipe).is_ok()
}

fn open(pipe: &Path) -> io::Result<std::fs::File> {
    OpenOptions::new().write(true).custom_flags(libc::O_NONBLOCK).open(pipe)
}

pub struct Listener {
    receiver: pipe::Receiver,
    /// Without a writer of our own, the pipe would read as ended between hooks.
    _keep_open: pipe::Sender,
}

impl Listener {
    pub fn create(path: &Path) -> io::Result<Self> {
        super::files::remove(path)?;
        let name = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: `name` is a valid C string for the length of the call.
        if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
            return Err(io::Error::last_os_error());
        }
        let receiver = pipe::OpenOptions::new().open_receiver(path)?;
        Ok(Self { receiver, _keep_open: pipe::OpenOptions::new().open_sender(path)? })
    }

    /// Waits, then calls `woken` once for each topic that was sent meanwhile.
    pub async fn next(&mut self, mut woken: impl FnMut(Topic)) -> io::Result<()> {
        let mut bytes = [0; 4096];
        let count = tokio::io::AsyncReadExt::read(&mut self.receiver, &mut bytes).await?;
        for topic in [Topic::Journal, Topic::Tmux, Topic::Quota, Topic::Statusline] {
            if bytes[..count].contains(&(topic as u8)) {
                woken(topic);
            }
        }
        Ok(())
    }
}
