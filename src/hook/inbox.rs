//! Hands the daemon what a dialog asks or a turn has replied, and passes an answer back.

use std::io::{self, Write};

use crate::agents::Decoder;
use crate::platform::paths::Paths;
use crate::protocol::inbox::{Connection, Content, Posted};

/// Returns when the dialog has closed or the daemon has gone. It prints only an answer that the
/// user has given to this very request.
pub fn post(paths: &Paths, posted: &Posted, agent: &dyn Decoder, payload: &str) -> Option<()> {
    if !matches!(posted.content, Content::Request { waits: true, .. }) {
        return Connection::post(paths, posted).ok().map(drop);
    }
    // SAFETY: the handler only exits. The agent sends this signal when the user presses Esc.
    unsafe { libc::signal(libc::SIGTERM, super::leave as *const () as libc::sighandler_t) };
    if agent.wants_notice_of_a_wait() {
        writeln!(io::stdout()).ok()?;
    }
    let mut connection = Connection::post(paths, posted).ok()?;
    connection.is_listed().then_some(())?;
    // SAFETY: it takes no pointer. From here on the daemon decides when the hook ends.
    unsafe { libc::alarm(0) };
    let output = agent.encode_answer(payload, &connection.answer()?)?;
    writeln!(io::stdout(), "{output}").ok()?;
    connection.confirm();
    Some(())
}
