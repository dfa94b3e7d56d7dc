//! A channel of one slot in which the newest message wins.

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded, select};

/// The sending end. It never waits.
pub(crate) struct Mailbox<T> {
    sender: Sender<T>,
    evictor: Receiver<T>,
}

impl<T> Mailbox<T> {
    pub fn new() -> (Self, Receiver<T>) {
        Self::with_room(1)
    }

    /// One with more slots, to [`queue`](Self::queue) in.
    pub fn with_room(slots: usize) -> (Self, Receiver<T>) {
        let (sender, receiver) = bounded(slots);
        (Self { sender, evictor: receiver.clone() }, receiver)
    }

    /// Returns the message that `message` replaced, if the last one was not taken in time.
    pub fn post(&self, mut message: T) -> Option<T> {
        let mut replaced = None;
        while let Err(TrySendError::Full(refused)) = self.sender.try_send(message) {
            (replaced, message) = (self.evictor.try_recv().ok(), refused);
        }
        replaced
    }

    /// Waits for a slot instead, for as long as `owner` is connected. Returns whether it was sent.
    pub fn queue(&self, message: T, owner: &Receiver<()>) -> bool {
        select! {
            send(self.sender, message) -> sent => sent.is_ok(),
            recv(owner) -> _ => false,
        }
    }
}
