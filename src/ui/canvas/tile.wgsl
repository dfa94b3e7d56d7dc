// Draws one tile from the raw bytes of its planes.
//
// Every plane is a texture of four bytes a texel, whatever its format, and is read without filtering:
// pixels stay sharp when magnified, and the GPU needs nothing beyond WebGL 2.

// Each combination is its own pipeline, so that a small GPU runs only what a tile needs.
override SAMPLE_BYTES: u32;
// With none of these, the first plane is shown in grey.
override IS_PICTURE: bool;
override IS_HEAT: bool;
override IS_SIGNED: bool;
override IS_SCORE: bool;
override IS_MARKS: bool;
override IS_GRADED: bool;
override HAS_RESULTS: bool;
override HAS_FOCUS: bool;
override HAS_ZEBRA: bool;
override IS_SHRUNK: bool;

// The most pixels a side that one screen pixel searches for a steep gradient.
const WIDEST_FOOTPRINT = 16;

// Where a channel's samples are in its texture.
struct Layer {
    // The first byte, the bytes between samples, the bytes in a group, and 1 in how many groups is kept.
    bytes: vec4<i32>,
    // The samples to a frame pixel, and the sample at the texture's top left.
    place: vec4<f32>,
}

struct Tile {
    // The frame pixel at the screen's top left, and the frame pixels in one screen pixel.
    origin: vec2<f32>,
    scale: f32,
    // What a plane's value is multiplied by to reach 1 at full brightness.
    gain: f32,
    // Where in the frame one screen pixel to the right leads, and one down.
    steps: vec4<f32>,
    // The part of the frame that was analysed: left, top, right, bottom.
    region: vec4<f32>,
    // Rows R, G and B: the weights of the three layers, then a constant.
    to_rgb: array<vec4<f32>, 3>,
    mark_color: vec4<f32>,
    // That of the marks' outlines, or of weak marks.
    second_color: vec4<f32>,
    // The cells of ink to a frame pixel, and the cell at the frame's top left.
    ink_place: vec4<f32>,
    // The levels at which focus peaking and zebra start.
    levels: vec2<u32>,
    frame: vec2<f32>,
    // The screen pixels to a cell of ink, and how many of them make a mark a square.
    ink_cell: vec4<f32>,
    layers: array<Layer, 5>,
}

@group(0) @binding(0) var<uniform> tile: Tile;
// A picture has its three channels here. Any other tile has its plane first.
@group(0) @binding(1) var first: texture_2d<u32>;
@group(0) @binding(2) var second: texture_2d<u32>;
@group(0) @binding(3) var third: texture_2d<u32>;
@group(0) @binding(4) var magnitudes: texture_2d<u32>;
@group(0) @binding(5) var channel: texture_2d<u32>;
// The marks' discs in red, and their outlines or the weak marks in green.
@group(0) @binding(6) var ink: texture_2d<f32>;
@group(0) @binding(7) var blending: sampler;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn sample_at(layer: Layer, pixel: vec2<f32>) -> vec2<i32> {
    return vec2<i32>(max(pixel * layer.place.xy - layer.place.zw, vec2(0.0)));
}

// The bytes from a sample's first to the end of its texel, lowest first.
fn fetch(plane: texture_2d<u32>, layer: Layer, sample: vec2<i32>) -> u32 {
    var at = vec2(sample.x * layer.bytes.y + layer.bytes.x, sample.y);
    if IS_SHRUNK {
        let group = layer.bytes.z;
        at = vec2(at.x / (group * layer.bytes.w) * group + at.x % group, at.y / layer.bytes.w);
    }
    return textureLoad(plane, vec2(at.x >> 2u, at.y), 0).x >> (8u * u32(at.x & 3));
}

fn byte_at(plane: texture_2d<u32>, layer: Layer, pixel: vec2<f32>) -> u32 {
    return fetch(plane, layer, sample_at(layer, pixel)) & 255u;
}

// The greatest byte or word under this screen pixel, so that a fine detail shows at any zoom.
fn greatest_near(plane: texture_2d<u32>, layer: Layer, pixel: vec2<f32>) -> u32 {
    // Screen pixels share the frame's pixels out between them, by their centres.
    let reach = max(0.5 * tile.scale - 0.499, 0.0);
    let start = sample_at(layer, max(pixel - reach, tile.region.xy));
    let end = min(sample_at(layer, min(pixel + reach, tile.region.zw - 0.5)), start + WIDEST_FOOTPRINT);
    let mask = select(255u, 65535u, layer.bytes.y == 2);
    var greatest = 0u;
    var at = start;
    while at.y <= end.y {
        greatest = max(greatest, fetch(plane, layer, at) & mask);
        at = select(at + vec2(1, 0), vec2(start.x, at.y + 1), at.x >= end.x);
    }
    return greatest;
}

