/* Other files: imports, definitions found by name, and the decision to read them. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/flow/engine.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_FILES_WANTED 40
#define MAX_FILES_FOR_CHANGE 200
#define MAX_FILES_FOR_PARAMETERS 6
#define MAX_HANDLERS_FOLLOWED 3
#define MAX_IMPLEMENTATIONS 1000
#define MIN_DISTINCT_NAME 6
#define MIN_SERVICE_NAME 4
#define SERVICE_GETTERS "get make resolve app service"

struct module *module_load(struct engine *e, struct source *file)
{
	struct map_entry *entry = map_insert(&e->modules, file->path, strlen(file->path));
	if (entry->value)
		return entry->value;
	struct module *module = entry->value = arena_alloc(e->arena, sizeof(*module));
	module->file = file;
	module->path = module_path(file);
	module->scope = scope_new(e, SCOPE_MODULE, NULL);
	module->scope->module = module;
	scope_keep(e, module->scope);
	if (!source_form(file))
		return module;

	/* What another file does as it loads is that file's own matter. */
	auto_vec hits ignored = {0};
	hits *kept = e->hits;
	e->hits = file == e->file ? kept : &ignored;
	int64_t allowance = file == e->file ? 0 : (int64_t)file->file->size * 4;
	e->fuel += allowance;
	eval_in(e, module->scope, file->form);
	e->hits = kept;
	return module;
}

static unsigned *last_wanted(const struct engine *e, const struct source *file)
{
	return &e->project->wanted[file - file->view->sources];
}

static bool is_readable(const struct engine *e, const struct source *file)
{
	return file == e->file || *last_wanted(e, file) == e->project->analyses;
}

/* What the change touches may take more than its surroundings. */
static unsigned files_allowed(const struct engine *e, const struct source *file,
			      const struct taints *reason, const struct form *at)
{
	bool touched =
		e->follows_change || changeset_change(e->project->job->set, file->path) ||
		changed_step(e->project->job, &(struct step){.file = current_file(e), .at = at});
	taints_each (taint, reason)
		touched |= changed_step(e->project->job, taint->trace) != NULL;
	return touched ? MAX_FILES_FOR_CHANGE + MAX_FILES_WANTED * (e->effort - 1)
		       : MAX_FILES_WANTED * e->effort;
}

bool call_needs_more_files(struct engine *e, const struct call *call)
{
	if (*e->files_wanted < MAX_FILES_WANTED)
		return false;
	const struct taints *carried =
		call_taints(e, call, &(struct selector){.positions = UINT32_MAX, .receiver = true});
	taints_each (taint, carried)
		if (taint->origin < FROM_LOCAL && changed_step(e->project->job, taint->trace))
			return true;
	return false;
}

void note_if_sought(struct engine *e, const struct path *path)
{
	for (; path && e->project->stops_early && !e->meets_sought; path = path->parent)
		e->meets_sought = map_get(&e->project->sought, path->name);
}

static void note_if_holds_sought(struct engine *e, const struct value *value)
{
	note_if_sought(e, value->path);
	for (size_t i = 0; i < value->count && !e->meets_sought; i++)
		note_if_holds_sought(e, value->members[i].value);
}

void note_if_call_is_sought(struct engine *e, const struct call *call)
{
	if (!e->project->stops_early || e->meets_sought)
		return;
	struct operand all[MAX_OPERANDS + 1];
	bool has_input = false;
	size_t count = call_select(
		call, &(struct selector){.positions = UINT32_MAX, .receiver = true}, all);
	for (size_t i = 0; i < count; i++) {
		const struct value *value = all[i].value;
		const struct taints *taints = value_all_taints(e->arena, value);
		bool is_literal = value->flags & VALUE_EXACT && value->kind < VALUE_LIST;
		has_input |= value->flags & VALUE_CARRIER || value->kind == VALUE_FUNCTION ||
			     (e->follows_request && !is_literal);
		taints_each (taint, taints)
			has_input |= taint->origin != FROM_PARAMETER;
	}
	if (!has_input)
		return;
	note_if_sought(e, call->path);
	/* The callee may hand the input to another of its operands. */
	for (size_t i = 0; i < count; i++)
		note_if_holds_sought(e, all[i].value);
}

