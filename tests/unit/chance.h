/* Seeded choices for property tests, so that a failure repeats. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A number below `bound`. */
static inline uint32_t chance_below(uint64_t *seed, size_t bound)
{
	*seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (uint32_t)((*seed >> 33) % bound);
}
