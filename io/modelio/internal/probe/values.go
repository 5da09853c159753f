package probe

import (
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

// Go can neither stop a loop nor recover from a stack overflow or a huge allocation. So numbers stay
// modest and begin by rising gradually from 1, and whole numbers are never zero or negative.
const largestWhole, largestNumber = 1e6, 1e7

// steps returns the whole multiples of step from first to last, divided by divisor.
func steps(first, last, step int, divisor float64) (values []float64) {
	for value := first; value <= last; value += step {
		values = append(values, float64(value)/divisor)
	}
	return values
}

// rising has every small number, and then round ones.
var rising = sync.OnceValue(func() []float64 {
	values := slices.Concat(steps(1, 40, 1, 1), steps(45, 100, 5, 1))
	for power := 10.0; 10*power < largestNumber; power *= 10 {
		for _, digits := range []float64{12, 15, 20, 25, 30, 40, 50, 75, 100} {
			values = append(values, digits*power)
		}
	}
	return values
})

// filling has the thresholds that people choose between those, and numbers that are not round.
var filling = sync.OnceValue(func() []float64 {
	return slices.Concat(
		[]float64{123, 365, 366, 999, 1001, 1024, 1234, 1440, 3600, 9999, 12345, 65535, 65536, 86400, 99999, 123457, 987654},
		steps(110, 500, 10, 1), steps(41, 260, 1, 1), steps(550, 2500, 50, 1), steps(2600, 6000, 100, 1),
		steps(6500, 10_000, 500, 1), steps(35_000, 100_000, 5000, 1), steps(1940, 2030, 5, 1), steps(2016, 2029, 1, 1))
})

// distinct returns the lists one after another, without the values that came before.
func distinct[T comparable](lists ...[]T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(value T) bool {
		isRepeat := seen[value]
		seen[value] = true
		return isRepeat
	})
}

func wholeNumbers(hints Hints, largest float64) []float64 {
	return slices.DeleteFunc(distinct(rising(), hints.numbers, filling()), func(value float64) bool {
		return value < 1 || value > largest || value != math.Trunc(value)
	})
}

// Most fractions here are exact in binary or have many digits. So two ways to write one formula
// seldom land on both sides of a boundary.
var (
	commonFractions = []float64{
		1.5, 2.5, 3.5, 1.25, 1.23456789, 2.71828183, 7.654321, 12.3456789, 98.7654321, 171.828183, 4321.98765,
		0.5, 0.25, 0.75, 0.1, 0.87654321, 0.01, 0.001, 0,
		-1, -2, -0.5, -1.5, -2.5, -0.25, -3.14159265, -5, -10, -17.654321, -40, -100, -1000, -54321.125,
	}
	otherFractions = sync.OnceValue(func() []float64 {
		return slices.Concat(
			steps(2, 9, 1, 10), []float64{0.05, 0.95, 0.99, 0.02, 1e-4, 1e-6, 1e-9, 1e-12, 0.0123456789, 0.000345678},
			steps(9, 101, 2, 2), steps(1, 63, 2, 64), steps(9, 39, 2, 8), steps(-9, -3, 1, 1), steps(-15, -1, 2, 16),
			[]float64{-15, -20, -25, -50, -90, -180, -273.125, -500, -999, -9999, -1e6, 100.5, 170.5, 999.5, 1234.5, 123456.789})
	})
)

func fractions(hints Hints) []float64 {
	const first = 60 // so many of filling come before the other fractions
	return distinct(rising(), commonFractions, hints.numbers, filling()[:first], otherFractions(), filling())
}

// These fill the gaps between the numbers above, for thresholds such as 37.8, 404 or 275,000.
var (
	fineRoundNumbers = sync.OnceValue(func() []float64 {
		return slices.Concat(steps(1025, 6000, 25, 1), steps(1900, 2035, 1, 1), steps(11_000, 30_000, 1000, 1), steps(125_000, largestWhole, 25_000, 1))
	})
	fineWholeNumbers = sync.OnceValue(func() []float64 { return distinct(steps(261, 1000, 1, 1), fineRoundNumbers()) })
	fineFractions    = sync.OnceValue(func() []float64 {
		return distinct(steps(11, 420, 1, 10), steps(2, 98, 2, 100), []float64{0.15, 0.85}, steps(-60, -11, 1, 1), steps(265, 1000, 5, 1), fineRoundNumbers())
	})
)

