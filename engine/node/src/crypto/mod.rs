//! `node:crypto`: hashes, HMAC and random values.

pub(crate) mod hash;

use std::ops::Range;

use thermos_vm::{Buffer as ArrayBuffer, MAX_SAFE_INTEGER};

use crate::support::*;
use crate::{buffer, event_loop};

fn fill(mut bytes: &mut [u8]) -> std::io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and the length are those of the slice.
        match usize::try_from(unsafe { libc::getrandom(bytes.as_mut_ptr().cast(), bytes.len(), 0) }) {
            Ok(count) => bytes = &mut bytes[count..],
            Err(_) => match std::io::Error::last_os_error() {
                error if error.kind() == std::io::ErrorKind::Interrupted => {}
                error => return Err(error),
            },
        }
    }
    Ok(())
}

fn random<const COUNT: usize>(vm: &mut Vm) -> JsResult<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    fill(&mut bytes).map(|()| bytes).map_err(|error| vm.system_error(error, "getrandom", &[]))
}

fn fill_memory(vm: &mut Vm, memory: ArrayBuffer, range: Range<usize>) -> JsResult<()> {
    fill(memory.bytes_mut(vm).get_mut(range).unwrap_or_default())
        .map_err(|error| vm.system_error(error, "getrandom", &[]))
}

/// `randomFillSync(target, offset, size)`, with `offset` and `size` in the target's elements.
fn fill_part(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    let [target, offset, size] = [0, 1, 2].map(|index| arguments.get(index).copied().unwrap_or(Value::UNDEFINED));
    let (memory, start, length, unit) = match (View::from_value(target), ArrayBuffer::from_value(target)) {
        (Some(view), _) => (view.buffer(), view.offset(), view.bytes().len(), view.element_type().size()),
        (_, Some(memory)) => (memory, 0, memory.length(), 1),
        _ => return Err(vm.wrong_type("buf", "an instance of ArrayBuffer or ArrayBufferView", target)),
    };
    let mut count = |value: Value, name, default, most: usize| match value {
        Value::UNDEFINED => Ok(default),
        _ => Ok(vm.integer_argument(value, name, 0..=(most / unit) as i64)? as usize * unit),
    };
    let offset = count(offset, "offset", 0, length)?;
    let size = count(size, "size", length - offset, length - offset)?;
    fill_memory(vm, memory, start + offset..start + offset + size).and(Ok(target))
}

/// Gives the value, or passes it to the callback if there is one.
fn answer(vm: &mut Vm, value: Value, callback: Value) -> JsResult {
    if callback.is_undefined() {
        return Ok(value);
    }
    vm.function_argument(callback, "callback")?;
    event_loop::add_completion(vm, &[callback, Value::NULL, value]);
    DONE
}

fn random_bytes(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let size = vm.integer_argument(args.get(0), "size", 0..=i32::MAX.into())?;
    let bytes = buffer::zeroed(vm, size as usize)?.object().into();
    fill_part(vm, &[bytes]).and_then(|bytes| answer(vm, bytes, args.get(1)))
}

fn random_int(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    const SPAN: u64 = 1 << 48;
    let (least, end, callback) = match args.get(1) {
        callback if callback.is_undefined() || callback.is_callable() => (0.into(), args.get(0), callback),
        end => (args.get(0), end, args.get(2)),
    };
    let safe = -(MAX_SAFE_INTEGER as i64)..=MAX_SAFE_INTEGER as i64;
    let (start, range) = (vm.integer_argument(least, "min", safe.clone())?, vm.integer_argument(end, "max", safe)?);
    let range = match range - start {
        ..=0 => return Err(vm.out_of_range("max", &format!("greater than the value of \"min\" ({start})"), end)),
        range if range as u64 >= SPAN => {
            return Err(vm.out_of_range("max - min", &format!("<= {}", SPAN - 1), range.into()));
        }
        range => range as u64,
    };
    loop {
        // Numbers past the last whole multiple of the range would favour the small results.
        let number = u64::from_le_bytes(random(vm)?) % SPAN;
        if number < SPAN - SPAN % range {
            return answer(vm, (start + (number % range) as i64).into(), callback);
        }
    }
}

