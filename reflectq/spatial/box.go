package spatial

import "math"

// Products are converted before they are summed, here and in the rest of the package. That keeps a processor from
// fusing the two steps, which would round differently.

// A Box is a rectangle with its edges, which may be infinite.
// One with a NaN, or with a minimum above its maximum, is empty and touches nothing.
type Box struct{ MinX, MinY, MaxX, MaxY float64 }

// Point returns the box of one point.
func Point(x, y float64) Box { return Box{x, y, x, y} }

func (b *Box) isEmpty() bool { return !(b.MinX <= b.MaxX && b.MinY <= b.MaxY) }

// touches is for boxes that are not empty. It has no branches, which a processor would guess wrong half of the time.
func (b *Box) touches(o *Box) bool {
	return bit(b.MinX <= o.MaxX)&bit(o.MinX <= b.MaxX)&bit(b.MinY <= o.MaxY)&bit(o.MinY <= b.MaxY) != 0
}

func bit(b bool) (n uint8) {
	if b {
		n = 1
	}
	return n
}

// squaredDistance returns that from a point to the nearest one of the box.
func (b *Box) squaredDistance(x, y float64) float64 {
	return sumOfSquares(gap(x, b.MinX, b.MaxX), gap(y, b.MinY, b.MaxY))
}

// gap returns how far a number is outside a range.
func gap(x, low, high float64) float64 { return -min(x-low, high-x, 0) }

func sumOfSquares(x, y float64) float64 { return float64(x*x) + float64(y*y) }

// farLimit bounds the coordinates that a grid can hold: the product of two of them must not overflow.
const farLimit = 1e150

// isUsual reports whether a box is not empty, and lies within farLimit.
func (b *Box) isUsual() bool {
	return -farLimit <= b.MinX && b.MinX <= b.MaxX && b.MaxX <= farLimit &&
		-farLimit <= b.MinY && b.MinY <= b.MaxY && b.MaxY <= farLimit
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
