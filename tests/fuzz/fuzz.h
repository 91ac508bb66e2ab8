/* A target is tests/fuzz/fuzz_NAME.c, with its seeds in tests/fuzz/corpus/NAME/. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A property that must hold for every input. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Defines what the product calls in place of `name`; build.mk finds these and tells the linker. */
#define REPLACE(type, name, ...)         \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)
