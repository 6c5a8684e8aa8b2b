package stage

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
)

// Command is a program to run on a staged node.
type Command struct {
	// Args is the command line. Its first words have to lead to [Exec], which starts the rest.
	Args []string
	// Overrides is the absolute path of an overrides file to use in place of the staged one, or "".
	Overrides string
	// Signals delivers the signals to pass on; see [CatchSignals].
	Signals        <-chan os.Signal
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// environment returns the variables that lead programs to the staged node.
func (s *Staged) environment(overrides string) []string {
	inside := func(name string) string { return filepath.Join(s.Dir, name) }
	prepend := func(variable, dir string) string {
		// An empty entry would put the working directory on the path.
		if rest := os.Getenv(variable); rest != "" {
			dir += string(os.PathListSeparator) + rest
		}
		return variable + "=" + dir
	}
	return []string{
		prepend("PATH", inside(programDir)),
		prepend("LD_LIBRARY_PATH", inside(libraryDir)),
		"MOCK_NVML_CONFIG=" + inside(profileFile),
		"MOCK_MIG_PROFILES_CONFIG=" + inside(tableFile),
		"MOCK_NVML_OVERRIDES=" + cmp.Or(overrides, inside(overridesFile)),
		// The device plugin, GFD, the DRA driver and nvidia-ctk each look for the driver by one of these.
		"NVIDIA_DRIVER_ROOT=" + s.Dir,
		"CONTAINER_DRIVER_ROOT=" + s.Dir,
		"DRIVER_ROOT_CTR_PATH=" + s.Dir,
		"NVIDIA_CTK_DRIVER_ROOT=" + s.Dir,
		"NVIDIA_DEV_ROOT=/",
		"NVIDIA_CTK_DEV_ROOT=/",
	}
}
