//! Formatted text, in the pieces that `formatToParts` gives.

use crate::support::*;

/// Each piece has its type and its text.
#[derive(Default)]
pub(super) struct Parts(Vec<(&'static str, String)>);

impl Parts {
    pub fn push(&mut self, kind: &'static str, text: impl Into<String>) {
        self.0.push((kind, text.into()));
    }

    /// Adds the piece, if there is one. `separator` comes between it and any earlier ones.
    pub fn join(&mut self, separator: &str, kind: &'static str, text: Option<String>) {
        self.append(separator, Parts(Vec::from_iter(text.map(|text| (kind, text)))));
    }

    pub fn append(&mut self, separator: &str, later: Parts) {
        if !self.0.is_empty() && !later.0.is_empty() {
            self.push("literal", separator);
        }
        self.0.extend(later.0);
    }

    pub fn into_text(self, vm: &mut Vm) -> Value {
        vm.new_string(&self.0.into_iter().map(|part| part.1).collect::<String>()).into()
    }

    pub fn into_array(self, vm: &mut Vm) -> Value {
        let array = vm.new_array_with_room(self.0.len());
        for (kind, text) in self.0 {
            let part = vm.new_object();
            put_text(vm, part, "type", kind);
            put_text(vm, part, "value", &text);
            vm.push_element(array, part.into());
        }
        array.into()
    }
}

pub(super) fn put_text(vm: &mut Vm, object: Object, name: &str, text: &str) {
    let text = vm.new_string(text);
    vm.on(object).property(name, text, Attributes::DATA);
}
