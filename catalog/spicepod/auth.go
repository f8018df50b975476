package spicepod

// APIKey is one of runtime.auth.api-key's keys.
type APIKey struct {
	// Secret is what a client sends, without the suffix :rw or :ro.
	Secret    string
	ReadWrite bool
}
