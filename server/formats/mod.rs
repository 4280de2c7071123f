//! Fields, pictures and frames, to and from bytes.

pub mod field;
