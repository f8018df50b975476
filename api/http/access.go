package http

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"pimento/api/gate"
	"pimento/engine"
	"pimento/sql/pgerror"
)

// first is Header.Get for a name that is already in canonical form.
func first(header http.Header, name string) string {
	if values := header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// admit decides who a request comes from.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, database string) (*gate.Principal, error) {
	origin := first(r.Header, "Origin")
	if origin != "" {
		s.allowOrigin(w.Header(), origin)
	}
	entrance := s.options.Gate()
	if s.options.RequireTLS && r.TLS == nil {
		return nil, refuse(http.StatusForbidden, "the server accepts only encrypted connections; use https://")
	} else if entrance == nil {
		return nil, errNotReady
	}
	credentials, err := credentialsOf(r)
	if err != nil {
		return nil, err
	}
	credentials.Database = database
	principal, err := entrance.Admit(credentials)
	switch {
	case err != nil:
		return nil, err
	case principal.Trusted && !gate.IsLoopbackHost(r.Host):
		return nil, refuse(http.StatusForbidden, "the Host %q is not localhost or a loopback address, and the server has no credentials set", r.Host)
	case !isCrossOrigin(r, origin):
	case principal.Trusted:
		return nil, refuse(http.StatusForbidden, "a cross-origin request is refused while the server has no credentials set")
	case credentials.Key == "" && !slices.Contains(s.options.AllowedOrigins, origin): // a browser adds a password that it remembers to any page's form
		return nil, refuse(http.StatusForbidden, "a cross-origin request with a password needs its origin listed in runtime.cors.allowed_origins")
	}
	s.lobby.Admit(r.RemoteAddr)
	return principal, nil
}

func credentialsOf(r *http.Request) (gate.Credentials, error) {
	client, _ := netip.ParseAddrPort(r.RemoteAddr) // what is no address is not local
	c := gate.Credentials{Key: first(r.Header, "X-Api-Key"), Local: client.Addr().IsLoopback()}
	authorization := first(r.Header, "Authorization")
	if c.Key != "" || authorization == "" {
		return c, nil
	}
	var ok bool
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		c.Key = strings.TrimSpace(token)
	} else if c.User, c.Password, ok = r.BasicAuth(); !ok {
		return c, pgerror.New(pgerror.InvalidAuthorizationSpecification, "the Authorization header must be Bearer and an API key, or Basic and role:password in base64")
	}
	return c, nil
}

// isCrossOrigin reports whether a browser has sent the request for a page from elsewhere.
func isCrossOrigin(r *http.Request, origin string) bool {
	if site := first(r.Header, "Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" {
		return true
	}
	_, host, _ := strings.Cut(origin, "://")
	return origin != "" && (host == "" || !strings.EqualFold(host, r.Host))
}

// allowOrigin lets a page read the response, if its origin is allowed.
func (s *Server) allowOrigin(header http.Header, origin string) bool {
	if !slices.Contains(s.options.AllowedOrigins, origin) && !slices.Contains(s.options.AllowedOrigins, "*") {
		return false
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Results-Cache-Status, X-Cache, Pimento-Sqlstate")
	header.Set("Vary", "Origin")
	return true
}

func (s *Server) preflight(methods string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { s.servePreflight(w, r, methods) }
}

func (s *Server) servePreflight(w http.ResponseWriter, r *http.Request, methods string) {
	header := w.Header()
	header.Set("Allow", "OPTIONS, "+methods)
	if origin := first(r.Header, "Origin"); origin != "" {
		if !s.allowOrigin(header, origin) {
			replyError(w, refuse(http.StatusForbidden, "the origin %q is not in runtime.cors.allowed_origins", origin))
			return
		}
		header.Set("Access-Control-Allow-Methods", methods)
		header.Set("Access-Control-Allow-Headers", "Accept, Authorization, Cache-Control, Content-Type, Spice-Cache-Key, X-API-Key")
		header.Set("Access-Control-Max-Age", "600")
	}
	w.WriteHeader(http.StatusNoContent)
}

// protected serves only those who could run SQL.
func (s *Server) protected(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		principal, err := s.admit(w, r, "")
		if err == nil {
			err = s.checkLogin(principal)
		}
		if err != nil {
			replyError(w, err)
			return
		}
		handler(w, r)
	}
}

// checkLogin fails for a role that has shown its password and yet may not connect.
func (s *Server) checkLogin(principal *gate.Principal) error {
	if !s.engineUse.TryRLock() {
		return errNotReady
	}
	defer s.engineUse.RUnlock()
	session, err := principal.Connect(engine.Link{}, nil)
	if err == nil {
		session.Close()
	}
	return err
}
