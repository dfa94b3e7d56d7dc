//! The size of a pipe's buffer.

/// A frame crosses the usual 64 KiB pipe in dozens of context switches. Anything but a pipe refuses.
#[cfg(target_os = "linux")]
pub(super) fn widen(pipe: &impl std::os::fd::AsFd) {
    rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20).ok();
}

#[cfg(not(target_os = "linux"))]
pub(super) fn widen<T>(_pipe: &T) {}
