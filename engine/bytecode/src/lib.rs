//! Opcodes, function headers and scope data, as plain data.
