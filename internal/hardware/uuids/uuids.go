// Package uuids makes the UUIDs of GPUs and MIG devices.
package uuids

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"strings"
)

// Derive returns a GPU UUID that depends on nothing but seed.
func Derive(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	sum[6] = sum[6]&0x0F | 0x80 // version 8: made by the application's own rule
	sum[8] = sum[8]&0x3F | 0x80
	return fmt.Sprintf("GPU-%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// MIG returns the UUID of the MIG device that has these instance ids on
// the GPU with the parent UUID. The ids take the place of its fourth group.
func MIG(parent string, gpuInstance, computeInstance uint32) string {
	rest, found := strings.CutPrefix(parent, "GPU-")
	if !found {
		rest = strings.TrimPrefix(parent, "MIG-")
	}
	ids := fmt.Sprintf("%02x%02x", uint8(gpuInstance), uint8(computeInstance))
	if groups := strings.Split(rest, "-"); len(groups) == 5 && len(groups[3]) == 4 {
		groups[3] = ids
		return "MIG-" + strings.Join(groups, "-")
	}
	hash := fnv.New64a()
	hash.Write([]byte(rest))
	h := hash.Sum64()
	return fmt.Sprintf("MIG-%08x-%04x-%04x-%s-%012x", h>>32, uint16(h>>16), uint16(h), ids, h&(1<<48-1))
}
