module github.com/entities/entities/examples

go 1.26.0

require (
	github.com/entities/entities v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
)

replace github.com/entities/entities => ../
