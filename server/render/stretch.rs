//! Bilinear sampling of a whole texture in native code, a row at a time.

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Texels;

/// Stretches a texture over a frame.
struct Stretcher<T> {
    /// For each pixel of a row, the texel to its left, and its share of the way to the next.
    columns: Vec<(u32, f32)>,
    texels_per_row: f32,
    last_row: usize,
    /// Two rows of the texture, with their numbers, as wide as the frame.
    widened: [(usize, Vec<T>); 2],
}

/// The first `N` channels of an `Rgba16Float` texture, stretched over a frame.
pub struct Channels<'a, const N: usize> {
    texture: &'a Texels,
    stretcher: Stretcher<f32>,
    texels: Vec<[f32; 4]>,
    row: Vec<f32>,
}

impl<T> Stretcher<T> {
    /// The frame shows a `share` of the texture's width and height.
    fn new(texels: [usize; 2], frame: [u32; 2], share: [f32; 2]) -> Self {
        let [across, down] = [0, 1].map(|axis| texels[axis] as f32 * share[axis] / frame[axis] as f32);
        let column = |pixel: u32| {
            let at = ((pixel as f32 + 0.5) * across - 0.5).clamp(0.0, (texels[0] - 1) as f32);
            (at as u32, at - (at as u32) as f32)
        };
        let widened = [(); 2].map(|()| (usize::MAX, Vec::new()));
        Self {
            columns: (0..frame[0]).map(column).collect(),
            texels_per_row: down,
            last_row: texels[1] - 1,
            widened,
        }
    }

    /// The widened rows above and below one of the frame, and its share of the way between them. `widen` makes
    /// the one of a number, given [`Stretcher::columns`].
    #[inline(always)]
    fn around(
        &mut self,
        row: usize,
        mut widen: impl FnMut(usize, &[(u32, f32)], &mut Vec<T>),
    ) -> ([&[T]; 2], f32) {
        let at = ((row as f32 + 0.5) * self.texels_per_row - 0.5).clamp(0.0, self.last_row as f32);
        let numbers = [at as usize, self.last_row.min(at as usize + 1)];
        for number in numbers {
            let (held, values) = &mut self.widened[number % 2];
            if std::mem::replace(held, number) != number {
                widen(number, &self.columns, values);
            }
        }
        (numbers.map(|number| &*self.widened[number % 2].1), at - numbers[0] as f32)
    }
}

impl<'a, const N: usize> Channels<'a, N> {
    /// The frame shows a `share` of the texture's width and height.
    pub fn new(texture: &'a Texels, frame: [u32; 2], share: [f32; 2]) -> Self {
        let (texels, row) = (vec![[0.0; 4]; texture.size[0] + 1], vec![0.0; N * frame[0] as usize]);
        Self { texture, stretcher: Stretcher::new(texture.size, frame, share), texels, row }
    }

    /// Each channel along a row of the frame.
    #[inline(always)]
    pub fn row(&mut self, row: usize) -> [&[f32]; N] {
        let (texels, wide, width) = (&mut self.texels, self.texture.size[0], self.row.len() / N);
        let ([upper, lower], share) = self.stretcher.around(
            row,
            #[inline(always)]
            |number, columns, widened| {
                let halves: &[f16] =
                    bytemuck::cast_slice(&self.texture.words[2 * number * wide..][..2 * wide]);
                halves.convert_to_f32_slice(texels[..wide].as_flattened_mut());
                widened.resize(N * width, 0.0);
                let mut planes = widened.chunks_exact_mut(width);
                let mut planes = [(); N].map(|()| &mut planes.next().unwrap_or_default()[..width]);
                for (column, &(left, share)) in columns[..width].iter().enumerate() {
                    let [left, right] = [texels[left as usize], texels[left as usize + 1]];
                    for (part, plane) in planes.iter_mut().enumerate() {
                        plane[column] = left[part] + share * (right[part] - left[part]);
                    }
                }
            },
        );
        for ((here, upper), lower) in self.row.iter_mut().zip(upper).zip(lower) {
            *here = upper + share * (lower - upper);
        }
        std::array::from_fn(|plane| &self.row[plane * width..][..width])
    }
}

/// A pixel that is so many 256ths of the way from one to another.
#[inline(always)]
pub fn blend(from: u32, to: u32, share: u32) -> u32 {
    const EVEN: u32 = 0x00ff_00ff;
    let two = |from: u32, to: u32| {
        let parts =
            [(from & EVEN).wrapping_mul(256_u32.wrapping_sub(share)), (to & EVEN).wrapping_mul(share)];
        parts[0].wrapping_add(parts[1]).wrapping_add(0x0080_0080) & !EVEN
    };
    two(from, to) >> 8 | two(from >> 8, to >> 8)
}

/// One premultiplied pixel over another.
#[inline(always)]
pub(super) fn over(upper: u32, lower: u32) -> u32 {
    let alpha = upper >> 24;
    upper.wrapping_add(blend(lower, 0, alpha.wrapping_add(alpha >> 7)))
}

/// Stretches a picture over the rows of a frame from the `first` on. `put` gives what becomes of each of its
/// pixels and the one that was there.
#[inline(always)]
pub(super) fn enlarge(
    picture: &Texels,
    frame: [u32; 2],
    first: usize,
    pixels: &mut [u32],
    put: impl Fn(u32, u32) -> u32,
) {
    let mut stretcher = Stretcher::new(picture.size, frame, [1.0; 2]);
    let shares: Vec<_> = stretcher.columns.iter().map(|(_, share)| (share * 256.0 + 0.5) as u32).collect();
    let mut rights = vec![0; shares.len()];
    for (row, out) in (first..).zip(pixels.chunks_mut(frame[0] as usize)) {
        let ([above, below], share) = stretcher.around(
            row,
            #[inline(always)]
            |number, columns, widened| {
                let texels = &picture.words[number * picture.size[0]..];
                // Fetching cannot be vectorised, so blending has a loop of its own.
                widened.resize(columns.len(), 0);
                for column in 0..columns.len() {
                    let left = columns[column].0 as usize;
                    (widened[column], rights[column]) = (texels[left], texels[left + 1]);
                }
                let (lefts, rights, shares) =
                    (&mut widened[..], &rights[..columns.len()], &shares[..columns.len()]);
                for column in 0..columns.len().min(lefts.len()) {
                    lefts[column] = blend(lefts[column], rights[column], shares[column]);
                }
            },
        );
        let (share, above, below) = ((share * 256.0 + 0.5) as u32, &above[..out.len()], &below[..out.len()]);
        for column in 0..out.len() {
            out[column] = put(blend(above[column], below[column], share), out[column]);
        }
    }
}
