package profile

import "testing"

func TestKeepAliasesMovesTheAnchorToItsFirstAlias(t *testing.T) {
	set := func(path string) func(*Editor) { return func(e *Editor) { e.Set(path, Plain("9")) } }
	for _, c := range []struct {
		before string
		change func(*Editor)
		after  string
	}{
		{"a: &x 1\nb: *x\nc: *x\n", set("a"), "a: 9\nb: &x 1\nc: *x\n"},
		{"a: &x # one\n  k: 1\nb: *x # two\n", set("a.k"), "a: # one\n  k: 9\nb: # two\n  k: 1\n"},
		{"a: &x\r\n  k: 1\r\nb: [*x, *x]\r\n", set("a.new"), "a:\r\n  k: 1\r\n  new: 9\r\nb: [&x {k: 1}, *x]\r\n"},
		{"- &x\n  k: 1\n  m: 2\n- *x\n", set("[0].k"), "- k: 9\n  m: 2\n- k: 1\n  m: 2\n"},
		{"a: &x {k: 1, m: 2}\nb: {<<: *x, k: 3}\n", set("a.m"), "a: {k: 1, m: 9}\nb: {<<: {m: 2}, k: 3}\n"},
		// No alias shows this key, so the anchor can stay.
		{"a: &x {k: 1, m: 2}\nb: {<<: *x, k: 3}\n", set("a.k"), "a: &x {k: 9, m: 2}\nb: {<<: *x, k: 3}\n"},
		{"a: [&x 1]\nb: *x\n", func(e *Editor) { e.Append("a", Plain("9")) }, "a: [&x 1, 9]\nb: *x\n"},
		{"a: {k: &x [1]}\nb: *x\nc: *x\n", func(e *Editor) { e.Remove("a") }, "b: &x [1]\nc: *x\n"},
		{"a: &x {k: 1}\nb: *x\n", func(e *Editor) { e.Rename("a.k", "m") }, "a: {m: 1}\nb: {k: 1}\n"},
	} {
		e := Parse("", Source{Name: "a.yaml", Data: []byte(c.before)}).Edit().KeepAliases()
		c.change(e)
		if got, err := e.Text(); got != c.after || err != nil {
			t.Errorf("%q became %q, %v; want %q", c.before, got, err, c.after)
		}
	}
}
