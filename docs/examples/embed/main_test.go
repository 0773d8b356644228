package main

import (
	"context"
	"fmt"
	"testing"

	"github.com/kitrun/kitrun/runtime"
)

func TestMain(m *testing.M) {
	runtime.RunWorker()
	m.Run()
}

func Example() {
	fmt.Println(call(context.Background(), "../../../kits/hello.js", "add", `{"a": 19, "b": 23}`))
	// Output:
	// 42
	// <nil>
}
