//! What an image holds, for people to read.

use std::ops::Range;

use serde::Serialize;
use thermos_cache_format::{Hash, Section};
use thermos_compiler::{Cpu, engine};
use thermos_vm::{FunctionId, Options, OwnedVm, Place, StoredCode};

use crate::{Load, Program, Settings};

#[derive(Serialize)]
pub struct Contents {
    pub entry: String,
    pub bytes: usize,
    pub load: &'static str,
    pub hash: String,
    pub engine: String,
    /// Without it there are no functions to list, since only the envelope can be read.
    pub is_this_engine: bool,
    pub cpu: Vec<&'static str>,
    /// Unix seconds, for a cache entry.
    pub created: Option<u64>,
    pub expires: Option<u64>,
    pub sections: std::collections::BTreeMap<String, usize>,
    pub modules: Vec<ModuleContents>,
    pub functions: Vec<FunctionContents>,
}

#[derive(Serialize)]
pub struct ModuleContents {
    pub path: String,
    pub hash: String,
    pub bytes: u32,
    /// In functions that no profile saw called.
    pub bytes_never_run: u32,
}

#[derive(Serialize)]
pub struct FunctionContents {
    pub name: String,
    /// An index into the modules.
    pub module: usize,
    /// In bytes of the module's source.
    pub span: Range<u32>,
    pub line: u32,
    pub tier: &'static str,
    pub calls: u32,
    pub code_bytes: usize,
}

fn hexadecimal(hash: &Hash) -> String {
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// How many bytes the spans cover. Two spans are either nested or apart.
fn covered(mut spans: Vec<Range<u32>>) -> u32 {
    spans.sort_by_key(|span| span.start);
    let (total, _) = spans
        .iter()
        .fold((0, 0), |(total, end), span| (total + span.end.saturating_sub(span.start.max(end)), span.end.max(end)));
    total
}

fn find_lines(functions: &mut [FunctionContents], text: &str) {
    let (mut in_order, mut place) = (Vec::from_iter(functions), Place::START);
    in_order.sort_by_key(|function| function.span.start);
    for function in in_order {
        place = place.after(text.get(place.offset as usize..function.span.start as usize).unwrap_or_default());
        function.line = place.line;
    }
}

impl Program {
    pub fn contents(self: &std::rc::Rc<Self>, settings: &Settings) -> Contents {
        let directory = &self.image.directory;
        let created = directory.kept.as_ref().map(|kept| kept.created);
        // Only a VM reads the names.
        let vm = self.stored().ok();
        let vm = vm.and_then(|stored| OwnedVm::new(Options::default(), thermos_builtins::LIBRARY, Some(stored)).ok());
        let (mut modules, mut functions) = (Vec::new(), Vec::new());
        for (module, record) in self.image.modules().modules.iter().enumerate() {
            let (first, known) = (record.first_function.to_native(), functions.len());
            functions.extend((first..first + record.function_count.to_native()).map(FunctionId).filter_map(|id| {
                let (vm, header) = vm.as_ref().and_then(|vm| Some((vm, self.header(id)?)))?;
                let code_bytes = self.code_row(id.0).map_or(0, |row| row.code.range().len());
                Some(FunctionContents {
                    name: vm.atom_text(header.trace_name),
                    module,
                    span: header.start..header.end,
                    line: 0,
                    tier: if code_bytes == 0 { "bytecode" } else { "optimized" },
                    calls: self.feedback(id).map_or(0, |feedback| feedback.calls),
                    code_bytes,
                })
            }));
            find_lines(&mut functions[known..], &self.whole_text(module).unwrap_or_default());
            let never_run = functions[known..].iter().filter(|function| function.calls == 0);
            let path = String::from_utf8_lossy(&record.path);
            modules.push(ModuleContents {
                path: if path.is_empty() { "(built in or generated)".into() } else { path.into() },
                hash: hexadecimal(&record.hash),
                bytes: record.text_length.into(),
                bytes_never_run: covered(never_run.map(|function| function.span.clone()).collect()),
            });
        }
        let entry = self.image.modules().modules.get(self.image.modules().entry.to_native() as usize);
        Contents {
            entry: entry.map(|entry| String::from_utf8_lossy(&entry.path).into()).unwrap_or_default(),
            bytes: self.image.size(),
            load: self.check_engine().map_or(Load::Cold, |()| self.load()).name(),
            hash: hexadecimal(&self.image.hash),
            engine: hexadecimal(&directory.engine),
            is_this_engine: directory.engine == engine(),
            cpu: Cpu(directory.cpu).feature_names().collect(),
            created,
            expires: created.and_then(|created| created.checked_add(settings.max_age)),
            sections: Section::ALL.map(|section| (format!("{section:?}"), self.image.size_of(section))).into(),
            modules,
            functions,
        }
    }
}
