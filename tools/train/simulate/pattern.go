package simulate

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// generatePattern draws a regular arrangement of interlocking, nested, parallel or touching shapes.
func (g generator) generatePattern() *points {
	p := &points{}
	add := g.drawChoice(g.addRings, g.addRings, g.addSpirals, g.addMoons, g.addMoons, g.addStripes, g.addStripes,
		g.addSpirals, g.addTouchingRegions, g.addRays, g.addEnclosedBlobs, g.addHubs, g.addLinks, g.addShells, g.addHelices,
		g.addArms)
	add(p, g.drawCount(200, 2400))
	if g.drawBool(0.5) {
		transformRows(p.rows, 1, g.drawUniform(0, 2*math.Pi), 0, 0)
	}
	if p.countColumns() == 2 && g.drawBool(0.2) {
		g.addDistantBlobs(p)
	}
	g.contaminate(p, 0.15)
	g.distortAxes(p)
	return p
}

// addDistantBlobs adds up to four compact clusters beside the pattern.
func (g generator) addDistantBlobs(p *points) {
	var radius float64
	for _, row := range p.rows {
		radius = max(radius, floats.Norm(row, 2))
	}
	size := max(10, int(float64(len(p.rows))*g.drawLogUniform(0.03, 0.3)))
	for blob := range 1 + g.IntN(4) {
		rows := transformRows(g.sampleEllipse(size), radius*g.drawLogUniform(0.08, 0.5), 0, 0, 0)
		dx, dy := g.findOffset(rows, p.rows, radius*g.drawUniform(0.12, 0.4))
		p.add(100+blob, transformRows(rows, 1, 0, dx, dy)...)
	}
}

// addRings adds concentric rings or arcs, often around one or two blobs.
func (g generator) addRings(p *points, rowCount int) {
	k, style := g.drawCount(2, 5), g.drawStyle()
	thickness, innerRadius := g.drawLogUniform(0.015, 0.18), g.drawChoice(0, g.drawUniform(0.6, 3))
	arcAngle := 2 * math.Pi * g.drawChoice(1, 1, 1, g.drawUniform(0.5, 0.95))
	hasEqualDensity, coreCount := g.drawBool(0.5), g.drawChoice(1, 1, 2)
	for class, size := range g.drawSizes(rowCount, k, 60) {
		radius := innerRadius + float64(class)
		if hasEqualDensity {
			size = 20 + int(float64(rowCount)*(radius+0.5)/float64(k)/(innerRadius+float64(k)/2))
		}
		switch {
		case radius == 0 && coreCount == 2:
			p.add(k, transformRows(g.sampleEllipse(size/2), 0.22, 0, -0.3, 0)...)
			p.add(class, transformRows(g.sampleEllipse(size/2), 0.22, 0, 0.3, 0)...)
		case radius == 0:
			p.add(class, g.drawMatrix(size, 2, g.drawUniform(0.05, 0.22))...)
		default:
			ring := func(t float64) (x, y float64) { return convertPolar(radius, arcAngle*t) }
			p.add(class, g.sampleCurve(ring, size, thickness, style)...)
		}
	}
}

// addEnclosedBlobs adds a sparse ring or sphere around a few blobs, whose tails may reach it.
func (g generator) addEnclosedBlobs(p *points, rowCount int) {
	dimension, blobCount := g.drawChoice(2, 2, 3), g.drawCount(1, 4)
	thickness, offset := g.drawLogUniform(0.008, 0.05), g.drawUniform(0.25, 0.5)
	sd := min(offset/2.5, (1-offset)/2.8) * g.drawUniform(0.4, 1)
	for class, size := range g.drawSizes(rowCount, blobCount+1, 50) {
		x, y := convertPolar(offset, 2*math.Pi*float64(class)/float64(blobCount))
		if class < blobCount {
			p.add(class, transformRows(g.drawMatrix(size, dimension, sd), 1, 0, x, y)...)
			continue
		}
		for _, row := range g.drawMatrix(size*(dimension-1), dimension, thickness) {
			direction := g.drawNormals(dimension, 1)
			floats.AddScaled(row, 1/floats.Norm(direction, 2), direction)
			p.add(class, row)
		}
	}
}

