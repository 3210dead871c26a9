package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
)

// optionSeparators lists the separators of multi-select cells in order of precedence: options can contain commas.
var optionSeparators = []string{";", "|", ","}

// A MultiSelect is a column whose cells list options, as in "email;phone". It is replaced by a checkbox column for
// each frequent option.
type MultiSelect struct {
	Column    string   `json:"column"`
	Separator string   `json:"separator"`
	Options   []string `json:"options"` // All of them, the most frequent first.
	Names     []string `json:"names"`   // The checkbox columns of the first options.
}

// NormaliseOption returns the key by which an option of a [MultiSelect] is matched: its text without spaces.
func NormaliseOption(option string) string { return strings.ReplaceAll(option, " ", "") }

// FindOption returns the multi-select column and the option behind a checkbox variable, or nil if there is none.
func (p *Preparation) FindOption(name string) (source *MultiSelect, option string) {
	for i := range p.MultiSelects {
		if index := slices.Index(p.MultiSelects[i].Names, name); index >= 0 {
			return &p.MultiSelects[i], p.MultiSelects[i].Options[index]
		}
	}
	return nil, ""
}

func splitOptions(cell, separator string) (options []string) {
	for option := range strings.SplitSeq(cell, separator) {
		if option = strings.Trim(option, " "); option != "" {
			options = append(options, option)
		}
	}
	return options
}

// detectSeparator returns the separator if a sample of the cells are lists of varying length from a small set of
// options, and otherwise "". Fields with a fixed position, as in "Austin, TX" or "Yes, often", do not qualify.
func detectSeparator(c *Column) string {
	const minListShare, minCellsPerOption, minMobileCount = 0.1, 3, 1
	for _, separator := range optionSeparators {
		if !isAnySampled(c, separator) {
			continue
		}
		var cellCount, listCount int
		lengths, lists, first, later := map[int]bool{}, text.WordSet{}, text.WordSet{}, text.WordSet{}
		for i := range sampleRows(c.Len()) {
			options := splitOptions(c.Category(i), separator)
			if len(options) == 0 {
				continue
			}
			cellCount++
			lengths[len(options)], lists[c.Cell(i)], first[options[0]] = true, true, true
			for _, option := range options[1:] {
				later[option] = true
			}
			if len(options) > 1 && c.IsWord(i) {
				listCount++
			}
		}
		firstCount, laterCount := len(first), len(later)
		maps.Copy(first, later)
		optionCount := len(first)
		mobileCount := firstCount + laterCount - optionCount // The options that occur both first and later.
		if float64(listCount) >= minListShare*float64(cellCount) && len(lengths) > 1 && mobileCount >= minMobileCount &&
			len(lists) > optionCount && minCellsPerOption*optionCount <= cellCount {
			return separator
		}
	}
	return ""
}

// isAnySampled reports whether a sampled cell contains the separator.
func isAnySampled(c *Column, separator string) bool {
	if c.Text == nil {
		return false
	}
	for i := range sampleRows(c.Len()) {
		if strings.Contains(c.Text[i], separator) {
			return true
		}
	}
	return false
}

// newMultiSelect lists the options of c, and names a checkbox column for each that enough rows have.
func (t *Table) newMultiSelect(c *Column, separator string) MultiSelect {
	const minShare = 0.02
	m := MultiSelect{Column: c.Name, Separator: separator}
	counts := map[string]int{}
	for i := range c.Len() {
		for _, option := range splitOptions(c.Category(i), separator) {
			key := NormaliseOption(option)
			if counts[key] == 0 {
				m.Options = append(m.Options, option)
			}
			counts[key]++
		}
	}
	getCount := func(option string) int { return counts[NormaliseOption(option)] }
	slices.SortStableFunc(m.Options, func(a, b string) int { return cmp.Compare(getCount(b), getCount(a)) })
	m.Options = m.Options[:min(len(m.Options), maxLevelCount)]
	for _, option := range m.Options[:min(len(m.Options), maxIndicatorCount)] {
		if float64(getCount(option)) < minShare*float64(c.Len()) {
			break
		}
		name := c.Name + ": " + option
		for t.hasColumn(name) {
			name += "*"
		}
		m.Names = append(m.Names, name)
	}
	return m
}

