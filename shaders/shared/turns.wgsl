// Sine and cosine of an angle in turns. WGSL promises their accuracy only from −π to π.

const TAU = 6.283185307;

fn sin_turns(turns: f32) -> f32 {
    return sin(TAU * (turns - round(turns)));
}

fn cos_turns(turns: f32) -> f32 {
    return cos(TAU * (turns - round(turns)));
}
