//! The methods of Annex B that wrap a string in an HTML element.

use thermos_vm::{Args, Builder, JsResult, StringBuilder, Value, Vm};

use super::this_string;

/// Each method's name, its tag, and its attribute if it has one.
const METHODS: &str = "anchor,a,name big,big, blink,blink, bold,b, fixed,tt, fontcolor,font,color fontsize,font,size \
                       italics,i, link,a,href small,small, strike,strike, sub,sub, sup,sup,";

fn methods() -> impl Iterator<Item = [&'static str; 3]> {
    METHODS.split(' ').map(|method| {
        let mut parts = method.split(',');
        [(); 3].map(|()| parts.next().unwrap_or_default())
    })
}

pub(super) fn install(prototype: &mut Builder) {
    for [name, _, attribute] in methods() {
        prototype.method(name, u8::from(!attribute.is_empty()), create_html);
    }
}

/// <https://tc39.es/ecma262/#sec-createhtml>
fn create_html(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, name) = (this_string(vm, this, args)?, vm.to_rust_string(vm.native_name(args.callee()))?);
    let [_, tag, attribute] = methods().find(|method| method[0] == name).expect("it was installed from the table");
    let mut out = StringBuilder::default();
    out.push_str(&format!("<{tag}"));
    if !attribute.is_empty() {
        let value = vm.to_string(args.get(0))?;
        out.push_str(&format!(" {attribute}=\""));
        for unit in vm.text(value).units() {
            if unit == b'"'.into() { out.push_str("&quot;") } else { out.push(unit) }
        }
        out.push_str("\"");
    }
    out.push_str(">");
    out.push_text(vm.text(string));
    out.push_str(&format!("</{tag}>"));
    Ok(out.finish(vm)?.into())
}
