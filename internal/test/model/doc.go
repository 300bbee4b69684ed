// Package model holds the model test: random programs run against a world and
// against plain maps, which must agree.
package model