// split returns the checkbox columns of c, and the rows that have an option beyond m.Options.
func (m *MultiSelect) split(c *Column) (checkboxes []*Column, unseenRows []int) {
	for _, name := range m.Names {
		numbers := slices.Repeat([]float64{math.NaN()}, c.Len())
		checkboxes = append(checkboxes, &Column{Name: name, Numbers: numbers, isOption: true})
	}
	indexOfKey := make(map[string]int, len(m.Options))
	for index, option := range m.Options {
		indexOfKey[NormaliseOption(option)] = index
	}
	for i := range c.Len() {
		hasUnseen := false
		for _, key := range splitOptions(NormaliseOption(c.Category(i)), m.Separator) {
			index, isKnown := indexOfKey[key]
			hasUnseen = hasUnseen || !isKnown
			if isKnown && index < len(checkboxes) {
				checkboxes[index].Numbers[i] = 1
			}
		}
		if hasUnseen {
			unseenRows = append(unseenRows, i)
		}
	}
	return checkboxes, unseenRows
}

// replaceColumns returns a table in which each key of replacements is replaced by its columns.
func (t *Table) replaceColumns(replacements map[*Column][]*Column) *Table {
	if len(replacements) == 0 {
		return t
	}
	replaced := &Table{Notes: t.Notes, indexByName: map[string]int{}}
	for _, original := range t.Columns {
		columns, isReplaced := replacements[original]
		if !isReplaced {
			columns = []*Column{original}
		}
		for _, c := range columns {
			if _, exists := replaced.indexByName[c.Name]; !exists || c.isOption {
				replaced.indexByName[c.Name] = len(replaced.Columns)
			}
			replaced.Columns = append(replaced.Columns, c)
		}
	}
	return replaced
}

// splitMultiSelects replaces the multi-select columns of Table by checkbox columns, which inherit their requests.
func (p *Prepared) splitMultiSelects(requests map[*Column]request, o Options) error {
	replacements := map[*Column][]*Column{}
	for _, c := range p.Table.Columns {
		r, separator := requests[c], ""
		switch {
		case r.isID, r.isTruth, r.describeExclusion(len(o.Columns) > 0) != "":
		case r.role == RoleMultiSelect:
			index := slices.IndexFunc(optionSeparators, func(s string) bool { return isAnySampled(c, s) })
			separator = optionSeparators[max(index, 0)]
		case r.role == "" && !r.isOrdinal && !r.isCategorical && o.isAutomatic(AutoRoles) && o.isAutomatic(AutoCategories):
			separator = detectSeparator(c)
		}
		if separator == "" {
			continue
		}
		m := p.Table.newMultiSelect(c, separator)
		if m.Names == nil && r.role != "" {
			return fmt.Errorf("column %s is %s in Options.Roles, but none of its options is in 2%% of the rows",
				text.Quote(c.Name), r.role)
		}
		if m.Names == nil {
			continue
		}
		p.MultiSelects = append(p.MultiSelects, m)
		p.addNote("Split %s at %q into a tick box for each of %s.",
			text.Quote(c.Name), separator, text.Count(len(m.Names), "common option"))
		replacements[c], _ = m.split(c)
		if r.role != "" {
			r.role = RoleCheckbox
		}
		for _, checkbox := range replacements[c] {
			requests[checkbox] = r
		}
	}
	p.Table = p.Table.replaceColumns(replacements)
	return nil
}

// splitNewMultiSelects repeats [Prepared.splitMultiSelects] on new rows, for the columns that gave a variable.
func (p *Prepared) splitNewMultiSelects() error {
	replacements := map[*Column][]*Column{}
	for _, m := range p.MultiSelects {
		if !slices.ContainsFunc(m.Names, func(name string) bool { return slices.Contains(p.Columns, name) }) {
			continue
		}
		c, err := p.getNewColumn(m.Column)
		if err != nil {
			return err
		}
		checkboxes, unseenRows := m.split(c)
		replacements[c] = checkboxes
		p.recordUnseen(c, unseenRows)
	}
	p.Table = p.Table.replaceColumns(replacements)
	return nil
}
