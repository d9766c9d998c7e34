//! Hashes and random bytes.

use digest::DynDigest;

use crate::encoding::{self, Encoding};
use crate::support::*;

struct Hash(Box<dyn DynDigest>);

impl External for Hash {}

fn named(name: &str) -> Option<Box<dyn DynDigest>> {
    Some(match name {
        "md5" => Box::new(md5::Md5::default()),
        "sha1" => Box::new(sha1::Sha1::default()),
        "sha224" => Box::new(sha2::Sha224::default()),
        "sha256" => Box::new(sha2::Sha256::default()),
        "sha384" => Box::new(sha2::Sha384::default()),
        "sha512" => Box::new(sha2::Sha512::default()),
        "sha512256" => Box::new(sha2::Sha512_256::default()),
        _ => return None,
    })
}

fn wrap(vm: &mut Vm, hash: Box<dyn DynDigest>) -> Value {
    let owner = vm.new_object_of(Kind::Host, None);
    vm.attach(owner, 0, Hash(hash));
    owner.into()
}

fn with_hash<R>(vm: &mut Vm, owner: Value, using: impl FnOnce(&mut dyn DynDigest) -> R) -> JsResult<R> {
    let result =
        owner.as_kind(Kind::Host).and_then(|owner| vm.attached::<Hash>(owner, 0)).map(|hash| using(&mut *hash.0));
    result.ok_or_else(|| vm.coded(Intrinsic::ErrorPrototype, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called"))
}

fn fill_randomly(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    use std::io::Read;
    let view = vm.bytes_argument(args.get(0), "buffer")?;
    let filled = std::fs::File::open("/dev/urandom").and_then(|mut source| source.read_exact(view.bytes_mut(vm)));
    filled.map_err(|error| vm.system_error(error, "read", &[b"/dev/urandom"])).and(Ok(args.get(0)))
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("newHash", 1, |vm, _, args| {
                Ok(named(&vm.to_rust_string(args.get(0))?).map_or(Value::UNDEFINED, |hash| wrap(vm, hash)))
            })
            .export("copy", 1, |vm, _, args| {
                with_hash(vm, args.get(0), |hash| hash.box_clone()).map(|hash| wrap(vm, hash))
            })
            .export("update", 3, |vm, _, args| {
                let bytes = encoding::bytes_of(vm, args.get(1), args.get(2), "data")?;
                with_hash(vm, args.get(0), |hash| hash.update(&bytes)).and(DONE)
            })
            .export("digest", 2, |vm, _, args| {
                let name = args.get(1).as_string().map(|name| vm.rust_string(name)).filter(|name| !name.is_empty());
                let bytes = with_hash(vm, args.get(0), |hash| hash.finalize_reset())?;
                encoding::string_or_buffer(vm, &bytes, name.and_then(|name| Some(Encoding::named(&name)?.0)))
            })
            .export("fillRandomly", 1, fill_randomly);
    })
}
