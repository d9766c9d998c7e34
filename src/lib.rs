//! Thermos.
