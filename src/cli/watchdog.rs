//! Ends the process with a denial if it runs out of time, stack or memory.
//!
//! Most hosts run the command when a hook hangs or dies of a signal, and all of them
//! stop it on status 2 with a reason on standard error. On Unix a timer signal does
//! the watching, which costs far less than a thread.

use super::Exit;
use crate::hosts::settings::TIMEOUT_SECONDS;

const DEADLINE_SECONDS: u32 = TIMEOUT_SECONDS - 2;
const TOO_SLOW: &str = "cmdguard stopped this call: the check did not finish in time. \
    Try a shorter or plainer command.\n";
pub const CRASHED: &str = "cmdguard stopped this call: the check crashed, which is a bug in \
    cmdguard. Try a shorter or plainer command.\n";

#[cfg(unix)]
pub fn start() {
    extern "C" fn deny(signal: libc::c_int) {
        let reason = if signal == libc::SIGALRM { TOO_SLOW } else { CRASHED };
        // SAFETY: both calls are async-signal-safe, and the text is static.
        unsafe {
            libc::write(libc::STDERR_FILENO, reason.as_ptr().cast(), reason.len());
            libc::_exit(Exit::Error as i32);
        }
    }

    const SPARE_STACK_BYTES: usize = 64 * 1024;
    // After a stack overflow, only a spare stack has room for the handler. Its pages cost nothing until then.
    static mut SPARE_STACK: [u8; SPARE_STACK_BYTES] = [0; _];

    // SAFETY: only the kernel uses the spare stack, all zeros is a valid `sigaction`, and `deny` has the type of a handler.
    unsafe {
        let spare = libc::stack_t {
            ss_sp: (&raw mut SPARE_STACK).cast(),
            ss_flags: 0,
            ss_size: SPARE_STACK_BYTES,
        };
        libc::sigaltstack(&spare, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = deny as extern "C" fn(libc::c_int) as libc::sighandler_t;

        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGALRM, libc::SIGABRT, libc::SIGSEGV] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        // A limit on file size must fail a write to the log, and not end the process.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::alarm(DEADLINE_SECONDS);
    }
}

#[cfg(not(unix))]
pub fn start() {
    std::thread::spawn(|| {
        std::thread::sleep(std::time::Duration::from_secs(DEADLINE_SECONDS.into()));
        eprint!("{TOO_SLOW}");
        std::process::exit(Exit::Error as i32);
    });
}
