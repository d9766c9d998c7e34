//! The pass over `import` and `export`, and the table that links a module.

use oxc_ast::ast::Statement;
use oxc_ast::ast::{self, Declaration, ExportDefaultDeclarationKind, ImportDeclarationSpecifier, ModuleExportName};
use oxc_span::GetSpan;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{ALWAYS, Builder, NAMELESS};
use super::declarations::Declaring;
use super::{Analysis, BindingId, BindingKind, ScopeKind, Storage};
use crate::tables::{Imported, ModuleRequest, ModuleTable};
use crate::text::Text;
use crate::{RequestKind, RequestedModule};

#[derive(Default)]
pub struct ModuleInfo<'a> {
    /// Holds the value of an `export default` that declares no name.
    pub default: Option<BindingId>,
    /// Complete but for what needs slots.
    table: ModuleTable,
    request_numbers: FxHashMap<ModuleRequest, u32>,
    imports: Vec<(BindingId, Imported)>,
    export_names: FxHashSet<&'a str>,
    /// Exported names with their local names, until all declarations are known.
    unresolved_exports: Vec<(&'a str, ast::Ident<'a>, u32)>,
    exports: Vec<(&'a str, BindingId)>,
}

impl Analysis<'_> {
    pub fn module_table(&self) -> ModuleTable {
        let slot = |id| if let Storage::Slot(slot) = self.binding(id).storage { slot } else { 0 };
        ModuleTable {
            imports: self.module.imports.iter().map(|(id, imported)| (slot(*id), imported.clone())).collect(),
            local_exports: self.module.exports.iter().map(|&(name, id)| (name.to_string(), slot(id))).collect(),
            has_await: self.function(0).awaits,
            ..self.module.table.clone()
        }
    }
}

impl<'a> Builder<'a> {
    pub fn module_declaration(&mut self, statement: &Statement<'a>, region_end: u32) {
        let position = statement.span().start;
        if !self.is_module {
            return match statement {
                Statement::ImportDeclaration(_) => self.fail(position, "Cannot use import statement outside a module"),
                Statement::ExportDeclaration(_)
                | Statement::ExportNamedDeclaration(_)
                | Statement::ExportFromDeclaration(_)
                | Statement::ExportAllDeclaration(_)
                | Statement::ExportDefaultDeclaration(_) => self.fail(position, "Unexpected token 'export'"),
                _ => self.fail(position, "Unexpected token"),
            };
        }
        if self.depth > 1 || self.out.scope(self.scope()).kind != ScopeKind::Module {
            return self.fail(position, "import and export may only appear at the top level");
        }
        match statement {
            Statement::ImportDeclaration(it) => self.import(it),
            Statement::ExportDeclaration(it) => self.export_declaration(&it.declaration, region_end),
            Statement::ExportDefaultDeclaration(it) => self.export_default(it),
            Statement::ExportNamedDeclaration(it) => {
                for specifier in &it.specifiers {
                    let exported = self.export_name(&specifier.exported);
                    match specifier.local.identifier_name() {
                        Some(local) => self.export_local(exported, local, specifier.span.start),
                        None => self.fail(specifier.span.start, "A string cannot name a local binding"),
                    }
                }
            }
            Statement::ExportFromDeclaration(it) => {
                let request = self.module_request(&it.source, it.with_clause.as_deref());
                for specifier in &it.specifiers {
                    let name = Some(self.export_name(&specifier.local).to_string());
                    self.export_indirect(&specifier.exported, Imported { request, name, offset: specifier.span.start });
                }
            }
            Statement::ExportAllDeclaration(it) => {
                let request = self.module_request(&it.source, it.with_clause.as_deref());
                match &it.exported {
                    Some(name) => self.export_indirect(name, Imported { request, name: None, offset: position }),
                    None => self.out.module.table.star_exports.push(request),
                }
            }
            _ => self.fail(position, "Unexpected token"),
        }
    }

