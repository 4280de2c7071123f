//! What is written is read back: exactly, or to the nearest level.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::GeoKeys;

/// Maps from 1×1 to 9×9, a tenth of whose cells are voids.
fn maps(height: impl Strategy<Value = f32> + Clone) -> impl Strategy<Value = Grid> {
    (1..10u32, 1..10u32).prop_flat_map(move |size| {
        let cells = prop::collection::vec(
            prop_oneof![9 => height.clone(), 1 => Just(VOID)],
            Grid::cells(size.into()),
        );
        cells.prop_map(move |values| Grid::new(size.into(), values))
    })
}

fn any_finite() -> impl Strategy<Value = f32> + Clone {
    use prop::num::f32::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    prop_oneof![POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO, Just(-9999.0)]
        .prop_map(|value: f32| value.clamp(-8e36, 8e36))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn exact_formats_keep_every_value(map in maps(any_finite())) {
        let sized = format!("f32?size={},{}", map.size[0], map.size[1]);
        for request in ["npy", "json", "csv", "exr", "tif", "asc", &sized, "npy?flip=true"] {
            assert_reads(request, export(request, &map).unwrap().bytes, &map);
        }
    }

    #[test]
    fn levels_are_within_half_a_step(map in maps(-400.0f32..8000.0)) {
        let exported = export("png", &map).unwrap();
        let [min, max] = exported.range;
        let back = import(&format!("png?range={min},{max}"), exported.bytes).unwrap().grid;
        assert_close(&back, &map, (max - min) / 65535.0 / 2.0 + 1e-3);
        for (request, step) in [("png?encoding=terrarium", 1.0 / 256.0), ("png?encoding=terrain-rgb", 0.1)] {
            assert_close(&import(request, export(request, &map).unwrap().bytes).unwrap().grid, &map, step / 2.0 + 1e-3);
        }
        // These cannot say "no data", and write the bottom of the range.
        let filled = Grid::new(map.size, map.values.iter().map(|value| value.max(-400.0)).collect());
        let raw = format!("raw?range=-400,8000&endian=big&flip=true&size={},{}", map.size[0], map.size[1]);
        for (request, levels) in [(&*raw, 65535.0), ("bmp?range=-400,8000", 255.0)] {
            let back = import(request, export(request, &map).unwrap().bytes).unwrap().grid;
            assert_close(&back, &filled, 8400.0 / levels / 2.0 + 1e-3);
        }
    }

    #[test]
    fn a_place_survives(map in maps(0.0f32..100.0), x in -1e6..1e6, y in -1e6..1e6, across in 0.5..90.0, down in 0.5..90.0f64) {
        let geo_keys = GeoKeys { directory: vec![1, 1, 0, 1, 1024, 0, 1, 1], doubles: vec![x], ascii: "grid|".into() };
        let georeference = Georeference { transform: [x, across, 0.0, y, 0.0, -down], degrees: false, no_data: Some(-32768.0), geo_keys: Some(geo_keys), ..Georeference::default() };
        let back = |format| import(format, export_at(format, &map, Some(&georeference)).unwrap().bytes).unwrap().georeference.unwrap();
        assert_eq!(back("tif"), georeference);
        let ascii = back("asc");
        assert_eq!(ascii.no_data, georeference.no_data);
        assert!(ascii.transform.iter().zip(georeference.transform).all(|(found, expected)| (found - expected).abs() < 1e-6));
    }
}

#[test]
fn a_ramp_has_no_terraces() {
    let ramp = Grid::from_fn([1024, 1], |column, _| column as f32);
    let back = import("png", export("png", &ramp).unwrap().bytes).unwrap().grid;
    assert_eq!(back.values.iter().map(|value| value.to_bits()).collect::<BTreeSet<_>>().len(), 1024);
    let back = import("jpg?range=0,1023", export("jpg", &ramp).unwrap().bytes).unwrap().grid;
    assert_close(&back, &ramp, 2.0 * 1023.0 / 255.0);
}

