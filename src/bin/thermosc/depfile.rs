//! The list of a build's inputs, in the syntax that Make and Ninja share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

fn cannot_name(name: &str, sign: char) -> String {
    format!("a depfile cannot name {name:?}, since Make reads {sign:?} as syntax; rename it, or leave out --depfile")
}

fn escape(path: &Path) -> Result<String, String> {
    let name = path.to_string_lossy();
    match name.chars().find(|&sign| sign.is_control() || ";|\\".contains(sign)) {
        Some(sign) => Err(cannot_name(&name, sign)),
        None => Ok(name.replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:").replace('$', "$$")),
    }
}

pub fn text(output: &Path, inputs: &BTreeSet<PathBuf>) -> Result<String, String> {
    let (output, inputs) = (escape(output)?, inputs.iter().map(|input| escape(input)).collect::<Result<Vec<_>, _>>()?);
    // In a target or in the first input, `=` would make the line an assignment.
    let (with_sign, plain): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|input| input.contains('='));
    if let Some(name) =
        [&output].into_iter().chain(plain.iter().chain(&with_sign).take(1)).find(|name| name.contains('='))
    {
        return Err(cannot_name(name, '='));
    }
    let list: String = plain.iter().chain(&with_sign).map(|input| format!(" \\\n  {input}")).collect();
    // With an empty rule, an input that has been deleted causes a build and not an error.
    let rules: String = plain.iter().map(|input| format!("\n{input}:\n")).collect();
    Ok(format!("{output}:{list}\n{rules}"))
}
