//! Printing that cannot panic. `println!` does, on a closed pipe or a full disk.

/// A line on standard output.
#[macro_export]
macro_rules! show {
    ($($format:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stdout(), $($format)*);
    }};
}

/// A line on standard error.
#[macro_export]
macro_rules! tell {
    ($($format:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), $($format)*);
    }};
}
