//! Binary data: buffers, typed arrays, DataView and Atomics. Their layout is the VM's.

mod array_buffer;
pub mod atomics;
mod codec;
mod construct;
mod data_view;
mod exotic;
mod typed_array;

use thermos_vm::{ElementType, View};

use crate::support::*;

pub fn build(vm: &mut Vm, intrinsic: Intrinsic) {
    match intrinsic {
        Intrinsic::ArrayBuffer | Intrinsic::ArrayBufferPrototype => array_buffer::build(vm),
        Intrinsic::SharedArrayBuffer | Intrinsic::SharedArrayBufferPrototype => array_buffer::build_shared(vm),
        Intrinsic::DataView | Intrinsic::DataViewPrototype => data_view::build(vm),
        Intrinsic::TypedArray | Intrinsic::TypedArrayPrototype => typed_array::build(vm),
        Intrinsic::Atomics => atomics::build(vm),
        _ => construct::build(vm, ElementType::ALL[(intrinsic as usize - Intrinsic::Int8Array as usize) / 2]),
    }
}

/// The length of a view, which must be neither detached nor out of bounds.
#[inline]
pub fn valid_length(vm: &mut Vm, view: View, args: Args) -> JsResult<usize> {
    view.checked_length().ok_or_else(|| match view.buffer().is_detached() {
        true => detached(vm, args),
        false => type_error_in(vm, "Cannot perform {} on a view that is out of the bounds of its ArrayBuffer", args),
    })
}

#[cold]
fn detached(vm: &mut Vm, args: Args) -> Throw {
    type_error_in(vm, "Cannot perform {} on a detached ArrayBuffer", args)
}
