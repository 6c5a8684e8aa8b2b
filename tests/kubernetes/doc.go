// Package kubernetes holds internal/kube to the real programs: NVIDIA's GPU
// Feature Discovery over our library, and etcd, kube-apiserver and
// kube-scheduler over our objects. They use loopback and temporary folders only.
//
// "make test-kubernetes" installs them and runs these tests.
package kubernetes