#[test]
fn tiles_with_one_range_encode_equal_heights_alike() {
    let seam = |tile| export("r16?range=0,1000", &grid(&[tile])).unwrap().bytes;
    assert_eq!(seam([-5.0, 459.0]), [0, 0, 0x81, 0x75]);
    assert_eq!(seam([459.0, 2000.0]), [0x81, 0x75, 0xff, 0xff]);
}

#[test]
fn heights_are_resampled_before_they_are_encoded() {
    // Between these, the green byte rolls over.
    let file = export("png?encoding=terrain-rgb&size=1,1", &grid(&[[3107.0, 3107.4]])).unwrap().bytes;
    assert_close(&import("png?encoding=terrain-rgb", file).unwrap().grid, &grid(&[[3107.2]]), 1e-3);
}

#[test]
fn a_resampled_map_covers_the_same_ground() {
    let georeference =
        Georeference { transform: [500.0, 10.0, 0.0, 900.0, 0.0, -10.0], ..Georeference::default() };
    let file = export_at("tif?size=2,8", &Grid::filled([4, 4], 459.0), Some(&georeference)).unwrap().bytes;
    assert_eq!(
        import("tif", file).unwrap().georeference.unwrap().transform,
        [500.0, 20.0, 0.0, 900.0, 0.0, -5.0]
    );
}

#[test]
fn a_height_that_equals_the_old_no_data_value_is_kept() {
    let (map, georeference) = (
        grid(&[[0.0, VOID, -9999.0]]),
        Georeference { no_data: Some(0.0), ..Georeference::at_origin(1.0, 1) },
    );
    for format in ["tif", "asc"] {
        assert_reads(format, export_at(format, &map, Some(&georeference)).unwrap().bytes, &map);
    }
}

#[test]
fn an_engine_gets_voids_filled_from_around_them() {
    let slope = |column: u32, _| 100.0 * column as f32;
    let is_void = |column, row| (20..25).contains(&column) && (3..8).contains(&row);
    let holed =
        Grid::from_fn([31, 12], |column, row| if is_void(column, row) { VOID } else { slope(column, row) });
    let filled = |map| import("exr", export("exr?for=godot", map).unwrap().bytes).unwrap().grid;
    // No cell of the void is further than three from land.
    assert_close(&filled(&holed), &Grid::from_fn([31, 12], slope), 300.0);
    assert_eq!(filled(&grid(&[[VOID; 3]])), grid(&[[0.0; 3]]));
}

#[test]
fn a_logarithm_spreads_flow_over_the_levels() {
    let flow = grid(&[[0.0, 9.0, 99.0, 999.0]]);
    let exported = export("r16?scale=log", &flow).unwrap();
    assert_eq!(exported.range, [0.0, 999.0]);
    assert_eq!(exported.bytes, [0, 21845, 43690, 65535].map(u16::to_le_bytes).concat());
    let logs = import("npy", export("npy?scale=log", &flow).unwrap().bytes).unwrap().grid;
    assert_close(&logs, &grid(&[[1.0f32, 10.0, 100.0, 1000.0].map(f32::ln)]), 1e-6);
}

#[test]
fn a_table_of_any_length_is_exported_only_as_a_table() {
    for (rows, cause) in [(0, "at least 1"), (9000, "the limit is 8193")] {
        let table = Grid::filled([7, rows], 1.0);
        assert_eq!(export("f32", &table).unwrap().bytes.len(), 28 * rows as usize);
        assert_eq!(export("csv", &table).unwrap().bytes.len(), 28 * rows as usize);
        let json: Vec<[f32; 7]> = serde_json::from_slice(&export("json", &table).unwrap().bytes).unwrap();
        assert_eq!(json.len(), rows as usize);
        assert_refused(export("png", &table), cause);
    }
}