void want_files(struct engine *e, struct link *link, const struct taints *reason,
		const struct form *at)
{
	bool input = !reason, exported = false;
	taints_each (taint, reason) {
		input |= taint->origin < FROM_RANDOM && taint->safe != e->rules->data_flaws;
		exported |= taint->flags & TAINT_EXPORTED && taint->safe != e->rules->data_flaws;
	}
	/* A parameter matters only on its way to a shell, and only a cheap look is worth it. */
	if (!link || !(input || (exported && link->kind == LINK_MODULE &&
				 *e->files_wanted < MAX_FILES_FOR_PARAMETERS)))
		return;
	link_resolve(e->project, link);
	if (link->is_ambiguous && reason && e->project->tree == TREE_HEAD &&
	    changed_step(e->project->job, &(struct step){.file = current_file(e), .at = at})) {
		auto_free char *why = xformat(
			"input goes to `%s`, which too many files define to tell which runs",
			link->name);
		job_skip(e->project->job, current_file(e)->path, false, why);
	}
	for (size_t i = 0; i < link->count; i++) {
		struct source *file = link->targets[i];
		e->follows_request |= !reason && !is_readable(e, file);
		e->meets_sought |= e->project->stops_early && file != e->file &&
				   map_get(&e->project->sought, file->path);
		const char *text = input || is_readable(e, file) ? NULL : source_text(file);
		if (!is_readable(e, file) && !input &&
		    !(text && text_has_word_of(text, &e->rules->shell_words)))
			continue;
		/* The implementations of one method count as one file. */
		bool counts = link->kind != LINK_IMPLEMENTATION || !i;
		if (!is_readable(e, file) &&
		    (e->last_pass || i >= MAX_IMPLEMENTATIONS ||
		     *e->files_wanted + counts > files_allowed(e, file, reason, at))) {
			e->outcome.skipped_calls = true;
			e->files_refused++;
			continue;
		}
		*e->files_wanted += counts && !is_readable(e, file);
		e->again |= !is_readable(e, file) || link->wanted != e->project->analyses;
		*last_wanted(e, file) = link->wanted = e->project->analyses;
	}
}

static struct module *linked_module(struct engine *e, const struct link *link, size_t position)
{
	bool ready = position < link->count && is_readable(e, link->targets[position]) &&
		     (link->kind == LINK_MODULE || link->wanted == e->project->analyses);
	return ready ? module_load(e, link->targets[position]) : NULL;
}

static struct link *if_promising(struct link *link)
{
	return link->resolved && !link->count && !link->is_ambiguous ? NULL : link;
}

/* A bare call may reach a method of a base or a mixin that another file defines. */
static const struct value *inherited_method(struct engine *e, const struct module *module,
					    const char *name)
{
	struct source *file = current_file(e);
	for (size_t i = 0;
	     e->does->has_implicit_this && e->frame->scope->class && i < module->classes.len; i++) {
		struct class *class = module->classes.items[i];
		const struct slot *slot = class->name ? scope_find(e, class->scope, name) : NULL;
		if (!slot || slot->value->kind != VALUE_FUNCTION)
			continue;
		auto_vec sources heirs = {0};
		view_subtypes(file->view, e->family, class->name, &heirs);
		bool inherits = class->form && class->form->flags & FORM_MIXIN &&
				text_has_word(file->code, class->name);
		vec_each (heir, &heirs)
			inherits |= *heir == file;
		if (!inherits)
			continue;
		struct value *method = value_copy(e->arena, slot->value);
		method->self = class_instance(e, class);
		return method;
	}
	return NULL;
}

