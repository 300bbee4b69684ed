package guide

import (
	"fmt"
	"strings"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect/live"
)

func Example_inspector() {
	w, running := store.NewWorld(), false
	// snippet: live
	inspector, err := live.Listen(w, "localhost:0", live.Editable()) // port 0 picks a free one; see URL()
	if err != nil {
		panic(err)
	}
	for running {
		// ... systems ...
		w.Flush()
		inspector.Poll()
	}
	// snippet: end
	fmt.Println(strings.HasPrefix(inspector.URL(), "http://127.0.0.1:"), inspector.Close())
	// Output: true <nil>
}

func Example_noWait() {
	w := store.NewWorld()
	inspector := live.New(w, live.Editable(), live.NoWait())
	// snippet: nowait
	if !inspector.Paused() { // false for one frame after a step
		// ... systems ...
		w.Flush()
	}
	inspector.Poll()
	// snippet: end
	fmt.Println(inspector.Paused())
	// Output: false
}
