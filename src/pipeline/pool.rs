//! Buffers that circulate, so that the steady state allocates no frame or plane.

use std::{
    ops::{Deref, DerefMut},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

/// Keeps values that are not in use. It grows only to the most that were ever in use at once.
#[derive(Default)]
pub(crate) struct Pool<T>(Arc<Mutex<Vec<T>>>);

impl<T: Default> Pool<T> {
    /// The value that came back last, which is the likeliest to be in cache, or else a new one.
    pub fn take(&self) -> Pooled<T> {
        Pooled { value: Some(self.0.lock().pop().unwrap_or_default()), pool: Arc::downgrade(&self.0) }
    }
}

/// A value that returns to its pool when it is dropped.
pub struct Pooled<T> {
    value: Option<T>,
    pool: Weak<Mutex<Vec<T>>>,
}

impl<T> Deref for Pooled<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("the value leaves only on drop")
    }
}

impl<T> DerefMut for Pooled<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("the value leaves only on drop")
    }
}

impl<T> Drop for Pooled<T> {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade() {
            pool.lock().extend(self.value.take());
        }
    }
}
