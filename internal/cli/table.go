package cli

import (
	"context"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/pipeline"
	"github.com/clustwise/clustwise/table"
)

// A tableCommand is what the commands that turn one table into a result have in common.
type tableCommand struct {
	options  clustwise.Options
	input    inputFlags
	output   outputFlags
	external externalFlags
}

// An analysis is the library call that a command makes.
type analysis func(ctx context.Context, data *table.Table, o clustwise.Options) (*clustwise.Result, error)

// register adds the shared flags, which help shows after the command's own.
func (t *tableCommand) register(cmd *cobra.Command) {
	t.output.register(cmd.Flags())
	t.input.register(cmd.Flags())
	registerRunFlags(cmd.Flags(), &t.options)
}

// run reads the first of the input files, analyses it and reports the result.
func (t *tableCommand) run(cmd *cobra.Command, analyse analysis, inputs ...string) (err error) {
	o := t.options
	if o.Data, err = t.input.options(); err != nil {
		return wrapUsageError(err)
	}
	if o.CustomMethods, err = t.external.buildMethods(); err != nil {
		return wrapUsageError(err)
	}
	if err := pipeline.CheckOptions(o); err != nil {
		return wrapUsageError(err)
	}
	if err := t.output.open(inputs); err != nil {
		return err
	}
	if b := getBridge(cmd.Context()); b != nil {
		analyse = b.wrapAnalysis(analyse, t.output.noRowValues)
		t.input.reading.ClearTotals = true // The package aligns the labels with its data frame by position.
	}
	ctx, start := limitResources(cmd.Context(), &o), time.Now()
	bar := startProgress(cmd.ErrOrStderr())
	defer bar.stop()
	data, err := t.input.load(ctx, inputs[0], cmd.InOrStdin(), o.Data, o.Memory)
	if err != nil {
		return err
	}
	reading := time.Since(start)
	o.Lean, o.Progress = !t.output.storesRowValues(), bar.update
	o.QuotesRows = !t.output.noRowValues
	result, err := analyse(ctx, data, o)
	if bar.stop(); err != nil {
		return err
	}
	if result.Seconds["read"] = reading.Seconds(); inputs[0] != "-" {
		result.Source = filepath.Base(inputs[0])
	}
	rewriteMessages(result)
	return t.output.write(ctx, cmd, data, result)
}
