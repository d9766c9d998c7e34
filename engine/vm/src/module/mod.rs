//! ES module records. A record gets its scope and its tables from the first run of the module's own bytecode, so it
//! is the same whether that came from source or from an image.
//!
//! A host makes records in [`ModuleHost::load`], and runs one with [`Vm::link_module`] and [`Vm::evaluate_module`].

mod evaluate;
mod import;
mod link;
mod namespace;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use thermos_bytecode::FunctionId;
pub use thermos_frontend::tables::ModuleRequest;
use thermos_frontend::tables::{Imported, ModuleTable};
use thermos_heap::{Closure, Marker, Object, Storage, Value};

use crate::{External, JsResult, Vm};

/// What modules need from the host. The function in each is one of the source that is asking.
#[derive(Clone, Copy)]
pub struct ModuleHost {
    /// Finds or makes the record of a request. The same file must always give the same record.
    pub load: fn(&mut Vm, FunctionId, &ModuleRequest) -> JsResult<Module>,
    pub fill_import_meta: fn(&mut Vm, FunctionId, Object) -> JsResult<()>,
}

/// Records last as long as the VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(u32);

impl Module {
    fn to_value(self) -> Value {
        self.0.into()
    }

    fn from_value(value: Value) -> Module {
        Module(value.as_int().expect("the value came from `to_value`") as u32)
    }
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Status {
    #[default]
    Unlinked,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

#[derive(Clone)]
enum Export {
    Local(u32),
    Indirect(Imported),
}

#[derive(Default)]
struct Record {
    status: Status,
    function: FunctionId,
    table: Rc<ModuleTable>,
    exports: FxHashMap<String, Export>,
    /// The records of the first so many requests.
    dependencies: Vec<Module>,
    scope: Option<Storage>,
    /// The suspended top level, or the function that gives a synthetic module its values.
    body: Option<Value>,
    /// Synthetic modules of one origin stand for the same module, so their exports of a name are one binding.
    origin: Option<u32>,
    namespace: Option<Object>,
    namespace_exports: namespace::Exports,
    meta: Option<Object>,

    error: Option<Value>,
    /// What `evaluate_module` gave, if this is the root of its cycle.
    promise: Option<Object>,
    cycle_root: Option<Module>,
    /// Tarjan's lowest reachable index.
    ancestor_index: u32,
    /// Its turn among the modules that finish later, until it has.
    async_order: Option<u32>,
    async_parents: Vec<Module>,
    pending_dependencies: u32,
}

#[derive(Default)]
struct Modules {
    host: Option<ModuleHost>,
    records: Vec<Record>,
    /// By the number of the top level.
    by_function: FxHashMap<FunctionId, Module>,
    async_count: u32,
}

impl External for Modules {
    fn trace(&self, marker: &mut Marker) {
        for record in &self.records {
            [record.namespace, record.meta, record.promise]
                .into_iter()
                .flatten()
                .for_each(|object| marker.mark(object));
            [record.scope.map(Value::from), record.body, record.error]
                .into_iter()
                .flatten()
                .for_each(|value| marker.mark(value));
            record.namespace_exports.trace(marker);
        }
    }
}

impl Vm {
    pub fn set_module_host(&mut self, host: ModuleHost) {
        self.state::<Modules>().host = Some(host);
    }

    fn module_host(&mut self) -> JsResult<ModuleHost> {
        self.state::<Modules>().host.ok_or_else(|| self.type_error("This host cannot load modules"))
    }

    fn record(&mut self, module: Module) -> &mut Record {
        &mut self.state::<Modules>().records[module.0 as usize]
    }

    fn add_record(&mut self, record: Record) -> Module {
        let records = &mut self.state::<Modules>().records;
        records.push(record);
        Module(records.len() as u32 - 1)
    }

    /// `top_level` is function 0 of a source that was read as a module. None of its statements run yet.
    pub fn new_module(&mut self, top_level: Closure) -> JsResult<Module> {
        let module = self.add_record(Record { function: top_level.function(), ..Record::default() });
        self.state::<Modules>().by_function.insert(top_level.function(), module);
        self.call(top_level, module.to_value(), &[])?;
        Ok(module)
    }

    /// A module with no source, such as JSON or CommonJS. At its turn, `evaluate` is called, and gives an array
    /// with a value for each name.
    pub fn new_synthetic_module(&mut self, names: Vec<String>, evaluate: Value, origin: u32) -> Module {
        let scope = self.storage_from(&vec![Value::UNDEFINED; crate::interpreter::FIRST_SLOT + names.len()]);
        let exports: FxHashMap<String, Export> = names.into_iter().zip((0u32..).map(Export::Local)).collect();
        self.add_record(Record {
            exports,
            scope: Some(scope),
            body: Some(evaluate),
            origin: Some(origin),
            ..Record::default()
        })
    }

    pub(crate) fn declare_module(&mut self, module: Value, coroutine: Value, scope: Storage, table: ModuleTable) {
        let local = table.local_exports.iter().map(|(name, slot)| (name.clone(), Export::Local(*slot)));
        let indirect = table.indirect_exports.iter().map(|(name, from)| (name.clone(), Export::Indirect(from.clone())));
        let record = self.record(Module::from_value(module));
        record.exports = local.chain(indirect).collect::<FxHashMap<String, Export>>();
        (record.body, record.scope, record.table) = (Some(coroutine), Some(scope), Rc::new(table));
    }

    /// The exports that a static import, as [`ModuleHost::load`] got it, names. `None` if it needs all of them.
    pub fn imported_names(&mut self, referrer: FunctionId, request: &ModuleRequest) -> Option<Vec<String>> {
        let module = *self.state::<Modules>().by_function.get(&referrer)?;
        let table = &self.record(module).table;
        let number = table.requests.iter().position(|known| std::ptr::eq(known, request))? as u32;
        let uses = table.imports.iter().map(|used| &used.1).chain(table.indirect_exports.iter().map(|used| &used.1));
        let names = uses.filter(|used| used.request == number).map(|used| used.name.clone());
        let names: std::collections::BTreeSet<String> = names.collect::<Option<_>>()?;
        (!table.star_exports.contains(&number)).then(|| names.into_iter().collect())
    }

    /// Whether the linked module or one that it needs has an `await` at its top level.
    pub fn is_module_graph_async(&mut self, module: Module) -> bool {
        let (mut seen, mut waiting) = (rustc_hash::FxHashSet::from_iter([module]), vec![module]);
        while let Some(record) = waiting.pop().map(|module| &*self.record(module)) {
            if record.table.has_await {
                return true;
            }
            waiting.extend(record.dependencies.iter().filter(|&&dependency| seen.insert(dependency)));
        }
        false
    }

    pub(crate) fn import_meta(&mut self, function: FunctionId) -> JsResult<Object> {
        let top_level = self.source_of(function).first;
        let module = self.state::<Modules>().by_function[&top_level];
        if let Some(meta) = self.record(module).meta {
            return Ok(meta);
        }
        let meta = self.new_object_of(thermos_heap::Kind::Object, None);
        (self.module_host()?.fill_import_meta)(self, function, meta)?;
        Ok(*self.record(module).meta.insert(meta))
    }
}
