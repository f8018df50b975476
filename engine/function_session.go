package engine

import "pimento/sql/pgerror"

// functionSession is the types.Session that a statement's functions see.
type functionSession struct{ *Session }

func (s functionSession) Setting(name string) (string, error) {
	_, value, err := s.settings.Show(name)
	return value, err
}

func (s functionSession) SetSetting(name, value string, local bool) (string, error) {
	if err := s.settings.Set(name, value, local); err != nil {
		return "", err
	}
	return s.Setting(name)
}

func (s functionSession) ResetSetting(name string, local bool) error {
	return s.settings.Reset(name, local)
}

func (s functionSession) Database() string { return s.connection.Database }

func (s functionSession) SearchPath() []string {
	view := s.view()
	mount, err := view.Open(view.Database)
	if err != nil {
		return nil
	}
	var names []string
	for _, schema := range view.Path(mount) {
		names = append(names, schema.Name)
	}
	return names
}

func (s functionSession) Notify(notice *pgerror.Error) {
	s.noticesLock.Lock()
	defer s.noticesLock.Unlock()
	s.notices = append(s.notices, notice)
	s.unrepeatable.Store(true)
}
