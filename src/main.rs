fn main() -> std::process::ExitCode {
    // The prebuilt binaries cannot unwind, so a crash must itself end in the status that stops a command.
    #[cfg(panic = "abort")]
    std::panic::set_hook(Box::new(|_| cmdguard::cli::crash()));
    cmdguard::cli::run()
}
