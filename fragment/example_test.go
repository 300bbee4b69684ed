package fragment_test

import (
	"fmt"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
)

func ExampleOf() {
	type Health struct{ Value int32 }
	type Crate struct {
		store.Entity `entity:"cap=256"`
		Position     fragment.Position
		Health       Health `entity:"was=Armour"`
		Seen         int32  `entity:"nosave"`
	}
	layout, err := fragment.Of[Crate]()
	if err != nil {
		panic(err)
	}
	fmt.Println(layout)
	// Output:
	// fragment_test.Crate, 40 bytes  cap=256
	// offset  size  field         type                  tags
	// 0       16    Entity        store.Entity
	// 0       8     Entity.ID     store.ID
	// 8       4     Entity.Flags  store.Flags
	// 16      16    Position      fragment.Position
	// 32      4     Health        fragment_test.Health  was=Armour
	// 36      4     Seen          int32                 nosave
}

func ExampleGauge() {
	health := fragment.Full[uint8](200)
	health.Sub(50)
	fmt.Println(health.Value, health.Fraction())
	health.Add(255)
	fmt.Println(health.Value)
	health.Sub(255)
	fmt.Println(health.Empty())
	// Output:
	// 150 0.75
	// 200
	// true
}

func ExampleGauge_Validate() {
	fmt.Println(fragment.Full(5).Validate())
	fmt.Println(fragment.Gauge[int]{Value: 20, Max: 5}.Validate())
	// Output:
	// <nil>
	// its Value is 20, but must be from 0 to its Max, which is 5
}
