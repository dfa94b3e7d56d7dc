#![no_main]

use framescope::source::stream::Container;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| framescope_fuzz::drain_pipe(bytes, Container::Pictures));
