//! Tests that drive the real `tarn` binary from outside, a module per topic.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[macro_use]
mod support;

mod erosion;
mod files;
mod ripples;
mod ripples_look;
mod terrain;
mod water;
mod weather;
mod weather_look;
