#include "agents/bloat/occurrences.h"

#include "agents/job/hash.h"

struct buckets {
	struct arena *arena;
	const struct occurrence **first;
	size_t count;
};

void **file_memo(struct source *file, const char *topic, const char *key)
{
	auto_free char *name = xformat("%s:%s\n%s", topic, file->path, key);
	return &map_insert(&file->view->memo, name, strlen(name))->value;
}

static const struct occurrence **bucket_of(const struct buckets *buckets, const char *word,
					   size_t len)
{
	return &buckets->first[hash_add(HASH_START, word, len) % buckets->count];
}

static void add_words(struct buckets *buckets, const struct token *token)
{
	for (const char *at = token->text, *end = at + token->len; at < end; at++) {
		const char *word = at;
		while (at < end && is_word_byte(*at))
			at++;
		const struct occurrence **bucket = bucket_of(buckets, word, (size_t)(at - word));
		if (at == word || (*bucket && (*bucket)->token == token))
			continue;
		struct occurrence *added = arena_alloc(buckets->arena, sizeof(*added));
		*added = (struct occurrence){token, *bucket};
		*bucket = added;
	}
}

static struct buckets *fill(struct source *file)
{
	const struct tokens *tokens = source_tokens(file);
	struct arena *arena = &file->view->index->arena;
	struct buckets *buckets = arena_alloc(arena, sizeof(*buckets));
	size_t count = (size_t)(tokens->end - tokens->first) / 2 + 1;
	*buckets = (struct buckets){arena, arena_alloc(arena, count * sizeof(void *)), count};
	tokens_each (token, tokens)
		if (token_is_word(token) || token->kind == TOKEN_STRING)
			add_words(buckets, token);
	/* Types that only documentation comments use, and JSX that the lexer took for a comment. */
	vec_each (comment, &tokens->comments)
		if (source_conventions(file)->has_jsx && memchr(comment->text, '{', comment->len))
			add_words(buckets, comment);
	return buckets;
}

const struct occurrence *occurrences_of(struct source *file, const char *word)
{
	struct buckets *buckets = *file_memo(file, "occurrences", "");
	if (!buckets) {
		buckets = fill(file);
		*file_memo(file, "occurrences", "") = buckets;
	}
	size_t len = 0;
	while (is_word_byte(word[len]))
		len++;
	return *bucket_of(buckets, word, len);
}
