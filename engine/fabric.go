package engine

// nodeFabric holds how the node's GPUs are wired.
type nodeFabric struct{}

// buildFabric runs once in New, when n.gpus exist but have no state yet.
func (n *Node) buildFabric() {}
