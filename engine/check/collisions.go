package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/vacancy"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// Loading reports a collision at the later of two devices. Its fix changes the
// one that is out of place, which may be the earlier, and says which that is.

// collision is a value that two devices have.
type collision struct {
	// earlier is nil if that device has the value by default, or if it may not be changed.
	earlier, later *profile.Node
	// all are the written values of this key, in the order of the devices.
	all []*profile.Node
	// sortKey turns a value into text that sorts as the values do.
	sortKey func(string) string
}

func newCollision(f *finding.Finding, later *profile.Node, all []*profile.Node, sortKey func(string) string) collision {
	c := collision{later: later, all: all, sortKey: sortKey}
	i := slices.IndexFunc(all, func(n *profile.Node) bool { return len(f.Related) > 0 && n.Site() == f.Related[0].Span })
	if i >= 0 && !sharedByAlias(all[i]) {
		c.earlier = all[i]
	}
	return c
}

// sharedByAlias reports whether changing a value where it is written would change other places too.
func sharedByAlias(n *profile.Node) bool {
	for ; n != nil; n = n.Parent {
		if n.Aliased() {
			return true
		}
	}
	return false
}

// rises reports whether the values are in rising order once one of them is replaced, or with "" left out.
func (c collision) rises(changed *profile.Node, replacement string) bool {
	var keys []string
	for _, n := range c.all {
		if n != changed {
			keys = append(keys, c.sortKey(n.Text()))
		} else if replacement != "" {
			keys = append(keys, c.sortKey(replacement))
		}
	}
	return slices.IsSorted(keys)
}

// outOfPlace returns the side that breaks the order of the values, or else the later.
// free is the value that it will get, or "" if that is not known yet.
func (c collision) outOfPlace(free string) *profile.Node {
	for _, replacement := range []string{free, ""} {
		if c.rises(c.later, replacement) {
			break
		}
		if c.earlier != nil && c.rises(c.earlier, replacement) {
			return c.earlier
		}
	}
	return c.later
}

// written returns the values at path in the items of a list that have one.
func written(list *profile.Node, path string) (all []*profile.Node) {
	for _, item := range items(list) {
		if n := item.Get(path); n.Text() != "" {
			all = append(all, n)
		}
	}
	return all
}

// ownerOf names the GPU or the NVSwitch that a value belongs to.
func (p *pass) ownerOf(n *profile.Node) string {
	for n.Parent.Type != profile.List {
		n = n.Parent
	}
	if n.Parent != p.entries() {
		return fmt.Sprint("NVSwitch ", slices.Index(n.Parent.Children, n))
	}
	if index := n.Get("index"); index != nil && !index.Faulty() {
		return "GPU " + index.Text()
	}
	return n.Path()
}

// byNumber is a sort key for the numbers from 0 to 999.
func byNumber(text string) string { return fmt.Sprintf("%3s", text) }

// freeIndex returns the lowest index of a GPU that is served but has no entry, or -1.
// The entry that takes it must not thereby take another's minor or address.
func (p *pass) freeIndex(entry *profile.Node) int {
	for _, gpu := range p.gpus {
		if gpu.Entry >= 0 {
			continue
		}
		clash := slices.ContainsFunc(p.profile.Devices, func(other profile.DeviceEntry) bool {
			return other.MinorNumber != nil && *other.MinorNumber == gpu.Index && entry.Get("minor_number") == nil ||
				other.PCI != nil && samePlace(other.PCI.BusID, gpu.BusID) && entry.Get("pci.bus_id") == nil
		})
		if !clash && p.reserve("index", strconv.Itoa(gpu.Index)) {
			return gpu.Index
		}
	}
	return -1
}

// giveFreeIndex gives a finding the fix that renumbers an entry.
func (p *pass) giveFreeIndex(f *finding.Finding, entry *profile.Node) {
	index := p.freeIndex(entry)
	if index < 0 {
		return
	}
	p.set(f, entry, "index", fmt.Sprintf("Give %s the free index %d", entry.Path(), index), profile.ValueOf(index))
	// In a list that leaves GPUs out, the entry may be meant for any of them.
	identified := entry.Get("uuid") != nil || entry.Get("pci.bus_id") != nil
	// An entry with nothing but this one's index is a repeated line, and not another GPU.
	repeated := slices.ContainsFunc(entry.Parent.Children, func(other *profile.Node) bool {
		return identified && len(other.Children) == 1 && other.Get("index").Text() == entry.Get("index").Text()
	})
	markSafeIf(f, len(entry.Parent.Children) == len(p.gpus) && (identified || entry.Parent.At(index) == entry) && !repeated)
}

func fixIndex(p *pass, f *finding.Finding, doc *profile.Document) {
	entry := doc.Root.Nearest(strings.TrimSuffix(f.Path, ".index"))
	if p.root == nil {
		return
	}
	// A dash with nothing after it is an entry too, and the one to remove.
	empty := slices.IndexFunc(items(p.entries()), func(n *profile.Node) bool { return n.Type == profile.Null })
	if empty >= 0 && number(entry.Get("index")) == 0 {
		p.removeEmptyEntry(f, p.entries().At(empty), entry)
		return
	}
	if entry.Type != profile.Block || fixExtraDash(f, entry) {
		return
	}
	// An entry whose index is its position in the list is where it belongs.
	if index := entry.Get("index"); index != nil && p.entries().At(int(number(index))) == entry {
		if c := newCollision(f, index, written(p.entries(), "index"), byNumber); c.earlier != nil {
			entry = c.earlier.Parent
		}
	}
	p.giveFreeIndex(f, entry)
}

