//! The ioctls and mappings of one V4L2 node, behind safe calls.
//!
//! The `v4l` crate supplies the structures and request codes. Its own wrappers wait for ever, panic on
//! values that they do not know, and have no multi-planar capture.
#![allow(unsafe_code, reason = "the kernel's interface is C")]

use std::{
    fs::File,
    io,
    os::fd::{AsRawFd, BorrowedFd},
    path::Path,
    time::Duration,
};

use memmap2::{MmapOptions, MmapRaw};
use rustix::{
    event::{PollFd, PollFlags},
    fs::OFlags,
    io::Errno,
};
use v4l::{v4l_sys::*, v4l2::vidioc::*};

use crate::{
    image::Size,
    source::{Error, Rate, Result},
};

const BUFFERS: u32 = 4;
const MOST_PLANES: usize = VIDEO_MAX_PLANES as usize;
/// Ends a list that a faulty driver would not.
const MOST_ENTRIES: u32 = 1024;

/// `v4l2_dv_timings`, which starts with its type, the width and the height. The `v4l` crate lacks its requests.
type Timings = [u32; 33];
const VIDIOC_S_DV_TIMINGS: _IOC_TYPE = rustix::ioctl::opcode::read_write::<Timings>(b'V', 87) as _;
const VIDIOC_QUERY_DV_TIMINGS: _IOC_TYPE = rustix::ioctl::opcode::read::<Timings>(b'V', 99) as _;
/// The analogue standards that have 525 lines.
const STANDARDS_525: u64 = 0xF900;

/// A C structure of integers and pointers, so that any bits, zeros included, are a valid value.
trait Plain: Copy {
    fn zeroed() -> Self {
        // SAFETY: implemented only below, for such structures.
        unsafe { std::mem::zeroed() }
    }
}

macro_rules! plain {
    ($($name:ty),+) => { $(impl Plain for $name {})+ };
}

plain!(
    u32,
    u64,
    Timings,
    v4l2_buffer,
    v4l2_capability,
    v4l2_control,
    v4l2_fmtdesc,
    v4l2_format,
    v4l2_frmivalenum
);
plain!(v4l2_frmsizeenum, v4l2_plane, v4l2_queryctrl, v4l2_querymenu, v4l2_requestbuffers, v4l2_streamparm);

/// The text of a C string in an array.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

fn fault(error: impl Into<io::Error>) -> Error {
    let error = error.into();
    match Errno::from_io_error(&error) {
        Some(Errno::BUSY) => Error::Busy,
        Some(Errno::ACCESS | Errno::PERM) => Error::Denied,
        Some(Errno::NODEV | Errno::NOENT | Errno::NXIO) => Error::Unplugged,
        _ => Error::Camera(error.to_string()),
    }
}

/// The driver's answer to a format.
#[derive(Clone, Default)]
pub(super) struct Format {
    pub fourcc: u32,
    pub size: Size,
    /// One for each memory plane.
    pub strides: Vec<usize>,
    pub colorspace: u32,
    pub ycbcr_encoding: u32,
    pub quantization: u32,
}

pub(in crate::source::camera) struct Device {
    file: File,
    pub capability: v4l2_capability,
}

impl Device {
    pub fn open(path: &Path) -> Result<Self> {
        let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Self::on(rustix::fs::open(path, flags, rustix::fs::Mode::empty()).map_err(fault)?.into())
    }

    /// The handle that another library in this process has on `path`. Only that handle may ask about its stream.
    pub fn borrow(path: &Path) -> Option<Self> {
        let mut entries = std::fs::read_dir("/proc/self/fd").ok()?.flatten();
        let entry = entries.find(|entry| entry.path().read_link().is_ok_and(|target| target == path))?;
        // SAFETY: the descriptor is open, as its owner is on this thread, and it is only duplicated.
        let handle = unsafe { BorrowedFd::borrow_raw(entry.file_name().to_str()?.parse().ok()?) };
        Self::on(handle.try_clone_to_owned().ok()?.into()).ok()
    }

    fn on(file: File) -> Result<Self> {
        let mut device = Self { file, capability: Plain::zeroed() };
        device.capability = device.call(VIDIOC_QUERYCAP, device.capability).map_err(fault)?;
        Ok(device)
    }

    /// What this node can do, as opposed to the whole device.
    pub fn abilities(&self) -> u32 {
        let v4l2_capability { capabilities, device_caps, .. } = self.capability;
        if capabilities & V4L2_CAP_DEVICE_CAPS == 0 { capabilities } else { device_caps }
    }

    fn is_multi_planar(&self) -> bool {
        self.abilities() & V4L2_CAP_VIDEO_CAPTURE == 0
    }

    fn buffer_type(&self) -> u32 {
        match self.is_multi_planar() {
            true => v4l2_buf_type_V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE,
            false => v4l2_buf_type_V4L2_BUF_TYPE_VIDEO_CAPTURE,
        }
    }

