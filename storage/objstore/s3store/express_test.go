package s3store

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"pimento/storage/objstore"
)

const testKey, testSecret, testBucket = "long-term-key", "long-term-secret", "lake--usw2-az1--x-s3"

// express serves directory buckets as the S3 API reference describes them: every call
// on objects needs a session, and listings come in pages and in no order.
type express struct {
	mu      sync.Mutex
	url     string
	buckets map[string]bool
	objects map[string][]byte
	uploads map[string]map[int][]byte
	// tokens has the metadata of each object, and of each upload under its path and a question mark.
	tokens   map[string]string
	sessions map[string]time.Time
	lifetime time.Duration
	// calls counts requests by method, and unsigned the uploads whose bodies are not signed.
	calls    map[string]int
	unsigned int
	// fault may answer a request on an object.
	fault func(http.ResponseWriter, *http.Request) bool
}

func startExpress(t *testing.T) *express {
	e := &express{buckets: map[string]bool{testBucket: true}, objects: map[string][]byte{}, uploads: map[string]map[int][]byte{},
		tokens: map[string]string{}, sessions: map[string]time.Time{}, lifetime: 5 * time.Minute, calls: map[string]int{}}
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

func (e *express) remote(urls ...string) objstore.Remote {
	return objstore.Remote{URLs: urls, Endpoint: e.url, Region: "us-west-2", AllowHTTP: true, Key: testKey, Secret: testSecret, Timeout: time.Minute}
}

// with looks at or changes the server between requests.
func (e *express) with(do func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	do()
}

func reply(w http.ResponseWriter, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	reply(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

var signedHeaders = regexp.MustCompile(`SignedHeaders=([^,]+)`)

// isSigned signs the request again, for the service s3express.
func isSigned(r *http.Request, key, secret string) bool {
	match := signedHeaders.FindStringSubmatch(r.Header.Get("Authorization"))
	at, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if match == nil || err != nil {
		return false
	}
	again := r.Clone(r.Context())
	maps.DeleteFunc(again.Header, func(name string, _ []string) bool {
		return !slices.Contains(strings.Split(match[1], ";"), strings.ToLower(name))
	})
	err = v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }).SignHTTP(r.Context(),
		aws.Credentials{AccessKeyID: key, SecretAccessKey: secret}, again, r.Header.Get("X-Amz-Content-Sha256"), "s3express", "us-west-2", at)
	return err == nil && again.Header.Get("Authorization") == r.Header.Get("Authorization")
}

func (e *express) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	e.mu.Lock()
	defer e.mu.Unlock()
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	token, hash := r.Header.Get("X-Amz-S3session-Token"), r.Header.Get("X-Amz-Content-Sha256")
	switch {
	case hash != "UNSIGNED-PAYLOAD" && hash != fmt.Sprintf("%x", sha256.Sum256(body)):
		refuse(w, 400, "XAmzContentSHA256Mismatch", "")
	case r.URL.Query().Has("session") || key == "" && r.Method == http.MethodPut:
		e.serveBucket(w, r, bucket, string(body))
	case !time.Now().Before(e.sessions[token]) || !isSigned(r, "key-of-"+token, "secret-of-"+token):
		refuse(w, 403, "AccessDenied", "no session")
	case e.fault != nil && e.fault(w, r):
	case key == "":
		e.list(w, r, bucket)
	default:
		if e.calls[r.Method]++; hash == "UNSIGNED-PAYLOAD" {
			e.unsigned++
		}
		e.serveObject(w, r, bucket+"/"+key, body)
	}
}