// addHubs adds thin straight lines that meet or cross, sometimes with dense blobs at their ends.
func (g generator) addHubs(p *points, rowCount int) {
	hubCount, thickness := g.drawCount(3, 5), g.drawLogUniform(0.003, 0.03)
	hubs, size := make([][2]float64, hubCount), max(40, rowCount/(2*hubCount))
	hasBlobs := g.drawBool(0.6)
	for h := range hubs {
		hubs[h][0], hubs[h][1] = convertPolar(1, 2*math.Pi*(float64(h)+g.drawUniform(0, 0.4))/float64(hubCount))
		if hasBlobs {
			p.add(50+h, transformRows(g.drawMatrix(size, 2, 0.03+thickness), 1, 0, hubs[h][0], hubs[h][1])...)
		}
	}
	for h, from := range hubs {
		for other, to := range hubs[:h] {
			if other > 0 && g.drawBool(0.5) {
				continue
			}
			line := func(t float64) (x, y float64) { return from[0] + t*(to[0]-from[0]), from[1] + t*(to[1]-from[1]) }
			p.add(h*hubCount+other, g.sampleCurve(line, size, thickness, sampleStyle{})...)
		}
	}
}

// addSpirals adds interleaved spiral arms at the distance 1 from each other.
func (g generator) addSpirals(p *points, rowCount int) {
	k, style := g.drawCount(2, 4), g.drawStyle()
	turnCount := g.drawUniform(0.6, 0.8+math.Sqrt(float64(rowCount))/7/float64(k))
	thickness, innerRadius := g.drawLogUniform(0.005, 0.14), g.drawUniform(0.5, 2)
	style.isRegular = style.isRegular || rowCount < 600
	style.isTapered = false
	for class := range k {
		arm := func(t float64) (x, y float64) {
			return convertPolar(innerRadius+float64(k)*turnCount*t, 2*math.Pi*(turnCount*t+float64(class)/float64(k)))
		}
		p.add(class, g.sampleCurve(arm, rowCount/k, thickness, style)...)
	}
}

// addMoons adds a chain of interlocking half circles or parabolas.
func (g generator) addMoons(p *points, rowCount int) {
	style, thickness := g.drawStyle(), g.drawLogUniform(0.03, 0.15)
	height, overlap, isParabolic := g.drawUniform(0.7, 1.8), g.drawUniform(0, 0.5), g.drawBool(0.3)
	for class, size := range g.drawSizes(rowCount, g.drawChoice(2, 2, 2, 3, 4), 50) {
		sign, shift := float64(1-2*(class%2)), float64(class)+0.5*float64(class/2)+0.3*float64(class/3)
		moon := func(t float64) (x, y float64) {
			x, y = convertPolar(1, math.Pi*t)
			if isParabolic {
				y = 1 - x*x
			}
			return x + shift, sign * height * (y - overlap/2)
		}
		p.add(class, g.sampleCurve(moon, size, thickness, style)...)
	}
}

// addStripes adds parallel lines, waves or long normal clusters at the distance 1 from each other.
func (g generator) addStripes(p *points, rowCount int) {
	k, style := g.drawCount(2, 6), g.drawStyle()
	length := g.drawLogUniform(2, min(25, 3+float64(rowCount/k)/15))
	amplitude, frequency := g.drawChoice(0, g.drawUniform(0, length/10)), g.drawUniform(2, 12)
	thickness, isNormal := g.drawLogUniform(0.03, 0.19), g.drawBool(0.35)
	for class, size := range g.drawSizes(rowCount, k, 50) {
		stripe := func(t float64) (x, y float64) { return length * t, float64(class) + amplitude*math.Sin(frequency*t) }
		if !isNormal {
			p.add(class, g.sampleCurve(stripe, size, thickness, style)...)
			continue
		}
		for range size {
			p.add(class, []float64{length / 3 * g.NormFloat64(), float64(class) + thickness*g.NormFloat64()})
		}
	}
}

