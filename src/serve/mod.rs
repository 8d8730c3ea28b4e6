//! `cmdguard serve`: the pi extension's long-lived child, which holds one session.
//!
//! The extension forwards what pi does and draws what comes back, so approvals,
//! counters and every word shown to the user or the model come from here. The
//! process ends with its input, because pi can quit without a goodbye.

mod alert;
mod approvals;
mod batch;
mod commands;
mod gate;
mod paths;
mod prompt;
mod protocol;
mod second_opinion;
mod session;
mod tool;
mod workflow;

use std::io::{self, BufWriter, Write};

use crate::Failure;
use crate::lines::Lines;
use protocol::{Message, Reply};
use session::Session;

pub fn run() -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    let mut lines = Lines::new(io::stdin());
    let (mut session, mut id) = (None, 0);
    while let Some(line) = lines.next_line()? {
        id += 1;
        let reply = line.map_err(Failure::from).and_then(|line| respond(line, &mut session));
        let reply = reply.unwrap_or_else(|failure| Reply::failed(&failure.to_string()));
        serde_json::to_writer(&mut output, &Reply { id, ..reply })?;
        output.write_all(b"\n")?;
        output.flush()?;
    }
    Ok(())
}

fn respond(line: &str, session: &mut Option<Session>) -> Result<Reply, Failure> {
    let message = serde_json::from_str(line)?;
    if let Message::Start(start) = &message {
        *session = (start.protocol == protocol::VERSION).then(|| Session::new(start));
    }
    let session = session.as_mut().ok_or_else(|| {
        format!(
            "no session was started with version {} of the protocol, so the extension and the \
             binary are probably from different releases. Install both again",
            protocol::VERSION
        )
    })?;
    session.respond(message)
}
