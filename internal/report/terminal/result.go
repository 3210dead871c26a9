package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/platform/indexing"
	"github.com/clustwise/clustwise/internal/platform/text"
)

// PrintResult prints a result of any command: a summary for a default run, and otherwise the verdict and the full
// tables. With raw, or if nothing was calibrated, the tables show raw values.
func (p *Printer) PrintResult(r *clustwise.Result, raw bool) {
	if (r.Screening != nil || isDefaultSearch(r)) && r.Advice != nil && !raw && !p.Invocation.ShowsDetails {
		p.printSummary(r)
		return
	}
	p.printVerdict(r)
	p.printPreparation(describePreparation(r), detailedPreparation)
	switch {
	case r.Search != nil:
		p.printSearch(r, raw)
	case r.Indexes == nil:
		p.printFits(r)
	default:
		p.printProfiles(r, r.Clusterings, raw)
	}
	p.printSkipped(r)
	p.printAdviceDetails(r)
}

// printFits describes clusterings that have no indexes.
func (p *Printer) printFits(r *clustwise.Result) {
	for _, c := range r.Clusterings {
		p.printHeading("%s: %s", c.Name, text.Count(c.K, "cluster"))
		printField := func(label, value string) {
			if value != "" {
				p.printItem("  "+padToWidth(label, 16), value)
			}
		}
		printField("sizes", formatSizes(c))
		printField("parameters", formatParameters(c))
		printField("model", c.Fit.Model)
		for i, value := range []*float64{c.Fit.Objective, c.Fit.LogLik, c.Fit.BIC} {
			if value != nil {
				printField([]string{"objective", "log-likelihood", "BIC"}[i], fmt.Sprintf("%.7g", *value))
			}
		}
		if c.Fit.Converged != nil && !*c.Fit.Converged {
			printField("stopped", "at the limit of "+text.Count(c.Fit.Iterations, "iteration"))
		}
		printField("fallback", c.Fallback)
		printField("approximate", c.Fit.Approximation)
		for _, flag := range c.Flags {
			printField(string(flag), flag.Meaning())
		}
		if e := c.External; e != nil {
			printField("known classes", fmt.Sprintf("ARI %s, VI %s, BCubed %s",
				formatFixed(e.ARI), formatFixed(e.VI), formatFixed(e.BCubed)))
		}
	}
}

func joinSizes(sizes []int, maxCount int) string {
	var list []string
	for _, size := range sizes {
		list = append(list, fmt.Sprint(size))
	}
	return text.JoinFirst(list, maxCount)
}

func formatSizes(c clustwise.Clustering) string {
	switch all := joinSizes(c.Sizes, 30); {
	case c.Noise == 0:
		return all
	case c.K == 0:
		return "all rows are noise"
	default:
		return fmt.Sprintf("%s; %d noise", all, c.Noise)
	}
}

func formatParameters(c clustwise.Clustering) string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		if v, isNumber := c.Params[name].(float64); isNumber {
			list = append(list, fmt.Sprintf("%s=%.6g", name, v))
		} else {
			list = append(list, fmt.Sprintf("%s=%v", name, c.Params[name]))
		}
	}
	return strings.Join(list, " ")
}

func (p *Printer) printSkipped(r *clustwise.Result) {
	for i, sentence := range describeSkipped(r.Skipped) {
		if i == 0 {
			p.startSection()
		}
		p.printParagraph("%s", sentence)
	}
}

// describeSkipped returns a sentence for each reason why methods gave no clustering.
func describeSkipped(skipped []clustwise.Skipped) (sentences []string) {
	for _, group := range indexing.GroupBy(skipped, func(s clustwise.Skipped) string { return s.Reason }) {
		reason := group[0].Reason
		var methods, ks []string
		for _, s := range group {
			methods = appendUnique(methods, s.Method)
			if s.K > 0 {
				ks = appendUnique(ks, fmt.Sprint(s.K))
			}
		}
		verb, atK := "Skipped", ""
		if group[0].Failed {
			verb = "Failed:"
		}
		if ks != nil {
			atK = " at K = " + text.JoinFirst(ks, 10)
		}
		subject := cmp.Or(text.JoinFirst(methods, 12), "every method")
		sentences = append(sentences, fmt.Sprintf("%s %s%s: %s.", verb, subject, atK, reason))
	}
	return sentences
}

func appendUnique(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
