//! The bytes of images and profiles.
