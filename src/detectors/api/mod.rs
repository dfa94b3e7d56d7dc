//! What a detector is written against, ours and anyone else's alike.

pub mod description;
pub mod input;
pub mod memory;
pub mod options;
pub mod output;
pub mod outputs;
pub mod parameter;
pub mod planes;
