package main

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clustwise/clustwise/internal/numeric/prng"
	"github.com/clustwise/clustwise/internal/numeric/simd"
	"github.com/clustwise/clustwise/internal/platform/parallel"
	"github.com/clustwise/clustwise/internal/ranking/network"
	"github.com/clustwise/clustwise/internal/ranking/ranker"
)

type trainingOptions struct {
	networkCount, epochCount, width int
	realWeight, decay, temperature  float64

	// Real tables of many columns differ more from the simulated ones than shapes do, so they need more noise.
	inputNoise, planarInputNoise float64
}

// Each visit to a table evaluates a list of its partitions: the best, those that the network ranked highest at the last
// visit, some with the true K, and random ones.
const (
	bestCount, favouredCount, trueKCount, randomCount = 10, 28, 12, 30
	listSize                                          = bestCount + favouredCount + trueKCount + randomCount

	tablesPerStep = 8
	learningRate  = 2e-3
)

func trainEnsemble(ctx context.Context, examples []*example, o trainingOptions) (*network.Ensemble, error) {
	nulls := slices.DeleteFunc(slices.Clone(examples), func(e *example) bool { return !e.source.isNull })
	examples = slices.DeleteFunc(slices.Clone(examples), func(e *example) bool { return e.source.isNull })
	ensemble := fitStandardisation(examples)
	var err error
	ensemble.Networks, err = parallel.Map(ctx, o.networkCount, func(ctx context.Context, i int) (network.Network, error) {
		return trainNetwork(ensemble, examples, o, prng.New(0, "network", i)), ctx.Err()
	})
	for _, e := range nulls {
		ensemble.NullValues = append(
			ensemble.NullValues,
			ranker.ComputeStructureStatistic(e.predict(ranker.Model{Ensemble: ensemble})),
		)
	}
	slices.Sort(ensemble.NullValues)
	return ensemble, err
}

func fitStandardisation(examples []*example) *network.Ensemble {
	const stride, minSD = 17, 0.02
	featureCount := len(examples[0].Candidates[0].Features)
	e := &network.Ensemble{Means: make([]float64, featureCount), SDs: make([]float64, featureCount)}
	var count float64
	for _, example := range examples {
		for i := 0; i < len(example.Candidates); i += stride {
			count++
			for j, value := range example.Candidates[i].Features {
				deviation := float64(value) - e.Means[j]
				e.Means[j] += deviation / count
				e.SDs[j] += deviation * (float64(value) - e.Means[j])
			}
		}
	}
	for j, squares := range e.SDs {
		e.SDs[j] = max(minSD, math.Sqrt(squares/count))
	}
	return e
}

func trainNetwork(
	standardisation *network.Ensemble,
	examples []*example,
	o trainingOptions,
	rng *rand.Rand,
) network.Network {
	featureCount := len(standardisation.Means)
	optimiser := newOptimiser([]int{featureCount, o.width, o.width / 2, simd.ColumnAlignment}, listSize, rng)
	input := simd.NewMatrix(listSize, featureCount)
	noise := make([]float64, 1<<14+featureCount)
	for j := range noise {
		noise[j] = rng.NormFloat64()
	}
	lists := make([]*listSampler, len(examples))
	for i, e := range examples {
		lists[i] = newListSampler(e, rng)
	}
	visitCount, visit := o.epochCount*len(examples), 0
	for range o.epochCount {
		for _, i := range rng.Perm(len(examples)) {
			e, list := examples[i], lists[i].draw(rng)
			offsets := noise[rng.IntN(1<<14):] // The same for the whole list, as if the table were a little different.
			noiseSD := o.inputNoise
			if e.IsPlanar {
				noiseSD = o.planarInputNoise
			}
			for t, index := range list {
				standardisation.Standardise(input.Row(t), e.Candidates[index].Features)
				floats.AddScaled(input.Row(t), noiseSD, offsets[:featureCount])
			}
			outputs := optimiser.forward(input.SliceRows(0, len(list)))
			lists[i].recordLogits(list, outputs)
			weight := 1.0
			if e.source.isReal {
				weight = o.realWeight
			}
			setLossGradient(outputs, e, list, weight, o.temperature)
			optimiser.backward(input.SliceRows(0, len(list)))
			visit++
			if visit%tablesPerStep == 0 {
				share := float64(visit) / float64(visitCount)
				optimiser.step(learningRate*min(30*share, 1.02-share), o.decay)
			}
		}
	}
	return optimiser.network
}

