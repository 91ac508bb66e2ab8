#include "agents/behavior/coverage.h"

#include "agents/code/role.h"
#include "base/text.h"
#include "base/wire/command_link.h"

static void add_variables(struct buf *script, const json_t *project, const struct logic *logic)
{
	auto_buf struct buf paths = BUF_INIT(SCRIPT_MAX_DATA_BYTES / 2);
	vec_each (statement, &logic->statements)
		if (statement == logic->statements.items ||
		    statement[-1].change != statement->change)
			buf_printf(&paths, "%s%s", paths.len ? "\n" : "",
				   statement->change->path + strlen(json_text(project, "path")));
	buf_add_text(script, "export COVERAGE_DIR=~/.cache/bulkhead-coverage CHANGED=");
	command_add_word(script, buf_text(&paths));
}

char *coverage_start(const json_t *project, const struct logic *logic)
{
	if (!logic->statements.len || !json_text(project, "measure"))
		return NULL;
	auto_buf struct buf script = BUF_INIT(2 * SCRIPT_MAX_DATA_BYTES);
	add_variables(&script, project, logic);
	buf_printf(&script, "\nrm -rf \"$COVERAGE_DIR\"; mkdir -p \"$COVERAGE_DIR\"\n%s",
		   json_text(project, "measure"));
	return buf_detach(&script);
}

json_t *coverage_parse(const char *text, size_t len)
{
	auto_free char *copy = utf8_clean(text, len);
	json_t *files = json_object(), *lines = NULL;
	for (char *rest = copy, *record; (record = strsep(&rest, "\r\n"));) {
		char *value = strchr(record, ':') ? strchr(record, ':') + 1 : record;
		if (text_starts_with(record, "SF:")) {
			if (!json_object_get(files, value))
				json_object_set_new(files, value, json_object());
			lines = json_object_get(files, value);
		} else if (lines && text_starts_with(record, "DA:") && strchr(value, ',')) {
			const char *line = strsep(&value, ",");
			json_set_int(lines, line,
				     MAX_OF(strtoll(value, NULL, 10),
					    json_integer_value(json_object_get(lines, line))));
		}
	}
	return files;
}

/* A report's paths may start with a module's name or the work tree's, so the shortest that ends in
 * the file's is its own, unless that belongs to another file of the project. */
static const json_t *find_file(const struct comparison *sides, json_t *files, const char *path)
{
	const char *own = path + strlen(sides->prefix), *best = NULL, *name;
	json_t *lines;
	json_object_foreach (files, name, lines)
		if (path_has_suffix(name, own) && (!best || strlen(name) < strlen(best)) &&
		    (text_equal(name, own) ||
		     !view_findf(&sides->index->head, "%s%s", sides->prefix, name)))
			best = name;
	return best ? json_object_get(files, best) : NULL;
}

/* Else the tests run something that was built, and a source's absence says nothing. */
static bool shows_source(const struct comparison *sides, json_t *files)
{
	const char *name;
	json_t *lines;
	json_object_foreach (files, name, lines) {
		struct source *source =
			view_findf(&sides->index->head, "%s%s", sides->prefix, name);
		if (source && source_role(source) == FILE_ROLE_PRODUCTION)
			return true;
	}
	return false;
}

int coverage_collect(const struct comparison *sides, struct error *err)
{
	auto_buf struct buf variables = BUF_INIT(2 * SCRIPT_MAX_DATA_BYTES),
			    report = BUF_INIT(4 * SCRIPT_MAX_LOG_BYTES);
	auto_json json_t *result = NULL;
	add_variables(&variables, sides->project, sides->logic);
	const struct script script = {json_text(sides->project, "coverage"), "head",
				      .before = variables.data};
	if (script_run(&result, &report, sides->job, sides->project, &script, err) < 0)
		return -1;
	/* So long a report may have lost its start. */
	if (json_int(result, "status") || report.len >= report.limit / 2)
		return 0;
	auto_json json_t *files = coverage_parse(buf_text(&report), report.len);
	bool absent_is_unrun =
		json_text(sides->project, "covers_only_loaded") && shows_source(sides, files);
	const json_t *lines = NULL;
	vec_each (statement, &sides->logic->statements) {
		if (statement == sides->logic->statements.items ||
		    statement[-1].change != statement->change)
			lines = find_file(sides, files, statement->change->path);
		auto_free char *line = xformat("%u", statement->line);
		if (json_object_get(lines, line) || (!lines && absent_is_unrun))
			statement->hits = json_integer_value(json_object_get(lines, line));
	}
	return 0;
}
