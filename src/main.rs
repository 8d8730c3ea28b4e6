//! The entry point.
//!
//! Before `main`, Rust's runtime reads the process's memory map, only to word its message
//! about a stack overflow. With glibc that takes longer than a check, so there we start without it.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

fn run() -> u8 {
    // The prebuilt binaries cannot unwind, so a crash must itself end in the status that stops a command.
    #[cfg(panic = "abort")]
    std::panic::set_hook(Box::new(|_| cmdguard::cli::crash()));
    cmdguard::cli::run() as u8
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    run().into()
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // SAFETY: no other thread runs yet, and each call is given valid memory.
    unsafe {
        // As the runtime would: a closed pipe is an error to handle, and no file may take a standard stream's number.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
        libc::poll(streams.as_mut_ptr(), 3, 0);
        for _ in streams.iter().filter(|stream| stream.revents & libc::POLLNVAL != 0) {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
    }
    // Unlike a return, this flushes standard output.
    std::process::exit(
        std::panic::catch_unwind(run).unwrap_or_else(|_| cmdguard::cli::crash()).into(),
    )
}
