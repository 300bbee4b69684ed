// Package fragment describes what entities are made of.
//
// A fragment is a field of an entity, identified by its type: a query for Position finds the field of type Position.
// These rules say which fields are fragments:
//
//   - A field counts whether it is exported or not. So do the fields of embedded structs, at any depth.
//   - An embedded struct is itself a fragment, and so is the entity's own type.
//   - A named field of struct type is a fragment, but the fields inside it are not.
//   - A sidecar field of type *F is the fragment F. The entity has that fragment only while a value is attached.
//   - A column field of type *F is the fragment F, and is always present. If the column field is embedded, the fields
//     of F are fragments too.
//   - Any other pointer field is not a fragment.
//   - A field of size zero is a fragment, and serves as a marker to filter by.
//
// If several fields have the same type, the fragment is the field that is named after the type, in any letter case.
// Given the fields Position and Target, both of type Position, the fragment is the field Position. If that rule does
// not pick exactly one field, the struct is still legal, but a query that would yield the fragment panics.
//
// [Of] shows which fragments a struct has, and [Tags] lists the struct tags that change how a field is treated. [Name],
// [Position], [Velocity] and [Gauge] are ready-made fragments; nothing in the library requires them.
package fragment
