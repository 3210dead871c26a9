package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clustwise/clustwise/partition"
	"github.com/clustwise/clustwise/read"
	"github.com/clustwise/clustwise/table"
	"github.com/clustwise/clustwise/tools/train/simulate"
)

// A source describes a labelled table, which it loads on demand.
type source struct {
	name   string // Unique; it names the cache file.
	group  string // The tables of one group are held out together.
	isReal bool
	isTest bool // It is reported, but never trained on.
	isNull bool // It has no clusters, and gives the null distribution instead of being trained on.
	load   func(context.Context) (labelledTable, error)
}

type labelledTable struct {
	suite        string // Tables are reported by suite.
	data         *table.Table
	classes      partition.Partition
	options      table.Options
	preparedOnly bool
}

func listSimulatedSources(
	prefix string,
	count int,
	generate func(uint64) (simulate.Dataset, error),
) (sources []source) {
	for seed := range count {
		name := prefix + "-" + strconv.Itoa(seed)
		sources = append(sources, source{name: name, group: name, load: func(context.Context) (labelledTable, error) {
			d, err := generate(uint64(seed))
			// Labels that are given to the ranker are judged in the prepared columns alone.
			return labelledTable{"simulated " + d.Kind, d.Table, d.Classes, table.Options{}, seed%12 == 0}, err
		}})
	}
	return sources
}

// listRealSources returns each labelled table of a manifest, with no options and with the manifest's scale.
func listRealSources(ctx context.Context, path string, isTest bool) (sources []source, err error) {
	manifest, err := read.File(ctx, path, read.Options{Text: []string{"*"}})
	if err != nil {
		return nil, err
	}
	getCell := func(name string, row int) string {
		if column, err := manifest.Column(name); err == nil {
			return column.Cell(row)
		}
		return ""
	}
	suite := filepath.Base(filepath.Dir(path))
	for row := range manifest.Rows() {
		file, truth := getCell("file", row), getCell("truth", row)
		if truth == "" {
			continue
		}
		name := suite + "-" + strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		group := cmp.Or(getCell("group", row), name)
		add := func(name, suite, scale string) {
			load := func(ctx context.Context) (labelledTable, error) {
				t, err := readLabelledTable(ctx, suite, filepath.Join(filepath.Dir(path), file), truth)
				t.options.Scale = scale
				return t, err
			}
			sources = append(sources, source{name: name, group: group, isReal: true, isTest: isTest, load: load})
		}
		add(name, suite, "")
		if scale := getCell("scale", row); scale != "" {
			add(name+"-scaled", suite+", manifest's scale", scale)
		}
	}
	return sources, nil
}

func readLabelledTable(ctx context.Context, suite, path, truth string) (t labelledTable, err error) {
	data, err := read.File(ctx, path, read.Options{Text: []string{truth}})
	if err != nil {
		return t, err
	}
	column, err := data.Column(truth)
	if err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	names, classes := []string{""}, make([]int, data.Rows())
	for row := range classes {
		if !slices.Contains(names, column.Cell(row)) {
			names = append(names, column.Cell(row))
		}
		classes[row] = slices.Index(names, column.Cell(row)) - 1
	}
	t = labelledTable{suite: suite, classes: partition.New(classes)}
	t.data, err = table.New(slices.DeleteFunc(data.Columns, func(c *table.Column) bool { return c == column })...)
	return t, err
}
