//! Lays compiled code out as an ELF object, whose text section is what an image holds.

use cranelift_module::{Linkage, Module};
use cranelift_object::object::write::SymbolId;
use cranelift_object::{ObjectBuilder, ObjectModule, ObjectProduct};

use crate::backend::{Backend, Compiled};

pub struct ObjectFile {
    product: ObjectProduct,
    symbols: Vec<SymbolId>,
}

impl ObjectFile {
    /// The names must be distinct. The code stays in this order.
    pub fn new<'a>(backend: &Backend, functions: impl Iterator<Item = (String, &'a Compiled)>) -> ObjectFile {
        const VALID: &str = "distinct functions with no relocations make a valid object";
        let builder = ObjectBuilder::new(backend.isa.clone(), "thermos", cranelift_module::default_libcall_names());
        let mut module = ObjectModule::new(builder.expect(VALID));
        let define = |(name, compiled): (String, &Compiled)| {
            let id = module.declare_function(&name, Linkage::Local, &module.make_signature()).expect(VALID);
            module.define_function_bytes(id, compiled.alignment.into(), &compiled.code, &[]).expect(VALID);
            id
        };
        let ids: Vec<_> = functions.map(define).collect();
        let product = module.finish();
        ObjectFile { symbols: ids.into_iter().map(|id| product.function_symbol(id)).collect(), product }
    }

    /// Where each function starts in [`ObjectFile::text`].
    pub fn offsets(&self) -> impl Iterator<Item = u32> {
        self.symbols.iter().map(|&symbol| self.product.object.symbol(symbol).value as u32)
    }

    pub fn text(&self) -> &[u8] {
        let section = self.symbols.first().and_then(|&symbol| self.product.object.symbol(symbol).section.id());
        section.map_or(&[], |section| self.product.object.section(section).data())
    }

    pub fn to_elf(&self) -> Vec<u8> {
        self.product.object.write().expect("the object is valid")
    }
}
