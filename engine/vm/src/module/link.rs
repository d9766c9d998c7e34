//! Loading a module's dependencies, and pointing its imports at their exports.

use rustc_hash::FxHashSet;
use thermos_frontend::tables::Imported;
use thermos_heap::{Storage, Value};

use super::{Export, Module, Status};
use crate::interpreter::FIRST_SLOT;
use crate::{JsResult, Vm};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolution {
    Missing,
    Ambiguous,
    Slot(Module, u32),
    Namespace(Module),
}

impl Vm {
    /// Loads and links all that the module needs. After an error, none of those modules counts as linked.
    pub fn link_module(&mut self, root: Module) -> JsResult<()> {
        let modules = self.load_graph(root)?;
        for &module in &modules {
            let table = self.record(module).table.clone();
            for (_, imported) in &table.indirect_exports {
                self.resolve_import(module, imported)?;
            }
        }
        modules.iter().try_for_each(|&module| self.bind_imports(module))?;
        modules.iter().for_each(|&module| self.record(module).status = Status::Linked);
        Ok(())
    }

    /// The modules that are not linked yet, each after those that it needs.
    fn load_graph(&mut self, root: Module) -> JsResult<Vec<Module>> {
        let (mut order, mut seen, mut path) = (Vec::new(), FxHashSet::from_iter([root]), vec![(root, 0)]);
        while let Some((module, index)) = path.pop() {
            let record = self.record(module);
            if record.status != Status::Unlinked {
                continue;
            }
            let (table, function, known) =
                (record.table.clone(), record.function, record.dependencies.get(index).copied());
            let Some(request) = table.requests.get(index) else {
                order.push(module);
                continue;
            };
            let dependency = known.map_or_else(|| (self.module_host()?.load)(self, function, request), Ok)?;
            let dependencies = &mut self.record(module).dependencies;
            dependencies.extend((dependencies.len() == index).then_some(dependency));
            path.push((module, index + 1));
            path.extend(seen.insert(dependency).then_some((dependency, 0)));
        }
        Ok(order)
    }

    fn bind_imports(&mut self, module: Module) -> JsResult<()> {
        let record = self.record(module);
        let (table, Some(scope)) = (record.table.clone(), record.scope) else { return Ok(()) };
        for (slot, imported) in &table.imports {
            let (resolution, slot) = (self.resolve_import(module, imported)?, FIRST_SLOT + *slot as usize);
            let Some((exporter, index)) = self.location_of(resolution)? else { continue };
            match imported.name {
                Some(_) => scope.copy_from(&self.heap, slot, &[exporter.into(), Value::from(index)]),
                None => scope.set(&self.heap, slot, exporter.get(FIRST_SLOT + index as usize)),
            }
        }
        Ok(())
    }

    /// The scope and slot that hold an export. A namespace gets a scope to itself.
    pub(super) fn location_of(&mut self, resolution: Resolution) -> JsResult<Option<(Storage, u32)>> {
        Ok(match resolution {
            Resolution::Slot(module, slot) => self.record(module).scope.map(|scope| (scope, slot)),
            Resolution::Namespace(module) => {
                let namespace = self.module_namespace(module)?;
                Some((self.storage_from(&[namespace.into(); FIRST_SLOT + 1]), 0))
            }
            Resolution::Missing | Resolution::Ambiguous => None,
        })
    }

    fn resolve_import(&mut self, module: Module, imported: &Imported) -> JsResult<Resolution> {
        let problem = match self.follow(module, imported, &mut FxHashSet::default())? {
            Resolution::Missing => "does not provide an export named",
            Resolution::Ambiguous => "contains conflicting star exports for name",
            resolution => return Ok(resolution),
        };
        let specifier = &self.record(module).table.requests[imported.request as usize].specifier;
        let message =
            format!("The requested module '{specifier}' {problem} '{}'", imported.name.as_deref().unwrap_or("*"));
        Err(self.syntax_error(&message))
    }

    fn follow(
        &mut self,
        module: Module,
        imported: &Imported,
        seen: &mut FxHashSet<(Module, String)>,
    ) -> JsResult<Resolution> {
        let from = self.record(module).dependencies[imported.request as usize];
        imported.name.as_ref().map_or(Ok(Resolution::Namespace(from)), |name| self.resolve_export(from, name, seen))
    }

    /// <https://tc39.es/ecma262/#sec-resolveexport>
    pub(super) fn resolve_export(
        &mut self,
        module: Module,
        name: &str,
        seen: &mut FxHashSet<(Module, String)>,
    ) -> JsResult<Resolution> {
        self.check_stack()?;
        let export = self.record(module).exports.get(name).cloned();
        match export {
            Some(Export::Local(slot)) => return Ok(Resolution::Slot(module, slot)),
            _ if !seen.insert((module, name.to_string())) => return Ok(Resolution::Missing),
            Some(Export::Indirect(imported)) => return self.follow(module, &imported, seen),
            None if name == "default" => return Ok(Resolution::Missing),
            None => {}
        }
        let mut found = Resolution::Missing;
        for from in self.star_exports(module) {
            match self.resolve_export(from, name, seen)? {
                Resolution::Missing => {}
                other if found == Resolution::Missing || self.is_same_binding(found, other) => found = other,
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(found)
    }

    fn is_same_binding(&mut self, a: Resolution, b: Resolution) -> bool {
        let mut identity = |resolution| {
            let Resolution::Slot(module, slot) = resolution else { return None };
            let record = self.record(module);
            let name = record.exports.iter().find(|(_, export)| matches!(export, Export::Local(own) if *own == slot));
            record.origin.zip(name.map(|(name, _)| name.clone()))
        };
        a == b || identity(a).is_some_and(|ours| Some(ours) == identity(b))
    }

    pub(super) fn star_exports(&mut self, module: Module) -> Vec<Module> {
        let record = self.record(module);
        record.table.star_exports.iter().map(|&request| record.dependencies[request as usize]).collect()
    }
}
