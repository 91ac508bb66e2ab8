/* Finds a file's scopes in two passes: what is declared, and then what is assigned to. */
#include "agents/code/scope_tables.h"
#include "agents/job/words.h"

#define FIRST_VARIABLE_SLOTS 64

struct assignment {
	const struct form *target;
	struct binding_site site;
};

struct builder {
	struct arena *arena;
	struct scopes *scopes;
	const struct scoping *rules;
	const struct semantics *does;
	VEC(struct assignment) later;
};

static void visit(struct builder *b, const struct form *form, const struct form *parent,
		  struct region *region);

static struct region *region_new(struct builder *b, enum region_kind kind, const struct form *form,
				 struct region *parent)
{
	struct region *region = arena_alloc(b->arena, sizeof(*region));
	*region = (struct region){.kind = kind, .form = form, .parent = parent};
	return region;
}

static struct region *past_blocks(struct region *region)
{
	while (region->kind == REGION_BLOCK)
		region = region->parent;
	return region;
}

static void grow_variables(struct builder *b)
{
	struct scope_tables *tables = b->scopes->tables;
	struct variable **old = tables->variables;
	size_t old_size = old ? tables->variable_mask + 1 : 0,
	       size = MAX_OF(old_size * 2, FIRST_VARIABLE_SLOTS);
	tables->variables = arena_alloc(b->arena, size * sizeof(void *));
	tables->variable_mask = size - 1;
	for (size_t i = 0; i < old_size; i++)
		if (old[i])
			*scopes_slot(b->scopes, old[i]->region, old[i]->name) = old[i];
}

static struct variable *variable_in(struct builder *b, struct region *region, const char *name)
{
	if (b->scopes->tables->variable_count * 2 > b->scopes->tables->variable_mask)
		grow_variables(b);
	struct variable **slot = scopes_slot(b->scopes, region, name);
	if (!*slot) {
		*slot = arena_alloc(b->arena, sizeof(**slot));
		**slot = (struct variable){
			.name = name, .region = region, .next = region->variables};
		region->variables = *slot;
		b->scopes->tables->variable_count++;
	}
	return *slot;
}

static void add_site(struct builder *b, struct variable *variable, struct binding_site site)
{
	struct binding_site *copy = arena_alloc(b->arena, sizeof(*copy));
	*copy = site;
	*(variable->last_site ? &variable->last_site->next : &variable->sites) = copy;
	variable->last_site = copy;
	variable->site_count++;
}

static void declare(struct builder *b, struct region *region, const char *name,
		    struct binding_site site)
{
	struct variable *variable = variable_in(b, region, name);
	if (variable->redirect && variable->redirect == b->scopes->file)
		variable = variable_in(b, variable->redirect, name);
	add_site(b, variable, site);
}

static void note(struct builder *b, struct region *region, const char *key, const struct form *form)
{
	declare(b, region, key, (struct binding_site){.form = form});
}

static void bind_name(struct builder *b, const struct form *name, struct binding_site site,
		      struct region *region, bool declares)
{
	struct region *own = past_blocks(region);
	const struct variable *known = scopes_find(b->scopes, own, name->name);
	bool shared = b->does->blocks_share_variables && own->form->flags & FORM_ARROW;
	if (site.form->flags & FORM_EXPORT)
		declare(b, b->scopes->exports, name->name, site);
	else if (declares && !(known && known->redirect && region == own))
		declare(b, site.form->flags & FORM_HOISTED ? own : region, name->name, site);
	else if (b->does->assignment_declares && !shared &&
		 !(known && known->redirect && known->redirect != b->scopes->file))
		declare(b, own, name->name, site);
	else
		vec_push(&b->later, (struct assignment){name, site});
}

