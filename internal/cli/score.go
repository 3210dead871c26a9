package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/table"
)

func newScoreCommand() *cobra.Command {
	var t tableCommand
	var given labelsFlags
	var noise string
	var columns []string
	cmd := &cobra.Command{
		Use:   "score DATA --labels FILE",
		Short: "Judge clusterings that were made elsewhere",
		Long: "Judge clusterings that were made elsewhere. Each column of FILE, an id column aside, is one.\n" +
			"If the labels stand in DATA itself, name them with --label-columns.",
		Example: "  clustwise cluster examples/iris.csv --method pam -k 2..4 --out iris\n" +
			"  clustwise score examples/iris.csv --labels iris/labels.csv\n" +
			"  clustwise score examples/iris.csv --label-columns species",
		Args: requireOperands("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (given.path == "") == (len(columns) == 0) {
				return wrapUsageError(errors.New("score needs either --labels FILE, or --label-columns for labels " +
					"in the data"))
			}
			if len(columns) > 0 {
				t.input.preparation.Ignore = append(t.input.preparation.Ignore, columns...)
				t.input.reading.Text = columns
			}
			return t.run(cmd,
				func(ctx context.Context, data *table.Table, o clustwise.Options) (*clustwise.Result, error) {
					var labels *table.Table
					var err error
					if given.path != "" {
						labels, err = given.read(ctx, cmd.InOrStdin())
					} else {
						labels, err = data.Select(columns...)
					}
					if err != nil {
						return nil, err
					}
					result, err := clustwise.Score(ctx, data, labels, noise, o)
					if err == nil && given.path == "" {
						explainLabelColumns(result.Data.Ignored, labels.Names())
					}
					return result, err
				}, args[0], given.path)
		},
	}
	given.register(cmd.Flags())
	cmd.Flags().StringSliceVar(&columns, "label-columns", nil,
		"in place of --labels, the `columns` of DATA that hold labels")
	registerNoiseLabelFlag(cmd.Flags(), &noise)
	registerAdviceFlags(cmd.Flags(), &t.options)
	registerIndexFlags(cmd.Flags(), &t.options)
	t.register(cmd)
	return cmd
}

// explainLabelColumns corrects the reason for which the named columns were left out.
func explainLabelColumns(ignored []table.Ignored, names []string) {
	for i := range ignored {
		if slices.Contains(names, ignored[i].Column) {
			ignored[i].Reason = "it holds labels"
		}
	}
}

func registerNoiseLabelFlag(fs *pflag.FlagSet, noise *string) {
	fs.StringVar(noise, "noise-label", "", "a `label` that means noise, besides -1 and an empty cell")
}
