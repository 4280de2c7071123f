//! Moves a field's values to, from and within the device.

use wgpu::BufferUsages;
use wgpu::TextureFormat::R32Float;

use crate::base::{Grid, Region, Result};
use crate::device::{Bind, Kernel, Readback, Recorder, Texture, uniform};

static FILL: Kernel = Kernel::new("compute/field", "fill");
static GATHER: Kernel = Kernel::new("compute/field", "gather");
static CUT: Kernel = Kernel::new("compute/field", "cut");
static COMBINE: Kernel = Kernel::new("compute/field", "combine");

/// Shaders cannot rely on NaN, so there this value marks no data. See `shaders/shared/land.wgsl`.
const VOID: f32 = 3e38;
/// Cells in one list to gather, as 8 rows of invocations.
const CELLS_PER_GATHER: usize = 1 << 18;

pub fn filled(recorder: &Recorder, size: [u32; 2], value: f32) -> Texture {
    let texture = recorder.texture("field", size, R32Float);
    recorder.dispatch(
        &FILL,
        &[("value", uniform(&marked(value))), ("written", Bind::Texture(&texture))],
        size,
    );
    texture
}

pub fn of(recorder: &Recorder, label: &'static str, grid: &Grid) -> Texture {
    let (texture, mut with_marks) = (recorder.texture(label, grid.size, R32Float), Vec::new());
    recorder.write_rows(&texture, 0, grid.rows(), |row, mut out| {
        let mut values = &grid.values[row * grid.columns()..][..grid.columns()];
        if Grid::any_void(values) {
            with_marks = values.iter().copied().map(marked).collect();
            values = &with_marks;
        }
        out.copy_from_slice(bytemuck::cast_slice(values));
    });
    texture
}

pub fn copy(recorder: &Recorder, texture: &Texture) -> Texture {
    let copy = recorder.texture("field", texture.size(), R32Float);
    recorder.copy(texture, &copy);
    copy
}

/// Like [`copy`], but a refusal does not fail the scene.
pub fn freeze(recorder: &Recorder, texture: &Texture) -> Result<Texture> {
    let copy = recorder.optional_texture("frozen field", texture.size(), R32Float)?;
    recorder.copy(texture, &copy);
    Ok(copy)
}

/// `how` is a [`super::Combination`].
pub fn combined(recorder: &Recorder, how: u32, [source, other]: [&Texture; 2]) -> Texture {
    let result = recorder.texture("field", source.size(), R32Float);
    let binds = [
        ("how", uniform(&how)),
        ("source", Bind::Texture(source)),
        ("other", Bind::Texture(other)),
        ("written", Bind::Texture(&result)),
    ];
    recorder.dispatch(&COMBINE, &binds, source.size());
    result
}

pub fn read(recorder: &Recorder, texture: &Texture) -> Grid {
    let mut grid = Grid::filled(texture.size(), 0.0);
    recorder.collect(
        recorder.ask_texture(texture, [0, 0], grid.size),
        bytemuck::cast_slice_mut(&mut grid.values),
    );
    unmark(&mut grid.values);
    grid
}

pub fn gather(recorder: &Recorder, texture: &Texture, cells: &[[u32; 2]]) -> Vec<f32> {
    let mut values = vec![0.0; cells.len()];
    for (cells, values) in cells.chunks(CELLS_PER_GATHER).zip(values.chunks_mut(CELLS_PER_GATHER)) {
        let (count, bytes) = (cells.len() as u32, size_of_val(values));
        let list = recorder.list("cells", cells, BufferUsages::STORAGE);
        let gathered =
            recorder.buffer("gathered", bytes as u64, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let binds = [
            ("count", uniform(&count)),
            ("cells", Bind::Buffer(&list)),
            ("source", Bind::Texture(texture)),
            ("gathered", Bind::Buffer(&gathered)),
        ];
        recorder.dispatch(&GATHER, &binds, [count.div_ceil(8), 8]);
        recorder.collect(recorder.ask_buffer(&gathered, 0, bytes), bytemuck::cast_slice_mut(values));
    }
    unmark(&mut values);
    values
}

/// The regions' values end to end, in pieces of so many. A refusal does not fail the scene.
pub fn ask_regions(
    recorder: &Recorder,
    texture: &Texture,
    regions: &[Region],
) -> Result<Vec<(usize, Readback)>> {
    let mut total = 0;
    let cut = |region: &Region| {
        let (first, [column, row]) = (total, region.origin);
        total += region.cells() as u32;
        [first, region.size()[0], region.stride, column, row]
    };
    let cuts: Vec<_> = regions.iter().map(cut).collect();
    let list = recorder.optional_buffer("regions", size_of_val(&*cuts) as u64, BufferUsages::COPY_DST)?;
    recorder.write_buffer(&list, 0, bytemuck::cast_slice(&cuts));
    let piece = |start: u32| {
        let count = (total - start).min(CELLS_PER_GATHER as u32);
        let gathered = recorder.optional_buffer("gathered", 4 * u64::from(count), BufferUsages::COPY_SRC)?;
        let span = [start, count, cuts.len() as u32, 0];
        let binds = [
            ("span", uniform(&span)),
            ("regions", Bind::Buffer(&list)),
            ("source", Bind::Texture(texture)),
            ("gathered", Bind::Buffer(&gathered)),
        ];
        recorder.dispatch(&CUT, &binds, [count.div_ceil(8), 8]);
        Ok((count as usize, recorder.ask_buffer(&gathered, 0, 4 * count as usize)?))
    };
    (0..total).step_by(CELLS_PER_GATHER).map(piece).collect()
}

pub fn unmark(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = if *value == VOID { f32::NAN } else { *value });
}

fn marked(value: f32) -> f32 {
    if value.is_nan() { VOID } else { value }
}
