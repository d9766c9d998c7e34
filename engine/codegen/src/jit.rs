//! Compiles for the running process. The VM's thread makes the IR, and another thread does the rest.

use std::sync::mpsc::{Receiver, Sender, channel};

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module};
use rustc_hash::FxHashMap;
use thermos_vm::{FunctionId, Job, MachineCode, Tier, Vm};

use crate::backend::{Backend, Compiled, Cpu, Work};
use crate::build::{Context, Functions, Request, translate};
use crate::links::Links;

const PAGE: usize = 4096;
const CACHE_LINE: usize = 64;

type Finished = (Job, Option<MachineCode>);

enum Order {
    /// With a title, the code is printed. The name is for the map that Cranelift writes under `perf`.
    Compile {
        job: Job,
        work: Option<Work>,
        title: Option<String>,
        name: String,
    },
    Release(usize),
}

struct Running {
    links: Links,
    orders: Sender<Order>,
    finished: Receiver<Finished>,
}

/// It costs nothing until its first job.
#[derive(Default)]
pub struct Jit {
    running: Option<Running>,
    outstanding: usize,
}

fn start(vm: &Vm) -> Running {
    let ((orders, received), (results, finished)) = (channel(), channel());
    // Without the thread, every job fails to be sent, and the program stays in the interpreter.
    let _ = std::thread::Builder::new().name("jit".into()).stack_size(16 << 20).spawn(|| serve(received, results));
    Running { links: Links::new(vm.stored_cells_and_columns()), orders, finished }
}

fn serve(orders: Receiver<Order>, results: Sender<Finished>) {
    let (backend, mut installed) = (Backend::new(Cpu::native()), FxHashMap::default());
    for (serial, order) in orders.into_iter().enumerate() {
        let (job, work, title, name) = match order {
            Order::Compile { job, work, title, name } => (job, work, title, name),
            Order::Release(address) => {
                installed.remove(&address);
                continue;
            }
        };
        let compiled = work.and_then(|work| backend.compile(&work, title.is_some()));
        if let Some((title, text)) = title.zip(compiled.as_ref().and_then(|compiled| compiled.disassembly.as_ref())) {
            thermos_vm::show!("machine code of {title}\n{text}");
        }
        let mut pages = Pages::new(&backend);
        let code = compiled.and_then(|compiled| pages.fill(compiled, &name, serial));
        installed.extend(code.map(|code| (code.address(), pages)));
        let _ = results.send((job, code));
    }
}

/// The memory of one job's code, so that it can be freed alone.
struct Pages(Option<JITModule>);

impl Pages {
    fn new(backend: &Backend) -> Pages {
        Pages(Some(JITModule::new(JITBuilder::with_isa(
            backend.isa.clone(),
            cranelift_module::default_libcall_names(),
        ))))
    }

    fn fill(&mut self, Compiled { code, metadata, .. }: Compiled, name: &str, serial: usize) -> Option<MachineCode> {
        // Functions that all started a page would compete for the same few sets of the CPU's caches.
        let spare_lines = (PAGE - 1 - (code.len() + metadata.len()) % PAGE) / CACHE_LINE;
        let padding = serial * 37 % (spare_lines + 1) * CACHE_LINE;
        let (module, bytes) = (self.0.as_mut()?, [&[0; PAGE][..padding], &code, &metadata].concat());
        let id = module.declare_function(name, Linkage::Local, &module.make_signature()).ok()?;
        module.define_function_bytes(id, CACHE_LINE as u64, &bytes, &[]).ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: the module has just put these bytes there, and keeps them until this is dropped.
        let bytes = unsafe { std::slice::from_raw_parts(module.get_finalized_function(id), bytes.len()) };
        let (code, metadata) = bytes[padding..].split_at(code.len());
        Some(MachineCode { code, metadata })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the code has been released, or the JIT dropped, so it may not run again.
        self.0.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

// SAFETY: the code is what the translator made for each job, and it stays mapped until it is released.
unsafe impl thermos_vm::Jit for Jit {
    fn submit(&mut self, vm: &mut Vm, job: Job, tier: Tier) -> Vec<FunctionId> {
        let running = self.running.get_or_insert_with(|| start(vm));
        let (mut title, mut functions) = (None, Functions::default());
        let work = match job {
            Job::Pattern { number, wide } => Some(Work::Pattern { program: vm.pattern(number).program.to_vec(), wide }),
            Job::Function { function, loop_pc } => {
                let mut context =
                    Context { vm, links: &mut running.links, functions: &mut functions, string_offsets: None };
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
        let name =
            if vm.options.perf_map { vm.describe_job(job).escape_debug().collect() } else { "JavaScript".into() };
        self.outstanding += usize::from(running.orders.send(Order::Compile { job, work, title, name }).is_ok());
        functions.sources().collect()
    }

    fn release(&mut self, address: usize) {
        self.running.iter().for_each(|running| _ = running.orders.send(Order::Release(address)));
    }

    fn finished(&mut self, wait: bool) -> Option<Finished> {
        let finished = &self.running.as_ref().filter(|_| self.outstanding > 0)?.finished;
        let result = if wait { finished.recv().ok() } else { finished.try_recv().ok() }?;
        self.outstanding -= 1;
        Some(result)
    }
}
