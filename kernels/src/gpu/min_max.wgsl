// Min/max location in two dispatches, for pixels of BITS bits. The host puts BITS in front.
//
// `tally` gives each workgroup one segment of the image, in row-major order, and finds that segment's
// extremes and their counts. `locate` joins the tallies; a segment's place in the list of locations is
// then the sum of the counts before it, so the order is the same on every run.
//
// Pixels are compared as keys: unsigned integers in the same order as the values. The maximum is the
// minimum of the inverted keys, so `.x` of every pair is about the minimum and `.y` about the maximum.

const THREADS = 256u;
const LOCATORS = 128u;
const PER_WORD = 32u / BITS;
const PER_BLOCK = 4u * PER_WORD;
// The key of a NaN or of padding, which every pixel beats.
const NONE = 0xFFFFFFFFu;

struct Job {
    // The first pixel, and one past the last, in elements from the start of the buffer.
    start: u32,
    end: u32,
    width: u32,
    stride: u32,
    capacity: u32,
    segments: u32,
    // Each thread takes this many blocks of four words from a segment.
    blocks_per_thread: u32,
}

struct Tally {
    keys: vec2<u32>,
    counts: vec2<u32>,
}

struct Found {
    total: Tally,
    // The elements from `job.start` to each location: `capacity` for the minimum, then for the maximum.
    offsets: array<u32>,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> image: array<u32>;
@group(0) @binding(2) var<storage, read_write> tallies: array<Tally>;
@group(0) @binding(3) var<storage, read_write> found: Found;

// Workgroup memory starts as zeros, so it holds inverted keys and takes their maximum.
var<workgroup> inverted_keys: array<atomic<u32>, 2>;
var<workgroup> counts: array<atomic<u32>, 2>;
var<workgroup> counted_before: atomic<u32>;
var<workgroup> matches: array<u32, THREADS>;
var<workgroup> wanted: u32;

// The keys of pixel `lane` of `word`. Floats are compared as bits, as a GPU may flush subnormals.
fn keys_of(word: u32, lane: u32) -> vec2<u32> {
    var key: u32;
    if BITS == 32u {
        let size = word & 0x7FFFFFFFu;
        if size > 0x7F800000u {
            return vec2(NONE);
        }
        key = select(0x80000000u + size, 0x80000000u - size, word != size);
    } else {
        key = (extractBits(word, lane * BITS, BITS) ^ select(0u, 0x8000u, BITS == 16u)) + 1u;
    }
    return vec2(key, ~key);
}

fn join(a: Tally, b: Tally) -> Tally {
    let keys = min(a.keys, b.keys);
    return Tally(keys, select(vec2(0u), a.counts, a.keys == keys) + select(vec2(0u), b.counts, b.keys == keys));
}

// The keys of element `index` of the buffer, wherever it is.
fn keys_at(index: u32) -> vec2<u32> {
    if index < job.start || index >= job.end || (index - job.start) % job.stride >= job.width {
        return vec2(NONE);
    }
    return keys_of(image[index / PER_WORD], index % PER_WORD);
}

fn tally_word(word: u32) -> Tally {
    var sum = Tally(keys_of(word, 0u), vec2(1u));
    // Written out, because a loop's guard against hanging would keep it from being unrolled.
    if PER_WORD > 1u {
        sum = join(sum, Tally(keys_of(word, 1u), vec2(1u)));
    }
    if PER_WORD > 2u {
        sum = join(sum, join(Tally(keys_of(word, 2u), vec2(1u)), Tally(keys_of(word, 3u), vec2(1u))));
    }
    return sum;
}

fn tally_block(block: u32) -> Tally {
    let first = block * PER_BLOCK;
    let inside = first >= job.start && first + PER_BLOCK <= job.end;
    if inside && (job.stride == job.width || (first - job.start) % job.stride + PER_BLOCK <= job.width) {
        let words = vec4(image[4u * block], image[4u * block + 1u], image[4u * block + 2u], image[4u * block + 3u]);
        return join(join(tally_word(words.x), tally_word(words.y)), join(tally_word(words.z), tally_word(words.w)));
    }
    var sum = Tally(vec2(NONE), vec2(0u));
    for (var index = first; index < min(first + PER_BLOCK, job.end); index++) {
        sum = join(sum, Tally(keys_at(index), vec2(1u)));
    }
    return sum;
}

fn first_block(segment: u32) -> u32 {
    return job.start / PER_BLOCK + segment * job.blocks_per_thread * THREADS;
}

// Joins every thread's tally. A workgroup can do this once.
fn join_workgroup(own: Tally) -> Tally {
    atomicMax(&inverted_keys[0], ~own.keys.x);
    atomicMax(&inverted_keys[1], ~own.keys.y);
    workgroupBarrier();
    let keys = ~vec2(atomicLoad(&inverted_keys[0]), atomicLoad(&inverted_keys[1]));
    if own.keys.x == keys.x {
        atomicAdd(&counts[0], own.counts.x);
    }
    if own.keys.y == keys.y {
        atomicAdd(&counts[1], own.counts.y);
    }
    workgroupBarrier();
    return Tally(keys, vec2(atomicLoad(&counts[0]), atomicLoad(&counts[1])));
}

@compute @workgroup_size(THREADS)
fn tally(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    var own = Tally(vec2(NONE), vec2(0u));
    // Neighbouring threads read neighbouring blocks.
    for (var turn = 0u; turn < job.blocks_per_thread; turn++) {
        own = join(own, tally_block(first_block(group.x) + turn * THREADS + thread));
    }
    let sum = join_workgroup(own);
    if thread == 0u {
        tallies[group.x] = sum;
    }
}

fn count_of(tally: Tally, side: u32, key: u32) -> u32 {
    return select(0u, tally.counts[side], tally.keys[side] == key);
}

// Lists the pixels of `segment` that have `key`, from place `first_place` on.
fn list_segment(segment: u32, side: u32, key: u32, first_place: u32, thread: u32) {
    // Here each thread takes a run of blocks, so that threads are in row-major order.
    let first = first_block(segment) + thread * job.blocks_per_thread;
    var own = 0u;
    for (var turn = 0u; turn < job.blocks_per_thread; turn++) {
        own += count_of(tally_block(first + turn), side, key);
    }
    matches[thread] = own;
    workgroupBarrier();
    if own > 0u {
        var place = first_place;
        for (var earlier = 0u; earlier < thread && place < job.capacity; earlier++) {
            place += matches[earlier];
        }
        let last_place = min(place + own, job.capacity);
        for (var block = first; place < last_place && block < first + job.blocks_per_thread; block++) {
            if count_of(tally_block(block), side, key) == 0u {
                continue;
            }
            for (var index = block * PER_BLOCK; index < (block + 1u) * PER_BLOCK && place < last_place; index++) {
                if keys_at(index)[side] == key {
                    found.offsets[side * job.capacity + place] = index - job.start;
                    place++;
                }
            }
        }
    }
}

// `group.x` picks a run of segments, and `group.y` the minimum or the maximum.
@compute @workgroup_size(THREADS)
fn locate(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let side = group.y;
    let run = (job.segments + LOCATORS - 1u) / LOCATORS;
    let first = group.x * run;
    var own = Tally(vec2(NONE), vec2(0u));
    var before = own;
    for (var segment = thread; segment < job.segments; segment += THREADS) {
        let next = tallies[segment];
        own = join(own, next);
        if segment < first {
            before = own;
        }
    }
    let total = join_workgroup(own);
    let key = total.keys[side];
    if group.x == 0u && side == 0u && thread == 0u {
        found.total = total;
    }
    atomicAdd(&counted_before, count_of(before, side, key));
    var holds = 0u;
    if thread < run && first + thread < job.segments {
        holds = count_of(tallies[first + thread], side, key);
    }
    workgroupBarrier();

    var place = atomicLoad(&counted_before);
    for (var turn = 0u; turn < run; turn++) {
        if thread == turn {
            wanted = select(0u, holds, place < job.capacity && key != NONE);
        }
        let count = workgroupUniformLoad(&wanted);
        if count > 0u {
            list_segment(first + turn, side, key, place, thread);
        }
        place += count;
    }
}
