import io.apicurio.registry.utils.converter.avro.AvroData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;

/** Runs a broker and, if there is a connect.properties, Kafka Connect, in one JVM. */
public class Peer {
  public static void main(String[] scramUsers) throws Exception {
    String[] format = {"format", "--config", "server.properties", "--cluster-id=" + Uuid.randomUuid(),
        "--add-scram", scramUsers[0], "--add-scram", scramUsers[1]};
    if (kafka.tools.StorageTool.execute(format, System.out) != 0) {
      System.exit(1);
    }
    var config = kafka.server.KafkaConfig.fromProps(Utils.loadProps("server.properties"));
    new kafka.server.KafkaRaftServer(config, org.apache.kafka.common.utils.Time.SYSTEM).startup();
    System.out.println("the broker is ready");
    if (Files.exists(Path.of("connect.properties"))) {
      org.apache.kafka.connect.cli.ConnectStandalone.main(new String[] {"connect.properties"});
    }
  }

  /** Writes Avro in Confluent's wire format, and each schema to a file that is named after its ID. */
  public static class AvroConverter implements Converter {
    private final AvroData avro = new AvroData(100);
    private final Map<org.apache.avro.Schema, Integer> ids = new HashMap<>();
    private static int lastID;

    private static synchronized int nextID() {
      return ++lastID;
    }

    @Override
    public void configure(Map<String, ?> settings, boolean isKey) {}

    @Override
    public byte[] fromConnectData(String topic, Schema schema, Object value) {
      if (value == null) {
        return null;
      }
      org.apache.avro.Schema written = avro.fromConnectSchema(schema);
      try {
        if (!ids.containsKey(written)) {
          ids.put(written, nextID());
          Files.writeString(Path.of("schema-" + ids.get(written)), written.toString());
        }
        var out = new ByteArrayOutputStream();
        out.write(ByteBuffer.allocate(5).putInt(1, ids.get(written)).array());
        new GenericDatumWriter<Object>(written).write(avro.fromConnectData(schema, value), EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public SchemaAndValue toConnectData(String topic, byte[] value) {
      throw new UnsupportedOperationException();
    }
  }
}
