package share

import "strconv"

// Kubernetes holds the settings of the page's Kubernetes tab. The zero value is
// the default of each, and adds nothing to a link.
type Kubernetes struct {
	// DRA shows the DRA driver in place of the device plugin.
	DRA bool
	// MIGStrategy is "single" or "mixed". Empty, it is "none".
	MIGStrategy string
	// Sharing is "time-slicing" or "mps". Empty, no device is shared.
	Sharing string
	// Replicas is how many pods share a device. 0 leaves it to the page.
	Replicas int
	// RenameShared adds ".shared" to the name of a shared resource.
	RenameShared bool
	// DynamicMIG turns on the DRA driver's feature gate of that name.
	DynamicMIG bool
	// Version is the Kubernetes release that ResourceSlices are written for, such as "1.34". Empty, it is the latest.
	Version string
	// Nodes is the size of the cluster to download. 0 leaves it to the page.
	Nodes int
}

// setting is one of the Kubernetes settings as a field of a link.
type setting struct {
	name string
	// text is empty for the default.
	text string
	set  func(text string) error
}

func (k *Kubernetes) settings() []setting {
	return []setting{
		boolSetting("k8s-dra", &k.DRA),
		textSetting("k8s-mig-strategy", &k.MIGStrategy),
		textSetting("k8s-sharing", &k.Sharing),
		intSetting("k8s-replicas", &k.Replicas),
		boolSetting("k8s-rename-shared", &k.RenameShared),
		boolSetting("k8s-dynamic-mig", &k.DynamicMIG),
		textSetting("k8s-version", &k.Version),
		intSetting("k8s-nodes", &k.Nodes),
	}
}

func textSetting(name string, value *string) setting {
	return setting{name, *value, func(text string) error { *value = text; return nil }}
}

func boolSetting(name string, value *bool) setting {
	s := setting{name: name, set: func(text string) (err error) { *value, err = strconv.ParseBool(text); return err }}
	if *value {
		s.text = "1"
	}
	return s
}

func intSetting(name string, value *int) setting {
	s := setting{name: name, set: func(text string) (err error) { *value, err = strconv.Atoi(text); return err }}
	if *value != 0 {
		s.text = strconv.Itoa(*value)
	}
	return s
}
