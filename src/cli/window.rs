//! `framescope` with no subcommand: the window or, where there can be none, a profile.

use anyhow::{Result, ensure};
use clap::ArgMatches;

use super::{outputs::Pictures, profile, remark, remote::Place};
use crate::{
    pipeline::preset::layout::Layout,
    text::{UnknownName, choices, unknown},
};

/// The graphics interface that the window is drawn with.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = UnknownName, parse_err_fn = unknown::<Self>)]
enum Renderer {
    Vulkan,
    Gl,
    Metal,
    #[strum(to_string = "dx12")]
    Dx12,
}

#[derive(clap::Args)]
#[group(id = "window")]
pub(super) struct Arguments {
    #[command(flatten)]
    pictures: Pictures,
    /// The window's size in points
    #[arg(long, value_name = "WxH")]
    window_size: Option<crate::image::Size>,
    /// Start with the default parameters and layout, and do not remember this run's
    #[arg(long)]
    fresh: bool,
    /// The graphics interface; the best that works unless given
    #[arg(long, value_parser = choices::<Renderer>())]
    renderer: Option<Renderer>,
    /// Hold the window to a Raspberry Pi's GPU limits
    #[arg(long, hide = true)]
    pi_limits: bool,
    #[command(flatten)]
    live: profile::Live,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    place: Place,
}

pub(super) fn run(arguments: Arguments, matches: &ArgMatches) -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_display =
        cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    #[cfg(feature = "window")]
    if has_display {
        return show(arguments, matches);
    }
    let reason = if has_display { "this build has no window" } else { "there is no display" };
    ensure!(arguments.pictures.screenshot.is_none(), "{reason}, so no screenshot can be taken");
    ensure!(arguments.pictures.export.is_none(), "{reason}, so there are no tiles to export");
    ensure!(
        arguments.place.on.is_none(),
        "{reason}, so there is nothing to show a board in; run `framescope profile` there"
    );
    remark(format_args!("{reason}, so this is `framescope profile` instead"));
    profile::run(&arguments.live.into(), matches)
}

#[cfg(feature = "window")]
fn show(arguments: Arguments, matches: &ArgMatches) -> Result<()> {
    use eframe::wgpu::Backends;

    use crate::{
        link::remote::Start,
        pipeline::RunLimit,
        ui::{self, Ending, Folders, Graphics, Launch, Quit, SettingsFile},
    };

    let profile::Live { input, outputs, seconds } = &arguments.live;
    // A run that stops by itself is a script's, and must not depend on the last one.
    let is_unattended = input.frames.is_some() || seconds.is_some();
    let settings_file = SettingsFile::usual().filter(|_| !arguments.fresh && !is_unattended);
    let (mut settings, notice) = settings_file.as_ref().map(SettingsFile::load).unwrap_or_default();
    notice.iter().for_each(remark);
    let (is_remote, remembered) = (arguments.place.on.is_some(), settings.params.clone());
    if is_remote {
        settings.params.compute_as(&Default::default());
    }
    let plan = input.plan_over(&settings.params, matches, is_remote)?;
    let (limit, mut claims) = (RunLimit { frames: plan.frames, duration: *seconds }, plan.claims()?);
    settings_file.iter().for_each(|file| claims.protect(&file.0, "settings file"));
    settings.params = plan.params.clone();
    settings.adopt(&plan.layout);
    settings.arrange(&arguments.layout);
    arguments
        .layout
        .tiles
        .iter()
        .try_for_each(|tiles| tiles.check(plan.params.detector))
        .map_err(super::Usage)?;
    // Anybody may be at a kiosk's keys.
    let settings_file = settings_file.filter(|_| !settings.present);
    if settings.present {
        // Cut to the screen, this fills it even where no window manager grants full screen.
        settings.window_size = [3840.0, 2160.0];
    }
    if let Some(size) = arguments.window_size {
        settings.window_size = [size.width as f32, size.height as f32];
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_planes_to_the_system();
    let (quit, folders) = (Quit::default(), Folders::default());
    let on_signal = quit.clone();
    let saves = outputs.start(claims, &plan, arguments.pictures.clone())?;
    let start = Start { limit, recording: outputs.record.as_ref().map(|path| path.display().to_string()) };
    // Until the board has answered, Ctrl-C is for its password prompt and ends both.
    let (engine, link) = arguments.place.start(&plan, start, &saves)?;
    super::signals::catch(move || on_signal.request())?;
    let launch = Launch {
        link,
        place: arguments.place.arguments(),
        selection: plan.selection,
        ending: settings_file
            .map(|file| Ending::remembering(file, &settings, is_remote.then_some(remembered)))
            .unwrap_or_default(),
        settings,
        notice,
        folders,
        is_unattended,
        saves,
        quit,
    };
    let backends = arguments.renderer.map(|renderer| match renderer {
        Renderer::Vulkan => Backends::VULKAN,
        Renderer::Gl => Backends::GL,
        Renderer::Metal => Backends::METAL,
        Renderer::Dx12 => Backends::DX12,
    });
    let (ending, saves, json) = (launch.ending.clone(), launch.saves.clone(), outputs.json);
    ui::run(launch, Graphics { backends, pi_limits: arguments.pi_limits }, move || {
        let ((summary, saved_there), ended, saved) =
            (engine.finish(), ending.finish(), super::outputs::finish(&saves));
        let report = || summary.filter(|_| json).map_or(Ok(()), super::print);
        super::status_of(ended.and_then(|()| saved.and(saved_there).and(report())))
    })
}

/// Left to itself, glibc keeps freed planes in one arena for each thread. Every source has new threads,
/// so a few dozen changes of source would leave hundreds of megabytes behind.
#[cfg(all(feature = "window", target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator's settings are a C call")]
fn return_planes_to_the_system() {
    // SAFETY: it takes two integers, and no other thread has been started yet.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10) };
}
