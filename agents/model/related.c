#include "agents/ecosystem/imports.h"
#include "agents/model/related_search.h"

#define SURROUNDING_LINES 20
/* Of a longer function, so many on each side of a change. */
#define FUNCTION_LINES 300
#define MAX_FILES_PARSED_FOR_CALLERS 40

static bool any_within(const line_numbers *lines, uint32_t first, uint32_t last)
{
	size_t low = 0, high = lines->len;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (lines->items[middle] < first)
			low = middle + 1;
		else
			high = middle;
	}
	return low < lines->len && lines->items[low] <= last;
}

bool search_touches(const struct search *search, uint32_t first, uint32_t last)
{
	return any_within(search->changed, first, last);
}

static uint32_t first_line_of(const struct form *form)
{
	uint32_t first = form->line;
	form_each_item (decorator, form_decorators(form))
		first = decorator->line ? MIN_OF(first, decorator->line) : first;
	return first;
}

void add_definition(excerpts *found, const struct source *source, const struct form *form,
		    uint32_t most_lines, enum relation relation)
{
	if (form->line)
		excerpts_add(found, source->path, first_line_of(form),
			     MIN_OF(form->end_line, form->line + most_lines - 1), relation);
}

struct function_search {
	form_list *found;
	const line_numbers *lines;
};

static bool note_function(const struct form *form, void *context)
{
	struct function_search *search = context;
	if (form->kind != FORM_FUNCTION)
		return true;
	if (!any_within(search->lines, first_line_of(form), form->end_line))
		return false;
	vec_push(search->found, form);
	/* A function that wraps a whole module holds the ones that matter. */
	return form->end_line - form->line > FUNCTION_LINES;
}

void find_functions(form_list *out, struct source *source, const line_numbers *lines)
{
	const struct form *root = source_form(source);
	if (root)
		form_walk(root, note_function, &(struct function_search){out, lines});
}

const char *function_name(struct source *source, const struct form *function)
{
	const struct scopes *scopes = source_scopes(source);
	if (function->name || !scopes)
		return function->name;
	const struct form *holder = scopes_parent(scopes, function);
	return holder->kind == FORM_PAIR && form_key(holder)->kind == FORM_TEXT
		       ? form_key(holder)->name
		       : form_last_name(form_target(holder));
}

/* `reach` lines on each side of every change, within first..last. */
static void add_around_changes(const struct search *search, uint32_t first, uint32_t last,
			       uint32_t reach, enum relation relation)
{
	uint32_t covered = 0;
	vec_each (line, search->changed) {
		if (*line < first || *line > last || MIN_OF(*line + reach / 2, last) <= covered)
			continue;
		covered = MIN_OF(*line + reach, last);
		excerpts_add(search->found, search->source->path,
			     MAX_OF(*line - MIN_OF(*line, reach), first), covered, relation);
	}
}

static void add_function(struct search *search, const struct form *function)
{
	uint32_t first = first_line_of(function), last = function->end_line;
	add_definition(search->found, search->source, function, 1, RELATION_SURROUNDINGS);
	add_around_changes(search, first, last, SURROUNDING_LINES, RELATION_SURROUNDINGS);
	if (last - first <= 2 * FUNCTION_LINES)
		excerpts_add(search->found, search->source->path, first, last, RELATION_FUNCTION);
	else
		add_around_changes(search, first, last, FUNCTION_LINES / 2, RELATION_FUNCTION);

	const struct scopes *scopes = source_scopes(search->source);
	const struct region *class =
		scopes ? region_enclosing(scopes_around(scopes, function), REGION_CLASS) : NULL;
	if (class && !map_find(&search->looked_up, &class, sizeof(void *))) {
		map_insert(&search->looked_up, &class, sizeof(void *));
		add_definition(search->found, search->source, class->form, 1,
			       RELATION_SURROUNDINGS);
		add_members(search->found, search->source, class);
	}
}

/* An import may be missing, which only all of them together show. */
static void add_imports(const struct search *search)
{
	uint32_t first = 0, last = 0;
	vec_each (import, source_imports(search->source)) {
		if (import->flags & (IMPORT_INLINE | IMPORT_DEFERRED))
			continue;
		if (last && import->first_line > last + CHANGESET_CONTEXT_LINES + 1) {
			excerpts_add(search->found, search->source->path, first, last,
				     RELATION_IMPORTS);
			first = 0;
		}
		first = first ? first : import->first_line;
		last = MAX_OF(last, import->last_line);
	}
	if (first)
		excerpts_add(search->found, search->source->path, first, last, RELATION_IMPORTS);
}

static void search_release(struct search *search)
{
	vec_release(&search->functions);
	map_release(&search->looked_up);
	map_release(&search->unresolved);
	map_release(&search->fields);
}
#define auto_search __attribute__((cleanup(search_release)))

/* False for a file whose code cannot be read. */
static bool search_start(struct search *out, struct session *session, excerpts *found,
			 const char *path, const line_numbers *changed)
{
	struct index *index = session_index(session);
	*out = (struct search){.found = found,
			       .source = index ? view_find(&index->head, path) : NULL,
			       .changed = changed};
	if (!out->source || !source_language(out->source) || !source_form(out->source))
		return false;
	find_functions(&out->functions, out->source, changed);
	return true;
}

void related_scan(struct mentions *mentions, struct session *session, const parts *all)
{
	vec_each (part, all) {
		vec_each (piece, &part->pieces) {
			auto_search struct search search = {0};
			if (!search_start(&search, session, NULL, piece->change->path,
					  &piece->changed))
				continue;
			vec_each (function, &search.functions)
				if (function_name(search.source, *function))
					mentions_want(mentions,
						      function_name(search.source, *function));
			if (search.functions.len)
				mentions_want(mentions, source_import_word(search.source));
			index_trim(session->index);
		}
	}
	if (session->index)
		mentions_scan(mentions, session->index);
}

static void show_found(struct buf *out, excerpts *found, struct session *session,
		       const struct part *part, size_t room, const char *heading)
{
	auto_buf struct buf code = BUF_INIT(8 * MIB);
	excerpts_show(&code, found, session, part, room);
	if (code.len)
		buf_printf(out, "\n%s%s", heading, code.data);
	if (session->index)
		index_trim(session->index);
}

void related_show(struct buf *out, struct session *session, const struct mentions *mentions,
		  const struct part *part, size_t room)
{
	auto_vec excerpts found = {0};
	size_t parses_left = MAX_FILES_PARSED_FOR_CALLERS;
	vec_each (piece, &part->pieces) {
		auto_search struct search search = {0};
		if (!room ||
		    !search_start(&search, session, &found, piece->change->path, &piece->changed))
			continue;
		add_used(&search, source_form(search.source), true);
		vec_each (function, &search.functions) {
			add_function(&search, *function);
			add_used(&search, *function, false);
		}
		add_guards(&search);
		add_imports(&search);
		add_habits(&search);
		add_callers(&search, mentions, &parses_left);
	}
	show_found(out, &found, session, part, room, prompt("related.md"));
}

void related_show_for_line(struct buf *out, struct session *session, const char *path,
			   uint32_t line, size_t room)
{
	auto_vec excerpts found = {0};
	auto_search struct search search = {0};
	const line_numbers one = {&line, 1, 1};
	if (search_start(&search, session, &found, path, &one)) {
		add_used(&search, source_form(search.source), true);
		add_imports(&search);
	}
	show_found(out, &found, session, NULL, room, "What that line uses:\n");
}
