//! What is done to a surface as a whole, and so to the hidden margin or sponge of its open edges too.

use super::surface::{Surface, Twin};
use crate::base::Grid;
use crate::compute::Field;
use crate::compute::cpu::deep::CpuDeep;
use crate::compute::cpu::margin::CpuMargin;
use crate::compute::gpu::deep::GpuDeep;
use crate::compute::gpu::margin::GpuMargin;
use crate::compute::kernels::deep::Extent;
use crate::compute::kernels::margin::{Margin, MarginCell};
use crate::compute::kernels::wave::Edges;

impl Surface {
    /// The most memory that the margin of a surface takes: two copies to work in, and one to save.
    pub fn margin_bytes(size: [u32; 2], edges: Edges) -> u64 {
        if edges == Edges::Absorb { 3 * Margin(size).bytes() } else { 0 }
    }

    /// Gives it a margin, which starts at rest, or takes that away. Steps must then have these edges.
    pub fn set_edges(&mut self, edges: Edges) {
        let shape = Some(Margin(self.waves.height.size()))
            .filter(|shape| edges == Edges::Absorb && shape.count() > 0);
        match &mut self.twin {
            Twin::Cpu(cpu) => {
                let new = |shape| CpuMargin::new(shape, &self.workspace.account);
                cpu.margin = shape.map(|shape| cpu.margin.take().unwrap_or_else(|| new(shape)));
            }
            Twin::Gpu(gpu) => {
                gpu.margin = shape
                    .map(|shape| gpu.margin.take().unwrap_or_else(|| GpuMargin::new(shape, &gpu.recorder)));
            }
        }
    }

    /// Makes it deep water with these edges, or takes that away. A new sponge starts at rest.
    pub fn set_deep(&mut self, edges: Option<Edges>) {
        let extent = edges.map(|edges| Extent::new(self.waves.height.size(), edges));
        if extent == self.deep() {
            return;
        }
        let at_rest = |extent: Extent| [(); 2].map(|()| Field::filled(&self.workspace, extent.size(), 0.0));
        self.waves.sponge = extent.filter(|extent| extent.sponge() > 0).map(at_rest);
        match &mut self.twin {
            Twin::Cpu(cpu) => cpu.deep = extent.map(|extent| CpuDeep::new(extent, &self.waves)),
            Twin::Gpu(gpu) => gpu.deep = extent.map(|extent| GpuDeep::new(extent, &self.waves)),
        }
    }

    pub(super) fn deep(&self) -> Option<Extent> {
        match &self.twin {
            Twin::Cpu(cpu) => cpu.deep.as_ref().map(|deep| deep.extent),
            Twin::Gpu(gpu) => gpu.deep.as_ref().map(|deep| deep.extent),
        }
    }

    pub fn flatten(&mut self) {
        self.waves.height.fill(0.0);
        self.come_to_rest();
    }

    /// Stops every cell where it is. The margin carries on from the heights.
    pub fn come_to_rest(&mut self) {
        self.waves.previous = self.waves.height.copy();
        if let Some((extent, [now, before])) = self.deep().zip(self.waves.sponge.as_mut()) {
            match self.waves.height.even() {
                Some(height) => now.fill(height),
                None => now.write(extent.carried_on(self.waves.height.grid())),
            }
            *before = now.copy();
        }
        if let Some(shape) = self.margin() {
            let heights = shape.carried_on(|cells| self.waves.height.at(cells));
            let at_rest = |height| MarginCell { height, previous: height, ..MarginCell::default() };
            self.write_margin(&heights.into_iter().map(at_rest).collect::<Vec<_>>());
        }
    }

    /// Keeps the velocity after these amounts were added to the heights.
    pub fn follow_addition(&mut self, amounts: &Grid) {
        self.waves.previous.grid_mut().add(amounts);
        if let Some((extent, moments)) = self.deep().zip(self.waves.sponge.as_mut()) {
            let amounts = extent.carried_on(amounts);
            moments.iter_mut().for_each(|heights| heights.grid_mut().add(&amounts));
        }
        let at = |cells: &[[u32; 2]]| cells.iter().map(|&[column, row]| amounts.at(column, row)).collect();
        let amounts = self.margin().map(|shape| shape.carried_on(at)).unwrap_or_default();
        if amounts.iter().any(|&amount| amount != 0.0) {
            let mut amounts = amounts.into_iter();
            self.edit_margin(|_, cell| {
                let amount = amounts.next().unwrap_or(0.0);
                (cell.height, cell.previous) = (cell.height + amount, cell.previous + amount);
            });
        }
    }

    pub fn margin(&self) -> Option<Margin> {
        match &self.twin {
            Twin::Cpu(cpu) => cpu.margin.as_ref().map(|margin| margin.shape),
            Twin::Gpu(gpu) => gpu.margin.as_ref().map(|margin| margin.shape),
        }
    }

    /// It may wait for the device.
    pub fn read_margin(&self) -> Vec<MarginCell> {
        let cells = match &self.twin {
            Twin::Cpu(cpu) => cpu.margin.as_ref().map(CpuMargin::read),
            Twin::Gpu(gpu) => gpu.margin.as_ref().map(|margin| margin.read(&gpu.recorder)),
        };
        cells.unwrap_or_default()
    }

    pub fn write_margin(&mut self, cells: &[MarginCell]) {
        match &mut self.twin {
            Twin::Cpu(cpu) => cpu.margin.iter_mut().for_each(|margin| margin.write(cells)),
            Twin::Gpu(gpu) => gpu.margin.iter().for_each(|margin| margin.write(&gpu.recorder, cells)),
        }
    }

    /// Shows `edit` each cell in turn, with the index of the grid's cell that it carries on from.
    pub(super) fn edit_margin(&mut self, mut edit: impl FnMut(usize, &mut MarginCell)) {
        let Some(shape) = self.margin() else { return };
        let mut cells = self.read_margin();
        for ([column, row], cell) in shape.cells().map(|cell| shape.nearest(cell)).zip(&mut cells) {
            edit(row as usize * shape.0[0] as usize + column as usize, cell);
        }
        self.write_margin(&cells);
    }
}
