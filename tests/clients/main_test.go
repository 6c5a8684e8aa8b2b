//go:build linux

package clients

import (
	"fmt"
	"os"
	"testing"

	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

// clientVariable makes a copy of the test binary act as the Go client it names.
// A process loads the library only once, so each client needs its own.
const clientVariable = "BOARDSMITH_TEST_CLIENT"

// runOverLibrary is set where go-nvml builds.
var runOverLibrary func(client string) error

func TestMain(m *testing.M) {
	if client := os.Getenv(clientVariable); client == "" {
		browser.Main(m)
	} else if err := runOverLibrary(client); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
