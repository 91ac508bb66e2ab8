#include "agents/code/absence.h"

#include "agents/code/role.h"
#include "base/text.h"

#define MAX_FILES_LEXED 40

struct search {
	struct view *view;
	enum family family;
	const char *stems;
	sources candidates;
};

static bool wants_file(void *context, const struct tree_file *file)
{
	const struct search *search = context;
	struct source *source = view_find(search->view, file->path);
	return source_is_own_code(source, search->family) && !source_is_in_test_suite(source);
}

/* With `by_start`, only a stem's first word is sought, which spaces may follow in the text. */
static bool holds_stem(const char *text, const char *stems, bool by_start)
{
	const char *word = NULL;
	for (size_t len; (len = words_next(&stems, &word));)
		if (strcasestr(text, name_of_bytes(word, by_start ? strcspn(word, " :=") : len)))
			return true;
	return false;
}

static int note_candidate(void *context, const struct tree_file *file, const char *text,
			  struct error *err)
{
	struct search *search = context;
	if (holds_stem(text, search->stems, true))
		vec_push(&search->candidates, view_find(search->view, file->path));
	return search->candidates.len > MAX_FILES_LEXED;
}

static bool code_holds_stem(struct source *source, const char *stems)
{
	const struct tokens *tokens = source_tokens(source);
	auto_buf struct buf code = BUF_INIT(source->file->size + 1);
	for (const struct token *token = tokens->first; token < tokens->end; token++)
		if (token->kind != TOKEN_COMMENT &&
		    (token->kind != TOKEN_STRING || !memchr(token->text, ' ', token->len)))
			buf_add(&code, token->text, token->len);
	return code.overflowed || holds_stem(buf_text(&code), stems, false);
}

bool project_may_name(struct view *view, enum family family, const char *stems)
{
	struct search search = {view, family, stems, {0}};
	auto_free char *key = xformat("absence:%d:%s", search.family, stems);
	bool *known = map_get(&view->memo, key);
	if (known)
		return *known;
	known = arena_alloc(&view->index->arena, sizeof(*known));
	map_put(&view->memo, key, known);
	struct tree_scan scan = {wants_file, note_candidate, &search};
	*known = changeset_scan(view->index->job->set, view->tree, &scan, &(struct error){0}) < 0 ||
		 search.candidates.len > MAX_FILES_LEXED;
	vec_each (source, &search.candidates)
		*known = *known || code_holds_stem(*source, stems);
	vec_release(&search.candidates);
	return *known;
}
