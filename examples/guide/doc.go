// Package guide holds the snippets of the docs, as examples whose output is
// checked. A test keeps the docs equal to the regions marked here.
package guide
