#include "agents/correctness/outsiders.h"

#include "agents/code/definers.h"
#include "agents/correctness/spelling.h"
#include "agents/ecosystem/packages.h"
#include "agents/job/search.h"

#define MAX_SCANS 100
#define MAX_CALLEE_BYTES 40

static bool fills(struct inspection *in, const struct form *form, const void *object);

/* A function of the project's that fills the parameter which takes `argument`. */
static bool fills_parameter(struct inspection *in, const struct form *call,
			    const struct form *argument)
{
	struct signature signature = {0};
	/* One that is itself only looked into, and so has no findings, is not followed further. */
	const struct form *parameter = in->bugs && call_signature(in->source, call, &signature)
					       ? signature_parameter(&signature, call, argument)
					       : NULL;
	if (!parameter || form_target(parameter)->kind != FORM_NAME)
		return false;
	struct inspection there = inspection_of(in, signature.function.source);
	return exists(find_form(&there, form_body(signature.function.form), fills,
				form_target(parameter)->name));
}

static bool is_named(const struct form *form, const char *name)
{
	return (form->kind == FORM_NAME || form->kind == FORM_FIELD) && form->name == name;
}

/* A form_test: whether the form may give any member to the object of that name. */
static bool fills(struct inspection *in, const struct form *form, const void *object)
{
	if (is_named(form_object(form), object))
		return form->kind == FORM_FIELD
			       ? form->name == NAME("__dict__") ||
					 (form->name == NAME("__class__") &&
					  scopes_is_written(in->scopes, form))
			       : in->does->has_dynamic_this && scopes_is_written(in->scopes, form);
	form_each_item (argument, form->kind == FORM_CALL ? form : form_none()) {
		if (!is_named(argument->kind == FORM_PAIR ? form_value(argument) : argument,
			      object))
			continue;
		/* `assign({}, this)` only copies from it. */
		bool is_target = argument == form->kids[1] || !in->does->has_dynamic_this;
		if ((is_target &&
		     name_fits(in->scopes->rules->object_fillers, form_last_name(form))) ||
		    fills_parameter(in, form, argument))
			return true;
	}
	return false;
}

static bool hands_itself_over(struct inspection *in, const struct form *form, const void *context)
{
	/* What a class does to itself has made it open. */
	return form->kind == FORM_CALL &&
	       !words_contain(in->scopes->rules->class_openers, form_last_name(form)) &&
	       (fills(in, form, NAME("this")) || fills(in, form, NAME("self")));
}

struct patch_search {
	const struct language *language;
	const char *class;
	bool found;
};

static bool may_patch(struct source *source, void *context)
{
	const struct patch_search *search = context;
	return !search->found && source_is(source, search->language->family);
}

static bool is_filled_at(const struct scoping *rules, const char *text, const char *at)
{
	const char *end = at - 1, *start = end;
	if (at == text || *end != '(')
		return false;
	while (start > text && end - start < MAX_CALLEE_BYTES && is_word_byte(start[-1]))
		start--;
	return name_fits(rules->object_fillers, name_of_bytes(start, (size_t)(end - start)));
}

static void find_patch(struct source *source, const char *text, void *context)
{
	struct patch_search *search = context;
	const struct scoping *rules = search->language->scoping;
	const char *end = text + source_size(source);
	for (const char *at = text;
	     !search->found && (at = find_word(at, (size_t)(end - at), search->class)); at++) {
		const char *after = at + strlen(search->class),
			   *cursor = rules->class_patchers ?: "", *word = NULL;
		search->found = *after != '.' && *after != '(' && is_filled_at(rules, text, at);
		for (size_t len; (len = words_next(&cursor, &word));)
			search->found |= !strncmp(after, word, len) &&
					 !(is_word_byte(word[len - 1]) && is_word_byte(after[len]));
	}
}

/* `[key: string]: T` */
static bool takes_any_key(struct symbol class)
{
	return source_scopes(class.source)->rules->declares_exports &&
	       memmem(class.source->code + class.form->start, class.form->end - class.form->start,
		      ": string]:", strlen(": string]:"));
}

static bool is_patched(struct inspection *in, struct symbol class)
{
	struct map *memo = &class.source->view->memo;
	const char *key =
		arena_format(in->arena, "patched:%s:%u", class.source->path, class.form->start);
	if (!map_get(memo, key)) {
		struct inspection there = inspection_of(in, class.source);
		struct patch_search search = {there.scopes->language, class.form->name, false};
		uintptr_t scans = (uintptr_t)map_get(memo, "patched:") + 1;
		map_put(memo, "patched:", (void *)scans);
		there.bugs = in->bugs;
		search.found = takes_any_key(class) ||
			       exists(find_form(&there, class.form, hands_itself_over, NULL));
		if (!search.found && search.class && *search.class && scans <= MAX_SCANS)
			view_search_name(class.source->view, search.class, may_patch, find_patch,
					 &search);
		map_put(memo, key, search.found ? "yes" : "no");
	}
	return text_equal(map_get(memo, key), "yes");
}

static bool class_is_patched(struct inspection *in, struct symbol class)
{
	auto_vec symbols classes = {0};
	class_ancestry(class, &classes);
	vec_each (ancestor, &classes)
		if (is_patched(in, *ancestor))
			return true;
	return false;
}

/* A closure's `$this` is whatever it is bound to. */
static bool may_be_rebound(struct inspection *in, const struct form *object)
{
	const struct form *function = function_around(in, object);
	return in->scopes->rules->has_global_functions && object->name == NAME("this") &&
	       function->flags & FORM_LAMBDA &&
	       (call_fits("*.macro *.bind *.mixin", parent_of(in, function)) ||
		strstr(in->source->code, "bindTo(") || strstr(in->source->code, "Closure::bind("));
}

bool outsider_may_give(struct inspection *in, const struct form *field, struct symbol class)
{
	const struct form *object = form_object(field), *function = function_around(in, field);
	const struct form *scope = exists(function) ? function : source_form(in->source);
	if (class.kind != SYMBOL_CLASS)
		return false;
	return may_be_rebound(in, object) ||
	       /* `const self = this` */
	       (in->does->has_dynamic_this &&
		strstr(source_text(class.source),
		       arena_format(in->arena, "self.%s =", field->name))) ||
	       (is_location(object) && form_last_name(object) &&
		!scopes_receiver(in->scopes, object) &&
		scope->end - scope->start <= MAX_SEARCHED_BYTES &&
		exists(find_form(in, scope, fills, form_last_name(object)))) ||
	       class_is_patched(in, class);
}

/* Such a method is a verb of one word, or other files call it too. */
bool outsider_may_give_method(struct inspection *in, const struct form *name, struct symbol class)
{
	struct view *view = in->source->view;
	enum family family = in->scopes->language->family;
	bool is_command = scopes_is_called(in->scopes, name) || is_statement(in, name);
	return (is_command && view_packages(view, family)->len &&
		!view_definers(view, family, name->name) &&
		(count_name_words(name->name) == 1 || !word_is_only_in(in->source, name->name))) ||
	       class_is_patched(in, class);
}
