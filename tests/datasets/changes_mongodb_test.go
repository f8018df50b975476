//go:build integration

package datasets

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"pimento/tests/peers"
)

func mongoStartSet(t *testing.T, options ...string) (port int) {
	port = peers.StartMongoDB(t, append(options, "--replSet", "rs0")...).Port
	m := mongoConnect(t, port, "", "admin")
	m.run(`{"replSetInitiate": {"_id": "rs0", "members": [{"_id": 0, "host": "127.0.0.1:%d"}]}}`, port)
	(&pod{t: t}).await("a primary", func() bool { return m.run(`{"hello": 1}`).Lookup("isWritablePrimary").Boolean() })
	return port
}

// mongoFollowed is a database that Pimento reaches through a link.
type mongoFollowed struct {
	*mongoDatabase
	link *peers.Link
}

func mongoFollow(t *testing.T, port int) *mongoFollowed {
	return &mongoFollowed{mongoConnect(t, port, "", strings.NewReplacer("/", "_").Replace(t.Name())), peers.StartLink(t, port)}
}

func (m *mongoFollowed) dataset(name, collection, params, more string) string {
	return fmt.Sprintf("  - {name: %s, from: 'mongodb:%s', params: {mongodb_host: 127.0.0.1, mongodb_port: %d, mongodb_db: %s, mongodb_sslmode: disabled, "+
		"mongodb_direct_connection: true, %s}, acceleration: {engine: cayenne, mode: file, refresh_mode: changes}, %s}\n", name, collection, m.link.Port, m.Name(), params, more)
}

func (m *mongoFollowed) sync(p *pod, datasets ...string) {
	m.t.Helper()
	seconds, counter := m.run(`{"ping": 1}`).Lookup("operationTime").Timestamp()
	for _, name := range datasets {
		p.eventually("SELECT count(*) FROM pimento_replication WHERE tablename = '"+name+"'", "1")
		p.eventually(fmt.Sprintf("SELECT pimento_wait_for('%s', '%d,%d')", name, seconds, counter), "t")
	}
}

func (m *mongoFollowed) update(collection, id, change string) {
	m.t.Helper()
	m.run(`{"update": %q, "updates": [{"q": {"_id": %s}, "u": %s, "upsert": true}]}`, collection, id, change)
}

func (m *mongoFollowed) remove(collection, id string) {
	m.t.Helper()
	m.run(`{"delete": %q, "deletes": [{"q": {"_id": %s}, "limit": 1}]}`, collection, id)
}

func TestMongoDBChanges(t *testing.T) {
	port := mongoStartSet(t)
	for name, test := range map[string]func(*testing.T, *mongoFollowed){"values": testMongoValues, "columns": testMongoColumns, "drop": testMongoDrop, "twins": testMongoTwins} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, mongoFollow(t, port))
		})
	}
}

func testMongoValues(t *testing.T, m *mongoFollowed) {
	m.insert("vals", mongoValues)
	m.insert("nested", `{"_id": {"a": 1}, "o": {"list": [1, 2], "n": 1}}`)
	m.run(`{"create": "seen", "viewOn": "vals", "pipeline": []}`)
	p := startPod(t, "datasets:\n"+m.dataset("vals", "vals", "", "")+m.dataset("nested", "nested", "mongodb_unnest_depth: 1", "")+m.dataset("seen", "seen", "", ""), nil)
	p.expect("SET timezone = 'UTC'; SELECT * FROM vals", mongoValuesRow)
	m.remove("vals", `{"$oid": "65a000000000000000000001"}`)
	m.sync(p, "vals")
	p.expect("SELECT count(*) FROM vals", "0")
	m.insert("vals", mongoValues)
	m.insert("nested", `{"_id": {"a": 2}}, {"_id": {"a": 3}, "o": {"n": 3}}`)
	m.update("nested", `{"a": 1}`, `{"$push": {"o.list": 3}, "$unset": {"o.n": 1}}`)
	m.update("nested", `{"a": 3}`, `{"o": {"n": 4}}`)
	m.remove("nested", `{"a": 2}`)
	m.sync(p, "vals", "nested")
	p.expect("SELECT * FROM vals", mongoValuesRow)
	p.expect("SELECT * FROM nested ORDER BY 2", `{"a": 1}|1|[1, 2, 3]|NULL`+"\n"+`{"a": 3}|3|NULL|4`)
	p.expectSnapshots("vals", 1)
	p.awaitError("seen", "on a view of MongoDB")
	p.expect("SELECT pimento_wait_for('vals', 'soon')", `ERROR 22023: "soon" is not a position in MongoDB's change stream`)
}

