//! The library, as an embedder uses it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use thermos::{Builder, Cache, Error, Load, Runtime, Value, json};

use crate::support::{Project, let_files_settle};

fn builder(project: &Project) -> Builder {
    Runtime::builder().cache(Cache::ReadWrite).cache_folder(project.path("cache"))
}

fn load(name: &str, code: &str) -> Result<Runtime, Error> {
    Runtime::builder().cache(Cache::Off).max_heap(48 << 20).load(Project::new(&[(name, code)]).path(name))
}

const SUM: &str =
    "exports.sum = (n) => { let sum = 0; for (let i = 0; i <= n; i++) sum += [{ i }][0].i; return sum; };";

#[test]
fn calls_the_exports_of_each_kind_of_module() {
    let modules = [
        ("a.js", "module.exports = (a, b) => [a + b, require.main === module]"),
        ("a.mjs", "await new Promise((go) => setTimeout(go, 1)); export default (a, b) => [a + b, import.meta.main]"),
        ("a.ts", "export default async function (a: string, b: string) { return [a + b, false]; }"),
    ];
    for (name, code) in modules {
        assert_eq!(load(name, code).unwrap().call("default", ("é", "😀")), Ok(("é😀".to_owned(), false)), "{name}");
    }
}

#[test]
fn a_call_waits_for_its_promise_and_for_nothing_else() {
    let code = "setInterval(() => {}, 1e8); JSON.parse = JSON.stringify = null; let calls = 0;
        exports.later = () => new Promise((resolve) => setTimeout(resolve, 2, ++calls));";
    let mut runtime = load("a.js", code).unwrap();
    assert_eq!([runtime.call("later", ()), runtime.call("later", ())], [Ok(1), Ok(2)]);
}

#[test]
fn a_failed_call_leaves_the_runtime_usable() {
    let code = "exports.sync = () => null.x; exports.later = async () => { throw 'plain'; }; exports.never = () => new Promise(() => {});
        exports.big = () => 1n; exports.echo = (x) => x; exports.deep = function deep() { return deep() + 1; };";
    let mut runtime = load("a.js", code).unwrap();
    let mut thrown = |name| match runtime.call::<Value>(name, ()) {
        Err(Error::Thrown(exception)) => exception,
        other => panic!("{other:?}"),
    };
    let error = thrown("sync");
    assert!(error.name == "TypeError" && error.details.contains("exports.sync = () => null.x"), "{error:?}");
    assert_eq!([thrown("later").message, thrown("deep").name], ["plain", "RangeError"]);
    assert_eq!(runtime.call::<()>("never", ()), Err(Error::Unsettled));
    assert_eq!(runtime.call::<()>("missing", ()), Err(Error::NoFunction("missing".into())));
    for outcome in [runtime.call::<u8>("big", ()), runtime.call("echo", ("text",)), runtime.call("echo", 1)] {
        assert!(matches!(outcome, Err(Error::Conversion(_))), "{outcome:?}");
    }
    assert_eq!(runtime.call("echo", (json!({ "a": [1.5, null] }),)), Ok(json!({ "a": [1.5, null] })));
}

#[test]
fn rust_functions_keep_state_and_check_their_arguments() {
    let code = "exports.run = () => { try { fetch(1); } catch (e) { return [next(), next(), total(1, 2, 3), fetch('x'), e.name]; } }";
    let (project, mut count) = (Project::new(&[("a.js", code)]), 0);
    let mut runtime = builder(&project)
        .function("next", move |()| Ok((count += 1, count).1))
        .function("total", |numbers: Vec<f64>| Ok(numbers.iter().sum::<f64>()))
        .function("fetch", |(url,): (String,)| Ok(url + "!"))
        .load(project.path("a.js"))
        .unwrap();
    assert_eq!(runtime.call("run", ()), Ok(json!([1, 2, 6, "x!", "TypeError"])));
}

