#include "agents/security/dataflow/escapers.h"

#include "agents/code/definers.h"
#include "agents/code/templates.h"
#include "agents/security/lost/escapes.h"
#include "agents/web/vocabulary.h"

#define MAX_DEFINERS 6
#define MAX_DEPTH 3
#define MAX_LINES 30
#define MAX_FILE_BYTES (256 * KIB)

struct search {
	struct view *view;
	enum family family;
	const char *name;
	unsigned depth;
	bool found;
};

static bool escapes(struct search search);

static bool note_call(const struct form *form, void *context)
{
	struct search *search = context, inner = *search;
	inner.name = form->kind == FORM_CALL && form->count > 1 ? final_name(form) : NULL;
	inner.depth++;
	if (inner.name && !search->found)
		search->found =
			names_escaper(inner.name, final_name(form_object(form_callee(form)))) ||
			(form_callee(form)->kind == FORM_NAME && inner.depth < MAX_DEPTH &&
			 escapes(inner));
	return !search->found;
}

static bool note_function(const struct form *form, void *context)
{
	struct search *search = context;
	if (form->kind == FORM_FUNCTION && form->name == search->name &&
	    form->end_line - form->line < MAX_LINES)
		form_walk(form_body(form), note_call, search);
	return form->kind != FORM_FUNCTION && !search->found;
}

static bool escapes(struct search search)
{
	auto_free char *key = xformat("escaper:%d:%u:%s", search.family, search.depth, search.name);
	const void *known = map_get(&search.view->memo, key);
	if (known)
		return known == search.view;
	const struct definer *first = view_definers(search.view, search.family, search.name);
	unsigned count = 0;
	for (const struct definer *at = first; at && count <= MAX_DEFINERS; at = at->next)
		count++;
	for (const struct definer *at = first; at && count <= MAX_DEFINERS; at = at->next)
		if (!search.found && source_size(at->source) <= MAX_FILE_BYTES &&
		    source_form(at->source))
			form_walk(at->source->form, note_function, &search);
	map_put(&search.view->memo, key, search.found ? search.view : (void *)search.view->index);
	return search.found;
}

bool is_own_escaper(struct source *from, const char *name)
{
	const struct template_file *template = source_template(from);
	const struct language *language = source_code_language(from)
						  ?: template ? template->reading.renderer
							      : NULL;
	return language && *name &&
	       escapes((struct search){from->view, language->family, .name = name});
}
