package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/candidates"
	"github.com/clustwise/clustwise/internal/pipeline"
	"github.com/clustwise/clustwise/table"
)

func newSearchCommand() *cobra.Command {
	var t tableCommand
	cmd := &cobra.Command{
		Use:   "search DATA",
		Short: "Try methods over grids of their parameters, and let each classic index pick",
		Long: "search runs seven methods over grids of their parameters. Silhouette, Calinski-Harabasz,\n" +
			"Davies-Bouldin and DBCV each pick a winner, leaving out the lopsided, noisy and fragmented\n" +
			"clusterings that flatter them. Known classes only judge the winners, and never steer the search.",
		Example: "  clustwise search examples/rings.csv --truth shape\n" +
			"  clustwise search examples/quakes.csv --methods dbscan --grid eps=0.2..1:17 --grid minpts=5,10",
		Args: requireOperands("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(t.options.Methods) == 0 {
				t.options.Methods, t.input.preparation.Automatic = candidates.ListSearchMethods(), true
			}
			return t.run(cmd, runSearch, args[0])
		},
	}
	fs := cmd.Flags()
	registerMethodsFlag(fs, &t.options)
	registerSearchFlags(fs, &t.options)
	registerFitFlags(fs, &t.options)
	registerAdviceFlags(fs, &t.options)
	registerIndexFlags(fs, &t.options)
	t.register(cmd)
	registerDetailsFlag(fs)
	t.external.register(fs)
	fs.Lookup("methods").Usage = "the `methods` to run (default: " + strings.Join(candidates.ListSearchMethods(), ",") +
		")"
	fs.Lookup("clusters").Usage = "numbers of clusters, for the methods that take one: 3, 2..8 or 2,4,6 " +
		"(default: 2..10)"
	fs.Lookup("indexes").Usage = "the `indexes` in the winners' profile (default: profile)"
	fs.Lookup("exact-rows").Usage = fmt.Sprintf("try the grids on a sample of `N` rows if there are more (default %d)",
		candidates.SearchRows)
	return cmd
}

func runSearch(ctx context.Context, data *table.Table, o clustwise.Options) (*clustwise.Result, error) {
	if err := pipeline.CheckSearchOptions(o); err != nil {
		return nil, wrapUsageError(err)
	}
	return clustwise.Search(ctx, data, o)
}

// registerSearchFlags adds the flags that only a search has.
func registerSearchFlags(fs *pflag.FlagSet, o *clustwise.Options) {
	fs.Var(newParsedFlag("name=values", func(item string) error {
		name, values, found := strings.Cut(item, "=")
		if !found {
			return errors.New("write name=values")
		}
		if o.Search.Grids == nil {
			o.Search.Grids = map[string]string{}
		}
		o.Search.Grids[name] = values
		return nil
	}), "grid", "replace one axis, as in minpts=4,8 or kmeans.k=2..20, or dbscan.eps=0.1..2:30 for 30 values")
	fs.StringSliceVar(&o.Search.RankBy, "rank-by", nil,
		"the `indexes` that each pick a winner (default: asw,ch,db,dbcv)")
	fs.BoolVar(&o.Search.KeepFlagged, "keep-flagged", false, "let lopsided, noisy and fragmented clusterings win")
}
