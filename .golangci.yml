version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: receiver-naming
        - name: error-return
  exclusions:
    rules:
      # An example's types are exported only to read as a game's would.
      - path: ^examples/
        linters: [revive]
        text: "^exported:"
      # Tests declare fields that only reflection reads.
      - path: _test\.go
        linters: [unused]
        text: "^field "
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
