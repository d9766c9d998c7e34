//! `%DebugPrint`, which shows how a value is stored.

use thermos_vm::{Location, ShapeFlags};

use crate::support::*;

const SHOWN_ELEMENTS: usize = 16;

pub(crate) fn debug_print(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let value = args.get(0);
    let mut lines = vec![format!("{}: bits {:#018x}", vm.describe(value), value.bits())];
    if let Some(object) = value.as_object() {
        let (slots, shape) = (vm.named_slots(object), *vm.shapes.get(object.shape()));
        let (number, root) = (object.shape().number(), shape.root());
        lines.push(format!("  shape {number}: {:?}, room for {} inline", root.kind, root.inline_capacity));
        for (position, (name, slot)) in slots.into_iter().enumerate() {
            let place = match shape.location(position) {
                _ if shape.flags().contains(ShapeFlags::DICTIONARY) => "dictionary".into(),
                Location::Inline(offset) => format!("inline +{offset}"),
                Location::Outline(offset) => format!("outline +{offset}"),
            };
            let is_plain = !slot.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY);
            let shown = if is_plain { vm.describe(slot.value()) } else { "(computed)".into() };
            lines.push(format!("  slot {position} ({place}): {} = {shown}", vm.atom_text(name)));
        }
        let elements = vm.dense_elements(object);
        let (count, first) = (elements.len(), elements[..elements.len().min(SHOWN_ELEMENTS)].to_vec());
        let shown: Vec<String> =
            first.into_iter().map(|element| element.present().map_or("(hole)".into(), |it| vm.describe(it))).collect();
        lines.push(format!("  elements: {count} dense [{}]", shown.join(", ")));
    }
    _ = crate::fs::write_all(1, (lines.join("\n") + "\n").as_bytes());
    Ok(value)
}