func testMongoColumns(t *testing.T, m *mongoFollowed) {
	m.insert("c", `{"_id": 1, "n": 1}`)
	p := startPod(t, "datasets:\n"+m.dataset("synced", "c", "", "on_schema_change: sync_all_columns")+m.dataset("blocked", "c", "", "")+
		m.dataset("declared", "c", "", "on_schema_change: sync_all_columns, columns: [{name: n, type: int}]"), nil)
	m.insert("c", `{"_id": 2, "extra": "x"}`)
	p.eventually("SELECT * FROM synced ORDER BY 1", "1|1|NULL\n2|NULL|x")
	p.awaitError("blocked", "new columns, which are not copied")
	p.eventually("SELECT * FROM blocked ORDER BY 1", "1|1\n2|NULL")
	p.eventually("SELECT extra FROM declared WHERE _id = 2", "x")
	m.insert("c", `{"_id": 3, "n": 1.5}`)
	p.eventually("SELECT n FROM synced WHERE _id = 3", "1.5")
	p.awaitError("declared", `column "n": 1.5 does not fit the type integer`)
	p.awaitError("blocked", "numeric")
	p.expect("SELECT (SELECT count(*) FROM blocked), count(*) FROM declared", "2|2")
}

func testMongoDrop(t *testing.T, m *mongoFollowed) {
	m.insert("c", `{"_id": 1, "n": 1}`)
	p := startPod(t, "datasets:\n"+m.dataset("c", "c", "", ""), nil)
	m.run(`{"drop": "c"}`)
	m.sync(p, "c")
	p.expect("SELECT count(*) FROM c", "0")
	p.kill()
	m.insert("c", `{"_id": 2}`)
	p.eventually("SELECT * FROM c", "2|NULL")
	m.insert("other", `{"_id": 3}`)
	m.run(`{"renameCollection": "%s.other", "to": "%[1]s.c", "dropTarget": true}`, m.Name())
	p.eventually("SELECT * FROM c", "3|NULL")
	m.run(`{"renameCollection": "%s.c", "to": "%[1]s.away"}`, m.Name())
	p.eventually("SELECT count(*) FROM c", "0")
	m.insert("c", `{"_id": 4, "n": 4}`)
	p.eventually("SELECT * FROM c", "4|4")
	m.run(`{"dropDatabase": 1}`)
	m.insert("c", `{"_id": 5}`)
	p.eventually("SELECT * FROM c", "5|NULL")
	p.eventually("SELECT state FROM pimento_datasets", "Ready")
}

func testMongoTwins(t *testing.T, m *mongoFollowed) {
	m.insert("c", `{"_id": "a", "n": 0}, {"_id": 5, "n": 1}`)
	p := startPod(t, "datasets:\n"+m.dataset("c", "c", "", ""), nil)
	m.insert("c", `{"_id": "5", "n": 2}`)
	p.awaitError("c", `two documents have the _id "5"`)
	p.expect("SELECT * FROM c ORDER BY 1", "5|1\na|0")
	m.remove("c", "5")
	p.eventually("SELECT * FROM c ORDER BY 1", "5|2\na|0")
}

