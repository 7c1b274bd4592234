package comm

import "github.com/gobench/gobench/runtime/internal/shape"

// OptionKind is a set of kinds of option.
type OptionKind uint8

// The kinds of option.
const (
	FromOption OptionKind = 1 << iota
	IntoOption
	ResultOption
	AlgorithmOption
	SegmentOption
	RadixOption
)

var optionNames = map[OptionKind]string{
	FromOption: "From", IntoOption: "Into", ResultOption: "Result",
	AlgorithmOption: "Algorithm", SegmentOption: "Segment", RadixOption: "Radix",
}

// Option is one optional argument of a call. The zero Option does nothing.
type Option struct {
	kind   OptionKind
	shape  *shape.Shape
	name   string
	number int
}

// ShapeOption returns a FromOption, an IntoOption or a ResultOption.
func ShapeOption(kind OptionKind, s *shape.Shape) Option { return Option{kind: kind, shape: s} }

// NameOption returns an AlgorithmOption.
func NameOption(name string) Option { return Option{kind: AlgorithmOption, name: name} }

// NumberOption returns a SegmentOption or a RadixOption.
func NumberOption(kind OptionKind, n int) Option { return Option{kind: kind, number: n} }

// Options are the optional arguments of a call, collected.
type Options struct {
	From, Into, Result *shape.Shape
	Algorithm          string
	Segment, Radix     int
}

// Collect gathers opts into o, and refuses those of a kind that the call does not take.
func Collect[O ~struct {
	kind   OptionKind
	shape  *shape.Shape
	name   string
	number int
}](o *Options, opts []O, allowed OptionKind) error {
	for _, opt := range opts {
		opt := Option(opt)
		if opt.kind&^allowed != 0 {
			return Invalid("this call takes no %s option", optionNames[opt.kind])
		}
		switch opt.kind {
		case FromOption:
			o.From = opt.shape
		case IntoOption:
			o.Into = opt.shape
		case ResultOption:
			o.Result = opt.shape
		case AlgorithmOption:
			o.Algorithm = opt.name
		case SegmentOption:
			o.Segment = opt.number
		case RadixOption:
			o.Radix = opt.number
		}
	}
	return nil
}
