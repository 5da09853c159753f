package kserve

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/stagecraft/stagecraft/serve"
)

// freeBytes is what a request may hold without being counted, so that large ones never shut it out.
const freeBytes = 64 << 10

var errBusy = errors.New("the server holds too many large requests; try again")

// An exchange is the memory of one request and its answer.
type exchange struct {
	handler *Handler
	in, out []byte
	counted int64 // its part of handler.held
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func (h *Handler) maxAnswerBytes() int { return 4 * max(h.options.MaxBodyBytes, DefaultMaxBodyBytes) }

// maxHeldBytes limits the bodies and answers of all requests together.
func (h *Handler) maxHeldBytes() int64 { return 4 * int64(h.maxAnswerBytes()) }

func (h *Handler) newExchange() *exchange {
	x := exchanges.Get().(*exchange)
	*x = exchange{handler: h, in: x.in[:0], out: x.out[:0]}
	return x
}

func (x *exchange) end() {
	const mostKept = 1 << 20
	if x.counted > 0 {
		x.handler.held.Add(-x.counted)
	}
	if cap(x.in)+cap(x.out) <= mostKept {
		exchanges.Put(x)
	}
}

// account counts what the exchange holds now, and fails if all together hold too much.
func (x *exchange) account() error {
	more := int64(len(x.in)+len(x.out)-freeBytes) - x.counted
	if more <= 0 {
		return nil
	}
	x.counted += more
	if x.handler.held.Add(more) > x.handler.maxHeldBytes() {
		return errBusy
	}
	return nil
}

// readBody fills x.in. Memory grows with the bytes that have come, not with those that are promised.
func (x *exchange) readBody(r *http.Request) error {
	limit := x.handler.options.MaxBodyBytes
	for r.ContentLength <= int64(limit) && len(x.in) <= limit {
		x.in = slices.Grow(x.in, 4096)
		n, err := r.Body.Read(x.in[len(x.in):cap(x.in)])
		x.in = x.in[:len(x.in)+n]
		if err := x.account(); err != nil {
			return err
		}
		if err == io.EOF && len(x.in) <= limit {
			return nil
		}
		if err != nil && err != io.EOF {
			return fmt.Errorf("reading the body: %w", err)
		}
	}
	return fmt.Errorf("%w: its body is past the limit of %d bytes", serve.ErrTooLarge, limit)
}