#[test]
fn nothing_that_a_program_does_ends_the_embedder() {
    let ending = |code: &str| {
        let mut runtime = load("a.js", &format!("exports.run = async () => {{ {code} }}")).unwrap();
        let error = runtime.call::<()>("run", ()).unwrap_err();
        assert_eq!((runtime.call::<()>("run", ()), runtime.report().load), (Err(error.clone()), Load::Cold));
        error
    };
    let hot_loop = "try { for (let i = 0; ; i++) [1].forEach(() => i > 3e6 && process.exit(7)); } finally { process.reallyExit(8); }";
    assert_eq!(ending(hot_loop), Error::Exited(7));
    assert_eq!(ending("process.abort()"), Error::Exited(134));
    assert_eq!(ending("process.kill(process.pid)"), Error::Exited(143));
    let late = ending("setTimeout(() => { throw new Error('late'); }); await new Promise(() => {})");
    assert!(matches!(&late, Error::Uncaught(text) if text.contains("Error: late")), "{late:?}");
    let full = ending("for (;;) globalThis.list = { next: globalThis.list }");
    assert!(matches!(&full, Error::Fatal(text) if text.contains("out of memory")), "{full:?}");
    assert!(matches!(load("a.js", "let a = (;"), Err(Error::Uncaught(text)) if text.contains("a.js:1:10")));
    assert!(
        matches!(load("a.js", "require('child_process').fork('x')"), Err(Error::Uncaught(text)) if text.contains("execPath"))
    );
    assert_eq!(load("a.mjs", "await new Promise(() => {})").unwrap_err(), Error::Unsettled);
    assert_eq!(load("a.js", "process.on('exit', () => process.exitCode++); process.exit(4)").unwrap().finish(), Ok(5));
}

#[test]
fn a_program_changes_neither_environment_nor_directory() {
    let code = "process.env.SET_BY_A_PROGRAM = 1; try { process.chdir('/'); } catch {}
        exports.read = () => [process.env.SET_BY_A_PROGRAM, process.env.PATH]";
    let before = std::env::current_dir().unwrap();
    assert_eq!(load("a.js", code).unwrap().call("read", ()), Ok(json!(["1", std::env::var("PATH").unwrap()])));
    assert_eq!((std::env::var_os("SET_BY_A_PROGRAM"), std::env::current_dir().unwrap()), (None, before));
}

#[test]
fn a_panic_in_a_rust_function_reaches_the_caller() {
    let project = Project::new(&[("a.js", "exports.run = () => { try { fail(); } catch {} }")]);
    let fail = |()| -> Result<(), _> { std::panic::resume_unwind(Box::new(42)) };
    let mut runtime = builder(&project).function("fail", fail).load(project.path("a.js")).unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| runtime.call::<()>("run", ()))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&42));
    assert!(matches!(runtime.call::<()>("run", ()), Err(Error::Fatal(_))));
}

#[test]
fn shares_its_entries_with_the_command() {
    let project = Project::new(&[("a.js", SUM)]);
    project.run(&["a.js"]).loaded("cold");
    let load = |builder: Builder| {
        let mut runtime = builder.load(project.path("a.js").canonicalize().unwrap()).unwrap();
        assert_eq!(runtime.call("sum", (100,)), Ok(5050));
        (runtime.report().load, runtime.report().functions_mapped > 0)
    };
    assert_eq!(load(builder(&project).cache(Cache::ReadOnly)), (Load::Warm, false));
    assert_eq!([load(builder(&project)), load(builder(&project))], [(Load::Warm, false), (Load::Hot, true)]);
    assert_eq!(load(builder(&project).cache(Cache::Off)), (Load::Cold, false));
    assert_eq!(load(builder(&project).cache_max_age(std::time::Duration::ZERO)), (Load::Cold, false));
    project.run(&["a.js"]).loaded("hot");
}

