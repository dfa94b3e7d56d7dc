//! A source as the user has chosen it: its name, its mode and its controls.

use std::mem::discriminant;

use clap::builder::{OsStringValueParser, TypedValueParser};
use strum::VariantArray;

use super::{Pattern, Request, Spec, camera::Setting, registered};
use crate::text::list;

/// A source, with the mode and the controls that are wanted of it.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, serde::Serialize, serde::Deserialize)]
pub(crate) struct Selection {
    /// camera:N, libcamera:N, a URL, gst:PIPELINE, demo, pattern:NAME, a file, a folder, or - for standard input
    #[arg(value_parser = OsStringValueParser::new().try_map(Spec::parse), value_hint = clap::ValueHint::FilePath)]
    #[arg(long_help = source_help())]
    #[serde(with = "as_typed")]
    pub source: Option<Spec>,
    #[command(flatten)]
    pub request: Request,
    /// Set a camera's control, named as v4l2-ctl spells it; may be repeated
    #[arg(long = "control", value_name = "NAME=VALUE", value_delimiter = ',', help_heading = "Source")]
    pub controls: Vec<Setting>,
}

fn source_help() -> String {
    let own = registered().into_iter().map(|own| format!("\n{}: {}", own.name, own.help));
    let usual = "camera, camera:N, camera:auto, a device path, libcamera:N, an http://, https:// or rtsp:// URL, \
                 gst:PIPELINE, demo, pattern:NAME, a file, a folder of pictures, \
                 numbered pictures such as seq/%04d.png, or - for standard input";
    format!("{usual}\n\nThe patterns are {}.{}", list(Pattern::VARIANTS), own.collect::<String>())
}

impl Selection {
    pub fn new(source: Spec, request: Request) -> Self {
        Self { source: Some(source), request, controls: Vec::new() }
    }

    /// The source, which is the first camera that works unless one is named.
    pub fn spec(&self) -> Spec {
        self.source.clone().unwrap_or_default()
    }

    /// This, with what it leaves open taken from `base`, unless that is meant for another sort of source.
    pub fn over(mut self, base: Self) -> Self {
        if self.source.as_ref().zip(base.source.as_ref()).is_some_and(|(own, other)| !are_alike(own, other)) {
            return self;
        }
        let (Request { format, size, fps, stride, rows, backend }, under) = (self.request, base.request);
        let request = Request {
            format: format.or(under.format),
            size: size.or(under.size),
            fps: fps.or(under.fps),
            stride: stride.or(under.stride),
            rows: rows.or(under.rows),
            backend: backend.or(under.backend),
        };
        let mut controls = base.controls;
        controls.retain(|kept| self.controls.iter().all(|own| own.name() != kept.name()));
        controls.append(&mut self.controls);
        Self { source: self.source.or(base.source), request, controls }
    }
}

/// Whether a mode and controls that suit one may be meant for the other.
fn are_alike(one: &Spec, other: &Spec) -> bool {
    let sort = |spec: &Spec| match spec {
        Spec::Camera(_) | Spec::Libcamera(_) => discriminant(&Spec::Automatic),
        Spec::Pattern(_) => discriminant(&Spec::Demo),
        Spec::File(_) => discriminant(&Spec::Stdin),
        other => discriminant(other),
    };
    sort(one) == sort(other)
}

/// A source as it would be typed, with any password, for the machine that is to open it.
mod as_typed {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    use super::Spec;

    pub fn serialize<S: Serializer>(source: &Option<Spec>, serializer: S) -> Result<S::Ok, S::Error> {
        let typed = |spec: &Spec| match spec {
            Spec::Network(url) => url.with_secrets().into(),
            Spec::Gstreamer(pipeline) => format!("gst:{pipeline}"),
            other => other.argument(),
        };
        source.as_ref().map(typed).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Spec>, D::Error> {
        let typed = Option::<String>::deserialize(deserializer)?;
        typed.map(|typed| Spec::parse(typed.into()).map_err(Error::custom)).transpose()
    }
}