/* The target has been visited. */
static void bind(struct builder *b, const struct form *target, struct binding_site site,
		 struct region *region, bool declares)
{
	struct binding_site part = {.form = site.form};
	if (target == form_none())
		return;
	switch (target->kind) {
	case FORM_NAME:
		scopes_place(b->scopes, target)->is_written = !(site.form->flags & FORM_COMPOUND);
		site.value = target->aside ? NULL : site.value;
		bind_name(b, target, site, region, declares);
		break;
	case FORM_FIELD:
	case FORM_INDEX:
		scopes_place(b->scopes, target)->is_written = !(site.form->flags & FORM_COMPOUND);
		vec_push(&b->later, (struct assignment){target, site});
		break;
	case FORM_PAIR:
		if (!site.key && form_key(target)->kind == FORM_TEXT)
			part = (struct binding_site){site.form, site.value, form_key(target)->name,
						     NULL};
		bind(b, form_value(target), part, region, declares);
		break;
	case FORM_CAST:
	case FORM_SPREAD:
		if (target->kind == FORM_CAST && form_value(target)->kind == FORM_NAME)
			part.value = target;
		bind(b, form_value(target), part, region, declares);
		break;
	case FORM_MAP:
	case FORM_LIST:
	case FORM_MIX:
	case FORM_UNKNOWN:
		form_each_item (item, target)
			bind(b, item, target->kind == FORM_MAP ? site : part, region, declares);
		break;
	default:
		break;
	}
}

static void visit_children(struct builder *b, const struct form *form, struct region *region)
{
	form_each (child, form)
		visit(b, child, form, region);
}

static struct region *with_type_parameters(struct builder *b, const struct form *form,
					   struct region *region)
{
	if (form_type_parameters(form)->count)
		region = region_new(b, REGION_BLOCK, form, region);
	visit(b, form_type_parameters(form), form, region);
	return region;
}

static void declare_definition(struct builder *b, const struct form *form,
			       const struct form *parent, struct region *region,
			       struct region *inside)
{
	const char *key = form->name;
	if (!key || (form->flags & FORM_LAMBDA && !(parent->flags & FORM_MEMBERS)))
		return;
	if (form_owner(form)->kind == FORM_NAME)
		key = scopes_method_key(form_owner(form)->name, key);
	else if (form->kind == FORM_FUNCTION)
		key = scopes_function_key(b->scopes, key);
	if (form->flags & FORM_SCOPE && !(parent->flags & FORM_EXPORT))
		region = inside->parent = region_new(b, REGION_BLOCK, form, inside->parent);
	else if (form->kind == FORM_FUNCTION || !b->rules->has_block_scopes)
		region = past_blocks(region);
	declare(b, region, key, (struct binding_site){.form = form, .value = form});
	/* A computed name may be any. */
	region->is_open |=
		*key == '[' && !text_starts_with(key, "[]") && !text_starts_with(key, "[Symbol.");
}

static void visit_parameters(struct builder *b, const struct form *list,
			     const struct form *function, struct region *outside,
			     struct region *inside)
{
	if (list == form_none())
		return;
	*scopes_place(b->scopes, list) =
		(struct form_place){.form = list, .parent = function, .around = inside};
	form_each_item (parameter, list) {
		*scopes_place(b->scopes, parameter) =
			(struct form_place){.form = parameter, .parent = list, .around = inside};
		/* Where a class's body runs as it is read, so do the defaults of its methods. */
		form_each (child, parameter)
			visit(b, child, parameter,
			      child != form_target(parameter) && (b->rules->passes_receiver ||
								  child != form_default(parameter))
				      ? outside
				      : inside);
		bind(b, form_target(parameter), (struct binding_site){.form = parameter}, inside,
		     true);
	}
}

static void visit_function(struct builder *b, const struct form *form, const struct form *parent,
			   struct region *region)
{
	struct region *outside = with_type_parameters(b, form, region),
		      *inside = region_new(b, REGION_FUNCTION, form, outside);
	scopes_place(b->scopes, form)->inside = inside;
	declare_definition(b, form, parent, region, inside);
	visit(b, form_decorators(form), form, region);
	visit(b, form_owner(form), form, region);
	visit(b, form_captures(form), form, region);
	form_each_item (name, form_captures(form)) {
		if (name->kind == FORM_NAME)
			note(b, inside, name->name, name);
		if (name->kind == FORM_NAME && name->flags & FORM_BY_REFERENCE)
			note(b, past_blocks(region), name->name, name);
	}
	visit_parameters(b, form_parameters(form), form, outside, inside);
	visit_parameters(b, form_results(form), form, outside, inside);
	visit(b, form_body(form), form, inside);
	if (form->aside)
		visit(b, form->aside, form, region);
}

static void visit_class(struct builder *b, const struct form *form, const struct form *parent,
			struct region *region)
{
	struct region *outside = with_type_parameters(b, form, region),
		      *inside = region_new(b, REGION_CLASS, form, outside);
	scopes_place(b->scopes, form)->inside = inside;
	declare_definition(b, form, parent, region, inside);
	form_each (child, form)
		if (child != form_type_parameters(form))
			visit(b, child, form, child == form_body(form) ? inside : outside);
}

