//! The shaders, scripts and viewer that ship inside the binary.
//!
//! A development build reads them from the checkout instead, so they can be edited without a rebuild.

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "shaders/"]
pub struct Shaders;

#[derive(Embed)]
#[folder = "scripts/"]
pub struct Scripts;

#[derive(Embed)]
#[folder = "web/"]
pub struct Web;

/// An embedded text file.
pub fn text<Folder: Embed>(path: &str) -> Option<String> {
    Folder::get(path).map(|file| String::from_utf8_lossy(&file.data).into_owned())
}
