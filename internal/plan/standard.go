package plan

import "reflect"

// standardPackages are those whose types package standard, and this file, have been checked against.
var standardPackages = []string{
	"crypto/sha3", "crypto/x509", "math/big", "math/rand/v2", "net", "net/netip", "net/url", "regexp",
}

// bigFloat is the part of a *big.Float that equalStandard needs. To name the type would link its package.
type bigFloat interface {
	Prec() uint
	Text(format byte, digits int) string
}

// equalStandard compares two values of a Standard type whose own marshalling loses something. It reports false for any
// other type.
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
