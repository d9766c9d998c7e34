//! The compact bytes in which an image stores bytecode. They are valid for one build of the engine.

use crate::{Arguments, Atom, FunctionFlags, FunctionId, InOut, Label, Out, Reg};

pub trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);
    /// Takes one value from the front of `input`.
    fn read(input: &mut &[u8]) -> Option<Self>;
}

impl Wire for u8 {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    #[inline(always)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        input.split_off_first().copied()
    }
}

/// LEB128.
impl Wire for u32 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline(always)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        let first = u8::read(input)?;
        if first < 0x80 {
            return Some(first.into());
        }
        let (mut value, mut shift) = (u32::from(first & 0x7f), 7);
        loop {
            let byte = u8::read(input)?;
            value |= u32::from(byte & 0x7f).checked_shl(shift)?;
            if byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let count = u32::read(input)? as usize;
        let mut items = Vec::with_capacity(count.min(input.len()));
        for _ in 0..count {
            items.push(T::read(input)?);
        }
        Some(items)
    }
}

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        String::from_utf8(Wire::read(input)?).ok()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::read(input)? { Some(T::read(input)?) } else { None })
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    #[inline(always)]
    fn read(input: &mut &[u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

/// Stores a type as another that it converts to and from.
macro_rules! wire_as {
    ($($type:ty as $stored:ty: $to:expr, $from:expr;)*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Vec<u8>) {
                let to: fn($type) -> $stored = $to;
                to(*self).write(out);
            }

            #[inline(always)]
            fn read(input: &mut &[u8]) -> Option<Self> {
                <$stored>::read(input).map($from)
            }
        }
    )*};
}

wire_as! {
    bool as u8: u8::from, |byte| byte != 0;
    u16 as u32: u32::from, |number| number as u16;
    i32 as u32: |n| ((n << 1) ^ (n >> 31)) as u32, |n| (n >> 1) as i32 ^ -((n & 1) as i32);
    Reg as u16: |register| register.0, Reg;
    Out as Reg: |out| out.0, Out;
    InOut as Reg: |both| both.0, InOut;
    Label as u32: |label| label.0, Label;
    Atom as u32: |atom| atom.0, Atom;
    FunctionId as u32: |id| id.0, FunctionId;
    FunctionFlags as u8: |flags| flags.bits(), FunctionFlags::from_bits_retain;
    Arguments as (u16, u16): |list| (list.0[0].rotate_left(2), list.0[1]), |(a, b)| Arguments([a.rotate_right(2), b]);
}

/// Declares a struct that is stored as its fields in order.
#[macro_export]
macro_rules! wire_struct {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $type:ty),* $(,)? }) => {
        $(#[$meta])*
        pub struct $name { $($(#[$doc])* pub $field: $type),* }

        impl $crate::wire::Wire for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $($crate::wire::Wire::write(&self.$field, out);)*
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::wire::Wire::read(input)?),* })
            }
        }
    };
}
pub use wire_struct;
