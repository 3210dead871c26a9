package memory

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// ConfigureHeap has the garbage collector keep the process within budget bytes, and tunes it unless GOGC is set. It is
// for a command, since it affects the whole process.
func ConfigureHeap(budget int64) {
	const minLimit, minTunedBudget = 8 << 20, 1 << 30
	if budget >= minTunedBudget && os.Getenv("GOGC") == "" {
		tuneHeap()
	}
	limit := max(minLimit, budget-ProcessOverhead)
	if ballast.Load() != nil {
		limit = min(limit, math.MaxInt64-ballastBytes) + ballastBytes
	}
	debug.SetMemoryLimit(limit)
}

const ballastBytes = 80 << 20

// ballast counts as live heap, but is never written, and so takes no physical memory.
var ballast atomic.Pointer[[ballastBytes]byte]

// tuneHeap lets the heap grow between collections by half of its live size and of the ballast, where the default
// doubles it. A small heap is then collected less often, and a large one has a lower peak.
//
// It also asks for huge pages at the addresses that the heap uses next, by freeing an array that has that advice. Page
// faults and collections otherwise take a tenth of the time on a table of a few thousand rows.
var tuneHeap = sync.OnceFunc(func() {
	const growthPercent, hugePageBytes = 50, 160 << 20
	debug.SetGCPercent(-1)
	defer debug.SetGCPercent(growthPercent)
	ballast.Store(new([ballastBytes]byte))
	if hasHugePages {
		adviseHugePages(make([]float64, hugePageBytes/8))
	}
	runtime.GC()
})
