//! Compiles for the running process. The VM's thread makes the IR, and another thread does the rest.

use std::sync::mpsc::{Receiver, Sender, channel};

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use thermos_vm::{Job, MachineCode, Tier, Vm};

use crate::backend::{Backend, Compiled, Cpu, Work};
use crate::build::{Context, Functions, Request, translate};
use crate::links::Links;

type Finished = (Job, Option<MachineCode>);

struct Running {
    links: Links,
    /// With a title, the code is printed.
    work: Sender<(Job, Option<Work>, Option<String>)>,
    finished: Receiver<Finished>,
}

/// It costs nothing until its first job.
#[derive(Default)]
pub struct Jit {
    running: Option<Running>,
    outstanding: usize,
}

fn start(vm: &Vm) -> Running {
    let ((work, jobs), (results, finished)) = (channel::<(Job, Option<Work>, Option<String>)>(), channel());
    let serve = move || {
        let backend = Backend::new(Cpu::native());
        let mut module =
            JITModule::new(JITBuilder::with_isa(backend.isa.clone(), cranelift_module::default_libcall_names()));
        for (job, work, title) in jobs {
            let compiled = work.and_then(|work| backend.compile(&work, title.is_some()));
            if let Some((title, text)) = title.zip(compiled.as_ref().and_then(|compiled| compiled.disassembly.as_ref()))
            {
                thermos_vm::show!("machine code of {title}\n{text}");
            }
            let _ = results.send((job, compiled.and_then(|compiled| install(&mut module, compiled))));
        }
        // SAFETY: the channel closes when the JIT is dropped, after which none of its code may run.
        unsafe { module.free_memory() };
    };
    // Without the thread, every job fails to be sent, and the program stays in the interpreter.
    let _ = std::thread::Builder::new().name("jit".into()).stack_size(16 << 20).spawn(serve);
    Running { links: Links::new(vm.stored_cells_and_columns()), work, finished }
}

fn install(module: &mut JITModule, Compiled { mut code, metadata, alignment, .. }: Compiled) -> Option<MachineCode> {
    let (id, size) = (module.declare_anonymous_function(&module.make_signature()).ok()?, code.len());
    code.extend(metadata);
    module.define_function_bytes(id, alignment.into(), &code, &[]).ok()?;
    module.finalize_definitions().ok()?;
    // SAFETY: the module has just put these bytes there, and keeps them until the JIT is dropped.
    let (code, metadata) =
        unsafe { std::slice::from_raw_parts(module.get_finalized_function(id), code.len()) }.split_at(size);
    Some(MachineCode { code, metadata })
}

// SAFETY: the code is what the translator made for each job, and it stays mapped until the JIT is dropped.
unsafe impl thermos_vm::Jit for Jit {
    fn submit(&mut self, vm: &mut Vm, job: Job, tier: Tier) {
        let running = self.running.get_or_insert_with(|| start(vm));
        let mut title = None;
        let work = match job {
            Job::Pattern { number, wide } => Some(Work::Pattern { program: vm.pattern(number).program.to_vec(), wide }),
            Job::Function { function, loop_pc } => {
                let mut context = Context {
                    vm,
                    links: &mut running.links,
                    functions: &mut Functions::default(),
                    string_offsets: None,
                };
                let graph = translate(&mut context, Request { function, loop_pc, tier });
                if let Some(graph) = graph.as_ref().filter(|_| vm.options.print_opt_code && vm.should_print(function)) {
                    thermos_vm::show!(
                        "IR of {}\n{}",
                        title.insert(vm.describe_function(function)),
                        crate::print::print(graph, vm)
                    );
                }
                graph.map(Work::Function)
            }
        };
        self.outstanding += usize::from(running.work.send((job, work, title)).is_ok());
    }

    fn finished(&mut self, wait: bool) -> Option<Finished> {
        let finished = &self.running.as_ref().filter(|_| self.outstanding > 0)?.finished;
        let result = if wait { finished.recv().ok() } else { finished.try_recv().ok() }?;
        self.outstanding -= 1;
        Some(result)
    }
}