func (e *express) serveBucket(w http.ResponseWriter, r *http.Request, bucket, body string) {
	switch {
	case !isSigned(r, testKey, testSecret):
		refuse(w, 403, "SignatureDoesNotMatch", r.Header.Get("Authorization"))
	case r.Method == http.MethodPut:
		e.buckets[bucket] = strings.Contains(body, "<Type>Directory</Type>") && strings.Contains(body, "<Name>"+strings.Split(bucket, "--")[1]+"</Name>")
	case !e.buckets[bucket]:
		refuse(w, 404, "NoSuchBucket", "")
	default:
		token := fmt.Sprint("session", len(e.sessions))
		e.sessions[token] = time.Now().Add(5 * time.Minute)
		reply(w, "<CreateSessionResult><Credentials><AccessKeyId>key-of-%[1]s</AccessKeyId><SecretAccessKey>secret-of-%[1]s</SecretAccessKey>"+
			"<SessionToken>%[1]s</SessionToken><Expiration>%[2]s</Expiration></Credentials></CreateSessionResult>", token, time.Now().Add(e.lifetime).UTC().Format(time.RFC3339))
	}
}

func (e *express) list(w http.ResponseWriter, r *http.Request, bucket string) {
	query := r.URL.Query()
	prefix := query.Get("prefix")
	under := func(paths []string) (keys []string) {
		for _, path := range slices.Backward(paths) {
			if strings.HasPrefix(path, bucket+"/"+prefix) {
				keys = append(keys, path[len(bucket)+1:])
			}
		}
		return keys
	}
	switch {
	case prefix != "" && !strings.HasSuffix(prefix, "/"):
		refuse(w, 400, "InvalidRequest", "a prefix must end in a delimiter")
	case query.Has("uploads"):
		reply(w, "<ListMultipartUploadsResult>")
		for _, key := range under(slices.Sorted(maps.Keys(e.uploads))) {
			reply(w, "<Upload><Key>%s</Key><UploadId>id</UploadId></Upload>", key)
		}
		reply(w, "</ListMultipartUploadsResult>")
	default:
		keys := under(slices.Sorted(maps.Keys(e.objects)))
		from, _ := strconv.Atoi(query.Get("continuation-token"))
		to := min(from+2, len(keys))
		reply(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>", to < len(keys), to)
		for _, key := range keys[from:to] {
			reply(w, "<Contents><Key>%s</Key></Contents>", key)
		}
		reply(w, "</ListBucketResult>")
	}
}

func (e *express) serveObject(w http.ResponseWriter, r *http.Request, path string, body []byte) {
	query := r.URL.Query()
	switch data, found := e.objects[path]; {
	case query.Has("uploads"):
		e.uploads[path], e.tokens[path+"?"] = map[int][]byte{}, r.Header.Get("X-Amz-Meta-"+tokenKey)
		reply(w, "<InitiateMultipartUploadResult><UploadId>id</UploadId></InitiateMultipartUploadResult>")
	case query.Has("uploadId"):
		e.serveUpload(w, r, path, body)
	case r.Method == http.MethodPut:
		e.objects[path], e.tokens[path] = body, ""
	case r.Method == http.MethodDelete:
		delete(e.objects, path)
	case !found:
		refuse(w, 404, "NoSuchKey", "")
	default:
		w.Header().Set("X-Amz-Meta-"+tokenKey, e.tokens[path])
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

func (e *express) serveUpload(w http.ResponseWriter, r *http.Request, path string, body []byte) {
	switch parts := e.uploads[path]; {
	case parts == nil:
		refuse(w, 404, "NoSuchUpload", "")
	case r.Method == http.MethodPut:
		number, _ := strconv.Atoi(r.URL.Query().Get("partNumber"))
		parts[number] = body
		w.Header().Set("ETag", fmt.Sprint("tag", number))
	case r.Method == http.MethodDelete:
		delete(e.uploads, path)
	default:
		var request struct{ Part []struct{ ETag string } }
		_ = xml.Unmarshal(body, &request)
		var whole []byte
		for i, part := range request.Part {
			if part.ETag != fmt.Sprint("tag", i+1) || i+1 < len(request.Part) && len(parts[i+1]) < 5<<20 {
				refuse(w, 400, "InvalidPart", "")
				return
			}
			whole = append(whole, parts[i+1]...)
		}
		e.objects[path], e.tokens[path] = whole, e.tokens[path+"?"]
		delete(e.uploads, path)
		reply(w, "<CompleteMultipartUploadResult></CompleteMultipartUploadResult>")
	}
}
