package read

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/clustwise/clustwise/table"
)

// A parquetFile maps a Parquet schema to fields.
type parquetFile struct {
	*parquet.File
	content  *io.SectionReader
	elements []format.SchemaElement // Of the leaves.
	budget   *budget
}

func readParquet(ctx context.Context, s *source, o Options) (_ *table.Table, err error) {
	defer recoverAsDamage("Parquet", &err)
	f := &parquetFile{budget: o.budget}
	if f.content, err = s.openRandomAccess(o.budget); err != nil {
		return nil, err
	}
	f.File, err = parquet.OpenFile(f.content, f.content.Size(), parquet.SkipPageIndex(true),
		parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(snappyCodec{&parquet.Snappy}))
	if err != nil {
		return nil, newLibraryError("Parquet", err)
	}
	if f.Metadata().EncryptionAlgorithm.Value != nil {
		return nil, errors.New("the file is encrypted Parquet; decrypt it first")
	}
	for _, element := range f.Metadata().Schema[1:] {
		if element.Type.Valid {
			f.elements = append(f.elements, element)
		}
	}
	rowCount, err := f.checkSize()
	if err != nil {
		return nil, err
	}
	var fields []*field
	arrowTypes := f.listArrowTypes()
	for _, c := range f.Root().Columns() {
		fields = append(fields, f.newField(c, arrowTypes[c.Name()]))
	}
	if err := checkScalarMemory(fields, rowCount, o.budget); err != nil {
		return nil, err
	}
	pandasMetadata, _ := f.Lookup("pandas")
	return fieldReader{"Parquet", rowCount, o}.readFields(ctx, fields, pandasMetadata)
}

// checkScalarMemory fails before anything is read if the budget cannot hold the numbers of the scalar fields.
func checkScalarMemory(fields []*field, rowCount int, b *budget) error {
	var size int64
	for _, f := range fields {
		if f.kind == scalarField {
			size += int64(rowCount) * numberSize
		}
	}
	if rowCount > maxRows || size <= b.getAvailable() {
		return nil
	}
	return b.reserve(size)
}

// checkSize returns the number of rows. It uses the row groups' counts, since some writers leave the file's at 0.
func (f *parquetFile) checkSize() (int, error) {
	var rowCount, valueCount, size int64
	for _, group := range f.Metadata().RowGroups {
		rowCount += min(max(group.NumRows, 0), maxRows+1)
		for _, chunk := range group.Columns {
			valueCount += min(max(chunk.MetaData.NumValues, 0), maxCells+1)
			size += min(max(chunk.MetaData.TotalUncompressedSize, 0), maxDecompressedBytes+1)
		}
	}
	switch {
	case f.NumRows() != 0 && f.NumRows() != rowCount && rowCount <= maxRows:
		return 0, newDamageError("Parquet", fmt.Sprintf("its row groups have %d of %d rows", rowCount, f.NumRows()))
	case valueCount > maxCells:
		return 0, newLimitError("cells", maxCells)
	case size > maxDecompressedBytes:
		return 0, newLimitError("bytes when decompressed", maxDecompressedBytes)
	}
	return int(rowCount), checkSize(rowCount, int64(len(f.elements)))
}

// listArrowTypes returns the types in the Arrow schema that Arrow's writers embed, by name. Only these declare
// durations and categories.
func (f *parquetFile) listArrowTypes() map[string]arrow.DataType {
	types := map[string]arrow.DataType{}
	if encoded, ok := f.Lookup("ARROW:schema"); ok {
		schema := decodeArrowSchema(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)), len(encoded))
		for _, arrowField := range schema {
			types[arrowField.Name] = arrowField.Type
		}
	}
	return types
}

// newField maps a node of the schema, following the format's backward-compatibility rules for lists and maps.
// arrowType may be nil.
func (f *parquetFile) newField(c *parquet.Column, arrowType arrow.DataType) *field {
	name, children := strings.Join(c.Path(), "."), c.Columns()
	isPrimitive := func(c *parquet.Column) bool { return c.Leaf() && !c.Repeated() }
	switch {
	case isPrimitive(c):
		return f.newLeafField(name, c, nil, arrowType)
	case c.Leaf():
		return f.newLeafField(name, c, c, nil)
	case c.Repeated():
	case len(children) != 1 || !children[0].Repeated():
		parent := &field{name: name, kind: structField}
		for _, child := range children {
			var childType arrow.DataType
			if structType, ok := arrowType.(*arrow.StructType); ok {
				arrowField, _ := structType.FieldByName(child.Name())
				childType = arrowField.Type
			}
			parent.children = append(parent.children, f.newField(child, childType))
		}
		return parent
	case children[0].Leaf():
		return f.newLeafField(name, children[0], children[0], nil)
	default:
		repeated, entries := children[0], children[0].Columns()
		if len(entries) == 1 && isPrimitive(entries[0]) {
			return f.newLeafField(name, entries[0], repeated, nil)
		}
		if len(entries) == 2 && isPrimitive(entries[0]) && isPrimitive(entries[1]) && entries[0].Name() == "key" {
			keys, values := f.newLeafField(name, entries[0], repeated, nil), f.newLeafField(name, entries[1],
				repeated, nil)
			return &field{name: name, kind: mapField, children: []*field{keys, values}}
		}
	}
	return &field{name: name, unsupportedReason: nestedReason}
}

