package recent

import "testing"

func held() (bytes int64) {
	for _, e := range entries {
		bytes += e.bytes
	}
	return bytes
}

// ask reports whether the value was kept, and puts it if not.
func ask(t *testing.T, key int, bytes, memory int64) bool {
	value, ok := Get[int](key)
	if !ok {
		Put(key, -key, bytes, memory)
	} else if value != -key {
		t.Errorf("key %d has the value %d", key, value)
	}
	return ok
}

func TestValuesAskedForOnceDoNotDisplaceTheOthers(t *testing.T) {
	entries = nil
	const large = 100 << 20
	for use := range 3 {
		if ask(t, 0, large, 0) != (use == 2) {
			t.Fatal("a large value should be kept from its second use on")
		}
	}
	for key := 1; key < 500; key++ {
		ask(t, key, 1<<20, 0)
	}
	if held() != large+onceBudget || !ask(t, 0, large, 0) || !ask(t, 499, 1<<20, 0) || ask(t, 1, 1<<20, 0) {
		t.Errorf("the wrong %d bytes are held", held())
	}
	if _, ok := Get[int64](0); ok {
		t.Error("a value came back as another type")
	}
}

func TestMemoryAndKeysAreBounded(t *testing.T) {
	for memory, want := range map[int64]int64{0: budget, 1 << 40: budget, 64 << 20: 4 << 20} {
		entries = nil
		for i := range 3 * mostKeys {
			ask(t, i/2, 1<<20, memory)
		}
		if held() != want || len(entries) != mostKeys {
			t.Errorf("with a limit of %d, %d bytes and %d keys are held", memory, held(), len(entries))
		}
	}
}
