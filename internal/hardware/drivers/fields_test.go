package drivers

import "testing"

func TestFieldIDsUpToDriver580(t *testing.T) {
	for header, old := range map[uint32]uint32{250: 250, 251: 256, 268: 273, 269: 251, 271: 253, 273: 255, 274: 274} {
		if got, back := FieldID(580, header), HeaderFieldID(580, old); got != old || back != header {
			t.Errorf("%d is %d on driver 580, and %d leads back to %d", header, got, old, back)
		}
		if FieldID(590, header) != header || HeaderFieldID(590, header) != header {
			t.Errorf("%d is renumbered on driver 590", header)
		}
	}
}
