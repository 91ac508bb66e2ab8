/* The data-flow engine's readers of text in code: a regular expression, and the start of a string
 * into which data is put. */
#include "agents/flow/backtracking.h"
#include "agents/flow/guard.h"
#include "agents/security/dataflow/rulebook.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct rulebook book;
	static struct rules *rules;
	struct error err = {0};
	if (!rules) {
		book = rulebook_new(false);
		REQUIRE(rulebook_load(&book, FAMILY_PYTHON, &rules, &err) == 0);
	}
	auto_free char *text = xmemdup(data, size);
	for (unsigned mode = 0; mode < 2 * REGEX_CAPTURES;
	     mode += 1 + REGEX_FROM_START * (mode & 1))
		REQUIRE(!(regex_shows(rules, text, mode) & ~rules->data_flaws));
	auto_arena struct arena arena = {0};
	const struct slow_input *slow = slow_input_for(&arena, text, size & 1, size & 2, size & 4);
	REQUIRE(!slow || *slow->pump);
	auto_free char *shown = slow ? slow_input_describe(slow) : NULL;
	unsigned place = placing_after(rules, text).place;
	REQUIRE(!(place & PLACE_SINGLE_QUOTES && place & PLACE_DOUBLE_QUOTES));
	return 0;
}
