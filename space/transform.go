package space

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// Transform returns the Euclidean space of the rows after transform, with the memory limit of s. It returns s if
// transform is nil.
func (s *Space) Transform(
	ctx context.Context, transform func(ctx context.Context, x *mat.Dense) (*mat.Dense, error),
) (*Space, error) {
	if transform == nil {
		return s, nil
	}
	x, err := transform(ctx, mat.NewDense(s.N(), s.P(), s.Rows()))
	if err != nil {
		return nil, err
	}
	return New(x, Options{Memory: s.Memory()})
}
