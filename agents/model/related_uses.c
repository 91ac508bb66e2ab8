/* The definitions that changed code uses. */
#include "agents/code/definers.h"
#include "agents/code/outline.h"
#include "agents/model/related_search.h"

#define HEAD_LINES 3
#define BODY_LINES 40
#define MAX_SITES 2
#define MAX_CANDIDATES 2
#define MAX_LOOK_UPS 2000
#define MAX_HABIT_NAMES 200
#define MAX_HABIT_LINES 2
#define MAX_SLIPS 2
#define LEAST_MISSPELT_LETTERS 6

static bool is_near_spelling(const char *name, const char *other)
{
	size_t len = strlen(name), other_len = strcspn(other, "(");
	if (len < LEAST_MISSPELT_LETTERS || len > other_len + MAX_SLIPS ||
	    other_len > len + MAX_SLIPS)
		return false;
	auto_free char *bare = xmemdup(other, other_len);
	size_t slips = text_distance(name, bare);
	return slips && slips <= MAX_SLIPS;
}

static bool defines(struct source *source, const char *name)
{
	vec_each (definition, source_outline(source))
		if (text_equal(definition->name, name))
			return true;
	return false;
}

void add_members(excerpts *found, struct source *source, const struct region *region)
{
	for (const struct variable *member = region ? region->variables : NULL; member;
	     member = member->next)
		if (member->sites)
			excerpts_add(found, source->path, member->sites->form->line,
				     member->sites->form->line, RELATION_MEMBERS);
}

static void add_head_and_body(excerpts *found, const char *path, uint32_t first, uint32_t last,
			      bool changed)
{
	excerpts_add(found, path, first, MIN_OF(last, first + HEAD_LINES - 1),
		     changed ? RELATION_USED_HEAD : RELATION_USED_LATER);
	if (changed)
		excerpts_add(found, path, first, MIN_OF(last, first + BODY_LINES - 1),
			     RELATION_USED_BODY);
}

static void add_symbol(excerpts *found, struct symbol symbol, bool changed)
{
	enum relation relation = changed ? RELATION_USED_HEAD : RELATION_USED_LATER;
	if (symbol.kind == SYMBOL_FUNCTION) {
		add_definition(found, symbol.source, symbol.form, 1, relation);
		add_head_and_body(found, symbol.source->path, symbol.form->line,
				  symbol.form->end_line, changed);
	} else if (symbol.kind == SYMBOL_CLASS) {
		add_definition(found, symbol.source, symbol.form, 1, relation);
	} else if (symbol.variable) {
		const struct binding_site *site = symbol.variable->sites;
		for (int count = 0; site && count < MAX_SITES; site = site->next, count++)
			add_definition(found, symbol.source, site->form, HEAD_LINES, relation);
	}
}

/* Where scopes do not settle a name, any definition of it that is likely will do. */
static void add_by_name(struct search *search, const char *name)
{
	auto_vec sources holders = {0};
	if (defines(search->source, name))
		vec_push(&holders, search->source);
	else
		source_find_name(search->source, source_language(search->source)->family, NULL,
				 name, &holders);
	for (size_t i = 0; holders.len <= MAX_CANDIDATES && i < holders.len; i++) {
		size_t count = 0;
		vec_each (definition, source_outline(holders.items[i]))
			if (text_equal(definition->name, name) && count++ < MAX_CANDIDATES)
				add_head_and_body(search->found, holders.items[i]->path,
						  definition->line,
						  definition->kind == DEFINITION_FUNCTION
							  ? definition->end_line
							  : definition->line,
						  true);
	}
}

/* What an owner does have shows best what is wrong with a name that it lacks. */
static void add_alternatives(struct search *search, struct symbol owner, const char *name)
{
	auto_vec symbols owners = {0};
	if (owner.kind == SYMBOL_CLASS)
		class_ancestry(owner, &owners);
	else if (owner.kind == SYMBOL_MODULE)
		vec_push(&owners, owner);
	vec_each (each, &owners) {
		const struct scopes *scopes = source_scopes(each->source);
		const struct region *region = !scopes ? NULL
					      : each->kind == SYMBOL_CLASS
						      ? scopes_inside(scopes, each->form)
						      : scopes->file;
		if (each == owners.items)
			add_members(search->found, each->source, region);
		for (const struct variable *member = region ? region->variables : NULL; member;
		     member = member->next)
			if (member->sites && is_near_spelling(name, member->name))
				add_definition(search->found, each->source, member->sites->form, 1,
					       RELATION_USED_HEAD);
	}
}

