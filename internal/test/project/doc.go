// Package project holds tests of the project as a whole: how the compiler treats
// it, how its packages depend on each other, and whether its docs are true.
package project
