package names

// The columns that the library adds to a table for its own bookkeeping. The engine hides them, so no
// pattern matches them and no stage that chooses columns loses them.
const (
	FoldColumn     = "stagecraft:fold"
	PositionColumn = "stagecraft:position"
)

// IsOwn reports whether a column is one of the library's own.
func IsOwn(column string) bool { return column == FoldColumn || column == PositionColumn }
