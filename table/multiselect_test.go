package table

import (
	"slices"
	"strings"
	"testing"
)

// generateLists gives each group two options of its own, each in four rows of five, and the others rarely.
func (g generator) generateLists(name, separator string, options ...string) *Column {
	return generateColumn(name, func(i int) any {
		var chosen []string
		for index, option := range options {
			if g.IntN(20) < map[bool]int{true: 16, false: 1}[index/2 == i%3] {
				chosen = append(chosen, option)
			}
		}
		return strings.Join(chosen, separator)
	})
}

func TestMultiSelectBecomesCheckboxes(t *testing.T) {
	words := []string{"TV", "Radio", "Web", "Web shop", "Print", "Friends"}
	for separator, options := range map[string][]string{
		";": {"TV, cable", "Radio", "Web", "Web shop", "Print", "Friends"}, ", ": words, " | ": words,
		"|": {"1", "2", "3", "4", "5", "6"},
	} {
		lists := newGenerator(1).generateLists("media", separator, options...)
		p := prepareAutomatically(t, Options{}, lists)
		assertEqual(t, "variables", len(p.Variables), 8)
		for _, option := range options {
			for row, value := range p.Values(slices.Index(p.Columns, "media: "+option)) {
				if isListed := slices.Contains(strings.Split(lists.Text[row], separator), option); isListed != (value == 1) {
					t.Fatalf("%q has the value %v for %q", lists.Text[row], value, option)
				}
			}
		}
		assertReplays(t, p, lists)
	}
}

func TestMultiSelectOptions(t *testing.T) {
	lists := newGenerator(2).generateLists("media", ";", "a", "b", "c", "d", "e", "f")
	for _, o := range []Options{
		{Roles: map[string]Role{"media": RoleCategory}}, {Ignore: []string{"media"}}, {NoAuto: []string{AutoRoles}},
	} {
		assertEqual(t, "multi-select columns", len(prepareAutomatically(t, o, lists).MultiSelects), 0)
	}
	p := prepareAutomatically(t, Options{Columns: []string{"media"}}, lists)
	assertEqual(t, "selected variables", len(p.Variables), 6)
	q, err := storeAndRestore(t, p).Apply(parseTable(t, "media:b; a,a;z"))
	assertEqual(t, "unseen", []any{q.Unseen, err},
		[]any{[]UnseenCategories{{Column: "media", RowCount: 1, Examples: []string{"a;z"}, Rows: []int{1}}}, nil})
	_, err = p.Apply(parseTable(t, "other:1,2"))
	assertError(t, err, `"media"`)
}

func TestBlankRowIsNotAnAnswer(t *testing.T) {
	p := prepareAutomatically(t, Options{}, newGenerator(2).generateLists("media", ";", "a", "b", "c", "d", "e", "f"))
	q, err := p.Apply(parseTable(t, "media:,,a", "a:,1,", "b:,,"))
	assertEqual(t, "rows", []any{q.Fitted, q.Dropped, err}, []any{[]int{1, 2}, []int{0}, nil})
}

func TestFixedFieldsAreNotOptions(t *testing.T) {
	for _, levels := range [][]string{
		{"Austin, TX", "Dallas, TX", "Salem, OR", "Salem, MA", "Boston, MA", "Remote"},
		{"No", "Yes, often", "Yes, once", "No, never"},
	} {
		column := newGenerator(3).generateUnrelated("answer", levels...)
		assertEqual(t, "separator of "+levels[0], detectSeparator(column), "")
	}
}
