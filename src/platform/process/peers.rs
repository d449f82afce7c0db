//! Which processes hold a unix socket that leads to a given one.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::terminal::open_files;
use crate::platform::command;

/// Those of `candidates` that are connected to `server`.
pub async fn connected_to(server: u32, mut candidates: Vec<u32>) -> Result<Vec<u32>> {
    if cfg!(target_os = "macos") {
        let pids: Vec<_> = candidates.iter().chain([&server]).map(u32::to_string).collect();
        let lsof = command::new("/usr/sbin/lsof", ["-nPaU", "-Fpdn", "-p", &pids.join(",")]);
        // It exits 1 if any of them has just ended.
        let printed = command::output(lsof, Duration::from_secs(3)).await?.stdout;
        return Ok(connected_by_lsof(&String::from_utf8_lossy(&printed), server));
    }
    let served: BTreeSet<_> = sockets(server).collect();
    candidates.retain(|&pid| sockets(pid).filter_map(peer).any(|it| served.contains(&it)));
    Ok(candidates)
}

/// A `p` line starts a process. `d` is a socket's address, and `n->` that of its other end.
fn connected_by_lsof(printed: &str, server: u32) -> Vec<u32> {
    let mut pid = 0;
    let lines = Vec::from_iter(printed.lines().map(|line| {
        pid = line.strip_prefix('p').and_then(|it| it.parse().ok()).unwrap_or(pid);
        (pid, line)
    }));
    let is_served = |address| lines.contains(&(server, &format!("d{address}")));
    let clients = lines
        .iter()
        .filter(|(pid, line)| *pid != server && line.strip_prefix("n->").is_some_and(is_served));
    BTreeSet::from_iter(clients.map(|(pid, _)| *pid)).into_iter().collect()
}

/// Their inodes, on Linux.
fn sockets(pid: u32) -> impl Iterator<Item = u32> {
    open_files(pid)
        .filter_map(|it| it.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok())
}

/// The inode of the socket's other end, as sock_diag(7) tells it.
#[cfg(target_os = "linux")]
fn peer(inode: u32) -> Option<u32> {
    use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};
    const BY_FAMILY: u16 = 20;
    const SHOW_PEER: u32 = 4;
    const PEER: u16 = 2;
    let request = [
        &40u32.to_ne_bytes()[..],
        &BY_FAMILY.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &[0; 8],
        &[libc::AF_UNIX as u8, 0, 0, 0],
        // In any state, and then with no cookie.
        &[0xff; 4],
        &inode.to_ne_bytes(),
        &SHOW_PEER.to_ne_bytes(),
        &[0xff; 8],
    ];
    let (family, flags) = (AddressFamily::NETLINK, SocketFlags::CLOEXEC);
    let kernel =
        rustix::net::socket_with(family, SocketType::RAW, flags, Some(netlink::SOCK_DIAG)).ok()?;
    rustix::net::send(&kernel, &request.concat(), SendFlags::empty()).ok()?;
    let mut reply = [0; 128];
    rustix::net::recv(&kernel, &mut reply, RecvFlags::DONTWAIT).ok()?;
    // Two headers of 16 bytes, and then the first attribute's length, kind and value.
    let is_peer = reply[4..6] == BY_FAMILY.to_ne_bytes() && reply[34..36] == PEER.to_ne_bytes();
    is_peer.then_some(u32::from_ne_bytes(*reply[36..].first_chunk()?))
}

#[cfg(not(target_os = "linux"))]
fn peer(_inode: u32) -> Option<u32> {
    None
}

#[cfg(test)]
mod tests {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn lsof_pairs_a_client_with_its_own_server() {
        let printed = "p7\nf3\nd0xa\nn/tmp/one\np8\nf3\nd0xb\nn/tmp/two\n\
                       p9\nf4\nd0xc\nn->0xa\nf5\nd0xc\nn->0xa\np10\nf4\nd0xd\nn->0xb\n";
        assert_eq!([7, 8].map(|server| connected_by_lsof(printed, server)), [[9], [10]]);
    }

    #[tokio::test]
    async fn only_the_holder_of_the_other_end_is_connected() {
        let holding = |socket: UnixStream| {
            command::new("sleep", ["60"]).stdin(OwnedFd::from(socket)).spawn().unwrap()
        };
        let [(one, two), (three, _four)] = [(); 2].map(|()| UnixStream::pair().unwrap());
        let children = [one, two, three].map(holding);
        let [server, client, other] = children.each_ref().map(std::process::Child::id);
        let found = connected_to(server, vec![client, other]).await;
        for mut child in children {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        assert_eq!(found.unwrap(), [client]);
    }
}
