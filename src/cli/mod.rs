//! The command line: its arguments, and the exit status.

mod analyze;
mod bench;
mod devices;
mod outputs;
mod profile;
mod signals;
mod window;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::{
    ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand,
    builder::{OsStringValueParser, TypedValueParser},
    parser::ValueSource,
};
use strum::VariantArray;

use crate::{
    export::Claims,
    pipeline::{Origin, Params, preset},
    source::{
        Pattern, Request, Spec,
        camera::{Selector, Setting},
        pictures_in, registered, without_secrets,
    },
    text::list,
};

const EXAMPLES: &str = "\
Examples:
  framescope                                    the first camera that works, or else the demo
  framescope demo --detector edges --low 40     tune Canny by eye
  framescope clip.mp4 --preset tuned.toml       a file, with saved parameters
  framescope analyze clip.y4m > figures.jsonl   one JSON line a frame
  framescope profile camera --size 1920x1080    what limits the frame rate?
  framescope bench --size 1920x1080             SIMD beside scalar, kernel by kernel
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
    /// Print one JSON line of figures for each frame
    #[command(mut_arg("source", |source| source.required(true)))]
    Analyze(analyze::Arguments),
    /// Run live without a window, then say what limits the frame rate
    Profile(profile::Arguments),
    /// Time the kernels on frames held in memory, SIMD beside scalar
    Bench(bench::Arguments),
    /// Print a script that completes framescope's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The source, and what to compute from it.
#[derive(Args)]
struct Input {
    /// camera:N, libcamera:N, a URL, gst:PIPELINE, demo, pattern:NAME, a file, a folder, or - for standard input
    #[arg(value_parser = OsStringValueParser::new().try_map(Spec::parse), value_hint = clap::ValueHint::FilePath)]
    #[arg(long_help = source_help())]
    source: Option<Spec>,
    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Read parameters from a TOML file; flags override it
    #[arg(long, value_name = "FILE")]
    preset: Option<PathBuf>,
    #[command(flatten)]
    request: Request,
    /// Set a camera's control, named as v4l2-ctl spells it; may be repeated
    #[arg(long = "control", value_name = "NAME=VALUE", value_delimiter = ',', help_heading = "Source")]
    controls: Vec<Setting>,
    #[command(flatten)]
    params: Params,
}

fn source_help() -> String {
    let own = registered().into_iter().map(|own| format!("\n{}: {}", own.name, own.help));
    let usual = "camera, camera:N, a device path, libcamera:N, an http://, https:// or rtsp:// URL, gst:PIPELINE, \
                 demo, pattern:NAME, a file, a folder of pictures, \
                 numbered pictures such as seq/%04d.png, or - for standard input";
    format!("{usual}\n\nThe patterns are {}.{}", list(Pattern::VARIANTS), own.collect::<String>())
}

impl Input {
    /// The flags that were given, over the preset if there is one and otherwise over `base`.
    fn params_over(&self, base: &Params, matches: &ArgMatches) -> Result<Params> {
        let preset = self.preset.as_deref().map(preset::load).transpose()?;
        // The ids of the derived flags have underscores, and those of the detectors' do not.
        let given = |key: &str| {
            let id = matches.ids().find(|id| id.as_str().replace('_', "-") == key);
            id.and_then(|id| matches.value_source(id.as_str())) == Some(ValueSource::CommandLine)
        };
        let params = preset::overridden(preset.as_ref().unwrap_or(base), &self.params, given)?;
        params.check().and(self.request.check()).map_err(Usage)?;
        Ok(params)
    }

    /// The files that this run reads and prints to, which no other output may be.
    fn claims(&self) -> Result<Claims> {
        let mut claims = Claims::default();
        match &self.source {
            Some(Spec::File(path) | Spec::Camera(Selector::Path(path))) => {
                claims.protect(path, "source");
                let pictures = pictures_in(path).and_then(Result::ok).unwrap_or_default();
                pictures.iter().for_each(|picture| claims.protect_name(picture, "source"));
            }
            Some(Spec::Stdin) => claims.protect_standard_input(),
            _ => {}
        }
        self.preset.iter().for_each(|path| claims.protect(path, "preset"));
        claims.claim_standard_output()?;
        Ok(claims)
    }

    /// What to capture from: `usual` unless a source was named.
    fn origin(&self, usual: Spec) -> Origin {
        Origin::new(self.source.clone().unwrap_or(usual), self.request).with_controls(self.controls.clone())
    }

    fn params(&self, matches: &ArgMatches) -> Result<Params> {
        self.params_over(&Params::default(), matches)
    }
}

/// A command line that parses, but cannot be right.
#[derive(Debug, thiserror::Error)]
#[error("{0}; see --help")]
struct Usage(crate::Error);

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
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "framescope", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    };
    status_of(result).into()
}
