//! The operations behind [`Op::Runtime`](crate::Op::Runtime). The VM implements each once, for every tier.
//!
//! A `table` argument is a string whose code units are the wire bytes of one of the front end's tables.

crate::operand::byte_enum! {
    /// Each comment gives the arguments, then the result if there is one.
    pub enum Routine {
        /// `(value)`: a primitive that is the same property key.
        ToPropertyKey,
        /// `(object, key)`: `ToPropertyKey`, unless the object is nullish and so is about to throw.
        ToKeyOf,
        /// `(value)`: an object.
        ToObject,
        /// `(digits)`: the BigInt with that decimal text.
        BigIntLiteral,
        /// `(table)`: the array of strings of a tagged template.
        TemplateObject,
        /// `(message)`: a TypeError to throw.
        NewTypeError,
        /// `(message)`: a ReferenceError to throw.
        NewReferenceError,
        /// `(message)`: a RangeError to throw.
        NewRangeError,
        /// `(result)`: the error for a derived constructor that gives no object, in its caller's realm.
        NewConstructorError,

        /// `(count)`: an empty array that is about to get so many elements.
        NewArrayWithRoom,
        /// `(object, index)`: the element, or empty if HasProperty says that there is none.
        ElementOrHole,
        /// `(array, values...)`: appends to an array that no user code has seen. An empty value makes a hole.
        ArrayAppend,
        /// `(array, iterable)`: appends all that the iterable gives.
        ArraySpread,
        /// `(callee, this, array)`: the result of the call.
        CallSpread,
        /// `(callee, new_target, array)`: the new object.
        ConstructSpread,
        /// `(target, source)`: CopyDataProperties.
        CopyProperties,
        /// `(source, excluded)`: a new object with the properties whose keys are not in that array.
        RestProperties,
        /// `(value, what)`: the TypeError for destructuring a nullish value. `what` is like `property 'a' of 'b`, and
        /// ends at the quote if the source has no name for the value.
        NewDestructuringError,
        /// `(object, value)`: `__proto__: value` in a literal.
        SetLiteralPrototype,
        /// `(object, key)`: whether the property is gone.
        Delete,
        /// `(object, key)`: true, or throws.
        DeleteStrict,
        /// `(value)`: the state of a `for`-`in` loop.
        ForInOpen,
        /// `(state)`: the next key, or undefined.
        ForInNext,

        /// `(function, key, prefix)`: names an anonymous function.
        SetFunctionName,
        /// `(constructor, parent)`: the class's prototype. `parent` is empty without `extends`.
        DefineClass,
        /// `(object, key, function)`: a property that is not enumerable, like the next two.
        DefineMethod,
        DefineGetter,
        DefineSetter,
        /// `(object, key, function)`: an enumerable accessor, like the next.
        DefineLiteralGetter,
        DefineLiteralSetter,
        /// `(description)`: a new private name.
        NewPrivateName,
        /// `(name, object)`: `#name in object`.
        HasPrivate,
        /// `(object)`: the prototype of an ordinary object, or null.
        PrototypeOf,
        /// `(base, key, this)`: `super[key]`.
        GetSuper,
        /// `(base, key, this, value, strict)`: `super[key] = value`.
        SetSuper,

        /// `(scope, first, count)`: sets slots to undefined.
        FillScope,
        /// `(arguments, scope, count)`: a copy whose first elements are tied to the first slots, which it fills.
        MapArguments,
        /// `(arguments, start)`: an array of the elements from `start` on.
        RestOfArguments,
        /// `(table)`: checks and creates the global bindings of a script or of eval code.
        DeclareGlobals,
        /// `(name, value)`: initialises a global `let`, `const` or class.
        InitializeGlobal,
        /// `(name, value)`: gives a function in a block to the global variable, unless a `let` has the name.
        SetGlobalVariable,
        /// `(name)`: whether there is such a global.
        HasGlobal,
        /// `(name)`: whether the binding is gone.
        DeleteGlobal,
        /// `()`: an object for the variables that eval code declares.
        NewVariables,
        /// `(variables, name)`: adds the variable if it is missing.
        DeclareVariable,
        /// `(object, name)`: whether `with (object)` binds the name.
        HasBinding,
        /// `(object, name, strict)`: the value of a binding that `HasBinding` found.
        GetBinding,
        /// `(object, name, value, strict)`: sets a binding that `HasBinding` found.
        SetBinding,
        /// `(callee, this, array, scope, table, caller)`: a direct eval if `callee` is `eval`, else a call.
        CallEval,

        /// `(callee)`: a coroutine for the running function.
        NewCoroutine,
        /// `(coroutine, callee)`: the generator object.
        NewGenerator,
        /// `(generator)`: the next `Suspend` gives a whole iterator result, not a value.
        YieldResult,
        /// `(generator, value)`: the value, which the body is about to return.
        GeneratorReturn,
        /// `()`: a pending promise.
        NewPromise,
        /// `(promise, value)`: the promise, resolved.
        ResolvePromise,
        /// `(promise, reason)`: the promise, rejected.
        RejectPromise,
        /// `(coroutine, value)`: has the coroutine resumed once the value settles.
        Await,
        /// `(coroutine, callee)`: the async generator object.
        NewAsyncGenerator,
        /// `(generator, value)`: answers the oldest request. Gives whether another is waiting.
        AsyncGeneratorYield,
        /// `(generator)`: the value of the oldest request.
        AsyncGeneratorValue,
        /// `(generator)`: the [`ResumeMode`] of the oldest request.
        AsyncGeneratorMode,
        /// `(generator, value)`: the body has returned.
        AsyncGeneratorReturn,
        /// `(generator, error)`: the body has thrown.
        AsyncGeneratorThrow,
        /// `(iterable)`: its iterator object.
        GetIterator,
        /// `(iterable)`: its async iterator object.
        GetAsyncIterator,
        /// `(value)`: the TypeError for an iterator result that is no object.
        NewIteratorResultError,

        /// `()`: an empty stack of resources.
        NewResources,
        /// `(resources, value, is_async)`: AddDisposableResource.
        AddResource,
        /// `(resources, error)`: notes an error, which suppresses the one before it.
        FailResources,
        /// `(resources)`: disposes until there is a value to await, and gives it. At the end it throws the noted
        /// error or gives empty.
        DisposeResources,

        /// `(module, coroutine, scope, table)`: tells the module's record what it imports and exports.
        DeclareModule,
        /// `(specifier, options, callee)`: the promise of `import()`.
        Import,
        /// `(callee)`: `import.meta`.
        ImportMeta,
    }
}

/// The modes that [`Op::Resumed`](crate::Op::Resumed) gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    Next,
    Throw,
    Return,
}
