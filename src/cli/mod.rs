//! The command line: its arguments, and the exit status.

mod analyze;
mod bench;
mod devices;
mod gate;
mod input;
mod opencv;
mod outputs;
mod profile;
mod remote;
mod serve;
mod signals;
mod window;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::input::{Input, Plan};
use crate::source::without_secrets;

const EXAMPLES: &str = "\
Examples:
  framescope                                    the first camera that works, or else the demo
  framescope demo --detector edges --low 40     tune Canny by eye
  framescope --race --present                   SIMD against plain loops, in full screen
  framescope clip.mp4 --preset tuned.toml       a file, with saved parameters
  framescope analyze clip.y4m > figures.jsonl   one JSON line a frame
  framescope profile camera --size 1920x1080    what limits the frame rate?
  framescope bench --size 1920x1080             SIMD beside scalar, kernel by kernel
  framescope --on pi@board                      the board does the work, and this window shows it
  framescope rtsp://camera.local/stream         a camera on the network";

/// A live camera workbench: see what image kernels find, and what they cost
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, args_override_self = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// List cameras and their modes
    Devices(devices::Arguments),
    /// Print one line of figures for each frame
    #[command(mut_arg("source", |source| source.required_unless_present("preset")))]
    Analyze(analyze::Arguments),
    /// Run live without a window, then say what limits the frame rate
    Profile(profile::Arguments),
    /// Time the kernels on frames held in memory, SIMD beside scalar
    Bench(bench::Arguments),
    /// Print a Python program that does the same with OpenCV
    #[command(mut_arg("source", |source| source.required_unless_present("preset")))]
    Opencv(Input),
    /// Capture and run the kernels for a window on another machine, which starts this through --on
    Serve,
    /// Print a script that completes framescope's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// A command line that parses, but cannot be right.
#[derive(Debug, thiserror::Error)]
#[error("{0}; see --help")]
struct Usage(String);

/// A run that went well, but not well enough for its gate.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Shortfall(String);

/// Standard output was closed by its reader, which is no failure.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
struct OutputClosed;

/// A failure that the user has been told of already.
#[derive(Debug, thiserror::Error)]
#[error("the run failed")]
struct Told;

/// A signal stopped the run before the end of its input.
#[derive(Debug, thiserror::Error)]
#[error("interrupted after {frames} frames, before the end of the input")]
struct Interrupted {
    signal: u8,
    frames: u64,
}

/// Writes `text` and a line end to standard output at once, so that a reader sees each line as it is made.
fn print(text: impl std::fmt::Display) -> Result<()> {
    io::stdout().write_all(format!("{text}\n").as_bytes()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => OutputClosed.into(),
        _ => anyhow::Error::new(error).context("cannot write the output"),
    })
}

/// Tells the user something on standard error, if that is still open.
fn remark(text: impl std::fmt::Display) {
    writeln!(io::stderr(), "framescope: {text}").ok();
}

/// Says what went wrong, if anything did, and gives the exit status.
fn status_of(result: Result<()>) -> u8 {
    let Some(error) = result.err().filter(|error| !error.is::<OutputClosed>()) else { return 0 };
    if !error.is::<Told>() {
        remark(format_args!("{error:#}"));
    }
    match error.downcast_ref() {
        Some(&Interrupted { signal, .. }) => signals::status_of(signal),
        None if error.is::<Usage>() => 2,
        None if error.is::<Shortfall>() => 3,
        None => 1,
    }
}

/// A detector's parameter that has the name of one of framescope's own flags.
fn clashing_flag(command: &clap::Command) -> Option<&str> {
    let flags: Vec<_> = command
        .get_arguments()
        .map(|flag| flag.get_long().unwrap_or(flag.get_id().as_str()))
        .chain(["help", "version"])
        .collect();
    let twice = (0..flags.len()).find(|&index| flags[..index].contains(&flags[index]));
    twice.map(|index| flags[index]).or_else(|| command.get_subcommands().find_map(clashing_flag))
}

/// clap quotes the argument that it refuses.
fn exit_without_secrets(error: &clap::Error) -> ! {
    let secret = |argument: std::ffi::OsString| {
        let typed = argument.to_string_lossy().into_owned();
        // A password may have spaces in it, which the search for one takes for its end.
        let shown = without_secrets(&if typed.starts_with("gst:") {
            typed.clone()
        } else {
            typed.replace(' ', "%20")
        });
        shown.contains("***").then_some((typed, shown))
    };
    let secrets: Vec<_> = std::env::args_os().filter_map(secret).collect();
    if secrets.is_empty() || !error.use_stderr() {
        error.exit();
    }
    let text = secrets.iter().fold(error.to_string(), |text, (typed, shown)| text.replace(typed, shown));
    write!(io::stderr(), "{}", without_secrets(&text)).ok();
    std::process::exit(error.exit_code())
}

/// Runs the program with this process's arguments, and with the detectors and sources that it has registered.
///
/// It does not return from the window, whose end is that of the process.
pub fn main() -> ExitCode {
    let command = Cli::command();
    if let Some(flag) = clashing_flag(&command) {
        remark(format_args!("a detector has a parameter `{flag}`, which is one of framescope's own flags"));
        return ExitCode::FAILURE;
    }
    let matches = command.try_get_matches().unwrap_or_else(|error| exit_without_secrets(&error));
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
    let result = match cli.command {
        None => window::run(cli.window, matches),
        Some(Command::Devices(arguments)) => devices::run(&arguments),
        Some(Command::Analyze(arguments)) => analyze::run(&arguments, matches),
        Some(Command::Profile(arguments)) => profile::run(&arguments, matches),
        Some(Command::Bench(arguments)) => bench::run(&arguments, matches),
        Some(Command::Opencv(input)) => opencv::run(&input, matches),
        Some(Command::Serve) => serve::run(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "framescope", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    };
    status_of(result).into()
}
