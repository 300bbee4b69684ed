package level

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/read"
)

// labels holds the labels of a file's entities. A label may be used before it is defined, and IDs are issued only after
// all entities are read. So a field that refers to a label first holds a stand-in: a placeholder ID that no entity can
// have. resolve replaces the stand-ins with the real IDs.
type labels struct {
	given map[string]read.Row
	// overridden has the labels of the prefab members that entries of $children have overridden. The file can use such
	// a label as its own, unless given has the same label, which takes precedence. A label that is overridden in
	// several copies of prefabs is ambiguous, and maps to the zero Row.
	overridden rowsByLabel
	skipped    map[string]bool // the labels of entities that are left out; these need not be unique

	standIns   []standIn
	standInFor map[string]ids.ID
	uses       []labelUse // the first use of each label in each type of field
	used       map[labelInField]bool
	sawStandIn bool // the file itself spells out an ID that looks like a stand-in
}

func newLabels() labels {
	return labels{
		given:      map[string]read.Row{},
		overridden: rowsByLabel{},
		skipped:    map[string]bool{},
		standInFor: map[string]ids.ID{},
		used:       map[labelInField]bool{},
	}
}

// A standIn is what a placeholder ID stands for: a label, or a row if the label is empty.
type standIn struct {
	label string
	row   read.Row
}

type labelInField struct {
	label string
	field *plan.Type
}

type labelUse struct {
	labelInField
	offset int
	path   string
}

var likeAnID = regexp.MustCompile(`^([0-9]+v[0-9]+)?$`)

// isLabel reports whether a token in the place of an ID is a label: a text that is neither empty nor an ID such as
// 12v3.
func isLabel(token jsonc.Token) bool { return token.IsText() && !likeAnID.MatchString(token.Text) }

func isStandIn(id ids.ID) bool { return id.Generation() == 0 && id.Index() > ids.MaxSlots }

func (l *labels) newStandIn(s standIn) ids.ID {
	l.standIns = append(l.standIns, s)
	return ids.New(ids.MaxSlots+uint32(len(l.standIns)), 0)
}

func (f *file) noteReference(id ids.ID) {
	f.sawStandIn = f.sawStandIn || isStandIn(id)
	f.NoteReference(id)
}

func (l *labels) define(label string, row read.Row) {
	if _, taken := l.given[label]; taken {
		fault.Raise("the label %.60q is given twice; rename one of the two", label)
	}
	l.given[label] = row
}

func (l *labels) defineOverride(label string, row read.Row) {
	if _, taken := l.overridden[label]; taken {
		row = read.Row{}
	}
	l.overridden[label] = row
}

// known returns the labels that name an entity.
func (l *labels) known() rowsByLabel {
	all := maps.Clone(l.overridden)
	maps.DeleteFunc(all, func(_ string, row read.Row) bool { return !row.Exists() })
	maps.Copy(all, l.given)
	return all
}

// rowOf returns the entity with a label, or the zero Row.
func (l *labels) rowOf(label string) read.Row { return cmp.Or(l.given[label], l.overridden[label]) }

// use records that a field of the given type refers to a label, and returns the label's stand-in.
func (f *file) use(label string, field *plan.Type) ids.ID {
	key := labelInField{label, field}
	if !f.used[key] {
		f.used[key] = true
		f.uses = append(f.uses, labelUse{key, f.Mark, f.Path()})
	}
	if f.standInFor[label].IsZero() {
		f.standInFor[label] = f.newStandIn(standIn{label: label})
	}
	return f.standInFor[label]
}

// find returns the entity with a label, or the zero Row if the entity was left out. It raises a fault if the label is
// unknown or ambiguous.
func (l *labels) find(label string) read.Row {
	row := l.rowOf(label)
	outer, _, _ := strings.Cut(label, "/")
	if row.Exists() || l.skipped[label] || l.skipped[outer] {
		return row
	}
	if _, isAmbiguous := l.overridden[label]; isAmbiguous {
		fault.Raise(`%.60q is in several copies of prefabs; label the one that you mean, and write "its label/%.60[1]s"`, label)
	}
	if closest := l.nearestLabel(label); closest != "" {
		fault.Raise("no entity has the label %.60q; the nearest is %.60q", label, closest)
	}
	fault.Raise(`%.60q is not an ID such as 12v3, and no entity has it as a label; give one "ID": %.60[1]q`, label)
	return row
}

