#include "agents/security/dataflow/examples.h"

#include "agents/job/words.h"
#include "agents/lang/template/embedded.h"
#include "agents/security/dataflow/dataflow.h"
#include "base/text.h"

#define MARK "finding: "

typedef VEC(struct sample_file) samples;

static void collect(const json_t *record, void *context)
{
	if (text_equal(json_text(record, "type"), "finding"))
		json_array_append_new(context, json_deep_copy(record));
}

static bool take_finding(json_t *findings, const char *path, uint32_t line, const char *name,
			 size_t len)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);
		if (json_int(finding, "line") == line &&
		    text_equal(json_text(finding, "path"), path) &&
		    words_contain_n(json_text(finding, "rule") + strlen("security/"), name, len))
			return json_array_remove(findings, i) == 0;
	}
	return false;
}

static void take_marked(json_t *findings, const struct sample_file *sample, const char *where,
			struct buf *problems)
{
	uint32_t line = 1;
	for (const char *at = sample->head; *at; at++) {
		line += *at == '\n';
		if (!text_starts_with(at, MARK))
			continue;
		const char *name = at + strlen(MARK);
		size_t len = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
		if (!take_finding(findings, sample->path, line, name, len))
			buf_printf(problems, "%s: line %u of %s should have a finding of %.*s\n",
				   where, line, sample->path, (int)len, name);
	}
}

static int check_samples(struct rulebook *book, const samples *files, const char *where,
			 struct buf *problems, struct error *err)
{
	auto_changeset struct changeset *set = NULL;
	auto_json json_t *findings = json_array(), *request = json_object();
	if (changeset_from_samples(&set, files->items, files->len, err) < 0)
		return -1;
	auto_job struct job job = job_start(request, set, collect, findings);
	if (dataflow_review_with(&job, book, err) < 0)
		return -1;
	if (job.skipped.entries.len)
		buf_printf(problems, "%s: %s could not be read in full\n", where,
			   job.skipped.entries.items[0].key);
	vec_each (file, files)
		take_marked(findings, file, where, problems);
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);
		buf_printf(problems, "%s: line %d of %s should have no finding, but has %s: %s\n",
			   where, (int)json_int(finding, "line"), json_text(finding, "path"),
			   json_text(finding, "rule"), json_text(finding, "message"));
	}
	return 0;
}

static char *default_path(const struct rule_file *file)
{
	const struct yaml_value *names = yaml_get(file->parsed, "languages");
	const struct language *language = yaml_item_count(names) && yaml_item(names, 0)->text
						  ? language_named(yaml_item(names, 0)->text)
						  : NULL;
	const char *extension =
		language ? language->extensions + (language->extensions[0] == '.') : NULL;
	return extension ? xformat("example.%.*s", (int)strcspn(extension, " "), extension) : NULL;
}

int example_check(struct rulebook *book, const struct rule_file *file,
		  const struct yaml_value *example, struct buf *problems, struct error *err)
{
	auto_free char *fallback = default_path(file);
	const char *path = yaml_text(example, "path") ? yaml_text(example, "path") : fallback;
	const char *failing = yaml_text(example, "failing");
	const struct yaml_value *others = yaml_get(example, "files");
	if (!path || !(language_of_path(path) || template_language(path)) ||
	    (!failing && !yaml_text(example, "passing")))
		return error_set(err, ERR_INPUT,
				 "%s:%u: an example needs `failing` or `passing` code, and a "
				 "source file's `path` unless the file has `languages`",
				 file->path, example->line);
	if (failing && !others && !strstr(failing, MARK))
		return error_set(err, ERR_INPUT,
				 "%s:%u: failing code needs a `" MARK "NAME` comment", file->path,
				 example->line);

	for (int fails = 1; fails >= 0; fails--) {
		const struct yaml_value *code = yaml_get(example, fails ? "failing" : "passing");
		if (!code || !code->text)
			continue;
		auto_vec samples files = {0};
		vec_push(&files, (struct sample_file){.path = path, .head = code->text});
		for (size_t i = 0; others && others->kind == YAML_KIND_MAP && i < others->count;
		     i++)
			if (others->items[i].text && !text_equal(others->items[i].key, path))
				vec_push(&files,
					 (struct sample_file){.path = others->items[i].key,
							      .head = others->items[i].text});
		auto_free char *where = xformat("%s:%u", file->path, code->line);
		if (check_samples(book, &files, where, problems, err) < 0)
			return -1;
	}
	return 0;
}
