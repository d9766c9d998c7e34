//! Bytes to values. The bytes may be anything, and what they claim is checked against what they have.

use super::*;
use crate::encoding::Encoding;

struct Reader<'a> {
    vm: &'a mut Vm,
    rest: &'a [u8],
    /// The objects that have been met.
    objects: List,
    shared: &'a [Value],
}

pub(super) fn read(vm: &mut Vm, bytes: &[u8], shared: &[Value]) -> JsResult {
    match bytes {
        [0xff, 13..=15, rest @ ..] => Reader { vm, rest, objects: List::default(), shared }.value(),
        _ => Err(vm.throw_error(
            Intrinsic::ErrorPrototype,
            "Unable to deserialize cloned data due to invalid or unsupported version.",
        )),
    }
}

impl<'a> Reader<'a> {
    fn require<T>(&mut self, found: Option<T>) -> JsResult<T> {
        found.ok_or_else(|| self.vm.throw_error(Intrinsic::ErrorPrototype, "Unable to deserialize cloned data."))
    }

    fn take(&mut self, count: usize) -> JsResult<&'a [u8]> {
        let taken = self.rest.split_off(..count);
        self.require(taken)
    }

    fn byte(&mut self) -> JsResult<u8> {
        Ok(self.take(1)?[0])
    }

    /// Takes the tag if it comes next.
    fn is_at(&mut self, tag: u8) -> bool {
        self.rest.strip_prefix(&[tag]).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> JsResult<usize> {
        let mut number = 0;
        for shift in (0..35).step_by(7) {
            let byte = self.byte()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        self.require(None)
    }

    fn counted(&mut self) -> JsResult<&'a [u8]> {
        self.number().and_then(|count| self.take(count))
    }

    fn double(&mut self) -> JsResult {
        Ok(f64::from_le_bytes(self.take(8)?.try_into().unwrap_or_default()).into())
    }

    fn bigint(&mut self) -> JsResult {
        let bits = self.number()?;
        let digits: String = self.take(bits / 2)?.iter().rev().map(|byte| format!("{byte:02x}")).collect();
        let magnitude = self.require(thermos_vm::bigint::parse_bigint(&format!("0x0{digits}")))?;
        Ok(self.vm.new_bigint(&if bits % 2 == 1 { -magnitude } else { magnitude }).into())
    }

    fn string(&mut self) -> JsResult {
        let value = self.value()?;
        self.require(value.is_string().then_some(value))
    }

    fn value(&mut self) -> JsResult {
        while self.is_at(tag::PADDING) {}
        Ok(match self.byte()? {
            tag::UNDEFINED => Value::UNDEFINED,
            tag::NULL => Value::NULL,
            tag::TRUE => Value::TRUE,
            tag::FALSE => Value::FALSE,
            tag::INT => self.number().map(|bits| (bits as u32 >> 1) as i32 ^ -(bits as i32 & 1))?.into(),
            tag::UNSIGNED => self.number()?.into(),
            tag::DOUBLE => self.double()?,
            tag::BIGINT => self.bigint()?,
            tag::LATIN1 => self.counted().and_then(|bytes| Encoding::Latin1.decode(self.vm, bytes))?,
            tag::UTF16 => self.counted().and_then(|bytes| Encoding::Utf16.decode(self.vm, bytes))?,
            tag::UTF8 => self.counted().and_then(|bytes| Encoding::Utf8.decode(self.vm, bytes))?,
            tag::SHARED => self.number().and_then(|place| self.require(self.shared.get(place).copied()))?,
            tag::REFERENCE => self
                .number()
                .and_then(|number| self.require(self.objects.get(number).copied().filter(|it| it.is_object())))?,
            tag => {
                self.vm.check_stack()?;
                let number = self.objects.len();
                self.objects.push(self.vm, Value::UNDEFINED);
                let object = self.shell(tag)?;
                self.objects.set(self.vm, number, object);
                self.fill(tag, object).and(Ok(object.into()))?
            }
        })
    }

    fn construct(&mut self, class: Intrinsic, arguments: &[Value]) -> JsResult<Object> {
        let class = self.vm.intrinsic(class);
        self.vm.construct(class, arguments)
    }

    /// An object without the values in it, which may refer to it.
    fn shell(&mut self, tag: u8) -> JsResult<Object> {
        match tag {
            tag::OBJECT => Ok(self.vm.new_object()),
            tag::DENSE | tag::SPARSE => Ok(self.vm.new_array(&[])),
            tag::MAP => self.construct(Intrinsic::Map, &[]),
            tag::SET => self.construct(Intrinsic::Set, &[]),
            tag::DATE => self.double().and_then(|time| self.construct(Intrinsic::Date, &[time])),
            tag::BOXED_TRUE | tag::BOXED_FALSE => self.vm.to_object((tag == tag::BOXED_TRUE).into()),
            tag::BOXED_NUMBER => self.double().and_then(|number| self.vm.to_object(number)),
            tag::BOXED_BIGINT => self.bigint().and_then(|big| self.vm.to_object(big)),
            tag::BOXED_STRING => self.string().and_then(|string| self.vm.to_object(string)),
            tag::REGEXP => {
                let (source, bits) = (self.string()?, self.number()?);
                let flags: String =
                    PATTERN_FLAGS.char_indices().filter(|(bit, _)| bits >> bit & 1 == 1).map(|it| it.1).collect();
                let flags = self.vm.string(&flags);
                self.construct(Intrinsic::RegExp, &[source, flags])
            }
            tag::ERROR => {
                let class = ERROR_CLASSES.into_iter().find(|class| self.is_at(class.0));
                let prototype = self.vm.intrinsic(class.map_or(Intrinsic::ErrorPrototype, |class| class.2));
                let error = self.vm.new_object_of(Kind::Error, Some(prototype));
                self.vm.put(error, names::STACK, Value::UNDEFINED, Attributes::METHOD);
                Ok(error)
            }
            tag::BUFFER | tag::RESIZABLE => {
                let length = self.number()?;
                let most = (tag == tag::RESIZABLE).then(|| self.number()).transpose()?;
                self.take(length)
                    .and_then(|bytes| self.memory(bytes, most.map(|most| most.max(length))))
                    .map(ArrayBuffer::object)
            }
            tag::HOST_VIEW => {
                let (kind, bytes) = (self.number()?, self.counted()?);
                let (element, memory) = (self.require(VIEWS.get(kind))?, self.memory(bytes, None)?);
                self.view(kind, memory, 0, Some(bytes.len() / element.size()))
            }
            tag::VIEW => {
                let (kind, offset, length, tracks) = (self.number()?, self.number()?, self.number()?, self.number()?);
                let memory = self.value().and_then(|memory| self.require(ArrayBuffer::from_value(memory)))?;
                self.view(kind, memory, offset, (tracks == 0).then_some(length))
            }
            _ => self.require(None),
        }
    }

    fn memory(&mut self, bytes: &[u8], most: Option<usize>) -> JsResult<ArrayBuffer> {
        let prototype = self.vm.intrinsic(Intrinsic::ArrayBufferPrototype);
        let memory =
            self.vm.new_buffer_of(Kind::ArrayBuffer, prototype, bytes.len() as u64, most.map(|most| most as u64))?;
        memory.write(0, bytes);
        Ok(memory)
    }

    fn view(&mut self, kind: usize, memory: ArrayBuffer, offset: usize, length: Option<usize>) -> JsResult<Object> {
        let fits = |element: &ElementType| {
            offset.is_multiple_of(element.size()) && offset + length.unwrap_or(0) * element.size() <= memory.length()
        };
        let element = self.require(VIEWS.get(kind).copied().filter(fits))?;
        let class = match kind {
            DATA_VIEW => (Kind::DataView, self.vm.intrinsic(Intrinsic::DataViewPrototype)),
            NODE_BUFFER => (Kind::TypedArray, crate::buffer::class_and_prototype(self.vm)[1]),
            _ => (Kind::TypedArray, self.vm.intrinsic(element.prototype())),
        };
        Ok(self.vm.new_view(class, element, memory, offset, length).object())
    }

    fn properties(&mut self, object: Object, end: u8) -> JsResult<()> {
        while !self.is_at(end) {
            let (key, value) = (self.value()?, self.value()?);
            let key = self
                .require((key.is_string() || key.is_number()).then_some(key))
                .and_then(|key| self.vm.to_key(key))?;
            self.vm.create_data_property(object, key, value)?;
        }
        self.number().map(drop)
    }

    fn fill(&mut self, tag: u8, object: Object) -> JsResult<()> {
        match tag {
            tag::OBJECT => self.properties(object, tag::OBJECT_END)?,
            tag::DENSE | tag::SPARSE => {
                let length = self.number().and_then(|length| self.require(u32::try_from(length).ok()))?;
                for index in 0..if tag == tag::DENSE { length } else { 0 } {
                    if !self.is_at(tag::HOLE) {
                        self.value().and_then(|item| self.vm.create_data_property(object, Key::Index(index), item))?;
                    }
                }
                self.properties(object, if tag == tag::DENSE { tag::DENSE_END } else { tag::SPARSE_END })?;
                self.vm.set_array_length(object, length);
                self.number()?;
            }
            tag::MAP | tag::SET => {
                while !self.is_at(if tag == tag::MAP { tag::MAP_END } else { tag::SET_END }) {
                    let key = self.value()?;
                    let value = if tag == tag::MAP { self.value()? } else { key };
                    self.vm.collection_set(object, key, value)?;
                }
                self.number()?;
            }
            tag::ERROR => {
                while !self.is_at(b'.') {
                    let member = ERROR_MEMBERS.into_iter().find(|member| self.is_at(member.0));
                    let (name, value) = (self.require(member)?.1, self.value()?);
                    self.vm.put(object, name, value, Attributes::METHOD);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