static void visit_macro(struct builder *b, const struct form *form, struct region *class)
{
	const char *name = form_last_name(form);
	if (words_contain(b->rules->member_macros, name)) {
		form_each_item (argument, form) {
			if (argument->kind == FORM_TEXT)
				note(b, class, scopes_function_key(b->scopes, argument->name),
				     form);
			class->is_open |= argument->kind != FORM_TEXT;
		}
	} else if (words_contain(b->rules->mixin_macros, name)) {
		note(b, class, NAME("*"), form);
	} else {
		class->is_open |= !words_contain(b->rules->plain_macros, name);
	}
}

static void note_probe(struct builder *b, const struct form *probed, struct region *region)
{
	while (probed->kind == FORM_FIELD || probed->kind == FORM_INDEX)
		probed = form_object(probed);
	if (probed->kind == FORM_NAME)
		note(b,
		     scopes_is_private_name(b->scopes, probed->name) ? past_blocks(region)
								     : b->scopes->file,
		     scopes_probed_key(probed->name), probed);
}

/* `name in cls.__dict__`, and `self.__dict__.items()`. */
static bool only_looks(const struct form *user)
{
	return (user->kind == FORM_BINARY && user->name == NAME("in")) ||
	       (user->kind == FORM_FIELD &&
		words_contain("get items keys values copy", user->name));
}

/* Where such a call acts on the file's names, some ways of making it add none. */
static bool only_reads_scope(const struct builder *b, const struct form *call,
			     const struct region *region)
{
	const struct form *user = scopes_parent(b->scopes, call),
			  *outer = scopes_parent(b->scopes, user);
	/* `eval` gives the value of an expression. */
	if (b->rules->declares_exports)
		return user->kind != FORM_BLOCK;
	/* `exec` gets a table of its own, or is given a function's. */
	if (call->count > 1)
		return call->count > 2
			       ? call->kids[2]->kind == FORM_NAME || call->kids[2]->kind == FORM_MAP
			       : region->kind == REGION_FUNCTION;
	return only_looks(user) || user->kind == FORM_SPREAD || user->kind == FORM_BINARY ||
	       (user->kind == FORM_INDEX && form_target(outer) != user) ||
	       (user->kind == FORM_CALL &&
		words_contain("eval __import__ format_map list sorted dict", form_last_name(user)));
}

static void visit_call(struct builder *b, const struct form *form, struct region *region)
{
	const struct form *callee = form_callee(form);
	const char *name = callee->kind == FORM_NAME ? callee->name : "";
	if (words_contain(b->rules->scope_openers, name) &&
	    (b->rules->local_initials || !only_reads_scope(b, form, region)))
		(b->rules->local_initials ? past_blocks(region) : b->scopes->file)->is_open = true;
	if (*name && b->rules->member_macros && region->kind == REGION_CLASS)
		visit_macro(b, form, region);
	bool probes = words_contain(b->rules->probes, name);
	form_each_item (argument, form) {
		if (probes)
			note_probe(b, argument, region);
		const struct form *passed =
			argument->kind == FORM_PAIR ? form_value(argument) : argument;
		if (b->rules->filling_calls && passed->kind == FORM_NAME &&
		    scopes_is_private_name(b->scopes, passed->name))
			declare(b, past_blocks(region), scopes_passed_key(passed->name),
				(struct binding_site){.form = form, .value = argument});
	}
}

static bool is_exports(const struct form *form)
{
	return form->name == NAME("exports") &&
	       (form->kind == FORM_NAME ||
		(form->kind == FORM_FIELD && form_object(form)->kind == FORM_NAME &&
		 form_object(form)->name == NAME("module")));
}

/* `setattr(other, ...)` and `Object.assign({}, ...)` add nothing to the class around them. */
static bool acts_on_another(const struct builder *b, const struct form *word,
			    const struct form *call, const struct region *class)
{
	if (b->rules->reopens_classes || form_callee(call) != word || call->count < 2 ||
	    word->name == NAME("__setattr__"))
		return false;
	const struct form *object = call->kids[1];
	if (object->kind == FORM_FIELD)
		return !words_contain("prototype __class__ __dict__ constructor", object->name);
	return object->kind == FORM_MAP ||
	       (object->kind == FORM_NAME && object->name != class->form->name &&
		!words_contain("this self cls that me obj instance inst", object->name));
}

