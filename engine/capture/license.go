package capture

import (
	"strconv"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// importLicense keeps a vGPU guest's licence. Its status reads like
// "Unlicensed (Restricted)" or "Licensed (Expiry: 2031-1-2 3:4:5 GMT)".
func (im *importer) importLicense(g *gpu, s settings) {
	const guest = "virtualization.vgpu.guest"
	product, status := g.get(licenseProduct), g.get(licenseStatus)
	if product == "" && status == "" || s.text("virtualization.mode") != `"vgpu"` {
		return
	}
	driver := strings.Trim(im.system.text("driver_version"), `"`)
	s[guest+".host_driver_version"] = profile.Text(driver)
	s[guest+".host_driver_branch"] = profile.Text("r" + strconv.Itoa(drivers.Branch(driver)) + "_00")
	im.note(Inferred, defaults+guest, "the host's driver, as the guest's own; a guest's nvidia-smi does not show it.")

	if len(product) >= nvml.GRID_LICENSE_BUFFER_SIZE {
		im.note(NotHeld, "", "the licensed product %s, whose name is too long.", wording.Quote(product))
	} else if product != "" {
		s[guest+".license.product"] = profile.Text(product)
	}
	state, detail, _ := strings.Cut(status, " (Expiry: ")
	if !strings.EqualFold(state, string(profile.Licensed)) {
		s[guest+".license.state"] = profile.ValueOf(profile.Unlicensed)
		return
	}
	s[guest+".license.state"] = profile.ValueOf(profile.Licensed)
	if expiry, err := time.Parse("2006-1-2 15:4:5 GMT)", detail); err == nil {
		s[guest+".license.expiry"] = profile.Text(expiry.Format(time.RFC3339))
	}
}
