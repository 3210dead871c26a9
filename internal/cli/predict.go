package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/pipeline"
	"github.com/clustwise/clustwise/internal/platform/outdir"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/report/sheet"
)

// The files of a prediction.
const (
	predictionsFile = "predictions.csv"
	driftFile       = "drift.csv"
)

type predictFlags struct {
	reading         readFlags
	clustering, out string
	json, csv       bool
	threads         int
}

func newPredictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict RESULT NEWDATA",
		Short: "Assign new rows to the clusters of a saved result",
		Long: "Assign new rows to the clusters of a saved result, which is a result.json or its directory.\n" +
			"Columns are matched by name, and prepared as the original ones were.",
		Example: "  clustwise compare examples/iris.csv -k 3 --out iris\n" +
			"  clustwise predict iris examples/iris.csv --clustering pam --csv",
		Args: requireOperands("RESULT", "NEWDATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, resolveResultPath(args[0]), args[1]) },
	}
	fs := cmd.Flags()
	fs.StringVar(&f.clustering, "clustering", "",
		"the clustering's `name` (default: the one that the result recommends)")
	fs.StringVar(&f.out, "out", "", "write "+predictionsFile+" and "+driftFile+" to this `directory`")
	fs.BoolVar(&f.csv, "csv", false, "print every row as CSV instead of the summary")
	fs.BoolVar(&f.json, "json", false, "print JSON instead of the summary")
	fs.IntVar(&f.threads, "threads", 0, "use at most `N` threads (default: all cores)")
	f.reading.register(fs)
	return cmd
}

func (f *predictFlags) run(cmd *cobra.Command, stored, dataPath string) (err error) {
	if f.json && f.csv {
		return wrapUsageError(fmt.Errorf("choose one of --json and --csv"))
	}
	if err := f.reading.reading.Check(); err != nil {
		return wrapUsageError(err)
	}
	var dir *outdir.Dir
	if f.out != "" {
		if dir, err = outdir.Open(f.out, []string{stored, dataPath}, predictionsFile, driftFile); err != nil {
			return err
		}
	}
	result, err := loadResult(cmd.Context(), stored)
	if err != nil {
		return err
	}
	ctx := parallel.WithThreads(cmd.Context(), f.threads)
	f.reading.reading.ClearTotals, f.reading.reading.ClearIrregularRows = getBridge(ctx) != nil, true
	data, err := f.reading.read(ctx, dataPath, cmd.InOrStdin(), result.Data.TextColumns()...)
	if err != nil {
		return err
	}
	prediction, err := clustwise.Predict(ctx, result, f.clustering, data)
	if _, needsName := errors.AsType[*pipeline.NoPickError](err); needsName {
		return fmt.Errorf("%w with --clustering", err)
	}
	if err != nil {
		return err
	}
	rewriteMessages(prediction)
	writeCSV := func(w io.Writer) error { return sheet.Prediction(w, prediction) }
	if dir != nil {
		writeDrift := func(w io.Writer) error { return sheet.WriteDrift(w, prediction) }
		files := []outdir.File{{Name: predictionsFile, Write: writeCSV}, {Name: driftFile, Write: writeDrift}}
		if err := dir.Add(ctx, files...); err != nil {
			return err
		}
		reportReplacedFiles(cmd.ErrOrStderr(), dir)
	}
	if b := getBridge(ctx); b != nil {
		return b.writePrediction(prediction)
	}
	switch {
	case f.json:
		return json.NewEncoder(cmd.OutOrStdout()).Encode(prediction)
	case f.csv:
		for _, note := range data.Notes {
			printNote(cmd, rewriteOptionNames(note))
		}
		reportDriftWarnings(cmd.ErrOrStderr(), prediction)
		return writeTerminalSafe(cmd.OutOrStdout(), writeCSV)
	}
	p := newPrinter(cmd)
	p.Prediction(prediction)
	return p.Flush()
}

// reportDriftWarnings writes what a reader of the CSV alone could overlook.
func reportDriftWarnings(w io.Writer, p *clustwise.Prediction) {
	if count := p.Drift.RejectedRows; count > 0 {
		fmt.Fprintf(w, "Rejected %s; the reason column says why.\n", text.Count(count, "row"))
	}
	for _, warning := range p.Drift.Warnings {
		fmt.Fprintln(w, text.Printable(warning))
	}
}

// resolveResultPath returns the path of a stored result, given that or its directory.
func resolveResultPath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, resultFile)
	}
	return path
}

func readResult(path string) (*clustwise.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	result, err := clustwise.ReadResult(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}
