//! The camera of the 3D views: it orbits a grid that lies in the plane z = 0.
//!
//! In its world, x runs with the columns, y against the rows and z up, and the grid is centred on
//! the origin with its longer side from −1 to 1.

use glam::{Mat4, Vec3, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

/// Where a 3D view is seen from.
#[derive(Clone, Copy, Debug, PartialEq, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Camera {
    /// Degrees that the view is turned, anticlockwise as seen from above. At 0, row 0 is farthest away.
    #[default = 25.0]
    #[schemars(range(min = -1e9, max = 1e9), extend("x-slider" = [-180, 180]))]
    pub yaw: f64,
    /// Degrees above the horizon; 90 looks straight down.
    #[default = 35.0]
    #[schemars(range(min = 0, max = 90))]
    pub pitch: f64,
    /// Magnification.
    #[default = 1.0]
    #[schemars(range(min = 0.05, max = 50), extend("x-slider" = [0.5, 4]))]
    pub zoom: f64,
}

impl Camera {
    /// Far enough that the near corner is not stretched, near enough to give depth.
    const DISTANCE: f32 = 4.0;
    /// At zoom 1, how far from the middle the frame reaches, at least, across and up.
    const REACH: [f32; 2] = [1.5, 0.92];

    pub fn eye(&self) -> Vec3 {
        self.axes()[2] * Self::DISTANCE
    }

    /// From the world to clip space, for a frame whose width over its height is `aspect`.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        let ([right, up, back], [across, upward]) = (self.axes(), self.focal_lengths(aspect));
        let (near, far) = (0.5, 3.0 * Self::DISTANCE);
        let depth = (-back).extend(Self::DISTANCE);
        let z = (depth - Vec4::W * near) * far / (far - near);
        Mat4::from_cols((right * across).extend(0.0), (up * upward).extend(0.0), z, depth).transpose()
    }

    /// From the eye: to the right side of the frame and to its top, each from its middle, and to that middle.
    pub fn rays(&self, aspect: f32) -> [Vec3; 3] {
        let ([right, up, back], [across, upward]) = (self.axes(), self.focal_lengths(aspect));
        [right / across, up / upward, -back]
    }

    /// The camera's right, up and backward directions.
    fn axes(&self) -> [Vec3; 3] {
        let (yaw_sin, yaw_cos) = ((self.yaw % 360.0).to_radians() as f32).sin_cos();
        let (pitch_sin, pitch_cos) = (self.pitch.to_radians() as f32).sin_cos();
        let right = Vec3::new(yaw_cos, -yaw_sin, 0.0);
        let back = Vec3::new(-yaw_sin * pitch_cos, -yaw_cos * pitch_cos, pitch_sin);
        [right, back.cross(right), back]
    }

    fn focal_lengths(&self, aspect: f32) -> [f32; 2] {
        let upward = self.zoom as f32 * Self::DISTANCE / Self::REACH[1].max(Self::REACH[0] / aspect);
        [upward / aspect, upward]
    }
}
