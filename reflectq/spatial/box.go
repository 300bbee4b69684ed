package spatial

import "math"

// Here and in the rest of the package, a product is wrapped in float64(...) before it is added to anything. The
// conversion keeps the compiler from using a fused multiply-add, which rounds differently and would make results depend
// on the processor.

// A Box is an axis-aligned rectangle that includes its edges. Its coordinates may be infinite. A box with a NaN, or
// with a minimum above its maximum, is empty and touches nothing.
type Box struct{ MinX, MinY, MaxX, MaxY float64 }

// Point returns the box of one point.
func Point(x, y float64) Box { return Box{x, y, x, y} }

func (b *Box) isEmpty() bool { return !(b.MinX <= b.MaxX && b.MinY <= b.MaxY) }

// touches reports whether two boxes overlap or share a boundary point. Neither box may be empty. It has no branches,
// because a processor would mispredict them half of the time.
func (b *Box) touches(o *Box) bool {
	return bit(b.MinX <= o.MaxX)&bit(o.MinX <= b.MaxX)&bit(b.MinY <= o.MaxY)&bit(o.MinY <= b.MaxY) != 0
}

func bit(b bool) (n uint8) {
	if b {
		n = 1
	}
	return n
}

// squaredDistance returns the square of the distance from (x, y) to the nearest point of the box.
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
