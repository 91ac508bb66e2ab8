#include "agents/syntax/scoping.h"

const struct scoping go_scoping = {
	.has_block_scopes = true,
	.declares_in_order = true,
	.is_compiled = true,
	.folder_is_scope = true,
	.builtins =
		"_ any append bool byte cap clear close comparable complex complex64 complex128 "
		"copy delete error float32 float64 imag int int8 int16 int32 int64 len make max "
		"min new panic print println real recover rune string uint uint8 uint16 uint32 "
		"uint64 uintptr",
	.exiting_calls = "panic os.Exit log.Fatal log.Fatalf log.Fatalln log.Panic log.Panicf "
			 "t.Fatal t.Fatalf t.FailNow t.Skip t.Skipf",
};
