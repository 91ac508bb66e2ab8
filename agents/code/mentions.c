#include "agents/code/mentions.h"

#include "agents/code/traits.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/job/search.h"
#include "base/pack/search.h"

#define FILTER_BITS 16
#define MAX_SAMPLES 24
#define MAX_SAMPLE_BYTES (32 * KIB)
/* A larger file that is not source is data, and no template or setting. */
#define MAX_DATA_BYTES (256 * KIB)

struct pass {
	struct mentions *mentions;
	uint8_t filter[1 << FILTER_BITS];
};

static inline size_t filter_slot(const char *word, size_t len)
{
	uint32_t key = (uint32_t)len << 24 | (uint32_t)(unsigned char)word[0] << 16 |
		       (uint32_t)(unsigned char)word[len / 2] << 8 | (unsigned char)word[len - 1];
	return (key * UINT32_C(2654435761)) >> (32 - FILTER_BITS);
}

static size_t longest_word(const char *name, const char **word)
{
	size_t best = 0;
	*word = name;
	for (const char *at = name; *at;) {
		size_t len = 0;
		while (is_word_byte(at[len]))
			len++;
		if (len > best) {
			best = len;
			*word = at;
		}
		at += len ? len : 1;
	}
	return best;
}

void mentions_want(struct mentions *mentions, const char *name)
{
	const char *word = NULL;
	size_t len = longest_word(name, &word);
	struct map_entry *entry = len ? map_insert(&mentions->words, word, len) : NULL;
	if (entry && !entry->value)
		entry->value = xcalloc(1, sizeof(sources));
}

static bool is_searched(struct source *source, void *context)
{
	if (source_size(source) > MAX_DATA_BYTES && !source_language(source))
		return false;
	return !(source_path_traits(source) &
		 (TRAIT_LOCKFILE | TRAIT_MINIFIED | TRAIT_BUILD_OUTPUT));
}

bool name_is_common(struct index *index, const char *name, size_t most)
{
	const char *start = NULL;
	size_t len = longest_word(name, &start), found = 0;
	auto_free char *word = xmemdup(start, len);
	auto_vec tree_files samples = {0};
	if (index->failure.kind != ERR_NONE ||
	    changeset_sample(index->job->set, word, MAX_SAMPLE_BYTES, MAX_SAMPLES, &samples,
			     &index->failure) < 0)
		return false;
	for (size_t i = 0; found <= most && found + samples.len - i > most; i++) {
		struct source *file = view_find(&index->head, samples.items[i]->path);
		found += file && is_searched(file, NULL) &&
			 find_word(source_text(file), source_size(file), word);
	}
	return found > most;
}

static void search(struct source *source, const char *text, void *context)
{
	struct pass *pass = context;
	for (const char *at = text; *at;) {
		if (!is_word_byte(*at)) {
			at++;
			continue;
		}
		const char *word = at;
		while (is_word_byte(*++at))
			continue;
		size_t len = (size_t)(at - word);
		struct map_entry *entry = pass->filter[filter_slot(word, len)]
						  ? map_find(&pass->mentions->words, word, len)
						  : NULL;
		sources *files = entry ? entry->value : NULL;
		if (files && (!files->len || files->items[files->len - 1] != source))
			vec_push(files, source);
	}
}

void mentions_scan(struct mentions *mentions, struct index *index)
{
	if (!mentions->words.entries.len)
		return;
	auto_free struct pass *pass = xcalloc(1, sizeof(*pass));
	pass->mentions = mentions;
	map_each (entry, &mentions->words)
		pass->filter[filter_slot(entry->key, entry->key_len)] = 1;
	view_search(&index->head, &mentions->words, is_searched, search, pass);
	/* The order of storage depends on what was cached, and a report must not. */
	map_each (entry, &mentions->words)
		sources_sort_unique(entry->value);
}

const sources *mentions_of(const struct mentions *mentions, const char *name)
{
	static const sources none;
	const char *word = NULL;
	size_t len = longest_word(name, &word);
	const struct map_entry *entry = map_find(&mentions->words, word, len);
	return entry ? entry->value : &none;
}

void mentions_release(struct mentions *mentions)
{
	map_each (entry, &mentions->words) {
		vec_release(entry->value);
		free(entry->value);
	}
	map_release(&mentions->words);
}

const char *source_import_word(struct source *source)
{
	const char *stem = source_stem(source);
	bool by_folder = (source_language(source) &&
			  ecosystem_of(source_language(source)->family)->packages_are_folders) ||
			 text_equal(stem, source_layout(source)->index_stem);
	return by_folder && *source_folder(source) ? path_name(source_folder(source)) : stem;
}

static bool is_name_byte(char byte)
{
	return is_word_byte(byte) || byte == '$';
}

bool text_has_word(const char *text, const char *words)
{
	const char *word = NULL, *end = text + strlen(text);
	for (size_t len; (len = words_next(&words, &word));)
		for (const char *at = text; (at = memmem(at, (size_t)(end - at), word, len)); at++)
			if ((at == text || !is_name_byte(at[-1])) && !is_name_byte(at[len]))
				return true;
	return false;
}

size_t text_next_word(const char **cursor, const char **word)
{
	const char *at = *cursor;
	while (*at && !is_name_byte(*at))
		at++;
	*word = at + (*at == '$' && at[1] != '_' && is_name_byte(at[1]));
	while (is_name_byte(*at))
		at++;
	*cursor = at;
	return (size_t)(at - *word);
}

bool text_has_word_of(const char *text, const struct map *words)
{
	const char *word = NULL;
	for (size_t len; (len = text_next_word(&text, &word));)
		if (map_find(words, word, len))
			return true;
	return false;
}
