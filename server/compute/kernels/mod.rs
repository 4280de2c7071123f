//! What the twins of each kernel share: its formula, its parameter struct, and the state that it works on.

pub mod deep;
pub mod drift;
pub mod drive;
pub mod flow;
pub mod formula;
pub mod land;
pub mod landing;
pub mod margin;
pub mod noise;
pub mod particles;
pub mod press;
pub mod shallow_water;
pub mod stamp;
pub mod talus;
pub mod wave;
