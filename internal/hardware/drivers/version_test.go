package drivers

import (
	"slices"
	"testing"
)

func TestParseVersion(t *testing.T) {
	for _, test := range []struct {
		text     string
		want     Version
		complete bool
	}{
		{"550.163.01", Version{550, 163, 1}, true},
		{"610", Version{610}, true},
		{"550.x.3", Version{550}, false},
		{"550.", Version{550}, false},
		{"r550", nil, false},
		{"-5.1", nil, false},
		{"", nil, false},
	} {
		got, complete := ParseVersion(test.text)
		if !slices.Equal(got, test.want) || complete != test.complete || Branch(test.text) != test.want.At(0) {
			t.Errorf("%q: got %v, %t and branch %d", test.text, got, complete, Branch(test.text))
		}
	}
}
