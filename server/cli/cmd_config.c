#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/yaml_tree.h"
#include "schema/catalogue.h"
#include "server/cli/operator.h"
#include "server/settings/layers.h"
#include "server/settings/rule_names.h"
#include "server/settings/settings.h"

static const char usage[] =
	"Usage: bulkhead config check|show [FILE] [--config FILE] [--repository | --operator]\n"
	"       bulkhead config schema [--repository]\n\n"
	"  check   validates a settings file; exits 2 with the line at fault\n"
	"  show    prints the settings in force as JSON, with defaults and layers applied\n"
	"  schema  prints the file's JSON Schema, for editors\n\n"
	"FILE is .bulkhead.yml by default. It is taken for a repository's file unless its keys or\n"
	"--operator say otherwise. --config names the operator's settings: alone it is the file "
	"to\n"
	"check, and with FILE it gives the layers and locks beneath.\n";

static const struct option options[] = {
	{"config", required_argument, NULL, 'c'},
	{"repository", no_argument, NULL, 'r'},
	{"operator", no_argument, NULL, 'o'},
	{0},
};

struct request {
	const char *file, *config;
	int kind; /* the option that was given, or 0 */
};

/* The two files have no key in common, so the majority decides even beside a typo. */
static bool looks_like_operator_file(const char *path, const struct buf *text)
{
	auto_arena struct arena arena = {0};
	auto_error struct error unreadable = {0};
	const struct yaml_value *document = NULL;
	if (text_starts_with(path_name(path), ".bulkhead.") ||
	    yaml_tree_parse(&document, &arena, path, text->data, text->len, &unreadable) < 0)
		return false;
	auto_json json_t *service = settings_schema();
	auto_json json_t *repository = repository_schema();
	int lead = 0;
	for (size_t i = 0; document->kind == YAML_KIND_MAP && i < document->count; i++) {
		const char *key = document->items[i].key;
		lead += json_object_get(json_at(service, "properties"), key) != NULL;
		lead -= json_object_get(json_at(repository, "properties"), key) != NULL;
	}
	return lead > 0;
}

/* The repository's own rules are beside its settings. */
static int check_rule_names(const json_t *layer, const char *file, struct error *err)
{
	auto_free char *beside = xmemdup(file, (size_t)(path_name(file) - file));
	auto_free char *folder = xformat("%s%s", beside, catalogue_security_agent()->own_rules);
	auto_strings strings files = {0};
	auto_strings strings own = {0};
	auto_strings strings unknown = {0};
	auto_error struct error absent = {0};
	if (dir_list(&files, folder, &absent) == 0) {
		vec_each (name, &files) {
			auto_free char *path = xformat("%s/%s", folder, *name);
			auto_buf struct buf text = BUF_INIT(REPOSITORY_SETTINGS_MAX_BYTES);
			if (file_read(&text, path, &absent) == 0)
				rule_names_add_own(&own, buf_text(&text), text.len);
		}
	}
	rule_names_check(&unknown, layer, &own);
	return unknown.len ? error_set(err, ERR_INPUT, "%s: %s", file, unknown.items[0]) : 0;
}

static int load_repository_file(json_t **out, const struct request *request, const struct buf *text,
				struct error *err)
{
	auto_settings struct settings *settings = NULL;
	auto_json json_t *own = NULL;
	if (settings_load(&settings, request->config, err) < 0 ||
	    layers_parse(&own, NULL, request->file, text->data, text->len, err) < 0 ||
	    check_rule_names(own, request->file, err) < 0)
		return -1;
	auto_json json_t *below = layers_for_repository(settings, NULL, NULL);
	auto_strings strings refused = {0};
	*out = layers_merge(settings, below, own, &refused);
	vec_each (key, &refused)
		log_warning("%s: the operator has locked %s, so setting it has no effect",
			    request->file, *key);
	return 0;
}

static int load_operator_file(json_t **out, const char *path, struct error *err)
{
	auto_settings struct settings *settings = NULL;
	if (settings_load(&settings, path, err) < 0 ||
	    operator_check_settings(settings, path, err) < 0)
		return -1;
	*out = json_incref(settings->json);
	return 0;
}

static int load(json_t **out, struct request *request, struct error *err)
{
	if (!request->file && request->config && request->kind != 'r') {
		request->file = request->config;
		request->kind = 'o';
	}
	if (!request->file)
		request->file =
			access(".bulkhead.yml", F_OK) < 0 && access(".bulkhead.yaml", F_OK) == 0
				? ".bulkhead.yaml"
				: ".bulkhead.yml";
	auto_buf struct buf text = BUF_INIT(SETTINGS_MAX_BYTES);
	if (request->kind != 'o' && file_read(&text, request->file, err) < 0)
		return -1;
	if (request->kind == 'o' ||
	    (!request->kind && looks_like_operator_file(request->file, &text)))
		return load_operator_file(out, request->file, err);
	return load_repository_file(out, request, &text, err);
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	struct request request = {0};
	int option;
	while ((option = command_next_option(argc, argv, options, err)) > 0) {
		if (option == 'c')
			request.config = optarg;
		else
			request.kind = option;
	}
	if (option < 0)
		return -1;
	const char *action = argv[optind];
	request.file = action ? argv[optind + 1] : NULL;
	bool check = text_equal(action, "check"), schema = text_equal(action, "schema");
	if ((!check && !schema && !text_equal(action, "show")) || argc - optind > (schema ? 1 : 2))
		return error_set(err, ERR_INPUT,
				 "expected check, show or schema; see `bulkhead config --help`");

	auto_json json_t *result = NULL;
	if (schema)
		result = request.kind == 'r' ? repository_schema() : settings_schema();
	else if (load(&result, &request, err) < 0)
		return -1;
	auto_free char *text = check ? xformat("%s is valid.", request.file)
				     : json_dumps(result, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	puts(text);
	return 0;
}

const struct command command_config = {"config", "check or show a settings file", usage, run};