/* The class as which other languages of the family see a file's top-level members. */
static const struct value *facade_of(struct engine *e, const struct module *module)
{
	const struct value *facade = value_of_kind(e->arena, VALUE_OBJECT);
	vec_each (slot, &module->scope->state.slots)
		if (slot->value->kind == VALUE_FUNCTION || slot->value->kind == VALUE_TEXT)
			facade = value_with_member(e->arena, facade, slot->name, slot->value);
	return facade;
}

/* Many files reopen a namespace, which is no rival for that. */
static bool has_code(const struct value *value)
{
	const struct form *class = value->kind == VALUE_CLASS ? value->class->form : NULL;
	const struct form *body = class ? form_body(class) : form_none();
	for (uint32_t i = 0; i < body->count; i++)
		if (body->kids[i]->kind == FORM_FUNCTION)
			return true;
	return value->kind == VALUE_FUNCTION;
}

const struct value *find_definition(struct engine *e, const char *scope, const char *name,
				    const struct path *path)
{
	struct link *link = project_link(e->project, LINK_DEFINITION, current_file(e), scope, name);
	const struct value *chosen = NULL;
	unsigned rivals = 0;
	for (size_t i = 0; i < link->count; i++) {
		struct module *module = linked_module(e, link, i);
		const struct slot *slot = module ? scope_find(e, module->scope, name) : NULL;
		const struct value *found = slot               ? slot_seen_from_outside(e, slot)
					    : module && !scope ? inherited_method(e, module, name)
							       : NULL;
		if (!found && module && scope && link->count == 1 &&
		    isupper((unsigned char)*name) &&
		    source_does(module->file)->has_top_level_members)
			found = facade_of(e, module);
		if (!found || (chosen && !has_code(found)))
			continue;
		chosen = rivals++ <= e->project->choice ? found : chosen;
	}
	e->project->choices = MAX_OF(e->project->choices, rivals);
	if (chosen)
		return chosen;
	/* What the rules describe is a library's. */
	for (const struct rule *const *rule = rules_matching(e->rules, path); *rule; rule++)
		if (!(*rule)->own && !(*rule)->guessed)
			return value_of_path(e, path, NULL);
	return value_of_path(e, path,
			     link->wanted == e->project->analyses ? NULL : if_promising(link));
}

const struct value *find_in_other_parts(struct engine *e, const struct class *class,
					const char *name)
{
	if (!class || !class->form || !(class->form->flags & FORM_PARTIAL))
		return NULL;
	struct link *link =
		project_link(e->project, LINK_PART, class->scope->module->file, class->name, name);
	link_resolve(e->project, link);
	bool is_unread = false;
	for (size_t i = 0; i < link->count; i++) {
		const struct module *module = linked_module(e, link, i);
		is_unread |= !module;
		for (size_t j = 0; module && j < module->classes.len; j++) {
			struct class *part = module->classes.items[j];
			if (part->name == class->name && class_member(e, part, name, -1))
				return read_member(e, class_instance(e, part), name, e->file->form,
						   true);
		}
	}
	return is_unread ? value_of_path(e, path_unowned(name), link) : NULL;
}

typedef VEC(const struct value *) values;

bool function_is_abstract(const struct value *function)
{
	const struct form *body =
		function->closure->form ? form_body(function->closure->form) : NULL;
	for (uint32_t i = 0; body && body->kind == FORM_BLOCK && i < body->count; i++)
		if (body->kids[i]->kind > FORM_NULL && body->kids[i]->kind != FORM_THROW &&
		    !(body->kids[i]->kind == FORM_UNKNOWN && !body->kids[i]->count))
			return false;
	return body && (body->kind == FORM_NONE || body->kind == FORM_BLOCK);
}

static bool has_method_elsewhere(struct engine *e, const struct class *class, const char *name)
{
	struct link *link = project_link(e->project, LINK_METHOD, class->scope->module->file,
					 class->name, name);
	link_resolve(e->project, link);
	return link->count;
}

/* Whether a method's parameters have the types that an interface declares. One letter is a type
 * parameter. */
