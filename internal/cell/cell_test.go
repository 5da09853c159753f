package cell

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkNumber holds the fast parsers to strconv, with and without room to read a word at a time.
func checkNumber(t *testing.T, text string) (read bool) {
	for _, data := range [][]byte{[]byte(text)[:len(text):len(text)], []byte(text + "12345678")[:len(text)]} {
		want, err := strconv.ParseFloat(text, 64)
		got, ok := Double(data, '.')
		read = ok
		if ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("Double(%q) = %v, want %v, %v", text, got, want, err)
		}
		whole, err := strconv.ParseInt(text, 10, 64)
		if got, ok := Int(data); ok && (err != nil || got != whole) {
			t.Fatalf("Int(%q) = %v, want %v, %v", text, got, whole, err)
		}
	}
	want, err := strconv.ParseFloat(text, 64)
	if got, ok := short[float64](text, '.'); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("ShortNumbers(%q) = %v, want %v, %v", text, got, want, err)
	}
	whole, err := strconv.ParseInt(text, 10, 64)
	if got, ok := short[int64](text, NoMark); ok && (err != nil || got != whole) {
		t.Fatalf("ShortNumbers(%q) = %v, want %v, %v", text, got, whole, err)
	}
	return read
}

// short is ShortNumbers for one cell among others, in valid UTF-8 as readers give it.
func short[T int64 | float64](text string, mark byte) (T, bool) {
	text, values := strings.ToValidUTF8(text, "?"), make([]T, 1)
	left := ShortNumbers(values, make([]int32, 1), []byte("1;"+text+";2345678"), []Span{{2, int32(2 + len(text))}}, 1, mark)
	return values[0], len(left) == 0
}

func TestShortNumbersTakePlainCellsOnly(t *testing.T) {
	for want, cells := range map[bool][]string{
		true:  {"0", "-0", "7", "0.5", "-0.25", "12345678", "-1234567", "1.234567", "123456.7"},
		false: {"", "-", "00", "-01", "00.5", ".5", "-.5", "5.", "1.2.3", "1,5", "1e3", "+1", " 1", "--1", "123456789"},
	} {
		for _, text := range cells {
			checkNumber(t, text)
			if _, got := short[float64](text, '.'); got != want {
				t.Errorf("%q is taken: %v, want %v", text, got, want)
			}
		}
	}
}

func TestFastNumbersAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		digits := strconv.FormatUint(r.Uint64N(1e19)>>r.IntN(64), 10)
		if point := 1 + r.IntN(len(digits)); point < len(digits) {
			digits = digits[:point] + "." + digits[point:]
		}
		// Halfway between two doubles, where only the last digit decides.
		tie := strconv.FormatUint(1<<52+r.Uint64N(1<<52), 10) + []string{".5", ".499", ".501"}[r.IntN(3)]
		whole, err := strconv.ParseUint(digits, 10, 64)
		mayNotFit := err == nil && whole > maxExact
		if checkNumber(t, "-"[:r.IntN(2)]+digits) == mayNotFit || !checkNumber(t, tie) {
			t.Fatalf("%s or %s went to the wrong parser", digits, tie)
		}
	}
}

func TestAWholeNumberIsNeverRounded(t *testing.T) {
	for _, c := range []struct {
		text string
		bits int
		fits bool
	}{
		{"9007199254740992", 64, true},
		{"9007199254740993", 64, false},
		{"-9007199254740993", 64, false},
		{"1152921504606846976", 64, true},
		{"1152921504606847000", 64, true}, // the same double, as JavaScript writes it
		{"16777216", 32, true},
		{"16777217", 32, false},
		{"16777217.5", 32, true},
	} {
		if _, err := (Notation{}).float([]byte(c.text), c.bits); (err == nil) != c.fits {
			t.Errorf("%s in %d bits: got the error %v", c.text, c.bits, err)
		}
	}
}

// FuzzObserve also holds that the shortcuts of Observe and Knows change no evidence.
func FuzzObserve(f *testing.F) {
	for _, seed := range []string{"1.234|1.5|-7", "1,5|1,234|0,1", "1.|.5|1.2.3|-", "9007199254740993|9007199254740995|1e3", "1.234|2.345|1,234",
		"1|2.5|3", "1|007", "1.234|1.5", "1,5|2,25|3.5", "NaN|1.5", "NA|1|2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cells string) {
		var fast, slow Evidence
		for text := range strings.SplitSeq(cells, "|") {
			checkNumber(t, text)
			mark, known := fast.Knows()
			if _, taken := short[float64](text, mark); !known || !taken {
				fast.Observe([]byte(text), 0, "")
			}
			slow.Observe([]byte(" "+text), 0, "") // a space rules the shortcut out
		}
		for _, n := range []Notation{{}, {Decimal: '.'}, {Decimal: ','}, {Decimal: '.', Assumed: true}} {
			got, err := fast.Type(n)
			want, wantErr := slow.Type(n)
			if (err == nil) != (wantErr == nil) || err == nil && !got.Equal(want) {
				t.Fatalf("in %+v got %v, %v, want %v, %v", n, got, err, want, wantErr)
			}
		}
	})
}

func TestAppendDoubleIsShortest(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		power := math.Ldexp(1, r.IntN(63)-11)
		for _, value := range []float64{
			power, math.Nextafter(2*power, 0), -power * (1 + r.Float64()), power * (1 + float64(r.IntN(1<<20))/(1<<20)),
			float64(1+r.IntN(1e9)) / 1e3,
		} {
			want := strconv.FormatFloat(value, 'f', -1, 64)
			if !strings.Contains(want, ".") {
				want += ".0"
			}
			if got, _ := AppendDouble(nil, value); string(got) != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