    fn module_request(&mut self, source: &ast::StringLiteral<'a>, with: Option<&ast::WithClause<'a>>) -> u32 {
        let entries = with.iter().flat_map(|with| &with.with_entries);
        let mut attributes: Vec<(String, String)> =
            entries.map(|entry| (entry.key.as_arena_str().to_string(), entry.value.value.to_string())).collect();
        attributes.sort();
        if let Some(pair) = attributes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            self.fail(source.span.end, format!("Import attribute '{}' is repeated", pair[0].0));
        }
        if let Some(with) = with.filter(|with| with.keyword == ast::WithClauseKeyword::Assert) {
            self.fail(with.span.start, "Unexpected identifier 'assert'");
        }
        let specifier = source.value.to_string();
        let (kind, offset) = (RequestKind::Import, source.span.start);
        self.out.requested.push(RequestedModule { specifier: specifier.clone(), kind, offset });
        let module = &mut self.out.module;
        *module.request_numbers.entry(ModuleRequest { specifier, attributes }).or_insert_with_key(|request| {
            module.table.requests.push(request.clone());
            module.table.requests.len() as u32 - 1
        })
    }

    fn export_name(&mut self, name: &ModuleExportName<'a>) -> &'a str {
        if matches!(name, ModuleExportName::StringLiteral(literal) if !Text::of_string(literal).is_well_formed()) {
            self.fail(name.span().start, "Invalid module export name: contains unpaired surrogate");
        }
        name.name().as_str()
    }

    fn import(&mut self, import: &ast::ImportDeclaration<'a>) {
        if import.phase.is_some() {
            self.fail(import.span.start, "import source and import defer are not supported");
        }
        let request = self.module_request(&import.source, import.with_clause.as_deref());
        for specifier in import.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => Some(self.export_name(&it.imported)),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let kind = if name.is_some() { BindingKind::Import } else { BindingKind::Const };
            let id = self.declare(specifier.local(), Declaring::new(kind, ALWAYS));
            self.capture(id);
            let imported = Imported { request, name: name.map(String::from), offset: specifier.span().start };
            self.out.module.imports.push((id, imported));
        }
    }

    fn claim_export(&mut self, name: &'a str, position: u32) {
        if !self.out.module.export_names.insert(name) {
            self.fail(position, format!("Duplicate export of '{name}'"));
        }
    }

    fn export_local(&mut self, name: &'a str, local: ast::Ident<'a>, position: u32) {
        self.claim_export(name, position);
        self.out.module.unresolved_exports.push((name, local, position));
    }

    fn export_indirect(&mut self, name: &ModuleExportName<'a>, imported: Imported) {
        let name = self.export_name(name);
        self.claim_export(name, imported.offset);
        self.out.module.table.indirect_exports.push((name.to_string(), imported));
    }

    fn export_declaration(&mut self, declaration: &Declaration<'a>, region_end: u32) {
        let mut names: Vec<&ast::BindingIdentifier<'a>> = declaration.id().into_iter().collect();
        match declaration {
            Declaration::VariableDeclaration(it) if !it.kind.is_using() => {
                self.variable_declaration(it, region_end);
                names.extend(it.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers()));
            }
            Declaration::FunctionDeclaration(it) => self.function_declaration(it),
            Declaration::ClassDeclaration(it) => self.class_declaration(it, region_end),
            _ => self.fail(declaration.span().start, "Unexpected token"),
        }
        names.iter().for_each(|name| self.export_local(name.name.as_str(), name.name, name.span.start));
    }

    fn export_default(&mut self, export: &ast::ExportDefaultDeclaration<'a>) {
        let position = export.span.start;
        match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => match &function.id {
                Some(name) => {
                    self.function_declaration(function);
                    self.export_local("default", name.name, position);
                }
                None => {
                    let id = self.default_binding(BindingKind::LexicalFunction, position);
                    self.naming.0 = "default".into();
                    self.hoisted_function(function, id);
                }
            },
            ExportDefaultDeclarationKind::ClassDeclaration(class) => match &class.id {
                Some(name) => {
                    self.class_declaration(class, u32::MAX);
                    self.export_local("default", name.name, position);
                }
                None => {
                    self.default_binding(BindingKind::Const, position);
                    self.naming.0 = "default".into();
                    self.class(class);
                }
            },
            other => match other.as_expression() {
                Some(value) => {
                    self.default_binding(BindingKind::Const, position);
                    self.named_value(value, "default".into());
                }
                None => self.fail(position, "Unexpected token"),
            },
        }
    }

    fn default_binding(&mut self, kind: BindingKind, position: u32) -> BindingId {
        let id = self.add_binding(self.scope(), "default", NAMELESS, kind);
        self.claim_export("default", position);
        self.out.module.exports.push(("default", id));
        self.out.module.default = Some(id);
        self.capture(id)
    }

    /// Finds the binding of each export, once all are declared.
    pub fn capture_exports(&mut self) {
        let imports: FxHashMap<BindingId, Imported> = self.out.module.imports.iter().cloned().collect();
        for (name, local, position) in std::mem::take(&mut self.out.module.unresolved_exports) {
            let local_id = self.name_id(local);
            let Some(id) = self.binding_in(self.scope(), local_id) else {
                return self.fail(position, format!("Export '{local}' is not defined in module"));
            };
            if let Some(imported) = imports.get(&id) {
                self.out.module.table.indirect_exports.push((name.to_string(), imported.clone()));
            } else {
                self.capture(id);
                self.out.bindings[id as usize].used_early = true;
                self.out.module.exports.push((name, id));
            }
        }
    }
}
