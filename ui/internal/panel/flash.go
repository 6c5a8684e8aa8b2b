package panel

import (
	"strconv"
	"time"
)

// FlashTime is how long a changed value stays marked, as in web/css/base/2-controls.css.
const FlashTime = 1600 * time.Millisecond

// FlashClass returns the class of a value that the nth change touched. It
// alternates, because an animation starts again only if its name changes.
func FlashClass(n int) string { return "changed turn-" + strconv.Itoa(n%2) }
