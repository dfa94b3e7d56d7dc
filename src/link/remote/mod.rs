//! The same link over a byte stream: the kernels run on a board, and the window here.
//!
//! ```text
//! window ═ client ─(requests)─▶ ssh ─▶ server ═ host
//!                 ◀─(batches)──
//! ```
//!
//! The board sends no more pictures ahead than fill the round trip, so no queue forms. The window's side
//! takes nothing on trust: `wire` bounds each message, `receiver` and `unpack` check what is in it.

mod client;
mod flow;
mod line;
mod pack;
mod patch;
mod receiver;
mod server;
mod shot;
mod ssh;
mod standing;
#[cfg(test)]
pub mod tests;
mod unpack;
mod wire;

pub use client::Board;
#[cfg(any(fuzzing, test))]
pub use receiver::read_all;
pub use server::serve;
pub use ssh::{HostName, Ssh};
pub use wire::Start;
