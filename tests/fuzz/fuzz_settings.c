/* Both kinds of settings file. */
#include "server/settings/checker.h"
#include "server/settings/layers.h"
#include "server/settings/settings.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct settings no_settings;
	static json_t *schema, *below;
	if (!schema) {
		schema = settings_schema();
		below = layers_for_repository(&no_settings, NULL, NULL);
	}
	auto_error struct error err = {0};
	auto_json json_t *own = NULL;
	auto_strings strings problems = {0};
	if (layers_parse(&own, &problems, "f", (const char *)data, size, &err) == 0) {
		auto_json json_t *merged = layers_merge(&no_settings, below, own, NULL);
		layers_rule(&no_settings, below, own,
			    &(struct finding){.rule = "security/a", .path = "a/b.c"});
		json_matches_path(json_at(merged, "ignore"), "a/b.c");
	}

	const struct checker checker = {.file = "f", .folder = "/etc"};
	auto_arena struct arena arena = {0};
	auto_json json_t *settings = NULL;
	const struct yaml_value *document = NULL;
	if (yaml_tree_parse(&document, &arena, "f", (const char *)data, size, &err) == 0 &&
	    checker_convert(&settings, &checker, schema, document, &err) == 0)
		checker_fill_defaults(&checker, schema, settings);
	return 0;
}