// setLossGradient replaces the outputs by the gradient of the loss. That is the cross-entropy between the softmax of
// the logits and that of utility/temperature, both without and with the number of classes given, plus the
// cross-entropies of the predicted ARI and of whether the table has clusters. Only a simulation can tell the latter.
func setLossGradient(outputs simd.Matrix, e *example, list []int, weight, temperature float64) {
	const givenKWeight, ariWeight, cloudWeight, minClearUtility = 0.5, 3, 3, 0.4
	gradients := make([]float64, len(list))
	var probabilities []float64
	var bestUtility float64
	for _, isKGiven := range []bool{true, false} {
		targets := make([]float64, len(list))
		probabilities, bestUtility = make([]float64, len(list)), 0
		for t, index := range list {
			probabilities[t], targets[t] = math.Inf(-1), math.Inf(-1)
			if c := e.Candidates[index]; c.isEligible(e, isKGiven) {
				probabilities[t], targets[t] = outputs.Row(t)[ranker.LogitOutput], c.Utility/temperature
				bestUtility = max(bestUtility, c.Utility)
			}
		}
		applySoftmax(probabilities)
		applySoftmax(targets)
		listWeight := min(1, 2*bestUtility) // Where no partition is good, it matters little which is taken.
		if isKGiven {
			listWeight *= givenKWeight
		}
		for t := range gradients {
			gradients[t] += listWeight * (probabilities[t] - targets[t])
		}
	}
	for t, index := range list {
		row := outputs.Row(t)
		residual := 1/(1+math.Exp(-row[ranker.ARIOutput])) - max(0, e.Candidates[index].ARI)
		var structureResidual float64
		if probability := 1 / (1 + math.Exp(-row[ranker.StructureOutput])); e.ClassCount == 1 {
			structureResidual = cloudWeight * probability
		} else if !e.source.isReal && bestUtility > minClearUtility {
			structureResidual = probability - 1
		}
		clear(row)
		row[ranker.StructureOutput] = structureResidual * probabilities[t]
		row[ranker.LogitOutput] = weight * gradients[t]
		row[ranker.ARIOutput] = weight * ariWeight * residual * (probabilities[t] + 1.0/listSize)
	}
}

func (c candidate) isEligible(e *example, isKGiven bool) bool {
	if isKGiven {
		return c.K == e.ClassCount
	}
	return !c.IsRequested
}

// applySoftmax gives zeros if every value is -Inf.
func applySoftmax(values []float64) {
	if math.IsInf(slices.Max(values), -1) {
		clear(values)
		return
	}
	normaliser := floats.LogSumExp(values)
	for t, value := range values {
		values[t] = math.Exp(value - normaliser)
	}
}

// A listSampler draws lists of one example's candidates.
type listSampler struct {
	best, favoured, trueK []int
	candidateCount        int
}

func newListSampler(e *example, rng *rand.Rand) *listSampler {
	s := &listSampler{best: rng.Perm(len(e.Candidates)), candidateCount: len(e.Candidates)}
	slices.SortStableFunc(
		s.best,
		func(a, b int) int { return cmp.Compare(e.Candidates[b].Utility, e.Candidates[a].Utility) },
	)
	s.trueK = slices.DeleteFunc(slices.Clone(s.best), func(i int) bool { return e.Candidates[i].K != e.ClassCount })
	s.best = slices.DeleteFunc(s.best, func(i int) bool { return e.Candidates[i].IsRequested })
	s.best = s.best[:min(len(s.best), bestCount)]
	return s
}

func (s *listSampler) draw(rng *rand.Rand) []int {
	list := slices.Concat(s.best, s.favoured, s.trueK[:min(len(s.trueK), 2)])
	for range min(len(s.trueK), trueKCount-2) {
		list = append(list, s.trueK[rng.IntN(len(s.trueK))])
	}
	slices.Sort(list)
	list = slices.Compact(list)
	for len(list) < listSize {
		list = append(list, rng.IntN(s.candidateCount))
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func (s *listSampler) recordLogits(list []int, outputs simd.Matrix) {
	order := make([]int, len(list))
	for t := range order {
		order[t] = t
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Compare(outputs.Row(b)[ranker.LogitOutput], outputs.Row(a)[ranker.LogitOutput])
	})
	s.favoured = s.favoured[:0]
	for _, t := range order[:min(len(order), favouredCount)] {
		s.favoured = append(s.favoured, list[t])
	}
}
