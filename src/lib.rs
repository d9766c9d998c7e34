//! A JavaScript runtime that keeps programs hot between runs.

pub mod executable;

pub fn megabytes(bytes: u64) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}