func (p *pass) removeEmptyEntry(f *finding.Finding, empty, reported *profile.Node) {
	if !p.reserve("dash", "") {
		return
	}
	if reported != empty {
		f.Related = []finding.Related{{Span: f.Span, Message: "the other entry for GPU 0"}}
	}
	dash := empty.KeySpan().Start.Offset
	f.Span, f.Path = empty.Document().Span(dash, dash+1), empty.Path()
	f.Message = "this entry is empty, which makes it a second entry for GPU 0; remove it"
	p.remove(f, empty)
	markSafe(f)
}

// fixExtraDash offers to join an entry without an index to the one above, if
// that has little but an index and none of this one's keys.
func fixExtraDash(f *finding.Finding, entry *profile.Node) bool {
	above := entry.Parent.At(slices.Index(entry.Parent.Children, entry) - 1)
	plain := func(n *profile.Node) bool { return !n.Flow && !n.Borrowed() && !n.Aliased() }
	if above.Get("index") == nil || !plain(above) || !plain(entry) || len(above.Children) > 2 {
		return false
	}
	inBoth := func(n *profile.Node) bool { return above.Get(n.Name) != nil }
	if above.Span().Start.Column != entry.Span().Start.Column || slices.ContainsFunc(entry.Children, inBoth) {
		return false
	}
	dash := entry.KeySpan().Start.Offset
	f.Message = "this dash starts an entry with no index, which is a second entry for GPU 0; " +
		"remove the dash if these keys are the GPU's above, or add an index"
	splice(f, entry, "Join it to the entry above", finding.Edit{Start: dash, End: dash + 1, Text: " "})
	return true
}

func fixMinor(p *pass, f *finding.Finding, doc *profile.Document) {
	n := doc.Root.Get(f.Path)
	if n != nil && n.Name == "index" {
		fixIndex(p, f, doc)
	}
	if p.root == nil || n == nil || n.Key == nil || n.Key.Name != "minor_number" || n.Parent.Get("index").Faulty() {
		return
	}
	for minor := range vacancy.Minors(p.profile, 0) {
		free := strconv.Itoa(minor)
		if !p.reserve("minor", free) {
			continue
		}
		c := newCollision(f, n, written(p.entries(), "minor_number"), byNumber)
		// A GPU whose minor number is its index keeps it. Two GPUs show no order to go by.
		if c.earlier != nil && number(n) == number(n.Parent.Get("index")) {
			n = c.earlier
		} else if len(c.all) > 2 {
			n = c.outOfPlace(free)
		}
		p.set(f, n, "", fmt.Sprintf("Give %s the free minor number %d", p.ownerOf(n), minor), profile.ValueOf(minor))
		markSafe(f)
		return
	}
}

// reserveAddress claims an address for a fix, if it is free.
func (p *pass) reserveAddress(address pciaddr.Address) bool {
	return !p.occupied(address, 1) && p.reserve("address", address.String())
}

// lostAddress reserves an address that a root complex lists and no device has, or returns "".
func (p *pass) lostAddress() string {
	for _, listed := range p.rootDevices() {
		if address, ok := pciaddr.Parse(listed.Text()); ok && address.Bus >= pciaddr.ReservedBuses && p.reserveAddress(address) {
			return listed.Text()
		}
	}
	return ""
}

func fixAddress(p *pass, f *finding.Finding, doc *profile.Document) {
	n := doc.Root.Get(f.Path)
	if p.root == nil || n == nil {
		return
	}
	byPlace := func(text string) string {
		address, _ := meantAddress(text)
		return address.String()
	}
	shared, _ := meantAddress(n.Text())
	ofGPUs := written(p.entries(), "pci.bus_id")
	free, c := p.lostAddress(), newCollision(f, n, ofGPUs, byPlace)
	// Among GPUs that have addresses, one that collides by its default has more likely lost its own.
	safe := !p.isDefaultAddress(shared) || len(ofGPUs) == 0
	switch isSwitch := !slices.Contains(c.all, n); {
	case isSwitch && c.earlier != nil && free != "" && c.rises(c.earlier, free):
		n = c.earlier // the GPU has left its own address for the switch's
	case isSwitch:
		c = newCollision(f, n, written(p.root.Get("nvlink.switches"), "bdf"), byPlace)
		// Only its address tells a switch from another, so two at one address may be one that is written twice.
		safe = safe && c.earlier == nil
		fallthrough
	default:
		n = c.outOfPlace(free)
	}
	if free == "" {
		// The lowest free address from the previous device's on keeps the devices in order.
		start, _ := meantAddress(c.all[max(slices.Index(c.all, n)-1, 0)].Text())
		free = vacancy.Address(start, p.reserveAddress).String()
	}
	p.set(f, n, "", fmt.Sprintf("Give %s the free address %s", p.ownerOf(n), free), profile.Text(free))
	markSafeIf(f, safe)
}

func fixUUID(p *pass, f *finding.Finding, doc *profile.Document) {
	if n := doc.Root.Get(f.Path); n != nil && p.root != nil {
		n = newCollision(f, n, written(p.entries(), "uuid"), strings.ToLower).outOfPlace("")
		p.set(f, n, "", "Give "+p.ownerOf(n)+" a new UUID", profile.Text(p.newUUID(n)))
		markSafe(f)
	}
}
