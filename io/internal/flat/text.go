package flat

import "io"

// A Text is bytes that are made again each time they are written. A column's labels and slot names can
// run to hundreds of megabytes, and a file holds them twice, so the writers never keep them in memory.
type Text struct {
	// Len is the number of bytes.
	Len int
	// Write writes them to w. It leaves errors to w, which must keep its first, as a bufio.Writer does.
	Write func(w io.Writer)
}

// Literal returns the text that is s.
func Literal[S string | []byte](s S) Text {
	return Text{len(s), func(w io.Writer) { _, _ = w.Write([]byte(s)) }}
}

// Concat returns the text that is each of parts in turn.
func Concat(parts ...Text) Text {
	all := Text{Write: func(w io.Writer) {
		for _, part := range parts {
			part.Write(w)
		}
	}}
	for _, part := range parts {
		all.Len += part.Len
	}
	return all
}

// measure returns the text that write makes.
func measure(write func(io.Writer) error) Text {
	text := Text{Write: func(w io.Writer) { _ = write(w) }}
	text.Write((*counter)(&text.Len))
	return text
}

type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}
