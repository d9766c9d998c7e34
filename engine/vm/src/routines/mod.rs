//! The operations behind `Op::Runtime`. [`Routine`] says what each takes and gives.

mod bindings;
mod classes;
mod copying;
pub mod for_in;
mod objects;
mod shape_memos;

pub(crate) use shape_memos::ShapeMemos;
use thermos_bytecode::Routine;
use thermos_bytecode::wire::Wire;
use thermos_heap::{Closure, Object, Storage, SymbolKind, Value};

use crate::async_generator::current_request;
use crate::interpreter::FIRST_SLOT;
use crate::{Attributes, Coroutine, Intrinsic, JsResult, Resources, Vm};

/// The arguments of a routine. The front end passes each as the type that the routine reads it as.
#[derive(Clone, Copy)]
struct Operands<'a>(&'a [Value]);

const WRONG_TYPE: &str = "the front end passes what the routine takes";

impl Operands<'_> {
    fn object(self, index: usize) -> Object {
        self.0[index].as_object().expect(WRONG_TYPE)
    }

    fn closure(self, index: usize) -> Closure {
        self.0[index].as_callable().expect(WRONG_TYPE)
    }

    fn storage(self, index: usize) -> Storage {
        Storage::from_value(self.0[index]).expect(WRONG_TYPE)
    }

    fn count(self, index: usize) -> usize {
        self.0[index].as_int().expect(WRONG_TYPE) as usize
    }

    fn bytes<'t>(self, vm: &mut Vm, index: usize) -> &'t [u8] {
        vm.text(self.0[index].as_string().expect(WRONG_TYPE)).bytes()
    }

    fn table<T: Wire>(self, vm: &mut Vm, index: usize) -> T {
        T::read(&mut self.bytes(vm, index)).expect(WRONG_TYPE)
    }
}

/// Runs a routine that has no result.
macro_rules! nothing {
    ($effect:expr) => {{
        $effect;
        Value::UNDEFINED
    }};
}

