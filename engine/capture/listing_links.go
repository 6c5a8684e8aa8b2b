package capture

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// place is one GPU's row of topo -m.
type place struct {
	// toward holds the cell for each other GPU, such as "NV18" or "SYS".
	toward     map[int]string
	cpus, numa string
	// adapters is set if the matrix has network adapters too.
	adapters bool
}

// bonded returns the number of NVLinks that lead to a GPU.
func (p *place) bonded(gpu int) int {
	if count, ok := strings.CutPrefix(p.toward[gpu], "NV"); ok {
		return atoi(count)
	}
	return 0
}

var (
	topologyHeading = lazy.Regexp(`^GPU0\s+(GPU\d|NIC\d|mlx|CPU Affinity)`)
	topologyCell    = lazy.Regexp(`^(X|NV\d\d?|[A-Z]{3,4}|N/A)$`)
	gpuLabel        = lazy.Regexp(`^GPU\d+$`)
)

// readTopology splits at any white space, since a paste may turn tabs into spaces.
func (c *Capture) readTopology(in *scanner) error {
	matrix, afterCPUs, hasCPUs := strings.Cut(in.next(), "CPU Affinity")
	columns := strings.Fields(matrix)
	gpus := slices.DeleteFunc(slices.Clone(columns), func(label string) bool { return !gpuLabel().MatchString(label) })
	if len(gpus) > maxGPUs {
		return in.errorf("there are more GPUs than the limit, %d", maxGPUs)
	}
	for _, label := range gpus {
		in.skipBlank()
		cells := strings.Fields(in.next())
		// A row may leave an affinity blank, so a short one is cut off only at the end of the file.
		affinity := slices.Concat(cells[min(1+len(columns), len(cells)):], []string{"", ""})
		short := hasCPUs && affinity[0] == "" || strings.Contains(afterCPUs, "NUMA") && affinity[0] != notAvailable && affinity[1] == ""
		if len(cells) <= len(columns) || cells[0] != label || short && in.rest == "" {
			return in.errorf("the matrix of nvidia-smi %s is cut off or wrapped in the row of %s", commandTopology, wording.Quote(label))
		}
		l, err := c.listing(in, strings.TrimPrefix(label, "GPU"))
		if err != nil {
			return err
		}
		l.place = &place{toward: map[int]string{}, cpus: affinity[0], numa: affinity[1], adapters: len(columns) > len(gpus)}
		for i, column := range columns {
			if !topologyCell().MatchString(cells[1+i]) {
				return in.errorf("%s is not a cell of nvidia-smi %s", wording.Quote(cells[1+i]), commandTopology)
			}
			if gpuLabel().MatchString(column) && column != label {
				l.place.toward[atoi(strings.TrimPrefix(column, "GPU"))] = cells[1+i]
			}
		}
	}
	c.saw(commandTopology)
	return nil
}

var (
	gpuHeading = lazy.Regexp(`^GPU (\d+): (.*) \(UUID: `)
	linkLine   = lazy.Regexp(`^Link (\d\d?): (?:(\d{1,4}(?:\.\d+)?) GB/s|<inactive>|Sleep)$`)

	errGPUList = errors.New("this is the list of nvidia-smi -L, which holds too few readings")
)

// readLinks reads one GPU's part of nvlink -s. Its heading is also a line of -L.
func (c *Capture) readLinks(in *scanner) error {
	heading := gpuHeading().FindStringSubmatch(in.next())
	in.skipBlank()
	line := strings.ToLower(in.peek())
	if !strings.HasPrefix(line, "link") && (!strings.Contains(line, "nvlink") || strings.Contains(line, "nvidia-smi")) {
		return errGPUList
	}
	l, err := c.listing(in, heading[1])
	if err != nil {
		return err
	}
	l.name, l.links = heading[2], nil
	for ; strings.HasPrefix(in.peek(), "Link"); in.skipBlank() {
		line := in.next()
		cells := linkLine().FindStringSubmatch(line)
		if cells == nil {
			return in.errorf("this line is cut off, or not from nvidia-smi %s: %s", commandLinks, wording.Quote(line))
		}
		if l.links == nil {
			l.links = map[int]int{}
		}
		speed, _ := strconv.ParseFloat(cells[2], 64)
		l.links[atoi(cells[1])] = int(math.Round(speed * 1000))
	}
	c.saw(commandLinks)
	return nil
}
