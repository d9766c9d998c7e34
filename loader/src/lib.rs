//! Finds, validates and maps images; cold, warm and hot loads.
