#include "server/review/consolidate/source.h"

#include <string.h>

#include "base/secret/mask.h"
#include "base/text.h"

#define HELD_MAX_BYTES (32 * MIB)
#define QUOTE_MAX_LINES 6
#define QUOTE_LINE_BYTES 200
#define MASK_MAX_LINES 1000
#define MASK "********"
#define SECRET_ENDS " \t\"'`,;@"

struct text {
	char *content;
	char *masked;         /* of the same length; NULL until it is quoted */
	VEC(uint32_t) starts; /* of each line, and of the end */
};

struct line_key {
	uint8_t id[OBJECT_ID_BYTES];
	uint32_t line;
};

static const struct tree_file *commit_file(struct sources *sources, const char *id,
					   const char *path)
{
	size_t count = 0;
	const struct commit *commits = changeset_commits(sources->set, &count);
	for (size_t i = sources->commit_files.entries.len ? count : 0; i < count; i++) {
		for (size_t j = 0; j < commits[i].file_count; j++) {
			const struct tree_file *file = &commits[i].files[j].file;
			auto_free char *key = xformat("%s:%s", commits[i].id, file->path);
			map_put(&sources->commit_files, key, (void *)file);
		}
	}
	auto_free char *key = xformat("%s:%s", id, path);
	return map_get(&sources->commit_files, key);
}

const struct tree_file *sources_file(struct sources *sources, const struct finding *finding,
				     const char *path)
{
	if (finding->side == SIDE_COMMIT)
		return commit_file(sources, finding->commit, path);
	auto_error struct error unreadable = {0};
	const struct tree_file *file = NULL;
	enum tree tree = finding->side == SIDE_BASE ? TREE_BASE : TREE_HEAD;
	return changeset_find(sources->set, tree, path, &file, &unreadable) < 0 ? NULL : file;
}

static void drop_texts(struct sources *sources)
{
	map_each (entry, &sources->texts) {
		struct text *text = entry->value;
		free(text->content);
		free(text->masked);
		vec_release(&text->starts);
		free(text);
	}
	map_release(&sources->texts);
	sources->held_bytes = 0;
}

static struct text *load_text(struct sources *sources, const struct tree_file *file)
{
	const struct map_entry *known = map_find(&sources->texts, file->id, sizeof(file->id));
	if (known)
		return known->value;
	if (sources->held_bytes > HELD_MAX_BYTES)
		drop_texts(sources);

	struct text *text = xcalloc(1, sizeof(*text));
	map_insert(&sources->texts, file->id, sizeof(file->id))->value = text;
	auto_error struct error unreadable = {0};
	if (changeset_read(sources->set, file, &text->content, &unreadable) < 0)
		return text;
	for (uint32_t at = 0; at < file->size; at++)
		if (at == 0 || text->content[at - 1] == '\n')
			vec_push(&text->starts, at);
	vec_push(&text->starts, file->size);
	sources->held_bytes += file->size + text->starts.capacity * sizeof(uint32_t);
	return text;
}

struct source_line sources_line(struct sources *sources, const struct tree_file *file,
				uint32_t line)
{
	const struct text *text = file_is_text(file) ? load_text(sources, file) : NULL;
	if (!text || !line || line >= text->starts.len)
		return (struct source_line){0};
	const uint32_t *start = &text->starts.items[line - 1];
	struct source_line found = {text->content + start[0], start[1] - start[0]};
	while (found.len && strchr("\r\n", found.text[found.len - 1]))
		found.len--;
	return found;
}

static struct source_line masked_line(struct sources *sources, const struct tree_file *file,
				      uint32_t number)
{
	struct source_line line = sources_line(sources, file, number);
	if (!line.text)
		return line;
	struct text *text = load_text(sources, file);
	if (!text->masked) {
		auto_free char *whole = xmemdup(text->content, file->size);
		for (char *at = whole; (at += strlen(at)) < whole + file->size;)
			*at = ' ';
		text->masked = mask_secrets_with(&sources->secret_words, whole);
		sources->held_bytes += file->size;
	}
	return (struct source_line){text->masked + (line.text - text->content), line.len};
}

