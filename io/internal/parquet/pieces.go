package parquet

import (
	"context"
	"errors"
	"iter"
	"math"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/io/internal/colscan"
)

// The most rows in a piece, and the bytes that a wide table's may have so that its columns are not tiny.
const (
	pieceRows         = 1 << 16
	pieceBytesPerLeaf = 16 << 10
)

// maxRoundBytes is the most that is decoded at once.
const maxRoundBytes = 8 << 30

// Pieces yields the rows in order, with the columns at the given positions. It works through a row
// group in rounds: each decodes the next few pages on all cores, and cuts the rows that are then
// whole into pieces. Memory therefore follows the size of pages, not of row groups.
//
// A piece can be loaded after the file is closed.
func (f *File) Pieces(ctx context.Context, positions []int) iter.Seq2[colscan.Piece, error] {
	return func(yield func(colscan.Piece, error) bool) {
		for _, position := range positions {
			if err := f.unsupported[position]; err != nil {
				yield(colscan.Piece{}, err)
				return
			}
		}
		var done, rows int64
		for i := range f.groups {
			g := f.newGroupReader(&f.groups[i], positions)
			for g.left > 0 {
				first := rows + g.group.Rows - g.left
				load, err := g.next(ctx)
				if err != nil {
					yield(colscan.Piece{}, err)
					return
				}
				fraction := 1 - float64(g.left)/float64(g.group.Rows)
				if !yield(colscan.Piece{Load: load, First: first, Done: done + int64(fraction*float64(g.packedSize))}, nil) {
					return
				}
			}
			done += g.packedSize
			rows += g.group.Rows
		}
	}
}

// A groupReader cuts one row group into pieces.
type groupReader struct {
	group      *rowGroup
	packedSize int64
	columns    []*node
	cursors    []*cursor // for their leaves
	left       int64     // rows
	ready      int       // those of them that are decoded
	maxBytes   int       // of a piece
}

func (f *File) newGroupReader(group *rowGroup, positions []int) *groupReader {
	g := &groupReader{group: group, left: group.Rows}
	for _, position := range positions {
		g.columns = append(g.columns, f.columns[position])
		for _, leaf := range f.columns[position].leaves {
			g.cursors = append(g.cursors, newCursor(f, leaf, group))
		}
	}
	for i := range group.Columns {
		g.packedSize += group.Columns[i].Chunk.PackedSize
	}
	g.maxBytes = min(max(colscan.PieceBytes(), pieceBytesPerLeaf*len(g.cursors)), maxPageBytes)
	return g
}

// next returns the function that assembles the next piece.
func (g *groupReader) next(ctx context.Context) (func() (frame.Batch, error), error) {
	for g.ready == 0 {
		if err := g.decodeRound(ctx); err != nil {
			return nil, err
		}
	}
	spans := make([][]span, len(g.cursors))
	rows := share(g.ready, (g.ready+pieceRows-1)/pieceRows)
	for {
		size := 0
		for i, c := range g.cursors {
			spans[i] = c.peek(rows)
			for _, s := range spans[i] {
				size += s.size()
			}
		}
		if size > math.MaxInt32 && rows == 1 {
			return nil, errRowLimit
		}
		if size <= g.maxBytes || rows == 1 {
			break
		}
		rows = share(rows, size/g.maxBytes+1)
	}
	for i, c := range g.cursors {
		c.advance(spans[i])
	}
	g.ready -= rows
	g.left -= int64(rows)
	for _, c := range g.cursors {
		if g.left == 0 && (c.unread > 0 || len(c.pages) > 0) {
			return nil, c.fail(damaged("it has more than the %d rows of its row group", g.group.Rows))
		}
	}
	return func() (frame.Batch, error) { return assemble(g.columns, spans, rows) }, nil
}

var errRowLimit = errors.New("one row has more than 2 GiB of values")

// share returns the size of the largest of that many equal parts of n.
func share(n, parts int) int { return (n + parts - 1) / parts }

// decodeRound decodes more pages, and sets the rows that are ready.
func (g *groupReader) decodeRound(ctx context.Context) error {
	pages, err := g.nextPages()
	if err != nil {
		return err
	}
	decode := func(_ context.Context, p *page) (*page, error) {
		if err := p.decode(); err != nil {
			return nil, p.from.fail(err)
		}
		return p, nil
	}
	for p, err := range parallel.Map(ctx, 0, colscan.Each(pages), decode) {
		if err != nil {
			return err
		}
		p.from.add(p)
	}
	g.ready = int(min(g.left, math.MaxInt32))
	for _, c := range g.cursors {
		if c.unread == 0 && int64(c.rows) < g.left {
			return c.fail(damaged("it has fewer than the %d rows of its row group", g.group.Rows))
		}
		ready := c.ready()
		if ready == 0 && c.queuedLevels() > maxPageLevels {
			return c.fail(errRowLimit)
		}
		g.ready = min(g.ready, ready)
	}
	return nil
}

// nextPages returns the pages that should bring every leaf up to a round's number of rows.
func (g *groupReader) nextPages() (pages []*page, _ error) {
	const roundBytes, bytesPerLevel = 8 << 20, 4
	budget, total := max(2*g.maxBytes, roundBytes), 1.0
	for _, c := range g.cursors {
		total += float64(c.chunk.Size) + float64(bytesPerLevel*float64(c.chunk.Levels))
	}
	target, all := max(float64(g.group.Rows)*float64(budget)/total, 1), 0
	for _, c := range g.cursors {
		rows, bytes := float64(c.ready()), 0
		for c.unread > 0 && rows < target && bytes < budget {
			p, err := c.next()
			if err != nil {
				return nil, c.fail(err)
			}
			rows += float64(p.levels) * float64(g.group.Rows) / float64(c.chunk.Levels)
			pages = append(pages, p)
			bytes += int(p.header.Size) + bytesPerLevel*p.levels
		}
		all += bytes
		if all > maxRoundBytes {
			return nil, errors.New("one page of each column would take more than 8 GiB; read fewer columns, or write the file again with smaller pages")
		}
	}
	return pages, nil
}
