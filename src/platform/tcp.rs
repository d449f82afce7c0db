//! The TCP connections of another process.

use std::fs;
use std::time::Duration;

use super::command;

/// The ports on this side of its connections.
pub async fn local_ports(pid: u32) -> Vec<u16> {
    if cfg!(target_os = "macos") {
        let arguments = ["-a", "-p", &pid.to_string(), "-iTCP", "-nP", "-Fn"];
        let listed = command::new("/usr/sbin/lsof", arguments);
        return from_lsof(
            &command::stdout(listed, Duration::from_secs(2)).await.unwrap_or_default(),
        );
    }
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let open: Vec<_> = descriptors.filter_map(|it| fs::read_link(it.path()).ok()).collect();
    let is_open = |inode: &str| open.contains(&format!("socket:[{inode}]").into());
    let table = |name| fs::read_to_string(format!("/proc/{pid}/net/{name}")).unwrap_or_default();
    from_proc(&(table("tcp") + &table("tcp6")), is_open)
}

fn from_lsof(listed: &str) -> Vec<u16> {
    let port = |line: &str| line.split_once("->")?.0.rsplit(':').next()?.parse().ok();
    listed.lines().filter_map(port).collect()
}

fn from_proc(table: &str, is_open: impl Fn(&str) -> bool) -> Vec<u16> {
    const ESTABLISHED: &str = "01";
    let port = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        [_, local, _, ESTABLISHED, _, _, _, _, _, inode, ..] if is_open(inode) => {
            u16::from_str_radix(local.rsplit(':').next()?, 16).ok()
        }
        _ => None,
    };
    table.lines().filter_map(port).collect()
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[tokio::test]
    async fn a_connection_of_this_process_is_found() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let port = client.local_addr().unwrap().port();
        assert!(local_ports(std::process::id()).await.contains(&port));
    }

    #[test]
    fn lsof_gives_the_near_end_and_no_listener() {
        let listed =
            "p7\nf3\nn10.0.0.2:50123->10.0.0.9:22\nf4\nn*:8080\nf5\nn[::1]:50124->[::1]:22\n";
        assert_eq!(from_lsof(listed), [50123, 50124]);
    }
}
