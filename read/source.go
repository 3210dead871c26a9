package read

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/clustwise/clustwise/internal/platform/text"
	"github.com/clustwise/clustwise/table"
)

const gzipMagic = "\x1f\x8b"

// A source is the content of a file, after gzip decompression.
type source struct {
	*bufio.Reader
	name string   // In lower case, without .gz.
	file *os.File // nil unless the content can be read from it at any offset.
	size int64    // 0 if unknown.
}

// openSource wraps r. Unless r is a regular file, a goroutine copies from it until ctx ends.
func openSource(ctx context.Context, r io.Reader, name string) (*source, error) {
	s := &source{name: strings.ToLower(name)}
	s.file, s.size = getRegularFile(r)
	if s.file == nil {
		r = newCancellableReader(ctx, r)
	}
	s.Reader = bufio.NewReader(r)
	head, err := s.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(head) != gzipMagic {
		return s, nil
	}
	decompressed, err := gzip.NewReader(s.Reader)
	if err != nil {
		return nil, newDamageError("gzip", err)
	}
	return &source{Reader: bufio.NewReader(&gzipReader{r: decompressed}), name: strings.TrimSuffix(s.name, ".gz")}, nil
}

// getRegularFile returns r and its size if it is a regular file whose offset is 0.
func getRegularFile(r io.Reader) (*os.File, int64) {
	if file, ok := r.(*os.File); ok {
		info, err := file.Stat()
		offset, _ := file.Seek(0, io.SeekCurrent)
		if err == nil && info.Mode().IsRegular() && offset == 0 {
			return file, info.Size()
		}
	}
	return nil, 0
}

// newCancellableReader returns a reader that fails when ctx ends, even while r blocks.
func newCancellableReader(ctx context.Context, r io.Reader) io.Reader {
	output, input := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(input, struct{ io.Reader }{r}, make([]byte, chunkSize))
		input.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { input.CloseWithError(ctx.Err()) })
	return output
}

// openRandomAccess returns the content for formats that are read from their end. It buffers a stream in memory.
func (s *source) openRandomAccess(b *budget) (*io.SectionReader, error) {
	if s.file != nil {
		return io.NewSectionReader(s.file, 0, s.size), nil
	}
	var content []byte
	for {
		growth := max(chunkSize, len(content)/2)
		if err := b.reserve(int64(len(content) + growth)); err != nil {
			return nil, err
		}
		grown := make([]byte, len(content)+growth)
		length := copy(grown, content)
		b.release(int64(length))
		n, err := io.ReadFull(s, grown[length:])
		content = grown[:length+n]
		switch {
		case len(content) > maxBufferedBytes:
			return nil, newLimitError("bytes in a piped or gzipped binary file", maxBufferedBytes)
		case isEOF(err):
			return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), nil
		case err != nil:
			return nil, err
		}
	}
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// readArchive reads a zip archive: an xlsx workbook, or NumPy's .npz.
func readArchive(ctx context.Context, s *source, o Options) (*table.Table, error) {
	content, err := s.openRandomAccess(o.budget)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, newDamageError("xlsx or zip", err)
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, ".npy") }) {
		return readNPZ(ctx, archive, o)
	}
	return readWorkbook(ctx, archive, o)
}

// A gzipReader enforces the limit on decompressed size, and reports truncation as damage and not as io.EOF.
type gzipReader struct {
	r    io.Reader
	size int64
}

func (g *gzipReader) Read(buffer []byte) (int, error) {
	n, err := g.r.Read(buffer)
	g.size += int64(n)
	if g.size > maxDecompressedBytes {
		return n, newLimitError("bytes when decompressed", maxDecompressedBytes)
	}
	if err != nil && err != io.EOF {
		return n, newDamageError("gzip", err)
	}
	return n, err
}

func newDamageError(format string, cause any) error {
	return fmt.Errorf("the %s file is damaged or truncated (%s)", format, text.Printable(fmt.Sprint(cause)))
}

// recoverAsDamage converts a panic on malformed content into an error.
func recoverAsDamage(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = newDamageError(format, cause)
	}
}

// newLibraryError distinguishes a feature that a format's library lacks from damage.
func newLibraryError(format string, err error) error {
	message := strings.ToLower(err.Error())
	for _, phrase := range []string{"not supported", "unsupported", "not implemented"} {
		if strings.Contains(message, phrase) {
			return fmt.Errorf("the %s file is damaged or uses an unsupported feature (%s)",
				format, text.Printable(err.Error()))
		}
	}
	return newDamageError(format, err)
}
