package terminal

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// maxSummaryLines leaves two lines of a 40-line screen for standard error.
const maxSummaryLines = 38

// A summaryLayout sets how much of each section a summary shows.
type summaryLayout struct {
	preparation      preparationLayout
	clusterCount     int
	showsRules       bool
	showsTraits      bool // Follow a truncated name by the cluster's first trait, if its rule is not shown.
	alternativeCount int
}

// listSummaryLayouts returns the layouts from the longest to the shortest.
func listSummaryLayouts(clusterCount int) []summaryLayout {
	const maxClusters, minClusters = 20, 3
	layout := summaryLayout{detailedPreparation, min(clusterCount, maxClusters), true, true, 3}
	layouts := []summaryLayout{layout}
	addLayout := func(shorten func()) {
		shorten()
		layouts = append(layouts, layout)
	}
	addLayout(func() { layout.preparation.joinsNotes = true })
	addLayout(func() { layout.alternativeCount = 2 })
	addLayout(func() { layout.showsRules, layout.preparation.joinsNotes = false, false })
	addLayout(func() { layout.preparation.joinsNotes = true })
	addLayout(func() { layout.showsTraits, layout.preparation.joinsNotes = false, false })
	addLayout(func() { layout.preparation.joinsNotes = true })
	for layout.clusterCount > minClusters {
		addLayout(func() { layout.clusterCount-- })
	}
	addLayout(func() { layout.preparation.abbreviatesLists = true })
	addLayout(func() { layout.alternativeCount = 0 })
	addLayout(func() { layout.preparation.showsRoles = false })
	return layouts
}

// printSummary prints a default run in the longest layout that fits in maxSummaryLines. If none fits, the last notes
// go to Invocation.Overflow.
func (p *Printer) printSummary(r *clustwise.Result) {
	view := describePreparation(r)
	// A method that does not apply matters only if no other gave a clustering at its K.
	skipped := slices.DeleteFunc(slices.Clone(r.Skipped), func(s clustwise.Skipped) bool {
		return !s.Failed && slices.ContainsFunc(r.Clusterings, func(c clustwise.Clustering) bool { return c.K == s.K })
	})
	view.notes = append(view.notes, describeSkipped(skipped)...)
	notes := view.notes
	var layout summaryLayout
	isWithinLimit := func() bool {
		probe := NewPrinter(io.Discard, false)
		probe.Invocation = p.Invocation
		probe.printSections(r, view, layout)
		return probe.lineCount <= maxSummaryLines
	}
	for _, layout = range listSummaryLayouts(r.Advice.Picks[r.Advice.Aim].K) {
		if isWithinLimit() {
			break
		}
	}
	for p.Invocation.Overflow != nil && len(view.notes) > 0 && !isWithinLimit() {
		view.notes = view.notes[:min(len(view.notes)-1, 4*maxSummaryLines)]
	}
	if overflow := notes[len(view.notes):]; len(overflow) > 0 {
		notePrinter := NewPrinter(p.Invocation.Overflow, false)
		for _, note := range overflow {
			notePrinter.printItem("Note: ", note)
		}
		_ = notePrinter.Flush() // A failure of standard error cannot be reported.
	}
	p.printSections(r, view, layout)
}

func (p *Printer) printSections(r *clustwise.Result, view preparationView, layout summaryLayout) {
	p.printVerdict(r)
	pick := r.Clustering(r.Advice.Pick())
	if pick != nil && pick.External != nil {
		p.printItem("- ", fmt.Sprintf("Its agreement (ARI) with %s is %s, where 1 is perfect and 0 is chance.",
			text.Quote(r.Data.TruthColumn), formatFixed(pick.External.ARI)))
	}
	p.printPreparation(view, layout.preparation)
	if pick != nil {
		p.printClusters(r, pick, layout)
	}
	switch {
	case r.Search != nil && layout.alternativeCount > 0:
		p.printBriefWinners(r)
	case r.Search == nil && pick != nil:
		p.printAlternatives(r, pick, layout.alternativeCount)
	}
	if !p.Invocation.OmitsCommands {
		p.printNextSteps(r)
	}
}

