// Draws one stage of the pipeline from the raw bytes of its planes.
//
// Every plane is a texture of four bytes a texel, whatever its format, and is read without filtering:
// pixels stay sharp when magnified, and the GPU needs nothing beyond WebGL 2.

// The order of `Stage`.
const PICTURE = 0u;
const DX = 3u;
const DY = 4u;
const MAGNITUDE = 5u;
const RIDGES = 6u;
const RESPONSE = 7u;
const RESULT = 8u;

// The most pixels a side that one screen pixel searches for a peak.
const WIDEST_FOOTPRINT = 64;

// Where a channel's samples are in its texture.
struct Layer {
    // The first byte, the bytes between samples, the bytes in a group, and 1 in how many groups is kept.
    bytes: vec4<i32>,
    // The frame pixels that share a sample, and the sample at the texture's top left.
    place: vec4<i32>,
}

struct Tile {
    // The frame pixel at the screen's top left, and the frame pixels in one screen pixel.
    origin: vec2<f32>,
    scale: f32,
    // What a plane's value is multiplied by to reach 1 at full brightness.
    gain: f32,
    // The part of the frame that was analysed: left, top, right, bottom.
    region: vec4<f32>,
    // Rows R, G and B: the weights of the three layers, then a constant.
    to_rgb: array<vec4<f32>, 3>,
    result_color: vec4<f32>,
    // The levels at which results, focus peaking and zebra start. Above 255 they are off.
    levels: vec3<u32>,
    stage: u32,
    layers: array<Layer, 6>,
}

@group(0) @binding(0) var<uniform> tile: Tile;
// A picture has its three channels here. Any other stage has its plane first.
@group(0) @binding(1) var first: texture_2d<u32>;
@group(0) @binding(2) var second: texture_2d<u32>;
@group(0) @binding(3) var third: texture_2d<u32>;
@group(0) @binding(4) var results: texture_2d<u32>;
@group(0) @binding(5) var magnitudes: texture_2d<u32>;
@group(0) @binding(6) var channel: texture_2d<u32>;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn sample_at(layer: Layer, pixel: vec2<f32>) -> vec2<i32> {
    return max(vec2<i32>(pixel / vec2<f32>(layer.place.xy)) - layer.place.zw, vec2(0));
}

// The bytes from a sample's first to the end of its texel, lowest first.
fn fetch(plane: texture_2d<u32>, layer: Layer, sample: vec2<i32>) -> u32 {
    var at = vec2(sample.x * layer.bytes.y + layer.bytes.x, sample.y);
    if layer.bytes.w > 1 {
        let group = layer.bytes.z;
        at = vec2(at.x / (group * layer.bytes.w) * group + at.x % group, at.y / layer.bytes.w);
    }
    let texel = textureLoad(plane, vec2(at.x >> 2u, at.y), 0);
    return (texel.x | texel.y << 8u | texel.z << 16u | texel.w << 24u) >> (8u * u32(at.x & 3));
}

fn byte_at(plane: texture_2d<u32>, layer: Layer, pixel: vec2<f32>) -> u32 {
    return fetch(plane, layer, sample_at(layer, pixel)) & 255u;
}

// The greatest byte under this screen pixel, so that a lone peak shows at any zoom.
fn greatest_near(plane: texture_2d<u32>, layer: Layer, pixel: vec2<f32>) -> u32 {
    let reach = select(0.0, 0.5 * tile.scale, tile.scale > 1.0);
    let start = sample_at(layer, max(pixel - reach, tile.region.xy));
    let end = min(sample_at(layer, min(pixel + reach, tile.region.zw - 0.5)), start + WIDEST_FOOTPRINT);
    var greatest = 0u;
    for (var y = start.y; y <= end.y; y++) {
        for (var x = start.x; x <= end.x; x++) {
            greatest = max(greatest, fetch(plane, layer, vec2(x, y)) & 255u);
        }
    }
    return greatest;
}

// Blue below zero and orange above, with more of the scale given to small values.
fn diverging(value: f32) -> vec3<f32> {
    let strength = pow(min(abs(value), 1.0), 0.6);
    let hue = select(vec3(1.0, 0.5, 0.1), vec3(0.1, 0.55, 1.0), value < 0.0);
    return mix(vec3(0.07), hue, min(1.4 * strength, 1.0)) + 0.35 * strength * strength * strength;
}

fn heat(value: f32) -> vec3<f32> {
    let t = pow(value, 0.6);
    let cool = mix(vec3(0.02, 0.01, 0.07), vec3(0.55, 0.12, 0.48), min(t / 0.4, 1.0));
    let warm = mix(cool, vec3(0.98, 0.5, 0.12), saturate((t - 0.4) / 0.3));
    return mix(warm, vec3(1.0, 0.98, 0.7), saturate((t - 0.7) / 0.3));
}

fn shade(pixel: vec2<f32>) -> vec3<f32> {
    let bits = fetch(first, tile.layers[0], sample_at(tile.layers[0], pixel));
    let byte = f32(bits & 255u);
    switch tile.stage {
        case PICTURE: {
            let stored = vec4(byte, f32(byte_at(second, tile.layers[1], pixel)), f32(byte_at(third, tile.layers[2], pixel)), 1.0);
            return saturate(vec3(dot(tile.to_rgb[0], stored), dot(tile.to_rgb[1], stored), dot(tile.to_rgb[2], stored)));
        }
        case DX, DY: {
            return diverging(f32(bitcast<i32>(bits << 16u) >> 16u) * tile.gain);
        }
        case MAGNITUDE: {
            return heat(byte * tile.gain);
        }
        case RESPONSE: {
            let score = bitcast<f32>(bits) * tile.gain;
            return diverging(sign(score) * sqrt(abs(score)));
        }
        default: {
            return vec3(byte * tile.gain);
        }
    }
}

@fragment
fn paint(@builtin(position) screen: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = tile.origin + screen.xy * tile.scale;
    var color = shade(pixel);
    if tile.scale > 1.0 {
        // Two more samples calm the shimmer of a picture that is shown smaller than it is.
        let apart = vec2(0.33, -0.33) * tile.scale;
        let inside = all(pixel - apart.xx >= tile.region.xy) && all(pixel + apart.xx < tile.region.zw);
        color = select(color, (color + shade(pixel + apart) + shade(pixel - apart)) / 3.0, inside);
    }
    if any(pixel < tile.region.xy) || any(pixel >= tile.region.zw) {
        return vec4(select(vec3(0.05), 0.4 * color, tile.stage == PICTURE), 1.0);
    }
    if tile.levels.z < 256u && byte_at(channel, tile.layers[5], pixel) >= tile.levels.z {
        color = vec3(step(0.5, fract((screen.x + screen.y) / 10.0)));
    }
    if tile.levels.y < 256u && greatest_near(magnitudes, tile.layers[4], pixel) >= tile.levels.y {
        color = vec3(1.0, 0.15, 0.85);
    }
    if tile.levels.x < 256u {
        let found = greatest_near(results, tile.layers[3], pixel);
        if found >= tile.levels.x {
            let is_weak = tile.stage == RIDGES && found < 255u;
            let brightness = select(1.0, 0.6 + 0.4 * sqrt(f32(found) / 255.0), tile.stage == RESULT);
            color = select(tile.result_color.rgb * brightness, vec3(0.35, 0.5, 1.0), is_weak);
        }
    }
    return vec4(color, 1.0);
}
