package engine

import (
	"sync"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Store keeps the overrides document, in which setters record their changes.
// Nodes that share a store see each other's changes, as processes on one
// machine do. A Store must be safe for concurrent use.
type Store interface {
	// Load returns the document, which has no data if none has been written.
	Load() (profile.Source, error)
	// Update calls change once and replaces the document with its result,
	// keeping other writers out meanwhile. If change fails, Update writes
	// nothing and returns that error.
	Update(change func(current profile.Source) ([]byte, error)) error
	// Revision returns a counter that the store raises after each change that
	// it knows of. A node compares it before every call, which is why it is the
	// counter itself and not its value.
	Revision() *atomic.Uint64
}

// MemoryStore is a Store that holds its document in memory.
type MemoryStore struct {
	name     string
	revision atomic.Uint64
	mu       sync.Mutex
	text     string
}

// NewMemoryStore returns a store that starts with text. Findings call the
// document by name.
func NewMemoryStore(name, text string) *MemoryStore { return &MemoryStore{name: name, text: text} }

// Text returns the document.
func (m *MemoryStore) Text() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.text
}

// SetText replaces the document. Nodes see it from their next call on.
func (m *MemoryStore) SetText(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.text = text
	m.revision.Add(1)
}

// Load implements [Store].
func (m *MemoryStore) Load() (profile.Source, error) {
	return profile.Source{Name: m.name, Data: []byte(m.Text())}, nil
}

// Update implements [Store].
func (m *MemoryStore) Update(change func(profile.Source) ([]byte, error)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, err := change(profile.Source{Name: m.name, Data: []byte(m.text)})
	if err == nil {
		m.text = string(data)
		m.revision.Add(1)
	}
	return err
}

// Revision implements [Store].
func (m *MemoryStore) Revision() *atomic.Uint64 { return &m.revision }
