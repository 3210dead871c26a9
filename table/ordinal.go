package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
)

var (
	// intervalPattern matches 18-24, $10,000 to $19,999, <18, "under 18", 65+, "3 or more years" and 0-5kg.
	intervalPattern = regexp.MustCompile(`^(<=?|≤|under|below|less than|up to|>=?|≥|over|above|more than)? ?[$€£]?` +
		`(\d[\d,]*(?:\.\d+)?)(k\b)?%? ?` +
		`(\+|or more|or older|and over|and above|or less|(?:-|–|to) ?[$€£]?\d[\d,.]*(?:k\b)?%?)?` +
		`(?: ?[a-z/]+){0,2}$`)
	// numberedAnswerPattern matches "1 - Poor", "5 = Very good" and "3 (neutral)".
	numberedAnswerPattern = regexp.MustCompile(`^(\d{1,2})(?: [-–] | ?[=:] ?|[.)] | \()\pL`)
	// heightPattern matches feet and inches: 5'10", "under 5 ft." and 6'6" and above.
	heightPattern = regexp.MustCompile(
		`^(under |over )?([3-7]) ?(?:'|’|ft\.?) ?(?:(\d\d?) ?(?:"|”|''|in\.?)?)?( and above)?$`)
)

// rankNumericAnswer returns the sort key of an interval or a numbered answer. isMarked is false for a bare number.
func rankNumericAnswer(cell string) (rank float64, isMarked, ok bool) {
	cell = strings.ToLower(cell)
	if fields := numberedAnswerPattern.FindStringSubmatch(cell); fields != nil {
		return ParseNumber(fields[1]), true, true
	}
	const offset = 1e-3 // Puts "under 18" before, and "18-24" after, a bare 18.
	if fields := heightPattern.FindStringSubmatch(cell); fields != nil {
		offsets := map[string]float64{"under ": -offset, "over ": offset}
		return 12*ParseNumber(fields[2]) + ParseNumber(cmp.Or(fields[3], "0")) + offsets[fields[1]], true, true
	}
	fields := intervalPattern.FindStringSubmatch(cell)
	if fields == nil { // An answer such as "none" or "do not watch" comes first.
		return math.Inf(-1), false, isNegativeAnswer(cell)
	}
	prefix, suffix := fields[1], fields[4]
	rank = ParseNumber(strings.ReplaceAll(fields[2], ",", ""))
	if fields[3] == "k" || strings.HasSuffix(suffix, "k") && rank < 1000 {
		rank *= 1000
	}
	switch {
	case slices.Contains([]string{"<", "<=", "≤", "under", "below", "less than", "up to"}, prefix), suffix == "or less":
		rank -= offset
	case prefix != "" || suffix != "":
		rank += offset
	}
	return rank, prefix != "" || suffix != "", true
}

// orderLevels returns the levels in ascending order if they are answers on one scale, and otherwise nil. Spellings
// that differ only in letter case or separators are one level. nonAnswers lists the cells that are on no scale.
func orderLevels(levels []string) (ordered, nonAnswers []string) {
	const minLevelCount, maxLevelCount = 3, 30
	var answers []string
	seen := text.WordSet{}
	for _, level := range levels {
		switch key := normaliseLevel(level); {
		case isNonAnswer(level):
			nonAnswers = append(nonAnswers, level)
		case !seen[key]:
			seen[key] = true
			answers = append(answers, level)
		}
		if len(answers) > maxLevelCount {
			return nil, nil
		}
	}
	if len(answers) < minLevelCount {
		return nil, nil
	}
	ranks := rankAnswers(answers)
	slices.SortStableFunc(answers, func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
	for i := 1; i < len(answers); i++ {
		if ranks[answers[i]] == ranks[answers[i-1]] {
			return nil, nil
		}
	}
	return answers, nonAnswers
}

// rankAnswers returns each answer's rank on the first scale that has them all, or nil.
func rankAnswers(answers []string) map[string]float64 {
	keys := make([]string, len(answers))
	for i, answer := range answers {
		keys[i] = normaliseAnswer(answer)
	}
	if ranks := rankOnScale(answers, keys); ranks != nil {
		return ranks
	}
	if ranks := rankLabelledEnds(answers); ranks != nil {
		return ranks
	}
	// Numerals beside a common word are often nominal, as in "group two".
	if keys = removeCommonWords(keys); !slices.Contains(keys, "two") {
		if ranks := rankOnScale(answers, keys); ranks != nil {
			return ranks
		}
	}
	ranks, hasMarkedAnswer := map[string]float64{}, false
	for _, answer := range answers {
		rank, isMarked, ok := rankNumericAnswer(answer)
		if !ok {
			return nil
		}
		ranks[answer], hasMarkedAnswer = rank, hasMarkedAnswer || isMarked
	}
	if !hasMarkedAnswer {
		return nil
	}
	return ranks
}

// rankLabelledEnds returns the ranks of a numeric scale whose two ends are words, as in "Poor", 2, 3, 4, "Excellent".
func rankLabelledEnds(answers []string) map[string]float64 {
	ranks, ends := map[string]float64{}, []string(nil)
	for _, answer := range answers {
		ranks[answer] = ParseNumber(answer)
		if math.IsNaN(ranks[answer]) {
			ends = append(ends, answer)
		}
	}
	if len(ends) != 2 {
		return nil
	}
	endRanks := rankOnScale(ends, []string{normaliseAnswer(ends[0]), normaliseAnswer(ends[1])})
	order := cmp.Compare(endRanks[ends[0]], endRanks[ends[1]])
	if order == 0 {
		return nil
	}
	ranks[ends[0]], ranks[ends[1]] = math.Inf(order), math.Inf(-order)
	return ranks
}

// rankOnScale returns each answer's rank on the first scale that has all keys, or nil. keys[i] stands for answers[i].
func rankOnScale(answers, keys []string) map[string]float64 {
	for _, scale := range getAnswerScales() {
		ranks := map[string]float64{}
		for i, answer := range answers {
			rank, ok := scale[keys[i]]
			if !ok {
				break
			}
			ranks[answer] = rank
		}
		if len(ranks) == len(answers) {
			return ranks
		}
	}
	return nil
}

// removeCommonWords returns the normalised answers without a leading "yes," or "no," and without the words that all of
// them contain: "yes, very useful" becomes "very" if each answer has "useful".
func removeCommonWords(keys []string) []string {
	wordLists, keyCounts := make([][]string, len(keys)), map[string]int{}
	for i, key := range keys {
		key = strings.TrimPrefix(strings.TrimPrefix(key, "yes, "), "no, ")
		wordLists[i] = strings.Fields(key)
		for word := range text.NewWordSet(key) {
			keyCounts[word]++
		}
	}
	isCommon := func(word string) bool { return keyCounts[word] == len(keys) }
	reduced := make([]string, len(keys))
	for i, words := range wordLists {
		reduced[i] = strings.Join(slices.DeleteFunc(words, isCommon), " ")
	}
	return reduced
}
