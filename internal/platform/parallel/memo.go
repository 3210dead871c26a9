package parallel

import (
	"context"
	"sync"
)

// A Memo holds values that are computed once and shared between tasks. Its zero value is empty.
type Memo struct {
	entries sync.Map
}

type entry struct {
	ready chan struct{}
	value any
	err   error
}

// Once returns the value stored under key, which must be comparable. The first caller computes
// it, and the threads of those who wait meanwhile help with the loops in compute. An error is
// kept like a value, unless the context was cancelled.
func Once[T any](ctx context.Context, m *Memo, key any, compute func(context.Context) (T, error)) (T, error) {
	stored, found := m.entries.Load(key)
	if !found {
		stored, found = m.entries.LoadOrStore(key, &entry{ready: make(chan struct{})})
	}
	e := stored.(*entry)
	if !found {
		e.value, e.err = compute(ctx)
		if e.err != nil && ctx.Err() != nil {
			m.entries.Delete(key)
		}
		close(e.ready)
	}
	select {
	case <-e.ready:
	default:
		Wait(ctx, func() { <-e.ready })
	}
	value, _ := e.value.(T)
	return value, e.err
}

// Peek returns the value that [Once] has computed for key without an error, or else the zero value. It never waits.
func Peek[T any](m *Memo, key any) (value T) {
	if stored, found := m.entries.Load(key); found {
		select {
		case <-stored.(*entry).ready:
			if e := stored.(*entry); e.err == nil {
				value, _ = e.value.(T)
			}
		default:
		}
	}
	return value
}
