#include "agents/behavior/plan.h"

#include "agents/behavior/comparison.h"
#include "agents/job/words.h"
#include "base/text.h"

void plan_explain(struct job *job, const json_t *project)
{
	auto_buf struct buf reasons = BUF_INIT(KIB);
	json_each (reason, json_at(project, "reasons"))
		buf_printf(&reasons, "%s%s", reason_index ? ", " : ", with ",
			   json_string_value(reason));
	auto_free char *title = script_title(json_text(project, "test"));
	project_note(job, project, "Chose `%s`%s.", title, buf_text(&reasons));
}

/* One image holds one version of a package, so the first project's counts. */
static void add_packages(json_t *list, const char *words)
{
	const char *word;
	for (size_t len; (len = words_next(&words, &word));) {
		size_t name_len = MIN_OF(len, strcspn(word, "="));
		bool is_new = true;
		json_each (known, list) {
			const char *other = json_string_value(known);
			is_new &= strcspn(other, "=") != name_len ||
				  memcmp(other, word, name_len) != 0;
		}
		if (is_new)
			json_array_append_new(list, json_stringn(word, len));
	}
}

int plan_toolchain(struct job *job, const json_t *projects, struct error *err)
{
	static const char *const lists[] = {"conda", "debian", "system"};
	auto_json json_t *wish =
		json_pack("{ss s[] s[] s[]}", "type", "toolchain", lists[0], lists[1], lists[2]);
	const char *image = NULL;
	bool is_mixed = false;
	json_each (project, projects) {
		if (!json_text(project, "test"))
			continue;
		if (!json_text(project, "image"))
			return error_set(
				err, ERR_INPUT,
				"no toolchain fits ./%s; set behavior.image in .bulkhead.yml",
				json_text(project, "path"));
		is_mixed |= image && !text_equal(image, json_text(project, "image"));
		image = json_text(project, "image");
		for (size_t i = 0; i < COUNT_OF(lists); i++)
			add_packages(json_at(wish, lists[i]), json_text(project, lists[i]));
	}
	if (!is_mixed)
		json_set_text(wish, "image", image);
	if (image)
		job->sink(wish, job->sink_context);
	return 0;
}
