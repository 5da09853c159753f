package pipeline

// minBlockRows is the fewest rows that are worth handing to another core.
const minBlockRows = 1024

// firstChunkRows returns the size of a chunk while that of a row is unknown: small, and safe even
// if every vector turns out dense.
func (p *program) firstChunkRows() int {
	const mostRows, mostSlots = 256, 1 << 20
	slots := 1
	for id, slot := range p.slots {
		if p.lastUse[id] >= 0 {
			slots += slot.field.Size
		}
	}
	return min(max(mostSlots/slots, 1), mostRows)
}

// The bytes of a chunk, which is to stay in a core's cache. A transform's is larger, as it pays
// for a batch of Arrow arrays.
const fitChunkBytes, transformChunkBytes = 512 << 10, 1 << 20

// nextChunkRows returns how many rows, like the fed ones that w has just run, take so many bytes.
// Many columns get more room, as each has a fixed cost in every chunk. It grows by steps from the
// size so far, since a few rows say little about the rest.
func (w *worker) nextChunkRows(bytes, size, fed int) int {
	const bytesPerColumn, mostRows, wordRows, growth = 4 << 10, 32 << 10, 64, 16
	if w.rows == 0 { // the later columns are empty
		return size
	}
	used, columns := 1, 0
	for _, c := range w.columns {
		if c != nil {
			used += c.Footprint()
			columns += 1
		}
	}
	rows := min(max(bytes, bytesPerColumn*columns)*fed/used, growth*size, mostRows)
	if rows > wordRows {
		return rows - rows%wordRows
	}
	return max(rows, 1)
}

// fitBlockRows returns the size of the block that starts after so many rows. It depends on nothing
// else that varies, so neither do a fit's sums. Blocks start small, to share out a short input.
func (p *program) fitBlockRows(before int64) int {
	const mostRows, mostValues = 32 << 10, 256 << 10
	return max(int(min(before/4, mostRows, int64(mostValues/max(len(p.loads), 1)))), minBlockRows)
}

// chunkBytes returns the bytes of a transform's chunk. Many results get more, since each chunk pays
// for an Arrow array of each.
func (t *transform) chunkBytes() int {
	const bytesPerResult, mostBytes = 64 << 10, 16 << 20
	return min(max(transformChunkBytes, bytesPerResult*len(t.results)), mostBytes)
}
