// Command train fits the ranker's weights to simulated tables and to labelled real ones:
//
//	go run ./tools/train [-measure MANIFEST,...] [-holdout] [MANIFEST...]
//
// A manifest is a CSV file with the columns file, truth and, optionally, scale and group. The features of each table
// are kept in a cache, which must be emptied after a change to the preparation, the screening, the features or the
// simulator. With -holdout, the command also measures on a tenth of the training groups, and writes no weights.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/ranking/ranker"
	"github.com/clustwise/clustwise/tools/train/simulate"
)

type options struct {
	cacheDirectory, outputPath, measuredManifests string
	tableCount, cloudCount                        int
	holdsOut, verbose                             bool
	training                                      trainingOptions
}

func main() {
	var o options
	flag.StringVar(&o.cacheDirectory, "cache", ".tools/train", "the `directory` for the tables' features")
	flag.StringVar(&o.outputPath, "out", "internal/ranking/ranker/weights.gob", "the `file` for the weights")
	flag.StringVar(&o.measuredManifests, "measure", "", "comma-separated `manifests` to measure on, and never train on")
	flag.IntVar(&o.tableCount, "tables", 11000, "the number of simulated tables")
	flag.IntVar(&o.cloudCount, "clouds", 1600, "the number of further tables without clusters")
	flag.BoolVar(&o.holdsOut, "holdout", false, "hold out a tenth of the training tables, and write no weights")
	flag.BoolVar(&o.verbose, "v", false, "report each real table")
	flag.IntVar(&o.training.networkCount, "networks", 4, "the number of networks to average")
	flag.IntVar(&o.training.epochCount, "epochs", 20, "the passes over the tables")
	flag.IntVar(&o.training.width, "width", 128, "the units of the first hidden layer, a multiple of 16")
	flag.Float64Var(&o.training.realWeight, "real-weight", 2, "the weight of a real table, against 1 for a simulated one")
	flag.Float64Var(&o.training.decay, "decay", 0.3, "the weight decay")
	flag.Float64Var(&o.training.inputNoise, "noise", 0.3, "the standard deviation of the noise added to the inputs")
	flag.Float64Var(&o.training.planarInputNoise, "planar-noise", 0.08, "the same for tables of up to 3 columns")
	flag.Float64Var(&o.training.temperature, "temperature", 0.04, "the loss in ARI that divides a probability by e")
	flag.Parse()
	if err := run(parallel.WithThreads(context.Background(), 0), o, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options, manifests []string) error {
	sources := listSimulatedSources("cloud", o.cloudCount, simulate.GenerateCloud)
	for i := range sources {
		sources[i].isNull = i%2 == 0
	}
	sources = append(sources, listSimulatedSources("simulated", o.tableCount, simulate.Generate)...)
	measured := strings.FieldsFunc(o.measuredManifests, func(r rune) bool { return r == ',' })
	for _, manifest := range slices.Concat(manifests, measured) {
		listed, err := listRealSources(ctx, manifest, slices.Contains(measured, manifest))
		if err != nil {
			return err
		}
		sources = append(listed, sources...)
	}
	examples, err := loadExamples(ctx, o.cacheDirectory, sources)
	if err != nil || o.training.epochCount == 0 {
		return err
	}
	isHeldOut := func(e *example) bool {
		return e.source.isTest || o.holdsOut && !e.source.isNull && prng.Seed(0, e.source.group)%10 == 0
	}
	ensemble, err := trainEnsemble(ctx, slices.DeleteFunc(slices.Clone(examples), isHeldOut), o.training)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := ensemble.Write(&encoded); err != nil {
		return err
	}
	var outcomes []outcome
	for _, e := range examples {
		if isHeldOut(e) {
			outcomes = append(outcomes, evaluate(ranker.Model{Ensemble: ensemble}, e))
		}
	}
	report(os.Stdout, outcomes, o.verbose)
	if o.holdsOut {
		return nil
	}
	fmt.Printf("%d bytes of weights\n", encoded.Len())
	return os.WriteFile(o.outputPath, encoded.Bytes(), 0o644)
}
