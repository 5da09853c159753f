package sparkhash_test

import (
	"testing"

	"github.com/twmb/murmur3"

	"github.com/stagecraft/stagecraft/feature/internal/sparkhash"
	"github.com/stagecraft/stagecraft/internal/check"
)

func TestTextIsMurmur3WhateverFollowsIt(t *testing.T) {
	text := []byte("\xFFné plus ultra, 😀 and on for a while")
	for n := range len(text) {
		want := int32(murmur3.SeedSum32(42, text[:n]))
		check.Equal(t, sparkhash.Text(text[:n]), want)
		for _, held := range [][]byte{text, text[:n:n]} {
			got := make([]int32, 2)
			sparkhash.Texts(got, held, []int{0, 0, n})
			check.Equal(t, got, []int32{sparkhash.Text(nil), want})
		}
	}
}
