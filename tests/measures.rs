//! The figures of `analyze` that are followed over time, as JSON and as CSV.

mod common;

use common::program::*;
use serde_json::json;

/// Two frames of 4x3: a spot of 12 that gives Laplacians of -48 and 12, and then all 6.
fn frames() -> Vec<u8> {
    [[0, 0, 0, 0, 0, 12, 0, 0, 0, 0, 0, 0], [6; 12]].concat()
}

#[test]
fn the_mean_is_always_given_and_the_measures_on_request() {
    let plain = analyze(&frames(), "--format gray --size 4x3");
    assert_eq!(
        (plain.column("mean"), plain.column("stddev")),
        (json!([1.0, 6.0]), json!([11_f64.sqrt(), 0.0]))
    );
    assert!(!plain.stdout.contains("sharpness") && !plain.stdout.contains("change"));
    let measured = analyze(&frames(), "--format gray --size 4x3 --measure sharpness,change");
    assert_eq!(
        (measured.column("sharpness"), measured.column("change")),
        (json!([900.0, 0.0]), json!([null, 6.0]))
    );
    let region = analyze(&frames(), "--format gray --size 4x3 --measure sharpness,change --roi 1,1,2,1");
    assert!(region.stdout.contains(r#""mean":6.0,"stddev":6.0,"sharpness":null,"change":null"#));
}

#[test]
fn csv_has_a_header_and_an_empty_cell_for_no_number() {
    let ran = analyze(&frames(), "--format gray --size 4x3 --fps 10 --csv --measure change --detector edges");
    let lines = [
        "frame,time,width,height,min,max,min_count,max_count,peak_count,mean,stddev,change,edge_count",
        "0,0.0,4,3,0,12,11,1,0,1.0,3.3166247903554,,0",
        "1,0.1,4,3,6,6,12,12,0,6.0,0.0,6.0,0",
    ];
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), lines);
}
