package engine

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var getCPER = calls.add("SystemGetCPER_v1", unaffected, "failure.mode")

// The sizes and values of UEFI's Common Platform Error Record (its appendix N).
const (
	cperHeaderSize     = 128
	cperDescriptorSize = 72
	cperRecordSize     = cperHeaderSize + cperDescriptorSize + 8
	cperRevision       = 0x0100

	cperRecoverable = 0
	cperFatal       = 1
	cperSimulated   = 1 << 2
	cperPrimary     = 1
	cperFRUValid    = 0b11

	// cperXidSection is Boardsmith's own type of section, which holds the Xid in
	// 64 bits. It also names Boardsmith as the record's creator.
	cperXidSection = "7b0a4d53-9c1e-4f6b-8d27-5e3f1c90a6b4"
)

// SystemGetCPER_v1 fills buffer with whole error records, one for each GPU whose
// failure has begun, moves the cursor past them and returns their size, which
// is 0 once there are no more. If not even one fits, it answers
// ERROR_INSUFFICIENT_SIZE with the size that all need.
func (n *Node) SystemGetCPER_v1(cursor *nvml.CPERCursor_v1, buffer []byte) (size int, ret nvml.Return) {
	if ret = valid(cursor != nil, n.enter(getCPER)); ret != nvml.SUCCESS || cursor.CperTypeMask&uint32(nvml.CPER_ACCESS_TYPE_GPU) == 0 {
		return 0, ret
	}
	uuid, needed := nvml.Text(cursor.Uuid[:]), 0
	for _, g := range n.visible() {
		// The handle has a bit for each GPU read, so one that fails later is not missed.
		read, fault := uint64(1)<<g.base.Index, g.state.Load().fault
		if !fault.tripped() || cursor.Handle&read != 0 || uuid != "" && uuid != g.base.UUID {
			continue
		}
		if needed += cperRecordSize; needed <= len(buffer) {
			g.writeCPER(buffer[size:needed], fault)
			size, cursor.Handle = needed, cursor.Handle|read
		}
	}
	if size == 0 && needed > 0 {
		return needed, nvml.ERROR_INSUFFICIENT_SIZE
	}
	return size, nvml.SUCCESS
}

func (g *gpu) writeCPER(record []byte, f *fault) {
	severity := uint32(cperFatal)
	if f.Mode == profile.FailureECCUncorrectable {
		severity = cperRecoverable
	}
	clear(record)
	le, header, descriptor := binary.LittleEndian, record, record[cperHeaderSize:]
	copy(header, "CPER")
	le.PutUint16(header[4:], cperRevision)
	le.PutUint32(header[6:], 0xFFFFFFFF) // signature end
	le.PutUint16(header[10:], 1)         // section count
	le.PutUint32(header[12:], severity)
	le.PutUint32(header[20:], cperRecordSize)
	putGUID(header[64:], cperXidSection)
	le.PutUint64(header[96:], uint64(g.base.Index)+1) // record id
	le.PutUint32(header[104:], cperSimulated)

	le.PutUint32(descriptor, cperHeaderSize+cperDescriptorSize) // section offset
	le.PutUint32(descriptor[4:], 8)                             // section length
	le.PutUint16(descriptor[8:], cperRevision)
	descriptor[10] = cperFRUValid
	le.PutUint32(descriptor[12:], cperPrimary)
	putGUID(descriptor[16:], cperXidSection)
	putGUID(descriptor[32:], strings.TrimPrefix(g.base.UUID, "GPU-"))
	le.PutUint32(descriptor[48:], severity)
	nvml.SetText(descriptor[52:cperDescriptorSize], g.base.BusID)

	le.PutUint64(descriptor[cperDescriptorSize:], block(f.Xid).Code)
}

// putGUID writes a UUID as UEFI has it, with its first three groups little-endian.
func putGUID(to []byte, uuid string) {
	guid := uuidBytes(uuid)
	slices.Reverse(guid[:4])
	slices.Reverse(guid[4:6])
	slices.Reverse(guid[6:8])
	copy(to, guid[:])
}
