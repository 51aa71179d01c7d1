package table

import (
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A class groups the Parquet types whose values are read alike.
type class int

const (
	otherClass class = iota
	nullClass        // of a column that has only nulls
	booleanClass
	signedClass
	unsignedClass
	floatClass
	decimalClass
	stringClass
	binaryClass // old writers do not mark their strings
)

// A shape is the type of a top-level column: values of one class, or lists of
// them.
type shape struct {
	leaf  *parquet.Column // nil if the column is nested in another way
	class class
	scale int           // of a decimal
	tick  time.Duration // of a timestamp or a date, whose class is otherClass

	list bool
	// The definition levels from which a list is not null, has an element, and
	// from which a value is not null.
	listLevel, elementLevel, valueLevel byte
}

// shapesOf returns the shapes of the top-level columns.
func shapesOf(f *parquet.File) []shape {
	var leaves []*format.SchemaElement
	for i, element := range f.Metadata().Schema {
		if element.Type.Valid {
			leaves = append(leaves, &f.Metadata().Schema[i])
		}
	}
	var shapes []shape
	for _, c := range f.Root().Columns() {
		s := shapeOf(c)
		if s.leaf != nil && isFloat16(leaves[s.leaf.Index()]) {
			s.class = floatClass
		}
		shapes = append(shapes, s)
	}
	return shapes
}

// isFloat16 reads the mark that parquet-go leaves out of a column's type.
func isFloat16(e *format.SchemaElement) bool {
	_, ok := e.LogicalType.Value.(*format.Float16Type)
	return ok && e.Type.V == format.FixedLenByteArray && e.TypeLength.V == 2
}

func shapeOf(c *parquet.Column) shape {
	s := shape{leaf: c}
	if repeated, element := listOf(c); element != nil {
		level := byte(repeated.MaxDefinitionLevel())
		s = shape{leaf: element, list: true, listLevel: level - 1, elementLevel: level}
	} else if !c.Leaf() {
		return shape{}
	}
	s.class, s.scale = classOf(s.leaf.Type())
	s.valueLevel, s.tick = byte(s.leaf.MaxDefinitionLevel()), tickOf(s.leaf.Type())
	return s
}

// listOf finds the parts of a list of plain values, in its layouts of one, two
// and three levels.
func listOf(c *parquet.Column) (repeated, element *parquet.Column) {
	if c.Leaf() && c.Repeated() {
		return c, c
	}
	if len(c.Columns()) != 1 || !c.Columns()[0].Repeated() || !isList(c) {
		return nil, nil
	}
	repeated, element = c.Columns()[0], c.Columns()[0]
	if len(repeated.Columns()) == 1 {
		element = repeated.Columns()[0]
	}
	if !element.Leaf() || element.MaxRepetitionLevel() != 1 {
		return nil, nil
	}
	return repeated, element
}

func isList(c *parquet.Column) bool {
	_, ok := logicalType(c.Type()).(*format.ListType)
	return ok
}

func logicalType(t parquet.Type) format.LogicalTypeValue {
	if l := t.LogicalType(); l != nil {
		return l.Value
	}
	return nil
}

var physicalClasses = map[parquet.Kind]class{
	parquet.Boolean: booleanClass, parquet.Int32: signedClass, parquet.Int64: signedClass,
	parquet.Float: floatClass, parquet.Double: floatClass, parquet.ByteArray: binaryClass,
}

func classOf(t parquet.Type) (_ class, scale int) {
	switch l := logicalType(t).(type) {
	case nil:
		return physicalClasses[t.Kind()], 0
	case *format.NullType:
		return nullClass, 0
	case *format.StringType, *format.EnumType, *format.JsonType:
		return stringClass, 0
	case *format.IntType:
		if l.IsSigned {
			return signedClass, 0
		}
		return unsignedClass, 0
	case *format.DecimalType:
		if l.Scale == 0 && physicalClasses[t.Kind()] == signedClass {
			return signedClass, 0
		}
		return decimalClass, int(l.Scale)
	default:
		return otherClass, 0
	}
}

func (c class) isInteger() bool { return c == signedClass || c == unsignedClass }

func (c class) isString() bool { return c == stringClass || c == binaryClass }

// suits reports whether a [cellCursor] can read the column as f.
func (s shape) suits(f field) bool {
	switch {
	case f.Kind == Time:
		return !s.list && (s.tick != 0 || s.class != otherClass && s.class != booleanClass)
	case s.class == otherClass || f.Kind == ID:
		return false
	case s.list:
		return f.Kind == Texts || f.Kind == Numbers && !s.class.isString()
	case s.class == nullClass:
		return true
	case f.Kind == Integer:
		return s.class.isInteger() || f.Optional && s.class == floatClass
	case f.Kind == Number:
		return !s.class.isString()
	default:
		return f.Kind == Text || s.class.isString()
	}
}

// typeName words the type of c for a message.
func typeName(c *parquet.Column) string {
	s := shapeOf(c)
	_, isMap := logicalType(c.Type()).(*format.MapType)
	switch {
	case s.list:
		return "list of " + s.leaf.Type().String()
	case s.leaf != nil:
		return s.leaf.Type().String()
	case isMap:
		return "map"
	case isList(c):
		return "list of lists or structs"
	default:
		return "struct"
	}
}