const nestedReason = "it is a list or map with nested lists, maps or structs"

// newLeafField returns a scalar field, or a list field if the leaf has a repeated ancestor.
func (f *parquetFile) newLeafField(name string, leaf, repeated *parquet.Column, arrowType arrow.DataType) *field {
	result := &field{name: name, kind: scalarField}
	decoder := newPageDecoder(leaf, f.elements[leaf.Index()], arrowType, f.budget)
	if repeated != nil {
		result.kind, decoder.elementLevel = listField, byte(repeated.MaxDefinitionLevel())
	}
	result.cellType, result.precision = decoder.cellType, decoder.precision
	_, result.isCategorical = arrowType.(*arrow.DictionaryType)
	for _, group := range f.Metadata().RowGroups {
		result.valueCount += max(0, group.Columns[leaf.Index()].MetaData.NumValues)
	}
	result.scan = func(ctx context.Context, yield func(batch) error) error {
		for i, group := range f.RowGroups() {
			metadata := &f.Metadata().RowGroups[i].Columns[leaf.Index()].MetaData
			if err := f.scanChunk(ctx, group.ColumnChunks()[leaf.Index()], metadata, decoder, yield); err != nil {
				return err
			}
		}
		*decoder = pageDecoder{} // Releases its buffers.
		return nil
	}
	return result
}

func (f *parquetFile) scanChunk(ctx context.Context, chunk parquet.ColumnChunk, metadata *format.ColumnMetaData,
	decoder *pageDecoder, yield func(batch) error,
) error {
	workspace, err := f.measureWorkspace(metadata, decoder.typeLength)
	if err != nil {
		return err
	}
	if err := f.budget.reserve(workspace); err != nil {
		return err
	}
	defer f.budget.release(workspace)
	pages := chunk.Pages()
	defer pages.Close()
	for remaining := metadata.NumValues; remaining > 0 && ctx.Err() == nil; {
		page, err := pages.ReadPage()
		if err != nil {
			return newLibraryError("Parquet", err)
		}
		remaining -= page.NumValues()
		b, err := decoder.decodePage(page)
		parquet.Release(page)
		if err == nil {
			err = yield(b)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// measureWorkspace validates the page headers of a column chunk, and returns the bytes that decoding needs at once.
// The library allocates whatever a header declares.
func (f *parquetFile) measureWorkspace(metadata *format.ColumnMetaData, typeLength int64) (int64, error) {
	start := cmp.Or(metadata.DictionaryPageOffset, metadata.DataPageOffset)
	offset := start
	if offset < 0 || metadata.TotalCompressedSize < 0 {
		return 0, newDamageError("Parquet", "a column chunk has a negative offset or size")
	}
	var dictionarySize, pageSize int64
	var protocol thrift.CompactProtocol
	buffered := bufio.NewReaderSize(nil, 256)
	for remaining := metadata.NumValues; remaining > 0; {
		section := io.NewSectionReader(f.content, offset, max(0, f.content.Size()-offset))
		buffered.Reset(section)
		var header format.PageHeader
		if err := thrift.NewDecoder(protocol.NewReader(buffered)).Decode(&header); err != nil {
			return 0, newDamageError("Parquet", fmt.Sprint("page header: ", err))
		}
		consumed, _ := section.Seek(0, io.SeekCurrent)
		offset += consumed - int64(buffered.Buffered()) + int64(header.CompressedPageSize)
		valueCount := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		if header.CompressedPageSize < 0 || offset > f.content.Size() || valueCount > remaining {
			return 0, newDamageError("Parquet", "a page is larger than its column chunk")
		}
		size := int64(header.CompressedPageSize) + int64(max(header.UncompressedPageSize, 0))
		if header.Type == format.DictionaryPage {
			dictionarySize = max(dictionarySize, size+int64(header.DictionaryPageHeader.V.NumValues)*(32+typeLength))
			continue
		}
		encoding := max(header.DataPageHeader.V.Encoding, header.DataPageHeaderV2.V.Encoding)
		if encoding > format.ByteStreamSplit {
			return 0, fmt.Errorf("the Parquet file uses the unsupported encoding number %d; "+
				"write it with the default encodings", int(encoding))
		}
		pageSize = max(pageSize, size+valueCount*(32+typeLength))
		remaining -= valueCount
	}
	// Early versions of parquet-mr omit the dictionary page's header from this size.
	metadata.TotalCompressedSize = max(metadata.TotalCompressedSize, offset-start)
	return dictionarySize + pageSize, nil
}

// A snappyCodec also accepts empty input, which parquet-mr writes for a version 2 page of nulls.
type snappyCodec struct{ compress.Codec }

func (c snappyCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	if size, _ := binary.Uvarint(src); size > uint64(cap(dst)) {
		return nil, errors.New("a page decompresses to more than its declared size")
	}
	return c.Codec.Decode(dst, src)
}
