//! A grid of solver state, on either backend.

mod frozen;
mod lent;
mod regions;
mod rescale;
mod rows;
mod shared;
#[cfg(test)]
mod tests;
mod texture;

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use frozen::{Frozen, FrozenParticles, Reading};
pub use lent::{Combination, FieldRef};
pub use regions::{Regions, RegionsReading};
pub use rescale::Fitted;
pub(super) use rows::{PAD, Rows, RowsRef};
use shared::SharedGrid;

use super::Workspace;
use crate::base::budget::Lease;
use crate::base::{Grid, Result};
use crate::device::{Owner, Recorder, Texture};

/// One wait for the device takes about as long as fetching this many cells.
const CELLS_PER_WAIT: usize = 16 << 10;

/// Its values can be in three forms: a plain grid, padded rows, and a texture. A kernel asks for the
/// one that it works on, which is made from another if need be. Changing one drops the others, so
/// they never disagree, and a field stays wherever it was last written.
pub struct Field {
    size: [u32; 2],
    version: u64,
    /// Its value, for as long as that is the same everywhere. It then needs no memory.
    even: Option<f32>,
    grid: OnceCell<SharedGrid>,
    rows: OnceCell<(Rows, Lease)>,
    texture: OnceCell<Texture>,
    /// A copy of the texture, which all who draw this version share.
    frozen: OnceCell<Texture>,
    /// How often this version has been sampled on the device.
    samplings: Cell<usize>,
    workspace: Workspace,
}

impl Field {
    /// The memory that one form of a field takes.
    pub fn bytes(size: [u32; 2]) -> u64 {
        (Grid::cells(size) * size_of::<f32>()) as u64
    }

    pub fn filled(workspace: &Workspace, size: [u32; 2], value: f32) -> Self {
        Self { even: Some(value), ..Self::formless(workspace, size) }
    }

    pub fn of(workspace: &Workspace, grid: Grid) -> Self {
        let field = Self::formless(workspace, grid.size);
        Self { grid: SharedGrid::new(grid, &workspace.account).into(), ..field }
    }

    /// Takes a texture that a kernel has filled, or is about to.
    pub(super) fn of_texture(workspace: &Workspace, texture: Texture) -> Self {
        let field = Self::formless(workspace, texture.size());
        Self { texture: texture.into(), ..field }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Unique in this process, and new after every change.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The value that it was filled with, unless it has been changed since.
    pub fn even(&self) -> Option<f32> {
        self.even
    }

    /// Replaces its values, and its size.
    pub fn write(&mut self, grid: Grid) {
        *self = Self::of(&self.workspace, grid);
    }

    pub fn fill(&mut self, value: f32) {
        *self = Self::filled(&self.workspace, self.size, value);
    }

    /// Another field with the same values.
    pub fn copy(&self) -> Self {
        let mut copy = Self { even: self.even, ..Self::formless(&self.workspace, self.size) };
        match self.only_on_device() {
            Some((recorder, texture)) => copy.texture = texture::copy(recorder, texture).into(),
            None if self.even.is_none() => copy.grid = self.shared().clone().into(),
            None => {}
        }
        copy
    }

    /// Its values now. It may wait for the device.
    pub fn read(&self) -> Grid {
        match (self.grid.get(), self.rows.get(), self.only_on_device()) {
            (Some(grid), ..) => Grid::clone(grid),
            (_, Some((rows, _)), _) => rows.to_grid(),
            (.., Some((recorder, texture))) => texture::read(recorder, texture),
            _ => Grid::filled(self.size, self.even.unwrap_or_default()),
        }
    }

    /// Its values now, for any thread to collect later. Flush the workspace first.
    pub fn ask(&self) -> Result<Reading> {
        match self.only_on_device() {
            Some((recorder, texture)) => Reading::asked(recorder, texture),
            None => self.shared_copy().map(Reading::at_hand),
        }
    }

    /// The values of some cells. It may wait for the device, but fetches only those.
    pub fn at(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        let each = |value: &dyn Fn([u32; 2]) -> f32| cells.iter().map(|&cell| value(cell)).collect();
        match (self.grid.get(), self.rows.get(), self.only_on_device()) {
            (Some(grid), ..) => each(&|[column, row]| grid.at(column, row)),
            (_, Some((rows, _)), _) => each(&|cell| rows.at(cell)),
            (.., Some((recorder, texture))) => texture::gather(recorder, texture, cells),
            _ => vec![self.even.unwrap_or_default(); cells.len()],
        }
    }

    /// Like [`Field::at`], for a caller that may go through every cell in turn. A device would make
    /// it wait for each, so after some calls the whole grid is fetched instead.
    pub fn sample(&self, cells: &[[u32; 2]]) -> Vec<f32> {
        let earlier = self.samplings.replace(self.samplings.get() + 1);
        if self.only_on_device().is_some() && earlier > Grid::cells(self.size) / CELLS_PER_WAIT {
            self.shared();
        }
        self.at(cells)
    }

    /// A copy to draw on another thread. It stays where the field is, so nothing is read back for it.
    pub fn freeze(&self) -> Frozen {
        let Some((recorder, texture)) = self.workspace.recorder.as_deref().zip(self.texture.get()) else {
            return Frozen::of_grid(self, self.shared_copy());
        };
        let frozen = self.frozen.get().cloned().map_or_else(|| texture::freeze(recorder, texture), Ok);
        Frozen::of_texture(self, frozen.map(|frozen| self.frozen.get_or_init(|| frozen).clone()))
    }

    /// Its values in main memory, where they stay until it changes. It may wait for the device.
    pub fn grid(&self) -> &Grid {
        self.shared()
    }

    /// Like [`Field::grid`], for work that goes on while the field changes.
    pub fn lasting_grid(&self) -> Arc<Grid> {
        self.shared().grid.clone()
    }

    /// [`Field::grid`], if that costs nothing.
    pub fn grid_at_hand(&self) -> Option<&Grid> {
        self.grid.get().map(|shared| &**shared)
    }

    pub fn grid_mut(&mut self) -> &mut Grid {
        let grid = self.shared().clone();
        *self = Self { grid: grid.into(), ..Self::formless(&self.workspace, self.size) };
        self.grid.get_mut().expect("it was just set").make_mut(&self.workspace.account)
    }

    /// Its values in main memory, in whichever form is there already. It may wait for the device.
    pub(super) fn rows(&self) -> RowsRef<'_> {
        self.rows.get().map_or_else(|| RowsRef::of(self.grid()), |(rows, _)| rows.lend())
    }

