package flight

import (
	"crypto/x509"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"

	"pimento/tests/server"
)

func trusting(certificate []byte) grpc.DialOption {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return grpc.WithTransportCredentials(credentials.NewClientTLSFromCert(roots, ""))
}

func (c client) logIn(user, password string) (_ client, err error) {
	c.ctx, err = c.Client.Client.AuthenticateBasicToken(c.ctx, user, password)
	return c, err
}

func (c client) basic(pair string) client {
	return c.with("authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(pair)))
}

func TestCredentials(t *testing.T) {
	s, certificate := startGuarded(t)
	fails(t, connect(t, s).with("authorization", "Bearer writer").try("SELECT 1"), codes.Unavailable, "")
	c := connect(t, s, trusting(certificate))
	fails(t, c.try("SELECT 1"), codes.Unauthenticated, "28000")
	fails(t, c.with("authorization", "Bearer wrong").try("SELECT 1"), codes.Unauthenticated, "28P01")
	fails(t, c.with("authorization", "Bearer pimento.AAAA").try("SELECT 1"), codes.Unauthenticated, "token")
	writer, reader := c.with("authorization", "Bearer writer"), c.with("authorization", "Bearer reader")
	writer.exec("CREATE TABLE t AS SELECT 1; CREATE ROLE ann LOGIN PASSWORD 'a:b'")
	reader.expect("TABLE t", "1")
	fails(t, reader.try("DELETE FROM t"), codes.PermissionDenied, "")
	for _, user := range []string{"", "anyone"} {
		byKey, err := c.logIn(user, "writer")
		check(t, err)
		byKey.expect("SELECT current_user", "postgres")
	}
	_, err := c.logIn("ann", "wrong")
	fails(t, err, codes.Unauthenticated, "28P01")
	ann, err := c.logIn("ann", "a:b")
	check(t, err)
	ann.expect("SELECT current_user", "ann")
	c.basic("ann:a:b").expect("SELECT current_user", "ann")

	// A ticket lends no rights, and a transaction is its owner's.
	_, err = ann.read(writer.Execute(writer.ctx, "TABLE t"))
	fails(t, err, codes.PermissionDenied, "42501")
	txn, err := writer.BeginTransaction(writer.ctx)
	check(t, err)
	_, err = txn.ExecuteUpdate(ann.ctx, "DELETE FROM t")
	fails(t, err, codes.FailedPrecondition, "does not exist")

	writer.exec("ALTER ROLE ann PASSWORD 'new'")
	fails(t, ann.try("SELECT current_user"), codes.Unauthenticated, "28P01")
}

func TestWithoutKeys(t *testing.T) {
	certificate, flags := tlsFlags(t)
	s := server.Start(t, flags...)
	c := connect(t, s)
	connect(t, s, trusting(certificate)).expect("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "true")
	c.exec("CREATE ROLE ann LOGIN PASSWORD 'a'")
	c.basic("ann:a").expect("SELECT current_user", "ann")
	fails(t, c.basic("ann:wrong").try("SELECT 1"), codes.Unauthenticated, "28P01")
	fails(t, c.with("origin", "http://example.test").try("SELECT 1"), codes.PermissionDenied, "web page")
	foreign := connect(t, s, grpc.WithAuthority("example.test"))
	fails(t, foreign.try("SELECT 1"), codes.PermissionDenied, "example.test")
	foreign.basic("ann:a").expect("SELECT current_user", "ann")
	fails(t, c.with("authorization", "Bearer pimento.x").try("SELECT 1"), codes.Unauthenticated, "token")
}

func TestCatalog(t *testing.T) {
	c := connect(t, server.Start(t))
	c.exec("CREATE DATABASE other")
	c.with("database", "other").exec("CREATE TABLE elsewhere ()")
	c.exec(`CREATE SCHEMA s; CREATE TABLE s.parent (a int, b int, PRIMARY KEY (b, a)); CREATE VIEW v AS SELECT 1 AS n;
		CREATE TABLE child (x int, y int, secret text, FOREIGN KEY (y, x) REFERENCES s.parent ON DELETE CASCADE);
		CREATE ROLE ann LOGIN PASSWORD 'a'; GRANT SELECT (x) ON child TO ann; REVOKE CONNECT ON DATABASE other FROM PUBLIC`)
	ann := c.basic("ann:a")
	equal(t, c.text(c.GetCatalogs(c.ctx)), "other;postgres")
	equal(t, ann.text(ann.GetCatalogs(ann.ctx)), "postgres")
	equal(t, c.text(c.GetDBSchemas(c.ctx, &flightsql.GetDBSchemasOpts{DbSchemaFilterPattern: new("_")})), "postgres,s")
	equal(t, c.text(c.GetTableTypes(c.ctx)), "MATERIALIZED VIEW;SYSTEM TABLE;TABLE;VIEW")
	own := &flightsql.GetTablesOpts{TableTypes: []string{"TABLE", "VIEW"}}
	equal(t, c.text(c.GetTables(c.ctx, own)), "other,public,elsewhere,TABLE;postgres,public,child,TABLE;postgres,public,v,VIEW;postgres,s,parent,TABLE")
	equal(t, ann.text(ann.GetTables(ann.ctx, own)), "postgres,public,child,TABLE")
	equal(t, strings.Contains(c.text(c.GetTables(c.ctx, &flightsql.GetTablesOpts{IncludeSchema: true})), "pg_class,SYSTEM TABLE,"), true)
	for viewer, sees := range map[*client]bool{&c: true, &ann: false} {
		row := viewer.text(viewer.GetTables(viewer.ctx, &flightsql.GetTablesOpts{TableNameFilterPattern: new("chi%"), IncludeSchema: true}))
		schema, err := base64.StdEncoding.DecodeString(strings.Split(row, ",")[4])
		check(t, err)
		equal(t, strings.Contains(string(schema), "secret"), sees)
	}

	parent, child := flightsql.TableRef{DBSchema: new("s"), Table: "parent"}, flightsql.TableRef{Catalog: new("postgres"), Table: "child"}
	equal(t, c.text(c.GetPrimaryKeys(c.ctx, parent)), "postgres,s,parent,b,1,parent_pkey;postgres,s,parent,a,2,parent_pkey")
	equal(t, ann.text(ann.GetPrimaryKeys(ann.ctx, parent)), "")
	const keys = "postgres,s,parent,b,postgres,public,child,y,1,child_y_x_fkey,parent_pkey,3,0;postgres,s,parent,a,postgres,public,child,x,2,child_y_x_fkey,parent_pkey,3,0"
	equal(t, c.text(c.GetImportedKeys(c.ctx, child)), keys)
	equal(t, c.text(c.GetExportedKeys(c.ctx, parent)), keys)
	equal(t, c.text(c.GetCrossReference(c.ctx, parent, child)), keys)
	equal(t, c.text(c.GetCrossReference(c.ctx, child, parent)), "")

	equal(t, c.text(c.GetSqlInfo(c.ctx, []flightsql.SqlInfo{flightsql.SqlInfoFlightSqlServerName, 9999})), `0,[0,"Pimento"]`)
	equal(t, c.text(c.GetSqlInfo(c.ctx, []flightsql.SqlInfo{9999})), "")
	equal(t, strings.Contains(c.text(c.GetSqlInfo(c.ctx, nil)), `"SELECT"`), true)
	equal(t, strings.Contains(c.text(c.GetXdbcTypeInfo(c.ctx, nil)), `numeric,2,1000,(null),(null),["precision","scale"]`), true)
	equal(t, strings.HasPrefix(c.text(c.GetXdbcTypeInfo(c.ctx, new(int32(4)))), "int4,4,10,"), true)
}

func TestKeyThatLooksLikeAToken(t *testing.T) {
	s, certificate := startGuarded(t)
	connect(t, s, trusting(certificate)).with("authorization", "Bearer pimento.key").expect("SELECT current_user", "pg_read_all_data")
}
