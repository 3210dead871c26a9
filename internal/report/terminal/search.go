package terminal

import (
	"fmt"
	"slices"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/index"
	"github.com/clustwise/clustwise/internal/candidates"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/partition"
)

// A searchView is a search with a letter for each overall winner.
type searchView struct {
	*clustwise.SearchResult
	result         *clustwise.Result
	overallWinners []*clustwise.SearchPoint
}

// isDefaultSearch reports whether r is a search of the default methods and grids.
func isDefaultSearch(r *clustwise.Result) bool {
	return r.Search != nil && len(r.Options.Search.Grids) == 0 &&
		slices.Equal(r.Options.Methods, candidates.ListSearchMethods())
}

// printBriefWinners prints each index's overall winner.
func (p *Printer) printBriefWinners(r *clustwise.Result) {
	v := searchView{SearchResult: r.Search, result: r}
	rows := [][]cell{v.buildHeader([]string{"index", "clustering"})}
	for _, ranking := range v.Rankings {
		if point := v.Point(ranking.Overall.Best); point != nil {
			rows = append(rows, buildPointRow(point,
				newCells(ranking.Index.Name+", "+ranking.Index.Title, point.Method+" "+formatSetting(point))))
		}
	}
	if len(rows) > 1 {
		p.printHeading("Each classic index's best of %s, which often misleads", text.Count(len(v.Points), "setting"))
		p.printTable(3, rows)
	}
}

func (p *Printer) printSearch(r *clustwise.Result, raw bool) {
	v := searchView{SearchResult: r.Search, result: r}
	for _, assigned := range []bool{false, true} {
		for _, ranking := range v.Rankings {
			name := ranking.Overall.Best
			if assigned {
				name = ranking.Overall.Assigned
			}
			if point := v.Point(name); point != nil && !slices.Contains(v.overallWinners, point) {
				v.overallWinners = append(v.overallWinners, point)
			}
		}
	}
	p.printSearchSize(v)
	p.printOverallWinners(v)
	p.printDisagreements(v)
	p.printMethodWinners(v)
	var shown []clustwise.Clustering
	for _, point := range v.overallWinners {
		if c := r.Clustering(point.Name); c != nil {
			winner := *c
			winner.Name, winner.SameAs = v.getLetter(point)+" "+c.Method, ""
			shown = append(shown, winner)
		}
	}
	if shown != nil {
		p.printHeading("What the overall winners are good and bad at")
		p.printProfiles(r, shown, raw)
	}
}

// getLetter returns the letter of an overall winner, or a space.
func (v searchView) getLetter(point *clustwise.SearchPoint) string {
	if i := slices.Index(v.overallWinners, point); i >= 0 {
		return string(rune('A' + i%26 + i/26*('a'-'A')))
	}
	return " "
}

func (p *Printer) printSearchSize(v searchView) {
	var distinct, flagged int
	for _, point := range v.Points {
		if point.SameAs == "" && point.Unscorable == "" {
			distinct++
			if point.Flags != nil {
				flagged++
			}
		}
	}
	summary := fmt.Sprintf("Tried %s, which gave %s with two or more clusters.", text.Count(len(v.Points), "setting"),
		text.Count(distinct, "different clustering"))
	if flagged > 0 && !v.result.Options.Search.KeepFlagged {
		summary += fmt.Sprintf(" %d of them cannot win, being lopsided, noisy or fragmented (--keep-flagged "+
			"lets them).", flagged)
	}
	p.printParagraph("%s", summary)
}

func (p *Printer) printOverallWinners(v searchView) {
	p.printHeading("Each index's best clustering")
	rows := [][]cell{v.buildHeader([]string{"index", "  clustering"}, "score")}
	var shown []*clustwise.SearchPoint
	var smaller, empty []string
	for _, ranking := range v.Rankings {
		x, w := ranking.Index, ranking.Overall
		addRow := func(label, name string, assigned bool) {
			point := v.Point(name)
			if point == nil {
				return
			}
			values := point.Scores
			shown = append(shown, point)
			if assigned && point.Assigned != nil {
				values = point.Assigned
			}
			rows = append(rows, buildPointRow(point, newCells(label,
				v.getLetter(point)+" "+point.Method+" "+formatSetting(point)), cell{text: formatScore(values, x.Name)}))
		}
		if w.Best == "" && w.Unfiltered == "" {
			empty = append(empty, x.Name)
			continue
		} else if w.Best == "" {
			rows = append(rows, newCells(x.Name+", "+x.Title, "  none that is not flagged"))
		}
		addRow(x.Name+", "+x.Title, w.Best, false)
		addRow("  with the flagged ones", w.Unfiltered, false)
		addRow("  with noise assigned", w.Assigned, true)
		if !x.Larger {
			smaller = append(smaller, x.Name)
		}
	}
	if len(rows) > 1 {
		p.printTable(3, rows)
		p.startSection()
		p.printWinnersLegend(v, shown, smaller)
	}
	for _, name := range empty {
		p.printParagraph("No winner for %s: %s.", name, v.explainMissingValue(name))
	}
	for _, point := range v.overallWinners {
		for _, at := range point.Edges() {
			p.printParagraph("%s is on its grid's edge: %s=%s is the %s tried (widen with --grid %s.%s=...).",
				v.getLetter(point), at.Param, at.Text, at.Edge, point.Method, at.Param)
		}
	}
}

