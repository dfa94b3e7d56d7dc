//! The verdict on runs whose every time is made up, so that no test depends on this machine's pace.

use std::{
    fs,
    time::{Duration, Instant},
};

use super::*;
use crate::{
    common::{program::Scratch, puppet::claimed},
    source::{
        Kind, Mode, SourceInfo,
        camera::{Control, ControlKind},
    },
};

/// Three seconds of a 1080p MJPEG webcam, whose frames each take 1 ms.
struct Run {
    source: SourceInfo,
    controls: Vec<Control>,
    source_decodes: bool,
    /// The milliseconds before each frame, and whether it is lost.
    source_gives: fn(u64) -> (u64, Option<Loss>),
    steps: Vec<(Step, u64)>,
    effort: Effort,
    health: Health,
}

fn mode(format: &str, size: &str, fps: &str) -> Mode {
    Mode { encoding: format.parse().unwrap(), size: size.parse().unwrap(), rate: fps.parse().ok() }
}

impl Default for Run {
    fn default() -> Self {
        let modes = vec![
            mode("mjpeg", "1920x1080", "30"),
            mode("yuyv", "1920x1080", "5"),
            mode("mjpeg", "1280x720", "60"),
        ];
        Self {
            source: SourceInfo { mode: modes[0], modes, ..claimed() },
            controls: Vec::new(),
            source_decodes: false,
            source_gives: |_| (33, None),
            steps: vec![(Step::Processing, 1)],
            effort: Effort::default(),
            health: Health::default(),
        }
    }
}

impl Run {
    fn of(kind: Kind) -> Self {
        Self { source: SourceInfo { kind, ..claimed() }, ..Self::default() }
    }

    fn profile(&self) -> Profile {
        let (mut statistics, start) = (Statistics::new(1000, None), Instant::now());
        let (mut now, mut free_from, is_live) = (start, start, !self.source.kind.is_on_demand());
        statistics.effort = self.effort;
        statistics.note_health(start, self.health);
        for index in 0.. {
            let (wait, loss) = (self.source_gives)(index);
            let (wait, period) =
                (Duration::from_millis(wait), self.source.mode.rate.map(|rate| rate.period()));
            if now - start > Duration::from_secs(3) {
                break;
            }
            now += wait;
            statistics.note_wait(now, wait, 1, period, is_live);
            match loss {
                Some(Loss::Outage) => statistics.count_outage(now, wait, 59),
                Some(loss) => statistics.lose(loss, 1, now),
                None => statistics.record(Step::CaptureWait, index, now - wait, wait),
            }
            if loss.is_none() && free_from <= now {
                let mut at = now;
                for &(step, milliseconds) in &self.steps {
                    let time = Duration::from_millis(milliseconds);
                    statistics.record(step, index, at, time);
                    at += if step == Step::GpuCompute { Duration::ZERO } else { time };
                }
                free_from = at;
            }
        }
        let conditions = Conditions {
            source: Some(&self.source),
            controls: &self.controls,
            source_decodes: self.source_decodes,
            ended: Some(now),
            ..Conditions::default()
        };
        Profile::of(&statistics, &conditions, None)
    }

    #[track_caller]
    fn is(&self, limit: Limit, cause: Cause, says: &str, never: &[&str]) {
        let Profile { limited_by, cause: found, verdict, .. } = self.profile();
        assert_eq!((limited_by, found), (limit, cause), "{verdict}");
        assert!(verdict.contains(says) && !never.iter().any(|word| verdict.contains(word)), "{verdict}");
    }
}

fn control(name: &str, value: i64) -> Control {
    Control { id: 0, name: name.into(), kind: ControlKind::Toggle, value, default: 0, active: true }
}

#[test]
fn a_faster_mode_is_offered_only_from_the_cameras_own_list() {
    let mut run = Run::default();
    run.is(Limit::Source, Cause::Pace, "a faster mode is --format mjpeg --size 1280x720 --fps 60", &[]);
    run.source.modes.pop();
    run.is(Limit::Source, Cause::Pace, "no faster mode", &[]);
    Run::of(Kind::Pipe).is(Limit::Source, Cause::Pace, "sets the pace at 30 fps", &["mode", "--fps"]);
    let mut still = Run::of(Kind::File);
    still.source.frame_count = Some(1);
    still.is(Limit::Source, Cause::Pace, "sets the pace", &["mode", "--fps"]);
}

#[test]
fn gaps_and_losses_are_not_taken_for_dim_light() {
    let wrong = &["light", "faster mode"];
    let freezing = |index| (if index % 22 == 21 { 250 } else { 33 }, None);
    let pipe = Run { source_gives: freezing, ..Run::of(Kind::Pipe) };
    pipe.is(Limit::Source, Cause::Stalls, "3 stalls of up to 250 ms: look at the program", wrong);
    assert_eq!(pipe.profile().stalls, Stalls { count: 3, longest_ms: 250.0 });
    let camera = |source_gives| Run { source_gives, ..Run::default() };
    camera(freezing).is(Limit::Source, Cause::Stalls, "cable", wrong);
    let damaged = camera(|index| (33, (index % 7 > 0).then_some(Loss::Corrupt)));
    damaged.is(Limit::Source, Cause::Corrupt, "78 of 91 frames were corrupt", &["light", "faster", "stall"]);
    camera(|index| (33, (index % 2 > 0).then_some(Loss::Driver))).is(
        Limit::Source,
        Cause::Driver,
        "another port",
        wrong,
    );
    let replugged = camera(|index| if index == 9 { (2000, Some(Loss::Outage)) } else { (33, None) });
    replugged.is(Limit::Source, Cause::Outage, "an outage of 2.0 s", &["light", "stall"]);
}

