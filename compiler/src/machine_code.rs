//! Compiles all that training ran. This thread makes the IR, in order, and every core runs Cranelift.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use thermos_codegen::{Backend, Compiled, Context, Cpu, Functions, Links, ObjectFile, Request, Work, translate};
use thermos_vm::{Tier, Vm};

use crate::profile::Training;
use crate::tables::{CodeRow, Span};

pub(crate) struct MachineCode {
    pub(crate) index: Vec<u32>,
    pub(crate) rows: Vec<CodeRow>,
    pub(crate) metadata: Vec<u8>,
    pub(crate) object: ObjectFile,
    pub(crate) links: Links,
}

enum Job {
    Function(thermos_vm::FunctionId, Option<u32>),
    Pattern { number: u32, wide: bool },
}

pub(crate) fn compile(
    vm: &mut Vm,
    training: &Training,
    string_offsets: &[u32],
    function_end: u32,
    cpu: Option<Cpu>,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> MachineCode {
    // Another input may have the other width, so a pattern that ran gets both.
    let patterns = (0..).zip(&training.patterns).filter(|(_, (_, has_run))| *has_run);
    let patterns = [false, true].into_iter().flat_map(|wide| {
        patterns
            .clone()
            .map(move |(row, &(number, _))| (function_end + row * 2 + u32::from(wide), Job::Pattern { number, wide }))
    });
    let (mut links, mut functions) = (Links::new((0, 0)), Functions::trained(vm, training.feedback.clone()));
    let order = if cpu.is_some() { &training.order[..] } else { &[] };
    let mut jobs: Vec<(u32, Job)> = order.iter().map(|&function| (function.0, Job::Function(function, None))).collect();
    jobs.extend(patterns.filter(|_| cpu.is_some()));
    for &function in order {
        jobs.extend(
            functions
                .loops_to_reenter(vm, function)
                .into_iter()
                .map(|pc| (function.0, Job::Function(function, Some(pc)))),
        );
    }

    let (backend, done) = (Backend::new(cpu.unwrap_or(Cpu::BASELINE)), AtomicUsize::new(0));
    let results: Vec<OnceLock<Option<Compiled>>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let mut context =
        Context { vm, links: &mut links, functions: &mut functions, string_offsets: Some(string_offsets) };
    if !jobs.is_empty() {
        rayon::in_place_scope_fifo(|scope| {
            for ((_, job), result) in jobs.iter().zip(&results) {
                let work = match *job {
                    Job::Function(function, loop_pc) => {
                        translate(&mut context, Request { function, loop_pc, tier: Tier::Optimized })
                            .map(Work::Function)
                    }
                    Job::Pattern { number, wide } => {
                        Some(Work::Pattern { program: context.vm.pattern(number).program.to_vec(), wide })
                    }
                };
                let (backend, done, total) = (&backend, &done, jobs.len());
                scope.spawn_fifo(move |_| {
                    result.get_or_init(|| backend.compile(&work?, false));
                    progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                });
            }
        });
    }

    let compiled: Vec<_> =
        jobs.iter().zip(&results).filter_map(|(job, result)| Some((job, result.get()?.as_ref()?))).collect();
    let object = ObjectFile::new(
        &backend,
        compiled.iter().map(|((place, job), compiled)| (symbol_name(vm, job, *place), *compiled)),
    );
    let (mut index, mut metadata) = (vec![0; function_end as usize + training.patterns.len() * 2], Vec::new());
    let mut rows: Vec<(u32, CodeRow)> = Vec::new();
    for (((place, job), compiled), offset) in compiled.iter().zip(object.offsets()) {
        let row = CodeRow {
            code: Span::at(offset, compiled.code.len()),
            metadata: Span::appended(&mut metadata, |out| out.extend(&compiled.metadata)),
            loop_mark: if let Job::Function(_, Some(pc)) = job { pc + 1 } else { 0 },
        };
        if row.loop_mark == 0 {
            index[*place as usize] = rows.len() as u32 + 1;
        }
        rows.extend((index[*place as usize] > 0).then_some((*place, row)));
    }
    rows.sort_by_key(|&(place, row)| (index[place as usize], row.loop_mark));
    (0..rows.len() as u32).zip(&rows).rev().for_each(|(number, &(place, _))| index[place as usize] = number + 1);
    MachineCode { rows: rows.into_iter().map(|(_, row)| row).collect(), index, metadata, object, links }
}

fn symbol_name(vm: &mut Vm, job: &Job, place: u32) -> String {
    let name = match *job {
        Job::Function(function, loop_pc) => {
            let name = vm.function_header(function).trace_name;
            vm.atom_text(name).replace('\0', "") + &loop_pc.map_or(String::new(), |pc| format!("@{pc}"))
        }
        Job::Pattern { .. } => "pattern".into(),
    };
    format!("{name}#{place}")
}
