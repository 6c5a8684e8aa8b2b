package kube

import (
	"cmp"
	"fmt"
	"strings"
)

// podStart is a Pod up to its container's resources. It lists the GPUs that it got.
const podStart = `apiVersion: "v1"
kind: "Pod"
metadata:
  name: %q
spec:
  restartPolicy: "Never"
  containers:
    - name: "main"
      image: "ubuntu:24.04"
      command: ["nvidia-smi", "-L"]
      resources:
`

// requestName keeps the profiles with +me and -me apart, so that both requests fit in a namespace.
func requestName(subject string) string {
	return "use-" + strings.NewReplacer("-me", "-no-me", ".", "-", "+", "-").Replace(subject)
}

// Pod returns the YAML of a Pod that asks for one of the resource.
func (r Resource) Pod() string {
	return fmt.Sprintf(podStart+"        limits:\n          %s: 1\n", requestName(strings.TrimPrefix(r.Name, resourcePrefix)), r.Name)
}

// Claim returns the YAML of a ResourceClaim for one of the offer's devices, and of a Pod that uses it.
func (o Offer) Claim() string {
	name := requestName(cmp.Or(o.Profile, "gpu"))
	var out strings.Builder
	fmt.Fprintf(&out, `apiVersion: "resource.k8s.io/v1"
kind: "ResourceClaim"
metadata:
  name: %q
spec:
  devices:
    requests:
      - name: "gpu"
        exactly:
          deviceClassName: %q
`, name, o.Class())
	if o.Profile != "" {
		fmt.Fprintf(&out, "          selectors:\n            - cel:\n                expression: %q\n", attributeIs("profile", o.Profile))
	}
	fmt.Fprintf(&out, "---\n"+podStart+`        claims:
          - name: "gpu"
  resourceClaims:
    - name: "gpu"
      resourceClaimName: %[1]q
`, name)
	return out.String()
}

// attributeIs returns the CEL expression that selects devices by one of the driver's attributes.
func attributeIs(name, value string) string {
	return fmt.Sprintf("device.attributes['%s'].%s == '%s'", gpuClass, name, value)
}