#[test]
fn a_steadily_slow_source_gets_the_cure_that_it_has() {
    let mut run = Run { source_gives: |_| (133, None), ..Run::default() };
    run.is(Limit::Source, Cause::SlowSource, "7.5 of its nominal 30 fps: add light", &["--control", "stall"]);
    run.controls = vec![control("Exposure, Dynamic Framerate", 1)];
    run.is(Limit::Source, Cause::SlowSource, "--control exposure_dynamic_framerate=0", &[]);
    run.controls.push(control("Exposure Time, Absolute", 1300));
    run.is(Limit::Source, Cause::SlowSource, "exposure is 130 ms", &["light"]);
    let slow = |kind, source_decodes| Run { source_gives: |_| (80, None), source_decodes, ..Run::of(kind) };
    slow(Kind::Pipe, false).is(Limit::Source, Cause::SlowSource, "feeds the pipe", &["light"]);
    slow(Kind::File, false).is(Limit::Source, Cause::SlowSource, "disk", &[]);
    slow(Kind::File, true).is(Limit::Decode, Cause::Decode, "Decoding the file takes 80.0 ms", &[]);
}

#[test]
fn slow_work_is_named_with_only_the_cures_that_apply() {
    let mut run = Run { steps: vec![(Step::Decode, 60), (Step::Processing, 1)], ..Run::default() };
    run.is(Limit::Decode, Cause::Decode, "--format mjpeg --size 1280x720 --fps 60", &["yuyv", "threads"]);
    run.source.modes.push(mode("nv12", "1920x1080", "30"));
    run.is(Limit::Decode, Cause::Decode, "--format nv12 --size 1920x1080 --fps 30", &[]);

    let mut run = Run { steps: vec![(Step::Processing, 60)], ..Run::of(Kind::Pipe) };
    run.is(Limit::Processing, Cause::Processing, "60.0 ms a frame", &["threads", "simd", "size", "tiles"]);
    run.effort = Effort { has_spare_cores: true, has_better_simd: true, ..run.effort };
    run.is(Limit::Processing, Cause::Processing, "try the best --simd, more --threads or a region", &[]);
    run.steps.insert(0, (Step::GpuCompute, 50));
    run.is(Limit::Processing, Cause::Gpu, "--minmax cpu", &["threads"]);
}

#[test]
fn throttling_is_read_from_the_systems_files_and_named_where_it_costs_frames() {
    let health = |files: &[(&str, &str)]| {
        let root = Scratch::new();
        let usual = [
            ("devices/system/cpu/cpufreq/policy0/scaling_cur_freq", "600000"),
            ("devices/system/cpu/cpufreq/policy0/cpuinfo_max_freq", "1800000"),
            ("class/thermal/thermal_zone0/type", "cpu-thermal"),
            ("class/thermal/thermal_zone0/temp", "84724"),
            ("class/thermal/thermal_zone1/type", "battery"),
            ("class/thermal/thermal_zone1/temp", "99000"),
            ("class/thermal/cooling_device0/type", "pwm-fan"),
            ("class/thermal/cooling_device0/cur_state", "4"),
        ];
        for (name, text) in usual.iter().chain(files) {
            let file = root.path("sys").join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, format!("{text}\n")).unwrap();
        }
        Sensors::under(root.path("")).poll().unwrap()
    };
    let pi = "devices/platform/soc/soc:firmware/get_throttled";
    let cooler = [
        ("class/thermal/cooling_device1/type", "cpufreq-cpu4"),
        ("class/thermal/cooling_device1/cur_state", "3"),
    ];
    let alarm = [("class/hwmon/hwmon1/name", "rpi_volt"), ("class/hwmon/hwmon1/in0_lcrit_alarm", "1")];
    let (heat, power) = (Some(Throttle::Heat), Some(Throttle::Power));
    for (files, throttled) in [
        (&[(pi, "50000")][..], None),
        (&[(pi, "e0008")], heat),
        (&[(pi, "50005")], power),
        (&cooler, heat),
        (&alarm, power),
    ] {
        assert_eq!(health(files).throttled, throttled, "{files:?}");
    }

    let mut run = Run { health: health(&cooler), ..Run::default() };
    run.is(Limit::Source, Cause::Pace, "throttled by heat (85 °C, 600 of 1800 MHz)", &[]);
    run.steps = vec![(Step::Processing, 60)];
    run.is(Limit::Processing, Cause::Throttling, "a fan. Processing takes 60.0 ms", &[]);
    run.health = health(&alarm);
    run.is(Limit::Processing, Cause::Throttling, "power supply", &["fan"]);
}

#[test]
fn a_window_that_paints_few_results_is_the_limit() {
    let (mut statistics, start) = (Statistics::new(1000, None), Instant::now());
    let at = |index: u64| start + Duration::from_millis(40 * index);
    for index in 0..51 {
        [Step::CaptureWait, Step::Processing]
            .into_iter()
            .for_each(|step| statistics.record(step, index, at(index), Duration::ZERO));
        match index % 5 {
            0 => statistics.record(Step::Paint, index, at(index), Duration::ZERO),
            _ => statistics.lose(Loss::Display, 1, at(index)),
        }
    }
    let profile =
        Profile::of(&statistics, &Conditions { ended: Some(at(50)), ..Conditions::default() }, None);
    assert!(profile.limited_by == Limit::Display && profile.verdict.contains("5 of 25"), "{profile:?}");
    let spread = Spread::of((1..=101).rev().map(Duration::from_millis));
    assert_eq!(spread, Some(Spread { median_ms: 51.0, p95_ms: 96.0, worst_ms: 101.0 }));
}
