// Package bench holds the benchmarks behind docs/performance.md.
//
// Unless one says otherwise, its baseline is the same work written by hand over
// a plain slice of the same structs, with generational handles where it needs IDs.
// The two are timed in turn, and x-baseline is the median of the ratios.
package bench
