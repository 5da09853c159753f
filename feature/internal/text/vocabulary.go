package text

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/pipeline"
)

// VocabularyCounts counts how often each term occurs, and in how many documents. The zero value is empty.
type VocabularyCounts struct {
	documents int64
	terms     index.Texts
	counts    []termCounts // by term
}

type termCounts struct {
	total, documents int64
	lastDocument     int64 // that had the term, from 1
}

func (v *VocabularyCounts) of(term []byte) *termCounts {
	number := v.terms.Add(term)
	if number == len(v.counts) {
		v.counts = append(v.counts, termCounts{})
	}
	return &v.counts[number]
}

// Add takes in the rows of a chunk.
func (v *VocabularyCounts) Add(c *pipeline.Chunk) error {
	in, tokens := colbuf.Of(c.In[0]), colbuf.Of(c.In[0]).Child(0)
	for row := range c.Len {
		if in.IsNull(row) {
			continue
		}
		v.documents++
		for i, end := in.Span(row); i < end; i++ {
			if !tokens.IsNull(i) {
				counts := v.of(tokens.Bytes(i))
				counts.total++
				counts.documents += min(v.documents-counts.lastDocument, 1)
				counts.lastDocument = v.documents
			}
		}
	}
	return nil
}

// Merge takes in what other has gathered from later rows.
func (v *VocabularyCounts) Merge(other *VocabularyCounts) error {
	v.documents += other.documents
	for number, added := range other.counts {
		counts := v.of(colbuf.AsBytes(other.terms.Key(number)))
		counts.total += added.total
		counts.documents += added.documents
	}
	return nil
}

// Documents returns the number of rows that were not null.
func (v *VocabularyCounts) Documents() int64 { return v.documents }

// Commonest returns up to size terms by descending count, of those that are in from least to most
// documents. Ties ascend by code point.
func (v *VocabularyCounts) Commonest(size int, least, most float64) []string {
	type candidate struct {
		total int64
		term  string
	}
	var allowed []candidate
	for number, counts := range v.counts {
		if documents := float64(counts.documents); least <= documents && documents <= most {
			allowed = append(allowed, candidate{counts.total, v.terms.Key(number)})
		}
	}
	slices.SortFunc(allowed, func(a, b candidate) int {
		if a.total != b.total {
			return cmp.Compare(b.total, a.total)
		}
		return strings.Compare(a.term, b.term)
	})
	terms := make([]string, min(len(allowed), size))
	for i := range terms {
		terms[i] = strings.Clone(allowed[i].term)
	}
	return terms
}

// savedVocabularyCounts is the form in which counts cross machines.
type savedVocabularyCounts struct {
	Documents           int64
	Terms               []string
	Totals, InDocuments []int64
}

// MarshalBinary returns what was gathered, for another machine to merge.
func (v *VocabularyCounts) MarshalBinary() ([]byte, error) {
	saved := savedVocabularyCounts{Documents: v.documents}
	for number, counts := range v.counts {
		saved.Terms = append(saved.Terms, v.terms.Key(number))
		saved.Totals = append(saved.Totals, counts.total)
		saved.InDocuments = append(saved.InDocuments, counts.documents)
	}
	return jsonx.Marshal(saved)
}

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (v *VocabularyCounts) UnmarshalBinary(data []byte) error {
	var saved savedVocabularyCounts
	if err := jsonx.Unmarshal(data, &saved); err != nil {
		return err
	}
	if saved.Documents < 0 || len(saved.Totals) != len(saved.Terms) || len(saved.InDocuments) != len(saved.Terms) {
		return errors.New("the counts of terms are inconsistent")
	}
	v.documents = saved.Documents
	for i, term := range saved.Terms {
		*v.of(colbuf.AsBytes(term)) = termCounts{total: saved.Totals[i], documents: saved.InDocuments[i]}
	}
	return nil
}
