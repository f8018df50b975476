import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Enumerated;
import jakarta.persistence.EnumType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.exception.ConstraintViolationException;

public final class Orm {
    private Orm() { }

    public static void main(String[] args) {
        // The second and third start-ups reflect what the first one created.
        for (String action : List.of("create", "update", "validate")) {
            open(action).close();
            System.out.println(action);
        }
        try (SessionFactory factory = open("none")) {
            write(factory);
            factory.inTransaction(session -> {
                for (Book book : session.createQuery("from Book b join fetch b.author order by b.id", Book.class)
                        .setFirstResult(1).setMaxResults(2).setLockMode(LockModeType.PESSIMISTIC_WRITE).list()) {
                    show(book.id, book.author.email, book.format, book.price, book.released, book.opens, book.added,
                        book.reading, book.isbn, book.cover, book.tags, book.origin, book.inPrint);
                    book.price = book.price.add(BigDecimal.TEN);
                }
                session.createQuery("select b.format, b.version, sum(b.price), rank() over (order by sum(b.price) desc), "
                    + "listagg(cast(b.id as string), ',') within group (order by b.id) "
                    + "from Book b where year(b.released) = :year group by b.format, b.version order by 3", Object[].class)
                    .setParameter("year", 2024).list().forEach(Orm::show);
                // Hibernate reads neither of these arrays without a mapping.
                session.createNativeMutationQuery("ALTER TABLE every_type DROP c_grid, DROP c_moods").executeUpdate();
                session.createNativeQuery("SELECT * FROM every_type ORDER BY id", Object[].class).list().forEach(Orm::show);
            });
            factory.getSchemaManager().dropMappedObjects(false);
        }
    }

    private static void show(Object... values) {
        System.out.println(Arrays.deepToString(values));
    }

    private static SessionFactory open(String action) {
        Map<String, String> env = System.getenv();
        return new Configuration().addAnnotatedClass(Author.class).addAnnotatedClass(Book.class)
            .setJdbcUrl("jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE"))
            .setCredentials(env.get("PGUSER"), env.get("PGPASSWORD"))
            .setProperty("hibernate.hbm2ddl.auto", action).setProperty("hibernate.hbm2ddl.halt_on_error", !action.equals("create"))
            .setProperty("hibernate.show_sql", !action.equals("none")).setProperty("hibernate.jdbc.batch_size", 10)
            .buildSessionFactory();
    }

    private static void write(SessionFactory factory) {
        factory.inTransaction(session -> {
            Author author = new Author();
            for (int n = 0; n < 4; n++) {
                Book book = new Book();
                book.author = author;
                book.format = Format.values()[n % 2];
                book.price = BigDecimal.valueOf(n * 125, 2);
                author.books.add(book);
            }
            session.persist(author);
        });
        try {
            factory.inTransaction(session -> {
                show(session.createMutationQuery("delete from Book where price > 1").executeUpdate());
                session.persist(new Author());
            });
        } catch (ConstraintViolationException error) {
            show(error.getSQLState(), error.getConstraintName());
        }
    }

    enum Format { PAPER, AUDIO }

    @Entity(name = "Author")
    static class Author {
        @Id @GeneratedValue(strategy = GenerationType.IDENTITY) Long id;
        @Column(unique = true, length = 100) String email = "a@example.com";
        @OneToMany(mappedBy = "author", cascade = CascadeType.ALL) List<Book> books = new ArrayList<>();
    }

    @Entity(name = "Book")
    static class Book {
        @Id @GeneratedValue Long id;
        @Version int version;
        @ManyToOne Author author;
        @Enumerated(EnumType.STRING) Format format;
        @Column(precision = 8, scale = 2) BigDecimal price;
        LocalDate released = LocalDate.of(2024, 2, 29);
        LocalTime opens = LocalTime.NOON;
        Instant added = Instant.ofEpochMilli(1_700_000_000_123L);
        Duration reading = Duration.ofMinutes(90);
        UUID isbn = new UUID(1, 2);
        byte[] cover = {0, -1};
        String[] tags = {"a", "b c"};
        InetAddress origin = InetAddress.getLoopbackAddress();
        boolean inPrint = true;
    }
}
