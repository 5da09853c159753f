// Package index numbers distinct keys in the order of their arrival: [Texts] for labels and
// vocabularies, and [Ints] for slots and categories.
//
// Texts is several times faster than a map on short keys, and holds no pointers for the garbage
// collector to follow. Ints finds small keys in a table and the rest in a map, so its memory
// follows how many keys there are and not how large they are.
package index
