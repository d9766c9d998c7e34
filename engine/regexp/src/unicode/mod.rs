//! Unicode data. Tables are derived at their first use, never at process start.

pub mod case;
pub mod properties;
