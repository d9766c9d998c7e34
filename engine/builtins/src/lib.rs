//! The ECMAScript standard library.