// nearestLabel returns the label that was probably meant. It prefers the same label inside a prefab, such as
// "guard/torch" for "torch", and otherwise returns the label with the least edit distance.
func (l *labels) nearestLabel(label string) string {
	for _, known := range slices.Sorted(maps.Keys(l.given)) {
		if strings.HasSuffix(known, "/"+label) {
			return known
		}
	}
	closest, _ := names.Nearest(label, maps.Keys(l.given))
	return closest
}

// EntityOf implements read.Namer.
func (f *file) EntityOf(token jsonc.Token) (ids.ID, bool) {
	if !isLabel(token) {
		return bind.ParseID(token), true
	}
	row := f.find(token.Text)
	return row.ID(), row.Exists()
}

// Link implements read.Namer. If $children or a prefab has already made the same link, Link only moves the child to the
// end, so the key "children" can reorder such children. It adds the labels of parent and child to any fault.
func (f *file) Link(parent, child ids.ID) {
	isFirstListing := !f.isOrdered[child]
	f.isOrdered[child] = true
	if isFirstListing && !parent.IsZero() && f.Builder.Parent(child) == parent {
		f.Builder.MoveLast(child)
		return
	}
	err := fault.Catch(func() { f.Builder.Link(parent, child) })
	if err == nil {
		return
	}
	var legend strings.Builder
	for _, label := range slices.Sorted(maps.Keys(f.given)) {
		if id := f.given[label].ID(); id == parent || id == child {
			legend.WriteString("; " + id.String() + " is " + fault.Quote(label))
		}
	}
	fault.Raise("%w%s", err, legend.String())
}

// resolve checks each use of a label, and replaces the stand-ins. Every entity must have its ID.
func (f *file) resolve() {
	if len(f.standIns) == 0 {
		return
	}
	for _, use := range f.uses {
		f.Mark = use.offset
		f.Blamed = use.path
		f.checkUse(use)
	}
	f.Mark = 0
	f.Blamed = ""
	if f.sawStandIn {
		fault.Raise("a file with labels or prefabs cannot have an ID of generation 0 with a slot above %d; "+
			"write 0v0 for none", ids.MaxSlots)
	}
	renamer := plan.Renamer{To: f.replaceStandIn}
	for row := range f.Builder.Rows() {
		fault.Check(renamer.Rename(row.Value()))
		if renamer.Collided {
			fault.Raise("in a %v, %w", row.Value().Type.Go, plan.ErrCollided)
		}
	}
}

func (l *labels) replaceStandIn(id ids.ID) ids.ID {
	i := int64(id.Index()) - ids.MaxSlots - 1
	if !isStandIn(id) || i >= int64(len(l.standIns)) {
		return id
	}
	if s := l.standIns[i]; s.label != "" {
		return l.rowOf(s.label).ID()
	}
	return l.standIns[i].row.ID()
}

// checkUse raises a fault if the label is unknown. If the field is a Ref, the entity must also be of the Ref's target
// type, or embed that type, at some stage of its migration.
func (f *file) checkUse(use labelUse) {
	row := f.find(use.label)
	if !row.Exists() || use.field.Role != plan.StoreRef {
		return
	}
	wanted := use.field.Target()
	stages := f.library.EntityMigrations.Stages(row.Value().Type)
	if !slices.ContainsFunc(stages, func(t *plan.Type) bool { return t.Embeds(wanted) }) {
		fault.Raise("%.60q is a %v, but the field refers to a %v; name one of those, or make the field a store.ID",
			use.label, stages[len(stages)-1].Go, wanted)
	}
}