static void visit_word(struct builder *b, const struct form *form, const struct form *parent,
		       struct region *region)
{
	struct region *class = (struct region *)region_enclosing(region, REGION_CLASS);
	if (class && !class->is_open)
		class->is_open = words_contain(b->rules->class_openers, form->name) &&
				 !acts_on_another(b, form, parent, class) && !only_looks(parent);
	if (form->kind == FORM_NAME && words_contain(b->rules->argument_readers, form->name))
		past_blocks(region)->reads_any_arguments = true;
	if (!b->rules->declares_exports || !is_exports(form))
		return;
	b->scopes->is_module = true;
	/* Whatever else holds the object may add to it. */
	bool plain = parent->kind == FORM_FIELD ||
		     (form_target(parent) == form &&
		      scopes_parent(b->scopes, parent)->kind == FORM_BLOCK);
	b->scopes->exports->is_open |= !plain;
}

static void visit_outer_names(struct builder *b, const struct form *form, struct region *region)
{
	struct region *own = past_blocks(region);
	form_each_item (name, form) {
		if (name->kind != FORM_NAME)
			continue;
		if (b->rules->local_initials)
			note(b, own, name->name, form);
		else if (own != b->scopes->file)
			variable_in(b, own, name->name)->redirect =
				form->kind == FORM_GLOBAL ? b->scopes->file : own->parent;
		scopes_place(b->scopes, name)->is_written = true;
	}
}

static struct region *region_for(struct builder *b, const struct form *form,
				 const struct form *parent, struct region *region)
{
	if (form->flags & FORM_MEMBERS) {
		region = region_new(b, REGION_CLASS, form, region);
		region->is_open = true;
		return region;
	}
	bool opens =
		form->flags & FORM_SCOPE || form->kind == FORM_HANDLER || form->kind == FORM_EACH;
	bool is_body = parent->kind == FORM_FUNCTION && form->kind == FORM_BLOCK;
	if (opens && !is_body && (b->rules->has_block_scopes || form->kind == FORM_LIST))
		return region_new(b, REGION_BLOCK, form, region);
	return region;
}

static void visit(struct builder *b, const struct form *form, const struct form *parent,
		  struct region *region)
{
	struct form_place *place = scopes_place(b->scopes, form);
	if (form == form_none() || place->form)
		return;
	*place = (struct form_place){.form = form, .parent = parent, .around = region};
	if (form->kind == FORM_FUNCTION || form->kind == FORM_CLASS) {
		(form->kind == FORM_CLASS ? visit_class : visit_function)(b, form, parent, region);
		b->scopes->is_strict |= region == b->scopes->file && form->flags & FORM_PUBLIC &&
					!(form->flags & FORM_LAMBDA);
		return;
	}
	struct region *inside = place->inside = region_for(b, form, parent, region);
	if (form->kind == FORM_EACH)
		visit(b, form_collection(form), form, region);
	visit_children(b, form, inside);

	struct binding_site site = {.form = form};
	switch (form->kind) {
	case FORM_ASSIGN:
		site.value = form_value(form)->kind == FORM_NONE ? NULL : form_value(form);
		b->scopes->is_strict |= form->flags & FORM_PUBLIC && region == b->scopes->file;
		bind(b, form_target(form), site, inside, form->flags & FORM_DECLARES);
		break;
	case FORM_EACH:
		bind(b, form_target(form), site, inside, form->flags & FORM_DECLARES);
		break;
	case FORM_HANDLER:
	case FORM_MATCH:
		bind(b, form_target(form), site, inside, b->rules->has_block_scopes);
		break;
	case FORM_CALL:
		visit_call(b, form, inside);
		break;
	case FORM_NAME:
	case FORM_FIELD:
		visit_word(b, form, parent, inside);
		break;
	case FORM_OR:
		if (form->flags & FORM_STRICT && b->rules->index_declares)
			note_probe(b, form_left(form), inside);
		break;
	case FORM_GLOBAL:
	case FORM_NONLOCAL:
		visit_outer_names(b, form, inside);
		break;
	case FORM_IMPORT:
		b->scopes->is_module = true;
		break;
	case FORM_NAMESPACE:
		b->scopes->namespace = b->scopes->namespace ? b->scopes->namespace : form->name;
		break;
	case FORM_REGEX:
		/* A match assigns to the names of its groups. */
		inside->is_open |= b->does->calls_without_parentheses && strstr(form->name, "(?<");
		break;
	case FORM_UNKNOWN:
		past_blocks(inside)->is_open |= words_contain(b->rules->scope_openers, form->name);
		break;
	default:
		break;
	}
}

