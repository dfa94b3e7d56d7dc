//! `framescope analyze`: one JSON line a frame.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use clap::ArgMatches;
use crossbeam_channel::RecvTimeoutError;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Input, interrupted, print, remark, stop_on_interrupt};
use crate::{
    pipeline::{Analysis, Analyzer, Capture, Delivery, Monitor, Origin, Picture, Pool, Status, Wanted, save},
    source::SourceInfo,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Also write each frame's planes to this folder, as 000000-channel.npy and so on
    #[arg(long, value_name = "DIR")]
    save_planes: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

pub(super) fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<()> {
    let Arguments { input, save_planes } = arguments;
    let params = input.params(matches)?;
    if let Some(folder) = save_planes {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }
    stop_on_interrupt(|| ())?;
    let wanted = if save_planes.is_some() { Wanted::PLANES } else { Wanted::default() };
    let (mut analyzer, mut analysis, mut progress) = (Analyzer::default(), Analysis::default(), None);
    let shares_terminal = io::stdout().is_terminal();
    each_picture(input, input.frames, |picture, source| {
        analyzer.run(picture.frame(), &params, wanted, &mut analysis)?;
        if let Some(folder) = save_planes {
            save::planes(&analysis, folder, &format!("{:06}-", picture.index()))?;
        }
        let total = source.frame_count.into_iter().chain(input.frames).min();
        let (bar, line) = (
            progress.get_or_insert_with(|| progress_bar(total)),
            serde_json::to_string(&analysis.report(picture.index()))?,
        );
        bar.inc(1);
        if shares_terminal { bar.suspend(|| print(line)) } else { print(line) }
    })
}

/// Hands up to `most` of the source's frames to `take`, while the next is being read.
///
/// Damaged frames are passed over. In a file they make the whole a failure, once the rest is done.
pub(super) fn each_picture(
    input: &Input,
    most: Option<u64>,
    mut take: impl FnMut(Picture, &SourceInfo) -> Result<()>,
) -> Result<()> {
    let monitor = Monitor::new(1, None, || ());
    let origin = Origin::new(input.source.clone().unwrap_or(crate::source::Spec::Demo), input.request);
    let (_capture, packets) =
        Capture::start(origin, Delivery::Every { most: most.unwrap_or(u64::MAX) }, &monitor);
    let (decoded, mut source, mut damage) = (Pool::default(), None, None);
    let (mut taken, mut stalled) = (0, false);
    while most.is_none_or(|most| taken < most) && !interrupted() {
        let packet = match packets.recv_timeout(Duration::from_millis(100)) {
            Ok(packet) => packet,
            Err(RecvTimeoutError::Timeout) => {
                let silence = monitor.lock().stall().filter(|silence| silence.as_secs() >= 5);
                if !std::mem::replace(&mut stalled, silence.is_some()) && stalled {
                    remark("no frames have come for 5 seconds; still waiting");
                }
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => match &monitor.lock().status {
                Status::Failed(message) => bail!("{message}"),
                _ => break,
            },
        };
        if source.is_none() {
            source = monitor.lock().source.clone();
            source.iter().flat_map(|source| &source.notice).for_each(remark);
        }
        match (packet.index, Picture::new(packet, &decoded), &source) {
            (_, Ok(picture), Some(source)) => {
                take(picture, source)?;
                taken += 1;
            }
            (index, picture, _) => {
                monitor.lock().lost.corrupt += 1;
                damage = damage.or(picture.err().map(|error| format!("frame {index}: {error}")));
            }
        }
    }
    let lost = monitor.lock().lost;
    match damage.zip(source.filter(|source| source.kind != crate::source::Kind::Camera)) {
        Some((first, source)) => {
            bail!("{}: damaged frames skipped: {}. The first was {first}", source.name, lost.corrupt)
        }
        None if lost.total() > 0 => remark(format_args!("frames were lost: {lost}")),
        None => {}
    }
    Ok(())
}

/// Shows only where standard error is a terminal.
fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {pos}/{len} frames, {per_sec:0}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {pos} frames, {per_sec:0}"),
    };
    bar.with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}
