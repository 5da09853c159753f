package jsonx

import (
	"fmt"
	"strings"
	"time"
)

// formatTime spells t as RFC 3339 does, followed by the name of its zone if it has one: [Europe/Paris]
// for one of the zone database, and [=EST] for a fixed offset. A local time keeps only its offset,
// as another machine's zone may differ.
func formatTime(t time.Time) (string, error) {
	if _, offset := t.Zone(); offset%60 != 0 {
		return "", fmt.Errorf("the offset of %v is not whole minutes; use UTC", t)
	}
	text, err := t.MarshalText()
	if err != nil {
		return "", err
	}
	name := t.Location().String()
	if name == "" || name == "UTC" || t.Location() == time.Local {
		return string(text), nil
	}
	if start, end := t.ZoneBounds(); start.IsZero() && end.IsZero() {
		return fmt.Sprintf("%s[=%s]", text, name), nil
	}
	return fmt.Sprintf("%s[%s]", text, name), nil
}

// parseTime is the inverse of formatTime.
func parseTime(text string) (time.Time, error) {
	text, name, isNamed := strings.Cut(strings.TrimSuffix(text, "]"), "[")
	t, err := time.ParseInLocation(time.RFC3339, text, time.UTC)
	if err != nil || !isNamed {
		return t, err
	}
	if fixedName, isFixed := strings.CutPrefix(name, "="); isFixed {
		_, offset := t.Zone()
		return t.In(time.FixedZone(fixedName, offset)), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return t, fmt.Errorf(`%w; import _ "time/tzdata" where the system has no zone database`, err)
	}
	return t.In(zone), nil
}
