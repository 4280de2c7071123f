//! `tarn render`.

use std::fs::File;
use std::io::BufReader;
use std::process::Command;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use tempfile::TempDir;

use crate::support::{Picture, Server, assert_near, fails, png, succeeds, tarn};

/// A red square over nothing, which moves right by 20 pixels a second.
const SQUARE: &str = "scene.set { size = { 61, 21 } }
    local square = scene.add('image', { color = 'red', rect = { 0, 5, 10, 10 } })
    scene.every(0.05, function() square.rect = { math.round(20 * scene.time), 5, 10, 10 } end)";

fn render(script: &str, args: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.lua"), script).unwrap();
    succeeds(tarn().args(["render", "scene.lua"]).args(args.split(' ')).current_dir(folder.path()));
    folder
}

fn open(folder: &TempDir, name: &str) -> Picture {
    image::open(folder.path().join(name)).unwrap().into_rgba8()
}

fn red_columns(picture: &Picture) -> Vec<u32> {
    (0..picture.width()).filter(|&x| picture[(x, 10)][3] > 128 && picture[(x, 10)][0] > 200).collect()
}

#[test]
fn a_still_is_the_frame_that_the_server_gives_at_that_time() {
    let (script, server) = (include_str!("../../scripts/scenes/pond.lua"), Server::on("auto"));
    let still = open(&render(script, "-o still.png --at 1.5 --width 120 --seed 4"), "still.png");
    assert!(still == server.load_with("running=false&seed=4", script).step(90).frame("width=120"));
}

#[test]
fn animations_keep_time_and_transparency() {
    for name in ["out.gif", "out.apng", "out.png"] {
        let folder = render(SQUARE, &format!("-o {name} --at 0.5 --duration 1 --fps 4"));
        let file = BufReader::new(File::open(folder.path().join(name)).unwrap());
        let frames = match name {
            "out.gif" => GifDecoder::new(file).unwrap().into_frames(),
            _ => PngDecoder::new(file).unwrap().apng().unwrap().into_frames(),
        };
        let frames = frames.collect_frames().unwrap();
        assert_eq!(frames.len(), 4);
        for (frame, left) in frames.iter().zip((10..).step_by(5)) {
            assert_eq!(std::time::Duration::from(frame.delay()).as_millis(), 250);
            assert!(
                red_columns(frame.buffer()).into_iter().eq(left..left + 10) && frame.buffer()[(0, 0)][3] == 0,
                "{name}"
            );
        }
    }
}

#[test]
fn a_loop_fades_what_cannot_repeat_into_the_frames_before_its_first() {
    // It stands still through the two seconds that the scene is given to settle.
    let late = SQUARE.replace("20 * scene.time", "20 * (if scene.time < 2.55 then 0.5 else scene.time - 2)");
    let folder = render(&late, "-o %02d.png --at 1 --duration 1 --fps 10 --loop");
    assert_eq!(folder.path().read_dir().unwrap().count(), 11);
    assert_eq!(red_columns(&open(&folder, "00.png"))[0], 20);
    let last = open(&folder, "09.png");
    assert_eq!(red_columns(&last)[0], 18);
    assert_near(last[(40, 10)][3], 255.0 / 6.0, 1.0);
}

#[test]
fn looped_snow_is_not_faded_and_ends_as_it_began() {
    let snow = "scene.set { size = { 120, 60 } } scene.add('weather', { clouds = 0, snow = 80, ground = { 99, 99 } })";
    let looped = render(snow, "-o %d.png --duration 1 --fps 6 --loop");
    let plain = render(snow, "-o %d.png --duration 1 --fps 6 --set period=1 --at 30.5");
    for name in ["0.png", "5.png"] {
        let (looped, plain) = (open(&looped, name), open(&plain, name));
        assert!(looped.pixels().any(|pixel| pixel[3] > 160));
        assert!(looped.iter().zip(plain.iter()).all(|(one, other)| one.abs_diff(*other) <= 8), "{name}");
    }
}

#[test]
fn a_sheet_holds_the_frames_in_rows() {
    let sheet = open(&render(SQUARE, "-o sheet.png --sheet 2 --at 0.5 --duration 0.75 --fps 4"), "sheet.png");
    let cell =
        |column: u32, row: u32| image::imageops::crop_imm(&sheet, 61 * column, 21 * row, 61, 21).to_image();
    let lefts =
        [cell(0, 0), cell(1, 0), cell(0, 1), cell(1, 1)].map(|cell| red_columns(&cell).first().copied());
    assert_eq!((sheet.dimensions(), lefts), ((122, 42), [Some(10), Some(15), Some(20), None]));
}

