package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// A checker runs the checks on one package.
type checker struct {
	*analysis.Pass
	root inspector.Cursor

	definitions map[*types.Var][]definition
	untracked   map[*types.Var]bool // variables whose address is taken, or that are set outside their own function
	resolving   map[*types.Var]bool

	entities []*types.Named        // the entity types declared in this package or its imports, or listed in stored
	stored   map[*types.Named]bool // the types that this package passes to Spawn, Of, Become or EachEntity

	reported map[string]bool
}

func newChecker(pass *analysis.Pass) *checker {
	return &checker{
		Pass: pass, root: pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root(),
		definitions: map[*types.Var][]definition{}, untracked: map[*types.Var]bool{}, resolving: map[*types.Var]bool{},
		stored: map[*types.Named]bool{}, reported: map[string]bool{},
	}
}

// each yields the nodes of one type below a cursor.
func each[N ast.Node](in inspector.Cursor) iter.Seq2[inspector.Cursor, N] {
	return func(yield func(inspector.Cursor, N) bool) {
		var none N
		for at := range in.Preorder(none) {
			if !yield(at, at.Node().(N)) {
				return
			}
		}
	}
}

// functionOf returns the innermost function around a cursor, or the cursor's file.
func functionOf(at inspector.Cursor) inspector.Cursor {
	for outer := range at.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.File)(nil)) {
		return outer
	}
	return at
}

func contains(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

func (c *checker) typeOf(e ast.Expr) types.Type {
	if t := c.TypesInfo.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

// variable returns the variable that an expression names, or nil if the expression is not just a variable.
func (c *checker) variable(e ast.Expr) *types.Var {
	name, isName := ast.Unparen(e).(*ast.Ident)
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && c.TypesInfo.Selections[selector] == nil {
		name, isName = selector.Sel, true // a qualified name, as in pkg.Var
	}
	if !isName {
		return nil
	}
	v, _ := c.TypesInfo.ObjectOf(name).(*types.Var)
	return v
}

func isGlobal(v *types.Var) bool { return v != nil && v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

func (c *checker) isNil(e ast.Expr) bool { return c.TypesInfo.Types[e].IsNil() }

func (c *checker) isBuiltin(call *ast.CallExpr, name string) bool {
	id, ok := ast.Unparen(call.Fun).(*ast.Ident)
	return ok && c.TypesInfo.Uses[id] == types.Universe.Lookup(name)
}

// spell returns a type as this package would write it.
func (c *checker) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Pkg {
			return ""
		}
		return p.Name()
	})
}

func (c *checker) fileAt(pos token.Pos) *ast.File {
	if i := slices.IndexFunc(c.Files, func(f *ast.File) bool { return f.FileStart <= pos && pos <= f.FileEnd }); i >= 0 {
		return c.Files[i]
	}
	return nil
}

func (c *checker) line(pos token.Pos) int { return c.Fset.Position(pos).Line }

func (c *checker) report(pos token.Pos, format string, args ...any) {
	c.reportWithFix(pos, nil, format, args...)
}

// reportWithFix reports a mistake, and suggests fix unless fix is nil. It skips duplicate reports, and reports on a
// line that has the comment //entities:ok.
func (c *checker) reportWithFix(pos token.Pos, fix *analysis.SuggestedFix, format string, args ...any) {
	d := analysis.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)}
	key, file := fmt.Sprint(pos, d.Message), c.fileAt(pos)
	if c.reported[key] || file == nil {
		return
	}
	c.reported[key] = true
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//entities:ok") && c.line(comment.Pos()) == c.line(pos) {
				return
			}
		}
	}
	if fix != nil {
		d.SuggestedFixes = []analysis.SuggestedFix{*fix}
	}
	c.Report(d)
}

func newFix(message string, edits ...analysis.TextEdit) *analysis.SuggestedFix {
	return &analysis.SuggestedFix{Message: message, TextEdits: edits}
}

func replace(from, to token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: from, End: to, NewText: []byte(text)}
}

func insert(at token.Pos, text string) analysis.TextEdit { return replace(at, at, text) }

// spellAt is like spell, but uses the import names of the file at pos. It reports whether that file imports all the
// packages that the type needs.
func (c *checker) spellAt(pos token.Pos, t types.Type) (text string, ok bool) {
	ok = true
	text = types.TypeString(t, func(p *types.Package) string {
		for _, spec := range c.fileAt(pos).Imports {
			if name := c.TypesInfo.PkgNameOf(spec); name != nil && name.Imported() == p && name.Name() != "_" {
				return strings.TrimPrefix(name.Name(), ".")
			}
		}
		ok = ok && p == c.Pkg
		return ""
	})
	return text, ok
}
