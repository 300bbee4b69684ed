package refused

import (
	"reflect"
	"testing"

	"github.com/entities/entities/fragment"
)

func TestTheLibraryAgrees(t *testing.T) {
	for _, v := range Refused {
		if _, err := fragment.OfType(reflect.TypeOf(v)); err == nil {
			t.Errorf("%T is accepted", v)
		}
	}
	if _, err := fragment.Of[Accepted[int]](); err != nil {
		t.Error(err)
	}
}
