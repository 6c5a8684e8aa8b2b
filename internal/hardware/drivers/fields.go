package drivers

// NVML renumbered the field ids from 251 to 273 in some release after driver 580.
// Until then, five fields for thermal counters and sync balancing came before the
// eighteen for power smoothing. Today's header has them after.
const (
	lastWithOldFieldIDs = 580

	firstMovedField = 251
	smoothingFields = 18
	movedFields     = 23
)

// FieldID returns the number by which a driver branch knows a field of today's header.
func FieldID(branch int, headerID uint32) uint32 {
	return rotateField(branch, headerID, movedFields-smoothingFields)
}

// HeaderFieldID is the inverse of [FieldID].
func HeaderFieldID(branch int, id uint32) uint32 { return rotateField(branch, id, smoothingFields) }

func rotateField(branch int, id, by uint32) uint32 {
	if branch > lastWithOldFieldIDs || id < firstMovedField || id >= firstMovedField+movedFields {
		return id
	}
	return firstMovedField + (id-firstMovedField+by)%movedFields
}
