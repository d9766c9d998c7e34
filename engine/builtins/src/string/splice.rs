//! Builds the result of a replacement: the unmatched parts of a string, with something new for each match.

use std::ops::Range;

use thermos_vm::{JsResult, JsString, List, Object, StringBuilder, Text, Value, Vm};

use super::search::find;

const DOLLAR: Text = Text::Latin1(b"$");
/// A single replacement shares what is around it if that is longer than this, so that it takes no time to copy.
const SHARED_LENGTH: usize = 256;

#[derive(Clone, Copy)]
pub(crate) enum Replacement {
    /// A string with no `$`.
    Plain(JsString),
    Template(JsString),
    Function(Value),
}

impl Replacement {
    #[inline]
    pub(crate) fn new(vm: &mut Vm, value: Value) -> JsResult<Replacement> {
        if value.is_callable() {
            return Ok(Replacement::Function(value));
        }
        let string = vm.to_string(value)?;
        let is_plain = find(vm.text(string), DOLLAR, 0).is_none();
        Ok(if is_plain { Replacement::Plain(string) } else { Replacement::Template(string) })
    }
}

pub(crate) struct Splicer {
    subject: JsString,
    /// The result is the subject up to the first match, then `middle`, then the subject from `done` on.
    first_match: Option<usize>,
    middle: StringBuilder,
    done: usize,
}

impl Splicer {
    #[inline]
    pub(crate) fn new(subject: JsString) -> Splicer {
        Splicer { subject, first_match: None, middle: StringBuilder::default(), done: 0 }
    }

    /// Passes over a match, which starts no earlier than the last one ended.
    #[inline]
    fn pass(&mut self, vm: &mut Vm, range: Range<usize>) {
        if self.first_match.is_none() {
            let shared = if range.start > SHARED_LENGTH { range.start } else { 0 };
            self.middle = StringBuilder::with_capacity((self.subject.len() - shared).min(SHARED_LENGTH) + 32);
            (self.first_match, self.done) = (Some(shared), shared);
        }
        self.middle.push_text(vm.text(self.subject).slice(self.done..range.start));
        self.done = range.end;
    }

    #[inline]
    pub(crate) fn replace_plainly(&mut self, vm: &mut Vm, range: Range<usize>, string: JsString) {
        self.pass(vm, range);
        self.middle.push_text(vm.text(string));
    }

    /// Replaces a match, given a string or undefined for each of its groups, which this may add to.
    pub(crate) fn replace(
        &mut self,
        vm: &mut Vm,
        range: Range<usize>,
        replacement: Replacement,
        groups: &mut List,
        named: Value,
    ) -> JsResult<()> {
        if range.start < self.done {
            // Only a custom `exec` goes backwards. Its replacement is worked out, and dropped.
            return Splicer::new(self.subject).replace(vm, range, replacement, groups, named);
        }
        match replacement {
            Replacement::Function(function) => {
                groups.push(vm, range.start);
                groups.push(vm, self.subject);
                if !named.is_undefined() {
                    groups.push(vm, named);
                }
                let result = vm.call(function, Value::UNDEFINED, groups)?;
                let result = vm.to_string(result)?;
                self.replace_plainly(vm, range, result);
                Ok(())
            }
            Replacement::Plain(template) | Replacement::Template(template) => {
                let named = if named.is_undefined() { None } else { Some(vm.to_object(named)?) };
                let group = |vm: &mut Vm, group: usize| Some(vm.text(groups[group].as_string()?));
                self.substitute(vm, range, template, groups.len(), group, named)
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-getsubstitution>. `count` includes group 0.
    pub(crate) fn substitute<'a>(
        &mut self,
        vm: &mut Vm,
        range: Range<usize>,
        template: JsString,
        count: usize,
        group: impl Fn(&mut Vm, usize) -> Option<Text<'a>>,
        named: Option<Object>,
    ) -> JsResult<()> {
        self.pass(vm, range.clone());
        let (template, subject, mut copied) = (vm.text(template), vm.text(self.subject), 0);
        let character = |at: usize| template.get(at).and_then(|unit| char::from_u32(unit.into()));
        let digit = |at: usize| character(at)?.to_digit(10).map(|digit| digit as usize);
        // Once there is no `>`, no later `$<` has one.
        let mut named = named;
        while let Some(at) = find(template, DOLLAR, copied) {
            self.middle.push_text(template.slice(copied..at));
            let number = match (digit(at + 1), digit(at + 2)) {
                (Some(tens), Some(ones)) if tens * 10 + ones < count => Some((tens * 10 + ones, 3)),
                (first, _) => first.map(|first| (first, 2)),
            };
            let (text, length) = match (character(at + 1), number, named) {
                (Some('$'), ..) => (Some(DOLLAR), 2),
                (Some('&'), ..) => (group(vm, 0), 2),
                (Some('`'), ..) => (Some(subject.slice(0..range.start)), 2),
                (Some('\''), ..) => (Some(subject.slice(range.end.min(subject.len())..subject.len())), 2),
                (_, Some((number, length)), _) if (1..count).contains(&number) => (group(vm, number), length),
                (Some('<'), _, Some(object)) => match find(template, Text::Latin1(b">"), at) {
                    Some(end) => (named_group(vm, object, template.slice(at + 2..end))?, end + 1 - at),
                    None => {
                        named = None;
                        (Some(DOLLAR), 1)
                    }
                },
                _ => (Some(DOLLAR), 1),
            };
            text.into_iter().for_each(|text| self.middle.push_text(text));
            copied = at + length;
        }
        self.middle.push_text(template.slice(copied..template.len()));
        Ok(())
    }

    #[inline]
    pub(crate) fn finish(&mut self, vm: &mut Vm) -> JsResult {
        let Some(first_match) = self.first_match else { return Ok(self.subject.into()) };
        let mut rest = self.done.min(self.subject.len())..self.subject.len();
        if rest.len() <= SHARED_LENGTH {
            self.middle.push_text(vm.text(self.subject).slice(std::mem::take(&mut rest)));
        }
        let middle = self.middle.finish(vm)?;
        if first_match == 0 && rest.is_empty() {
            return Ok(middle.into());
        }
        let (before, after) = (vm.substring(self.subject, 0..first_match), vm.substring(self.subject, rest));
        let front = vm.concat(before, middle)?;
        Ok(vm.concat(front, after)?.into())
    }
}

fn named_group<'a>(vm: &mut Vm, groups: Object, name: Text) -> JsResult<Option<Text<'a>>> {
    let key = vm.text_key(name);
    let value = vm.get(groups, key)?;
    if value.is_undefined() {
        return Ok(None);
    }
    let string = vm.to_string(value)?;
    Ok(Some(vm.text(string)))
}
