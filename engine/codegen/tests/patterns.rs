//! Patterns as machine code give what the interpreter gives.

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use fastrand::Rng;
use thermos_codegen::pattern::lower;
use thermos_regexp::{Flags, MachineCode, Matcher, Program, Text, compile};

fn jit() -> JITModule {
    let flags = [("opt_level", "speed"), ("enable_pinned_reg", "true")];
    JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).unwrap())
}

fn machine_code(jit: &mut JITModule, program: Program, wide: bool) -> MachineCode {
    let mut context = jit.make_context();
    context.func = lower(program, wide, jit.isa()).unwrap();
    let id = jit.declare_anonymous_function(&context.func.signature).unwrap();
    jit.define_function(id, &mut context).unwrap();
    assert!(context.compiled_code().unwrap().buffer.relocs().is_empty());
    jit.finalize_definitions().unwrap();
    // SAFETY: `lower` gives functions this signature, and the module never frees its code.
    unsafe { std::mem::transmute(jit.get_finalized_function(id)) }
}

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split(' ').collect::<Vec<_>>()).unwrap()
}

fn pattern(rng: &mut Rng, depth: u32) -> String {
    let branches = (0..*rng.choice(&[1, 1, 1, 2, 3, 7]).unwrap()).map(|_| {
        let terms = (0..rng.usize(0..4)).map(|_| match rng.u8(0..10) {
            0 => pick(rng, r"^ $ \b \B \1").to_string(),
            1 if depth > 0 => format!("{}{})", pick(rng, "(?= (?! (?<= (?<!"), pattern(rng, depth - 1)),
            kind => {
                let atom = match kind {
                    2..5 if depth > 0 => format!("{}{})", pick(rng, "( ( (?:"), pattern(rng, depth - 1)),
                    _ => pick(rng, r"a b ab abca é σ 😀 . \s \w \W \d [^a] [a-c] [^\n😀] \ud83d \p{L}").to_string(),
                };
                atom + pick(rng, "     * + ? *? +? ?? {2} {1,3} {2,}?")
            }
        });
        terms.collect::<String>()
    });
    branches.collect::<Vec<_>>().join("|")
}

#[test]
fn random_patterns_agree_with_the_interpreter() {
    let (mut rng, mut jit, mut matcher) = (Rng::with_seed(1), jit(), Matcher::new());
    let (mut matches, mut misses) = (0, 0);
    for _ in 0..200 {
        let source = pattern(&mut rng, 1);
        let flags = Flags::from_bits_retain(rng.u8(..) & rng.u8(..)) - Flags::UNICODE_SETS;
        let Ok(words) = compile(Text::Utf16(&source.encode_utf16().collect::<Vec<_>>()), flags) else { continue };
        let program = Program::new(&words);
        for wide in [false, true] {
            let code = machine_code(&mut jit, program, wide);
            let alphabet: Vec<u16> = if wide { "aabcA1 \néΣ\u{2028}😀" } else { "aabcA1 \né" }.encode_utf16().collect();
            for _ in 0..20 {
                let units: Vec<u16> = (0..rng.usize(0..24)).map(|_| *rng.choice(&alphabet).unwrap()).collect();
                let bytes: Vec<u8> = units.iter().map(|&unit| unit as u8).collect();
                let text = if wide { Text::Utf16(&units) } else { Text::Latin1(&bytes) };
                let start = rng.usize(0..=units.len());
                let expected = matcher.find(program, None, text, start).unwrap().map(<[u32]>::to_vec);
                let found = matcher.find(program, Some(code), text, start).unwrap();
                assert_eq!(found, expected.as_deref(), "/{source}/{flags} on {text:?} from {start}");
                *if found.is_some() { &mut matches } else { &mut misses } += 1;
            }
        }
    }
    assert!(matches > 1000 && misses > 1000, "{matches} matches and {misses} misses");
}

#[test]
fn the_stack_grows_for_a_long_match() {
    let words = compile(Text::Latin1(b"(a|b)*$"), Flags::empty()).unwrap();
    let (program, text) = (Program::new(&words), [b"ac", &b"ab".repeat(500_000)[..]].concat());
    let code = machine_code(&mut jit(), program, false);
    let mut matcher = Matcher::new();
    let found = matcher.find(program, Some(code), Text::Latin1(&text), 0);
    assert_eq!(found, Ok(Some(&[2, 1_000_002, 1_000_001, 1_000_002][..])));
}
