#include "agents/security/dataflow/call_sites.h"

#define MAX_POSITION 31U

/* None for the receiver, and for a context, which every call is given. */
static positions positions_of(const struct form *function, const struct form *parameter)
{
	const struct form *form = form_parameters(function), *target = form_target(parameter);
	unsigned position = 0;
	for (uint32_t i = 0; i < form->count && form->kids[i] != parameter; i++)
		position += !(form->kids[i]->flags & FORM_SELF);
	if (parameter->flags & FORM_SELF ||
	    (target->kind == FORM_NAME && target->name == NAME("ctx")))
		return 0;
	return (parameter->flags & FORM_REST ? EVERY_POSITION : 1U)
	       << MIN_OF(position, MAX_POSITION);
}

static positions find_parameter(const struct form *form, const struct form *parameter)
{
	for (uint32_t i = 0; i < form_parameters(form)->count; i++)
		if (form_parameters(form)->kids[i] == parameter)
			return positions_of(form, parameter);
	positions found = 0;
	for (uint32_t i = 0; i < form->count && !found; i++)
		if (form->kids[i]->kind == FORM_BLOCK ||
		    (form->kids[i]->line <= parameter->line &&
		     parameter->line <= form->kids[i]->end_line))
			found = find_parameter(form->kids[i], parameter);
	return found;
}

positions parameter_positions(struct source *file, const struct form *parameter)
{
	return find_parameter(file->form, parameter) ?: EVERY_POSITION;
}

struct site_list {
	const char *callee;
	struct call_site *first, *last;
};

struct walk {
	struct rules *rules;
	struct arena *arena, scratch;
	bool every_argument;
	const char *class;
	const char *function; /* the outermost one around the form, if it has a name */
	bool in_function;
	struct map variables; /* which parameters each may be made from */
	struct map callees;   /* to their site_list */
};

static void add_site(struct walk *walk, const char *callee, struct call_site site)
{
	struct map_entry *entry = map_insert(&walk->callees, (const void *)&callee, sizeof(callee));
	struct site_list *list = entry->value =
		entry->value ?: arena_alloc(&walk->scratch, sizeof(*list));
	struct call_site *last = list->last;
	if (last && !site.alias && !last->alias && last->class == site.class &&
	    last->function == site.function && last->from == site.from) {
		last->at |= site.at;
		return;
	}
	list->callee = callee;
	list->last = arena_alloc(walk->arena, sizeof(site));
	*list->last = site;
	if (last)
		last->next = list->last;
	else
		list->first = list->last;
}

static void bind_names(struct walk *walk, const struct form *target, positions value)
{
	if (value && target->kind == FORM_NAME) {
		struct map_entry *entry =
			map_insert(&walk->variables, target->name, strlen(target->name));
		entry->value = entry->value ?: arena_alloc(&walk->scratch, sizeof(value));
		*(positions *)entry->value |= value;
	}
	for (uint32_t i = 0; value && i < target->count; i++)
		bind_names(walk, target->kids[i], value);
}

static void add_aliases(struct walk *walk, const char *callee, const struct form *target)
{
	if (target->kind == FORM_NAME && target->name != callee)
		add_site(walk, callee, (struct call_site){.alias = target->name});
	for (uint32_t i = 0; i < target->count; i++)
		add_aliases(walk, callee, target->kids[i]);
}

/* NULL if it has none. */
static const char *name_of_callee(const struct form *callee)
{
	if (callee->kind == FORM_IMPORT) {
		const char *name = form_member(callee)->name;
		return name && name != NAME("default") ? name : module_word(callee->name);
	}
	if (callee->kind == FORM_FIELD && callee->name == NAME("new"))
		return name_of_callee(form_object(callee));
	return callee->kind == FORM_NAME || callee->kind == FORM_FIELD ? callee->name : NULL;
}

static positions walk_form(struct walk *walk, const struct form *form, const char *assigned);

