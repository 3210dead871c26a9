package read

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/clustwise/clustwise/table"
)

// arrowBatchCells is the number of cells that are converted at a time.
const arrowBatchCells = 64 << 10

// readArrow reads the record batches that load returns: those of an IPC file or stream.
func readArrow(ctx context.Context, s *source, o Options,
	load func(context.Context, *source, *budgetAllocator) ([]arrow.RecordBatch, error),
) (_ *table.Table, err error) {
	defer recoverAsDamage("Arrow", &err)
	allocator := &budgetAllocator{budget: o.budget}
	records, err := load(ctx, s, allocator)
	if err != nil {
		if _, isLimit := errors.AsType[limitError](err); !isLimit {
			err = cmp.Or(allocator.err, newLibraryError("Arrow", err))
		}
		return nil, err
	}
	if len(records) == 0 {
		return nil, errHeaderOnly
	}
	var rowCount int64
	for _, record := range records {
		rowCount += min(max(record.NumRows(), 0), maxRows+1)
	}
	schema := records[0].Schema()
	if err := checkSize(rowCount, int64(schema.NumFields())); err != nil {
		return nil, err
	}
	// A column that aliases the message keeps all of it in memory, which pays only if most columns do.
	isNested := func(f arrow.Field) bool { return arrow.IsNested(f.Type.ID()) }
	converter := arrowConverter{budget: o.budget, canAlias: !slices.ContainsFunc(schema.Fields(), isNested)}
	var fields []*field
	for j, arrowField := range schema.Fields() {
		var chunks []arrowChunk
		for _, record := range records {
			chunks = append(chunks, arrowChunk{array: record.Column(j), length: int(record.NumRows())})
		}
		fields = append(fields, converter.newField(arrowField.Name, arrowField.Type, chunks))
	}
	pandasMetadata, _ := schema.Metadata().GetValue("pandas")
	return fieldReader{"Arrow", int(rowCount), o}.readFields(ctx, fields, pandasMetadata)
}

// An arrowChunk is a field's array in one record batch.
type arrowChunk struct {
	array           arrow.Array
	length          int
	nullableParents []arrow.Array // The enclosing structs that have nulls.
}

func (c arrowChunk) isNull(row int) bool {
	return c.array.IsNull(row) || slices.ContainsFunc(c.nullableParents,
		func(a arrow.Array) bool { return a.IsNull(row) })
}

type arrowConverter struct {
	budget   *budget
	canAlias bool
}

func (c arrowConverter) newField(name string, dataType arrow.DataType, chunks []arrowChunk) *field {
	f := &field{name: name}
	switch dataType := dataType.(type) {
	case arrow.ExtensionType:
		for i := range chunks {
			chunks[i].array = chunks[i].array.(array.ExtensionArray).Storage()
		}
		return c.newField(name, dataType.StorageType(), chunks)
	case *arrow.StructType:
		f.kind = structField
		for j, child := range dataType.Fields() {
			childChunks := slices.Clone(chunks)
			for i, chunk := range chunks {
				childChunks[i].array = chunk.array.(*array.Struct).Field(j)
				if chunk.array.NullN() > 0 {
					childChunks[i].nullableParents = append(slices.Clip(chunk.nullableParents), chunk.array)
				}
			}
			f.children = append(f.children, c.newField(name+"."+child.Name, child.Type, childChunks))
		}
	case *arrow.MapType:
		keys := c.newListField(name, dataType.KeyType(), chunks, func(a arrow.Array) arrow.Array {
			return a.(*array.Map).Keys()
		})
		values := c.newListField(name, dataType.ItemType(), chunks, func(a arrow.Array) arrow.Array {
			return a.(*array.Map).Items()
		})
		f.unsupportedReason = cmp.Or(keys.unsupportedReason, values.unsupportedReason)
		if f.unsupportedReason == "" {
			f.kind, f.children = mapField, []*field{keys, values}
		}
	case arrow.ListLikeType:
		return c.newListField(name, dataType.Elem(), chunks, func(a arrow.Array) arrow.Array {
			return a.(array.ListLike).ListValues()
		})
	default:
		f.setArrowType(scalarField, dataType)
		f.scan = func(ctx context.Context, yield func(batch) error) error { return c.scanScalars(ctx, chunks, yield) }
	}
	return f
}

