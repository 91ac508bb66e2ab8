/* Names as their author wrote them, which resolving an import or a variable would change. */
#include <ctype.h>

#include "agents/ecosystem/ecosystem.h"
#include "agents/flow/class.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_EXPANSIONS 3
#define MAX_CHAIN 12

/* The form that a variable was last given, or NULL. */
static const struct form *given_to(struct engine *e, const char *name)
{
	for (const struct scope *scope = e->frame->scope; scope; scope = scope->parent) {
		const struct slot *slot = scope_find(e, scope, name);
		if (slot)
			return slot->given;
	}
	return NULL;
}

/* The dotted name, with its first variable replaced `expansions` times by what it was given. */
static const struct path *written_path(struct engine *e, const struct form *form,
				       unsigned expansions, unsigned depth)
{
	if (!form || depth > MAX_CHAIN)
		return NULL;
	const struct path *owner = NULL;
	switch (form->kind) {
	case FORM_NAME:
		return expansions
			       ? written_path(e, given_to(e, form->name), expansions - 1, depth + 1)
			       : path_child(NULL, name_of(form->name + (*form->name == '$')));
	case FORM_IMPORT:
		owner = expansions ? NULL : path_parse(form->name);
		return owner && form_member(form)->name &&
				       form_member(form)->name != NAME("default")
			       ? path_child(owner, form_member(form)->name)
			       : owner;
	case FORM_FIELD:
		owner = written_path(e, form_object(form), expansions, depth + 1);
		return owner ? path_child(owner, form->name) : NULL;
	case FORM_CALL:
		return written_path(e, form_callee(form), expansions, depth + 1);
	default:
		return NULL;
	}
}

static bool holds(const struct rule *const *rules, size_t count, const struct rule *rule)
{
	while (count && rules[count - 1] != rule)
		count--;
	return count;
}

const struct rule *const *rules_for(struct engine *e, const struct path *path,
				    const struct form *written)
{
	const struct rule *const *matches = rules_matching(e->rules, path);
	if (!e->rules->has_own || !written || !path)
		return matches;
	auto_vec VEC(const struct rule *) all = {0};
	for (const struct rule *const *rule = matches; *rule; rule++)
		vec_push(&all, *rule);
	size_t resolved = all.len;
	for (unsigned expansions = 0; expansions <= MAX_EXPANSIONS; expansions++)
		for (const struct rule *const *rule =
			     rules_matching(e->rules, written_path(e, written, expansions, 0));
		     *rule; rule++)
			if ((*rule)->own && !holds(all.items, all.len, *rule))
				vec_push(&all, *rule);
	if (all.len == resolved)
		return matches;
	const struct rule **merged = arena_alloc(e->arena, (all.len + 1) * sizeof(void *));
	for (size_t i = 0; i < all.len; i++)
		merged[i] = all.items[i];
	return merged;
}

static const char *const store_suffixes[] = {"repository", "repo", "dao", "mapper", "model"};

const char *model_name(const char *name, size_t len)
{
	auto_buf struct buf plain = BUF_INIT(KIB);
	for (size_t i = 0; i < len; i++)
		if (isalnum((unsigned char)name[i]))
			buf_add_char(&plain, (char)tolower((unsigned char)name[i]));
	for (size_t i = 0; i < COUNT_OF(store_suffixes); i++)
		if (text_ends_with(buf_text(&plain), store_suffixes[i]))
			buf_truncate(&plain, plain.len - strlen(store_suffixes[i]));
	while (plain.len > 3 && strchr("seiy", plain.data[plain.len - 1]))
		buf_truncate(&plain, plain.len - 1);
	return plain.len ? name_of(buf_text(&plain)) : NULL;
}

static const char *as_model(const char *name)
{
	bool is_class =
		isupper((unsigned char)*name) && strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
	return is_class || name_has_word(name, "repository repo dao mapper model")
		       ? model_name(name, strlen(name))
		       : NULL;
}

static const char *model_in(struct engine *e, const struct form *form, unsigned depth)
{
	if (!form || depth > MAX_CHAIN)
		return NULL;
	const char *model = NULL;
	const struct form *callee = form_callee(form), *object = form_object(form);
	switch (form->kind) {
	case FORM_NAME:
		model = as_model(form->name);
		return model ? model : model_in(e, given_to(e, form->name), depth + 1);
	case FORM_FIELD:
		if (object->kind <= FORM_FIELD && object->name &&
		    words_contain(ecosystem_of(e->family)->layout->model_holders, object->name))
			return model_name(form->name, strlen(form->name));
		model = as_model(form->name);
		return model ? model : model_in(e, object, depth + 1);
	case FORM_CALL:
		model = model_in(e,
				 callee->kind == FORM_FIELD && !(form->flags & FORM_NEW)
					 ? form_object(callee)
					 : callee,
				 depth + 1);
		if (model || form->count < 2)
			return model;
		if (form->kids[1]->kind == FORM_TEXT && callee->kind <= FORM_FIELD &&
		    callee->name &&
		    (words_contain("collection table from", callee->name) ||
		     words_contain(ecosystem_of(e->family)->layout->table_calls, callee->name)))
			return model_name(form->kids[1]->name, strlen(form->kids[1]->name));
		return model_in(e, form->kids[1], depth + 1);
	default:
		return NULL;
	}
}

const char *written_model(struct engine *e, const struct form *call)
{
	return model_in(e, call, 0);
}
