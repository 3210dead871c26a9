package text

import "strings"

// A WordSet maps each of its words to true.
type WordSet map[string]bool

// NewWordSet returns the set of the words in list, which white space separates.
func NewWordSet(list string) WordSet {
	set := WordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
