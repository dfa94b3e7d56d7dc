//! Every run ends, with a status that tells the truth.

mod common;

use std::io::Write;

use common::program::*;

#[test]
fn a_source_of_nothing_but_damaged_frames_fails_with_the_cause() {
    let (scratch, [_, damaged]) = (Scratch::new(), good_and_damaged_jpeg(9));
    scratch.file("clip", damaged.repeat(5));
    for words in
        ["profile clip --frames 1", "profile clip", "profile - --frames 1", "analyze clip", "bench clip"]
    {
        run_with_input(&mut scratch.framescope(words), &damaged.repeat(5)).fails(1, "JPEG is damaged");
    }
}

#[test]
fn a_run_with_a_limit_gives_up_on_a_source_that_falls_silent_or_bad() {
    let [good, damaged] = good_and_damaged_jpeg(9);
    let cases = [
        ("profile - --frames 5", good.clone(), "no frames have come for"),
        ("analyze - --frames 5", Vec::new(), "no frames have come for"),
        ("profile - --seconds 1", damaged.repeat(3), "only damaged frames have come for"),
    ];
    let started = cases.map(|(words, input, mention)| {
        let running = Running::start(&mut framescope(words));
        running.0.stdin.as_ref().unwrap().write_all(&input).unwrap();
        (running, mention)
    });
    started.into_iter().for_each(|(mut running, mention)| running.finish().fails(1, mention));
}

#[cfg(unix)]
mod signals {
    use std::{fs, io::Read, os::unix::process::CommandExt, process::Command};

    use super::*;

    fn await_output(running: &mut Running) {
        running.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    }

    #[test]
    fn an_interrupted_analyze_of_a_pipe_ends_with_128_and_the_signal() {
        for (signal, status) in [("HUP", 129), ("INT", 130), ("TERM", 143)] {
            let mut running = Running::start(&mut framescope("analyze -"));
            running.0.stdin.as_ref().unwrap().write_all(b"YUV4MPEG2 W1 H1 Cmono\nFRAME\na").unwrap();
            await_output(&mut running);
            // These tests may themselves be under nohup.
            running.signal(signal, "");
            let is_ignored = signal == "HUP"
                && Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().success();
            if !is_ignored {
                running.finish().fails(status, "interrupted after 1 frames");
            }
        }
    }

    #[test]
    fn an_interrupt_is_how_an_endless_source_ends() {
        let mut running = Running::start(&mut framescope("analyze demo --size 64x48"));
        await_output(&mut running);
        running.signal("INT", "");
        running.finish().fails(0, "");
    }

    #[test]
    fn ctrl_c_does_not_make_a_healthy_movie_look_damaged() {
        let scratch = Scratch::new();
        let movie = "-v error -f lavfi -i testsrc=320x240:duration=40 -c:v mpeg4 clip.mkv";
        assert!(
            Command::new("ffmpeg")
                .args(movie.split(' '))
                .current_dir(scratch.path(""))
                .status()
                .unwrap()
                .success()
        );
        let mut running = Running::start(scratch.framescope("analyze clip.mkv").process_group(0));
        await_output(&mut running);
        running.signal("INT", "-");
        let ran = running.finish();
        ran.fails(130, "interrupted");
        assert!(!ran.stderr.contains("damaged"), "{}", ran.stderr);
    }

    #[test]
    fn nohup_protects_a_run() {
        let program = framescope("analyze -");
        let mut running =
            Running::start(Command::new("nohup").arg(program.get_program()).args(program.get_args()));
        let mut input = running.0.stdin.take().unwrap();
        input.write_all(b"YUV4MPEG2 W1 H1 Cmono\nFRAME\na").unwrap();
        await_output(&mut running);
        running.signal("HUP", "");
        input.write_all(&b"FRAME\nb".repeat(9)).unwrap();
        drop(input);
        let ran = running.finish();
        assert_eq!((ran.status, ran.stdout.lines().count()), (Some(0), 10));
    }

    #[test]
    fn an_interrupt_finishes_the_recording_and_the_trace() {
        let (scratch, words) =
            (Scratch::new(), "profile demo --size 64x48 --seconds 600 --record take --trace trace");
        let mut running = Running::start(&mut scratch.framescope(words));
        wait_until("frames on disk", || {
            scratch.path("take").metadata().is_ok_and(|file| file.len() > 20_000)
        });
        running.signal("INT", "");
        let ran = running.finish();
        ran.fails(0, &format!("Recorded {} frames", run(&mut scratch.framescope("analyze take")).ok().len()));
        serde_json::from_slice::<serde_json::Value>(&fs::read(scratch.path("trace")).unwrap()).unwrap();
    }
}
