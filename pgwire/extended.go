package pgwire

import (
	"fmt"

	"github.com/jackc/pgproto3/v2"

	"pimento/engine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// What Describe and Close can name.
const (
	objectStatement = 'S'
	objectPortal    = 'P'
)

func (c *connection) parse() (err error) {
	var m pgproto3.Parse
	if err := c.in.decode(&m); err != nil {
		return err
	}
	if err := parse.CheckEncoding(m.Name); err != nil {
		return err
	}
	if c.sql, err = c.fromClient(m.Query); err != nil {
		return err
	}
	if err := c.session.Prepare(m.Name, c.sql, m.ParameterOIDs); err != nil {
		return err
	}
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *connection) bind() error {
	var m pgproto3.Bind
	if err := c.in.decode(&m); err != nil {
		return err
	}
	statement, err := c.session.Statement(m.PreparedStatement)
	if err != nil {
		return err
	}
	if err := checkBind(&m, statement); err != nil {
		c.session.Refuse(statement.SQL, err)
		return err
	}
	params := make([]vector.Value, len(m.Parameters))
	env := c.session.Env()
	for i, data := range m.Parameters {
		if data == nil {
			continue
		}
		format := formatAt(m.ParameterFormatCodes, i)
		if params[i], err = c.readParameter(env, statement.Params[i], format, data); err != nil {
			c.session.Refuse(statement.SQL, err)
			return parameterError(err, m.DestinationPortal, i+1, format)
		}
	}
	c.sql = statement.SQL
	if err := c.session.Bind(m.DestinationPortal, statement, params, m.ResultFormatCodes); err != nil {
		return err
	}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func checkBind(m *pgproto3.Bind, statement *engine.Prepared) error {
	if n := len(m.ParameterFormatCodes); n > 1 && n != len(m.Parameters) {
		return pgerror.New(pgerror.ProtocolViolation, "bind message has %d parameter formats but %d parameters", n, len(m.Parameters))
	}
	if len(m.Parameters) != len(statement.Params) {
		return pgerror.New(pgerror.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
			len(m.Parameters), m.PreparedStatement, len(statement.Params))
	}
	if n := len(m.ResultFormatCodes); n > 1 && statement.ReturnsRows && n != len(statement.Fields) {
		return pgerror.New(pgerror.ProtocolViolation, "bind message has %d result formats but query has %d columns", n, len(statement.Fields))
	}
	for _, formats := range [...][]int16{m.ParameterFormatCodes, m.ResultFormatCodes} {
		for _, format := range formats {
			if format != pgproto3.TextFormat && format != pgproto3.BinaryFormat {
				return pgerror.New(pgerror.InvalidParameterValue, "unsupported format code: %d", format)
			}
		}
	}
	return parse.CheckEncoding(m.DestinationPortal)
}

func (c *connection) readParameter(env *types.Env, t *types.Type, format int16, data []byte) (vector.Value, error) {
	encoding := c.encoding()
	converted, err := isConverted(t, format, encoding)
	if converted {
		data, err = encoding.Decode([]byte{}, data)
	}
	if err != nil {
		return vector.Value{}, err
	}
	read := t.ParseBinary
	if format == pgproto3.TextFormat {
		if err := parse.CheckEncoding(string(data)); err != nil {
			return vector.Value{}, err
		}
		read = t.ParseText
	}
	if read == nil {
		return vector.Value{}, pgerror.New(pgerror.FeatureNotSupported, "cannot accept a value of type %s", t)
	}
	out := &c.parameter
	if len(data) > inputBufferBytes { // too large for the connection to keep
		out = new(vector.Vector)
	}
	out.Reset(t.Kind)
	if err := read(env, data, types.NoMod, out); err != nil {
		return vector.Value{}, err
	}
	return out.Get(0).Clone(), nil
}

// parameterError says which parameter was bad.
func parameterError(err error, portal string, number int, format int16) error {
	e := *pgerror.From(err)
	if e.Message == "incorrect binary data format" {
		e.Message += fmt.Sprintf(" in bind parameter %d", number)
	}
	where := fmt.Sprintf("unnamed portal parameter $%d", number)
	if portal != "" {
		where = fmt.Sprintf(`portal "%s" parameter $%d`, portal, number)
	}
	if format == pgproto3.TextFormat {
		where += " = '...'"
	}
	return e.Within(where)
}

func (c *connection) describe() error {
	var m pgproto3.Describe
	if err := c.in.decode(&m); err != nil {
		return err
	}
	switch m.ObjectType {
	case objectStatement:
		statement, err := c.session.Statement(m.Name)
		if err != nil {
			return err
		}
		oids := make([]uint32, len(statement.Params))
		for i, t := range statement.Params {
			oids[i] = t.OID
		}
		c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		c.describeResult(statement, nil)
	case objectPortal:
		portal, err := c.session.Portal(m.Name)
		if err != nil {
			return err
		}
		c.describeResult(portal.Statement, portal.Formats)
	default:
		return pgerror.New(pgerror.ProtocolViolation, "invalid DESCRIBE message subtype %d", m.ObjectType)
	}
	return nil
}

func (c *connection) describeResult(statement *engine.Prepared, formats []int16) {
	if statement.ReturnsRows {
		c.results.sendDescription(statement.Fields, formats)
	} else {
		c.out.send(&pgproto3.NoData{})
	}
}

func (c *connection) execute() error {
	var m pgproto3.Execute
	if err := c.in.decode(&m); err != nil {
		return err
	}
	portal, err := c.session.Portal(m.Portal)
	if err != nil {
		return err
	}
	c.sql = portal.Statement.SQL
	c.results.formats, c.results.describe = portal.Formats, false
	suspended, err := c.session.Execute(c.ctx, portal, max(int64(int32(m.MaxRows)), 0), &c.results)
	if suspended && err == nil {
		c.out.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *connection) closeObject() error {
	var m pgproto3.Close
	if err := c.in.decode(&m); err != nil {
		return err
	}
	switch m.ObjectType {
	case objectStatement:
		c.session.CloseStatement(m.Name)
	case objectPortal:
		c.session.ClosePortal(m.Name)
	default:
		return pgerror.New(pgerror.ProtocolViolation, "invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}
