//! CSV, JSON and ESRI ASCII as other programs write them.

use super::*;

#[test]
fn tables_are_read_however_they_were_saved() {
    let expected = grid(&[[1234.5, 2.0, -3.0], [4.0, 5.0, 6.25]]);
    for text in [
        "1234.5,2,-3\n4,5,6.25\n",
        "\u{feff}1234,5;2;-3\r\n4;5;6,25\r\n\r\n",
        "My survey; north\n\nUnits,m\n1234.5\t2\t-3\n4\t5\t6.25",
        "1234,5\t2\t-3\r4\t5\t6,25\r",
        "sep=;\nTitle;;;\n;;;\n1.234,5;2;−3;\n4;5;6,25;\n;;;\n",
        "\"1,234.5\", 2, \"-3\"\n+4, 5e0, 6.25\n",
        "1\u{a0}234,5;2;-3\n4;5;6,25",
        "# numpy.savetxt, as it is\n1.2345e+03 2.0e+00 -3.0e+00\n  4   5   6.25 \n",
        ",0,1,2\n0,1234.5,2,-3\n1,4,5,6.25\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1234.5,2,-3\n\"2\",4,5,6.25\n",
    ] {
        assert_reads("csv", text, &expected);
        let wide = || "\u{feff}".encode_utf16().chain(text.trim_start_matches('\u{feff}').encode_utf16());
        assert_reads("csv", wide().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &expected);
        assert_reads("csv", wide().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), &expected);
    }
    assert_reads("csv", b"H\xf6he\n1,2", &grid(&[[1.0, 2.0]]));
    assert_reads("csv", b"1\xa0234,5;2", &grid(&[[1234.5, 2.0]]));
    assert_reads("csv", "1,234;2,500", &grid(&[[1.234, 2.5]]));
}

#[test]
fn empty_cells_are_no_data() {
    assert_reads("csv", "1,,3\n,,\n#N/A,NaN,6", &grid(&[[1.0, VOID, 3.0], [VOID; 3], [VOID, VOID, 6.0]]));
    assert_reads("csv", "1\n\"\"\n3", &grid(&[[1.0], [VOID], [3.0]]));
    assert_reads("csv", "a,b\n1,\n2,", &grid(&[[1.0, VOID], [2.0, VOID]]));
    assert_reads("csv", ",0,1\n5,6,7", &grid(&[[VOID, 0.0, 1.0], [5.0, 6.0, 7.0]]));
}

#[test]
fn doubtful_tables_are_refused_with_their_line() {
    for (text, cause) in [
        ("1,2,3\n4,5", "line 2: the first row has 3 cells, but this one has 2"),
        ("Title\r\n1,2,3\r\n\r\n4,five,6\r\n", "line 4: cell 2: `five` is not a number"),
        ("1;2;3\n4", "line 2: the first row has 3 cells"),
        ("1,2,e\n4,5,6", "line 1: `e` is not a number"),
        ("1,234\t2,500", "`1,234` is ambiguous"),
        ("1,5;2.5", "decimal mark is `,`"),
        ("X,Y,Z\n0,0,5", "x, y, z points"),
        ("1,inf", "cell [1, 0] is infinite"),
        ("1\0,\x002\0", "byte order mark"),
        ("only words", "no row of numbers"),
        (&"1\n".repeat(8194), "the limit is 8193"),
    ] {
        assert_refused(import("csv", text), cause);
    }
}

#[test]
fn json_is_a_list_of_equal_rows() {
    assert_reads("json", "\u{feff}[[1, null], [NaN, 2.5e1]]", &grid(&[[1.0, VOID], [VOID, 25.0]]));
    for (text, cause) in [
        ("[[1], [2, 3]]", "row 1 has 2 values"),
        ("[1, 2]", "expected a row"),
        ("[[1, 2], [3", "cut off"),
        ("[[1e39]]", "too large"),
        ("[]", "at least 1"),
        (&"[".repeat(100_000), "list of equal rows"),
    ] {
        assert_refused(import("json", text), cause);
    }
}

#[test]
fn an_ascii_header_has_any_length_order_and_case() {
    for (text, transform) in [
        (
            "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 50\ncellsize 2\n1 2\n-9999 4\n5 6.5",
            [100.0, 2.0, 54.0, -2.0],
        ),
        (
            "NROWS 2 NCOLS 3 XLLCENTER 101 YLLCENTER 52 DX 2 DY 4 NODATA_VALUE 0 1 2 0 4 5 6.5",
            [100.0, 2.0, 58.0, -4.0],
        ),
        (
            "ncols 3\r\nnrows 2\r\ncellsize 0,5\r\nnodata_value nan\r\n1 2 nan\r\n4 5 6,5\r\n",
            [0.0, 0.5, 1.0, -0.5],
        ),
        ("ncols 3 nrows 2 cellsize 1 nodata_value -3.4e38 1 2 -3.4028235e+38 4 5 6.5", [0.0, 1.0, 2.0, -1.0]),
    ] {
        let imported = import("asc", text).unwrap();
        assert_close(&imported.grid, &grid(&[[1.0, 2.0, VOID], [4.0, 5.0, 6.5]]), 0.0);
        let [left, across, top, down] = transform;
        assert_eq!(imported.georeference.unwrap().transform, [left, across, 0.0, top, 0.0, down]);
    }
}

#[test]
fn ascii_cells_in_degrees_become_metres() {
    let cell_size = |header: &str| {
        import("asc", format!("ncols 1 nrows 1 {header} 7"))
            .unwrap()
            .georeference
            .unwrap()
            .cell_size(1)
            .unwrap()
    };
    // Three seconds are 92.7 m of latitude, and half that of longitude at 60°.
    let expected = 92.66 * 0.5f64.sqrt();
    assert!((cell_size("xllcorner -105.5 yllcorner 60 cellsize 0.000833333333") - expected).abs() < 0.01);
    assert_eq!(cell_size("xllcorner 559705 yllcorner 4380220 cellsize 0.01"), 0.01);
    assert_eq!(cell_size("xllcorner 0 yllcorner 0 cellsize 0.01"), 0.01);
    let globe = |header: &str| {
        let file = format!("ncols 360 nrows 2 cellsize 1 {header} {}", "7 ".repeat(720));
        import("asc", file).unwrap().georeference.unwrap().cell_size(2).unwrap()
    };
    assert_eq!([globe("xllcorner -180 yllcorner -1"), globe("xllcorner 0 yllcorner 0")], [111_195.0, 1.0]);
}

#[test]
fn a_wrong_ascii_grid_is_refused() {
    for (text, cause) in [
        ("ncols 2 nrows 2 cellsize 1 1 2 3", "cut off: it has 3 values"),
        ("ncols 1 nrows 2 cellsize 1 1 2 3", "call for 2"),
        ("ncols 900000 nrows 900000 cellsize 1 1", "the limit is 8193"),
        ("ncols 1\nnrows 1\ncelsize 1\n1", "line 3: `celsize` is not a key"),
        ("ncols 1 nrows 1 1", "`cellsize`"),
        ("ncols 2 nrows 1 cellsize 1\n1 2x", "line 2: `2x` is not a number"),
    ] {
        assert_refused(import("asc", text), cause);
    }
}