// addTouchingRegions adds discs or diamonds on a grid, which meet at a point or are joined by a neck.
func (g generator) addTouchingRegions(p *points, rowCount int) {
	k, style, norm := g.drawCount(2, 9), g.drawStyle(), g.drawChoice(1.0, 2)
	width, pitch := int(math.Ceil(math.Sqrt(float64(k)))), g.drawUniform(1.95, 2.4)
	contains := func(x, y float64) bool { return floats.Norm([]float64{x, y}, norm) < 1 }
	hasNeck := pitch > 2.15 && g.drawBool(0.6)
	for class := range k {
		x, y, size := pitch*float64(class%width), pitch*float64(class/width), max(70, rowCount/k)
		p.add(class, transformRows(g.sampleRegion(contains, size, style), 1, 0, x, y)...)
		if hasNeck && class%width > 0 {
			for range size / 40 {
				p.add(class, []float64{x - g.drawUniform(1, pitch-1), y + 0.03*g.NormFloat64()})
			}
		}
	}
}

// addRays adds long normal clusters that point away from one centre, or cross there.
func (g generator) addRays(p *points, rowCount int) {
	k, thickness := g.drawCount(2, 6), g.drawLogUniform(0.04, 0.25)
	offset, sector := g.drawUniform(2, 3.5), 2*math.Pi/float64(max(k, 3))
	if k < 4 && g.drawBool(0.3) {
		offset, sector = 0, math.Pi/float64(k)
	}
	for class, size := range g.drawSizes(rowCount, k, 30) {
		rows := g.drawMatrix(size, 2, 1)
		for _, row := range rows {
			row[0], row[1] = row[0]+offset, row[1]*thickness
		}
		p.add(class, transformRows(rows, 1, sector*float64(class), 0, 0)...)
	}
}

// addArms adds straight lines that start at one point, or just short of it.
func (g generator) addArms(p *points, rowCount int) {
	k, style := g.drawCount(3, 6), g.drawStyle()
	thickness, start := g.drawLogUniform(0.005, 0.06), g.drawChoice(0, g.drawUniform(0, 0.15))
	for class, size := range g.drawSizes(rowCount, k, 50) {
		angle, length := 2*math.Pi*(float64(class)+0.1*g.NormFloat64())/float64(k), g.drawUniform(0.7, 1)
		arm := func(t float64) (x, y float64) { return convertPolar(start+length*t, angle) }
		p.add(class, g.sampleCurve(arm, size, thickness, style)...)
	}
}

// addLinks adds a chain of interlocked rings in three dimensions.
func (g generator) addLinks(p *points, rowCount int) {
	thickness := g.drawLogUniform(0.02, 0.13)
	for class, size := range g.drawSizes(rowCount, g.drawCount(2, 4), 100) {
		for _, row := range g.drawMatrix(size, 3, thickness) {
			x, y := convertPolar(1, g.drawUniform(0, 2*math.Pi))
			row[0] += x + 1.3*float64(class)
			row[1+class%2] += y
			p.add(class, row)
		}
	}
}

// addShells adds concentric spheres around a dense core, in three dimensions.
func (g generator) addShells(p *points, rowCount int) {
	thickness := g.drawLogUniform(0.02, 0.13)
	for class, size := range g.drawSizes(rowCount, g.drawChoice(2, 2, 3), 150) {
		for _, row := range g.drawMatrix(size, 3, thickness) {
			direction := g.drawNormals(3, 1)
			floats.AddScaled(row, float64(class)/floats.Norm(direction, 2), direction)
			p.add(class, row)
		}
	}
}

// addHelices adds intertwined helices in three dimensions, sometimes around a straight line.
func (g generator) addHelices(p *points, rowCount int) {
	k, turnCount := g.drawCount(2, 3), g.drawUniform(0.7, 3)
	thickness, hasAxis := g.drawLogUniform(0.02, 0.13), g.drawBool(0.4)
	pitch := g.drawUniform(2, 6)
	for class, size := range g.drawSizes(rowCount, k, 150) {
		for _, row := range g.drawMatrix(size, 3, thickness) {
			t := turnCount * g.Float64()
			x, y := convertPolar(1, 2*math.Pi*(t+float64(class)/float64(k)))
			if hasAxis && class == 0 {
				x, y = 0, 0
			}
			floats.Add(row, []float64{x, y, pitch * t})
			p.add(class, row)
		}
	}
}
