package spicepod

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"pimento/storage/objstore"
)

// The prefixes of the keys that say how to reach S3.
const (
	warmS3  = "cayenne_s3_"
	coldS3  = "cayenne_datalake_s3_"
	stateS3 = "s3_"
)

const (
	defaultS3Timeout = 2 * time.Minute
	maxBucketName    = 63
	// expressSuffix ends the name of a directory bucket, NAME--ZONE--x-s3.
	expressSuffix = "--x-s3"
)

func s3Keys(prefix string) (keys []string) {
	for _, name := range []string{"region", "auth", "key", "secret", "session_token", "endpoint", "client_timeout", "unsigned_payload", "allow_http"} {
		keys = append(keys, prefix+name)
	}
	return keys
}

// s3Access reads the keys that start with prefix.
func (r *ParamReader) s3Access(prefix string, urls ...string) *objstore.Remote {
	remote := &objstore.Remote{URLs: urls, Endpoint: r.Text(prefix+"endpoint", ""), Region: r.Text(prefix+"region", ""),
		AllowHTTP: r.Bool(prefix+"allow_http", false), UnsignedPayload: r.Bool(prefix+"unsigned_payload", true),
		Timeout: r.Duration(prefix+"client_timeout", defaultS3Timeout)}
	if prefix == stateS3 { // as the s3 connector spells it
		remote.AllowHTTP = r.Bool("allow_http", remote.AllowHTTP)
	}
	if remote.Timeout == 0 && r.Err() == nil {
		r.Fail(prefix+"client_timeout", "it must be longer than 0")
	}
	if remote.Region == "" && len(urls) > 0 {
		remote.Region = regionOfZone(zoneOfURL(urls[0]))
	}
	if remote.Endpoint != "" {
		switch u, err := url.Parse(remote.Endpoint); {
		case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "":
			r.Fail(prefix+"endpoint", "it must have the form https://host[:port]")
		case u.Scheme == "http" && !remote.AllowHTTP:
			r.Fail(prefix+"endpoint", "it has no TLS; use https, or set %sallow_http: true", prefix)
		}
	}
	methods := []string{"iam_role", "key"}
	if r.Has(prefix+"key") || r.Has(prefix+"secret") {
		slices.Reverse(methods)
	}
	if r.OneOf(prefix+"auth", methods...) != "key" {
		r.Unused(prefix+"auth is iam_role", prefix+"key", prefix+"secret", prefix+"session_token")
		return remote
	}
	required := func(key string) string {
		faults := len(r.decoder.errors)
		text := r.Secret(key)
		if text == "" && len(r.decoder.errors) == faults {
			r.Fail(key, "it is required when %sauth is key", prefix)
		}
		return text
	}
	remote.Key, remote.Secret, remote.SessionToken = required(prefix+"key"), required(prefix+"secret"), r.Secret(prefix+"session_token")
	return remote
}

var s3URLForm = regexp.MustCompile(`^s3://[A-Za-z0-9][\w.-]*(/[^/?#\x00-\x1f]+)*$`)

func isS3URL(text string) bool {
	return s3URLForm.MatchString(text) && !slices.ContainsFunc(strings.Split(text, "/"), func(part string) bool { return part == "." || part == ".." })
}

// s3URL reads a key as s3://BUCKET/PREFIX. A bad one is not repeated, since it may hold a password.
func (r *ParamReader) s3URL(key string) string {
	text := strings.TrimRight(r.Text(key, ""), "/")
	if !isS3URL(text) {
		r.Fail(key, "a URL here must have the form s3://BUCKET/PREFIX")
	}
	return text
}

var notInBucketName = regexp.MustCompile(`[^a-z0-9]+`)

// zoneURLs names a directory bucket in each of a list of zones.
func (r *ParamReader) zoneURLs(list, name string) (urls []string) {
	const key = "cayenne_s3_zone_ids"
	base := strings.Trim(notInBucketName.ReplaceAllString(strings.ToLower("spice-"+r.decoder.podName+"-"+name), "-"), "-")
	for zone := range strings.SplitSeq(list, ",") {
		zone = strings.TrimSpace(zone)
		switch bucket := base + "--" + zone + expressSuffix; {
		case regionOfZone(zone) == "":
			r.Fail(key, "%q is not the ID of an availability zone, such as usw2-az1", zone)
		case len(urls) > 0 && regionOfZone(zone) != regionOfZone(zoneOfURL(urls[0])):
			r.Fail(key, "the zones must be in one region")
		case len(bucket) > maxBucketName:
			r.Fail(key, "the bucket's name, %s, is longer than %d bytes; name a bucket in cayenne_file_path", bucket, maxBucketName)
		case !slices.Contains(urls, "s3://"+bucket):
			urls = append(urls, "s3://"+bucket)
		}
	}
	return urls
}

// zoneOfURL returns "" unless the URL is in a directory bucket.
func zoneOfURL(url string) string {
	bucket, _, _ := strings.Cut(strings.TrimPrefix(url, "s3://"), "/")
	if parts := strings.Split(bucket, "--"); len(parts) >= 3 && strings.HasSuffix(bucket, expressSuffix) {
		return parts[len(parts)-2]
	}
	return ""
}

var zoneForm = regexp.MustCompile(`^([a-z]{2})(g?)([ns][ew]?|[ewc])(\d+)(-[a-z0-9]+)?-az\d+$`)

var compassWords = strings.NewReplacer("g", "gov-", "n", "north", "s", "south", "e", "east", "w", "west", "c", "central")

// regionOfZone turns usw2-az1 into us-west-2, and what is not a zone's ID into "".
func regionOfZone(zone string) string {
	match := zoneForm.FindStringSubmatch(zone)
	if match == nil {
		return ""
	}
	return match[1] + "-" + compassWords.Replace(match[2]+match[3]) + "-" + match[4]
}