impl Vm {
    /// Neither the result nor an argument is empty, unless the routine says so.
    pub(crate) fn run_routine(&mut self, routine: Routine, values: &[Value]) -> JsResult {
        use Routine as R;
        let given = Operands(values);
        Ok(match routine {
            R::ToPropertyKey => self.primitive_key(values[0])?,
            R::ToKeyOf if values[0].is_nullish() => values[1],
            R::ToKeyOf => self.primitive_key(values[1])?,
            R::ToObject => self.to_object(values[0])?.into(),
            R::BigIntLiteral => self.bigint_literal(values[0].as_string().expect(WRONG_TYPE)).into(),
            R::TemplateObject => {
                let strings = given.table(self, 0);
                self.template_object(&strings)?.into()
            }
            R::NewTypeError => self.error_from(Intrinsic::TypeErrorPrototype, values[0])?,
            R::NewReferenceError => self.error_from(Intrinsic::ReferenceErrorPrototype, values[0])?,
            R::NewRangeError => self.error_from(Intrinsic::RangeErrorPrototype, values[0])?,
            R::NewConstructorError => self.constructor_error(values[0]),

            R::NewArrayWithRoom => self.new_array_with_room(given.count(0)).into(),
            R::ElementOrHole => {
                let (object, key) = (given.object(0), self.to_key(values[1])?);
                if self.has_property(object, key)? { self.get(object, key)? } else { Value::EMPTY }
            }
            R::ArrayAppend => nothing!(self.append(given.object(0), &values[1..])),
            R::ArraySpread => nothing!(self.spread_into(given.object(0), values[1])?),
            R::CallSpread if !values[0].is_callable() => return Err(self.bad_callee(values[0], "is not a function")),
            R::ConstructSpread if !values[0].is_constructor() => {
                return Err(self.bad_callee(values[0], "is not a constructor"));
            }
            R::CallSpread => self.call(values[0], values[1], self.elements_of(given.object(2)))?,
            R::ConstructSpread => self.construct_as(values[0], self.elements_of(given.object(2)), values[1])?.into(),
            R::CopyProperties => nothing!(self.copy_data_properties(given.object(0), values[1], &[])?),
            R::RestProperties => self.rest_properties(values[0], given.object(1))?.into(),
            R::NewDestructuringError => self.destructuring_error(values[0], values[1]),
            R::SetLiteralPrototype if values[1].is_object() || values[1].is_null() => {
                nothing!(self.ordinary_set_prototype_of(given.object(0), values[1].as_object()))
            }
            R::SetLiteralPrototype => Value::UNDEFINED,
            R::Delete | R::DeleteStrict => {
                let (object, key) = (self.to_object(values[0])?, self.to_key(values[1])?);
                match routine {
                    R::Delete => self.delete(object, key)?.into(),
                    _ => self.delete_or_throw(object, key).map(|()| Value::TRUE)?,
                }
            }
            R::ForInOpen => self.for_in_open(values[0])?.into(),
            R::ForInNext => self.for_in_next(given.storage(0))?,

            R::SetFunctionName => nothing!(self.set_function_name(given.object(0), values[1], values[2])?),
            R::DefineClass => self.define_constructor(given.object(0), values[1].present())?.into(),
            R::DefineMethod => nothing!(self.define_method(given.object(0), values[1], values[2])?),
            R::DefineGetter | R::DefineSetter | R::DefineLiteralGetter | R::DefineLiteralSetter => {
                let is_getter = matches!(routine, R::DefineGetter | R::DefineLiteralGetter);
                let enumerable = matches!(routine, R::DefineLiteralGetter | R::DefineLiteralSetter);
                nothing!(self.define_accessor(given.object(0), values[1], values[2], is_getter, enumerable)?)
            }
            R::NewPrivateName => self.new_symbol(SymbolKind::Private, values[0].as_string()).into(),
            R::HasPrivate => self.has_private(values[0], values[1])?.into(),
            R::PrototypeOf => given.object(0).prototype(&self.heap).into(),
            R::GetSuper => self.get_super(values[0], values[1], values[2])?,
            R::SetSuper => {
                nothing!(self.set_super(values[0], values[1], values[2], values[3], values[4].is_truthy())?)
            }

            R::FillScope => {
                let slots = (FIRST_SLOT + given.count(1)..).take(given.count(2));
                nothing!(slots.for_each(|slot| given.storage(0).set(&self.heap, slot, Value::UNDEFINED)))
            }
            R::MapArguments => self.map_arguments(given.object(0), given.storage(1), given.count(2)).into(),
            R::RestOfArguments => {
                self.new_array(self.elements_of(given.object(0)).get(given.count(1)..).unwrap_or_default()).into()
            }
            R::DeclareGlobals => {
                let declarations = given.table(self, 0);
                nothing!(self.declare_globals(&declarations)?)
            }
            R::InitializeGlobal => {
                let name = self.binding_name(values[0]);
                nothing!(self.initialize_global_lexical(name, values[1]))
            }
            R::SetGlobalVariable => nothing!(self.set_global_variable(values[0], values[1])?),
            R::HasGlobal => {
                let name = self.binding_name(values[0]);
                (self.global_lexical(name).is_some() || self.has_property(self.global(), name.into())?).into()
            }
            R::DeleteGlobal => {
                let name = self.binding_name(values[0]);
                (self.global_lexical(name).is_none() && self.delete(self.global(), name.into())?).into()
            }
            R::NewVariables => self.new_object_of(thermos_heap::Kind::Object, None).into(),
            R::DeclareVariable => {
                let (variables, name) = (given.object(0), self.binding_name(values[1]));
                let value = self.get(variables, name)?;
                nothing!(self.put(variables, name, value, Attributes::DATA))
            }
            R::HasBinding => self.has_binding(given.object(0), values[1])?.into(),
            R::GetBinding => self.get_binding(given.object(0), values[1], values[2].is_truthy())?,
            R::SetBinding => {
                nothing!(self.set_binding(given.object(0), values[1], values[2], values[3].is_truthy())?)
            }
            R::CallEval if self.is_intrinsic(values[0], Intrinsic::Eval) => {
                let code = self.elements_of(given.object(2)).first().copied().unwrap_or(Value::UNDEFINED);
                let table = given.bytes(self, 4).to_vec();
                self.direct_eval(code, values[3], table, given.closure(5).function())?
            }
            R::CallEval => self.call(values[0], values[1], self.elements_of(given.object(2)))?,

            R::NewCoroutine => Coroutine::new(self, given.closure(0)).into(),
            R::NewGenerator => self.new_generator(values[0], values[1].as_object())?.into(),
            R::YieldResult => nothing!(self.mark_delegating(given.object(0))),
            R::GeneratorReturn => {
                self.finish_generator(given.object(0));
                values[1]
            }
            R::NewPromise => self.new_promise().into(),
            R::ResolvePromise => {
                self.resolve_promise(given.object(0), values[1]);
                values[0]
            }
            R::RejectPromise => {
                self.reject_promise(given.object(0), values[1]);
                values[0]
            }
            R::Await => nothing!(self.await_value(Coroutine(given.storage(0)), values[1])?),
            R::NewAsyncGenerator => self.new_async_generator(values[0], values[1].as_object())?.into(),
            R::AsyncGeneratorYield => self.yield_from_async_generator(given.object(0), values[1]).into(),
            R::AsyncGeneratorValue => current_request(given.object(0))[0],
            R::AsyncGeneratorMode => current_request(given.object(0))[1],
            R::AsyncGeneratorReturn | R::AsyncGeneratorThrow => {
                let completion =
                    if routine == R::AsyncGeneratorThrow { Err(self.throw(values[1])) } else { Ok(values[1]) };
                nothing!(self.finish_async_generator(given.object(0), completion))
            }
            R::GetIterator => self.get_iterator(values[0])?.into(),
            R::GetAsyncIterator => self.get_async_iterator(values[0])?.into(),
            R::NewIteratorResultError => {
                let throw = self.bad_iterator_result(values[0]);
                self.catch(throw)
            }

            R::NewResources => Resources::new(self).0.into(),
            R::AddResource => nothing!(Resources(given.storage(0)).add(self, values[1], values[2].is_truthy())?),
            R::FailResources => nothing!(Resources(given.storage(0)).fail(self, values[1])),
            R::DisposeResources => Resources(given.storage(0)).dispose(self)?.unwrap_or(Value::EMPTY),

            R::DeclareModule => {
                let table = given.table(self, 3);
                nothing!(self.declare_module(values[0], values[1], given.storage(2), table))
            }
            R::Import => self.import(values[0], values[1], given.closure(2)).into(),
            R::ImportMeta => self.import_meta(given.closure(0).function())?.into(),
        })
    }

    fn error_from(&mut self, prototype: Intrinsic, message: Value) -> JsResult {
        let message = self.to_rust_string(message)?;
        Ok(self.new_error(prototype, &message).into())
    }

    /// The elements of an array or arguments object that no user code has seen, and so cannot change.
    fn elements_of<'e>(&self, fresh: Object) -> &'e [Value] {
        let elements = self.dense_elements(fresh);
        // SAFETY: cells never move, a pointer into one keeps it alive, and nothing else can reach this one.
        unsafe { std::slice::from_raw_parts(elements.as_ptr(), elements.len()) }
    }
}
