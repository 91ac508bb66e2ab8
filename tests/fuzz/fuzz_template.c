/* A template: its path on the first line, then its text. */
#include "agents/lang/template/template.h"
#include "tests/fuzz/fuzz.h"

static bool lies_within(const struct form *form, void *text)
{
	REQUIRE(form->start <= form->end && form->end <= strlen(text));
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *path = xmemdup(data, size);
	char *text = path;
	strsep(&text, "\n");
	if (!text)
		return 0;
	auto_arena struct arena arena = {0};
	struct template_reading reading =
		template_read(&arena, path, text, size - (size_t)(text - path));
	REQUIRE(!reading.code == !template_language(path));
	if (reading.page)
		form_walk(reading.page, lies_within, (void *)reading.text);
	vec_each (output, &reading.in_page)
		REQUIRE(output->start <= output->end && output->line >= 1);
	template_release(&reading);
	return 0;
}
