//! What only the engine knows of a value, and its realms and scripts.

use oxc_span::GetSpan;
use thermos_vm::{Activation, Goal, Origin, RealmId};

use crate::inspect;
use crate::support::*;
use crate::util::equal::{Mode, are_equal};

/// `compile(text, name, realm)` gives a function that runs the script. The realm comes from `newRealm`.
fn compile(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (text, name) = (vm.string_argument(args.get(0), "code")?, vm.to_rust_string(args.get(1))?);
    let realm = RealmId(vm.to_uint32(args.get(2))? as u16);
    vm.in_realm(realm, |vm| {
        let source = vm.load_source(&name, Origin::Generated(None), text, Goal::Script)?;
        let script = vm.top_level(&source, Value::UNDEFINED);
        vm.new_bound_function(script, vm.global().into(), &[]).map(Value::from)
    })
}

/// `callText(function)` gives the source of the running call to that function, if it is on one line.
fn call_text(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    const MAX_LENGTH: usize = 500;
    let frames = vm.stack_frames(1, args.get(0).as_callable());
    let Some(Activation::Script { function, position }) = frames.first().map(|frame| frame.activation) else {
        return DONE;
    };
    let (source, position) = (vm.source_of(function).clone(), position as usize);
    let text = vm.source_text(&source);
    let Some((before, after)) = text.split_at_checked(position) else { return DONE };
    // The position is that of the last name in `assert.ok(...)`.
    let start = before.trim_end_matches(|it: char| it.is_alphanumeric() || "._$".contains(it)).len();
    let line = after[..after.floor_char_boundary(MAX_LENGTH)].lines().next().unwrap_or_default();
    let is_call = |call: &&str| {
        let allocator = oxc_allocator::Allocator::default();
        let parsed = oxc_parser::Parser::new(&allocator, call, oxc_span::SourceType::mjs()).parse_expression();
        parsed.is_ok_and(|expression| expression.span().end as usize == call.len())
    };
    let call = line.match_indices(')').map(|(end, _)| &text[start..=position + end]).find(is_call);
    Ok(call.map_or(Value::UNDEFINED, |call| vm.string(call)))
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export(
                "areLooselyEqual",
                2,
                |vm, _, args| Ok(are_equal(vm, args.get(0), args.get(1), Mode::Loose)?.into()),
            )
            .export("width", 1, |vm, _, args| Ok(inspect::text::width(&vm.to_rust_string(args.get(0))?).into()))
            .export("colorDepth", 1, |vm, _, args| {
                let variable = |name: &str| {
                    let value = vm.member(args.get(0), name).map_err(|pending| vm.catch(pending));
                    value.ok().filter(|value| !value.is_undefined()).map(|value| vm.describe(value))
                };
                Ok(inspect::colors::depth(variable).into())
            })
            .export("callText", 1, call_text)
            .export("absent", 2, |vm, _, args| {
                let (owner, names) = (vm.to_rust_string(args.get(0))?, vm.to_rust_string(args.get(1))?);
                build(vm, |members| _ = members.absent(&owner, &names))
            })
            .export("heapUsage", 0, |vm, _, _| {
                let ((used, total), limit) = (vm.heap.usage(), vm.heap.limit());
                Ok(vm.new_array(&[used.into(), total.into(), limit.into()]).into())
            })
            .export("newRealm", 0, |vm, _, _| {
                let realm = vm.new_realm();
                let global = vm.in_realm(realm, |vm| vm.global());
                Ok(vm.new_array(&[i32::from(realm.0).into(), global.into()]).into())
            })
            .export("compile", 3, compile)
            .export("ifLoaded", 1, |vm, _, args| {
                let name = vm.to_rust_string(args.get(0))?;
                Ok(crate::builtin::loaded(vm, &name).unwrap_or(Value::UNDEFINED))
            });
    })
}
