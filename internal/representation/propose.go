package representation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/clustwise/clustwise/internal/embedding"
	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/space"
)

// A Column describes one prepared column: its value in original units is prepared·Spread + Center.
type Column struct {
	Name           string
	Center, Spread float64
	Partner        string // The name of the columns without which this one means little, such as a longitude's latitude.
}

// Input is a sample of a prepared table, with the choices that the user has made.
type Input struct {
	X       *mat.Dense    // Finite rows. A few thousand are enough.
	Columns []Column      // One for each column of X; nil means unnamed columns in original units.
	Blocks  []space.Block // The categorical columns, which no scaling or transform changes.

	FixedScale      bool // Forbids original units, the robust scale, whitening and the normalisation of rows.
	FixedTransforms bool // Forbids logarithms.
	FixedColumns    bool // Forbids the selection of columns.
	PreparedOnly    bool // Forbids every alternative to the prepared columns.
	// OmittedColumns names columns that the first proposal leaves out, if any remain. No other is then made.
	OmittedColumns []string
	Seed           uint64
}

const (
	maxColumns = embedding.MaxColumns // Wider coordinates are reduced to principal components.
	minRows    = 12                   // Fewer rows get the prepared columns only.
	// From this width on, row normalisations, the spectrum and neighbour embeddings are considered.
	minHighDimensions = 12
)

// A proposal must distort the distances of every earlier one by this much; see measureDistortion. In 2 or 3 dimensions
// a small change of the aspect ratio already changes the clusters.
const minPlanarDistortion, minDistortion = 0.08, 0.25

// Propose returns the representations that plausibly suit the table and differ materially from each other. The first
// is always [Prepared]: the columns as they are, reduced to 50 principal components if there are more.
func Propose(ctx context.Context, input Input) ([]Fitted, error) {
	p, err := newProposer(input)
	if err != nil {
		return nil, err
	}
	base := p.newRecipe(Prepared, "the prepared columns")
	if p.OmittedColumns != nil {
		base.phrase = "all columns but " + joinNames(p.OmittedColumns)
		for j, column := range p.Columns {
			if !slices.Contains(p.OmittedColumns, column.Name) {
				base.steps.Selection = append(base.steps.Selection, j)
			}
		}
	}
	if err := p.addRecipe(ctx, base); err != nil {
		return nil, err
	}
	if p.PreparedOnly || p.OmittedColumns != nil || p.rowCount < minRows || p.isConstant {
		return p.proposals, nil
	}
	if p.profile, err = buildProfile(ctx, &p.Input); err != nil {
		return nil, err
	}
	alternatives, guess := p.listScalings(base)
	var selections []*recipe
	if guess.name != Counts { // Unequal depth makes all columns of counts dependent.
		if selections, err = p.listSelections(ctx); err != nil {
			return nil, err
		}
	}
	for _, r := range selections {
		if r.name == Dependent && p.columnCount > maxColumns {
			guess = r // The other columns are independent noise.
		}
	}
	for _, r := range slices.Concat(selections, alternatives) {
		if err := p.addRecipe(ctx, r); err != nil {
			return nil, err
		}
	}
	if err := p.addReductions(ctx, guess); err != nil {
		return nil, err
	}
	return p.proposals, nil
}

// A proposer holds the state of one call to Propose.
type proposer struct {
	Input
	rowCount, columnCount int
	isConstant            bool // All rows are equal.
	profile               *profile
	components            map[*recipe]*embedding.PCA
	proposals             []Fitted
	logDistances          [][]float64 // For each proposal.
}

func newProposer(input Input) (*proposer, error) {
	p := &proposer{Input: input, components: map[*recipe]*embedding.PCA{}}
	p.rowCount, p.columnCount = input.X.Dims()
	if input.Columns == nil {
		for j := range p.columnCount {
			p.Columns = append(p.Columns, Column{Name: fmt.Sprintf("column %d", j+1), Spread: 1})
		}
	}
	if len(p.Columns) != p.columnCount {
		return nil, fmt.Errorf("Input.Columns has %d entries for %d columns", len(p.Columns), p.columnCount)
	}
	p.isConstant = true
	for i := 1; i < p.rowCount && p.isConstant; i++ {
		p.isConstant = slices.Equal(input.X.RawRowView(0), input.X.RawRowView(i))
	}
	return p, nil
}