// setArrowType gives f the kind, and what the type of its cells declares; or a reason why they cannot be read.
func (f *field) setArrowType(kind fieldKind, dataType arrow.DataType) {
	f.kind = kind
	switch id := dataType.ID(); {
	case id == arrow.DICTIONARY:
		f.setArrowType(kind, dataType.(*arrow.DictionaryType).ValueType)
		f.isCategorical = true
	case id == arrow.FLOAT32:
		f.precision = float32Precision
	case id == arrow.FLOAT16:
		f.precision = float16Precision
	case id == arrow.DATE32, id == arrow.DATE64, id == arrow.TIMESTAMP:
		f.cellType = table.DateCells
	case id == arrow.DURATION:
		f.cellType = table.DurationCells
	case arrow.IsBaseBinary(id), id == arrow.STRING_VIEW, id == arrow.BINARY_VIEW, id == arrow.FIXED_SIZE_BINARY:
		f.cellType = table.TextCells
	case arrow.IsInteger(id), arrow.IsDecimal(id), id == arrow.FLOAT64, id == arrow.BOOL, id == arrow.NULL,
		id == arrow.TIME32, id == arrow.TIME64:
	case kind == listField && arrow.IsNested(id):
		f.kind, f.unsupportedReason = unsupportedField, nestedReason
	default:
		f.kind, f.unsupportedReason = unsupportedField, "it has the Arrow type "+dataType.Name()
	}
}

