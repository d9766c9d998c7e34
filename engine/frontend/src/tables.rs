//! Constant data that bytecode hands to routines, as strings of wire bytes. A function's body is so complete
//! without the source that it was made from.

use thermos_bytecode::wire::{Wire, wire_struct};

pub(crate) fn encode(table: &impl Wire) -> Vec<u8> {
    let mut bytes = Vec::new();
    table.write(&mut bytes);
    bytes
}

wire_struct! {
    /// The names that a script or eval code adds to the global scope.
    #[derive(Debug, Default)]
    pub struct GlobalDeclarations {
        /// Variables of eval code can be deleted.
        pub from_eval: bool,
        /// Each with whether it is a constant.
        pub lexical: Vec<(String, bool)>,
        pub functions: Vec<String>,
        pub variables: Vec<String>,
        /// Names of functions in blocks, which become variables where nothing is in their way.
        pub optional: Vec<String>,
    }
}

wire_struct! {
    #[derive(Debug)]
    pub struct TemplateStrings {
        /// An invalid escape leaves no cooked string.
        pub cooked: Vec<Option<Vec<u16>>>,
        pub raw: Vec<Vec<u16>>,
    }
}

wire_struct! {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub struct ModuleRequest {
        pub specifier: String,
        /// Sorted by key.
        pub attributes: Vec<(String, String)>,
    }
}

wire_struct! {
    /// Something that another module offers.
    #[derive(Clone, Debug)]
    pub struct Imported {
        /// An index into [`ModuleTable::requests`].
        pub request: u32,
        /// The name of an export, or none for the namespace.
        pub name: Option<String>,
        /// Where the source asks for it.
        pub offset: u32,
    }
}

wire_struct! {
    #[derive(Clone, Debug, Default)]
    pub struct ModuleTable {
        pub requests: Vec<ModuleRequest>,
        /// By slot. A namespace fills its slot; an export fills two, as `Op::GetImported` reads them.
        pub imports: Vec<(u32, Imported)>,
        /// Names with their slots.
        pub local_exports: Vec<(String, u32)>,
        pub indirect_exports: Vec<(String, Imported)>,
        /// The requests of `export *`.
        pub star_exports: Vec<u32>,
        pub has_await: bool,
    }
}
