//! An instant as the microseconds since it, since two machines share no clock.

use std::time::{Duration, Instant};

use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<S: Serializer>(instant: &Instant, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(instant.elapsed().as_micros().try_into().unwrap_or(u32::MAX))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Instant, D::Error> {
    let (age, now) = (Duration::from_micros(u32::deserialize(deserializer)?.into()), Instant::now());
    Ok(now.checked_sub(age).unwrap_or(now))
}
