import java.util.Map;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;

/** Runs Flyway on the scripts in a directory: up to a version, or else clean. */
public final class Migrate {
    private Migrate() { }

    public static void main(String[] args) {
        Map<String, String> env = System.getenv();
        String url = "jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE");
        boolean cleans = args[1].equals("clean");
        Flyway flyway = Flyway.configure().dataSource(url, env.get("PGUSER"), env.get("PGPASSWORD"))
            .locations("filesystem:" + args[0]).target(cleans ? "latest" : args[1]).cleanDisabled(false).load();
        if (cleans) {
            flyway.clean();
        } else {
            flyway.migrate();
        }
        for (MigrationInfo info : flyway.info().all()) {
            System.out.println(info.getVersion() + " " + info.getState());
        }
    }
}
