#include "server/review/run/advisories.h"

#include <string.h>

#include "base/pack/changeset.h"
#include "base/seal.h"
#include "base/text.h"
#include "base/wire/advisory.h"
#include "schema/catalogue.h"
#include "server/review/run/osv_index.h"

#define MAX_CHOSEN_BYTES (12 * MIB) /* a job may have 16 */
#define MAX_WORDS 1000000

/* The words of the changed dependency files. */
struct selection {
	struct map words[ADVISORY_ECOSYSTEM_COUNT];
	bool is_needed;
};

static void selection_release(struct selection *selection)
{
	for (size_t i = 0; i < ADVISORY_ECOSYSTEM_COUNT; i++)
		map_release(&selection->words[i]);
}

static bool names_dependencies(void *context, const struct tree_file *file)
{
	return advisory_ecosystem_of(file->path);
}

/* The whole file, since a version may stand anywhere from its package's name. */
static int collect_words(void *context, const struct tree_file *file, const char *text,
			 struct error *err)
{
	struct selection *selection = context;
	const struct advisory_ecosystem *ecosystem = advisory_ecosystem_of(file->path);
	struct map *words = &selection->words[ecosystem - advisory_ecosystems];
	advisory_words_add(words, ecosystem, text);
	selection->is_needed = true;
	if (words->entries.len > MAX_WORDS)
		return error_set(err, ERR_LIMIT, "the dependency files have too many words");
	return 0;
}

static int choose(json_t *chosen, FILE *index, const struct selection *selection, struct error *err)
{
	auto_free char *line = NULL;
	size_t capacity = 0, bytes = 0;
	for (ssize_t len = 0;
	     (len = getline(&line, &capacity, index)) > 0 && !text_starts_with(line, SEAL_START);) {
		char *rest = line;
		const struct advisory_ecosystem *ecosystem =
			advisory_ecosystem_named(strsep(&rest, "\t"));
		const char *package = strsep(&rest, "\t");
		if (!ecosystem || !rest)
			return error_set(err, ERR_NOT_FOUND, "their index in the cache is damaged");
		if (!advisory_words_name(&selection->words[ecosystem - advisory_ecosystems],
					 ecosystem, package))
			continue;
		bytes += (size_t)len;
		if (bytes > MAX_CHOSEN_BYTES)
			return error_set(err, ERR_LIMIT,
					 "more than %zu MiB of them concern this change",
					 MAX_CHOSEN_BYTES / MIB);
		if (json_array_append_new(chosen, json_loads(rest, 0, NULL)) < 0)
			return error_set(err, ERR_NOT_FOUND, "their index in the cache is damaged");
	}
	return ferror(index) ? error_errno(err, "reading their index") : 0;
}

static int choose_for_change(json_t *chosen, const struct settings *settings, struct changeset *set,
			     struct error *err)
{
	__attribute__((cleanup(selection_release))) struct selection selection = {0};
	if (changeset_scan_changes(
		    set, &(struct tree_scan){names_dependencies, collect_words, &selection}, err) <
	    0)
		return -1;
	if (!selection.is_needed)
		return 0;
	CLEANUP(fclose) FILE *index = NULL;
	if (osv_index_open(&index, settings->advisories, settings->cache_dir, err) < 0)
		return -1;
	return choose(chosen, index, &selection, err);
}

int advisories_add_to_job(json_t *job, const struct settings *settings, int pack_fd, int delta_fd,
			  struct error *err)
{
	const char *export_path = settings->advisories;
	if (!export_path || !catalogue_agent(json_text(job, "agent"))->takes_advisories)
		return 0;
	auto_changeset struct changeset *set = NULL;
	if (changeset_open(&set, pack_fd, delta_fd, err) < 0)
		return -1;
	auto_json json_t *chosen = json_array();
	auto_error struct error failure = {0};
	if (choose_for_change(chosen, settings, set, &failure) < 0)
		json_set_text(job, "advisories_error", failure.message);
	else
		json_object_set(job, "advisories", chosen);
	return 0;
}
