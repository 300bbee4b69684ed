// Package save has what the writers and the readers of a world's files must agree on: the frame of a binary file, lists
// of IDs, the sections of a JSON file, and how a binary value looks in JSON. docs/formats.md specifies the formats.
// This package and its subpackages raise errors as faults (see package fault).
//
// "Today's" types are those of the running program, as opposed to the "stored" types that wrote a file.
//
// Each subpackage has one job:
//
//	names    finds types and fields by what a file calls them
//	migrate  keeps the migrations, and proves that a stored value never fits two of them
//	option   gathers the options of a call
//	notes    records what stored numbers mean, and checks that against today's types
//	bind     reads JSON into values of today's types
//	outline  selects the parts of a world that go into a file, in the file's order
//	write    writes saves and diffs, and hashes and compares worlds
//	read     reads saves and diffs, and checks them against the invariants of a world
//
// To write JSON, each value is first encoded in binary, and then converted to JSON by a [Transcoder]. To read a binary
// value whose type has changed, the value is converted to JSON, which package bind then reads. Both formats therefore
// follow the same rules.
//
// These packages are strict: they read only what they write, and what earlier releases wrote. Hand-written files are
// read by package level, which extends package bind through a bind.Dialect.
package save