static void add_unresolved(struct search *search, const struct form *form, const char *name)
{
	const struct form *object = form_object(form);
	if (form->kind == FORM_FIELD) {
		struct symbol owner = symbol_of(search->source, object);
		if (owner.kind != SYMBOL_CLASS && owner.kind != SYMBOL_MODULE)
			owner = class_of(search->source, object);
		add_alternatives(search, owner, name);
	}
	add_by_name(search, name);
}

struct use_search {
	struct search *search;
	bool only_changed;
};

/* An import of a name that the module lacks leads nowhere, so the module itself is shown. */
static void add_imported(struct search *search, const struct form *form)
{
	struct symbol symbol = symbol_of(search->source, form);
	const char *member = form_member(form)->kind == FORM_NONE ? NULL : form_member(form)->name;
	if (symbol.kind == SYMBOL_UNDEFINED && symbol.source && member)
		add_alternatives(search, (struct symbol){SYMBOL_MODULE, .source = symbol.source},
				 member);
}

static bool look_up(const struct form *form, void *context)
{
	const struct use_search *use = context;
	struct search *search = use->search;
	struct signature signature;
	bool changed = search_touches(search, form->line, form->end_line);
	if (search->look_ups > MAX_LOOK_UPS || changed != use->only_changed)
		return search->look_ups <= MAX_LOOK_UPS;
	if (form->kind == FORM_CALL && call_signature(search->source, form, &signature))
		add_symbol(search->found, signature.function, changed);
	if (form->kind == FORM_IMPORT && changed)
		add_imported(search, form);
	if (form->kind != FORM_NAME && form->kind != FORM_FIELD)
		return true;

	search->look_ups++;
	struct symbol symbol = symbol_of(search->source, form);
	if (symbol.kind > SYMBOL_UNDEFINED && symbol.source && symbol.form)
		add_symbol(search->found, symbol, changed);
	if (symbol.kind <= SYMBOL_UNDEFINED && changed && form->name &&
	    !map_get(&search->unresolved, form->name)) {
		map_put(&search->unresolved, form->name, search);
		add_unresolved(search, form, form->name);
	}
	if (form->kind == FORM_FIELD && changed && symbol.kind != SYMBOL_FUNCTION && form->name)
		map_put(&search->fields, form->name, search);
	return true;
}

void add_used(struct search *search, const struct form *form, bool only_changed)
{
	form_walk(form, look_up, &(struct use_search){search, only_changed});
}

void add_habits(struct search *search)
{
	auto_map struct map lines_taken = {0}; /* for each word */
	tokens_each (token, source_tokens(search->source)) {
		if (token->kind != TOKEN_NAME || search_touches(search, token->line, token->line))
			continue;
		struct map_entry *word = map_insert(&lines_taken, token->text, token->len);
		size_t seen = (uintptr_t)word->value;
		word->value = (void *)(seen + 1);
		if (seen < MAX_HABIT_LINES && map_get(&search->fields, word->key))
			excerpts_add(search->found, search->source->path, token->line, token->line,
				     RELATION_HABIT);
		/* A test of a value tells more than a use. */
		if (token_is_any(token + 1, "== != === !== is") &&
		    map_get(&search->fields, word->key))
			excerpts_add(search->found, search->source->path, token->line, token->line,
				     RELATION_HABIT);
		for (size_t i = 0;
		     !seen && i < MIN_OF(search->unresolved.entries.len, MAX_HABIT_NAMES); i++)
			if (is_near_spelling(search->unresolved.entries.items[i].key, word->key))
				excerpts_add(search->found, search->source->path, token->line,
					     token->line, RELATION_IMPORTS);
	}
}
