// Package plan works out, once, all that the library needs to know about a Go type: its kind, whether it marshals
// itself, where each of its fields is stored, which saves and peers get each field, what a field is rounded to, and
// where the IDs are. Every other package reads those answers, and decides none of them again.
//
// A [Type] is the plan of one Go type, and a [Value] is a value in memory together with its plan. The package also has
// the operations that need no encoding: copying values, comparing them, and finding their IDs.
//
// docs/architecture.md has the steps to add a tag word.
package plan
