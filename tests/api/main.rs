//! Tests that drive the real `tarn` binary from outside, a module per topic.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[macro_use]
mod support;

mod access;
mod cluster;
mod controls;
mod deep_water;
mod device;
mod durability;
mod equations;
mod erosion;
mod errors;
mod files;
mod games;
mod installations;
mod layout;
mod limits;
mod manual;
mod mesh;
mod native_frames;
mod openapi;
mod period;
mod pictures;
mod presets;
mod protocols;
mod reference;
mod render;
mod ripples;
mod ripples_look;
mod saving;
mod scenes;
mod scripts;
mod shader;
mod sprites;
mod streams;
mod terrain;
mod terrain_control;
mod text;
mod video;
mod water;
mod weather;
mod weather_look;
