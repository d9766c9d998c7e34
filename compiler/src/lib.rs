//! Sources and profiles to an image.