func (v searchView) explainMissingValue(name string) string {
	for _, c := range v.result.Clusterings {
		if c.K > 1 && c.Undefined[name] != "" {
			return c.Undefined[name]
		}
	}
	return "no clustering gives it a value"
}

// printWinnersLegend explains what the table of overall winners holds.
func (p *Printer) printWinnersLegend(v searchView, shown []*clustwise.SearchPoint, smaller []string) {
	legend := "Higher scores are better."
	if smaller != nil {
		legend = "Higher scores are better, except for " + text.JoinFirst(smaller, 8) + "."
	}
	if v.Points[0].ARI != nil {
		legend += " ari is the agreement with " + v.result.Data.TruthColumn + ": 1 is perfect and 0 is chance."
	}
	p.printParagraph("%s", legend)
	for _, flag := range []partition.Flag{partition.Lopsided, partition.Noisy, partition.Fragmented} {
		if slices.ContainsFunc(shown, func(point *clustwise.SearchPoint) bool {
			return point.Flags != nil && point.Flags[0] == flag
		}) {
			p.printParagraph("%s: %s.", flag, flag.Meaning())
		}
	}
	if slices.ContainsFunc(v.Rankings, func(ranking clustwise.Ranking) bool { return ranking.Overall.Assigned != "" }) {
		p.printParagraph("with noise assigned: the winner when noise rows join their nearest cluster instead of " +
			"costing a penalty. Labelling ambiguous rows as noise often gains more than the penalty costs.")
	}
}

// printDisagreements says which indexes share a winner, and how alike the different winners are.
func (p *Printer) printDisagreements(v searchView) {
	if len(v.Agreement) == 0 {
		return
	}
	p.printHeading("Where the indexes disagree")
	header := newCells("", "best on", "K")
	var rows [][]cell
	var indexGroups [][]string
	for _, point := range v.overallWinners {
		var names []string
		for _, ranking := range v.Rankings {
			if ranking.Overall.Best == point.Name {
				names = append(names, ranking.Index.Name)
			}
		}
		if names == nil {
			continue
		}
		row := newCells(v.getLetter(point), text.JoinFirst(names, 5), fmt.Sprint(point.K))
		for _, earlier := range indexGroups {
			i := slices.IndexFunc(v.Agreement, func(pair clustwise.Pair) bool {
				return pair.A == earlier[0] && pair.B == names[0]
			})
			row = append(row, cell{text: formatFixed(v.Agreement[i].ARI)})
		}
		header = append(header, cell{text: "like " + v.getLetter(point)})
		rows = append(rows, row)
		indexGroups = append(indexGroups, names)
	}
	if len(rows) == 1 {
		p.printParagraph("Nowhere: every index picks A.")
		return
	}
	p.printTable(2, append([][]cell{header[:len(header)-1]}, rows...))
	p.startSection()
	p.printParagraph("like: the adjusted Rand index between two winners; 1 is the same and 0 is unrelated.")
	p.printBiases(v)
}

// printBiases says what kind of cluster each of the search's indexes favours.
func (p *Printer) printBiases(v searchView) {
	indexes := slices.DeleteFunc(index.All(), func(x index.Index) bool {
		isUsed := slices.ContainsFunc(v.Rankings, func(r clustwise.Ranking) bool { return r.Index.Name == x.Name })
		return x.Bias == "" || !isUsed
	})
	for _, group := range indexing.GroupBy(indexes, func(x index.Index) string { return x.Bias }) {
		verb := "favour"
		if len(group) == 1 {
			verb = "favours"
		}
		p.printParagraph("%s %s %s.", text.JoinFirst(index.Names(group), 8), verb, group[0].Bias)
	}
}
