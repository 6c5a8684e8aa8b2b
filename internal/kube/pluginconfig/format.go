package pluginconfig

import (
	"regexp"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
)

// configFile is all that the plugin takes. A fault in a key that changes no label stops it all the same.
var configFile = optional(mapping(anyCase, keys{
	"version": optional(expect("v1", func(n *profile.Node) bool { return n.Type == profile.String && (n.Value == "v1" || n.Value == "") })),
	"flags":   optional(mapping(anyCase, flags)),
	"sharing": optional(mapping(anyCase, keys{"timeSlicing": sharing, "mps": optional(sharing)})),
	"resources": optional(ignored(mapping(anyCase, keys{
		"gpus": optional(list(namedPattern)),
		"mig":  optional(list(namedPattern)),
	}))),
	"imex": optional(mapping(anyCase, keys{
		"channelIDs": optional(expect("[] or [0]", func(n *profile.Node) bool {
			return n.Type == profile.List && (len(n.Children) == 0 || len(n.Children) == 1 && isWhole(0, 0)(n.At(0)))
		})),
		"required": boolean,
	})),
}))

var flags = keys{
	"migStrategy":             optional(oneOf(kube.Strategies()...)),
	"deviceDiscoveryStrategy": optional(oneOf("auto", "nvml", "tegra")),

	"failOnInitError": boolean, "gdrcopyEnabled": boolean, "gdsEnabled": boolean, "mofedEnabled": boolean, "useNodeFeatureAPI": boolean,
	"mpsRoot": text, "nvidiaDriverRoot": text, "nvidiaDevRoot": text,

	"plugin": optional(mapping(anyCase, keys{
		"deviceListStrategy":            optional(oneOrList(oneOf("envvar", "volume-mounts", "cdi-annotations", "cdi-cri"))),
		"deviceIDStrategy":              optional(oneOf("uuid", "index")),
		"sharedDevicesAllocationPolicy": optional(oneOf("distributed", "packed")),

		"passDeviceSpecs": boolean, "cdiAnnotationPrefix": text, "nvidiaCTKPath": text, "containerDriverRoot": text,
	})),
	"gfd": optional(mapping(anyCase, keys{
		"sleepInterval": optional(expect("a duration such as 60s, or infinite", isDuration)),

		"oneshot": boolean, "noTimestamp": boolean, "outputFile": text, "machineTypeFile": text,
	})),
}

var (
	sharing = mapping(exactCase, keys{
		"renameByDefault":            boolean,
		"failRequestsGreaterThanOne": boolean,
		"resources":                  sharedResources,
	}, "resources")
	sharedResource = mapping(exactCase, keys{
		"name":     resourceName,
		"replicas": wholeBetween(kube.MinReplicas, kube.MaxReplicas),
		"rename":   ignored(resourceName),
		"devices":  devices,
	}, "name", "replicas")
	namedPattern = mapping(exactCase, keys{"pattern": text, "name": resourceName}, "pattern", "name")
	resourceName = expect("a resource name such as nvidia.com/gpu or nvidia.com/mig-1g.5gb", func(n *profile.Node) bool {
		_, valid := fullName(n)
		return valid
	})
)

func sharedResources(r *reader, n *profile.Node) {
	if n.Type == profile.List && len(n.Children) == 0 {
		r.refuse(n, "%s has to list at least one resource", n.Path())
	}
	list(sharedResource)(r, n)
}

// deviceReference matches the index or the UUID of a GPU or a MIG device.
var deviceReference = regexp.MustCompile(`^(\d+(:\d+)?|(GPU|MIG)-[[:xdigit:]-]{36}|MIG-GPU-[[:xdigit:]-]{36}/\d+/\d+)$`)

func devices(r *reader, n *profile.Node) {
	switch {
	case n.Value == "all":
	case n.Type == profile.List:
		ignored(list(expect("an index or a UUID", func(n *profile.Node) bool { return deviceReference.MatchString(n.Text()) })))(r, n)
	default:
		ignored(expect("all, a count or a list", isWhole(1, largestWhole)))(r, n)
	}
}

// fullName completes a resource's name such as "gpu", as the plugin does.
func fullName(n *profile.Node) (name string, valid bool) {
	if n == nil || n.Type != profile.String {
		return "", false
	}
	return kube.ResourceName(n.Value)
}

func isDuration(n *profile.Node) bool {
	_, isNumber := n.Float()
	_, err := time.ParseDuration(n.Value)
	return isNumber || err == nil || n.Value == "infinite"
}
