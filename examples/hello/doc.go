// Command hello is the smallest game loop, and the first snippet of the README.
package main
