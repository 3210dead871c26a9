package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/clustwise/clustwise"
	"github.com/clustwise/clustwise/internal/platform/memory"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/schema"
	"github.com/clustwise/clustwise/space"
)

// registerFitFlags adds the flags that select the methods and their parameters.
func registerFitFlags(fs *pflag.FlagSet, o *clustwise.Options) {
	fs.VarP(newParsedFlag("K", func(value string) (err error) {
		o.K, err = parseKs(value)
		return err
	}), "clusters", "k", "numbers of clusters: 3, 2..8 or 2,4,6 (default: that of --truth, else 2..10)")
	fs.Var(newParsedFlag("name=value", func(item string) error {
		name, value, found := strings.Cut(item, "=")
		if !found {
			return fmt.Errorf("write name=value")
		}
		if o.Params == nil {
			o.Params = map[string]string{}
		}
		o.Params[name] = value
		return nil
	}), "param", "set a parameter, as in starts=20 or kmeans.starts=20; 'clustwise methods' lists them")
}

// registerMethodsFlag adds --methods.
func registerMethodsFlag(fs *pflag.FlagSet, o *clustwise.Options) {
	fs.StringSliceVar(&o.Methods, "methods", nil,
		"the `methods` to run; 'clustwise methods' lists them (default: nine, those of Hennig (2022))")
}

// registerIndexFlags adds the flags that configure the indexes.
func registerIndexFlags(fs *pflag.FlagSet, o *clustwise.Options) {
	fs.StringSliceVar(&o.Indexes, "indexes", nil,
		"`indexes` by name, or profile or all; 'clustwise indexes' lists them (default: profile)")
	fs.Var(newCountFlag(&o.Random), "random",
		"random clusterings of each of the four kinds; 0 gives raw values only (default 50)")
	fs.BoolVar(&o.AcrossK, "across-k", false, "calibrate all K in one pool, not each in its own")
	fs.StringVar(&o.Noise, "noise", "",
		"the `policy` for noise rows in raw values: penalise or assign (default: penalise)")
	fs.Var(newCountFlag(&o.Stability), "stability",
		"resamples for stability and the test for clusters; 0 turns both off (default 20)")
	fs.Float64Var(&o.Settings.SeparationQuantile, "sindex-quantile", 0,
		"the `share` of each cluster that sindex counts as its border (default 0.1)")
	fs.Float64Var(&o.Settings.DensityQuantile, "density-quantile", 0,
		"the `quantile` of the distances that is the density's radius (default 0.1)")
	fs.IntVar(&o.Settings.Neighbour, "cvnnd-neighbour", 0, "cvnnd uses the `N`th nearest row (default 2)")
}

// registerRunFlags adds the flags that every run has.
func registerRunFlags(fs *pflag.FlagSet, o *clustwise.Options) {
	fs.Uint64Var(&o.Seed, "seed", 0, "the `seed` of all random choices (default 0)")
	fs.IntVar(&o.ExactRows, "exact-rows", 0,
		fmt.Sprintf("use samples only above `N` rows (default %d)", space.ExactRows))
	fs.IntVar(&o.Threads, "threads", 0, "use at most `N` threads; results do not depend on it (default: all cores)")
	fs.Var(newParsedFlag("size", func(value string) (err error) {
		o.Memory, err = parseSize(value)
		return err
	}), "memory", "the memory budget, such as 500MB or 4GB; results do not depend on it (default: half the machine's)")
}

// limitResources applies --threads to a context that all work shares, and has the garbage collector
// keep to --memory.
func limitResources(ctx context.Context, o *clustwise.Options) context.Context {
	memory.ConfigureHeap(cmp.Or(o.Memory, memory.DefaultBudget()))
	ctx, o.Threads = parallel.WithThreads(ctx, o.Threads), 0
	return ctx
}

// A parsedFlag hands each of its values to a function.
type parsedFlag struct {
	kind, last string
	parse      func(string) error
}

func newParsedFlag(kind string, parse func(string) error) pflag.Value {
	return &parsedFlag{kind: kind, parse: parse}
}

func (f *parsedFlag) Type() string   { return f.kind }
func (f *parsedFlag) String() string { return f.last }
func (f *parsedFlag) Set(value string) error {
	f.last = value
	return f.parse(value)
}

// newCountFlag reads a count, of which 0 means [clustwise.Off].
func newCountFlag(count *int) pflag.Value {
	return newParsedFlag("N", func(value string) error {
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 {
			return fmt.Errorf("it must be a whole number, 0 or more")
		}
		*count = cmp.Or(n, clustwise.Off)
		return nil
	})
}

// parseKs reads a list of numbers and ranges, such as 2,4..6. A range may also be written 4:6 or 4-6.
func parseKs(list string) (ks []int, err error) {
	for item := range strings.SplitSeq(strings.NewReplacer(":", "..", "-", "..", " ", "").Replace(list), ",") {
		first, last, isRange := strings.Cut(item, "..")
		if !isRange {
			last = first
		}
		lo, errLo := strconv.Atoi(first)
		hi, errHi := strconv.Atoi(last)
		if errLo != nil || errHi != nil || lo < 1 || hi < lo || hi > schema.MaxK {
			return nil, fmt.Errorf("give numbers from 1 to %d, as in 3, 2..8 or 2,4,6", schema.MaxK)
		}
		for k := lo; k <= hi; k++ {
			ks = append(ks, k)
		}
	}
	return ks, nil
}

// parseSize reads a number of bytes with a unit, such as 500M, 1.5GB or 2GiB.
func parseSize(size string) (int64, error) {
	byteCount, err := humanize.ParseBytes(size)
	hasUnit := strings.ContainsAny(strings.ToUpper(size), "KMGT")
	if err != nil || !hasUnit || byteCount < 1 || byteCount >= 1<<60 {
		return 0, errors.New("give a size with its unit, such as 500MB or 4GB")
	}
	return int64(byteCount), nil
}