static struct line_key key_of(const struct tree_file *file, uint32_t line)
{
	struct line_key key = {.line = line};
	memcpy(key.id, file->id, sizeof(key.id));
	return key;
}

/* The secret itself, which ends where its word or its string does. */
static void remember_secret(struct sources *sources, struct source_line line, uint32_t from)
{
	if (from >= line.len)
		return;
	auto_free char *rest = xmemdup(line.text + from, line.len - from);
	char *word = rest + strspn(rest, SECRET_ENDS);
	word[strcspn(word, SECRET_ENDS)] = '\0';
	if (strlen(word) >= strlen(MASK))
		map_insert(&sources->secret_words, word, strlen(word));
}

void sources_mask(struct sources *sources, const struct tree_file *file,
		  const struct finding *finding)
{
	uint32_t last = MIN_OF(finding->end_line, finding->line + MASK_MAX_LINES);
	for (uint32_t line = finding->line; line <= last; line++) {
		struct line_key key = key_of(file, line);
		struct map_entry *entry = map_insert(&sources->secrets, &key, sizeof(key));
		uint32_t from = line == finding->line ? finding->mask_from : 0;
		uintptr_t shown = (uintptr_t)from + 1;
		remember_secret(sources, sources_line(sources, file, line), from);
		if (!entry->value || shown < (uintptr_t)entry->value)
			entry->value = (void *)shown;
	}
}

/* SIZE_MAX for a line without a secret. */
static size_t showable_bytes(const struct sources *sources, const struct tree_file *file,
			     uint32_t line)
{
	struct line_key key = key_of(file, line);
	const struct map_entry *entry = map_find(&sources->secrets, &key, sizeof(key));
	return entry ? (uintptr_t)entry->value - 1 : SIZE_MAX;
}

bool sources_has_secret(struct sources *sources, const struct tree_file *file, uint32_t first,
			uint32_t last)
{
	for (uint32_t line = first; line <= MIN_OF(last, first + MASK_MAX_LINES); line++) {
		struct source_line masked = masked_line(sources, file, line);
		if (showable_bytes(sources, file, line) != SIZE_MAX ||
		    (masked.text &&
		     memcmp(masked.text, sources_line(sources, file, line).text, masked.len) != 0))
			return true;
	}
	return false;
}

char *sources_quote(struct sources *sources, const struct tree_file *file, uint32_t first,
		    uint32_t last)
{
	auto_buf struct buf quote =
		BUF_INIT(QUOTE_MAX_LINES * (QUOTE_LINE_BYTES + sizeof(MASK) + 1));
	for (uint32_t number = first; number <= last && number - first < QUOTE_MAX_LINES;
	     number++) {
		struct source_line line = masked_line(sources, file, number);
		if (!line.text)
			break;
		size_t showable = showable_bytes(sources, file, number);
		size_t shown = utf8_prefix(line.text, line.len, MIN_OF(showable, QUOTE_LINE_BYTES));
		buf_add_text(&quote, number == first ? "" : "\n");
		buf_add(&quote, line.text, shown);
		if (shown < line.len)
			buf_add_text(&quote, showable <= QUOTE_LINE_BYTES ? MASK : "\u2026");
	}
	return quote.data ? utf8_clean(quote.data, quote.len) : NULL;
}

void sources_hide_secrets(struct sources *sources, char **text)
{
	auto_free char *written = *text;
	*text = written ? mask_secrets_with(&sources->secret_words, written) : NULL;
}

void sources_release(struct sources *sources)
{
	drop_texts(sources);
	map_release(&sources->secrets);
	map_release(&sources->secret_words);
	map_release(&sources->commit_files);
}