#[test]
fn only_an_unsafe_call_loads_an_image() {
    let project = Project::new(&[("a.js", &format!("{SUM} if (require.main === module) exports.sum(9)"))]);
    project.compile(&["a.js", "--train"]).succeeded();
    assert!(
        matches!(builder(&project).load(project.path("a.thc")), Err(Error::Open(text)) if text.contains("load_image"))
    );
    // SAFETY: the test has built the image.
    let [from_file, from_bytes, script, cut, empty] = unsafe {
        [
            builder(&project).load_image(project.path("a.thc")),
            builder(&project).load_image_bytes(&project.read("a.thc"), "."),
            builder(&project).load_image(project.path("a.js")),
            builder(&project).load_image_bytes(&project.read("a.thc")[..60], "."),
            builder(&project).load_image_bytes(&[], "."),
        ]
    };
    for mut runtime in [from_file.unwrap(), from_bytes.unwrap()] {
        assert_eq!((runtime.call("sum", (100,)), runtime.report().load), (Ok(5050), Load::Hot));
        assert!(runtime.report().functions_mapped > 0);
    }
    assert!([script, cut, empty].iter().all(|outcome| matches!(outcome, Err(Error::Open(_)))));
}

#[test]
fn runtimes_on_several_threads_share_a_folder_and_nothing_else() {
    let project =
        Project::new(&[("a.js", &format!("{SUM} exports.count = () => globalThis.n = (globalThis.n ?? 0) + 1"))]);
    let work = || {
        for _ in 0..4 {
            let mut runtime = builder(&project).load(project.path("a.js")).unwrap();
            assert_eq!((runtime.call("sum", (200_000,)), runtime.call("count", ())), (Ok(20_000_100_000u64), Ok(1)));
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
    work();
    assert_eq!(builder(&project).load(project.path("a.js")).unwrap().report().load, Load::Hot);
}

#[test]
fn a_runtime_lets_go_of_all_that_it_holds_however_it_ends() {
    let project = Project::new(&[("a.js", "require('./b.js')"), ("b.js", "if (process.argv[2]) process.exit()")]);
    project.compile(&["a.js", "--train"]).succeeded();
    let image = project.path("a.thc");
    let is_mapped = || std::fs::read_to_string("/proc/self/maps").unwrap().contains(image.to_str().unwrap());
    for arguments in [vec![], vec!["exit"]] {
        let (goes_on, token) = (arguments.is_empty(), Rc::new(()));
        let held = token.clone();
        let builder = builder(&project).as_main(arguments).function("held", move |()| Ok(Rc::strong_count(&held)));
        // SAFETY: the test has built the image.
        let runtime = unsafe { builder.load_image(&image) }.unwrap();
        assert_eq!(is_mapped(), goes_on);
        drop(runtime);
        assert_eq!((is_mapped(), Rc::strong_count(&token)), (false, 1));
    }
}

#[test]
fn a_file_that_the_embedder_changes_is_seen_at_once() {
    let code = "require.resolve('./y'); exports.get = (name, isEarly) => (isEarly && (require.resolve('./z'), change(name)), require(`./${name}`))";
    let project = Rc::new(Project::new(&[("a.js", code), ("y.js", "exports.n = 1"), ("z.js", "exports.n = 1")]));
    let_files_settle();
    let change = |project: &Project, name: &str| project.write(&format!("{name}.js"), "exports.n = 2");
    let start = |cache| {
        let own = project.clone();
        let builder =
            builder(&project).cache(cache).function("change", move |(name,): (String,)| Ok((change(&own, &name), 0).1));
        builder.load(project.path("a.js")).unwrap()
    };
    let mut first = start(Cache::ReadWrite);
    assert_eq!(["y", "z"].map(|name| first.call("get", (name, false))), [Ok(json!({ "n": 1 })), Ok(json!({ "n": 1 }))]);
    drop(first);
    let mut second = start(Cache::ReadOnly);
    change(&project, "y");
    assert_eq!(
        [second.call("get", ("y", false)), second.call("get", ("z", true))],
        [Ok(json!({ "n": 2 })), Ok(json!({ "n": 2 }))]
    );
    assert_eq!(second.report().load, Load::Warm);
}