static bool takes_declared_types(const struct form *method, const struct form *declared)
{
	const struct form *own = form_parameters(method), *wanted = form_parameters(declared);
	if (own->count != wanted->count + 1)
		return false;
	for (uint32_t i = 0; i < wanted->count; i++) {
		const char *a = form_type(own->kids[i + 1])->name,
			   *b = form_type(wanted->kids[i])->name;
		if (a && b && a != b && isupper((unsigned char)*a) && isupper((unsigned char)*b) &&
		    a[1] && b[1])
			return false;
	}
	return true;
}

/* Where no type says which interfaces it implements, it does so by having all their methods. */
static bool may_implement(struct engine *e, const struct class *class, const struct class *abstract)
{
	if (!e->does->implements_implicitly)
		return e->does->writes_methods_apart || e->does->has_default_exports ||
		       (class->form &&
			form_bases(class->form)->count + form_mixins(class->form)->count);
	const struct form *body =
		abstract && abstract->form ? form_body(abstract->form) : form_none();
	for (uint32_t i = 0; i < body->count; i++) {
		const struct form *member = body->kids[i];
		const char *name = member->aside && member->aside->kind == FORM_FUNCTION
					   ? member->aside->name
					   : NULL;
		const struct slot *slot = name ? scope_find(e, class->scope, name) : NULL;
		const struct closure *method = slot ? slot->value->closure : NULL;
		if (method && method->form && !takes_declared_types(method->form, member->aside))
			return false;
		if (name && !slot && !has_method_elsewhere(e, class, name))
			return false;
	}
	return true;
}

/* As in `Note.parse = function`, which a factory of models holds. */
static const struct form *assigned_method(const struct form *form, const struct link *link)
{
	const struct form *target = form->kind == FORM_ASSIGN ? form_target(form) : form_none();
	if (target->kind == FORM_FIELD)
		return target->name == link->name && form_object(target)->name == link->scope &&
				       form_value(form)->kind == FORM_FUNCTION
			       ? form_value(form)
		       : target->name == NAME("exports") ? assigned_method(form_value(form), link)
							 : NULL;
	const struct form *found = NULL;
	for (uint32_t i = 0; !found && i < form->count; i++)
		found = assigned_method(form->kids[i], link);
	return found;
}

static void add_methods(struct engine *e, const struct module *module, const struct link *link,
			const struct value *receiver, values *out)
{
	bool is_own = link->kind == LINK_METHOD && link->scope;
	for (size_t i = 0; i < module->classes.len; i++) {
		struct class *class = module->classes.items[i];
		const struct slot *slot = is_own && class->name != link->scope
						  ? NULL
						  : scope_find(e, class->scope, link->name);
		if (!slot || slot->value->kind != VALUE_FUNCTION || !slot->value->closure->form ||
		    slot->value->closure->form->kids[1]->kind == FORM_NONE ||
		    (link->kind == LINK_IMPLEMENTATION &&
		     (class == receiver->class || !may_implement(e, class, receiver->class))))
			continue;
		struct value *method = value_copy(e->arena, slot->value);
		method->self = is_own && receiver->class ? receiver : class_instance(e, class);
		vec_push(out, method);
	}
	const struct slot *slot =
		!out->len && e->does->paths_name_modules && link->kind == LINK_METHOD
			? scope_find(e, module->scope, link->name)
			: NULL;
	if (slot && slot->value->kind == VALUE_FUNCTION && slot->value->closure->form &&
	    !function_is_abstract(slot->value))
		vec_push(out, slot->value);
	const struct form *assigned = !out->len && is_own && e->does->has_dynamic_this
					      ? assigned_method(module->file->form, link)
					      : NULL;
	if (assigned)
		vec_push(out, closure_new(e, assigned, module->scope));
}

static bool is_described_by_rule(struct engine *e, const struct value *receiver, const char *name)
{
	for (const struct rule *const *rule =
		     rules_matching(e->rules, path_child(receiver->path, name));
	     *rule; rule++)
		if (!(*rule)->guessed)
			return true;
	return false;
}

