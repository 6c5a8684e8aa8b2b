package workspace

import (
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
)

// overrideStore is the workspace's overrides document as an [engine.Store].
// The page has one thread, so it needs no lock.
type overrideStore struct {
	workspace *Workspace
	// earlier, if set, is read in the document's place.
	earlier  *profile.Source
	revision atomic.Uint64
}

func (s *overrideStore) Load() (profile.Source, error) {
	if s.earlier != nil {
		return *s.earlier, nil
	}
	return s.workspace.source(profile.KindOverrides), nil
}

func (s *overrideStore) Update(change func(profile.Source) ([]byte, error)) error {
	source := s.workspace.source(profile.KindOverrides)
	data, err := change(source)
	if err != nil {
		return err
	}
	doc, err := share.ReadDocument(profile.Source{Name: source.Name, Data: data})
	if err == nil {
		s.workspace.SetDocument(profile.KindOverrides, doc)
		s.revision.Add(1)
	}
	return err
}

func (s *overrideStore) Revision() *atomic.Uint64 { return &s.revision }
