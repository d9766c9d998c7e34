//! Values, cells and the collector.
