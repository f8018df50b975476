package debezium

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

const (
	registryTimeout = 10 * time.Second
	maxSchemaBytes  = 16 << 20
)

// registry is a server with Confluent's API.
type registry struct{ base *url.URL }

// readRegistry returns nil if the dataset has none.
func readRegistry(params *spicepod.ParamReader, prefix string) *registry {
	params.Ambient(prefix + "schema_registry_url")
	text := params.Text(prefix+"schema_registry_url", "")
	if text == "" {
		return nil
	}
	base, err := url.Parse(text)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		params.Fail(prefix+"schema_registry_url", "expected a URL such as https://user:password@registry:8081, percent-encoded")
		return nil
	}
	password, _ := base.User.Password()
	params.Hide(password)
	return &registry{base}
}

func (r *registry) schema(ctx context.Context, id string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, registryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.base.JoinPath("schemas", "ids", id).String(), nil)
	if err != nil {
		return "", r.failed(err)
	}
	request.Header.Set("Accept", "application/vnd.schemaregistry.v1+json, application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", r.failed(err)
	}
	defer func() { _ = response.Body.Close() }() // it has only been read
	var answer struct {
		Schema, SchemaType string
		References         []json.RawMessage
	}
	if response.StatusCode == http.StatusNotFound {
		return "", errEvent("the schema registry at %s has no schema %s", r.base.Host, id)
	} else if response.StatusCode != http.StatusOK {
		return "", r.failed(errors.New(response.Status))
	} else if err := json.NewDecoder(io.LimitReader(response.Body, maxSchemaBytes)).Decode(&answer); err != nil {
		return "", r.failed(err)
	} else if answer.SchemaType != "" && answer.SchemaType != "AVRO" {
		return "", pgerror.Unsupported("the type %s of the registry's schema %s", answer.SchemaType, id).WithHint("Have Debezium write Avro, or plain JSON.")
	} else if len(answer.References) > 0 {
		return "", pgerror.Unsupported("the registry's schema %s, which refers to others,", id)
	}
	return answer.Schema, nil
}

func (r *registry) failed(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return pgerror.New(pgerror.ConnectionFailure, "could not read from the schema registry at %s: %v", r.base.Host, err)
}
