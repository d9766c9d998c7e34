//! Runs Cranelift, for the running process and for images alike. What comes out has no relocations.

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, Function};
use cranelift_codegen::isa::{self, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use rustc_hash::FxHashMap;
use thermos_regexp::Program;
use thermos_vm::machine::metadata;

use crate::ir::Graph;

/// Cranelift's names for the x86-64 features that code may use. The first eleven are x86-64-v3.
const FEATURES: [&str; 14] = [
    "has_sse3",
    "has_ssse3",
    "has_sse41",
    "has_sse42",
    "has_popcnt",
    "has_avx",
    "has_avx2",
    "has_bmi1",
    "has_bmi2",
    "has_lzcnt",
    "has_fma",
    "has_avx512f",
    "has_avx512vl",
    "has_avx512dq",
];

/// The register allocator's time grows with the square of a value's uses. For this many, it can take a second or two.
const MAX_USES: u32 = 50_000;

/// A set of CPU features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(pub u32);

impl Cpu {
    pub const BASELINE: Cpu = Cpu(0);
    pub const V3: Cpu = Cpu((1 << 11) - 1);

    pub fn native() -> Cpu {
        use std::is_x86_feature_detected as has;
        let found = [
            has!("sse3"),
            has!("ssse3"),
            has!("sse4.1"),
            has!("sse4.2"),
            has!("popcnt"),
            has!("avx"),
            has!("avx2"),
            has!("bmi1"),
            has!("bmi2"),
            has!("lzcnt"),
            has!("fma"),
            has!("avx512f"),
            has!("avx512vl"),
            has!("avx512dq"),
        ];
        Cpu(found.into_iter().enumerate().map(|(bit, has)| u32::from(has) << bit).sum())
    }

    /// Whether this machine can run code for `needed`.
    pub fn has(needed: Cpu) -> bool {
        needed.0 & !Cpu::native().0 == 0
    }

    pub fn feature_names(self) -> impl Iterator<Item = &'static str> {
        (0..).zip(FEATURES).filter(move |(bit, _)| self.0 >> bit & 1 != 0).map(|(_, name)| &name["has_".len()..])
    }
}

/// What there is to compile. It holds nothing of the VM's, so any thread can take it.
pub enum Work {
    Function(Graph),
    Pattern { program: Vec<u32>, wide: bool },
}

pub struct Compiled {
    pub code: Vec<u8>,
    pub metadata: Vec<u8>,
    pub alignment: u32,
    pub disassembly: Option<String>,
}

#[derive(Clone)]
pub struct Backend {
    pub(crate) isa: Arc<dyn TargetIsa>,
    /// Patterns have no optimizer of their own, so they get Cranelift's.
    pattern_isa: Arc<dyn TargetIsa>,
}

fn isa_for(cpu: Cpu, opt_level: &str) -> Arc<dyn TargetIsa> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let choices = [
        ("opt_level", opt_level),
        ("enable_verifier", verify),
        ("enable_pinned_reg", "true"),
        ("preserve_frame_pointers", "true"),
        ("enable_probestack", "false"),
        ("unwind_info", "false"),
    ];
    choices.into_iter().for_each(|(name, value)| flags.set(name, value).expect("Cranelift has this setting"));
    let mut isa = isa::lookup_by_name("x86_64-unknown-linux-gnu").expect("Cranelift has this target");
    cpu.feature_names().for_each(|name| isa.enable(&format!("has_{name}")).expect("Cranelift has this feature"));
    isa.finish(settings::Flags::new(flags)).expect("the settings agree")
}

impl Backend {
    pub fn new(cpu: Cpu) -> Backend {
        Backend { isa: isa_for(cpu, "none"), pattern_isa: isa_for(cpu, "speed") }
    }

    /// `None` if the work is too large, or needs what the CPU lacks.
    pub fn compile(&self, work: &Work, disassemble: bool) -> Option<Compiled> {
        match work {
            Work::Function(graph) => {
                let lowered = crate::lower::lower(graph, &*self.isa);
                emit(lowered.function, &lowered.records, &*self.isa, disassemble)
            }
            Work::Pattern { program, wide } => emit(
                crate::pattern::lower(Program::new(program), *wide, &*self.pattern_isa)?,
                &[],
                &*self.pattern_isa,
                disassemble,
            ),
        }
    }
}

fn most_uses(function: &Function) -> u32 {
    let (Function { stencil, .. }, mut uses) = (function, vec![0; function.dfg.num_values()]);
    let instructions = stencil.layout.blocks().flat_map(|block| stencil.layout.block_insts(block));
    instructions.flat_map(|it| stencil.dfg.inst_values(it)).for_each(|value| uses[value.as_u32() as usize] += 1);
    uses.into_iter().max().unwrap_or(0)
}

fn emit(function: Function, records: &[Vec<u8>], isa: &dyn TargetIsa, disassemble: bool) -> Option<Compiled> {
    if most_uses(&function) > MAX_USES {
        return None;
    }
    let mut context = Context::for_function(function);
    context.set_disasm(disassemble);
    if let Err(error) = context.compile(isa, &mut ControlPlane::default()) {
        debug_assert!(!matches!(error.inner, cranelift_codegen::CodegenError::Verifier(_)), "{error:?}");
        return None;
    }
    let compiled = context.compiled_code()?;
    let (buffer, names) = (&compiled.buffer, context.func.params.user_named_funcs());
    let (mut code, mut thunks) = (buffer.data().to_vec(), FxHashMap::default());
    // A near call to a shared `jmp [r15 + offset]` is less than half as long as a call through a register.
    for relocation in buffer.relocs() {
        let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = relocation.target else { return None };
        let thunk = *thunks.entry(names[name].index).or_insert_with_key(|offset| {
            let start = code.len();
            code.extend([0x41, 0xff, 0xa7].into_iter().chain(offset.to_le_bytes()));
            start
        });
        let at = relocation.offset as usize;
        code[at..at + 4].copy_from_slice(&((thunk as i64 + relocation.addend - at as i64) as i32).to_le_bytes());
    }
    let locations = buffer.get_srclocs_sorted();
    let record_of = |return_offset: u32| {
        let location = locations.get(locations.partition_point(|location| location.end < return_offset))?;
        (location.start < return_offset && !location.loc.is_default())
            .then(|| (return_offset, location.loc.bits() as usize))
    };
    let calls: Vec<_> = buffer.call_sites().filter_map(|site| record_of(site.ret_addr)).collect();
    Some(Compiled {
        code,
        metadata: metadata::encode(&calls, records),
        alignment: buffer.alignment.max(16),
        disassembly: compiled.vcode.clone(),
    })
}
