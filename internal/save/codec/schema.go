package codec

import (
	"cmp"
	"math"

	"github.com/entities/entities/internal/save/schema"
)

// AppendSchema appends the description of root and of every type in it.
func AppendSchema(b []byte, root *schema.Type) []byte {
	types, numbers := []*schema.Type{root}, map[*schema.Type]int{root: 0}
	var body []byte
	refer := func(t *schema.Type) {
		if _, known := numbers[t]; !known {
			numbers[t], types = len(types), append(types, t)
		}
		body = AppendCount(body, numbers[t])
	}
	for i := 0; i < len(types); i++ { //nolint:intrange // the list grows meanwhile
		t := cmp.Or(types[i].Described, types[i])
		switch body = append(body, byte(t.Kind)); t.Kind {
		case schema.Array:
			body = AppendCount(body, t.Len)
		case schema.Map:
			refer(t.Key)
		case schema.Struct:
			body = AppendCount(body, len(t.Fields))
			for _, f := range t.Fields {
				body = AppendBytes(body, f.Name)
				refer(f.Type)
			}
		}
		if t.Elem != nil {
			refer(t.Elem)
		}
	}
	return append(AppendCount(b, len(types)), body...)
}

const (
	maxTypes = 1 << 16 // each takes far more memory than the byte that it needs
	maxName  = 1024    // a field's name is looked up again for each value
)

// ParseSchema returns the root of what AppendSchema wrote for an entity.
func ParseSchema(data []byte) *schema.Type {
	root := parseSchema(data)
	if root.Kind != schema.Struct {
		schema.Raise("the data is damaged: a schema is not that of an entity")
	}
	return root
}

func parseSchema(data []byte) *schema.Type {
	r := NewReader(data)
	types := make([]schema.Type, r.Claim(uint64(r.Below(maxTypes+1)), 1))
	refer := func() *schema.Type { return &types[r.Below(len(types))] }
	for i := range types {
		t := &types[i]
		switch t.Kind = schema.Kind(r.Below(int(schema.Interface) + 1)); t.Kind {
		case 0:
			r.Damaged("a type has no kind")
		case schema.Array:
			t.Len, t.Elem = r.Below(math.MaxInt32), refer()
		case schema.Map:
			t.Key, t.Elem = refer(), refer()
		case schema.Slice, schema.Sidecar, schema.Pointer:
			t.Elem = refer()
		case schema.Struct:
			t.Fields = make([]schema.Field, r.Count(2))
			for j := range t.Fields {
				t.Fields[j] = schema.Field{Name: string(r.Take(r.Below(maxName + 1))), Type: refer()}
			}
		}
	}
	depths := map[*schema.Type]int{}
	for i := range types {
		if t := &types[i]; t.InlineDepth(depths) > schema.MaxInline || t.Kind == schema.Pointer && t.Elem.Kind >= schema.Sidecar {
			r.Damaged("a type contains itself, or nests too deeply")
		}
	}
	if len(types) == 0 || r.Left() > 0 {
		r.Damaged("a schema is empty, or more follows its end")
	}
	return &types[0]
}
