#include "agents/correctness/hosts.h"

#include "agents/code/mentions.h"
#include "agents/ecosystem/packages.h"
#include "agents/job/search.h"

#define MAX_HABIT_FILES 4
#define MAX_HABIT_SCANS 50
#define MAX_HEADER_BYTES (2 * KIB)

/* A remark at the top tells a linter not to look, or names the host. */
static bool is_waived_for_file(struct inspection *in)
{
	static const char *const remarks[] = {"noqa\n",
					      "noqa: F821",
					      "disable=undefined-variable",
					      "eslint-disable */",
					      "eslint-disable no-undef ",
					      "eslint-disable no-undef,",
					      "no-undef: 0",
					      "no-undef: off",
					      "eslint-env mongo",
					      "eslint-env serviceworker",
					      "==UserScript=="};
	const char *code = in->source->code;
	for (size_t i = 0; i < COUNT_OF(remarks); i++) {
		const char *at = memmem(code, MIN_OF(source_size(in->source), MAX_HEADER_BYTES),
					remarks[i], strlen(remarks[i]));
		while (at && at > code && at[-1] != '\n')
			at--;
		if (at && strchr("#/", *at))
			return true;
	}
	return false;
}

static bool mentions_version(struct inspection *in, const struct form *form)
{
	const char *cursor = in->scopes->rules->version_words, *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (form_mentions(in, form, name_of_bytes(word, len)))
			return true;
	return false;
}

/* The file is written for the older version, or this part of it is. */
static bool runs_on_former_version(struct inspection *in, const struct form *name)
{
	const char *code = in->source->code;
	for (const struct form *form = name; exists(form); form = parent_of(in, form)) {
		form_each_item (handler, form->kind == FORM_TRY ? form : form_none())
			if (!form_type(handler)->count ||
			    form_mentions(in, form_type(handler), "Exception") ||
			    form_mentions(in, form_type(handler), "ImportError"))
				return true;
		if ((form->kind == FORM_FUNCTION || form->kind == FORM_IF ||
		     form->kind == FORM_AND || form->kind == FORM_OR) &&
		    mentions_version(in, form))
			return true;
	}
	return strstr(code, " print \"") || strstr(code, " print '") || strstr(code, " ur'") ||
	       text_has_word(code, in->scopes->rules->former_words);
}

/* A package may give every object a method, and mostly names it after itself. */
static bool is_named_for_package(struct inspection *in, const struct form *name)
{
	vec_each (import, source_imports(in->source))
		if (package_names_match(path_name(import->module), name->name))
			return true;
	vec_each (package, view_packages(in->source->view, in->scopes->language->family))
		vec_each (requirement, &package->requirements)
			if (package_names_match(requirement->name, name->name))
				return true;
	return false;
}

/* At the top of a file, `include` gives a module's methods to every object. */
static bool includes_at_top(struct inspection *in)
{
	form_each_item (statement, source_form(in->source))
		if (call_fits(in->scopes->rules->mixin_macros, statement))
			return true;
	return false;
}

bool host_may_supply(struct inspection *in, const struct form *name)
{
	const struct scoping *rules = in->scopes->rules;
	/* `@$a` asks for no warning. */
	return (rules->index_declares && name->start && in->source->code[name->start - 1] == '@') ||
	       is_waived_for_file(in) ||
	       (strstr(in->source->code, "= sys.modules[__name__]") &&
		strstr(in->source->code, "setattr(")) ||
	       (words_contain(rules->hosted_names, name->name) &&
		!exists(function_around(in, name))) ||
	       (words_contain(rules->former_builtins, name->name) &&
		runs_on_former_version(in, name)) ||
	       (rules->reopens_classes && scopes_is_private_name(in->scopes, name->name) &&
		(patterns_match(rules->maybe_provided, name->name) || includes_at_top(in) ||
		 is_named_for_package(in, name)));
}

