//! `Hash` and `Hmac`. Both are streams too, but only a program that uses them so pays for loading streams.

use digest::DynDigest;

use crate::encoding::{self, Encoding};
use crate::support::*;
use crate::{builtin, class};

pub(super) const NAMES: [&str; 8] = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512-224", "sha512-256"];

type Digest = Box<dyn DynDigest>;

/// A digest under way. An HMAC has the outer one too. It is empty once it has given its result.
struct State(Option<(Digest, Option<Digest>)>);

impl External for State {}

/// With the size of its blocks.
fn start(vm: &mut Vm, name: Value, role: &str) -> JsResult<(Digest, usize)> {
    let name = vm.string_argument(name, role)?;
    Ok(match name.to_ascii_lowercase().replace(['-', '/'], "").trim_start_matches("rsa") {
        "md5" => (Box::new(md5::Md5::default()), 64),
        "sha1" => (Box::new(sha1::Sha1::default()), 64),
        "sha224" => (Box::new(sha2::Sha224::default()), 64),
        "sha256" => (Box::new(sha2::Sha256::default()), 64),
        "sha384" => (Box::new(sha2::Sha384::default()), 128),
        "sha512" => (Box::new(sha2::Sha512::default()), 128),
        "sha512224" => (Box::new(sha2::Sha512_224::default()), 128),
        "sha512256" => (Box::new(sha2::Sha512_256::default()), 128),
        _ => return Err(vm.missing(&format!("the digest {name}"))),
    })
}

fn state(vm: &mut Vm, this: Value) -> JsResult<&mut State> {
    match this.as_kind(Kind::Host).filter(|&owner| vm.attached::<State>(owner, 0).is_some()) {
        Some(owner) => Ok(vm.attached(owner, 0).expect("checked above")),
        None => Err(vm.invalid("ERR_INVALID_THIS", "Value of \"this\" must be of type Hash")),
    }
}

fn finalized(vm: &mut Vm) -> Throw {
    vm.coded(Intrinsic::ErrorPrototype, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called")
}

fn new_hash(vm: &mut Vm, class: Object, state: State) -> JsResult {
    let hash = vm.new_from_constructor(Some(class), Kind::Host, Intrinsic::ObjectPrototype)?;
    vm.attach(hash, 0, state);
    Ok(hash.into())
}

fn construct_hash(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (digest, _) = start(vm, args.get(0), "algorithm")?;
    new_hash(vm, args.new_target().unwrap_or(args.callee().object()), State(Some((digest, None))))
}

/// <https://www.rfc-editor.org/rfc/rfc2104#section-2>
fn construct_hmac(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let ((mut inner, block), encoding) = (start(vm, args.get(0), "hmac")?, vm.member(args.get(2), "encoding")?);
    let mut key = match source_bytes(args.get(1)) {
        Some(key) => key.to_vec(),
        None => encoding::bytes_of(vm, args.get(1), encoding, "key")?.into_owned(),
    };
    if key.len() > block {
        inner.update(&key);
        key = inner.finalize_reset().into();
    }
    key.resize(block, 0);
    let mut outer = inner.box_clone();
    inner.update(&key.iter().map(|byte| byte ^ 0x36).collect::<Vec<_>>());
    outer.update(&key.iter().map(|byte| byte ^ 0x5c).collect::<Vec<_>>());
    new_hash(vm, args.new_target().unwrap_or(args.callee().object()), State(Some((inner, Some(outer)))))
}

fn update(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    // As in Node, a name that is no encoding means UTF-8.
    let name = if Encoding::named(vm, args.get(1)).is_some() { args.get(1) } else { Value::UNDEFINED };
    let bytes = encoding::bytes_of(vm, args.get(0), name, "data")?;
    let updated = state(vm, this)?.0.as_mut().map(|(digest, _)| digest.update(&bytes));
    updated.map(|()| this).ok_or_else(|| finalized(vm))
}

fn result(vm: &mut Vm, bytes: &[u8], name: Value) -> JsResult {
    let encoding = Encoding::named(vm, name).filter(|_| name.is_truthy());
    encoding::string_or_buffer(vm, bytes, encoding)
}

/// With true for its data, it leaves the state as it is: a stream's end does not stop `digest`.
fn digest(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let State(state) = state(vm, this)?;
    let taken = match args.data().is_truthy() {
        true => state.as_ref().map(|(inner, outer)| (inner.box_clone(), outer.as_ref().map(|outer| outer.box_clone()))),
        false => state.take(),
    };
    let (inner, outer) = taken.ok_or_else(|| finalized(vm))?;
    let bytes = outer.into_iter().fold(inner.finalize(), |bytes, mut outer| (outer.update(&bytes), outer.finalize()).1);
    result(vm, &bytes, args.get(0))
}

fn copy(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let copy = state(vm, this)?.0.as_ref().map(|(digest, _)| digest.box_clone());
    let (copy, class) = (copy.ok_or_else(|| finalized(vm))?, vm.to_object(args.data())?);
    new_hash(vm, class, State(Some((copy, None))))
}

/// `crypto.hash(algorithm, data, encoding)`
pub(super) fn hash_once(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let name = if args.get(2).is_object() { vm.member(args.get(2), "outputEncoding")? } else { args.get(2) };
    let name = if name.is_undefined() { vm.string("hex") } else { name };
    let (mut digest, _) = start(vm, args.get(0), "algorithm")?;
    digest.update(&encoding::bytes_of(vm, args.get(1), Value::UNDEFINED, "input")?);
    result(vm, &digest.finalize(), name)
}

/// `crypto/hash`. Its `standIn` is the classes' parent, which `js/crypto/stream.js` links to `Transform`.
pub(crate) fn make(vm: &mut Vm) -> JsResult {
    const OF_STREAMS: &str = "_readableState _writableState addListener destroy emit end listenerCount off on once pause \
        pipe prependListener read readable removeListener resume setEncoding unpipe writable write";
    let parent = vm.intrinsic(Intrinsic::ObjectPrototype);
    let (stand_in, module) = (vm.new_prototype(Kind::Object, parent), vm.new_object());
    let link_and_get: NativeFn = |vm, this, args| {
        let name = own_name(vm, args);
        builtin::load(vm, "crypto/stream").and_then(|_| vm.member(this, &name))
    };
    for name in OF_STREAMS.split_ascii_whitespace() {
        let name = vm.name(name);
        let getter = vm.new_native_with(name, 0, link_and_get, Value::UNDEFINED).into();
        let property = thermos_vm::Property::accessor(vm, getter, Value::UNDEFINED, Attributes::CONFIGURABLE);
        vm.put_property(stand_in, name.into(), property);
    }
    for (name, construct) in [("Hash", construct_hash as NativeFn), ("Hmac", construct_hmac)] {
        let (class, prototype) = class::define(vm, name, 2, construct);
        vm.set_prototype_of(prototype, Some(stand_in))?;
        vm.on(prototype).export("update", 2, update).export("digest", 1, digest);
        if name == "Hash" {
            vm.on(prototype).export_with("copy", 1, copy, class);
        }
        let create: NativeFn = |vm, _, args| vm.construct(args.data(), &args).map(Value::from);
        vm.on(module).data(name, class).export_with(&["create", name].concat(), 2, create, class);
    }
    vm.on(module).data("standIn", stand_in).export_with("digestSoFar", 0, digest, true);
    Ok(module.into())
}
