//! The operations behind [`Op::Runtime`](crate::Op::Runtime). The VM implements each once, for every tier.

crate::operand::byte_enum! {
    /// Each comment gives the arguments, then the result if there is one.
    pub enum Routine {
        /// `(value)`: the property key, as a string, a symbol or an int32.
        ToPropertyKey,
    }
}
