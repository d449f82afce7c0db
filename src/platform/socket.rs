//! Unix sockets at paths of any length.

use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::net::{UnixListener, UnixStream};

/// `sun_path` holds 104 bytes on macOS, with the NUL.
const MAX_ADDRESS: usize = 103;

pub async fn connect(path: &Path) -> io::Result<UnixStream> {
    let (address, _link) = short_address(path)?;
    UnixStream::connect(address).await
}

pub fn connect_blocking(path: &Path) -> io::Result<std::os::unix::net::UnixStream> {
    let (address, _link) = short_address(path)?;
    std::os::unix::net::UnixStream::connect(address)
}

/// Whether the socket's file is there with no program behind it.
pub fn is_abandoned(path: &Path) -> bool {
    connect_blocking(path).is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
}

pub fn listen(path: &Path) -> io::Result<UnixListener> {
    super::files::remove(path)?;
    let (address, _link) = short_address(path)?;
    UnixListener::bind(address)
}

/// A long path is reached through a private link to its folder, which lasts for the one call.
fn short_address(path: &Path) -> io::Result<(PathBuf, Option<TempDir>)> {
    match (path.parent(), path.file_name()) {
        (Some(dir), Some(name)) if path.as_os_str().len() > MAX_ADDRESS => {
            let scratch = tempfile::Builder::new().prefix("headsup-").tempdir_in("/tmp")?;
            let link = scratch.path().join("to");
            symlink(dir, &link)?;
            Ok((link.join(name), Some(scratch)))
        }
        _ => Ok((path.to_owned(), None)),
    }
}
