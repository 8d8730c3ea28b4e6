fn main() -> std::process::ExitCode {
    cmdguard::cli::run()
}