static bool only_declares(const struct class *class, const char *name)
{
	const struct form *body = class->form ? form_body(class->form) : form_none();
	for (uint32_t i = 0; i < body->count; i++) {
		const struct form *declared = body->kids[i]->aside;
		if (declared && declared->kind == FORM_FUNCTION && declared->name == name)
			return true;
	}
	return false;
}

/* The name by which a container was asked for a service: `mailer` in `app.mailer`, `app["mailer"]`,
 * `app.get("mailer")` and `app(Mailer::class)`. NULL for anything else. */
static const char *service_name(const struct form *form)
{
	const struct form *key = form->kind == FORM_INDEX ? form_key(form) : form_none();
	if (form->kind == FORM_CALL && form->count == 2 &&
	    words_contain(SERVICE_GETTERS, form_callee(form)->name ?: ""))
		key = form->kids[1]->name == NAME("class") ? form_object(form->kids[1])
							   : form->kids[1];
	if (key->kind == FORM_TEXT)
		return key->name;
	if (key->kind == FORM_NAME || key->kind == FORM_FIELD)
		return isupper((unsigned char)*key->name) ? key->name : NULL;
	return form->kind == FORM_FIELD ? form->name : NULL;
}

/* A service of no known type is taken for the class, or the model, that is named as it is. */
static struct link *service_link(struct engine *e, const struct call *call,
				 const struct value *receiver)
{
	const char *service = call->receiver.form && receiver->path && !receiver->class &&
					      !(receiver->flags & VALUE_TAINTED) &&
					      !e->does->variables_keep_their_type
				      ? service_name(call->receiver.form)
				      : NULL;
	if (!service || strlen(service) < MIN_SERVICE_NAME)
		return NULL;
	char *class = arena_copy(e->arena, service, strlen(service)), *end = class;
	for (const char *at = service; *at; at++)
		if (*at != '_')
			*end++ = at == service || at[-1] == '_' ? (char)toupper((unsigned char)*at)
								: *at;
	*end = '\0';
	if (!view_definers(e->project->view, e->family, name_of(class)))
		return NULL;
	struct link *link = project_link(e->project, LINK_METHOD, current_file(e), name_of(class),
					 call->path->name);
	link_resolve(e->project, link);
	return link->count ? link : NULL;
}

/* Where a method may be that the receiver's class, as far as it was read, gives no body. */
static struct link *method_link(struct engine *e, const struct value *receiver, const char *name)
{
	struct class *class = receiver->class;
	if (class) {
		const struct value *declared = class_member(e, class, name, -1);
		bool is_abstract = (class->form && class->form->flags & FORM_INEXACT) ||
				   (!e->does->writes_methods_apart &&
				    (declared ? declared->kind == VALUE_FUNCTION
					      : only_declares(class, name)));
		return !class->name || !(is_abstract || e->does->writes_methods_apart)
			       ? NULL
			       : project_link(e->project,
					      is_abstract ? LINK_IMPLEMENTATION : LINK_METHOD,
					      class->scope->module->file, class->name, name);
	}
	/* A trait, or an interface that is gone once compiled, is only the name of a type. */
	if (receiver->path && isupper((unsigned char)*receiver->path->name) &&
	    (e->does->has_default_exports || e->does->paths_name_modules) &&
	    path_root(receiver->path)->name != NAME("?") &&
	    !is_described_by_rule(e, receiver, name)) {
		struct link *link = project_link(e->project, LINK_IMPLEMENTATION, current_file(e),
						 receiver->path->name, name);
		link_resolve(e->project, link);
		if (link->count)
			return link;
	}
	bool unowned = receiver->path && (path_root(receiver->path)->name == NAME("?") ||
					  (e->does->paths_name_modules && !receiver->taints));
	if (!unowned || e->does->variables_keep_their_type || strlen(name) < MIN_DISTINCT_NAME ||
	    receiver->flags & VALUE_CARRIER || is_described_by_rule(e, receiver, name))
		return NULL;
	return project_link(e->project, LINK_METHOD, current_file(e), NULL, name);
}