    pub(super) fn rows_mut(&mut self) -> &mut Rows {
        let rows = self.rows.take().unwrap_or_else(|| {
            let rows = if self.even == Some(0.0) { Rows::zeroed(self.size) } else { Rows::of(self.grid()) };
            let lease = self.workspace.account.record(rows.bytes());
            (rows, lease)
        });
        *self = Self { rows: rows.into(), ..Self::formless(&self.workspace, self.size) };
        &mut self.rows.get_mut().expect("they were just set").0
    }

    /// Its values as `r32float`, in which a huge one marks no data: see `shaders/shared/land.wgsl`.
    pub(super) fn texture(&self, recorder: &Recorder) -> &Texture {
        self.texture.get_or_init(|| match self.even {
            Some(value) => texture::filled(recorder, self.size, value),
            None => texture::of(recorder, "field", self.grid()),
        })
    }

    /// Its texture, for a kernel to write.
    pub(super) fn texture_mut(&mut self, recorder: &Recorder) -> Texture {
        let texture = self.texture(recorder).clone();
        self.set_texture(texture.clone());
        texture
    }

    /// Takes a texture that a kernel has filled, or is about to.
    pub(super) fn set_texture(&mut self, texture: Texture) {
        *self = Self { texture: texture.into(), ..Self::formless(&self.workspace, self.size) };
    }

    pub(super) fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    fn formless(workspace: &Workspace, size: [u32; 2]) -> Self {
        static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);
        let (grid, rows, texture, frozen, samplings) = Default::default();
        let (version, workspace) = (NEXT_VERSION.fetch_add(1, Relaxed), workspace.clone());
        Self { size, version, even: None, grid, rows, texture, frozen, samplings, workspace }
    }

    fn only_on_device(&self) -> Option<(&Recorder, &Texture)> {
        let is_elsewhere = self.even.is_some() || self.grid.get().is_some();
        self.workspace.recorder.as_deref().zip(self.texture.get()).filter(|_| !is_elsewhere)
    }

    fn shared(&self) -> &SharedGrid {
        self.grid.get_or_init(|| SharedGrid::new(self.read(), &self.workspace.account))
    }

    /// The plain grid for another thread, unless it would be one more than the budget can hold.
    fn shared_copy(&self) -> Result<SharedGrid> {
        if self.grid.get().is_none() {
            self.workspace.account.lease(Self::bytes(self.size), Owner::Scene.need())?;
        }
        Ok(self.shared().clone())
    }
}
