package system

import (
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	text := types.Text
	Declare("pg_input_is_valid", types.Bool, func(c *Context, args Args) any {
		fault, err := c.tryInput(args)
		if err != nil {
			return err
		}
		return fault == nil
	}, text, text)
	info := fields("message", text, "detail", text, "hint", text, "sql_error_code", text)
	Declare("pg_input_error_info", info, inputErrorInfo, text, text).WithArgNames("value", "type_name")
}

// tryInput reads the first argument as a value of the type that the second names, and returns what is wrong with it.
func (c *Context) tryInput(args Args) (fault *pgerror.Error, err error) {
	t, mod, err := c.inputType(args)
	if err != nil {
		return nil, err
	}
	if _, err = t.Parse(c.Env, args.Text(0), mod); err == nil || pgerror.Is(err, pgerror.QueryCanceled) || pgerror.Is(err, pgerror.StatementTooComplex) {
		return nil, err
	}
	return pgerror.From(err), nil
}

// namedType is what a call's type name last stood for.
type namedType struct {
	text string
	t    *types.Type
	mod  int32
}

func (c *Context) inputType(args Args) (_ *types.Type, mod int32, err error) {
	text := args.Text(1)
	if last, ok := args.State.(namedType); ok && last.text == text {
		return last.t, last.mod, nil
	}
	oid, err := c.parseType(text)
	if err != nil {
		return nil, 0, err
	}
	t := c.Catalog.TypeByOID(uint32(oid))
	if t == nil || t.ParseText == nil {
		return nil, 0, pgerror.Unsupported(`input of type "%s"`, text)
	}
	node, _ := parseTypeName(text) // parseType has read it
	var numbers []int32
	for _, modifier := range node.Typmods {
		if modifier.GetAConst().GetIval() == nil {
			return nil, 0, pgerror.New(pgerror.SyntaxError, "type modifiers must be integer constants")
		}
		numbers = append(numbers, modifier.GetAConst().GetIval().Ival)
	}
	if mod = types.NoMod; numbers != nil {
		if mod, err = t.ParseMod(numbers); err != nil {
			return nil, 0, err
		}
	}
	args.State = namedType{text, t, mod}
	return t, mod, nil
}

func inputErrorInfo(c *Context, args Args) any {
	fault, err := c.tryInput(args)
	if err != nil {
		return err
	} else if fault == nil {
		fault = &pgerror.Error{}
	}
	parts := lists.Map([]string{fault.Message, fault.Detail, fault.Hint, string(fault.Code)}, func(text string) *vector.Vector {
		field := vector.New(vector.Bytes)
		if field.PushString(text); text == "" {
			field.SetNull(0)
		}
		return field
	})
	return vector.Value{Kind: vector.Bytes, Data: types.AppendRecord(nil, parts, 0)}
}
