// Package codec is the binary encoding of a value, which files, hashes and packets all share. docs/formats.md specifies
// it.
//
// An [Encoder] and a [Decoder] follow the plan of a value's type (see package plan), and handle either a whole value or
// one field at a time. A [Schema] describes an encoding, so that a program whose Go types differ can still read or skip
// it.
//
// Errors are raised as faults (see package fault). Input is not trusted: every length is checked against the data that
// is left before it is used.
package codec
