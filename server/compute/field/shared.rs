//! A grid in main memory that its readers share, and that is copied on the next write.

use std::ops::Deref;
use std::sync::Arc;

use super::Field;
use crate::base::Grid;
use crate::base::budget::{Account, Lease};

#[derive(Clone)]
pub struct SharedGrid {
    pub grid: Arc<Grid>,
    lease: Arc<Lease>,
}

impl SharedGrid {
    pub fn new(grid: Grid, account: &Account) -> Self {
        Self { lease: account.record(Field::bytes(grid.size)).into(), grid: grid.into() }
    }

    pub fn make_mut(&mut self, account: &Account) -> &mut Grid {
        if Arc::strong_count(&self.lease) > 1 {
            self.lease = account.record(Field::bytes(self.size)).into();
        }
        Arc::make_mut(&mut self.grid)
    }
}

impl Deref for SharedGrid {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.grid
    }
}