    fn call<T: Plain>(&self, request: _IOC_TYPE, mut argument: T) -> io::Result<T> {
        assert_eq!((request >> 16) as usize & 0x3FFF, size_of::<T>(), "the request takes another type");
        loop {
            // SAFETY: the kernel touches as many bytes as the request encodes, which was checked above.
            // The one pointer inside an argument is set by `call_on_buffer`.
            match unsafe { v4l::v4l2::ioctl(self.file.as_raw_fd(), request, (&raw mut argument).cast()) } {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.map(|()| argument),
            }
        }
    }

    fn enumerate<T: Plain>(&self, request: _IOC_TYPE, entry: impl Fn(u32) -> T) -> impl Iterator<Item = T> {
        (0..MOST_ENTRIES).map_while(move |index| self.call(request, entry(index)).ok())
    }

    pub fn fourccs(&self) -> Vec<u32> {
        let entry = |index| v4l2_fmtdesc { index, type_: self.buffer_type(), ..Plain::zeroed() };
        self.enumerate(VIDIOC_ENUM_FMT, entry).map(|format| format.pixelformat).collect()
    }

    /// The sizes of a format. A single size is a range of one.
    pub fn sizes(&self, pixel_format: u32) -> Vec<v4l2_frmsize_stepwise> {
        let entry = |index| v4l2_frmsizeenum { index, pixel_format, ..Plain::zeroed() };
        let range = |entry: v4l2_frmsizeenum| {
            // SAFETY: both members are integers, in a union that started as zeros.
            let (one, range) = unsafe { (entry.__bindgen_anon_1.discrete, entry.__bindgen_anon_1.stepwise) };
            if entry.type_ != v4l2_frmsizetypes_V4L2_FRMSIZE_TYPE_DISCRETE {
                return range;
            }
            let (min_width, max_width, min_height, max_height) =
                (one.width, one.width, one.height, one.height);
            v4l2_frmsize_stepwise {
                min_width,
                max_width,
                step_width: 1,
                min_height,
                max_height,
                step_height: 1,
            }
        };
        self.enumerate(VIDIOC_ENUM_FRAMESIZES, entry).map(range).collect()
    }

    /// The rates of a format at a size, each as its slowest and its fastest.
    pub fn rates(&self, pixel_format: u32, size: Size) -> Vec<(Rate, Rate)> {
        let (width, height) = (size.width as u32, size.height as u32);
        let entry = |index| v4l2_frmivalenum { index, pixel_format, width, height, ..Plain::zeroed() };
        let range = |entry: v4l2_frmivalenum| {
            // SAFETY: as in `sizes`. A discrete interval lies where a range has its minimum.
            let range = unsafe { entry.__bindgen_anon_1.stepwise };
            let is_discrete = entry.type_ == v4l2_frmivaltypes_V4L2_FRMIVAL_TYPE_DISCRETE;
            Some((rate_of(if is_discrete { range.min } else { range.max })?, rate_of(range.min)?))
        };
        self.enumerate(VIDIOC_ENUM_FRAMEINTERVALS, entry).filter_map(range).collect()
    }

    /// The size of the HDMI or analogue signal, if this is an input for one.
    pub fn signal(&self) -> Option<Size> {
        if let Ok([_, width, height, ..]) = self.call(VIDIOC_QUERY_DV_TIMINGS, Timings::zeroed()) {
            return Some(Size::new(width as usize, height as usize));
        }
        let standard = self.call(VIDIOC_G_STD, 0_u64).ok().filter(|&standard| standard != 0)?;
        Some(Size::new(720, if standard & STANDARDS_525 != 0 { 480 } else { 576 }))
    }

    /// Has an HDMI input take on the timings of its signal, which it never does by itself.
    pub fn follow_signal(&self) {
        self.call(VIDIOC_QUERY_DV_TIMINGS, Timings::zeroed())
            .and_then(|found| self.call(VIDIOC_S_DV_TIMINGS, found))
            .ok();
    }

    pub(super) fn format(&self) -> Result<Format> {
        self.exchange_format(VIDIOC_G_FMT, Plain::zeroed())
    }

    /// A `stride` of 0 leaves the padding to the driver.
    pub(super) fn set_format(&self, pixelformat: u32, size: Size, stride: usize) -> Result<Format> {
        let (width, height, bytesperline) = (size.width as u32, size.height as u32, stride as u32);
        let mut format = v4l2_format::zeroed();
        // SAFETY: as in `sizes`.
        let (single, mut multi) = unsafe { (format.fmt.pix, format.fmt.pix_mp) };
        if self.is_multi_planar() {
            multi.plane_fmt[0].bytesperline = bytesperline;
            format.fmt.pix_mp = v4l2_pix_format_mplane { width, height, pixelformat, ..multi };
        } else {
            // Without the magic number the driver does not report the matrix and the range.
            let priv_ = V4L2_PIX_FMT_PRIV_MAGIC;
            format.fmt.pix = v4l2_pix_format { width, height, pixelformat, bytesperline, priv_, ..single };
        }
        self.exchange_format(VIDIOC_S_FMT, format)
    }

