package tiled

import (
	"fmt"
	"io/fs"
	"reflect"

	"github.com/entities/entities/examples/editors"
	"github.com/entities/entities/store"
)

// A property is also a member of a class, or an item of a list.
type property struct {
	Name, Type, PropertyType string
	Value                    any
}

// classes turns properties into fields. A map does not say what type the members of a class have, but its project does.
type classes struct {
	members map[string]map[string]property // by the name of the class, and then of the member
	// areResolved has a value that equals its default left out. An export that resolves classes gives every member of
	// every one. It does not say that it has, so sawGap is set at a class that lacks a member.
	areResolved, sawGap bool
}

func (c *classes) read(fsys fs.FS, project string) error {
	if project == "" {
		return nil
	}
	var file struct {
		PropertyTypes []struct {
			Name    string
			Members []property
		}
	}
	err := editors.ReadJSON(fsys, project, &file)
	c.members = map[string]map[string]property{}
	for _, class := range file.PropertyTypes {
		c.members[class.Name] = map[string]property{}
		for _, member := range class.Members {
			c.members[class.Name][member.Name] = member
		}
	}
	return err
}

// fields converts the properties of something that has a class. Of two with one name, the later counts. The defaults are
// those that an outer class has for this one, and they win over its own.
func (c *classes) fields(class string, properties []property, defaults map[string]any) (map[string]any, error) {
	fields, isGiven := map[string]any{}, map[string]bool{}
	for _, p := range properties {
		isGiven[p.Name] = true
		byDefault, isSet := defaults[p.Name]
		if !isSet {
			byDefault = c.members[class][p.Name].Value
		}
		value, err := c.value(p, byDefault)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		fields[p.Name] = value
		if inner, isClass := value.(map[string]any); value == nil || isClass && len(inner) == 0 ||
			c.areResolved && reflect.DeepEqual(p.Value, byDefault) {
			delete(fields, p.Name)
		}
	}
	for name := range c.members[class] {
		c.sawGap = c.sawGap || !isGiven[name]
	}
	return fields, nil
}

// value returns a property's value as a level writes it, or nil if it is not set.
func (c *classes) value(p property, byDefault any) (any, error) {
	switch text := fmt.Sprint(p.Value); {
	case p.Type == "color" && text == "":
		return nil, nil //nolint:nilnil // the prefab's colour stays
	case p.Type == "color" && len(text) == len("#AARRGGBB"):
		return "#" + text[3:] + text[1:3], nil
	case p.Type == "object" && text == "0":
		return store.ID{}.String(), nil
	case p.Type == "object":
		return editors.Ref("#" + text), nil
	case p.Type == "class":
		return c.classValue(p, byDefault)
	case p.Type == "list":
		return c.listValue(p)
	}
	return p.Value, nil
}

func (c *classes) classValue(p property, byDefault any) (any, error) {
	members, isKnown := c.members[p.PropertyType]
	if !isKnown {
		return nil, fmt.Errorf("the class %q is not known; pass the project that defines it", p.PropertyType)
	}
	var properties []property
	given, _ := p.Value.(map[string]any)
	for name, value := range given {
		properties = append(properties, property{name, members[name].Type, members[name].PropertyType, value})
	}
	defaults, _ := byDefault.(map[string]any)
	return c.fields(p.PropertyType, properties, defaults)
}

func (c *classes) listValue(p property) (any, error) {
	items, _ := p.Value.([]any)
	values := make([]any, len(items))
	for i, item := range items {
		keys, _ := item.(map[string]any)
		typ, _ := keys["type"].(string)
		class, _ := keys["propertytype"].(string)
		var err error
		if values[i], err = c.value(property{Type: typ, PropertyType: class, Value: keys["value"]}, nil); err != nil {
			return nil, err
		}
	}
	return values, nil
}
