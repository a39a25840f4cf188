package npy

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	reference "codeberg.org/sbinet/npyio/npy"
)

func TestAnotherReaderAgrees(t *testing.T) {
	want := []float64{1, -2, 3.5, 0, 1e300, 6}
	var b bytes.Buffer
	if err := errors.Join(WriteHeader(&b, 2, 3), WriteValues(&b, want)); err != nil {
		t.Fatal(err)
	}
	other, err := reference.NewReader(bytes.NewReader(b.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	var got []float64
	err = other.Read(&got)
	if err != nil || !slices.Equal(got, want) || !slices.Equal(other.Header.Descr.Shape, []int{2, 3}) {
		t.Errorf("got %v in shape %v, %v", got, other.Header.Descr.Shape, err)
	}
	shape, got, err := Read(bytes.NewReader(b.Bytes()), 6)
	if err != nil || !slices.Equal(got, want) || !slices.Equal(shape, []int{2, 3}) {
		t.Errorf("got %v in shape %v, %v", got, shape, err)
	}
	if _, _, err := Read(bytes.NewReader(b.Bytes()), 5); err == nil {
		t.Error("an array past the limit was read")
	}
	if _, _, err := Read(bytes.NewReader(b.Bytes()[:b.Len()-8]), 6); err == nil {
		t.Error("an array cut short was read")
	}
}
