// A soft white light that fades to nothing at the picture's border, to be tinted and stretched.
// include draw/pictures/common

@fragment
fn glow(pixel: Pixel) -> @location(0) vec4f {
    let left = saturate(1.0 - length(2.0 * pixel.uv - 1.0));
    // Dithered, so that it shows no bands.
    let dither = (unit(cell_hash(pixel.position.xy, 0u)) - 0.5) / 255.0;
    return vec4f(saturate(left * left * (3.0 - 2.0 * left) + dither));
}
