// Package textfile is what the text formats share: compression, character encodings, the choice of
// columns and their types, live streams, copying cells through a model, and reading and writing on all cores in bounded memory.
package textfile
