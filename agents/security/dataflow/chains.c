#include "agents/security/dataflow/chains.h"

#include "agents/flow/flow.h"
#include "base/text.h"

#define MAX_FILES_PARSED 5000
#define MAX_POSITION 31U

/* One bit for each position among a call's arguments. */
typedef callee_marks positions;
#define EVERY_POSITION UINT32_MAX

static void add_target(struct chains *chains, struct source *file, const char *class,
		       const char *name, positions dangerous)
{
	auto_free char *key = xformat("%s\n%s", file->path, name);
	struct map_entry *known = map_insert(&chains->reached, key, strlen(key));
	positions *all = known->value =
		known->value ? known->value : arena_alloc(&chains->arena, sizeof(*all));
	if (!(dangerous & ~*all))
		return;
	*all |= dangerous;
	if (name_is_distinct(name))
		map_put(&chains->reached, name, chains);
	callees_add(&chains->targets, file, class, name, dangerous);
}

static void add_function(struct chains *chains, struct source *file, const char *class,
			 const char *name, positions dangerous)
{
	const struct semantics *does = chains->project->rules->does;
	if (name)
		add_target(chains, file, class,
			   *class && name == constructor_name(does) ? class : name, dangerous);
	/* It may be what the script exports as a whole, which goes by any name. */
	if (does->has_default_exports && !*class &&
	    (strstr(file->code, "export default") || strstr(file->code, "as default") ||
	     strstr(file->code, "export =") || text_has_word(file->code, "exports")))
		add_target(chains, file, class, NAME("default"), dangerous);
}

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

callee_marks chains_positions(struct source *file, const struct form *parameter)
{
	return find_parameter(file->form, parameter) ?: EVERY_POSITION;
}

void chains_start(struct chains *chains, struct source *file, const char *symbol,
		  callee_marks dangerous)
{
	const struct path *name = *symbol ? path_parse(symbol) : NULL;
	if (source_form(file))
		add_function(chains, file, name && name->parent ? name->parent->name : "",
			     name ? name->name : NULL, dangerous);
}

bool chains_go_on(const struct chains *chains)
{
	return !chains->cut && chains->targets.names.entries.len;
}

/* One file's part in the chains. */
struct walk {
	struct chains *chains;
	struct source *file;
	const char *class;
	const char *function; /* the outermost one around the form, if it has a name */
	bool in_function, calls;
	struct map aliases;   /* the file's own names for targets */
	struct map variables; /* which parameters each may be made from */
};

static positions recall(const struct map *names, const char *name)
{
	const positions *known = map_get(names, name);
	return known ? *known : 0;
}

static void bind_names(struct walk *walk, struct map *names, const struct form *target,
		       positions value)
{
	if (value && target->kind == FORM_NAME) {
		struct map_entry *entry = map_insert(names, target->name, strlen(target->name));
		entry->value = entry->value ? entry->value
					    : arena_alloc(&walk->chains->arena, sizeof(value));
		*(positions *)entry->value |= value;
	}
	for (uint32_t i = 0; value && i < target->count; i++)
		bind_names(walk, names, target->kids[i], value);
}

static positions dangerous_for(const struct walk *walk, const struct form *callee)
{
	const char *name =
		callee->kind == FORM_NAME || callee->kind == FORM_FIELD ? callee->name : NULL;
	if (callee->kind == FORM_IMPORT) {
		name = form_member(callee)->name;
		name = name && name != NAME("default") ? name : module_word(callee->name);
	}
	if (callee->kind == FORM_FIELD && name == NAME("new"))
		return dangerous_for(walk, form_object(callee));
	return name ? recall(&walk->aliases, name) | callees_meant(&walk->chains->searched, name,
								   walk->file, walk->file->code)
		    : 0;
}

static positions walk_form(struct walk *walk, const struct form *form, const char *assigned);

/* A number, say, carries no attack to whatever it is passed to. */
static bool is_plain(const struct walk *walk, const struct form *parameter)
{
	const struct form *type = form_type(parameter);
	struct rules *rules = walk->chains->project->rules;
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
				bind_names(walk, &walk->variables,
					   form_target(form_parameters(form)->kids[i]),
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
	positions dangerous = dangerous_for(walk, form_callee(call)),
		  all = walk_form(walk, form_callee(call), NULL);
	for (uint32_t i = 1; i < call->count; i++) {
		const struct form *argument = call->kids[i];
		positions from = walk_form(walk, argument, NULL);
		bool unplaced = argument->kind == FORM_PAIR || argument->kind == FORM_SPREAD;
		all |= from;
		if (argument->kind <= FORM_NULL ||
		    !(unplaced ? dangerous : dangerous >> MIN_OF(i - 1, MAX_POSITION) & 1))
			continue;
		walk->calls = true;
		if (from)
			add_function(walk->chains, walk->file, walk->class, walk->function, from);
	}
	return all;
}

/* Gives the enclosing function's parameters that the form's value may be made from. */
static positions walk_form(struct walk *walk, const struct form *form, const char *assigned)
{
	if (form->kind == FORM_NAME)
		return recall(&walk->variables, form->name);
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
			bind_names(walk, &walk->variables, target, from);
	}
	positions renamed = form->kind == FORM_ASSIGN && !walk->in_function
				    ? dangerous_for(walk, form_value(form))
				    : 0;
	bind_names(walk, &walk->aliases, target, renamed);
	if (renamed && named && form->flags & FORM_PUBLIC)
		add_function(walk->chains, walk->file, "", target->name, renamed);
	return from;
}

static void note_file(struct source *file, const char *text, callee_marks marks, void *files)
{
	vec_push((sources *)files, file);
}

void chains_extend(struct chains *chains, sources *found)
{
	struct project *project = chains->project;
	callees_release(&chains->searched);
	chains->searched = chains->targets;
	chains->targets = (struct callees){0};
	auto_vec sources files = {0};
	callees_find_callers(&chains->searched, project->view, project->family, note_file, &files);
	sources_sort_unique(&files);
	vec_each (each, &files) {
		struct source *file = *each;
		chains->cut = ++chains->files_parsed > MAX_FILES_PARSED;
		index_trim(project->view->index);
		if (chains->cut || !source_form(file))
			continue;
		struct walk walk = {.chains = chains, .file = file, .class = ""};
		walk_form(&walk, source_form(file), NULL);
		map_release(&walk.variables);
		map_release(&walk.aliases);
		if (walk.calls && text_has_word_of(file->code, &project->rules->request_words)) {
			map_put(&chains->listed, file->path, chains);
			vec_push(found, file);
		}
	}
}

void chains_release(struct chains *chains)
{
	callees_release(&chains->targets);
	callees_release(&chains->searched);
	arena_release(&chains->arena);
	map_release(&chains->reached);
	map_release(&chains->listed);
}