/* Whether the call only hands the request on to one of many handlers, as middleware does. Their
 * declared types make it input again, so each is analysed by itself. */
static bool only_hands_request_on(struct engine *e, const struct call *call, struct link *link)
{
	if (!link || link->kind != LINK_IMPLEMENTATION || !e->does->enforces_declared_types)
		return false;
	bool has_request = false;
	for (size_t i = 0; i < call->count; i++) {
		const struct value *value = call->operands[i].value;
		has_request |= value->flags & VALUE_CARRIER;
		if (!(value->flags & VALUE_CARRIER) &&
		    taints_from(e->arena, value_all_taints(e->arena, value), FROM_REQUEST))
			return false;
	}
	link_resolve(e->project, link);
	return has_request && link->count > MAX_HANDLERS_FOLLOWED;
}

const struct value *call_elsewhere(struct engine *e, const struct call *call,
				   const struct value *receiver, const struct taints *reason)
{
	bool input = !reason;
	taints_each (taint, reason)
		input |= taint->origin < FROM_RANDOM;
	struct link *link = input ? service_link(e, call, receiver)
					    ?: method_link(e, receiver, call->path->name)
				  : NULL;
	if (only_hands_request_on(e, call, link))
		return NULL;
	want_files(e, link, reason, call->at);
	auto_vec values methods = {0};
	for (size_t i = 0; link && i < link->count; i++) {
		const struct module *module = linked_module(e, link, i);
		if (module)
			add_methods(e, module, link, receiver, &methods);
	}
	if (!methods.len)
		return NULL;
	/* Each implementation is a branch. */
	const struct value *result = NULL;
	auto_state struct state before = state_copy(e, current(e));
	auto_state struct state after = {0};
	for (size_t i = 0; i < (link->kind == LINK_IMPLEMENTATION ? methods.len : 1); i++) {
		auto_state struct state branch = state_copy(e, &before);
		state_swap(current(e), &branch);
		struct call one = *call;
		one.callee = choose_overload(e, methods.items[i], call);
		result = value_join(e->arena, result, call_defined(e, &one));
		state_join(e, &after, current(e));
	}
	state_swap(current(e), &after);
	return result;
}

const struct value *find_imported_static(struct engine *e, const char *name)
{
	struct source *file = current_file(e);
	vec_each (import, source_imports(file)) {
		bool takes_all = import->flags & IMPORT_MEMBER && import->flags & IMPORT_WILDCARD;
		struct source *target = takes_all ? import_target(file, import) : NULL;
		const struct path *path = target && text_has_word(source_text(target), name)
						  ? path_parse(import->module)
						  : NULL;
		if (!path || !path->parent)
			continue;
		const char *package = name_of_bytes(import->module, strlen(import->module) -
									    strlen(path->name) - 1);
		return read_member(e, find_definition(e, package, path->name, path), name,
				   file->form, true);
	}
	return NULL;
}

/* CommonJS: what was stored in `module.exports` and `exports`, or NULL. */
const struct value *module_exports(struct engine *e, const struct module *module)
{
	const struct slot *holder = scope_find(e, module->scope, NAME("module")),
			  *loose = scope_find(e, module->scope, NAME("exports"));
	const struct value *exports = holder ? value_member(holder->value, NAME("exports")) : NULL;
	for (size_t i = 0;
	     exports && loose && loose->value->kind != VALUE_LIST && i < loose->value->count; i++)
		exports = value_with_member(e->arena, exports, loose->value->members[i].key,
					    loose->value->members[i].value);
	return exports ? exports : loose ? loose->value : NULL;
}

