package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/pipeline"
	"github.com/clustwise/clustwise/internal/platform/outdir"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/internal/report/frames"
	"github.com/clustwise/clustwise/read"
	"github.com/clustwise/clustwise/report/page"
	"github.com/clustwise/clustwise/table"
)

// wrapAnalysis returns analyse with the request's known classes, progress and hints. A successful call
// sets b.finishRun.
func (b *bridge) wrapAnalysis(analyse analysis, isLean bool) analysis {
	return func(ctx context.Context, data *table.Table, o clustwise.Options) (_ *clustwise.Result, err error) {
		if truthPath := b.getPath(bridgeTruthFile); pathExists(truthPath) {
			if data, o.Data.Truth, err = appendTruth(ctx, data, truthPath); err != nil {
				return nil, err
			}
		}
		b.hints.names = data.Names()
		o.Lean, o.Progress = isLean, b.newProgressReporter()
		result, err := analyse(ctx, data, o)
		if err != nil {
			return nil, err
		}
		result.Source = b.request.Title
		b.hints.addNames(result)
		rewriteMessagesWith(result, b.hints.rewrite)
		b.finishRun = func() error { return b.writeRun(ctx, data, result) }
		return result, nil
	}
}

// writeRun passes a new result and its frames to the package, and caches it.
func (b *bridge) writeRun(ctx context.Context, data *table.Table, result *clustwise.Result) error {
	files := []outdir.File{
		{Name: resultFile, Write: result.WriteJSON},
		{Name: "labels.frame", Write: func(w io.Writer) error { return frames.WriteLabels(w, result) }},
		{Name: "indexes.frame", Write: func(w io.Writer) error { return frames.WriteIndexes(w, result) }},
		{Name: "probabilities.frame", Write: func(w io.Writer) error {
			return frames.WriteProbabilities(ctx, w, result, data)
		}},
	}
	err := parallel.For(ctx, len(files), func(_ context.Context, i int) error {
		return b.writeFile(files[i].Name, files[i].Write)
	})
	if err != nil {
		return err
	}
	if c, err := pipeline.ChooseClustering(result, ""); err == nil {
		b.response.Pick = c.Name
	}
	b.response.Warnings = b.listWarnings(data, result)

	// The cached result must not keep the table in memory.
	for i := range result.Clusterings {
		result.Clusterings[i].MixtureRows = nil
	}
	b.cacheResult(result)
	time.AfterFunc(time.Second, debug.FreeOSMemory)
	return nil
}

// appendTruth returns data with the only column of the file at path, under a name that no other column has.
func appendTruth(ctx context.Context, data *table.Table, path string) (_ *table.Table, name string, err error) {
	classes, err := read.File(ctx, path, read.Options{})
	if err != nil {
		return nil, "", err
	}
	names, truth := data.Names(), classes.Columns[0]
	if data.Sparse != nil {
		names = append(names, data.Sparse.Names...)
	}
	for truth.Name = "truth"; slices.Contains(names, truth.Name); {
		truth.Name += "_"
	}
	var joined *table.Table
	if columns := append(slices.Clip(data.Columns), truth); data.Sparse != nil {
		joined, err = table.FromSparse(data.Sparse, columns...)
	} else {
		joined, err = table.New(columns...)
	}
	if err != nil {
		return nil, "", err
	}
	joined.Notes = data.Notes
	return joined, truth.Name, nil
}

// listWarnings returns what the reader skipped, and one sentence on the columns that the program chose to leave out.
func (b *bridge) listWarnings(data *table.Table, result *clustwise.Result) (warnings []string) {
	const maxListedColumns = 10
	for _, note := range data.Notes {
		warnings = append(warnings, b.hints.rewrite(note))
	}
	unused := slices.DeleteFunc(slices.Clone(result.Data.Ignored), func(ignored table.Ignored) bool {
		c, err := data.Column(ignored.Column)
		isRequested := ignored.IsExcluded || table.Matches(result.Options.Data.ID, ignored.Column) ||
			ignored.Column == result.Data.TruthColumn || result.Options.Data.Roles[ignored.Column] != ""
		return isRequested || err == nil && c.IsIndex
	})
	if len(unused) == 0 {
		return warnings
	}
	var sentence strings.Builder
	fmt.Fprintf(&sentence, "%s left out of the clustering", text.Count(len(unused), "column"))
	separator := ": "
	for _, ignored := range unused[:min(len(unused), maxListedColumns)] {
		fmt.Fprintf(&sentence, "%s%s (%s)", separator, text.Quote(ignored.Column), ignored.Reason)
		separator = ", "
	}
	if len(unused) > maxListedColumns {
		sentence.WriteString(", and more")
	}
	return append(warnings, sentence.String()+b.hints.rewrite(". A column in --ignore raises no warning."))
}

// writePrediction passes the outcome of predict to the package.
func (b *bridge) writePrediction(p *clustwise.Prediction) error {
	rewriteMessagesWith(p, b.hints.rewrite)
	b.response.Attributes = map[string]any{
		"clustering": p.Clustering, "notes": append([]string{}, p.Notes...), "drift": p.Drift,
	}
	return b.writeFile(bridgeOutputFile, func(w io.Writer) error { return frames.WritePrediction(w, p) })
}

// writeResultView writes the report of a result, or a frame about one of its clusterings.
func (b *bridge) writeResultView() error {
	result, err := b.getResult()
	if err != nil {
		return err
	}
	if b.request.Command == "report" {
		return b.writeFile(bridgeOutputFile, func(w io.Writer) error { return page.Write(w, result) })
	}
	c, err := pipeline.ChooseClustering(result, b.request.Clustering)
	if _, needsName := errors.AsType[*pipeline.NoPickError](err); needsName {
		return fmt.Errorf("%w with --clustering", err)
	}
	if err != nil {
		return err
	}
	attributes := map[string]any{"clustering": c.Name}
	b.response.Attributes = attributes
	return b.writeFile(bridgeOutputFile, func(w io.Writer) (err error) {
		if b.request.Command == "embedding" {
			attributes["cluster_names"] = frames.ListClusterNames(c)
			attributes["titles"], err = frames.WriteEmbedding(w, result, c)
			return err
		}
		description, err := frames.FindDescription(result, c)
		if err != nil {
			return err
		}
		switch b.request.Command {
		case "rules":
			attributes["sql"] = description.SQL
			return frames.WriteRules(w, c, description)
		case "profiles":
			return frames.WriteProfiles(w, c, description)
		}
		return fmt.Errorf("the request has the unknown command %s", text.Quote(b.request.Command))
	})
}
