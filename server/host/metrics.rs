//! Prometheus figures.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Host, State, Status};
use crate::base::{budget, limits};
use crate::device::COUNTS;

/// What is counted as it happens. The rest is read when the figures are asked for.
pub struct Metrics {
    pub tick_seconds: Histogram,
    pub draw_seconds: Histogram,
    pub encode_seconds: Histogram,
    pub frames_encoded: Counter,
    pub frames_skipped: Counter,
    pub script_errors: Counter,
    pub save_failures: Counter,
    pub scene_failures: Counter,
    pub osc_messages: Counter,
    pub osc_bad_packets: Counter,
    pub osc_dropped: Counter,
    pub requests: Family<[(&'static str, u16); 1], Counter>,
}

pub fn get() -> &'static Metrics {
    static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
        let seconds = || Histogram::new(exponential_buckets(0.000_125, 2.0, 14));
        Metrics {
            tick_seconds: seconds(),
            draw_seconds: seconds(),
            encode_seconds: seconds(),
            frames_encoded: Counter::default(),
            frames_skipped: Counter::default(),
            script_errors: Counter::default(),
            save_failures: Counter::default(),
            scene_failures: Counter::default(),
            osc_messages: Counter::default(),
            osc_bad_packets: Counter::default(),
            osc_dropped: Counter::default(),
            requests: Family::default(),
        }
    });
    &METRICS
}

/// All figures in the OpenMetrics text format.
pub fn render(host: &Host) -> String {
    let (mut registry, counted) = (Registry::with_prefix("tarn"), get());
    registry.register(
        "tick_seconds",
        "Time that a tick takes, once per batch of ticks",
        counted.tick_seconds.clone(),
    );
    registry.register("draw_seconds", "Time to draw a frame and read it back", counted.draw_seconds.clone());
    registry.register("encode_seconds", "Time to encode a frame or field", counted.encode_seconds.clone());
    registry.register("frames_encoded", "Frames and fields encoded", counted.frames_encoded.clone());
    registry.register("frames_skipped", "Frames that slow viewers missed", counted.frames_skipped.clone());
    registry.register("script_errors", "Failed calls in scripts", counted.script_errors.clone());
    registry.register("save_failures", "Saves that could not be written", counted.save_failures.clone());
    registry.register(
        "scene_failures",
        "Scenes ended by an internal or GPU error",
        counted.scene_failures.clone(),
    );
    for (name, help, counter) in [
        ("osc_messages", "OSC messages and TUIO cursors handed to scenes", &counted.osc_messages),
        ("osc_bad_packets", "UDP packets that are not OSC, or name no scene", &counted.osc_bad_packets),
        ("osc_dropped", "Packets and messages dropped for their sender, or as a flood", &counted.osc_dropped),
    ] {
        registry.register(name, help, counter.clone());
    }
    registry.register("requests", "HTTP requests by status", counted.requests.clone());
    for (name, help, count) in [
        ("gpu_submissions", "Submissions to the graphics device", &COUNTS.submissions),
        ("gpu_allocations", "Buffers and textures made, staging included", &COUNTS.allocations),
        ("gpu_waits", "Times that a scene's thread waited for data from the device", &COUNTS.waits),
        ("programs_compiled", "Shader programs compiled", &COUNTS.programs),
    ] {
        registry.register(name, help, ConstCounter::new(count.load(Relaxed)));
    }

    let scenes: Vec<_> = host.scenes().iter().map(|live| (live.id.clone(), live.shared.status())).collect();
    let per_scene = |value: fn(&Status) -> Option<f64>| {
        let family = Family::<[(&str, String); 1], Gauge<f64, AtomicU64>>::default();
        for (id, status) in &scenes {
            value(status).map(|value| family.get_or_create(&[("scene", id.clone())]).set(value));
        }
        family
    };
    registry.register(
        "scene_pace",
        "A running scene's speed over the one that was asked for",
        per_scene(|status| status.pace),
    );
    registry.register("scene_viewers", "Viewers of a scene", per_scene(|status| Some(status.viewers as f64)));
    for (name, help, value) in [
        ("scenes", "Scenes", scenes.len() as u64),
        (
            "scenes_dormant",
            "Saved scenes that cannot run here",
            scenes.iter().filter(|(_, status)| status.state == State::Dormant).count() as u64,
        ),
        ("viewers", "Viewers of all scenes", scenes.iter().map(|(_, status)| status.viewers as u64).sum()),
        ("ready", "1 if a new scene would be taken", host.check_ready().is_ok().into()),
        ("memory_used_bytes", "The part of the memory budget that is taken", budget::used()),
        ("memory_budget_bytes", "The memory budget", limits().memory),
        ("memory_resident_bytes", "The process's resident memory", resident_bytes().unwrap_or(0)),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut figures = String::new();
    text::encode(&mut figures, &registry).expect("writing to a string cannot fail");
    figures
}

fn resident_bytes() -> Option<u64> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().ok()?);
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    Some(system.process(own)?.memory())
}
