#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    framescope::read_link(bytes);
});
