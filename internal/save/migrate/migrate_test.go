package migrate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
)

func confusable[Stored, Other any]() bool {
	return migrate.Confusable(plan.For[Stored](), plan.For[Other]())
}

func TestTypesAreConfusableIfTheirFormsCanBeAlike(t *testing.T) {
	type (
		small struct{ A int }
		large struct{ A, B int }
		tree  []tree
	)
	assert.True(t, confusable[int, float64]())
	assert.True(t, confusable[small, large]())
	assert.True(t, confusable[[3]int, []int]())
	assert.True(t, confusable[map[string]int, small]())
	assert.True(t, confusable[tree, tree]())
	assert.False(t, confusable[int, string]())
	assert.False(t, confusable[large, small]())
	assert.False(t, confusable[[3]int, [4]int]())
	assert.False(t, confusable[[]int, []string]())
}

func migration[Old, New any]() *migrate.Migration {
	return &migrate.Migration{Old: plan.For[Old](), New: plan.For[New]()}
}

func TestMigrationsAreRefusedIfAValueCouldSuitTwoOrGoRound(t *testing.T) {
	check := func(all ...*migrate.Migration) error {
		return fault.Catch(func() {
			var values migrate.Values
			for _, m := range all {
				values.Add(m)
			}
			values.Check()
		})
	}
	assert.NoError(t, check(migration[int, string](), migration[string, bool]()))
	assert.ErrorContains(t, check(migration[int, string](), migration[string, float64]()), "cannot tell")
	assert.ErrorContains(t, check(migration[int, string](), migration[float64, string]()), "cannot tell")
	assert.ErrorContains(t, check(migration[int, string](), migration[string, int]()), "cycle")
}