// texts keeps to letters whose cases and classes are the same in every version of Unicode.
var texts = sync.OnceValue(func() []string {
	values := []string{
		"apple", "Apple", "APPLE", "two words", " Padded Text ", "The quick brown Fox jumps over the lazy dog.", "a", "",
		"12", "3.75", "a,b;c", "ann.lee@mail.example.com", "Café Zürich", "2024-02-29", "  ", "\tTab\tand line\r\n",
		"one  two   three", "b a b c a b", "end. ", "x1y22z333", "O'Brien-Smith", "Braund, Mr. Owen Harris", "Dr. Ann B. Lee (née Roy)",
		"B", "Z", "ab", "Abc", "C85", "B57 B59 B63", "AB-1234", "snake_case_name", "camelCaseName", "aeiouy AEIOUY bcd",
		"yes", "Yes", "YES", "no", "No", "y", "N", "true", "True", "false", "male", "Male", "MALE", "female", "FEMALE", "M", "F",
		"NA", "N/A", "n/a", "null", "NULL", "none", "None", "NaN", "unknown", "Unknown", "other", "?", "-", "low", "medium", "high",
		"the", "and", "of", "is", "not", "this is not a very good thing and it is bad", "US", "us", "UK", "DE", "USD", "EUR", "New York",
		"1", "7", "007", "42", "100", "10115", "94107-1234", "+5", "1,234", "1,234.50", "1.234,50", "2,5", "1e3", " 15 ", "$19.99",
		"12%", "5 kg", "12.5 cm", "€7", "10k", "0x1F", "1h30m", "+1 (555) 010-2345", "555-0199", "192.0.2.17", "2001:db8::1",
		"2023-11-05", "05/11/2023", "11/25/2023", "25/11/2023", "25.11.2023", "2023/11/05", "20231105", "Nov 5, 2023", "5 Nov 2023",
		"2023-11-05 14:30:00", "2023-11-05T14:30:15Z", "2023-11-05T23:30:15+02:00", "2023-11-05 14:30", "14:30", "09:05:59",
		"Bob@Example.ORG", "a@b@c.example", "first+tag@example.net ", "https://www.example.com/a/b.html?q=1&r=2#top",
		"http://shop.example.org:8080/", "www.example.com", "/usr/local/file.tar.gz", `C:\Data\photo.JPG`, "v1.22.3",
		"123e4567-e89b-12d3-a456-426614174000", `{"a": 1, "b": [2, "c"]}`, "<b>Bold</b> &amp; more", `"quoted" 'text'`, "#tag @name",
		"Hello, World!", "What?! No... way!!", "ÀÉÎÕÜ àéîõü", "Straße", "naïve señor", "e\u0301", "Москва", "ΟΔΟΣ οδος", "東京 都", "ok 😀",
		"\u00a0spaced\u00a0", "one\ntwo\n\nthree\n",
	}
	for _, separator := range ",;|:/\\.-_=+&#@*~!?%()[]<>\"'\t" {
		s := string(separator)
		values = append(values, "Ab"+s+"cde"+s+" F"+s+s+"12", s+"xy 3"+s)
	}
	for _, length := range slices.Concat(steps(3, 33, 1, 1), []float64{40, 50, 51, 64, 80, 100, 101, 128, 140, 200, 255, 256, 300}) {
		values = append(values, strings.Repeat("abcdefghijklmnopqrstuvwxyz", 12)[:int(length)])
	}
	for _, count := range []int{4, 5, 6, 7, 8, 10, 11, 15, 20, 21, 30, 50} {
		values = append(values, strings.TrimSpace(strings.Repeat("word ", count)))
	}
	return distinct(values)
})

// times keeps to the years whose zone rules are settled.
var times = sync.OnceValue(func() (values []time.Time) {
	monday := time.Date(2024, time.March, 4, 0, 0, 0, 0, time.UTC)
	for hour := range 7 * 24 { // each hour of a week, in an order that soon has every weekday
		values = append(values, monday.Add(time.Duration(hour*29%(7*24))*time.Hour))
	}
	for minute := range 60 {
		values = append(values, monday.Add(time.Duration(minute)*(61*time.Minute+time.Second)))
	}
	for year := 1971; year <= 2025; year++ {
		values = append(values, time.Date(year, time.Month(year%12+1), year%28+1, year%24, 30, 0, 0, time.UTC))
	}
	for day := range 372 {
		values = append(values, time.Date(2023, time.December, 29+day, day*5%24, day*7%60, day*11%60, 0, time.UTC))
	}
	return values
})

var durations = sync.OnceValue(func() (values []time.Duration) {
	for _, unit := range []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour} {
		for _, count := range slices.Concat(steps(1, 31, 1, 1), []float64{36, 45, 48, 59, 60, 72, 90, 100, 120, 365}) {
			values = append(values, time.Duration(count)*unit)
		}
	}
	return distinct(values, []time.Duration{0, -time.Second, -90 * time.Minute})
})
