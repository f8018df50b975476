package client

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// exchange is one statement's round with the server.
type exchange struct {
	*session
	in *input
	// file is that of a \copy, or nil.
	file *copyFile

	// printer is set while rows come.
	printer printer
	fields  []field
	// sender is set once the server has asked for COPY data, and isCopyingOut while it sends some.
	sender       *sender
	isCopyingOut bool
	// tag is held back until the statement is known to have committed.
	tag string
	// err is the first failure.
	err error
}

// execute runs SQL and prints what comes back.
func (s *session) execute(in *input, sql string, file *copyFile) error {
	if strings.IndexByte(sql, 0) >= 0 {
		return errors.New("the statement has a zero byte; scripts must be in UTF-8")
	}
	x, start := &exchange{session: s, in: in, file: file}, time.Now()
	s.progress = s.watch(sql, file)
	wasInterrupted := s.cancelOnInterrupt()
	s.conn.Frontend().SendQuery(&pgproto3.Query{String: sql})
	err := s.conn.Frontend().Flush()
	if err == nil {
		err = x.receiveAll()
	}
	took := time.Since(start)
	s.progress.end()
	s.progress = nil
	if err != nil {
		s.close()
		if _, isRefusal := errors.AsType[*pgconn.PgError](err); !isRefusal {
			err = fmt.Errorf("the connection to the server is lost: %w", err)
		}
	}
	// Data that is left must not be taken for statements. Only the prompt reads on after a failure.
	if err = cmp.Or(err, x.err); x.sender != nil && (err == nil || x.sender.isTyped) {
		<-x.sender.ended
	}
	isInterrupted := wasInterrupted()
	if err != nil && isInterrupted {
		return errors.Join(err, errInterrupted)
	} else if err != nil {
		return err
	} else if x.showTag(); s.Timing {
		s.say("Time: %.3f ms\n", took.Seconds()*1000)
	}
	if isInterrupted { // too late for this statement, but not for the next
		return statusInterrupted
	}
	return nil
}

// cancelOnInterrupt makes Ctrl-C cancel the statement, until end is called. In a script, a second one ends the process.
func (s *session) cancelOnInterrupt() (end func() (wasInterrupted bool)) {
	interrupts, done, outcome := make(chan os.Signal, 1), make(chan struct{}), make(chan bool)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		for wasInterrupted := false; ; wasInterrupted = true {
			select {
			case <-interrupts:
				if s.editor == nil {
					signal.Stop(interrupts)
				}
				s.cancel()
			case <-done:
				outcome <- wasInterrupted || len(interrupts) > 0
				return
			}
		}
	}()
	return func() bool {
		signal.Stop(interrupts)
		close(done)
		return <-outcome // so that no cancel request meets the next statement
	}
}

// receiveAll fails only if the connection does.
func (x *exchange) receiveAll() error {
	for {
		message, err := x.conn.ReceiveMessage(context.Background())
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			x.fields = nil
			for _, f := range m.Fields {
				x.fields = append(x.fields, field{name: string(f.Name), oid: f.DataTypeOID, isBinary: f.Format == pgproto3.BinaryFormat})
			}
			x.showTag()
			x.printer = formats[x.Format](x.out, x.fields)
		case *pgproto3.DataRow:
			x.progress.end()
			x.printer.row(x.texts(m.Values))
		case *pgproto3.CopyInResponse:
			x.sender = x.send(m.OverallFormat == pgproto3.BinaryFormat)
		case *pgproto3.CopyOutResponse:
			x.beginCopyOut()
		case *pgproto3.CopyData:
			x.copyOut(m.Data)
		case *pgproto3.CopyDone:
			x.endCopyOut()
		case *pgproto3.CommandComplete:
			x.complete(string(m.CommandTag))
		case *pgproto3.ErrorResponse:
			x.err = cmp.Or(x.err, error(pgconn.ErrorResponseToPgError(m)))
			if x.sender != nil {
				x.err = cmp.Or(x.sender.stop(), x.err)
			}
		case *pgproto3.ReadyForQuery:
			return nil
		}
	}
}

// texts shows the values of a binary cursor in hexadecimal.
func (x *exchange) texts(values [][]byte) [][]byte {
	if !slices.ContainsFunc(x.fields, func(f field) bool { return f.isBinary }) {
		return values
	}
	for i, value := range values {
		if value != nil && x.fields[i].isBinary {
			values[i] = hex.AppendEncode([]byte(`\x`), value)
		}
	}
	return values
}

func (x *exchange) complete(tag string) {
	x.progress.end()
	x.showTag()
	verb, _, _ := strings.Cut(tag, " ")
	isChange := slices.Contains([]string{"INSERT", "UPDATE", "DELETE", "MERGE"}, verb)
	if isChange || x.printer == nil && (!x.isCopyingOut || x.file.isNamed()) {
		x.tag = tag
	}
	if x.printer != nil {
		x.printer.end()
	}
	x.printer, x.isCopyingOut = nil, false
}

// showTag keeps tags out of output that a program will read.
func (x *exchange) showTag() {
	if x.tag != "" && !x.Quiet && (x.Format == "table" || x.editor != nil) {
		x.print(x.tag + "\n")
	}
	x.tag = ""
}