#[test]
fn values_and_pictures_are_set_from_the_command_line() {
    let folder = render(SQUARE, "-o blue.png --set image.color=blue --set size=30,20");
    let (blue, path) = (open(&folder, "blue.png"), |name: &str| folder.path().join(name));
    assert_eq!((blue.dimensions(), blue[(5, 10)].0), ((30, 20), [0, 0, 255, 255]));
    let run = |args: &str| succeeds(tarn().arg("render").args(args.split(' ')).current_dir(folder.path()));
    run("scene.lua -o copy.png --set image.source=blue.png --set image.rect=0,0,30,20 --set size=30,20");
    assert_eq!(open(&folder, "copy.png")[(5, 10)], blue[(5, 10)]);
    std::fs::write(path("photo.png"), png(90, 60, |_, _| [20, 160, 60, 255])).unwrap();
    run("photo.png -o pond.png --at 3");
    let pond = open(&folder, "pond.png");
    let greens = pond.pixels().map(|pixel| pixel[1]).collect::<std::collections::BTreeSet<_>>();
    assert!(pond.width() * 2 == pond.height() * 3 && greens.contains(&160) && greens.len() > 10);
    for (setting, word) in
        [("imag.color=red", "`image`"), ("image.colour=red", "`color`"), ("sise=9,9", "`size`")]
    {
        fails(&[&"render", &path("scene.lua"), &"-o", &path("no.png"), &"--set", &setting], &["--set", word]);
    }
}

#[test]
fn what_would_pass_unnoticed_gets_a_warning() {
    let folder = render(&format!("{SQUARE} print(math.noise(0.5))"), "-o %d.png --duration 1 --fps 10");
    for (args, words) in [
        ("-o %d.png --duration 0.5 --fps 10", "5.png"),
        ("-o fast.apng --duration 0.05 --fps 120", "browsers"),
        ("-o a.png --seed 3", "math.noise"),
        ("-o a.png --quality 30", "--quality does nothing"),
    ] {
        let output =
            tarn().args(["render", "scene.lua"]).args(args.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words), "{args}");
    }
}

#[test]
fn a_small_mark_that_comes_late_keeps_its_colour_in_a_gif() {
    let script = "scene.set { size = { 320, 180 } } scene.add('image', { source = 'pebbles' })
        scene.after(0.3, function() scene.add('image', { name = 'mark', color = 'red', rect = { 8, 8, 4, 4 } }) end)";
    let folder = render(script, "-o a.gif --duration 1 --fps 2");
    let gif = GifDecoder::new(BufReader::new(File::open(folder.path().join("a.gif")).unwrap())).unwrap();
    let [red, green, blue, _] = gif.into_frames().last().unwrap().unwrap().buffer()[(10, 10)].0;
    assert!(red > 235 && green < 20 && blue < 20, "{red} {green} {blue}");
}

#[test]
#[ignore = "needs ffmpeg; ./dev test runs it"]
fn videos_play_and_keep_alpha_where_they_can() {
    for (name, decoder, corner_alpha) in
        [("out.mp4", "h264", 255), ("out.webm", "libvpx-vp9", 0), ("out.mov", "prores", 0)]
    {
        let folder = render(SQUARE, &format!("-o {name} --duration 1 --fps 5"));
        succeeds(
            Command::new("ffmpeg")
                .args(["-c:v", decoder, "-i", name, "-pix_fmt", "rgba", "%d.png"])
                .current_dir(folder.path()),
        );
        let last = open(&folder, "5.png");
        assert!(!folder.path().join("6.png").exists());
        assert_near(red_columns(&last)[0], 16, 2.0);
        assert_near(last[(60, 0)][3], corner_alpha, 2.0);
    }
}

#[test]
fn a_failure_is_one_line_and_leaves_no_file() {
    let folder = render(SQUARE, "-o kept.gif --duration 0.1");
    let path = |name: &str| folder.path().join(name);
    let kept = std::fs::read(path("kept.gif")).unwrap();
    std::fs::write(path("scene.lua"), format!("{SQUARE}\nscene.after(0.5, function() error('late') end)"))
        .unwrap();
    for name in ["kept.gif", "%d.png"] {
        fails(&[&"render", &path("scene.lua"), &"-o", &path(name)], &["scene.lua:4: late"]);
    }
    fails(&[&"render", &"pond", &"-o", &path("out.giff")], &["did you mean `gif`"]);
    fails(&[&"render", &"pnd", &"-o", &path("out.png")], &["did you mean `pond`"]);
    fails(&[&"render", &"pond", &"-o", &path("absent/out.png")], &["absent"]);
    fails(&[&"render", &"pond", &"-o", &path("out.gif"), &"--fps", &"0"], &["--fps"]);
    let without_ffmpeg =
        tarn().args(["render", "pond", "-o"]).arg(path("out.mp4")).env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&without_ffmpeg.stderr).contains("needs ffmpeg"));
    assert_eq!(
        (folder.path().read_dir().unwrap().count(), std::fs::read(path("kept.gif")).unwrap()),
        (2, kept)
    );
}

#[test]
fn completions_know_the_commands() {
    let script = succeeds(tarn().args(["completions", "bash"]));
    assert!(["render", "erode", "--max-scenes"].iter().all(|word| script.contains(word)));
}
