//! The dashboard's thread and its listening socket.

use std::io::ErrorKind;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::shared::{Inputs, Shared};
use super::{Address, board, mirror, routes};

/// Anyone on the machine can connect, and descriptors are shared with the rest of the daemon.
const MAX_CONNECTIONS: usize = 128;
const REQUEST_DEADLINE: Duration = Duration::from_secs(10);

/// Serves until it is dropped.
pub struct Server {
    pub address: Address,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// `on_failure` is called if the server ends by itself.
    pub fn start(
        Address { port, token }: Address,
        inputs: Inputs,
        on_failure: impl FnOnce() + Send + 'static,
    ) -> Result<Self> {
        let listener = match std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => bail!(
                "port {port} is in use by another program; choose another with \
                 `headsup dashboard --port N`, or with `port` under [dashboard] in the settings"
            ),
            other => other.with_context(|| format!("cannot listen on port {port}"))?,
        };
        listener.set_nonblocking(true)?;
        let address = Address { port: listener.local_addr()?.port(), token: token.clone() };
        let (stop, stopped) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let serving = runtime.spawn(serve(listener, token, inputs));
        let thread = thread::Builder::new().name("dashboard".into()).spawn(move || {
            runtime.block_on(async {
                tokio::select! { _ = stopped => {}, _ = serving => on_failure() }
            });
            runtime.shutdown_background();
        })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }
}

/// Waits for the thread, so that the port is free for the next server.
impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn serve(listener: std::net::TcpListener, token: String, inputs: Inputs) -> Result<()> {
    let (shared, commands) = Shared::new(inputs, token);
    let shared = Arc::new(shared);
    tokio::select! {
        () = accept(TcpListener::from_std(listener)?, routes::router(Arc::clone(&shared))) => {}
        () = board::keep_current(&shared) => {}
        () = mirror::keep_current(&shared, commands) => {}
    }
    Ok(())
}

async fn accept(listener: TcpListener, router: Router) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely the process is out of file descriptors for the moment.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        if connections.len() >= MAX_CONNECTIONS {
            continue;
        }
        let _ = stream.set_nodelay(true);
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(REQUEST_DEADLINE).max_buf_size(64 << 10);
        let service = TowerToHyperService::new(router.clone());
        connections.spawn(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    }
}
