//! Fields as files.
