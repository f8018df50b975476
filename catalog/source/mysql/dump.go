package mysql

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"strings"
	"time"

	replica "github.com/go-mysql-org/go-mysql/client"
	wire "github.com/go-mysql-org/go-mysql/mysql"
	events "github.com/go-mysql-org/go-mysql/replication"
	"github.com/klauspost/compress/zstd"

	"pimento/sql/pgerror"
)

const (
	// heartbeatPeriod is how soon an idle source says that it has nothing more.
	heartbeatPeriod = 250 * time.Millisecond
	// answerTime is how long the source may be silent before the link counts as lost.
	answerTime = 30 * time.Second
	// packetHeader is the room that the library wants before a command.
	packetHeader = 4
)

// event is one of the log's, without a checksum.
type event []byte

func (e event) kind() events.EventType { return events.EventType(e[4]) }
func (e event) seconds() uint32        { return binary.LittleEndian.Uint32(e) }
func (e event) size() uint32           { return binary.LittleEndian.Uint32(e[9:]) }
func (e event) body() []byte           { return e[events.EventHeaderSize:] }

// end is the low bits of the offset after it, or 0 if it is not sent from its place in a file.
func (e event) end() uint32 { return binary.LittleEndian.Uint32(e[13:]) }

func (e event) isIgnorable() bool {
	return binary.LittleEndian.Uint16(e[17:])&events.LOG_EVENT_IGNORABLE_F != 0
}

// dump is a connection on which the server sends its log. The library's BinlogSyncer cannot
// resume from tagged GTIDs, unpacks a compressed transaction whole, and kills a connection by its number.
type dump struct {
	conn *replica.Conn
	// trailer is the size of the checksums in the current file.
	trailer int
}

// startDump asks for what follows a position. The connection ends with ctx.
func (c *config) startDump(ctx context.Context, serverID uint32, serverUUID string, from position) (*dump, error) {
	conn, err := c.connectAsReplica(ctx, true)
	if err != nil && c.sslMode == "preferred" && strings.Contains(err.Error(), "does not support TLS") {
		conn, err = c.connectAsReplica(ctx, false)
	}
	if err != nil {
		return nil, pgerror.New(pgerror.ConnectionFailure, "could not connect to MySQL at %s: %v", c.address(), err)
	}
	// Naming a checksum shows that we know of them. Each file then says which it has.
	if _, err := conn.Execute(fmt.Sprintf(`SET @source_binlog_checksum = 'NONE', @master_binlog_checksum = 'NONE',
		@source_heartbeat_period = %d, @master_heartbeat_period = %[1]d, net_write_timeout = 3600`, heartbeatPeriod)); err != nil {
		return nil, errLost(err)
	}
	if found, err := conn.Execute("SELECT 1 FROM DUAL WHERE @@server_uuid = " + quoteText(serverUUID)); err != nil {
		return nil, errLost(err)
	} else if found.RowNumber() == 0 {
		return nil, errLost(errors.New("its address leads to more than one server"))
	}
	conn.ResetSequence()
	if err := conn.WritePacket(dumpCommand(serverID, from)); err != nil {
		return nil, errLost(err)
	}
	return &dump{conn: conn}, nil
}

func (c *config) connectAsReplica(ctx context.Context, mayEncrypt bool) (*replica.Conn, error) {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: c.connectTimeout}).DialContext(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() }) // the server notices at its next heartbeat
		}
		return conn, err
	}
	return replica.ConnectWithDialer(ctx, "tcp", c.address(), c.user, c.password, "", dial, func(conn *replica.Conn) error {
		conn.ReadTimeout, conn.WriteTimeout = answerTime, answerTime
		settings, err := c.tlsConfig()
		if mayEncrypt {
			conn.SetTLSConfig(settings)
		}
		return err
	})
}

