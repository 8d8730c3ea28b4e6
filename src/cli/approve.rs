//! `cmdguard approve CODE`: the user lets one stopped call through.

use std::io::{self, IsTerminal, Write};

use clap::Args;

use super::{Exit, Failure, confirm};
use crate::approval::{LIFETIME, Pending};
use crate::hosts::Host;

#[derive(Args)]
pub struct Approve {
    /// The code in the message that stopped the call
    code: String,
}

impl Approve {
    pub fn run(self) -> Result<Exit, Failure> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err("approving needs a terminal; the user must run this in their own".into());
        }
        let minutes = LIFETIME.as_secs() / 60;
        let pending = Pending::find(&self.code).ok_or_else(|| {
            format!("no call is waiting under this code; a code lasts {minutes} minutes, so have the agent try again")
        })?;
        // Some agents give their commands a terminal.
        let host = Host::named(&pending.entry.host);
        if let Some(host) = host.filter(|host| std::env::var_os(host.shell_variable).is_some()) {
            let Host { title, shell_variable, .. } = host;
            return Err(format!(
                "this shell was started by {title} ({shell_variable} is set); the user must run this in their own terminal"
            )
            .into());
        }
        let mut stdout = io::stdout();
        writeln!(stdout, "{}", pending.summary)?;
        let is_approved = confirm("Allow this once?")?;
        pending.settle(is_approved)?;
        if is_approved {
            writeln!(
                stdout,
                "Approved. Tell the agent to repeat the call within {minutes} minutes."
            )?;
        } else {
            writeln!(stdout, "Not approved.")?;
        }
        Ok(Exit::failure_if(!is_approved))
    }
}
