//! What one call has read and changed so far, against its limits.

use connectors_core::{Limits, Result};

use crate::RowLimits;

pub(super) struct Budget {
    limits: RowLimits,
    max_bytes: usize,
    rows: usize,
    bytes: usize,
    changed: usize,
}

impl Budget {
    pub(super) fn new(limits: RowLimits, max_bytes: usize) -> Self {
        Self { limits, max_bytes, rows: 0, bytes: 0, changed: 0 }
    }

    /// Each list may bring one row too many, so a select that brings this many has passed the limit.
    pub(super) fn read_cap(&self, lists: usize) -> u64 {
        (self.limits.max_total as usize + lists + 1 - self.rows) as u64
    }

    /// A row counts as often as it stands in the result, or shared rows could multiply without bound.
    pub(super) fn spend_row(&mut self, weight: usize, bytes: usize) -> Result<()> {
        self.rows += weight;
        if self.rows > self.limits.max_total as usize {
            return Err(self.limits.too_many_read());
        }
        self.spend_bytes(weight, bytes)
    }

    pub(super) fn spend_bytes(&mut self, weight: usize, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(weight.saturating_mul(bytes));
        match self.bytes > self.max_bytes {
            true => Err(Limits::exceeded("the result", "max_message_bytes", self.max_bytes)),
            false => Ok(()),
        }
    }

    /// A select of rows to change that brings this many has passed the limit.
    pub(super) fn change_cap(&self) -> u64 {
        u64::from(self.limits.max_affected) + 1
    }

    pub(super) fn spend_changes(&mut self, rows: usize) -> Result<()> {
        self.changed += rows;
        match self.changed > self.limits.max_affected as usize {
            true => Err(self.limits.too_many_changed()),
            false => Ok(()),
        }
    }
}