// listScalings returns the applicable scalings and transforms, and the one among them and base that most likely suits
// the table.
func (p *proposer) listScalings(base *recipe) (recipes []*recipe, guess *recipe) {
	guess = base
	mayShareUnit, sharesUnit := p.assessSharedUnit()
	isWide := p.columnCount > maxColumns
	var original, counts, unitRows, logarithm, robust *recipe
	var isIntensity bool
	if !p.FixedScale && !p.FixedTransforms && isWide {
		counts, isIntensity = p.buildCounts()
	}
	if !p.FixedScale && (mayShareUnit || isIntensity) {
		original = p.buildOriginalUnits()
		if counts == nil && sharesUnit && p.columnCount >= minHighDimensions {
			unitRows = p.buildUnitRows()
		}
	}
	if !isWide || !sharesUnit && counts == nil {
		if !p.FixedTransforms && !p.keepsOriginalUnits() {
			logarithm = p.buildLogarithm()
		}
		if !p.FixedScale {
			robust = p.buildRobustScale()
		}
	}
	switch {
	case counts != nil && !isIntensity:
		guess, original = counts, nil
	case original != nil && (sharesUnit || isIntensity):
		guess = original
	case logarithm != nil:
		guess = logarithm
	}
	recipes = []*recipe{original, counts, unitRows, logarithm, robust}
	return slices.DeleteFunc(recipes, func(r *recipe) bool { return r == nil }), guess
}

// keepsOriginalUnits reports whether the user asked for unscaled columns, whose units a logarithm would change.
func (p *proposer) keepsOriginalUnits() bool {
	return p.FixedScale && !slices.ContainsFunc(p.Columns, func(c Column) bool { return c.Spread != 1 })
}

// getComponents returns the leading principal components of the output of r.
func (p *proposer) getComponents(ctx context.Context, r *recipe) (*embedding.PCA, error) {
	if pca := p.components[r]; pca != nil {
		return pca, nil
	}
	x, err := r.steps.transformRows(ctx, p.X)
	if err != nil {
		return nil, err
	}
	p.components[r], _, err = embedding.FitPCA(ctx, x, embedding.PCAOptions{Count: maxColumns, Seed: p.Seed})
	return p.components[r], err
}

// addRecipe proposes the output of r, reduced to principal components if it is wide or its rows are normalised.
func (p *proposer) addRecipe(ctx context.Context, r *recipe) error {
	if p.isConstant || r.steps.countSelected() <= maxColumns && r.steps.Depth == nil && !r.steps.UnitInput {
		return p.addIfDistinct(ctx, r)
	}
	pca, err := p.getComponents(ctx, r)
	if errors.Is(err, embedding.ErrNoVariance) && r.name != Prepared {
		return nil
	}
	if err != nil {
		return err
	}
	return p.addIfDistinct(ctx, r.project(r.name, pca, len(pca.Loadings), 0))
}

// project returns r followed by count principal components.
func (r *recipe) project(name string, pca *embedding.PCA, count int, whitening float64) *recipe {
	kind := "principal component"
	switch whitening {
	case 0:
	case 1:
		kind = "whitened " + kind
	default:
		kind = "partly whitened " + kind
	}
	projected := &recipe{name, fmt.Sprintf("%s of %s", text.Count(count, kind), r.phrase), r.steps}
	projected.steps.Projection = newProjection(pca, count, whitening)
	return projected
}

// addIfDistinct proposes the output of r unless its distances are nearly those of an earlier proposal.
func (p *proposer) addIfDistinct(ctx context.Context, r *recipe) error {
	x, err := r.steps.transformRows(ctx, p.X)
	if err != nil {
		return err
	}
	if p.rowCount >= minRows {
		threshold := minDistortion
		if p.columnCount <= 3 {
			threshold = minPlanarDistortion
		}
		distances := sampleLogDistances(x, p.Seed)
		for _, earlier := range p.logDistances {
			if !(measureDistortion(distances, earlier) >= threshold) {
				return nil
			}
		}
		p.logDistances = append(p.logDistances, distances)
	}
	p.addProposal(r, x)
	return nil
}

func (p *proposer) addProposal(r *recipe, x *mat.Dense) {
	representation := &Representation{
		Name:            r.name,
		Description:     fmt.Sprintf("The rows were clustered on %s.", r.phrase),
		SelectedColumns: p.listNames(r.steps.Selection),
		CanSplit:        r.steps.Layout != nil,
		Steps:           r.steps,
	}
	var blocks []space.Block
	sources := representation.ListSourceColumns()
	for _, block := range p.Blocks {
		if start, found := slices.BinarySearch(sources, block.Start); found {
			block.Start, block.End = start, start+block.End-block.Start
			blocks = append(blocks, block)
		}
	}
	p.proposals = append(p.proposals, Fitted{representation, x, blocks})
}
