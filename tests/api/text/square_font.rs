//! A tiny OTF whose shapes are known exactly.

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect()
}

/// A CFF index of short items.
fn index(items: &[&[u8]]) -> Vec<u8> {
    let ends = items.iter().scan(1, |end, item| {
        *end += item.len() as u8;
        Some(*end)
    });
    [vec![0, items.len() as u8, 1, 1], ends.collect(), items.concat()].concat()
}

/// Its one letter, `A`, is an em wide, and is a square of half an em that stands in the middle of that.
pub fn otf() -> Vec<u8> {
    const MOVE: u8 = 21;
    const LINES: u8 = 5;
    const END: u8 = 14;
    let numbers =
        |values: &[i32]| values.iter().flat_map(|&value| [vec![28], words(&[value])].concat()).collect();
    let square: [Vec<u8>; 4] =
        [numbers(&[250, 0]), vec![MOVE], numbers(&[500, 0, 0, 500, -500, 0]), vec![LINES, END]];
    // The header, the font's name, where its glyphs start, and no strings or subroutines.
    let start = |glyphs_at: usize| {
        [vec![1, 0, 4, 1], index(&[b"Square"]), index(&[&[139 + glyphs_at as u8, 17]]), vec![0; 4]].concat()
    };
    let head = [words(&[1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000]), vec![0; 34]].concat();
    let tables = [
        (b"CFF ", [start(start(0).len()), index(&[&[END], &square.concat()])].concat()),
        (b"cmap", words(&[0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 0, 65, 0, 65, 0, 1])),
        (b"head", head),
        (b"hhea", [words(&[1, 0, 800, -200, 0, 1000]), vec![0; 22], words(&[2])].concat()),
        (b"hmtx", words(&[1000, 0, 1000, 250])),
        (b"maxp", words(&[0, 0x5000, 2])),
    ];
    let (mut file, mut bodies) = ([b"OTTO".to_vec(), words(&[6, 64, 2, 32])].concat(), Vec::new());
    for (tag, body) in &tables {
        let at = 12 + 16 * tables.len() + bodies.len();
        file.extend([tag.to_vec(), words(&[0, 0, 0, at as i32, 0, body.len() as i32])].concat());
        bodies.extend(body);
        bodies.resize(bodies.len().next_multiple_of(4), 0);
    }
    [file, bodies].concat()
}
