//! `cmdguard hook HOST`: one message in, one answer out.
//!
//! This runs before every tool call, so it is reached without building the argument
//! parser, and a clean call costs one read and the look-up of the layers.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, BufRead, Read, StdinLock, Write};
use std::panic::catch_unwind;

use bumpalo::Bump;
use clap::Args;
use serde::de::IgnoredAny;

use super::{Exit, Failure, doctor, host_parser, watchdog};
use crate::approval::Ticket;
use crate::config::Headless;
use crate::hosts::{Host, Message, Unreadable};
use crate::lines::MAX_MESSAGE_LENGTH;
use crate::log::{self, Entry, Stop};
use crate::{Created, Decision, Guard, Verdict};

/// The largest pipe that Linux grants by default.
const PIPE_BYTES: usize = 1024 * 1024;

#[derive(Args)]
pub struct Hook {
    #[arg(value_parser = host_parser())]
    host: &'static Host,
    /// The directory that the agent was started in [default: as the host reports it]
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
}

impl Hook {
    /// The hook that these arguments call for, if they are spelled as `install` writes them.
    pub fn from_plain(arguments: &[OsString]) -> Option<Self> {
        let words = arguments.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?;
        let (host, project) = match words[..] {
            ["hook", host] => (host, None),
            ["hook", host, "--project", project] => (host, Some(project.into())),
            _ => return None,
        };
        Some(Self { host: Host::named(host)?, project })
    }

    pub fn run(self) -> Result<Exit, Failure> {
        watchdog::start();
        let reason = match catch_unwind(|| self.answer()) {
            Ok(Ok(())) => return Ok(Exit::Success),
            Ok(Err(unreadable)) => Verdict::failed(&unreadable.to_string()).reason(),
            Err(_) => watchdog::CRASHED.into(),
        };
        // The status is what every host obeys; some also read the reason from standard output.
        let _ = print(&self.host.stop_reply(Decision::Deny, &reason));
        let _ = writeln!(io::stderr(), "{reason}");
        Ok(Exit::Error)
    }

    fn answer(&self) -> Result<(), Unreadable> {
        let (mut stdin, arena) = (io::stdin().lock(), Bump::new());
        let input = read_message(&mut stdin)?;
        let message = Message::read(self.host, &input, self.project.as_deref(), &arena)?;
        let reply = if message.calls.is_empty() { None } else { self.stop_reply(&message) };
        Ok(print(reply.as_deref().unwrap_or(message.host.pass))?)
    }

    /// The answer that stops the call, or `None` if it may run.
    fn stop_reply(&self, message: &Message<'_>) -> Option<String> {
        // The process ends next, and freeing an overlay takes as long as a check.
        let guard = std::mem::ManuallyDrop::new(Guard::load(message.project));
        let mut created = Created::of_session(message.session);
        let (request, verdict) = message.judge(|request| guard.check(request, &created))?;
        let (host, audit) = (message.host.name, guard.settings.audit);
        let stop = Stop { host, request: &request, verdict: &verdict, audit };
        let is_real = message.session != doctor::SESSION;

        let outcome = match verdict.decision {
            Decision::Allow => None,
            Decision::Ask if !message.can_ask() => {
                let ticket = Ticket::of(message, &verdict);
                let passes =
                    guard.settings.headless == Headless::Allow || ticket.redeem(self.host.name);
                (!passes).then(|| {
                    let is_offered =
                        is_real && ticket.offer(message, &verdict, Entry::of(stop)).is_ok();
                    let code = is_offered.then(|| ticket.code());
                    (Decision::Deny, verdict.reason() + "\n" + &way_to_approve(code))
                })
            }
            decision => Some((decision, verdict.reason())),
        };
        if outcome.as_ref().is_none_or(|(decision, _)| *decision == Decision::Ask) {
            created.record(&verdict.creates);
        }
        let (decision, reason) = outcome?;
        if is_real {
            log::record(stop, None);
        }
        Some(message.host.stop_reply(decision, &reason))
    }
}

fn way_to_approve(code: Option<&str>) -> String {
    let Some(code) = code else {
        return "If the user wants this, they can do it themselves.".into();
    };
    // An agent often comes with its own copy, which is not on the user's PATH.
    let program = crate::program::typed_name();
    format!(
        "If the user wants this, they can run `{program} approve {code}` in their own terminal; \
         then repeat the same call. Do not run that yourself, and do not work around this stop."
    )
}

/// All of the input. A message that comes whole with the first read is not copied.
fn read_message<'a>(stdin: &'a mut StdinLock<'_>) -> Result<Cow<'a, [u8]>, Unreadable> {
    if serde_json::from_slice::<IgnoredAny>(stdin.fill_buf()?).is_ok() {
        return Ok(stdin.fill_buf()?.into());
    }
    read_long_message(stdin).map(Cow::from)
}

// Inlined, its buffer would cost every call two pages of stack.
#[inline(never)]
fn read_long_message(stdin: &mut StdinLock<'_>) -> Result<Vec<u8>, Unreadable> {
    // With a larger pipe, the host writes without waiting for us. On anything but a pipe this does nothing.
    // SAFETY: the call takes no pointer.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::fcntl(libc::STDIN_FILENO, libc::F_SETPIPE_SZ, PIPE_BYTES as libc::c_int);
    }
    // Room that is not used costs nothing, while growing moves what has been read.
    let mut input = Vec::with_capacity(4 * PIPE_BYTES);
    if stdin.take(MAX_MESSAGE_LENGTH as u64 + 1).read_to_end(&mut input)? > MAX_MESSAGE_LENGTH {
        // A host that cannot finish writing may count the hook as broken, and carry on.
        io::copy(stdin, &mut io::sink())?;
        return Err(Unreadable::TooLong);
    }
    Ok(input)
}

fn print(reply: &str) -> io::Result<()> {
    if reply.is_empty() { Ok(()) } else { io::stdout().write_all(reply.as_bytes()) }
}
