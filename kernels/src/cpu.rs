//! Where kernels run: a SIMD level, and threads that share an image in bands of rows.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, Mutex},
    time::Instant,
};

use super::SimdLevel;
use crate::{
    Result,
    error::require,
    helpers::Helpers,
    image::{PlaneMut, Size},
};

/// The most threads that a [`Cpu`] takes.
pub const MAX_THREADS: usize = 256;

/// Even the heaviest work on a small core does not repay a thread for fewer pixels than this.
const LEAST_PIXELS_PER_THREAD: usize = 20_000;

/// A band recomputes a few rows of its neighbours, which thinner bands would not repay.
const LEAST_BAND_ROWS: usize = 16;

/// Bands hold whole tiles of the histogram, as the rows that are left over are slow to count.
const TILE_ROWS: usize = 8;

/// Runs the kernels. Make one and keep it: clones share its threads.
///
/// ```
/// use framescope_kernels::{Cpu, SimdLevel};
///
/// let cpu = Cpu::new().with_threads(4)?;
/// assert_eq!((cpu.simd(), cpu.threads()), (SimdLevel::best(), 4));
/// # Ok::<(), framescope_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cpu {
    simd: SimdLevel,
    threads: usize,
    helpers: Arc<Helpers>,
    band_rows: Option<usize>,
    observer: Option<Observer>,
}

#[derive(Clone)]
struct Observer(Arc<dyn Fn(Range<usize>, Instant) + Send + Sync>);

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

impl Cpu {
    /// The best SIMD level, on the calling thread alone.
    pub fn new() -> Self {
        Self { simd: SimdLevel::best(), threads: 1, helpers: Arc::default(), band_rows: None, observer: None }
    }

    /// Uses `simd` instead of the best level.
    pub fn with_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Uses up to `threads` threads, the caller's among them. Light work uses fewer.
    pub fn with_threads(self, threads: usize) -> Result<Self> {
        Self::check_threads(threads)?;
        if threads == self.threads() {
            return Ok(self);
        }
        Ok(Self { threads, helpers: Arc::default(), ..self })
    }

    /// Fails unless [`with_threads`](Self::with_threads) takes `threads`.
    pub fn check_threads(threads: usize) -> Result<()> {
        require((1..=MAX_THREADS).contains(&threads), "threads", "from 1 to 256", threads)
    }

    /// Cuts every image into bands of `rows` rows and uses every thread, however small the image.
    pub fn with_band_rows(self, rows: usize) -> Result<Self> {
        require(rows > 0, "the rows in a band", "at least 1", rows)?;
        Ok(Self { band_rows: Some(rows), ..self })
    }

    /// Calls `observer` after each band, on that band's thread, with its rows and the time when it began.
    pub fn with_band_observer(
        self,
        observer: impl Fn(Range<usize>, Instant) + Send + Sync + 'static,
    ) -> Self {
        Self { observer: Some(Observer(Arc::new(observer))), ..self }
    }

    /// The SIMD level in use.
    #[inline]
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    #[inline]
    pub(crate) fn is_scalar(&self) -> bool {
        self.simd.is_scalar()
    }

    /// The most threads that one call uses.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The most threads that an image of `size` is shared between. How many of them a kernel wakes follows
    /// the time that it took before.
    pub fn threads_for(&self, size: Size) -> usize {
        match self.band_rows {
            _ if self.is_scalar() => 1,
            Some(_) => self.threads,
            None => (size.area() / LEAST_PIXELS_PER_THREAD).clamp(1, self.threads),
        }
    }

    /// Runs `work` on bands that cover `size`, each with its rows of `outputs`.
    ///
    /// A panic in any band reaches the caller, as does one for an output with fewer rows than `size`.
    pub fn in_bands<O: Bands>(&self, size: Size, outputs: O, work: impl Fn(Range<usize>, O) + Sync) {
        let mut threads = vec![(); self.threads_for(size)];
        self.in_bands_with(size, outputs, &mut threads, |(), rows, band| work(rows, band));
    }

