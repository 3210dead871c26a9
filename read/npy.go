package read

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

const npyMagic = "\x93NUMPY"

// An npyArray is an array in NumPy's .npy format whose header has been read.
type npyArray struct {
	r           io.Reader
	isBigEndian bool
	kind        byte // f, i, u, b, U or S.
	itemSize    int
	isFortran   bool
	shape       []int
	length      int64 // The product of the shape, or maxCells+1 if it is larger.
	buffer      []uint64
}

var getNPYPatterns = sync.OnceValue(func() (patterns struct{ dtype, order, shape *regexp.Regexp }) {
	patterns.dtype = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([a-zA-Z])(\d{0,6})`)
	patterns.order = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	patterns.shape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	return patterns
})

// openNPY reads the header, which is a Python dictionary literal.
func openNPY(r io.Reader) (*npyArray, error) {
	prefix := make([]byte, 12)
	_, err := io.ReadFull(r, prefix[:10])
	if err == nil && prefix[6] > 1 { // From version 2 on, the header's length has 4 bytes.
		_, err = io.ReadFull(r, prefix[10:])
	}
	header := make([]byte, min(binary.LittleEndian.Uint32(prefix[8:]), maxCellBytes))
	if err == nil {
		_, err = io.ReadFull(r, header)
	}
	if err != nil {
		return nil, newDamageError("NumPy", err)
	}
	patterns := getNPYPatterns()
	dtype, shape := patterns.dtype.FindSubmatch(header), patterns.shape.FindSubmatch(header)
	if shape == nil || string(prefix[:len(npyMagic)]) != npyMagic {
		return nil, newDamageError("NumPy", "its header is invalid")
	}
	if dtype == nil {
		return nil, errors.New("the NumPy array has a structured dtype; save it as a plain array or as Parquet")
	}
	a := &npyArray{r: r, isBigEndian: string(dtype[1]) == ">", kind: dtype[2][0], length: 1}
	a.isFortran = patterns.order.Match(header)
	a.itemSize, _ = strconv.Atoi(string(dtype[3]))
	if a.kind == 'U' {
		a.itemSize *= 4
	}
	for digits := range strings.FieldsFuncSeq(string(shape[1]), func(r rune) bool { return r < '0' || r > '9' }) {
		size, _ := strconv.ParseInt(digits, 10, 32) // The result saturates.
		a.shape, a.length = append(a.shape, int(size)), min(a.length*size, maxCells+1)
	}
	if !a.isNumeric() && (a.kind != 'U' && a.kind != 'S' || a.itemSize == 0) {
		return nil, fmt.Errorf("the NumPy array has the dtype %s; save it with a float, integer or bool dtype",
			text.Quote(string(dtype[2])+string(dtype[3])))
	}
	return a, nil
}

func (a *npyArray) isNumeric() bool {
	sizes := map[byte][]int{'f': {2, 4, 8}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'b': {1}}
	return slices.Contains(sizes[a.kind], a.itemSize)
}

// castSlice returns the first count elements of type T in the buffer's memory.
func castSlice[T number](buffer []uint64, count int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&buffer[0])), count)
}

// readNumbers sets v to the next count elements of a numeric array.
func (a *npyArray) readNumbers(v *vector, count int) error {
	if words := count*a.itemSize/8 + 1; len(a.buffer) < words {
		a.buffer = make([]uint64, words)
	}
	data := castSlice[byte](a.buffer, count*a.itemSize)
	if _, err := io.ReadFull(a.r, data); err != nil {
		return newDamageError("NumPy", convertEOF(err))
	}
	if a.isBigEndian != cpu.IsBigEndian {
		for item := range slices.Chunk(data, a.itemSize) {
			slices.Reverse(item)
		}
	}
	switch string(a.kind) + strconv.Itoa(a.itemSize) {
	case "f8":
		setNumbers(v, castSlice[float64](a.buffer, count))
	case "f4":
		setNumbers(v, castSlice[float32](a.buffer, count))
	case "f2":
		v.reset()
		for _, bits := range castSlice[uint16](a.buffer, count) {
			v.numbers = append(v.numbers, convertFloat16(bits))
		}
	case "i8":
		setIntegers(v, castSlice[int64](a.buffer, count))
	case "i4":
		setNumbers(v, castSlice[int32](a.buffer, count))
	case "i2":
		setNumbers(v, castSlice[int16](a.buffer, count))
	case "i1":
		setNumbers(v, castSlice[int8](a.buffer, count))
	case "u8":
		setIntegers(v, castSlice[uint64](a.buffer, count))
	case "u4":
		setNumbers(v, castSlice[uint32](a.buffer, count))
	case "u2":
		setNumbers(v, castSlice[uint16](a.buffer, count))
	default:
		setNumbers(v, data)
	}
	return nil
}

// readTexts returns all elements of an array of strings.
func (a *npyArray) readTexts(b *budget) ([]string, error) {
	if err := b.reserve(a.length * int64(a.itemSize+stringSize+numberSize)); err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if a.isBigEndian {
		order = binary.BigEndian
	}
	var texts []string
	item := make([]byte, a.itemSize)
	for range a.length {
		if _, err := io.ReadFull(a.r, item); err != nil {
			return nil, newDamageError("NumPy", convertEOF(err))
		}
		cell := string(item)
		if a.kind == 'U' {
			var runes []rune
			for code := range slices.Chunk(item, 4) {
				runes = append(runes, rune(order.Uint32(code)))
			}
			cell = string(runes)
		}
		cell = normalizeText(cell)
		if err := b.countText(len(cell)); err != nil {
			return nil, err
		}
		texts = append(texts, cell)
	}
	return texts, a.checkEnd()
}

// checkEnd reads past the last element, which makes a zip or gzip reader verify its checksum.
func (a *npyArray) checkEnd() error {
	switch _, err := io.ReadFull(a.r, make([]byte, 1)); {
	case err == nil:
		return errors.New("the file has more data after the NumPy array; save one array in each file")
	case !errors.Is(err, io.EOF):
		return newDamageError("NumPy", err)
	}
	return nil
}

// readNPY reads a file of fileSize bytes, or of unknown size if that is 0. Axes after the first are flattened.
func readNPY(ctx context.Context, r io.Reader, fileSize int64, o Options) (*table.Table, error) {
	a, err := openNPY(r)
	switch {
	case err != nil:
		return nil, err
	case len(a.shape) == 0 || a.length == 0:
		return nil, errors.New("the NumPy array has no rows or no columns")
	case a.length > maxCells:
		return nil, newLimitError("cells", maxCells)
	case fileSize > 0 && fileSize < a.length*int64(a.itemSize):
		return nil, newDamageError("NumPy", io.ErrUnexpectedEOF)
	case !a.isNumeric() && len(a.shape) == 1:
		return a.readTextColumn(o)
	case !a.isNumeric():
		return nil, errors.New("the NumPy array holds strings; save the table as CSV or Parquet")
	case len(a.shape) > 2 && o.Transpose:
		return nil, fmt.Errorf("Options.Transpose needs an array with 2 axes, not %d", len(a.shape))
	}
	rowCount, columnCount := a.shape[0], int(a.length)/a.shape[0]
	isColumnMajor := a.isFortran
	if o.Transpose {
		rowCount, columnCount, isColumnMajor = columnCount, rowCount, !isColumnMajor
	}
	numbers, err := o.budget.allocateColumns(rowCount, columnCount)
	if err != nil {
		return nil, err
	}
	columns := make([]*table.Column, columnCount)
	for j := range columns {
		columns[j] = &table.Column{Numbers: numbers[j]}
	}
	reader := fieldReader{"NumPy", rowCount, o}
	// setText stores the text of the element with the given index in the file.
	setText := func(index int, cell string) error {
		if err := o.budget.reserve(int64(len(cell))); err != nil {
			return err
		}
		if isColumnMajor {
			return reader.setText(columns[index/rowCount], index%rowCount, cell)
		}
		return reader.setText(columns[index%columnCount], index/columnCount, cell)
	}
	if err := a.readMatrix(ctx, numbers, isColumnMajor, setText); err != nil {
		return nil, err
	}
	for _, c := range columns {
		o.applyMissing(c, a.getPrecision())
	}
	if a.isFortran && len(a.shape) > 2 {
		for j, c := range slices.Clone(columns) {
			columns[convertFortranIndex(j, a.shape[1:])] = c
		}
	}
	return table.New(columns...)
}

// getPrecision returns the significand length of a floating-point dtype that is narrower than float64, or 0.
func (a *npyArray) getPrecision() int {
	if a.kind != 'f' {
		return 0
	}
	return map[int]int{2: float16Precision, 4: float32Precision}[a.itemSize]
}

// readTextColumn returns the table of an array of strings with one axis.
func (a *npyArray) readTextColumn(o Options) (*table.Table, error) {
	if err := checkSize(a.length, 1); err != nil {
		return nil, err
	}
	texts, err := a.readTexts(o.budget)
	if err != nil {
		return nil, err
	}
	c := table.TextColumn("", texts)
	o.applyMissing(c, 0)
	return (&draft{options: o, columns: []*table.Column{c}}).buildTable()
}

// readMatrix fills the columns, and calls setText for each integer that a float64 may round.
func (a *npyArray) readMatrix(ctx context.Context, columns [][]float64, isColumnMajor bool,
	setText func(index int, cell string) error,
) error {
	const batchCells = 64 << 10
	var v vector
	offset := 0
	readBatch := func(count int) error {
		if err := cmp.Or(ctx.Err(), a.readNumbers(&v, count)); err != nil {
			return err
		}
		for i, cell := range v.texts {
			if err := setText(offset+i, cell); err != nil {
				return err
			}
		}
		offset += count
		return nil
	}
	if isColumnMajor {
		for _, column := range columns {
			for part := range slices.Chunk(column, batchCells) {
				if err := readBatch(len(part)); err != nil {
					return err
				}
				copy(part, v.numbers)
			}
		}
		return a.checkEnd()
	}
	rowCount, width := len(columns[0]), len(columns)
	batchRows := int(math.Ceil(batchCells/8/float64(width))) * 8 // Whole cache lines of each column.
	for row := 0; row < rowCount; row += batchRows {
		if err := readBatch(min(batchRows, rowCount-row) * width); err != nil {
			return err
		}
		scatterRows(columns, row, v.numbers, width)
	}
	return a.checkEnd()
}

// convertFortranIndex converts an index in column-major order into the index in row-major order.
func convertFortranIndex(index int, shape []int) (converted int) {
	for _, size := range shape {
		converted = converted*size + index%size
		index /= size
	}
	return converted
}