bool is_idle_annotation(struct inspection *in, const struct form *name)
{
	const struct form *type = name;
	while (exists(type) && type->kind != FORM_TYPE)
		type = parent_of(in, type);
	return in->scopes->rules->passes_receiver && exists(type) &&
	       (strstr(in->source->code, "__future__ import annotations") ||
		(parent_of(in, type)->kind == FORM_ASSIGN && exists(function_around(in, type))));
}

struct translator_search {
	enum family family;
	bool is_imported, is_installed;
};

static bool may_translate(struct source *source, void *context)
{
	const struct translator_search *search = context;
	return !search->is_installed && source_is(source, search->family);
}

static void find_translator(struct source *source, const char *text, void *context)
{
	struct translator_search *search = context;
	search->is_imported |=
		strstr(text, "gettext as _\n") || strstr(text, "gettext_lazy as _\n");
	search->is_installed |= strstr(text, ".install(") || strstr(text, "builtin");
}

bool translator_is_imported(struct inspection *in)
{
	struct view *view = in->source->view;
	if (!map_get(&view->memo, "translator:")) {
		struct translator_search search = {.family = in->scopes->language->family};
		view_search_name(view, "gettext", may_translate, find_translator, &search);
		view_search_name(view, "gettext_lazy", may_translate, find_translator, &search);
		map_put(&view->memo,
			"translator:", search.is_imported && !search.is_installed ? "yes" : "no");
	}
	return text_equal(map_get(&view->memo, "translator:"), "yes");
}

struct habit_search {
	struct source *source;
	const char *name;
	sources others;
	unsigned neighbours; /* how many of them are in its folder */
	bool is_used;
};

static bool is_neighbour(const struct habit_search *search, const struct source *source)
{
	return text_equal(source_folder(source), source_folder(search->source));
}

static bool is_unchanged_relative(struct source *source, void *context)
{
	struct habit_search *search = context;
	size_t taken = is_neighbour(search, source) ? search->neighbours
						    : search->others.len - search->neighbours;
	return taken < MAX_HABIT_FILES && source != search->source &&
	       (!source_change(source) || !source->view->index->base.count) &&
	       source_is(source, source_language(search->source)->family);
}

static void note_mention(struct source *source, const char *text, void *context)
{
	struct habit_search *search = context;
	if (!is_unchanged_relative(source, search) ||
	    !find_word(text, source_size(source), search->name))
		return;
	vec_push(&search->others, source);
	search->neighbours += is_neighbour(search, source);
}

static bool find_free_use(const struct form *form, void *context)
{
	struct habit_search *search = context;
	search->is_used |= form->kind == FORM_NAME && form->name == search->name &&
			   symbol_of(search->source, form).kind == SYMBOL_UNDEFINED;
	return !search->is_used;
}

bool is_global_by_habit(struct inspection *in, const struct form *name)
{
	struct view *view = in->source->view;
	const char *key = arena_format(in->arena, "habit:%d:%s:%s", in->scopes->language->family,
				       name->name, source_folder(in->source));
	uintptr_t scans = (uintptr_t)map_get(&view->memo, "habit:");
	if (!map_get(&view->memo, key) && scans < MAX_HABIT_SCANS &&
	    !scopes_is_private_name(in->scopes, name->name)) {
		struct habit_search search = {.source = in->source, .name = name->name};
		size_t users = 0;
		view_search_name(view, name->name, is_unchanged_relative, note_mention, &search);
		vec_each (other, &search.others) {
			search.source = *other;
			search.is_used = false;
			if (source_scopes(*other))
				form_walk(source_form(*other), find_free_use, &search);
			users += search.is_used;
		}
		map_put(&view->memo, "habit:", (void *)(scans + 1));
		map_put(&view->memo, key, users > 1 ? "yes" : "no");
		vec_release(&search.others);
	}
	return text_equal(map_get(&view->memo, key), "yes");
}
