//! Swaps SPIR-V instructions that naga gets wrong for ones that mean the same.

const HEADER_WORDS: usize = 5;

const EXTENDED: u32 = 12;
const TYPE_FLOAT: u32 = 22;
const SIGNED_REMAINDER: u32 = 138;
const SIGNED_MODULO: u32 = 139;

/// Extended instructions.
const SIGN: u32 = 6;
const NORMALIZE: u32 = 69;

pub fn mend(words: &mut [u32]) {
    let (mut at, mut float) = (HEADER_WORDS, None);
    while let Some(&first) = words.get(at) {
        let (length, operation) = ((first as usize >> 16).max(1), first & 0xffff);
        match (operation, words.get_mut(at..at + length)) {
            (TYPE_FLOAT, Some([_, id, ..])) => float = Some(*id),
            // naga works out a modulo in floats, which loses the low bits of a hash. GLSL defines `%` only where
            // the remainder is the same.
            (SIGNED_MODULO, Some([word, ..])) => *word = first - SIGNED_MODULO + SIGNED_REMAINDER,
            // WGSL normalises only vectors.
            (EXTENDED, Some([_, kind, _, _, which @ NORMALIZE, _])) if Some(*kind) == float => *which = SIGN,
            _ => {}
        }
        at += length;
    }
}
