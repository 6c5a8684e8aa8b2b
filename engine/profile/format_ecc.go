package profile

// ECC describes error correction and the errors that it has counted.
type ECC struct {
	// Whether error correction is on.
	ModeCurrent Switch `json:"mode_current,omitempty"`
	// Whether it will be on after the next GPU reset, which nvidia-smi -e changes.
	ModePending Switch `json:"mode_pending,omitempty"`
	// Whether the board ships with it on.
	DefaultMode Switch `json:"default_mode,omitempty"`
	// Errors by memory location.
	Errors *ECCErrors `json:"errors,omitempty"`
	// Errors in the on-chip SRAM, which are counted apart.
	SRAM *SRAM `json:"sram,omitempty"`
	// Encryption of the GPU's memory. Blackwell and later.
	DRAMEncryption *DRAMEncryption `json:"dram_encryption,omitempty"`
}

// ECCErrors holds error counts over two periods.
type ECCErrors struct {
	// Errors since the driver loaded.
	Volatile *ECCCounts `json:"volatile,omitempty"`
	// Errors over the board's life.
	Aggregate *ECCCounts `json:"aggregate,omitempty"`
}

// ECCCounts holds one period's errors of both kinds.
type ECCCounts struct {
	// Errors that were corrected.
	SingleBit *ECCLocations `json:"single_bit,omitempty"`
	// Errors that could not be corrected.
	DoubleBit *ECCLocations `json:"double_bit,omitempty"`
}

// ECCLocations counts errors by where they happened.
type ECCLocations struct {
	// Errors in the GPU's DRAM.
	DeviceMemory uint64 `json:"device_memory,omitzero"`
	// Errors in the L1 caches.
	L1Cache uint64 `json:"l1_cache,omitzero"`
	// Errors in the L2 cache.
	L2Cache uint64 `json:"l2_cache,omitzero"`
	// Errors in the register files.
	RegisterFile uint64 `json:"register_file,omitzero"`
	// Errors in texture memory.
	TextureMemory uint64 `json:"texture_memory,omitzero"`
	// Errors in all locations together.
	Total uint64 `json:"total,omitzero"`
}

// SRAM holds the error state of the on-chip memory.
type SRAM struct {
	// Errors since the driver loaded.
	Volatile *SRAMCounts `json:"volatile,omitempty"`
	// Errors over the board's life.
	Aggregate *SRAMCounts `json:"aggregate,omitempty"`
	// The units in which the aggregate uncorrectable errors arose.
	UncorrectableSources *SRAMSources `json:"uncorrectable_sources,omitempty"`
	// Whether there have been enough errors for the GPU to need service.
	ThresholdExceeded bool `json:"threshold_exceeded,omitzero"`
}

// SRAMCounts holds one period's SRAM errors.
type SRAMCounts struct {
	// Errors that were corrected.
	Correctable uint64 `json:"correctable,omitzero"`
	// Uncorrectable errors in memory guarded by parity.
	UncorrectableParity uint64 `json:"uncorrectable_parity,omitzero"`
	// Uncorrectable errors in memory guarded by SEC-DED codes.
	UncorrectableSECDED uint64 `json:"uncorrectable_secded,omitzero"`
}

// SRAMSources counts uncorrectable SRAM errors by unit.
type SRAMSources struct {
	// Errors in the L2 cache.
	L2 uint64 `json:"l2,omitzero"`
	// Errors in the streaming multiprocessors.
	SM uint64 `json:"sm,omitzero"`
	// Errors in the microcontrollers.
	Microcontroller uint64 `json:"microcontroller,omitzero"`
	// Errors in the PCIe interface.
	PCIe uint64 `json:"pcie,omitzero"`
	// Errors anywhere else.
	Other uint64 `json:"other,omitzero"`
}

// DRAMEncryption is the state of memory encryption.
type DRAMEncryption struct {
	// Whether it is on.
	ModeCurrent Switch `json:"mode_current,omitempty"`
	// Whether it will be on after the next reboot.
	ModePending Switch `json:"mode_pending,omitempty"`
}

// RetiredPages lists the memory pages taken out of use.
type RetiredPages struct {
	// Pages retired after repeated corrected errors.
	SingleBitRetirement *Retirement `json:"single_bit_retirement,omitempty"`
	// Pages retired after an uncorrectable error.
	DoubleBitRetirement *Retirement `json:"double_bit_retirement,omitempty"`
	// Older name of pending_retirement.
	PendingBlacklist bool `json:"pending_blacklist,omitzero"`
	// Whether a page waits for a reboot to be retired.
	PendingRetirement bool `json:"pending_retirement,omitzero"`
}

// Retirement lists the pages retired for one cause.
type Retirement struct {
	// Number of pages.
	Count int `json:"count,omitzero" range:"0.." limit:"4096"`
	// Address of each page as quoted hex, such as "0x1f4a0".
	Addresses []string `json:"addresses,omitempty" limit:"4096"`
}

// RemappedRows describes the memory rows replaced by spares.
type RemappedRows struct {
	// Rows replaced after corrected errors.
	Correctable int `json:"correctable,omitzero" range:"0.."`
	// Rows replaced after uncorrectable errors.
	Uncorrectable int `json:"uncorrectable,omitzero" range:"0.."`
	// Whether a replacement waits for the next GPU reset.
	Pending bool `json:"pending,omitzero"`
	// Whether a replacement has ever failed.
	FailureOccurred bool `json:"failure_occurred,omitzero"`
	// Memory banks by how many spare rows they have left. Left out, it is not reported.
	AvailabilityHistogram *RemapHistogram `json:"availability_histogram,omitempty"`
}

// RemapHistogram counts memory banks by their remaining spare rows.
type RemapHistogram struct {
	// Banks with every spare row left.
	Max uint32 `json:"max,omitzero" unit:"banks"`
	// Banks with nearly all left.
	High uint32 `json:"high,omitzero" unit:"banks"`
	// Banks with some left.
	Partial uint32 `json:"partial,omitzero" unit:"banks"`
	// Banks with few left.
	Low uint32 `json:"low,omitzero" unit:"banks"`
	// Banks with none left.
	None uint32 `json:"none,omitzero" unit:"banks"`
}
