// Package codec is the one binary encoding of a value, for files, hashes and packets. docs/formats.md specifies it.
//
// An [Encoder] and a [Decoder] go by a value's plan, a whole value or one field at a time. A [Schema] describes an
// encoding to a program that has other types. Whatever fails raises a fault, and reading trusts no length.
package codec
