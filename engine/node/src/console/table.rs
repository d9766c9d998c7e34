//! `console.table`

use crate::inspect::text::width;
use crate::inspect::{self, Options};
use crate::support::*;

/// A heading, and the cells below it. It may end before the table does.
type Column = (String, Vec<String>);

fn cell(vm: &mut Vm, value: Value, options: Options) -> JsResult<String> {
    let is_large = match value.as_object().filter(|object| !object.kind().is_array()) {
        Some(object) => vm.keys_of(object, Keys::PLAIN)?.len() > 2,
        None => false,
    };
    let depth = if is_large { -1.0 } else { 0.0 };
    inspect::show(vm, value, Options { depth, max_items: 3, break_length: f64::INFINITY, ..options })
}

fn collection_columns(vm: &mut Vm, collection: Object, options: Options) -> JsResult<Vec<Column>> {
    let mut columns = ["(iteration index)", "Key", "Values"].map(|heading| (heading.to_owned(), Vec::new())).to_vec();
    let is_map = collection.kind() == Kind::Map;
    for (index, &entry) in vm.iterable_to_list(collection.into())?.iter().enumerate() {
        let values = if is_map { vm.list_from_array_like(entry)? } else { List::from_slice(vm, &[entry]) };
        for (column, &value) in columns.iter_mut().skip(1).rev().zip(values.iter().rev()) {
            column.1.push(cell(vm, value, options)?);
        }
        columns[0].1.push(cell(vm, index.into(), options)?);
    }
    columns.retain(|column| is_map || column.0 != "Key");
    Ok(columns)
}

fn record_columns(vm: &mut Vm, data: Object, wanted: Option<List>, options: Options) -> JsResult<Vec<Column>> {
    // The columns by their keys, which an object keeps in the order that they are shown in.
    let (numbers, mut columns) = (vm.new_object_of(Kind::Object, None), Vec::<Vec<String>>::new());
    let (mut indices, mut primitives) = (Vec::new(), Vec::new());
    for (row, &index) in vm.keys_of(data, Keys::PLAIN)?.iter().enumerate() {
        let key = vm.to_key(index)?;
        let item = vm.get(data, key)?;
        indices.push(vm.key_text(key));
        let keys = match (&wanted, item.as_object()) {
            (Some(wanted), _) => List::from_slice(vm, wanted),
            (None, Some(item)) => vm.keys_of(item, Keys::PLAIN)?,
            (None, None) => {
                primitives.resize(row, String::new());
                primitives.push(cell(vm, item, options)?);
                continue;
            }
        };
        for &key in keys.iter() {
            let key = vm.to_key(key)?;
            let number = vm.get(numbers, key)?.as_int().map_or(columns.len(), |number| number as usize);
            vm.set(numbers, key, number)?;
            columns.resize(columns.len().max(number + 1), Vec::new());
            if let Some(item) = item.as_object()
                && vm.has_own_property(item, key)?
            {
                let value = vm.get(item, key)?;
                columns[number].resize(row, String::new());
                columns[number].push(cell(vm, value, options)?);
            }
        }
    }
    let mut all = vec![("(index)".to_owned(), indices)];
    for &key in vm.own_keys(numbers)?.iter() {
        let key = vm.to_key(key)?;
        let number = vm.get(numbers, key)?.as_int().unwrap_or(0);
        all.push((vm.key_text(key), std::mem::take(&mut columns[number as usize])));
    }
    all.extend((!primitives.is_empty()).then(|| ("Values".to_owned(), primitives)));
    Ok(all)
}

pub(super) fn draw(vm: &mut Vm, data: Object, wanted: Value, options: Options) -> JsResult<String> {
    if !wanted.is_undefined() && !vm.is_array(wanted)? {
        return Err(vm.wrong_type("properties", "an instance of Array", wanted));
    }
    let wanted = wanted.is_object().then(|| vm.list_from_array_like(wanted)).transpose()?;
    let columns = match data.kind() {
        Kind::Map | Kind::Set => collection_columns(vm, data, options)?,
        _ => record_columns(vm, data, wanted, options)?,
    };
    let widest = |(heading, cells): &Column| cells.iter().chain([heading]).map(|cell| width(cell)).max().unwrap_or(0);
    let widths: Vec<usize> = columns.iter().map(widest).collect();
    let rule = |left: &str, middle: &str, right: &str| {
        [left, &widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle), right].concat()
    };
    let line = |row: Option<usize>| {
        let padded = columns.iter().zip(&widths).map(|((heading, cells), room)| {
            let cell = row.map_or(Some(heading), |row| cells.get(row)).map_or("", String::as_str);
            format!("│ {cell}{} ", " ".repeat(room - width(cell)))
        });
        padded.chain(["│\n".into()]).collect::<String>()
    };
    let body: String = (0..columns[0].1.len()).map(Some).map(line).collect();
    Ok([rule("┌", "┬", "┐\n"), line(None), rule("├", "┼", "┤\n"), body, rule("└", "┴", "┘")].concat())
}