    fn exchange_format(&self, request: _IOC_TYPE, format: v4l2_format) -> Result<Format> {
        let answer =
            self.call(request, v4l2_format { type_: self.buffer_type(), ..format }).map_err(fault)?;
        // SAFETY: as in `sizes`.
        let (single, multi) = unsafe { (answer.fmt.pix, answer.fmt.pix_mp) };
        // SAFETY: as in `sizes`.
        let encodings = unsafe { (single.__bindgen_anon_1.ycbcr_enc, multi.__bindgen_anon_1.ycbcr_enc) };
        // The two kinds start with the same three fields.
        let (fourcc, size) = (single.pixelformat, Size::new(single.width as usize, single.height as usize));
        let (strides, colorspace, ycbcr_encoding, quantization) = if self.is_multi_planar() {
            let planes = multi.plane_fmt.into_iter().take(multi.num_planes.into());
            let strides = planes.map(|plane| plane.bytesperline as usize).collect();
            (strides, multi.colorspace, encodings.1.into(), multi.quantization.into())
        } else {
            (vec![single.bytesperline as usize], single.colorspace, encodings.0, single.quantization)
        };
        Ok(Format { fourcc, size, strides, colorspace, ycbcr_encoding, quantization })
    }

    /// Asks for `rate`, and returns the one in force if the driver has any.
    pub fn set_rate(&self, rate: Option<Rate>) -> Option<Rate> {
        let mut parameters = v4l2_streamparm { type_: self.buffer_type(), ..Plain::zeroed() };
        let set = rate.and_then(|rate| {
            let (denominator, numerator) = rate.fraction();
            parameters.parm.capture.timeperframe = v4l2_fract { numerator, denominator };
            self.call(VIDIOC_S_PARM, parameters).ok()
        });
        let answer = set.or_else(|| self.call(VIDIOC_G_PARM, parameters).ok())?;
        // SAFETY: as in `sizes`.
        rate_of(unsafe { answer.parm.capture.timeperframe })
    }

    pub fn controls(&self) -> impl Iterator<Item = v4l2_queryctrl> {
        let after = move |id: u32| {
            self.call(
                VIDIOC_QUERYCTRL,
                v4l2_queryctrl { id: id | V4L2_CTRL_FLAG_NEXT_CTRL, ..Plain::zeroed() },
            )
            .ok()
        };
        std::iter::successors(after(0), move |control| after(control.id)).take(MOST_ENTRIES as usize)
    }

    pub fn menu_item(&self, id: u32, index: u32) -> Option<String> {
        let item = self.call(VIDIOC_QUERYMENU, v4l2_querymenu { id, index, ..Plain::zeroed() }).ok()?;
        // SAFETY: as in `sizes`.
        Some(text(&unsafe { item.__bindgen_anon_1.name }))
    }

    pub fn control(&self, id: u32) -> Option<i32> {
        self.call(VIDIOC_G_CTRL, v4l2_control { id, value: 0 }).ok().map(|control| control.value)
    }

    pub fn set_control(&self, id: u32, value: i32) -> io::Result<()> {
        self.call(VIDIOC_S_CTRL, v4l2_control { id, value }).map(drop)
    }

    /// Makes a request about buffer `index`. A single-planar answer is described as one plane too.
    fn call_on_buffer(&self, request: _IOC_TYPE, index: u32) -> io::Result<Buffer> {
        let mut planes = [v4l2_plane::zeroed(); MOST_PLANES];
        let (type_, memory) = (self.buffer_type(), v4l2_memory_V4L2_MEMORY_MMAP);
        let mut buffer = v4l2_buffer { index, type_, memory, ..Plain::zeroed() };
        if self.is_multi_planar() {
            (buffer.m.planes, buffer.length) = (planes.as_mut_ptr(), MOST_PLANES as u32);
        }
        let buffer = self.call(request, buffer)?;
        if !self.is_multi_planar() {
            (planes[0].bytesused, planes[0].length) = (buffer.bytesused, buffer.length);
            // SAFETY: as in `sizes`.
            planes[0].m.mem_offset = unsafe { buffer.m.offset };
        }
        let v4l2_buffer { index, flags, sequence, timestamp, .. } = buffer;
        let timestamp =
            Duration::from_secs(timestamp.tv_sec as u64) + Duration::from_micros(timestamp.tv_usec as u64);
        Ok(Buffer { index, flags, sequence, timestamp, planes })
    }

