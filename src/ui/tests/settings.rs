//! `window.json` as a release stored it, and as people edit it.

use std::fs;

use serde_json::{Value, json};

use crate::{
    common::program::*,
    ui::{Settings, SettingsFile},
};

const STORED: &str = include_str!("../../../tests/data/stored/window.json");

/// The settings as JSON, so that they can be compared with the text that they came from.
fn load(file: &SettingsFile) -> (Value, Option<String>) {
    let (settings, notice) = file.load();
    let mut json = json!(settings);
    // These are newer than the stored file.
    assert_eq!(json["params"].as_object_mut().unwrap().remove("levels"), Some(Value::Null));
    let newer = ["trend", "recent"].map(|key| json.as_object_mut().unwrap().remove(key));
    assert_eq!(newer, [json!("count"), json!([])].map(Some));
    let overlays = json["overlays"].as_object_mut().unwrap();
    assert_eq!(["color", "weight"].map(|key| overlays.remove(key)), [json!("green"), json!(1.0)].map(Some));
    (json, notice)
}

#[test]
fn stored_settings_open_whole_however_they_were_saved() {
    let scratch = Scratch::new();
    for text in
        [STORED.into(), format!("\u{FEFF}{}", STORED.replace('\n', "\r\n")), STORED.replace("max-c", "max_c")]
    {
        assert_eq!(load(&SettingsFile(scratch.file("window.json", text))), (STORED.parse().unwrap(), None));
    }
}

#[test]
fn a_bad_key_or_value_costs_only_itself_and_the_file_is_kept() {
    let default = load(&SettingsFile(Scratch::new().path("absent"))).0;
    for (pointer, bad) in [
        ("/tiles", json!(99)),
        ("/params/bins", json!(0)),
        ("/params/low", json!("much")),
        ("/stages/1", json!("sepia")),
        ("/window_size/0", json!(1e30)),
        ("/overlays", json!(7)),
    ] {
        let (scratch, mut edited) = (Scratch::new(), STORED.parse::<Value>().unwrap());
        let mut expected = edited.clone();
        *expected.pointer_mut(pointer).unwrap() = default.pointer(pointer).unwrap().clone();
        (*edited.pointer_mut(pointer).unwrap(), edited["colour"]) = (bad, json!("red"));
        let file = SettingsFile(scratch.file("window.json", edited.to_string()));
        let (settings, notice) = load(&file);
        assert_eq!(settings, expected);
        assert!(notice.is_some_and(
            |notice| notice.contains(&pointer[1..].replace('/', ".")) && notice.contains("colour")
        ));
        file.save(&file.load().0).unwrap();
        assert_eq!(load(&file), (expected, None));
        assert_eq!(fs::read_to_string(scratch.path("window-001.json")).unwrap(), edited.to_string());
    }
}

#[test]
fn a_file_that_cannot_be_read_is_left_as_it_is() {
    for bytes in [&STORED.as_bytes()[..99], b"\xFF\xFE{\0}\0", b"[1]"] {
        let scratch = Scratch::new();
        let file = SettingsFile(scratch.file("window.json", bytes));
        let (settings, notice) = file.load();
        assert!(settings == Settings::default() && notice.unwrap().contains("cannot be read"));
        file.save(&settings).unwrap();
        assert_eq!(fs::read(file.0).unwrap(), bytes);
    }
}
