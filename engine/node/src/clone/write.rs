//! Values to bytes.

use super::*;
use crate::class::Hidden;

/// Within a process, a longer string is not copied.
const SHORT_STRING: usize = 16;

struct Writer<'v> {
    vm: &'v mut Vm,
    bytes: Vec<u8>,
    /// A Map from the objects that have been met to their numbers.
    numbers: Object,
    /// `None` if the bytes may leave the process.
    shared: Option<List>,
}

pub(super) fn write(vm: &mut Vm, value: Value, shared: Option<List>) -> JsResult<(Vec<u8>, Option<List>)> {
    let mut writer = Writer { numbers: vm.new_object_of(Kind::Map, None), vm, bytes: HEADER.into(), shared };
    writer.value(value)?;
    Ok((writer.bytes, writer.shared))
}

impl Writer<'_> {
    /// Seven bits at a time, the lowest first.
    fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn tagged(&mut self, tag: u8, numbers: &[usize]) {
        self.bytes.push(tag);
        numbers.iter().for_each(|&number| self.number(number));
    }

    fn double(&mut self, tag: u8, number: Value) {
        self.bytes.push(tag);
        self.bytes.extend(number.as_number().unwrap_or(f64::NAN).to_le_bytes());
    }

    fn bigint(&mut self, tag: u8, big: thermos_vm::BigInt) {
        self.tagged(tag, &[big.digits().len() * 16 + usize::from(big.is_negative())]);
        self.bytes.extend(big.digits().iter().flat_map(|digit| digit.to_le_bytes()));
    }

    fn text(&mut self, text: Text) {
        let start = self.bytes.len();
        self.tagged(if matches!(text, Text::Latin1(_)) { tag::LATIN1 } else { tag::UTF16 }, &[text.bytes().len()]);
        if matches!(text, Text::Utf16(_)) && self.bytes.len() % 2 == 1 {
            self.bytes.insert(start, tag::PADDING);
        }
        self.bytes.extend_from_slice(text.bytes());
    }

    /// Says whether it could.
    fn share(&mut self, value: Value) -> bool {
        let place = self.shared.as_mut().map(|shared| (shared.push(self.vm, value), shared.len() - 1).1);
        place.map(|place| self.tagged(tag::SHARED, &[place])).is_some()
    }

    fn refuse(&mut self, value: Value) -> Throw {
        let message = format!("{} could not be cloned.", self.vm.describe(value));
        match self.shared {
            Some(_) => self.vm.dom_exception("DataCloneError", &message),
            None => self.vm.throw_error(Intrinsic::ErrorPrototype, &message),
        }
    }

    fn value(&mut self, value: Value) -> JsResult<()> {
        match value {
            Value::UNDEFINED => self.bytes.push(tag::UNDEFINED),
            Value::NULL => self.bytes.push(tag::NULL),
            Value::TRUE => self.bytes.push(tag::TRUE),
            Value::FALSE => self.bytes.push(tag::FALSE),
            _ => match (value.as_int(), value.as_string(), value.as_bigint(), value.as_object()) {
                (Some(integer), ..) => self.tagged(tag::INT, &[(integer << 1 ^ integer >> 31) as u32 as usize]),
                (_, Some(string), ..) if string.len() > SHORT_STRING && self.share(value) => {}
                (_, Some(string), ..) => {
                    let text = self.vm.text(string);
                    self.text(text);
                }
                (_, _, Some(big), _) => self.bigint(tag::BIGINT, big),
                (.., Some(object)) => return self.object(object),
                _ if value.is_number() => self.double(tag::DOUBLE, value),
                _ => return Err(self.refuse(value)),
            },
        }
        Ok(())
    }

    fn object(&mut self, object: Object) -> JsResult<()> {
        let value = Value::from(object);
        if let Some((_, number)) = self.vm.collection_find(self.numbers, value) {
            self.tagged(tag::REFERENCE, &[number]);
            return Ok(());
        }
        if object.kind() == Kind::SharedArrayBuffer && self.share(value) {
            return Ok(());
        }
        self.vm.check_stack()?;
        self.vm.collection_set(self.numbers, value, Value::TRUE)?;
        match object.kind() {
            Kind::Object
                if [Hidden::Url, Hidden::SearchParams].iter().any(|kind| kind.find(self.vm, object).is_some()) =>
            {
                return Err(self.vm.dom_exception("DataCloneError", "Cannot clone object of unsupported type."));
            }
            Kind::Object | Kind::HostExotic | Kind::Arguments | Kind::MappedArguments => {
                self.bytes.push(tag::OBJECT);
                self.properties(object, true).map(|count| self.tagged(tag::OBJECT_END, &[count]))?;
            }
            Kind::Array | Kind::SlowArray => self.array(object)?,
            Kind::Map | Kind::Set => {
                let (entries, is_map) = (entries_of(self.vm, object), object.kind() == Kind::Map);
                let (start, end, step) = if is_map { (tag::MAP, tag::MAP_END, 1) } else { (tag::SET, tag::SET_END, 2) };
                self.bytes.push(start);
                entries.iter().step_by(step).try_for_each(|&item| self.value(item))?;
                self.tagged(end, &[entries.len() / step]);
            }
            Kind::Date => self.double(tag::DATE, object.field(0)),
            Kind::NumberObject => self.double(tag::BOXED_NUMBER, object.field(0)),
            Kind::BooleanObject => {
                self.bytes.push(if object.field(0).is_truthy() { tag::BOXED_TRUE } else { tag::BOXED_FALSE })
            }
            Kind::BigIntObject => {
                object.field(0).as_bigint().into_iter().for_each(|big| self.bigint(tag::BOXED_BIGINT, big))
            }
            Kind::StringObject => {
                self.bytes.push(tag::BOXED_STRING);
                self.value(object.field(0))?;
            }
            Kind::RegExp => self.pattern(object)?,
            Kind::Error => self.error(object)?,
            _ => match (ArrayBuffer::from_value(value).filter(|memory| !memory.is_shared()), View::from_value(value)) {
                (Some(memory), _) => self.memory(memory)?,
                (_, Some(view)) => self.view(view)?,
                _ => return Err(self.refuse(value)),
            },
        }
        Ok(())
    }

    /// Gives how many there were.
    fn properties(&mut self, object: Object, indices: bool) -> JsResult<usize> {
        let mut count = 0;
        for &name in self.vm.keys_of(object, Keys { indices, ..Keys::PLAIN })?.iter() {
            let key = self.vm.to_key(name)?;
            if let Some(property) = self.vm.get_own_property(object, key)? {
                let value = self.vm.property_value(property, object.into())?;
                self.value(if let Key::Index(index) = key { index.into() } else { name })?;
                self.value(value)?;
                count += 1;
            }
        }
        Ok(count)
    }

    fn array(&mut self, array: Object) -> JsResult<()> {
        let length = array.array_length().unwrap_or(0) as usize;
        let is_dense = array.kind() == Kind::Array && !self.vm.dense_elements(array).contains(&Value::EMPTY);
        self.tagged(if is_dense { tag::DENSE } else { tag::SPARSE }, &[length]);
        for index in 0..if is_dense { length } else { 0 } {
            self.vm.get_index(array, index as u64).and_then(|item| self.value(item))?;
        }
        let count = self.properties(array, !is_dense)?;
        self.tagged(if is_dense { tag::DENSE_END } else { tag::SPARSE_END }, &[count, length]);
        Ok(())
    }

    fn pattern(&mut self, pattern: Object) -> JsResult<()> {
        // A copy has the built-in getters, whatever the original's class.
        let class = self.vm.intrinsic(Intrinsic::RegExp);
        let copy = self.vm.construct(class, &[pattern.into()])?;
        let (source, flags) = (self.vm.get(copy, names::SOURCE)?, self.vm.get(copy, names::FLAGS)?);
        self.bytes.push(tag::REGEXP);
        self.value(source)?;
        let bits =
            self.vm.describe(flags).chars().filter_map(|flag| PATTERN_FLAGS.find(flag)).map(|bit| 1 << bit).sum();
        self.number(bits);
        Ok(())
    }

    fn error(&mut self, error: Object) -> JsResult<()> {
        let name = self.vm.get(error, names::NAME).map(|name| self.vm.describe(name))?;
        self.bytes.push(tag::ERROR);
        self.bytes.extend(ERROR_CLASSES.iter().find(|class| class.1 == name).map(|class| class.0));
        for (letter, name) in ERROR_MEMBERS {
            let own =
                self.vm.get_own_property(error, name.into())?.filter(|own| !own.is_accessor()).map(|own| own.value);
            let member = match name {
                names::STACK => Some(self.vm.get(error, name)?).filter(|stack| stack.is_string()),
                names::MESSAGE => own.map(|message| self.vm.to_string(message).map(Value::from)).transpose()?,
                _ => own,
            };
            self.bytes.extend(member.and(Some(letter)));
            member.map_or(Ok(()), |member| self.value(member))?;
        }
        self.bytes.push(b'.');
        Ok(())
    }

    fn memory(&mut self, memory: ArrayBuffer) -> JsResult<()> {
        match memory.max_length() {
            _ if memory.is_detached() => {
                return Err(self
                    .vm
                    .dom_exception("DataCloneError", "An ArrayBuffer is detached and could not be cloned."));
            }
            Some(most) => self.tagged(tag::RESIZABLE, &[memory.length(), most as usize]),
            None => self.tagged(tag::BUFFER, &[memory.length()]),
        }
        self.bytes.extend_from_slice(memory.bytes());
        Ok(())
    }

    fn view(&mut self, view: View) -> JsResult<()> {
        let kind = match view.object().kind() {
            Kind::DataView => DATA_VIEW,
            _ if self.shared.is_none()
                && self.vm.constructor_name(view.object()).is_some_and(|name| name == "Buffer") =>
            {
                NODE_BUFFER
            }
            _ => VIEWS.iter().position(|&element| element == view.element_type()).unwrap_or(0),
        };
        if self.shared.is_none() {
            self.tagged(tag::HOST_VIEW, &[kind, view.bytes().len()]);
            self.bytes.extend_from_slice(view.bytes());
            return Ok(());
        }
        self.tagged(tag::VIEW, &[kind, view.offset(), view.length(), usize::from(view.tracks_length())]);
        self.object(view.buffer().object())
    }
}
