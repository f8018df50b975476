package s3store

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"pimento/storage/objstore/s3client"
)

// createBucket makes a directory bucket, NAME--ZONE--x-s3, unless it exists.
func (s *store) createBucket() error {
	_, err := s.client.CreateSession(context.Background(), &s3.CreateSessionInput{Bucket: &s.bucket})
	if errorCode(err) != "NoSuchBucket" {
		return err
	}
	parts := strings.Split(s.bucket, "--")
	_, err = s.client.CreateBucket(context.Background(), &s3.CreateBucketInput{Bucket: &s.bucket, CreateBucketConfiguration: &types.CreateBucketConfiguration{
		Location: &types.LocationInfo{Type: types.LocationTypeAvailabilityZone, Name: &parts[max(len(parts)-2, 0)]},
		Bucket:   &types.BucketInfo{Type: types.BucketTypeDirectory, DataRedundancy: types.DataRedundancySingleAvailabilityZone},
	}}, func(o *s3.Options) { o.DisableS3ExpressSessionAuth = new(true) }) // behind an endpoint, the SDK would first ask the bucket for a session
	if err != nil && errorCode(err) != "BucketAlreadyOwnedByYou" {
		return fmt.Errorf("the bucket does not exist and could not be created: %w", s3client.Brief(err))
	}
	return nil
}
