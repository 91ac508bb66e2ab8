#include "server/review/run/advisories.h"

#include <ctype.h>

#include "base/map.h"
#include "base/pack/changeset.h"
#include "base/text.h"
#include "schema/catalogue.h"
#include "server/review/run/osv_index.h"

#define MAX_CHOSEN_BYTES (12 * MIB) /* a job may have 16 */
#define MAX_WORDS 1000000
#define MAX_WORD_BYTES 256
/* A name stands above its version; in Pipfile.lock, above its hashes too. */
#define LINES_ABOVE 4
#define WORD_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

struct selection {
	struct changeset *set;
	struct map words;
};

static bool names_dependencies(void *context, const struct tree_file *file)
{
	static const char *const patterns[] = {
		"*.lock",     "*-lock.json",    "*-lock.yaml",
		"*.lockfile", "*requirements*", "constraints*.txt",
		"go.mod",     "package.json",   "npm-shrinkwrap.json",
		"pom.xml"};
	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		if (path_matches(patterns[i], file->path))
			return true;
	return false;
}

/* Takes the next word of the line, in a form that ignores case and the choice of separator. */
static bool take_word(struct buf *word, const char **cursor)
{
	const char *at = *cursor + strcspn(*cursor, WORD_BYTES "\n\t");
	size_t len = strspn(at, WORD_BYTES);
	buf_truncate(word, 0);
	for (size_t i = 0; i < len; i++)
		buf_add_char(word, isalnum((unsigned char)at[i])
					   ? (char)tolower((unsigned char)at[i])
					   : '-');
	*cursor = at + len;
	return len > 0;
}

static int collect_words(void *context, const struct tree_file *file, const char *text,
			 struct error *err)
{
	struct selection *selection = context;
	const struct change *change = changeset_change(selection->set, file->path);
	bool whole = text_equal(path_name(file->path), "Pipfile.lock");
	auto_buf struct buf word = BUF_INIT(MAX_WORD_BYTES);
	for (uint32_t line = 1; *text; line += *text++ == '\n') {
		if (!whole && !change_adds(change, line, line + LINES_ABOVE))
			text += strcspn(text, "\n");
		while (take_word(&word, &text))
			map_insert(&selection->words, buf_text(&word), word.len);
		if (selection->words.entries.len > MAX_WORDS)
			return error_set(err, ERR_LIMIT,
					 "the dependency files have too many words");
		if (!*text)
			break;
	}
	return 0;
}

static int choose(json_t *chosen, FILE *index, const struct map *words, struct error *err)
{
	auto_free char *line = NULL;
	auto_buf struct buf word = BUF_INIT(MAX_WORD_BYTES);
	size_t capacity = 0, bytes = 0;
	for (ssize_t len = 0; (len = getline(&line, &capacity, index)) > 0;) {
		const char *at = line;
		bool is_named = true;
		while (is_named && take_word(&word, &at))
			is_named = map_find(words, buf_text(&word), word.len);
		if (!is_named)
			continue;
		bytes += (size_t)len;
		if (bytes > MAX_CHOSEN_BYTES)
			return error_set(err, ERR_LIMIT,
					 "more than %zu MiB of them concern this change",
					 MAX_CHOSEN_BYTES / MIB);
		if (json_array_append_new(chosen, json_loads(at, 0, NULL)) < 0)
			return error_set(err, ERR_INPUT, "their index in the cache is damaged");
	}
	return ferror(index) ? error_errno(err, "reading their index") : 0;
}

int advisories_add_to_job(json_t *job, const json_t *settings, int pack_fd, int delta_fd,
			  struct error *err)
{
	const char *export_path = json_text(settings, "advisories");
	if (!export_path || !catalogue_agent(json_text(job, "agent"))->takes_advisories)
		return 0;
	auto_changeset struct changeset *set = NULL;
	if (changeset_open(&set, pack_fd, delta_fd, err) < 0)
		return -1;
	struct selection selection = {.set = set};
	int result = changeset_scan_changes(
		set, &(struct tree_scan){names_dependencies, collect_words, &selection}, err);
	auto_map struct map words = selection.words;
	if (result == 0 && words.entries.len == 0)
		return 0;
	CLEANUP(fclose) FILE *index = NULL;
	auto_json json_t *chosen = json_array();
	if (result < 0 ||
	    osv_index_open(&index, export_path, json_text(settings, "cache_dir"), err) < 0 ||
	    choose(chosen, index, &words, err) < 0)
		return error_wrap(err, "choosing advisories");
	json_object_set(job, "advisories", chosen);
	return 0;
}
