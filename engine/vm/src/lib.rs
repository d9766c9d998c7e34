//! Objects, shapes, inline caches, the interpreter and tiering.
