// Package fragment describes what entities are made of.
//
// A fragment is a field, known by its type. Fields count whether exported or
// not, and through embedded structs at any depth. An embedded struct is a
// fragment, and so is the entity's own type. Named struct fields are not looked
// into. A sidecar field *F is the fragment F, present while attached. So is a
// column field *F, which is always present, and is looked into if it is embedded. Other
// pointers are not fragments. Zero-size fields work as tags.
//
// Of two fields of one type, the one named after the type, in any letter case,
// is the fragment. With no single winner the struct is still legal, but a query
// that would yield that fragment panics.
//
// [Of] shows how a struct is understood, and [Tags] lists the struct tags that
// change it. [Name], [Position], [Velocity] and [Gauge] are ready-made
// fragments; nothing in the library requires them.
package fragment
