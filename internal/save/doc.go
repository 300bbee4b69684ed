// Package save writes and reads the files of a world: binary saves, JSON saves and diffs. docs/formats.md specifies
// them. It also hashes and compares worlds, which is defined by what a save holds. Whatever fails raises a fault.
//
// Writing begins with an outline, which is what a file has of a world, in its order. Package codec encodes the values,
// and a transcoder prints that encoding as JSON.
//
// Reading ends in a [Builder], which holds the file to the invariants of a world. Binary values whose types have not
// changed are decoded by package codec. All others are read by a [Binder], from JSON: that of the file, or what a
// transcoder makes of a binary value. So both formats follow the same rules for a type that has changed.
//
// The package is strict: it reads what it writes, and what earlier releases wrote. What people type is for package
// level, which extends the Binder with a [Dialect].
package save