/// <https://www.rfc-editor.org/rfc/rfc9562#section-5.4>. Version 7 starts with the time.
fn random_uuid<const VERSION: u8>(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let mut bytes: [u8; 16] = random(vm)?;
    if VERSION == 7 {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        bytes[..6].copy_from_slice(&now.to_be_bytes()[10..]);
    }
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | VERSION << 4, bytes[8] & 0x3f | 0x80);
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    Ok(vm.string(&[0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-")))
}

fn random_values(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    match View::typed_array(args.get(0)).filter(|view| !view.element_type().is_float()) {
        None => Err(vm.dom_exception("TypeMismatchError", "The data argument must be an integer-type TypedArray")),
        Some(view) if view.bytes().len() > 65536 => {
            Err(vm.dom_exception("QuotaExceededError", "The requested length exceeds 65,536 bytes"))
        }
        Some(_) => fill_part(vm, &[args.get(0)]),
    }
}

fn timing_safe_equal(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut bytes = |index, name| {
        let expected = "an instance of ArrayBuffer, Buffer, TypedArray, or DataView";
        source_bytes(args.get(index)).ok_or_else(|| vm.wrong_type(name, expected, args.get(index)))
    };
    let (ours, theirs) = (bytes(0, "buf1")?, bytes(1, "buf2")?);
    if ours.len() != theirs.len() {
        let message = "Input buffers must have the same byte length";
        return Err(vm.coded(Intrinsic::RangeErrorPrototype, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", message));
    }
    Ok((ours.iter().zip(theirs).fold(0, |bits, (a, b)| std::hint::black_box(bits | (a ^ b))) == 0).into())
}

fn subtle_digest(vm: &mut Vm, args: Args) -> JsResult {
    let name = if args.get(0).is_object() { vm.member(args.get(0), "name")? } else { args.get(0) };
    let expected = "an instance of ArrayBuffer, Buffer, TypedArray, or DataView";
    let bytes = source_bytes(args.get(1)).ok_or_else(|| vm.wrong_type("data", expected, args.get(1)))?;
    let arguments = [name, buffer::new_buffer(vm, bytes)?, Value::NULL];
    let hash = vm.new_callback(hash::hash_once, Value::UNDEFINED);
    vm.call(hash, Value::UNDEFINED, &arguments).and_then(|digest| vm.member(digest, "buffer"))
}

/// The global `crypto`.
pub(crate) fn make_web(vm: &mut Vm) -> JsResult {
    const OTHERS: &str =
        "decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey";
    let digest: NativeFn = |vm, _, args| {
        let (promise, outcome) = (vm.new_promise(), subtle_digest(vm, args));
        vm.complete_promise(promise, outcome);
        Ok(promise.into())
    };
    let subtle = build(vm, |subtle| {
        _ = subtle.export("digest", 2, digest).absent("crypto.subtle.", OTHERS).tag("SubtleCrypto")
    })?;
    build(vm, |crypto| {
        crypto
            .data("subtle", subtle)
            .export("getRandomValues", 1, random_values)
            .export("randomUUID", 0, random_uuid::<4>)
            .tag("Crypto");
    })
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    const OTHERS: &str = "Certificate Cipheriv Decipheriv DiffieHellman ECDH KeyObject Sign Verify X509Certificate \
        argon2 argon2Sync checkPrime checkPrimeSync createCipheriv createDecipheriv createDiffieHellman createECDH \
        createPrivateKey createPublicKey createSecretKey createSign createVerify diffieHellman generateKey \
        generateKeyPair generateKeyPairSync generateKeySync generatePrime generatePrimeSync getCipherInfo \
        getDiffieHellman hkdf hkdfSync pbkdf2 pbkdf2Sync privateDecrypt privateEncrypt publicDecrypt publicEncrypt \
        scrypt scryptSync setFips sign verify";
    let none: NativeFn = |vm, _, _| Ok(vm.new_array(&[]).into());
    let crypto = vm.new_object();
    vm.make_dictionary_for(crypto, 70);
    vm.on(crypto)
        .borrow("crypto/hash", "Hash Hmac createHash createHmac", Attributes::DATA)
        .export("hash", 2, hash::hash_once)
        .export("getHashes", 0, |vm, _, _| Ok(vm.strings(hash::NAMES)))
        .export("getCiphers", 0, none)
        .export("getCurves", 0, none)
        .export("getFips", 0, |_, _, _| Ok(0.into()))
        .export("randomBytes", 2, random_bytes)
        .export("pseudoRandomBytes", 2, random_bytes)
        .export("randomFillSync", 1, |vm, _, args| fill_part(vm, &args))
        .export("randomFill", 2, |vm, _, args| {
            let (callback, arguments) = args.split_last().unwrap_or((&Value::NULL, &[]));
            vm.function_argument(*callback, "callback")?;
            fill_part(vm, arguments).and_then(|target| answer(vm, target, *callback))
        })
        .export("randomInt", 3, random_int)
        .export("randomUUID", 1, random_uuid::<4>)
        .export("randomUUIDv7", 1, random_uuid::<7>)
        .export("timingSafeEqual", 0, timing_safe_equal)
        .borrow("web/crypto", "getRandomValues subtle", Attributes::DATA)
        .later("webcrypto", |vm, _, _| crate::builtin::load(vm, "web/crypto"))
        .later("constants", |vm, _, _| Ok(vm.new_object_of(Kind::Object, None).into()))
        .absent("crypto.", OTHERS);
    Ok(crypto.into())
}
