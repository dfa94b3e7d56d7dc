//! The `framescope` program.

fn main() -> std::process::ExitCode {
    framescope::cli::main()
}