static const struct value *module_value(struct engine *e, const char *name, const struct path *path)
{
	struct link *link = project_link(e->project, LINK_MODULE, current_file(e), name, NULL);
	link_resolve(e->project, link);
	path = link->real_module ? path_parse(link->real_module) : path;
	const struct module *module =
		e->does->has_default_exports ? linked_module(e, link, 0) : NULL;
	const struct value *exports = module ? module_exports(e, module) : NULL;
	if (exports)
		return exports;
	struct value *value = value_copy(
		e->arena, value_of_path(e, path, link->count || link->folder ? link : NULL));
	value->kind = VALUE_MODULE;
	return value;
}

static bool link_mentions(const struct link *link, const char *name)
{
	struct source *file = link->count ? link->targets[0] : NULL;
	return file && find_word(source_text(file), source_size(file), name);
}

/* Of the files that are not read yet, one that has the name comes first: there may be hundreds. */
static const struct value *starred_member(struct engine *e, const struct module *module,
					  const char *name)
{
	const struct value *unread = NULL, *likely = NULL;
	for (size_t i = 0; i < module->starred.len && e->depth < 200 && --e->fuel > 0; i++) {
		e->depth += 20;
		const struct value *found = module_member(e, module->starred.items[i], name);
		e->depth -= 20;
		if (found->kind != VALUE_UNKNOWN)
			return found;
		unread = !unread && found->unread ? found : unread;
		if (!likely && found->unread && link_mentions(found->unread, name))
			likely = found;
	}
	return likely ? likely : unread;
}

static const struct value *submodule(struct engine *e, const struct link *link, const char *name,
				     const struct path *path)
{
	const char *spec = name_of(arena_format(e->arena, "%s%s%s", link->scope,
						text_ends_with(link->scope, ".") ? "" : ".", name));
	struct link *inner = project_link(e->project, LINK_MODULE, link->from, spec, NULL);
	link_resolve(e->project, inner);
	if (!inner->count && !inner->folder)
		return NULL;
	struct value *value = value_copy(e->arena, value_of_path(e, path, inner));
	value->kind = VALUE_MODULE;
	return value;
}

const struct value *module_member(struct engine *e, const struct value *module, const char *name)
{
	struct link *link = module->unread;
	const struct path *path =
		module->path ? path_child(module->path, name) : path_unowned(name);
	if (module->kind != VALUE_MODULE)
		return read_member(e, module, name, e->file->form, true);
	if (!link || link->kind != LINK_MODULE)
		return name == NAME("default") ? module : value_of_path(e, path, NULL);
	if (ecosystem_of(e->family)->packages_are_folders)
		return find_definition(e, link->folder, name, path);

	const struct module *loaded = linked_module(e, link, 0);
	const struct slot *slot = loaded ? scope_find(e, loaded->scope, name) : NULL;
	const struct value *found = slot ? slot_seen_from_outside(e, slot) : NULL;
	if (!found && link->folder)
		found = submodule(e, link, name, path);
	if (!found && loaded)
		found = starred_member(e, loaded, name);
	return found ? found : value_of_path(e, path, loaded || !link->count ? NULL : link);
}

/* Go names a package without its major version. */
static const struct path *import_path(const char *name)
{
	const struct path *path = path_parse(name);
	bool version = path->parent && path->name[0] == 'v' && path->name[1] >= '0' &&
		       path->name[1] <= '9';
	return version ? path->parent : path;
}

const struct value *eval_import(struct engine *e, const struct form *form)
{
	const char *member = form->kids[0]->name;
	const struct path *path = import_path(form->name);
	if (e->does->has_qualified_names)
		return member ? find_definition(e, *form->name ? form->name : NULL, member,
						*form->name ? path_child(path, member)
							    : path_child(NULL, member))
			      : value_of_path(e, path, NULL);
	const struct value *module = module_value(e, form->name, path);
	if (!member)
		return module;
	if (member != NAME("default"))
		return module_member(e, module, member);
	const struct value *found = module_member(e, module, member);
	return found->path && found->path->name == member && found->kind == VALUE_UNKNOWN ? module
											  : found;
}
