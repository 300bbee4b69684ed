package plan

import "reflect"

// standardPackages lists the packages of the standard library whose types are known to be handled exactly, by package
// standard and by this file.
var standardPackages = []string{
	"crypto/sha3", "crypto/x509", "math/big", "math/rand/v2", "net", "net/netip", "net/url", "regexp",
}

// bigFloat has the methods of *big.Float that equalStandard needs. Naming the type itself would link math/big into
// every game.
type bigFloat interface {
	Prec() uint
	Text(format byte, digits int) string
}

// equalStandard compares two values of a Standard type whose own marshalling loses information. For any other type
// isDecided is false, and the caller must compare the marshalled forms.
func equalStandard(a, b Value) (equal, isDecided bool) {
	switch a.Type.Go.PkgPath() {
	case "net", "net/url", "regexp":
		return reflect.DeepEqual(a.Pointer(), b.Pointer()), true
	}
	x, isFloat := a.Pointer().(bigFloat)
	if !isFloat {
		return false, false
	}
	y := b.Pointer().(bigFloat)
	mode := func(v Value) uint64 { return v.Reflect().FieldByName("mode").Uint() }
	return x.Prec() == y.Prec() && mode(a) == mode(b) && x.Text('p', 0) == y.Text('p', 0), true
}
