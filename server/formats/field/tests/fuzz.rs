//! Damaged files are read or refused in one line, and never make a reader panic.

use fastrand::Rng;

use super::*;

/// Enough to reach every header field of these small files several times.
const MUTANTS: usize = 1000;

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let map =
        Grid::from_fn([6, 6], |column, row| if column == row { VOID } else { (column * row) as f32 / 3.0 });
    let georeference =
        Georeference { geo_keys: Some(crate::base::GeoKeys::wgs84()), ..Georeference::at_origin(2.0, 6) };
    let written = [
        "npy",
        "json",
        "csv",
        "f32",
        "png",
        "png?encoding=terrarium",
        "r16",
        "exr",
        "tif",
        "asc",
        "bmp",
        "jpg",
        "pgm",
    ];
    let mut samples = written
        .map(|request| (request, export_at(request, &map, Some(&georeference)).unwrap().bytes))
        .to_vec();
    samples.push(("hgt", binary::zipped(&[("N01E002.hgt", &[1; 18])])));
    samples.push(("csv", "Title;;\n;0;1\n0;\"1.234,5\";\n# note\n1;−3;4,5\r\n;;\n".into()));
    samples.push(("csv", "x,y,z\n0,0,1\n0,1,2\n1,0,3\n1,1,4\n".into()));
    samples.push(("csv", "y,10,20\n500,1,2\n400,3,4\n".into()));
    samples.extend(tiff::compressed_maps().into_iter().map(|file| ("tif", file)));
    samples
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    const TELLING: &[u8] = b"\0\x01\x7f\x80\xff\n\r\t \",;.-e9[]#";
    let at = random.usize(..bytes.len());
    let telling = TELLING[random.usize(..TELLING.len())];
    match random.u8(..6) {
        0 => bytes[at] ^= 1 << random.u8(..8),
        1 => bytes[at] = random.u8(..),
        2 => bytes[at] = telling,
        3 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = telling),
        4 => bytes.insert(at, telling),
        _ => drop(bytes.drain(at.max(1).min(bytes.len())..bytes.len().min(at + random.usize(1..9)))),
    }
}

#[test]
fn no_mutation_breaks_a_reader() {
    let mut random = Rng::with_seed(6);
    for (request, sample) in samples() {
        import(request, &sample).unwrap();
        for _ in 0..MUTANTS {
            let mut bytes = sample.clone();
            (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
            match import(request, &bytes) {
                Ok(imported) => assert!(imported.grid.values.iter().all(|value| !value.is_infinite())),
                Err(error) => assert!(
                    !error.to_string().contains(['\n', '\r']) && !error.to_string().contains("gave up"),
                    "{request}: {error}: {}",
                    bytes.escape_ascii()
                ),
            }
        }
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_never_gives_other_heights() {
    // A table or a headerless file that ends early may be a smaller map, and `asc` a shorter last number.
    for (request, sample) in
        samples().into_iter().filter(|(request, _)| !["csv", "f32", "r16", "asc"].contains(request))
    {
        let whole = import(request, &sample).unwrap().grid;
        // Its first two bytes alone are an SRTM tile of one cell.
        for length in 3..sample.len() {
            if let Ok(part) = import(request, &sample[..length]) {
                assert_close(&part.grid, &whole, 0.0);
            }
        }
    }
}
