package shell

const settingPrefix = "boardsmith.setting."

// Setting implements [panel.Host].
func (p *page) Setting(name string) string {
	if value, found := p.unstoredSettings[name]; found {
		return value
	}
	return p.shelf.Shared.Get(settingPrefix + name)
}

// SetSetting implements [panel.Host].
func (p *page) SetSetting(name, value string) {
	delete(p.unstoredSettings, name)
	if p.shelf.Shared.Set(settingPrefix+name, value) {
		return
	}
	if p.unstoredSettings == nil {
		p.unstoredSettings = map[string]string{}
	}
	p.unstoredSettings[name] = value
}