func (c arrowConverter) scanScalars(ctx context.Context, chunks []arrowChunk, yield func(batch) error) error {
	decoder := arrowDecoder{budget: c.budget}
	for _, chunk := range chunks {
		if floats, ok := chunk.array.(*array.Float64); ok && chunk.nullableParents == nil {
			numbers := floats.Float64Values()[:chunk.length:chunk.length]
			maskNulls(vector{numbers: numbers}, floats, 0)
			if err := yield(batch{numbers: numbers, isRetainable: c.canAlias}); err != nil {
				return err
			}
			continue
		}
		for start := 0; start < chunk.length && ctx.Err() == nil; start += arrowBatchCells / 8 {
			cells, err := decoder.decode(chunk.array, start, min(start+arrowBatchCells/8, chunk.length))
			if err != nil {
				return err
			}
			for _, parent := range chunk.nullableParents {
				maskNulls(cells, parent, start)
			}
			if err := yield(batch{vector: cells}); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// newListField returns the field for lists whose cells are in the array that getElements returns.
func (c arrowConverter) newListField(name string, elementType arrow.DataType, chunks []arrowChunk,
	getElements func(arrow.Array) arrow.Array,
) *field {
	f := &field{name: name}
	f.setArrowType(listField, elementType)
	for _, chunk := range chunks {
		f.valueCount += min(int64(getElements(chunk.array).Len()), maxCells+1)
	}
	f.scan = func(ctx context.Context, yield func(batch) error) error {
		decoder := arrowDecoder{budget: c.budget}
		for _, chunk := range chunks {
			for row := 0; row < chunk.length && ctx.Err() == nil; {
				lengths, start, end := chunk.measureLists(row)
				if end-start > arrowBatchCells+maxColumns {
					return newLimitError("columns", maxColumns)
				}
				cells, err := decoder.decode(getElements(chunk.array), start, end)
				if err == nil {
					err = yield(batch{vector: cells, lengths: lengths})
				}
				if err != nil {
					return err
				}
				row += len(lengths)
			}
		}
		return ctx.Err()
	}
	return f
}

// measureLists returns the lengths of the lists in a batch of rows from firstRow on, whose elements are the contiguous
// range [start, end).
func (c arrowChunk) measureLists(firstRow int) (lengths []int, start, end int) {
	lists := c.array.(array.ListLike)
	for row := firstRow; row < c.length && max(end-start, len(lengths)) < arrowBatchCells; row++ {
		if c.isNull(row) {
			lengths = append(lengths, 0)
			continue
		}
		rowStart, rowEnd := lists.ValueOffsets(row)
		if rowStart < 0 || rowEnd < rowStart {
			panic("a list has invalid offsets")
		}
		if start == end {
			start = int(rowStart)
		} else if int(rowStart) != end {
			break
		}
		end = int(rowEnd)
		lengths = append(lengths, int(rowEnd-rowStart))
	}
	return lengths, start, end
}

// maskNulls empties the cells of v where the array, from the offset on, is null.
func maskNulls(v vector, a arrow.Array, offset int) {
	if a.NullN() == 0 {
		return
	}
	for i := range v.numbers {
		if a.IsNull(offset + i) {
			v.setMissing(i)
		}
	}
}

// An arrowDecoder converts ranges of the arrays of one field.
type arrowDecoder struct {
	budget           *budget
	cells            vector
	dictionary       arrow.ArrayData
	dictionaryValues vector
}

// decode returns the cells [start, end) of a. They are valid until the next call.
func (d *arrowDecoder) decode(a arrow.Array, start, end int) (vector, error) {
	v := &d.cells
	v.reset()
	if start == end {
		return *v, nil
	}
	switch a := a.(type) {
	case *array.Float64:
		setNumbers(v, a.Values()[start:end])
	case *array.Float32:
		setNumbers(v, a.Values()[start:end])
	case *array.Int8:
		setNumbers(v, a.Values()[start:end])
	case *array.Int16:
		setNumbers(v, a.Values()[start:end])
	case *array.Int32:
		setNumbers(v, a.Values()[start:end])
	case *array.Int64:
		setIntegers(v, a.Values()[start:end])
	case *array.Uint8:
		setNumbers(v, a.Values()[start:end])
	case *array.Uint16:
		setNumbers(v, a.Values()[start:end])
	case *array.Uint32:
		setNumbers(v, a.Values()[start:end])
	case *array.Uint64:
		setIntegers(v, a.Values()[start:end])
	case *array.Float16:
		for _, value := range a.Values()[start:end] {
			v.numbers = append(v.numbers, convertFloat16(value.Uint16()))
		}
	case *array.Dictionary:
		if err := d.decodeDictionary(a, start, end); err != nil {
			return *v, err
		}
	default:
		for i := start; i < end; i++ {
			number, cell, err := d.convertValue(a, i)
			if err != nil {
				return *v, err
			}
			v.appendCell(number, cell)
		}
	}
	maskNulls(*v, a, start)
	return *v, nil
}

func (d *arrowDecoder) decodeDictionary(a *array.Dictionary, start, end int) error {
	if data := a.Data().Dictionary(); data != d.dictionary {
		if err := d.budget.reserve(min(int64(data.Len()), maxCells) * (numberSize + stringSize)); err != nil {
			return err
		}
		values, err := (&arrowDecoder{budget: d.budget}).decode(a.Dictionary(), 0, data.Len())
		if err != nil {
			return err
		}
		d.dictionary, d.dictionaryValues = data, values
	}
	for i := start; i < end; i++ {
		if a.IsNull(i) {
			d.cells.appendCell(math.NaN(), "")
			continue
		}
		index := a.GetValueIndex(i)
		d.cells.appendCell(d.dictionaryValues.numbers[index], d.dictionaryValues.getText(index))
	}
	return nil
}

// convertValue returns the number and text of element i of an array that is not plainly numeric.
func (d *arrowDecoder) convertValue(a arrow.Array, i int) (number float64, cell string, err error) {
	number = math.NaN()
	if a.IsNull(i) {
		return number, "", nil
	}
	var tick time.Duration
	if temporal, ok := a.DataType().(arrow.TemporalWithUnit); ok {
		tick = temporal.TimeUnit().Multiplier()
	}
	var scale int32
	if decimal, ok := a.DataType().(arrow.DecimalType); ok {
		scale = decimal.GetScale()
	}
	switch a := a.(type) {
	case *array.Boolean:
		return number, strconv.FormatBool(a.Value(i)), nil
	case interface{ Value(int) string }:
		return convertBytes([]byte(a.Value(i)), d.budget)
	case interface{ Value(int) []byte }:
		return convertBytes(a.Value(i), d.budget)
	case *array.Date32:
		cell = formatTime(convertTicks(int64(a.Value(i)), 24*time.Hour))
	case *array.Date64:
		cell = formatTime(convertTicks(int64(a.Value(i)), time.Millisecond))
	case *array.Timestamp:
		cell = formatTime(convertTicks(int64(a.Value(i)), tick))
	case *array.Time32:
		cell = formatTimeOfDay(convertTicks(int64(a.Value(i)), tick))
	case *array.Time64:
		cell = formatTimeOfDay(convertTicks(int64(a.Value(i)), tick))
	case *array.Duration:
		cell = formatDuration(countSeconds(int64(a.Value(i)), tick))
	case *array.Decimal32:
		number, cell = convertDecimal(big.NewInt(int64(a.Value(i))), scale)
	case *array.Decimal64:
		number, cell = convertDecimal(big.NewInt(int64(a.Value(i))), scale)
	case *array.Decimal128:
		number, cell = convertDecimal(a.Value(i).BigInt(), scale)
	case *array.Decimal256:
		number, cell = convertDecimal(a.Value(i).BigInt(), scale)
	}
	return number, cell, d.budget.reserve(int64(len(cell)))
}
