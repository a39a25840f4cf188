package sdk

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/gpx/gpx/sdk/internal/filltest"
)

// A field that is added to a struct fails here until its message and both converters have it.
func TestEveryFieldCrossesTheWire(t *testing.T) {
	roundTrip(t, encodeDescription, decodeDescription)
	roundTrip(t, encodeSizeRequest, decodeSizeRequest)
	roundTrip(t, encodeSizeResponse, decodeSizeResponse)

	roundTrip(t, encodeFitRequest, decodeFitRequest)
	roundTrip(t, encodeFitResponse, decodeFitResponse)

	roundTrip(t, encodeSimulateRequest, decodeSimulateRequest)
	roundTrip(t, encodeBlock, decodeBlock)
	roundTrip(t, encodeSimulateResponse, decodeSimulateResponse)
	roundTrip(t, encodeTallyRequest, decodeTallyRequest)
	roundTrip(t, encodeTallyResponse, decodeTallyResponse)

	roundTrip(t, encodeFitSeriesRequest, decodeFitSeriesRequest)
	roundTrip(t, encodeFitSeriesResponse, decodeFitSeriesResponse)
	roundTrip(t, encodeForecastRequest, decodeForecastRequest)
	roundTrip(t, encodeForecastResponse, decodeForecastResponse)
	roundTrip(t, encodePredictRequest, decodePredictRequest)
	roundTrip(t, encodePredictResponse, decodePredictResponse)
	roundTrip(t, encodeSampleRequest, decodeSampleRequest)
	roundTrip(t, encodeSampleResponse, decodeSampleResponse)
	roundTrip(t, encodeBootstrapRequest, decodeBootstrapRequest)
	roundTrip(t, encodeBootstrapResponse, decodeBootstrapResponse)
	roundTrip(t, encodeDecomposeRequest, decodeDecomposeRequest)
	roundTrip(t, encodeDecomposeResponse, decodeDecomposeResponse)

	roundTrip(t, encodeFindPeriodRequest, decodeFindPeriodRequest)
	roundTrip(t, encodeFindPeriodResponse, decodeFindPeriodResponse)
	roundTrip(t, encodeSmoothRequest, decodeSmoothRequest)
	roundTrip(t, encodeSmoothResponse, decodeSmoothResponse)
}

func roundTrip[T any, M proto.Message](t *testing.T, encode func(T) M, decode func(M) T) {
	t.Run(reflect.TypeFor[M]().Elem().Name(), func(t *testing.T) {
		var absent M
		values := make([]T, 1, 21) // The first is the zero value.
		if diff := cmp.Diff(values[0], decode(absent)); diff != "" {
			t.Errorf("a message with no fields is not the zero value:\n%s", diff)
		}
		for random := Key(1).Rand(); len(values) < cap(values); {
			values = append(values, filltest.Random[T](random))
		}
		for _, sent := range values {
			data, err := proto.Marshal(encode(sent))
			if err != nil {
				t.Fatal(err)
			}
			received := absent.ProtoReflect().Type().New().Interface().(M)
			if err := proto.Unmarshal(data, received); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(sent, decode(received)); diff != "" {
				t.Fatalf("-sent +received:\n%s", diff)
			}
		}
	})
}
