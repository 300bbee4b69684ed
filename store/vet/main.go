// Command vet checks a program that uses this library. It reports mistakes that compile and run, but silently do the
// wrong thing.
//
//	go vet -vettool=/path/to/vet ./...
//
// With -fix, go vet also applies the suggested fixes. The checks stay silent wherever the code could be right, so some
// mistakes get through; a world made with store.Strict catches more at run time. The comment //entities:ok silences the
// reports on its line. docs/debugging.md lists the checks.
package main

import (
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/analysis/singlechecker"
)

func main() { singlechecker.Main(analyzer) }

var analyzer = &analysis.Analyzer{
	Name: "entities",
	Doc: "report pointers kept across a Flush, writes to copies, " +
		"and entity types that would be refused or saved wrongly",
	Requires:  []*analysis.Analyzer{inspect.Analyzer, ctrlflow.Analyzer},
	FactTypes: []analysis.Fact{new(flushes), new(gets), new(writesReceiver), new(countsByIota)},
	Run:       run,
}

func run(pass *analysis.Pass) (any, error) {
	c := newChecker(pass)
	c.findWriters()
	c.findIotaTypes()
	if !usesLibrary(pass.Pkg, map[*types.Package]bool{}) {
		return nil, nil
	}
	c.findDefinitions()
	c.findFlushers()
	c.findGetters()
	c.findEntityTypes()
	for _, check := range []func(){
		c.checkStalePointers, c.checkKeptPointers, c.checkTurns, c.checkFlushPlaces, c.checkCopies, c.checkViews,
		c.checkManagedFields, c.checkAttachedTypes, c.checkGauges, c.checkHiddenBase, c.checkEnums, c.checkRefusals,
		c.checkSavedFields, c.checkMigratedFlags,
	} {
		check()
	}
	return nil, nil
}
