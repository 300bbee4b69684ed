package fragment

// Name is what an entity is called. The inspectors show it beside the ID.
type Name string

// Position is a point in the plane.
type Position struct{ X, Y float64 }

// Velocity is the change of a [Position] per unit of time.
type Velocity struct{ X, Y float64 }