/* A number, say, carries no attack to whatever it is passed to. */
static bool is_plain(const struct walk *walk, const struct form *parameter)
{
	const struct form *type = form_type(parameter);
	struct rules *rules = walk->rules;
	if (type->kind != FORM_NAME || !rules->does->enforces_declared_types)
		return false;
	for (const struct rule *const *rule = rules_matching(rules, path_child(NULL, type->name));
	     *rule; rule++)
		if ((*rule)->kind == RULE_PLAIN)
			return true;
	return false;
}

static void walk_definition(struct walk *walk, const struct form *form, const char *assigned)
{
	const char *class = walk->class;
	bool outermost = form->kind == FORM_FUNCTION && !walk->in_function;
	if (form->kind == FORM_CLASS || form_owner(form)->kind == FORM_NAME)
		walk->class = (form->kind == FORM_CLASS ? form : form_owner(form))->name ?: "";
	if (outermost) {
		walk->in_function = true;
		walk->function = form->name ? form->name : assigned;
		for (uint32_t i = 0; i < form_parameters(form)->count; i++)
			if (!is_plain(walk, form_parameters(form)->kids[i]))
				bind_names(walk, form_target(form_parameters(form)->kids[i]),
					   positions_of(form, form_parameters(form)->kids[i]));
	}
	walk_form(walk, form_body(form), NULL);
	if (outermost)
		map_release(&walk->variables);
	walk->in_function &= !outermost;
	walk->class = class;
}

static positions walk_call(struct walk *walk, const struct form *call)
{
	const char *callee = name_of_callee(form_callee(call));
	positions all = walk_form(walk, form_callee(call), NULL);
	for (uint32_t i = 1; i < call->count; i++) {
		const struct form *argument = call->kids[i];
		positions from = walk_form(walk, argument, NULL);
		bool unplaced = argument->kind == FORM_PAIR || argument->kind == FORM_SPREAD;
		all |= from;
		if (callee && argument->kind > FORM_NULL && (from || walk->every_argument))
			add_site(walk, callee,
				 (struct call_site){
					 .class = walk->class,
					 .function = walk->function,
					 .at = unplaced ? EVERY_POSITION
							: 1U << MIN_OF(i - 1, MAX_POSITION),
					 .from = from});
	}
	return all;
}

/* Gives the enclosing function's parameters that the form's value may be made from. */
static positions walk_form(struct walk *walk, const struct form *form, const char *assigned)
{
	if (form->kind == FORM_NAME) {
		const positions *known = map_get(&walk->variables, form->name);
		return known ? *known : 0;
	}
	if (form->kind == FORM_CALL)
		return walk_call(walk, form);
	if (form->kind == FORM_FUNCTION || form->kind == FORM_CLASS) {
		walk_definition(walk, form, assigned);
		return 0;
	}
	const struct form *target = form->kind == FORM_PAIR ? form_key(form) : form_target(form);
	bool named = target->kind == FORM_NAME || target->kind == FORM_FIELD ||
		     target->kind == FORM_TEXT;
	positions from = 0;
	for (uint32_t i = 0; i < form->count; i++) {
		if (form->kids[i] == target)
			continue;
		from |= walk_form(walk, form->kids[i], named ? target->name : NULL);
		if (form->kind != FORM_PAIR && i == 1)
			bind_names(walk, target, from);
	}
	const char *renamed = form->kind == FORM_ASSIGN && !walk->in_function
				      ? name_of_callee(form_value(form))
				      : NULL;
	if (renamed)
		add_aliases(walk, renamed, target);
	if (renamed && named && form->flags & FORM_PUBLIC)
		add_site(walk, renamed,
			 (struct call_site){
				 .alias = renamed, .class = "", .function = target->name});
	return from;
}

void call_sites_find(struct source *file, struct rules *rules, bool every_argument,
		     struct arena *arena,
		     void (*visit)(const char *callee, const struct call_site *sites,
				   void *context),
		     void *context)
{
	if (!source_form(file))
		return;
	struct walk walk = {
		.rules = rules, .arena = arena, .every_argument = every_argument, .class = ""};
	walk_form(&walk, source_form(file), NULL);
	map_each (entry, &walk.callees) {
		const struct site_list *list = entry->value;
		visit(list->callee, list->first, context);
	}
	map_release(&walk.variables);
	map_release(&walk.callees);
	arena_release(&walk.scratch);
}
