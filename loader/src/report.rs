//! The load report.

use std::time::Duration;

use serde_json::json;
use thermos_vm::Counters;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    Cold,
    Warm,
    Hot,
}

impl Load {
    pub fn name(self) -> &'static str {
        ["cold", "warm", "hot"][self as usize]
    }
}

/// Why an entry or a part of one went unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    Expired,
    SourceChanged,
    EngineChanged,
    Cpu,
    Damaged,
    UntrustedDirectory,
    NoExecutableMemory,
}

impl Rejection {
    pub fn name(self) -> &'static str {
        ["expired", "source-changed", "engine-changed", "cpu", "damaged", "untrusted-directory", "no-executable-memory"]
            [self as usize]
    }
}

pub(crate) fn to_json(
    load: Load,
    rejected: &[Rejection],
    counters: &Counters,
    validate: Duration,
    total: Duration,
) -> String {
    let ms = |time: Duration| time.as_micros() as f64 / 1e3;
    let execute = total.saturating_sub(validate + counters.parse + counters.bytecode + counters.jit + counters.gc);
    let report = json!({
        "load": load.name(),
        "rejected": rejected.iter().map(|reason| reason.name()).collect::<Vec<_>>(),
        "modules_parsed": counters.modules_parsed,
        "functions_mapped": counters.functions_mapped,
        "functions_jitted": counters.functions_jitted,
        "deopts": counters.deopts,
        "collections": counters.collections,
        "phases_ms": {
            "validate": ms(validate),
            "parse": ms(counters.parse),
            "bytecode": ms(counters.bytecode),
            "jit": ms(counters.jit),
            "gc": ms(counters.gc),
            "execute": ms(execute),
        },
    });
    format!("{report}\n")
}
