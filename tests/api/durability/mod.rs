//! Nothing that was answered is lost, nothing gets stuck, and nobody starves the others.

mod fairness;
mod long_work;
mod saves;
mod served;
mod states;

use std::path::Path;

use crate::support::{Scene, Server, eventually, png, tarn};

const ENDLESS_EROSION: &str = r#"{"iterations": 100000}"#;

fn saving_in(folder: &Path, args: &[&str]) -> Server {
    Server::start(tarn().args(["serve", "--backend", "cpu", "--data-dir"]).arg(folder).args(args))
}

fn dot(grey: u8) -> Vec<u8> {
    png(2, 2, |_, _| [grey, grey, grey, 255])
}

#[track_caller]
fn wait_until_busy(scene: &Scene) {
    eventually("it is busy", || {
        let answer = scene.get("");
        answer.status == 200 && !answer.json()["status"]["progress"].is_null()
    });
}