    /// Has another library `take` a buffer of a single-planar stream, and says how many good bytes are in it.
    pub fn watch<T>(&self, take: impl FnOnce() -> T) -> (T, usize) {
        let buffers =
            || (0..VIDEO_MAX_FRAME).map_while(|index| self.call_on_buffer(VIDIOC_QUERYBUF, index).ok());
        // A buffer's mark of damage goes when it is taken. The wait ends at once if there is no stream.
        self.wait(Duration::from_secs(60)).ok();
        let damaged: Vec<_> = buffers()
            .filter(|buffer| buffer.flags & V4L2_BUF_FLAG_ERROR != 0)
            .map(|buffer| buffer.index)
            .collect();
        let taken = take();
        let lent = buffers().find(|buffer| buffer.flags & (V4L2_BUF_FLAG_QUEUED | V4L2_BUF_FLAG_DONE) == 0);
        (
            taken,
            lent.filter(|buffer| !damaged.contains(&buffer.index))
                .map_or(0, |buffer| buffer.planes[0].bytesused as usize),
        )
    }

    /// Returns when a buffer is filled, on a signal, or after `patience`.
    pub fn wait(&self, patience: Duration) -> Result<()> {
        let mut watched = [PollFd::new(&self.file, PollFlags::IN)];
        match rustix::event::poll(&mut watched, patience.try_into().ok().as_ref()) {
            Err(error) if error != Errno::INTR => Err(fault(error)),
            _ if watched[0].revents().contains(PollFlags::HUP) => Err(Error::Unplugged),
            _ if watched[0].revents().contains(PollFlags::ERR) => {
                Err(Error::Camera("its stream broke".into()))
            }
            _ => Ok(()),
        }
    }

    /// Stops the stream, and so wakes whoever waits for it.
    pub fn stop(&self) {
        self.call(VIDIOC_STREAMOFF, self.buffer_type()).ok();
    }

    /// Maps the buffers and starts streaming. Dropping the queue unmaps and closes, which stops it.
    pub(super) fn start(self) -> Result<Queue> {
        let (type_, memory) = (self.buffer_type(), v4l2_memory_V4L2_MEMORY_MMAP);
        let wanted = v4l2_requestbuffers { count: BUFFERS, type_, memory, ..Plain::zeroed() };
        let map = |plane: &v4l2_plane| {
            // SAFETY: as in `sizes`.
            let offset = unsafe { plane.m.mem_offset };
            MmapOptions::new().offset(offset.into()).len(plane.length as usize).map_raw_read_only(&self.file)
        };
        let start = || {
            let mut mappings = Vec::new();
            for index in 0..self.call(VIDIOC_REQBUFS, wanted)?.count {
                let planes = self.call_on_buffer(VIDIOC_QUERYBUF, index)?.planes;
                mappings.push(
                    planes.iter().filter(|plane| plane.length > 0).map(map).collect::<io::Result<_>>()?,
                );
                self.call_on_buffer(VIDIOC_QBUF, index)?;
            }
            self.call(VIDIOC_STREAMON, type_).map(|_| mappings)
        };
        Ok(Queue { mappings: start().map_err(fault)?, device: self })
    }
}

fn rate_of(interval: v4l2_fract) -> Option<Rate> {
    Rate::new(interval.denominator, interval.numerator)
}

/// A buffer that the kernel has handed over, and does not write until it is given back.
pub(super) struct Buffer {
    index: u32,
    pub flags: u32,
    pub sequence: u32,
    pub timestamp: Duration,
    planes: [v4l2_plane; MOST_PLANES],
}

/// A device that is streaming.
pub(super) struct Queue {
    mappings: Vec<Vec<MmapRaw>>,
    device: Device,
}

impl Queue {
    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn take(&self) -> Result<Option<Buffer>> {
        match self.device.call_on_buffer(VIDIOC_DQBUF, 0) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            result => result.map(Some).map_err(fault),
        }
    }

    pub fn give_back(&self, buffer: Buffer) -> Result<()> {
        self.device.call_on_buffer(VIDIOC_QBUF, buffer.index).map(drop).map_err(fault)
    }

    /// The bytes that the driver filled in each memory plane.
    pub fn planes<'a>(&'a self, buffer: &'a Buffer) -> Vec<&'a [u8]> {
        let filled = |(mapping, plane): (&MmapRaw, &v4l2_plane)| {
            // SAFETY: the mapping lives as long as `self`, and `give_back` cannot run while `buffer` is lent.
            let bytes = unsafe { std::slice::from_raw_parts(mapping.as_ptr(), mapping.len()) };
            bytes.get(plane.data_offset as usize..plane.bytesused as usize).unwrap_or_default()
        };
        self.mappings
            .get(buffer.index as usize)
            .into_iter()
            .flatten()
            .zip(&buffer.planes)
            .map(filled)
            .collect()
    }
}