/* Where an assignment makes no global variable. */
static bool is_strict_code(const struct scopes *scopes, const struct region *region)
{
	for (; region; region = region->parent) {
		const struct form *body =
			region->kind == REGION_FILE ? region->form : form_body(region->form);
		if (region->form->kind == FORM_CLASS ||
		    (body->kind == FORM_BLOCK && body->count && body->kids[0]->kind == FORM_TEXT &&
		     body->kids[0]->name == NAME("use strict")))
			return true;
	}
	return scopes->is_strict;
}

static void assign_name(struct builder *b, const struct form *name, struct binding_site site)
{
	struct region *around = scopes_place(b->scopes, name)->around;
	struct variable *variable = scopes_lookup(b->scopes, around, name->name, name->start);
	if (variable)
		add_site(b, variable, site);
	else if (b->does->assignment_declares)
		declare(b, past_blocks(around), name->name, site);
	else if (!b->rules->is_compiled && !(site.form->flags & FORM_COMPOUND) &&
		 !is_strict_code(b->scopes, around))
		declare(b, b->scopes->file, name->name, site);
}

/* The class of `this`, of `Class` or of `Class.prototype`. */
static struct region *class_behind(struct builder *b, const struct form *object)
{
	if (object->kind == FORM_FIELD && words_contain("prototype __class__", object->name))
		object = form_object(object);
	const struct region *class = scopes_receiver(b->scopes, object);
	const struct variable *variable =
		class || object->kind != FORM_NAME ? NULL : scopes_variable(b->scopes, object);
	if (variable && variable->sites && variable->sites->value &&
	    variable->sites->value->kind == FORM_CLASS)
		class = scopes_inside(b->scopes, variable->sites->value);
	return (struct region *)class;
}

static void assign_member(struct builder *b, const struct form *target, struct binding_site site)
{
	const struct form *object = form_object(target), *root = object;
	struct region *owner = b->rules->declares_exports && is_exports(object)
				       ? b->scopes->exports
				       : class_behind(b, object);
	if (b->rules->declares_exports && is_exports(target))
		declare(b, b->scopes->exports, WHOLE_MODULE, site);
	else if (owner && target->kind == FORM_FIELD)
		declare(b, owner, target->name, site);
	else if (owner)
		owner->is_open |= !b->rules->class_body_runs;
	while (root->kind == FORM_INDEX)
		root = form_object(root);
	if (b->rules->index_declares && target->kind == FORM_INDEX && root->kind == FORM_NAME &&
	    scopes_is_private_name(b->scopes, root->name) && !scopes_variable(b->scopes, root) &&
	    !words_contain(b->rules->builtins, root->name))
		assign_name(b, root, (struct binding_site){.form = site.form});
}

static bool count_form(const struct form *form, void *count)
{
	return ++*(size_t *)count;
}

struct scopes *scopes_build(struct arena *arena, const struct language *language,
			    const struct form *root)
{
	struct scopes *scopes = arena_alloc(arena, sizeof(*scopes));
	struct builder b = {.arena = arena,
			    .scopes = scopes,
			    .rules = language->scoping,
			    .does = language->does};
	*scopes = (struct scopes){
		.language = language,
		.rules = language->scoping,
		.file = region_new(&b, REGION_FILE, root, NULL),
		.exports = region_new(&b, REGION_FILE, root, NULL),
		.tables = arena_alloc(arena, sizeof(*scopes->tables)),
	};
	size_t count = 0, size = 4;
	form_walk(root, count_form, &count);
	while (size < count + count / 2 + 2)
		size *= 2;
	scopes->tables->places = arena_alloc(arena, size * sizeof(struct form_place));
	scopes->tables->place_mask = size - 1;
	grow_variables(&b);

	visit(&b, root, form_none(), scopes->file);
	scopes->is_module |= scopes->is_strict;
	vec_each (assignment, &b.later)
		(assignment->target->kind == FORM_NAME ? assign_name : assign_member)(
			&b, assignment->target, assignment->site);
	vec_release(&b.later);
	return scopes;
}
