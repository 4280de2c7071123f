// Makes the signed normals that the water layer's `normal_map` mode refracts through.
// include shared/screen
// include shared/hash
// include shared/turns

@group(0) @binding(0) var map: texture_2d<f32>;

const WAVES = 56u;

// An uploaded map. Where it is wholly transparent, it is flat.
@fragment
fn decode(pixel: Pixel) -> @location(0) vec4f {
    let texel = textureLoad(map, vec2u(pixel.position.xy), 0);
    return select(vec4f(2.0 * texel.rgb / texel.a - 1.0, 0.0), vec4f(0.0, 0.0, 1.0, 0.0), texel.a == 0.0);
}

// A choppy surface. Each of its waves fits a whole number of times across and down, so it tiles.
@fragment
fn generate(pixel: Pixel) -> @location(0) vec4f {
    var slope = vec2f(0.0);
    for (var wave = 0u; wave < WAVES; wave++) {
        let crests = 3.0 * pow(8.0, f32(wave) / f32(WAVES));
        // Steps of the golden ratio spread the headings evenly.
        let heading = 0.618034 * f32(wave);
        let counts = round(crests * vec2f(cos_turns(heading), sin_turns(heading)));
        // Short waves are gentler, so that the default `offset` seldom folds the picture over itself.
        let steepness = 0.05 * pow(crests, -0.65);
        slope += steepness * normalize(counts) * cos_turns(dot(counts, pixel.uv) + unit(hash(wave)));
    }
    return vec4f(normalize(vec3f(-slope, 1.0)), 0.0);
}
