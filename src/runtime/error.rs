//! What can go wrong for an embedder.

use std::fmt;

/// What a Rust function fails with. The program gets an `Error` with its text as the message.
pub type HostError = Box<dyn std::error::Error>;

/// A value that JavaScript has thrown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exception {
    /// Such as `TypeError`. It is empty if the value has no `name`.
    pub name: String,
    /// The `message`, or else the value as text.
    pub message: String,
    /// What `thermos` would print: the source line, the error and its stack.
    pub details: String,
}

/// Why a load or a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The program could not be opened, or a `THERMOS_` variable makes no sense.
    Open(String),
    /// The call threw, or its promise was rejected. The runtime can still be used, as after the next three.
    Thrown(Exception),
    /// The program exports no function of this name.
    NoFunction(String),
    /// An argument or the result does not have the type that the other side expects.
    Conversion(String),
    /// A promise is pending, and nothing is left that could settle it.
    Unsettled,
    /// The program has ended with this code. Every later call fails likewise, as after the next two.
    Exited(i32),
    /// Nothing caught an error from loading, from a callback or from a promise. This is what `thermos` would print.
    Uncaught(String),
    /// The engine could not go on, as when the heap is full.
    Fatal(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Open(text) | Error::Conversion(text) | Error::Uncaught(text) | Error::Fatal(text) => {
                out.write_str(text)
            }
            Error::Thrown(exception) => out.write_str(&exception.details),
            Error::NoFunction(name) => write!(out, "the program exports no function called '{name}'"),
            Error::Unsettled => out.write_str("a promise is pending, and nothing is left that could settle it"),
            Error::Exited(code) => write!(out, "the program has exited with code {code}"),
        }
    }
}

impl std::error::Error for Error {}
