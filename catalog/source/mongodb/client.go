package mongodb

import (
	"context"
	"errors"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"pimento/sql/pgerror"
)

// deployment is a client that connects when it is first used, and closes when its last user leaves.
type deployment struct {
	settings
	// users is guarded by deployments.
	users int

	mu     sync.Mutex
	client *mongo.Client
}

var deployments = struct {
	sync.Mutex
	of map[settings]*deployment
}{of: map[settings]*deployment{}}

func share(s settings) *deployment {
	deployments.Lock()
	defer deployments.Unlock()
	if deployments.of[s] == nil {
		deployments.of[s] = &deployment{settings: s}
	}
	deployments.of[s].users++
	return deployments.of[s]
}

func (d *deployment) leave() {
	deployments.Lock()
	defer deployments.Unlock()
	if d.users--; d.users > 0 {
		return
	}
	if delete(deployments.of, d.settings); d.client != nil {
		go func() { // it would wait for a server that is down
			ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
			defer cancel()
			_ = d.client.Disconnect(ctx) // the connections are gone either way
		}()
	}
}

func (d *deployment) connect() (*mongo.Client, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.client != nil {
		return d.client, nil
	}
	o, err := d.options()
	if err == nil {
		d.client, err = mongo.Connect(o)
	}
	return d.client, err
}

// use lends the dataset's database, and explains the driver's errors.
func (c *connector) use(work func(*mongo.Database) error) error {
	d := share(c.settings)
	defer d.leave()
	client, err := d.connect()
	if err == nil {
		err = work(client.Database(c.database))
	}
	return c.explain(err)
}

// The server's error codes.
const (
	unauthorized         = 13
	authenticationFailed = 18
	invalidOptions       = 72
	cappedPositionLost   = 136
	snapshotTooOld       = 239
	snapshotUnavailable  = 246
	staleChunkHistory    = 250
	changeStreamFatal    = 280
	historyLost          = 286
)

func hasCode(err error, codes ...int) bool {
	failure, isServers := errors.AsType[mongo.ServerError](err)
	for _, code := range codes {
		if isServers && failure.HasErrorCode(code) {
			return true
		}
	}
	return false
}

func (c *connector) explain(err error) error {
	if search, found := errors.AsType[topology.ServerSelectionError](err); found {
		reason := "it has no primary"
		for _, server := range search.Desc.Servers {
			if server.LastError != nil {
				reason = server.LastError.Error()
			}
		}
		return pgerror.New(pgerror.ConnectionFailure, "could not connect to MongoDB at %s: %s", c.hosts, reason).
			WithHint("Check mongodb_sslmode, and set mongodb_direct_connection if the members' own addresses cannot be reached.")
	} else if hasCode(err, unauthorized) {
		return pgerror.New(pgerror.InsufficientPrivilege, "MongoDB denies access to %s", c.namespace()).
			WithHint(`Give the user the role "read" on the database.`)
	} else if hasCode(err, authenticationFailed) {
		return pgerror.New(pgerror.InvalidPassword, "MongoDB has refused the user's name or password").WithHint("Check mongodb_auth_source too.")
	}
	return err
}

// serverState is what a server says of itself.
type serverState struct {
	SetName string `bson:"setName"`
	Msg     string `bson:"msg"`
	// OperationTime is that of the latest write.
	OperationTime bson.Timestamp `bson:"operationTime"`
}

func (s serverState) isSharded() bool { return s.Msg == "isdbgrid" }

func askServer(ctx context.Context, db *mongo.Database) (s serverState, err error) {
	err = db.RunCommand(ctx, bson.D{{Key: "hello", Value: 1}}).Decode(&s)
	return s, err
}
