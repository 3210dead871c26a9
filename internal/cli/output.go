package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/platform/outdir"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/report/page"
	"github.com/clustwise/clustwise/report/sheet"
	"github.com/clustwise/clustwise/table"
)

// The files of a result, besides the page.
const (
	resultFile        = "result.json"
	labelsFile        = "labels.csv"
	indexesFile       = "indexes.csv"
	probabilitiesFile = "probabilities.csv"
	labelledFile      = "labelled.csv"
	segmentsFile      = "segments.csv"
	profileFile       = "profile.csv"
	rulesFile         = "rules.sql"
)

// outputFlags select the destinations of a result.
type outputFlags struct {
	json, raw, withLabels, openBrowser, noRowValues bool
	path                                            string
	dir                                             *outdir.Dir
}

func (f *outputFlags) register(fs *pflag.FlagSet) {
	fs.StringVar(&f.path, "out", "",
		"write "+page.Name+", "+resultFile+", and the labels, segments and indexes to this `directory`")
	fs.BoolVar(&f.withLabels, "with-labels", false,
		"also write "+labelledFile+": the input table with the labels added")
	fs.BoolVar(&f.noRowValues, "no-row-values", false,
		"store no row's values: write no "+page.Name+", and a "+resultFile+" that cannot predict")
	fs.BoolVar(&f.openBrowser, "open", false, "show "+page.Name+" in the browser")
	fs.BoolVar(&f.json, "json", false, "print "+resultFile+" instead of the table")
	fs.BoolVar(&f.raw, "raw", false, "print raw index values instead of calibrated ones")
}

// storesRowValues reports whether the result is stored with what the report and predict need.
func (f *outputFlags) storesRowValues() bool { return (f.json || f.path != "") && !f.noRowValues }

// open checks, before the run, that its files can be written.
func (f *outputFlags) open(inputs []string) (err error) {
	if f.openBrowser && f.noRowValues {
		return wrapUsageError(errors.New("--open needs the report, which --no-row-values does not write"))
	}
	if f.path == "" {
		if f.withLabels || f.openBrowser {
			return wrapUsageError(errors.New("--with-labels and --open need --out, the directory for the files"))
		}
		return nil
	}
	if ext := filepath.Ext(f.path); slices.Contains([]string{".csv", ".xlsx", ".json", ".html"}, ext) &&
		!pathExists(f.path) {
		return wrapUsageError(fmt.Errorf("--out names a directory for several files, so leave out %s", ext))
	}
	names := []string{
		resultFile, labelsFile, indexesFile, probabilitiesFile, segmentsFile, profileFile, rulesFile, page.Name,
	}
	if f.withLabels {
		names = append(names, labelledFile)
	}
	if f.dir, err = outdir.Open(f.path, inputs, names...); err != nil {
		return err
	}
	return f.dir.Claim(func(name string) bool { return name == labelledFile || slices.Contains(names, name) })
}

// write stores the result and prints it. A run whose files cannot be written is still printed.
func (f *outputFlags) write(
	ctx context.Context, cmd *cobra.Command, data *table.Table, result *clustwise.Result,
) error {
	if f.dir == nil {
		return f.print(cmd, result)
	}
	files := listResultFiles(ctx, data, result)
	if f.withLabels {
		files = append(files, outdir.File{Name: labelledFile, Write: func(w io.Writer) error {
			return sheet.Labelled(w, result, data)
		}})
	}
	storeErr := f.dir.Replace(ctx, files...)
	if storeErr != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if err := cmp.Or(storeErr, f.print(cmd, result)); err != nil {
		return err
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Wrote to %s: %s.\n", text.Printable(f.path), strings.Join(names, ", "))
	reportReplacedFiles(cmd.ErrOrStderr(), f.dir)
	if f.openBrowser {
		return openInBrowser(filepath.Join(f.path, page.Name))
	}
	return nil
}

// reportReplacedFiles names the files of an earlier run that the last write to dir overwrote or deleted.
func reportReplacedFiles(w io.Writer, dir *outdir.Dir) {
	if dir.Replaced != nil {
		fmt.Fprintf(w, "Replaced the earlier %s.\n", text.Printable(strings.Join(dir.Replaced, ", ")))
	}
	if dir.Removed != nil {
		fmt.Fprintf(w, "Removed the earlier %s, which this run does not write.\n",
			text.Printable(strings.Join(dir.Removed, ", ")))
	}
}

func (f *outputFlags) print(cmd *cobra.Command, result *clustwise.Result) error {
	if f.json {
		return result.WriteJSON(cmd.OutOrStdout())
	}
	p := newPrinter(cmd)
	p.PrintResult(result, f.raw)
	return p.Flush()
}

// listResultFiles returns the files that store the result of a run on data.
func listResultFiles(ctx context.Context, data *table.Table, result *clustwise.Result) []outdir.File {
	files := []outdir.File{
		{Name: resultFile, Write: result.WriteJSON},
		{Name: labelsFile, Write: func(w io.Writer) error { return sheet.Labels(w, result) }},
		{Name: indexesFile, Write: func(w io.Writer) error { return sheet.Indexes(w, result) }},
	}
	if result.View != nil {
		files = slices.Insert(files, 0, outdir.File{Name: page.Name, Write: func(w io.Writer) error {
			return page.Write(w, result)
		}})
	}
	if sheet.HasProbabilities(result) {
		files = append(files, outdir.File{Name: probabilitiesFile, Write: func(w io.Writer) error {
			return sheet.Probabilities(ctx, w, result, data)
		}})
	}
	return append(files, listSegmentFiles(result)...)
}

// listSegmentFiles returns the files that describe the clusters of the result's pick.
func listSegmentFiles(result *clustwise.Result) (files []outdir.File) {
	c, description := sheet.FindDescribedClustering(result)
	if c == nil {
		return nil
	}
	files = append(files, outdir.File{Name: segmentsFile, Write: func(w io.Writer) error {
		return sheet.WriteSegments(w, c, description)
	}})
	if len(description.Profile) > 0 {
		files = append(files, outdir.File{Name: profileFile, Write: func(w io.Writer) error {
			return sheet.WriteProfile(w, c, description)
		}})
	}
	if description.SQL != "" {
		files = append(files, outdir.File{Name: rulesFile, Write: func(w io.Writer) error {
			_, err := fmt.Fprintln(w, description.SQL)
			return err
		}})
	}
	return files
}