func (p *Printer) printAlternatives(r *clustwise.Result, pick *clustwise.Clustering, maxCount int) {
	const maxListedSizes = 5
	alternatives := listAlternatives(r, pick)
	alternatives = alternatives[:min(len(alternatives), maxCount)]
	if len(alternatives) == 0 {
		return
	}
	p.printHeading("Alternatives (--describe NAME shows one)")
	nameWidth := 0
	for _, c := range alternatives {
		nameWidth = max(nameWidth, measureWidth(c.Name))
	}
	for _, c := range alternatives {
		facts := text.Count(c.K, "cluster")
		if c.K <= maxListedSizes {
			facts += " (" + joinSizes(c.Sizes, maxListedSizes) + " rows)"
		}
		if c.Noise > 0 {
			facts += " and " + text.Count(c.Noise, "noise row")
		}
		if c.External != nil {
			facts += ", ARI " + formatFixed(c.External.ARI)
		}
		if merit := describeMerit(r, pick, c); merit != "" {
			facts += ": " + merit
		}
		p.printItem("  "+padToWidth(c.Name, nameWidth+2), facts)
	}
}

// listAlternatives returns the eligible clusterings that differ from the pick and from each other: first those that
// the verdict or the screening names, then, in the order of the aim's ranking, those with a merit or another K.
func listAlternatives(r *clustwise.Result, pick *clustwise.Clustering) (alternatives []*clustwise.Clustering) {
	a := r.Advice
	names := []string{r.Screening.NonRepeating, a.Picks[a.Aim].RunnerUp, r.Screening.OtherGranularity}
	for _, score := range a.GetAim(a.Aim).Ranking {
		names = append(names, score.Name)
	}
	getPartitionName := func(c *clustwise.Clustering) string { return cmp.Or(c.SameAs, c.Name) }
	isListed := map[string]bool{getPartitionName(pick): true}
	isKListed := map[int]bool{pick.K: true}
	for _, name := range names {
		c := r.Clustering(name)
		if c == nil || isListed[getPartitionName(c)] || a.GetEntry(name).Barred != "" {
			continue
		}
		if !isKListed[c.K] || describeMerit(r, pick, c) != "" {
			isListed[getPartitionName(c)], isKListed[c.K] = true, true
			alternatives = append(alternatives, c)
		}
	}
	return alternatives
}

// describeMerit returns a reason to consider c instead of the pick, or "".
func describeMerit(r *clustwise.Result, pick, c *clustwise.Clustering) string {
	a := r.Advice
	switch {
	case c.Name == r.Screening.NonRepeating:
		return "the best that does not just repeat one or two columns"
	case c.Name == r.Screening.OtherGranularity && c.K < pick.K:
		return "a coarser grouping that is clear too"
	case c.Name == r.Screening.OtherGranularity:
		return "a finer grouping that is clear too"
	case c.Name == a.Picks[a.Aim].RunnerUp:
		return "the runner-up"
	}
	for _, aim := range a.Aims {
		if a.Picks[aim.Name].Name == c.Name {
			return "best for --aim " + aim.Name
		}
	}
	return ""
}

func (p *Printer) printNextSteps(r *clustwise.Result) {
	const label, maxCommandWidth, maxPathWidth = "Next: ", 70, 30
	indent := strings.Repeat(" ", len(label))
	directory := truncateToWidth(p.Invocation.OutputDirectory, maxPathWidth)
	if directory != p.Invocation.OutputDirectory {
		directory = "DIR"
	}
	p.startSection()
	switch command := p.Invocation.CommandLine; {
	case r.Advice.Pick() == "":
		p.printItem(label, "add --details to see the clusterings that were ruled out.")
	case directory == "" && (command == "" || len(command) > maxCommandWidth):
		p.printItem(label, "add --out DIR to save each row's cluster and a report, or --details to print all scores.")
	case directory == "":
		p.printItem(label, command+" --out results")
		p.printItem(indent, "saves each row's cluster and a report with pictures. --details prints all scores.")
	case r.View == nil:
		p.printItem(label, filepath.Join(directory, "labels.csv")+" has each row's cluster.")
	default:
		p.printItem(label, "open "+filepath.Join(directory, "report.html")+"; labels.csv there has each row's cluster.")
		p.printItem(indent, "clustwise predict "+directory+" NEW.csv assigns new rows to these clusters.")
	}
}
