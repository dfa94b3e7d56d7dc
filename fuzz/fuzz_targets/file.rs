//! Recognising a file, raw frames, TIFF pages, and seeking. The request keeps ffmpeg out of most of it.
#![no_main]

use framescope::source::{Request, Spec};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, target, bytes @ ..] = input else { return };
    let format = ["mjpeg", "nv12", "yuyv", "i420"][usize::from(choice % 4)].parse().ok();
    let request = Request { format, size: format!("{}x3", choice / 4).parse().ok(), ..Request::default() };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    if let Ok(mut source) = Spec::File(file.path().into()).open(&request) {
        for frame in [*target % 8, 0] {
            source.seek(frame.into()).ok();
            framescope_fuzz::drain(&mut *source, bytes.len());
        }
    }
});
