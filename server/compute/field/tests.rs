//! A field is the same thing in every form.

use super::*;
use crate::compute::Backend;
use crate::device;

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }).collect()
}

#[test]
fn values_and_gaps_survive_every_change_of_form() {
    let workspace = Workspace::new(Backend::Gpu(device::gpu().unwrap()), Default::default());
    let recorder = workspace.recorder.clone().unwrap();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..12 {
        let size = [random.u32(1..90), random.u32(1..40)];
        let mut model = Grid::filled(size, 0.25);
        let mut field = Field::filled(&workspace, size, 0.25);
        for _ in 0..24 {
            let (before, cell) = (field.version(), [random.u32(..size[0]), random.u32(..size[1])]);
            let (index, asked) =
                ((cell[1] * size[0] + cell[0]) as usize, (field.ask().unwrap(), model.clone()));
            let value = if random.u8(..4) == 0 { f32::NAN } else { random.f32() };
            match random.u8(..5) {
                0 => (*field.rows_mut().at_mut(cell), model.values[index]) = (value, value),
                1 => (field.grid_mut().values[index], model.values[index]) = (value, value),
                2 => drop(field.texture_mut(&recorder)),
                3 => field = field.copy(),
                _ => {
                    field.fill(value);
                    model.values.fill(value);
                }
            }
            workspace.flush().unwrap();
            assert_ne!(field.version(), before);
            assert_eq!(
                bits(&asked.0.collect().unwrap().values),
                bits(&asked.1.values),
                "as it was when asked for"
            );
            assert_eq!(bits(&field.at(&[cell, [0, 0]])), bits(&[model.values[index], model.values[0]]));
            assert_eq!(bits(&field.read().values), bits(&model.values));
        }
    }
}
