//! The instruction sets that the kernels are compiled for.

use std::{fmt, str::FromStr};

use fearless_simd::Level;

use crate::text::list;

const SCALAR: &str = "scalar";

/// An instruction set that this CPU has: `neon`, `sse2`, `sse4.2`, `avx2` or `avx512`; or `scalar`.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
pub struct SimdLevel {
    name: &'static str,
    level: Level,
}

impl SimdLevel {
    /// Every vector level that this CPU can run, narrowest first.
    pub fn available() -> Vec<Self> {
        Self::levels().collect()
    }

    fn levels() -> impl Iterator<Item = Self> {
        let best = Level::new();
        let levels = cfg_select! {
            any(target_arch = "x86", target_arch = "x86_64") => [
                ("sse2", best.as_sse2().map(Level::Sse2)),
                ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
                ("avx2", best.as_avx2().map(Level::Avx2)),
                ("avx512", best.as_avx512().map(Level::Avx512)),
            ],
            target_arch = "aarch64" => [("neon", Some(best))],
            _ => [("portable", Some(best))],
        };
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? }))
    }

    /// The widest level that this CPU can run.
    pub fn best() -> Self {
        Self::levels().last().unwrap_or(Self { name: "portable", level: Level::new() })
    }

    /// No vectors: every kernel and detector runs as a plain loop, on the calling thread.
    ///
    /// Code of your own under [`vectorize!`](crate::vectorize) gets the narrowest vectors.
    pub fn scalar() -> Self {
        Self { name: SCALAR, ..Self::levels().next().unwrap_or_else(Self::best) }
    }

    /// The level of that name on any CPU, to stand for another machine's. Where this CPU lacks it, it runs as the
    /// narrowest vectors.
    pub fn of_any_cpu(name: &str) -> Result<Self, String> {
        let known = ["neon", "sse2", "sse4.2", "avx2", "avx512", "portable"]
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(name));
        name.parse().or_else(|error| known.map(|name| Self { name, ..Self::scalar() }).ok_or(error))
    }

    /// Whether this is [`scalar`](Self::scalar).
    #[inline]
    pub fn is_scalar(self) -> bool {
        self.name == SCALAR
    }

    /// The proof that the CPU has this level, which [`vectorize!`](crate::vectorize) dispatches on.
    #[inline]
    pub fn level(self) -> Level {
        self.level
    }
}

/// Evaluates an expression with the token of a [`Cpu`](crate::Cpu)'s SIMD level, and that level's instructions.
///
/// The expression is compiled once for each level. Use it once for a band, not for each vector.
#[macro_export]
macro_rules! vectorize {
    ($cpu:expr, $simd:pat => $body:expr) => {
        $crate::simd::prelude::fearless_simd::dispatch!($cpu.simd().level(), $simd => $body)
    };
}

/// Whether picking bytes by index would be done a lane at a time, as it is on SSE2.
#[inline(always)]
pub(crate) fn lacks_byte_shuffle(_simd: impl fearless_simd::Simd) -> bool {
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => _simd.level().as_sse4_2().is_none(),
        _ => false,
    }
}

impl PartialEq for SimdLevel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for SimdLevel {
    type Err = String;

    /// Takes a level's name, with or without its punctuation, or `auto` for the best.
    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |name: &str| name.replace(['.', '_', '-'], "").to_lowercase();
        let levels: Vec<_> = [Self::scalar()].into_iter().chain(Self::levels()).collect();
        match levels.iter().find(|level| plain(level.name) == plain(text)) {
            Some(&level) => Ok(level),
            None if text == "auto" => Ok(Self::best()),
            None => Err(format!("this CPU has no SIMD level {text:?}; it has {}", list(levels))),
        }
    }
}
