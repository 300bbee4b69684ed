module game

go 1.26.0

require github.com/entities/entities v0.0.0

require (
	golang.org/x/exp v0.0.0-20220218215828-6cf2b201936e // indirect
	golang.org/x/text v0.14.0 // indirect
)

replace github.com/entities/entities => ../../..
