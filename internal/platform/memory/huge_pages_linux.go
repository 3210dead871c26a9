package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hasHugePages = true

func adviseHugePages(x []float64) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), 8*len(x))
	skip := -uintptr(unsafe.Pointer(&x[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(bytes[skip:], unix.MADV_HUGEPAGE) // Only a hint.
}
