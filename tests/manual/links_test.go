package manual

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
)

func TestLinksResolve(t *testing.T) {
	for _, p := range pages() {
		for _, link := range p.links {
			if err := follow(p, link); err != nil {
				t.Errorf("%s: %s: %v", p.path, link, err)
			}
		}
	}
}

func follow(from *page, link string) error {
	u, err := url.Parse(link)
	if err != nil || u.IsAbs() {
		return err
	}
	target := from.path
	if u.Path != "" {
		target = path.Join(path.Dir(from.path), u.Path)
	}
	if _, err := os.Stat(filepath.Join(root, target)); err != nil || u.Fragment == "" {
		return err
	}
	if !slices.ContainsFunc(pages(), func(p *page) bool { return p.path == target && slices.Contains(p.anchors, u.Fragment) }) {
		return fmt.Errorf("%s has no such heading", target)
	}
	return nil
}