// Blue below zero and orange above, with more of the scale given to small values.
fn diverging(value: f32) -> vec3<f32> {
    let strength = sqrt(min(abs(value), 1.0));
    let hue = select(vec3(1.0, 0.5, 0.1), vec3(0.1, 0.55, 1.0), value < 0.0);
    return mix(vec3(0.07), hue, min(1.4 * strength, 1.0)) + 0.35 * strength * strength * strength;
}

fn heat(value: f32) -> vec3<f32> {
    let t = sqrt(value);
    let cool = mix(vec3(0.02, 0.01, 0.07), vec3(0.55, 0.12, 0.48), min(t / 0.4, 1.0));
    let warm = mix(cool, vec3(0.98, 0.5, 0.12), saturate((t - 0.4) / 0.3));
    return mix(warm, vec3(1.0, 0.98, 0.7), saturate((t - 0.7) / 0.3));
}

fn shade(pixel: vec2<f32>) -> vec3<f32> {
    let bits = fetch(first, tile.layers[0], sample_at(tile.layers[0], pixel));
    var value = f32(bits & 255u);
    if IS_PICTURE {
        let stored = vec4(value, f32(byte_at(second, tile.layers[1], pixel)), f32(byte_at(third, tile.layers[2], pixel)), 1.0);
        return saturate(vec3(dot(tile.to_rgb[0], stored), dot(tile.to_rgb[1], stored), dot(tile.to_rgb[2], stored)));
    }
    if SAMPLE_BYTES == 2u {
        value = f32(bitcast<i32>(bits << 16u) >> 16u);
    } else if SAMPLE_BYTES == 4u {
        value = bitcast<f32>(bits);
    }
    value *= tile.gain;
    if IS_SIGNED {
        return diverging(value);
    } else if IS_SCORE {
        return diverging(sign(value) * sqrt(abs(value)));
    } else if IS_HEAT {
        return heat(saturate(value));
    }
    return vec3(saturate(value));
}

fn marked(under: vec3<f32>, pixel: vec2<f32>) -> vec3<f32> {
    let place = pixel * tile.ink_place.xy + tile.ink_place.zw;
    let side = tile.ink_cell.x;
    let is_square = side >= tile.ink_cell.y;
    let read_at = select(place, floor(place) + 0.5, is_square);
    let amounts = textureSampleLevel(ink, blending, read_at / vec2<f32>(textureDimensions(ink)), 0.0).xy;
    // Magnified ink gets a crisp edge. Shrunk ink is faint, and gets a lift.
    var cover = select(amounts * (1.6 - 0.6 * amounts), saturate(0.5 + (amounts - 0.42) * side), side > 1.01);
    var outline = max(amounts.y, saturate(3.0 * amounts.x));
    if is_square {
        // A large square is hollow, so that its pixel and its number can be seen.
        let from_middle = abs(fract(place) - 0.5);
        let inside = (0.5 - max(from_middle.x, from_middle.y)) * side;
        let rim = select(0.09 * side, side, side < 20.0);
        cover *= step(1.0, inside) * step(inside, 1.0 + rim);
        outline *= step(inside, 2.0 + rim);
    }
    // The outline appears only where the picture is nearly as bright as the marks.
    let luma = vec3(0.3, 0.59, 0.11);
    let contrast = (dot(tile.mark_color.rgb - under, luma)) * sign(0.5 - tile.second_color.g);
    let second = select(outline * 0.8 * (1.0 - smoothstep(0.05, 0.4, contrast)), cover.y, IS_GRADED);
    let opacity = tile.mark_color.a;
    return mix(mix(under, tile.second_color.rgb, second * opacity), tile.mark_color.rgb, cover.x * opacity);
}

@fragment
fn paint(@builtin(position) screen: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = tile.origin + screen.x * tile.steps.xy + screen.y * tile.steps.zw;
    // Two samples calm the shimmer of a picture that is shown smaller than it is.
    let apart = select(0.0, 0.25 * tile.scale, tile.scale > 1.0);
    let bounds = select(tile.region, vec4(0.0, 0.0, tile.frame), IS_PICTURE);
    var color = shade(clamp(pixel - apart, bounds.xy, bounds.zw - 0.5));
    if !IS_MARKS {
        color = 0.5 * (color + shade(clamp(pixel + apart, bounds.xy, bounds.zw - 0.5)));
    }
    if any(pixel < tile.region.xy) || any(pixel >= tile.region.zw) {
        return vec4(select(vec3(0.05), 0.4 * color, IS_PICTURE), 1.0);
    }
    if HAS_ZEBRA && byte_at(channel, tile.layers[4], pixel) >= tile.levels.y {
        color = vec3(step(0.5, fract((screen.x + screen.y) / 10.0)));
    }
    if HAS_FOCUS && greatest_near(magnitudes, tile.layers[3], pixel) >= tile.levels.x {
        color = vec3(1.0, 0.15, 0.85);
    }
    if HAS_RESULTS {
        color = marked(color, pixel);
    }
    return vec4(color, 1.0);
}
