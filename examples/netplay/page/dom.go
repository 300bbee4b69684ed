//go:build js

package main

import "syscall/js"

var document = js.Global().Get("document")

func element(id string) js.Value { return document.Call("getElementById", id) }

// say sets the text of an element. Nothing on the page is ever taken for markup.
func say(id, text string) {
	if e := element(id); e.Get("textContent").String() != text {
		e.Set("textContent", text)
	}
}

// on listens to an event, until stop is called.
func on(target js.Value, event string, handle func(event js.Value)) (stop func()) {
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", event, listener)
	return func() {
		target.Call("removeEventListener", event, listener)
		listener.Release()
	}
}

// addToFeed appends a line. The feed follows its end, unless the player has scrolled up to read.
func addToFeed(class, text string) {
	const kept, slack = 50, 4 // lines, and pixels
	feed, item := element("feed"), document.Call("createElement", "li")
	below := feed.Get("scrollHeight").Float() - feed.Get("scrollTop").Float() - feed.Get("clientHeight").Float()
	item.Set("className", class)
	item.Set("textContent", text)
	feed.Call("append", item)
	if below > slack {
		return
	}
	for feed.Get("childElementCount").Int() > kept {
		feed.Get("firstElementChild").Call("remove")
	}
	feed.Set("scrollTop", feed.Get("scrollHeight"))
}
