package live_test

import (
	"fmt"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect/live"
)

func ExampleNoWait() {
	w := store.NewWorld()
	inspector := live.New(w, live.Editable(), live.NoWait()) // or Listen
	played := 0
	for range 3 {
		if !inspector.Paused() {
			played++ // the systems
			w.Flush()
		}
		inspector.Poll() // returns at once, so the window can be drawn
	}
	fmt.Println(played)
	// Output: 3
}
