package nvml

import "testing"

func TestReturnIsNamedAsInTheHeader(t *testing.T) {
	for code, want := range map[Return]string{0: "SUCCESS", 3: "ERROR_NOT_SUPPORTED", 15: "ERROR_GPU_IS_LOST", 777: "Return(777)"} {
		if got := code.String(); got != want {
			t.Errorf("code %d is %q, want %q", int(code), got, want)
		}
	}
}

func TestSetTextAlwaysTerminates(t *testing.T) {
	buffer := []int8{'x', 'x', 'x', 'x'}
	for _, c := range []struct{ text, want string }{{"abcdef", "abc"}, {"a", "a"}, {"", ""}} {
		SetText(buffer, c.text)
		if got := Text(buffer); got != c.want || buffer[3] != 0 {
			t.Errorf("SetText(%q) leaves %v, want %q", c.text, buffer, c.want)
		}
	}
}