func dumpCommand(serverID uint32, from position) []byte {
	le, data := binary.LittleEndian, make([]byte, packetHeader)
	if from.gtids == nil {
		data = le.AppendUint16(le.AppendUint32(append(data, wire.COM_BINLOG_DUMP), uint32(from.offset)), 0)
		return append(le.AppendUint32(data, serverID), from.file...)
	}
	const firstOffset = 4
	set := from.gtids.binary()
	data = le.AppendUint32(le.AppendUint16(append(data, wire.COM_BINLOG_DUMP_GTID), 0), serverID)
	data = le.AppendUint64(le.AppendUint32(data, 0), firstOffset) // in a file without a name
	return append(le.AppendUint32(data, uint32(len(set))), set...)
}

func errLost(err error) error {
	failure := pgerror.New(pgerror.ConnectionFailure, "could not read MySQL's binary log: %v", err)
	if strings.Contains(err.Error(), "same server_uuid/server_id") {
		return failure.WithHint("Give each reader of the log its own mysql_replication_server_id.")
	}
	return failure
}

// next returns an event that the caller may keep, and the room that it takes in its file.
func (d *dump) next() (e event, size uint32, _ error) {
	packet, err := d.conn.ReadPacket()
	switch {
	case err != nil:
		return nil, 0, errLost(err)
	case len(packet) > 3 && packet[0] == wire.ERR_HEADER:
		return nil, 0, errLost(d.conn.HandleErrorPacket(packet))
	case len(packet) <= events.EventHeaderSize+d.trailer || packet[0] != wire.OK_HEADER:
		return nil, 0, errLost(errors.New("the server has ended the stream"))
	}
	e = packet[1:]
	size, length := e.size(), len(e)-d.trailer
	if e.kind() == events.FORMAT_DESCRIPTION_EVENT {
		algorithm := &e[len(e)-events.BinlogChecksumLength-1]
		if d.trailer = 0; *algorithm == events.BINLOG_CHECKSUM_ALG_CRC32 {
			d.trailer = events.BinlogChecksumLength
		}
		*algorithm = events.BINLOG_CHECKSUM_ALG_OFF // so that one parser serves for packed events too
		return e, size, nil
	} else if d.trailer > 0 && crc32.ChecksumIEEE(e[:length]) != binary.LittleEndian.Uint32(e[length:]) {
		return nil, 0, errLost(errors.New("an event has the wrong checksum"))
	}
	binary.LittleEndian.PutUint32(e[9:], uint32(length))
	return e[:length], size, nil
}

var errMalformed = pgerror.New(pgerror.DataCorrupted, "the event is malformed")

// readEvents passes on a series of events, each in memory of its own.
func readEvents(r io.Reader, visit func(event) error) error {
	for {
		header := make(event, events.EventHeaderSize)
		if _, err := io.ReadFull(r, header); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || header.size() < events.EventHeaderSize {
			return errMalformed
		}
		whole := bytes.NewBuffer(header)
		if _, err := io.CopyN(whole, r, int64(header.size())-events.EventHeaderSize); err != nil {
			return errMalformed
		} else if err := visit(whole.Bytes()); err != nil {
			return err
		}
	}
}

// unpack passes on the events of a compressed transaction, one at a time.
func unpack(payload []byte, decompressor *zstd.Decoder, visit func(event) error) error {
	isCompressed := true
	for len(payload) > 2 && payload[0] != events.OTW_PAYLOAD_HEADER_END_MARK && int(payload[1]) < len(payload)-2 {
		if payload[0] == events.OTW_PAYLOAD_COMPRESSION_TYPE_FIELD {
			isCompressed = payload[2] == events.ZSTD
		}
		payload = payload[2+int(payload[1]):]
	}
	if len(payload) == 0 || payload[0] != events.OTW_PAYLOAD_HEADER_END_MARK {
		return errMalformed
	} else if !isCompressed {
		return readEvents(bytes.NewReader(payload[1:]), visit)
	} else if decompressor.Reset(bytes.NewReader(payload[1:])) != nil {
		return errMalformed
	}
	return readEvents(decompressor, visit)
}