    /// The same with at most one thread for each of `states`, of which [`threads_for`](Self::threads_for) gives the
    /// best number. A thread meets its bands from top to bottom. Panics if there are no states.
    ///
    /// Threads take bands as they become free, and bands shrink towards the end of the image, so big
    /// and little cores finish together.
    pub fn in_bands_with<O: Bands, W: Send>(
        &self,
        size: Size,
        outputs: O,
        states: &mut [W],
        work: impl Fn(&mut W, Range<usize>, O) + Sync,
    ) {
        self.share_bands(size, outputs, states.iter_mut(), |state, rows, band| work(state, rows, band));
    }

    /// The same for states that do not lie in one slice.
    pub(crate) fn share_bands<O: Bands, W: Send>(
        &self,
        size: Size,
        outputs: O,
        mut states: impl ExactSizeIterator<Item = W> + Send,
        work: impl Fn(&mut W, Range<usize>, O) + Sync,
    ) {
        // Each closure has a type of its own, whose name tells one kind of work from another.
        let (kind, most) = (std::any::type_name_of_val(&work), states.len().min(self.threads));
        let is_paced = most > 1 && self.band_rows.is_none();
        let threads =
            if is_paced { self.helpers.threads_worth(kind, size.area()).clamp(1, most) } else { most };
        let shares = if threads == 1 { 1 } else { 2 * threads };
        let remaining = Mutex::new((0..size.height, outputs));
        let next_band = || {
            // Poisoned by a panic that is on its way to the caller.
            let (rows, outputs) = &mut *remaining.lock().ok()?;
            let count = self
                .band_rows
                .unwrap_or((rows.len() / shares).max(LEAST_BAND_ROWS).next_multiple_of(TILE_ROWS))
                .min(rows.len());
            rows.start += count;
            (count > 0).then(|| (rows.start - count..rows.start, outputs.take_top(count)))
        };
        let run = |mut state: W| {
            let mut rows_done = 0;
            while let Some((rows, band)) = next_band() {
                rows_done += rows.len();
                let observed = self.observer.as_ref().map(|observer| (observer, Instant::now()));
                work(&mut state, rows.clone(), band);
                observed.into_iter().for_each(|(observer, began)| observer.0(rows.clone(), began));
            }
            rows_done
        };
        let own = states.next().expect("bands need the state of at least one thread");
        let spare_states = Mutex::new(states);
        let help = || {
            let state = spare_states.lock().ok().and_then(|mut states| states.next());
            state.map(run);
        };
        self.helpers.run(self.threads - 1, threads - 1, &help, || {
            let began = is_paced.then(Instant::now);
            if let (rows @ 1.., Some(began)) = (run(own), began) {
                self.helpers.note_pace(kind, rows * size.width, began.elapsed());
            }
        });
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

/// A kernel's output planes, which can be handed out a band at a time: a [`PlaneMut`], an option or a
/// pair of them, or `()` for none.
pub trait Bands: Send {
    /// Removes the first `rows` rows and returns them.
    fn take_top(&mut self, rows: usize) -> Self;
}

impl Bands for () {
    fn take_top(&mut self, _rows: usize) {}
}

impl<T: Copy + Send> Bands for PlaneMut<'_, T> {
    fn take_top(&mut self, rows: usize) -> Self {
        PlaneMut::take_top(self, rows)
    }
}

impl<O: Bands> Bands for Option<O> {
    fn take_top(&mut self, rows: usize) -> Self {
        self.as_mut().map(|outputs| outputs.take_top(rows))
    }
}

impl<A: Bands, B: Bands> Bands for (A, B) {
    fn take_top(&mut self, rows: usize) -> Self {
        (self.0.take_top(rows), self.1.take_top(rows))
    }
}
