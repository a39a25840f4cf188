package sdk

import (
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
)

// This file converts to and from the messages of proto/gpx/v2/component.proto.

func encodeDescription(d Description) *pb.DescribeResponse {
	return &pb.DescribeResponse{Components: each(d.Components, encodeInfo), Address: d.Address}
}

func decodeDescription(m *pb.DescribeResponse) Description {
	return Description{Components: each(m.GetComponents(), decodeInfo), Address: m.GetAddress()}
}

func encodeSizeRequest(r SizeRequest) *pb.SizeRequest {
	return &pb.SizeRequest{
		Job:      encodeJob(r.Job),
		Rows:     int64(r.Rows),
		Steps:    int64(r.Steps),
		Inducing: int64(r.Inducing),
		Dim:      int64(r.Dim),
		Outputs:  int64(r.Outputs),
	}
}

func decodeSizeRequest(m *pb.SizeRequest) SizeRequest {
	return SizeRequest{
		Job:      decodeJob(m.GetJob()),
		Rows:     int(m.GetRows()),
		Steps:    int(m.GetSteps()),
		Inducing: int(m.GetInducing()),
		Dim:      int(m.GetDim()),
		Outputs:  int(m.GetOutputs()),
	}
}

func encodeSizeResponse(memory int64) *pb.SizeResponse { return &pb.SizeResponse{Memory: memory} }

func decodeSizeResponse(m *pb.SizeResponse) int64 { return m.GetMemory() }

func encodeInfo(i Info) *pb.Info {
	return &pb.Info{
		Name:       i.Name,
		Kind:       string(i.Kind),
		Version:    i.Version,
		Help:       i.Help,
		Options:    each(i.Options, encodeOption),
		Parameters: each(i.Parameters, encodeParameter),
		Offers:     words[string](i.Offers),
		Needs:      words[string](i.Needs),
		Variables:  i.Variables,
	}
}

func decodeInfo(m *pb.Info) Info {
	return Info{
		Name:       m.GetName(),
		Kind:       Kind(m.GetKind()),
		Version:    m.GetVersion(),
		Help:       m.GetHelp(),
		Options:    each(m.GetOptions(), decodeOption),
		Parameters: each(m.GetParameters(), decodeParameter),
		Offers:     words[Capability](m.GetOffers()),
		Needs:      words[Capability](m.GetNeeds()),
		Variables:  m.GetVariables(),
	}
}

func encodeOption(o Option) *pb.Option {
	return &pb.Option{
		Name:    o.Name,
		Type:    string(o.Type),
		Help:    o.Help,
		Default: encodeValue(o.Default),
		Min:     o.Min,
		Max:     o.Max,
		Choices: o.Choices,
	}
}

func decodeOption(m *pb.Option) Option {
	return Option{
		Name:    m.GetName(),
		Type:    OptionType(m.GetType()),
		Help:    m.GetHelp(),
		Default: decodeValue(m.GetDefault()),
		Min:     m.GetMin(),
		Max:     m.GetMax(),
		Choices: m.GetChoices(),
	}
}

func encodeValue(v Value) *pb.Value {
	return &pb.Value{Number: v.Number, Extent: v.Extent, Text: v.Text}
}

func decodeValue(m *pb.Value) Value {
	return Value{Number: m.GetNumber(), Extent: m.GetExtent(), Text: m.GetText()}
}

func encodeSetting(s Setting) *pb.Setting {
	return &pb.Setting{Name: s.Name, Value: encodeValue(s.Value)}
}

func decodeSetting(m *pb.Setting) Setting {
	return Setting{Name: m.GetName(), Value: decodeValue(m.GetValue())}
}

func encodeParameter(p Parameter) *pb.Parameter {
	return &pb.Parameter{
		Name:         p.Name,
		Help:         p.Help,
		Role:         string(p.Role),
		PerRegressor: p.PerRegressor,
		Default:      p.Default,
		DimPower:     p.DimPower,
		Min:          p.Min,
		Max:          p.Max,
	}
}

func decodeParameter(m *pb.Parameter) Parameter {
	return Parameter{
		Name:         m.GetName(),
		Help:         m.GetHelp(),
		Role:         Role(m.GetRole()),
		PerRegressor: m.GetPerRegressor(),
		Default:      m.GetDefault(),
		DimPower:     m.GetDimPower(),
		Min:          m.GetMin(),
		Max:          m.GetMax(),
	}
}

func encodeJob(j Job) *pb.Job {
	return &pb.Job{Options: each(j.Options, encodeSetting), Seed: j.Seed, Workers: int64(j.Workers), Memory: j.Memory}
}

func decodeJob(m *pb.Job) Job {
	return Job{
		Options: each(m.GetOptions(), decodeSetting),
		Seed:    m.GetSeed(),
		Workers: int(m.GetWorkers()),
		Memory:  m.GetMemory(),
	}
}

// each converts every element. No elements give nil.
func each[From, To any](from []From, convert func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = convert(v)
	}
	return to
}

func integers[To, From int | int64](from []From) []To {
	return each(from, func(v From) To { return To(v) })
}

func words[To, From ~string](from []From) []To {
	return each(from, func(v From) To { return To(v) })
}
