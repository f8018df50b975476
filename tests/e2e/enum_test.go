package e2e

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"pimento/tests/server"
)

func TestEnumsSurviveRestarts(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TYPE mood AS ENUM ('sad', 'ok');
		CREATE TABLE t (id int, m mood DEFAULT 'ok' CHECK (m <> 'sad' OR id = 1), past mood[] DEFAULT '{ok}', UNIQUE (m, id)) PARTITION BY (m);
		INSERT INTO t (id, m) VALUES (1, 'sad'), (2, 'ok');
		CHECKPOINT;
		ALTER TYPE mood ADD VALUE 'meh' BEFORE 'ok';
		ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
		ALTER TYPE mood RENAME TO feeling;
		INSERT INTO t (id, m) VALUES (3, 'meh');`, "")
	pimento.Kill()
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), `
		ALTER TYPE feeling ADD VALUE 'glad';
		INSERT INTO t (id) VALUES (4);
		VACUUM t;
		SELECT * FROM t WHERE m > 'sad' ORDER BY m, id;
		SELECT count(DISTINCT oid) FROM pg_enum;`, "id|m|past 3|meh|{fine} 2|fine|{fine} 4|fine|{fine} (3 rows) count 4 (1 row)")
}

// A driver keeps its prepared statements while another connection changes the type under them.
func TestPreparedStatementsFollowAnEnum(t *testing.T) {
	t.Parallel()
	pimento, ctx := server.Start(t), t.Context()
	url := pimento.URL("postgres")
	wantOutput(t, url, "CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE t (m mood, past mood[], ip inet);", "")
	conn := server.Connect(t, url)
	var oid, arrayOID uint32
	must(t, conn.QueryRow(ctx, "SELECT oid, typarray FROM pg_type WHERE typname = 'mood'").Scan(&oid, &arrayOID))
	mood := &pgtype.Type{Name: "mood", OID: oid, Codec: &pgtype.EnumCodec{}}
	conn.TypeMap().RegisterType(mood)
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "_mood", OID: arrayOID, Codec: &pgtype.ArrayCodec{ElementType: mood}})
	declared, err := conn.PgConn().Prepare(ctx, "declared", "SELECT $1", []uint32{oid})
	must(t, err)
	if declared.Fields[0].DataTypeOID != oid {
		t.Errorf("the result has type %d, want %d", declared.Fields[0].DataTypeOID, oid)
	}
	roundTrip := func(label string) {
		t.Helper()
		var m string
		var past []string
		var ip netip.Prefix
		host := netip.MustParsePrefix("10.1.2.3/8")
		must(t, conn.QueryRow(ctx, "INSERT INTO t VALUES ($1, $2, $3) RETURNING *", label, []string{label}, host).Scan(&m, &past, &ip))
		if m != label || !slices.Equal(past, []string{label}) || ip != host {
			t.Errorf("wrote %s and read %s, %v and %v", label, m, past, ip)
		}
		result := conn.PgConn().ExecPrepared(ctx, "declared", [][]byte{[]byte(label)}, []int16{1}, []int16{1}).Read()
		if must(t, result.Err); string(result.Rows[0][0]) != label {
			t.Errorf("sent %s and got %s", label, result.Rows[0][0])
		}
	}
	roundTrip("sad")
	wantOutput(t, url, "ALTER TYPE mood ADD VALUE 'glad'", "")
	roundTrip("glad")
	wantOutput(t, url, "ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'", "")
	roundTrip("blue")
}
