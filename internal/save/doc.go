// Package save has what the writers and the readers of a world's files must agree on: the frame of a binary file, lists
// of IDs, the sections of a JSON file, and how a binary value looks in JSON. docs/formats.md specifies the formats.
// Whatever fails, here and below, raises a fault.
//
// The packages below it each have one job:
//
//	names    finds types and fields by what a file calls them
//	migrate  keeps the migrations, and proves that a stored value never suits two
//	option   gathers the options of a call
//	notes    records what stored numbers mean, and checks that against today's types
//	bind     reads JSON into values of today's types
//	outline  puts what a file has of a world in the file's order
//	write    writes saves and diffs, and hashes and compares worlds
//	read     reads saves and diffs, and holds them to the invariants of a world
//
// JSON is written by encoding each value and transcoding that. A binary value whose type has changed is read by
// transcoding it and binding that. So both formats follow the same rules.
//
// These packages are strict: they read what they write, and what earlier releases wrote. What people type is for
// package level, which adds to binding through a bind.Dialect.
package save
