//! The arguments that every run has: the source, and what to compute from it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgMatches, parser::ValueSource};

use super::Usage;
use crate::{
    export::Claims,
    kernels::SimdLevel,
    pipeline::{
        Origin, Params,
        preset::{self, PresetFolder, Setup, layout::Layout},
    },
    source::{Selection, Spec},
};

#[derive(clap::Args)]
pub(super) struct Input {
    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Start from a TOML file, or from a preset that the window has saved under this name; flags override it
    #[arg(long, value_name = "FILE|NAME", value_hint = clap::ValueHint::FilePath)]
    preset: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    params: Params,
}

/// The flags that were given, over the preset.
pub(super) struct Plan {
    pub selection: Selection,
    pub params: Params,
    pub frames: Option<u64>,
    /// The preset's alone.
    pub layout: Layout,
    preset: Option<PathBuf>,
    pub is_remote: bool,
}

impl Input {
    pub fn plan(&self, matches: &ArgMatches) -> Result<Plan> {
        self.plan_over(&Params::default(), matches, false)
    }

    pub fn plan_with_source(&self, matches: &ArgMatches) -> Result<Plan> {
        let plan = self.plan(matches)?;
        ensure!(plan.selection.source.is_some(), Usage("give a SOURCE, as the preset has none".into()));
        Ok(plan)
    }

    /// Without a preset, the parameters that have no flag are those of `base`.
    ///
    /// For a run that `is_remote`, the source and the SIMD level are another machine's.
    pub fn plan_over(&self, base: &Params, matches: &ArgMatches, is_remote: bool) -> Result<Plan> {
        let preset = self.preset.as_deref().map(|name| PresetFolder::default().find(name)).transpose()?;
        let loaded = preset.as_deref().map(Setup::load).transpose()?;
        let Setup { selection, params, layout } =
            loaded.unwrap_or_else(|| Setup { params: base.clone(), ..Setup::default() });
        // The ids of the derived flags have underscores, and those of the detectors' do not.
        let given = |key: &str| {
            let id = matches.ids().find(|id| id.as_str().replace('_', "-") == key);
            id.and_then(|id| matches.value_source(id.as_str())) == Some(ValueSource::CommandLine)
        };
        // Only a flag may name another CPU's level, so that is kept out of the keys.
        let merged = preset::overridden(&params, &Params { simd: None, ..self.params.clone() }, given)?;
        let (selection, params) = (
            self.selection.clone().over(selection),
            Params { simd: self.params.simd.or(merged.simd), ..merged },
        );
        params
            .simd
            .filter(|_| !is_remote)
            .map(|level| level.to_string().parse::<SimdLevel>())
            .transpose()
            .map_err(Usage)?;
        params.check().and(selection.request.check()).map_err(|error| Usage(error.to_string()))?;
        Ok(Plan { selection, params, frames: self.frames, layout, preset, is_remote })
    }
}

impl Plan {
    /// The files that this run reads and prints to, which no other output may be.
    pub fn claims(&self) -> Result<Claims> {
        let mut claims = Claims::default();
        self.selection
            .source
            .iter()
            .filter(|_| !self.is_remote)
            .for_each(|source| claims.protect_source(source));
        self.preset.iter().for_each(|path| claims.protect(path, "preset"));
        claims.claim_standard_output()?;
        Ok(claims)
    }

    /// What to capture from: `usual` unless a source was named.
    pub fn origin(&self, usual: Spec) -> Origin {
        Origin::of(Selection {
            source: self.selection.source.clone().or(Some(usual)),
            ..self.selection.clone()
        })
    }
}
