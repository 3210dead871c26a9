package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/clustwise/clustwise/internal/methods/density"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/screening"
	"github.com/clustwise/clustwise/method"
	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/space"
	"github.com/clustwise/clustwise/table"
)

// An example holds the partitions that screening found for one table.
type example struct {
	Suite      string
	ClassCount int
	IsPlanar   bool // It has at most 3 columns.
	Candidates []candidate

	source source
}

// A candidate is one partition, with what is known of its quality.
type candidate struct {
	Description string
	K           int
	IsRequested bool    // It is found only if the number of classes is given.
	IsGiven     bool    // It stands for labels made elsewhere, and is never picked in an evaluation.
	ARI         float64 // Over the rows that have a class. Each noise row counts as a cluster.
	Utility     float64 // What the ranker should maximise.
	Features    featureRow
	Labels      []byte // See [ranker.Hypothesis].
}

// A featureRow is stored as raw bytes, which load many times faster than gob's numbers.
type featureRow []float32

func (r featureRow) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []float32(r))
}

func (r *featureRow) UnmarshalBinary(data []byte) error {
	*r = make(featureRow, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, []float32(*r))
	return err
}

// loadExamples reads each source's example from the cache, or computes and stores it.
func loadExamples(ctx context.Context, cacheDirectory string, sources []source) ([]*example, error) {
	if err := os.MkdirAll(cacheDirectory, 0o755); err != nil {
		return nil, err
	}
	examples, err := parallel.Map(ctx, len(sources), func(ctx context.Context, i int) (*example, error) {
		path, e := filepath.Join(cacheDirectory, sources[i].name+".gob"), &example{source: sources[i]}
		if stored, err := os.ReadFile(path); err == nil && gob.NewDecoder(bytes.NewReader(stored)).Decode(e) == nil {
			return e, nil
		}
		if err := e.compute(ctx); err != nil {
			log.Printf("%s is left out: %v", e.source.name, err)
			return e, ctx.Err()
		}
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(e); err != nil {
			return nil, err
		}
		return e, os.WriteFile(path, encoded.Bytes(), 0o644)
	})
	return slices.DeleteFunc(examples, func(e *example) bool { return e == nil || len(e.Candidates) == 0 }), err
}

func (e *example) compute(ctx context.Context) error {
	t, err := e.source.load(ctx)
	if err != nil {
		return err
	}
	t.options.Automatic = true
	prepared, err := table.PrepareContext(ctx, t.data, t.options)
	if err != nil {
		return err
	}
	s, err := space.New(
		prepared.X,
		space.Options{Metric: prepared.Metric, Blocks: prepared.Blocks(), Imputed: prepared.ImputedCells},
	)
	if err != nil {
		return err
	}
	e.Suite, e.ClassCount, e.IsPlanar = t.suite, t.classes.K(), s.P() <= 3
	pool, err := screening.Screen(ctx, screening.Input{
		Given:        listNoisyPartitions(ctx, s),
		Space:        s,
		Preparation:  &prepared.Preparation,
		Options:      t.options,
		Ks:           []int{max(2, e.ClassCount)},
		PreparedOnly: t.preparedOnly,
	})
	if err != nil {
		return err
	}
	classes := t.classes.Subset(prepared.Fitted).Subset(pool.SampleRows)
	for _, entry := range pool.Entries {
		c := candidate{K: entry.K, IsRequested: entry.IsRequested, IsGiven: entry.Recipe == nil, Features: entry.Values}
		if !c.IsGiven {
			c.Description = fmt.Sprintf("%s %s%s %s", entry.Recipe.Method.Name, entry.Recipe.Params["models"],
				entry.Recipe.Params["criterion"], entry.View.Representation.Name)
		}
		c.ARI, c.Utility = measureUtility(entry.LabelSample(), classes)
		for _, label := range entry.Labels {
			c.Labels = append(c.Labels, byte(label))
		}
		e.Candidates = append(e.Candidates, c)
	}
	return nil
}

// listNoisyPartitions returns partitions with noise rows, which screening does not make but users give.
func listNoisyPartitions(ctx context.Context, s *space.Space) (partitions []partition.Partition) {
	for _, divisor := range []int{20, 80} {
		params := method.Params{"minpts": "5", "minsize": strconv.Itoa(max(5, s.N()/divisor))}
		if fit, err := density.HDBSCAN.Run(ctx, s, method.Request{Params: params}); err == nil {
			partitions = append(partitions, fit.Labels)
		}
	}
	return partitions
}

// measureUtility returns the ARI, and the ARI less penalties for a wrong K and for noise that is not labelled as such.
func measureUtility(labels, classes partition.Partition) (ari, utility float64) {
	const wrongKPenalty, missedNoisePenalty, missedRowPenalty = 0.04, 0.15, 0.8
	var classified, clusters []int
	var noiseCount, missedCount float64
	for row, class := range classes {
		label := int(labels[row])
		switch {
		case class == partition.Noise && label != partition.Noise:
			missedCount++
			fallthrough
		case class == partition.Noise:
			noiseCount++
			continue
		case label == partition.Noise:
			label = len(labels) + row
		}
		classified, clusters = append(classified, int(class)), append(clusters, label)
	}
	ari = partition.Cross(partition.New(classified), partition.New(clusters)).ARI()
	classCount := float64(classes.K())
	penalty := wrongKPenalty * min(1, math.Abs(float64(labels.K())-classCount)/max(1, classCount/10))
	penalty += missedNoisePenalty * missedCount / max(noiseCount, 0.05*float64(len(classes)))
	penalty += missedRowPenalty * missedCount / float64(len(classes))
	return ari, ari - penalty*max(0, ari)
}