// The server keeps little history, of its documents and of its oplog.
func TestMongoDBLostHistory(t *testing.T) {
	m := mongoFollow(t, mongoStartSet(t, "--oplogSize", "1", "--syncdelay", "1", "--setParameter", "minSnapshotHistoryWindowInSeconds=0"))
	m.insert("c", `{"_id": 1, "n": 1}`)
	p := startPod(t, "datasets:\n"+m.dataset("strict", "c", "", "")+m.dataset("again", "c", "mongodb_resume_token_invalid_behavior: rebootstrap", ""), nil)
	p.Kill()
	m.update("c", "1", `{"$inc": {"n": 1}}`)
	past := must(m.Client().StartSession(options.Session().SetSnapshot(true)))
	p.await("the update's state to go", func() bool {
		m.insert("filler", "{}")
		return m.Collection("c").FindOne(mongo.NewSessionContext(t.Context(), past), bson.D{}).Err() != nil
	})
	p.kill()
	m.sync(p, "strict", "again")
	p.expect("SELECT * FROM strict", "1|2")

	p.Kill()
	m.update("c", "1", `{"$inc": {"n": 1}}`)
	seconds, _ := m.run(`{"ping": 1}`).Lookup("operationTime").Timestamp()
	p.await("the oplog to be cut", func() bool {
		m.insert("filler", `{"text": "`+strings.Repeat("x", 200_000)+`"}`)
		oldest, err := m.Client().Database("local").Collection("oplog.rs").FindOne(t.Context(), bson.D{}).Raw()
		first, _, _ := oldest.Lookup("ts").TimestampOK()
		return err == nil && first > seconds
	})
	p.kill()
	p.awaitError("strict", "Set mongodb_resume_token_invalid_behavior to rebootstrap")
	p.eventually("SELECT * FROM again", "1|3")
	p.expect("SELECT * FROM strict", "1|2")
}

// Each transaction moves money between two collections, and is larger than a batch.
func TestMongoDBChaos(t *testing.T) {
	m := mongoFollow(t, mongoStartSet(t))
	names := []string{"checking", "savings"}
	text := "datasets:\n"
	for _, name := range names {
		m.insert(name, `{"_id": 0, "balance": 500}`)
		text += m.dataset(name, name, "change_stream_batch_max_size: 3", "")
	}
	m.insert("notes", `{"_id": 0, "tags": []}`)
	p := startPod(t, text+m.dataset("notes", "notes", "change_stream_batch_max_size: 3", ""), nil)
	session, sums := must(m.Client().StartSession()), 0
	p.chaos(m.link, func(random *rand.Rand) {
		must(session.WithTransaction(t.Context(), func(ctx context.Context) (any, error) {
			amount := random.IntN(100)
			for _, change := range []int{amount, 1, -amount, -1} {
				must(m.Collection(names[random.IntN(2)]).UpdateByID(ctx, random.IntN(8), bson.M{"$inc": bson.M{"balance": change}}, options.UpdateOne().SetUpsert(true)))
			}
			return nil, nil
		}))
		switch id := fmt.Sprint(random.IntN(20)); random.IntN(3) {
		case 0:
			m.remove("notes", id)
		case 1:
			m.update("notes", id, `{"tags": ["new"]}`)
		default:
			m.update("notes", id, fmt.Sprintf(`{"$push": {"tags": %d}}`, random.IntN(100)))
		}
		if !p.Exited() {
			sums++
			p.expect("SELECT (SELECT sum(balance) FROM checking) + sum(balance) FROM savings", "1000")
		}
	})
	for _, name := range append(names, "notes") {
		m.sync(p, name)
		var documents []bson.M
		if err := must(m.Collection(name).Find(t.Context(), bson.D{})).All(t.Context(), &documents); err != nil {
			t.Fatal(err)
		}
		p.expect(fmt.Sprintf("SELECT to_jsonb(c) FROM %s c ORDER BY _id", name),
			p.query(fmt.Sprintf("SELECT d FROM jsonb_array_elements('%s') d ORDER BY d -> '_id'", must(json.Marshal(documents)))))
		p.expectSnapshots(name, 0)
	}
	t.Logf("%d sums were read", sums)
}
