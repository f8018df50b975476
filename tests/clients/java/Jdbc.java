import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

public final class Jdbc {
    /** The sizes of indexes, which differ between servers. */
    private static final Set<String> HIDDEN = Set.of("CARDINALITY", "PAGES");

    private Jdbc() { }

    public static void main(String[] args) throws SQLException {
        Map<String, String> env = System.getenv();
        String url = "jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE");
        try (Connection conn = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
            conn.createStatement().execute("CREATE TABLE copies (LIKE every_type); CREATE TABLE notes (id serial PRIMARY KEY, body text)");
            reflect(conn.getMetaData());
            copyEveryType(conn);
            transact(conn);
        }
    }

    private static void show(ResultSet rows) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        while (rows.next()) {
            List<Object> values = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                if (!HIDDEN.contains(columns.getColumnLabel(i).toUpperCase())) {
                    Object value = rows.getObject(i);
                    values.add(value instanceof java.sql.Array array ? array.getArray() : value);
                }
            }
            System.out.println(Arrays.deepToString(values.toArray()));
        }
    }

    private static void reflect(DatabaseMetaData meta) throws SQLException {
        System.out.println(List.of(meta.getDatabaseProductName(), meta.getDatabaseMajorVersion(), meta.getMaxColumnNameLength(),
            meta.getMaxColumnsInIndex(), meta.getDefaultTransactionIsolation(), meta.getSQLKeywords()));
        show(meta.getSchemas());
        show(meta.getTables(null, "shop", "%", null));
        show(meta.getColumns(null, "shop", "%", "%"));
        show(meta.getColumns(null, "public", "every_type", "%"));
        show(meta.getPrimaryKeys(null, "shop", "orders"));
        show(meta.getImportedKeys(null, "shop", "orders"));
        show(meta.getExportedKeys(null, "shop", "customers"));
        show(meta.getCrossReference(null, "shop", "customers", null, "shop", "orders"));
        show(meta.getIndexInfo(null, "shop", "orders", false, true));
        show(meta.getBestRowIdentifier(null, "shop", "orders", DatabaseMetaData.bestRowSession, true));
        show(meta.getTablePrivileges(null, "shop", "orders"));
        show(meta.getColumnPrivileges(null, "shop", "orders", "price"));
        show(meta.getVersionColumns(null, "shop", "orders"));
        show(meta.getUDTs(null, "shop", "%", null));
        show(meta.getProcedures(null, "shop", "%"));
        show(meta.getFunctions(null, "shop", "%"));
        try (ResultSet columns = meta.getFunctionColumns(null, "pg_catalog", "split_part", "%")) {
            while (columns.next()) {
                System.out.println(columns.getString("COLUMN_NAME") + " " + columns.getString("TYPE_NAME"));
            }
        }
        try (ResultSet types = meta.getTypeInfo(); ResultSet catalogs = meta.getCatalogs()) {
            while (types.next()) {
                if (Set.of("int4", "serial", "_text", "mood", "numeric").contains(types.getString("TYPE_NAME"))) {
                    System.out.println(types.getString("TYPE_NAME") + " " + types.getInt("DATA_TYPE"));
                }
            }
            System.out.println(catalogs.next());
        }
    }

    private static void copyEveryType(Connection conn) throws SQLException {
        PreparedStatement select = conn.prepareStatement("SELECT * FROM every_type WHERE id = ANY (?) ORDER BY id");
        select.setArray(1, conn.createArrayOf("int4", new Integer[] {1, 2}));
        // From the fifth run on, the driver asks for binary values.
        for (int run = 0; run < 7; run++) {
            show(select.executeQuery());
        }
        ResultSet rows = select.executeQuery();
        ResultSetMetaData columns = rows.getMetaData();
        int count = columns.getColumnCount();
        for (int i = 1; i <= count; i++) {
            System.out.println(List.of(columns.getColumnTypeName(i), columns.getColumnType(i), columns.getPrecision(i),
                columns.getScale(i), columns.isNullable(i), columns.isAutoIncrement(i), columns.getTableName(i)));
        }
        PreparedStatement insert = conn.prepareStatement("INSERT INTO copies VALUES (?" + ", ?".repeat(count - 1) + ")");
        while (rows.next()) {
            for (int i = 1; i <= count; i++) {
                if (columns.getColumnTypeName(i).equals("mood")) {
                    insert.setObject(i, rows.getString(i), Types.OTHER);
                } else {
                    insert.setObject(i, rows.getObject(i));
                }
            }
            insert.addBatch();
        }
        System.out.println(Arrays.toString(insert.executeBatch()));
        show(conn.createStatement().executeQuery("SELECT c::text FROM copies c ORDER BY id"));
    }

    private static void transact(Connection conn) throws SQLException {
        conn.setAutoCommit(false);
        conn.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        PreparedStatement insert = conn.prepareStatement("INSERT INTO notes (body) VALUES (?), (?)", Statement.RETURN_GENERATED_KEYS);
        insert.setString(1, "one");
        insert.setNull(2, Types.VARCHAR);
        System.out.println(insert.executeUpdate());
        show(insert.getGeneratedKeys());
        Savepoint before = conn.setSavepoint();
        try {
            conn.createStatement().execute("DELETE FROM notes WHERE id = 2; INSERT INTO notes VALUES (1)");
        } catch (SQLException error) {
            System.out.println(error.getSQLState() + " " + error.getMessage());
            conn.rollback(before);
        }
        ResultSet editable = conn.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE)
            .executeQuery("SELECT * FROM notes ORDER BY id");
        editable.last();
        editable.updateString("body", "two");
        editable.updateRow();
        conn.commit();
        Statement paged = conn.createStatement();
        paged.setFetchSize(1);
        show(paged.executeQuery("SELECT *, {fn ucase(body)} FROM notes ORDER BY id"));
        System.out.println(conn.getTransactionIsolation() + " " + conn.getSchema() + " " + conn.isValid(30));
    }
}
