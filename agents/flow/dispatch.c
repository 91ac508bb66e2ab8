/* Calls a method whose body is in a subtype, or in another file than its class. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/scopes.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/module.h"
#include "agents/job/words.h"

#define MAX_HANDLERS_FOLLOWED 3
#define MIN_DISTINCT_NAME 6
#define MIN_SERVICE_NAME 4
#define SERVICE_GETTERS "get make resolve app service"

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

/* The names of a protocol's methods, with spaces between; NULL for any other class. */
static const char *protocol_methods(struct engine *e, const struct class *class)
{
	bool is_protocol = false;
	form_each_item (base, form_bases(class && class->form ? class->form : form_none()))
		is_protocol |= e->does->structural_base &&
			       text_equal(form_last_name(base), e->does->structural_base);
	if (!is_protocol)
		return NULL;
	auto_buf struct buf names = BUF_INIT(4 * KIB);
	form_each_item (member, form_body(class->form))
		if (member->kind == FORM_FUNCTION && !form_decorators(member)->count)
			buf_printf(&names, "%s ", member->name);
	return name_of(buf_text(&names));
}

/* Whether the class has each method of the protocol, with its parameters, or may inherit it. */
static bool fits_protocol(struct engine *e, const struct class *class, const struct class *protocol)
{
	form_each_item (wanted, form_body(protocol->form)) {
		if (wanted->kind != FORM_FUNCTION || form_decorators(wanted)->count)
			continue;
		const struct slot *slot = scope_find(e, class->scope, wanted->name);
		const struct form *own =
			slot && slot->value->closure ? slot->value->closure->form : NULL;
		if (own ? form_parameters(own)->count < form_parameters(wanted)->count
			: !form_bases(class->form ?: form_none())->count)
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

/* As in `const disk: Store = {drop() {}}` and `function open(): Store { return {drop() {}} }`. */
static void add_literal_methods(struct engine *e, const struct module *module,
				const struct form *form, const struct link *link, bool is_typed,
				values *out)
{
	const struct form *results = form_results(form);
	is_typed |= (form->kind == FORM_ASSIGN && form_type(form)->name == link->scope) ||
		    (results->count && form_type(results->kids[0])->name == link->scope);
	if (is_typed && form_key(form)->name == link->name &&
	    form_value(form)->kind == FORM_FUNCTION)
		vec_push(out, closure_new(e, form_value(form), module->scope));
	for (uint32_t i = 0; form->kind != FORM_PAIR && i < form->count && --e->fuel > 0; i++)
		add_literal_methods(e, module, form->kids[i], link, is_typed, out);
}

/* An enumeration's constants may each have the method. */
static void add_constants_methods(struct engine *e, struct class *class, const char *name,
				  values *out)
{
	for (size_t i = 0; i < class->scope->state.slots.len; i++) {
		const struct value *constant = class->scope->state.slots.items[i].value;
		if (constant->class == class && value_member(constant, name))
			vec_push(out, read_member(e, constant, name, e->file->form, true));
	}
}

static void add_methods(struct engine *e, const struct module *module, const struct link *link,
			const struct value *receiver, values *out)
{
	bool is_own = link->kind == LINK_METHOD && link->scope;
	size_t before = out->len;
	for (size_t i = 0; i < module->classes.len; i++) {
		struct class *class = module->classes.items[i];
		const struct slot *slot = is_own && class->name != link->scope
						  ? NULL
						  : scope_find(e, class->scope, link->name);
		if (!slot || slot->value->kind != VALUE_FUNCTION || !slot->value->closure->form ||
		    slot->value->closure->form->kids[1]->kind == FORM_NONE ||
		    (link->kind >= LINK_IMPLEMENTATION &&
		     (class == receiver->class ||
		      !(link->kind == LINK_LOOKALIKE ? fits_protocol
						     : may_implement)(e, class, receiver->class))))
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
	if (out->len == before && link->kind == LINK_IMPLEMENTATION &&
	    e->does->has_default_exports && module->file->form)
		add_literal_methods(e, module, module->file->form, link, false, out);
	const struct form *assigned = !out->len && is_own && e->does->has_dynamic_this
					      ? assigned_method(module->file->form, link)
					      : NULL;
	if (assigned)
		vec_push(out, closure_new(e, assigned, module->scope));
}

bool is_described(struct engine *e, const struct path *path)
{
	for (const struct rule *const *rule = rules_matching(e->rules, path); *rule; rule++)
		if (!(*rule)->guessed)
			return true;
	return false;
}

const struct form *class_declaration(const struct class *class, const char *name)
{
	const struct form *body = class->form ? form_body(class->form) : form_none();
	for (uint32_t i = 0; i < body->count; i++) {
		const struct form *declared = body->kids[i]->aside;
		if (declared && declared->kind == FORM_FUNCTION && declared->name == name)
			return declared;
	}
	return NULL;
}

void want_inherited(struct engine *e, const struct call *call, const struct taints *reason)
{
	const struct value *receiver = call->receiver.value;
	bool is_bare = !receiver && e->does->has_implicit_this && call->written &&
		       call->written->kind == FORM_NAME;
	struct class *class = receiver ? receiver->class : is_bare ? e->frame->scope->class : NULL;
	if (class && call->path && !is_described(e, call->path))
		want_ancestors(e, class, call->path->name, reason, call->at);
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
	return form->kind == FORM_FIELD ? form->name + (*form->name == '@') : NULL;
}

/* `mail_queue` as `MailQueue`, or as `Mail_Queue`. */
static const char *capitalised(struct engine *e, const char *name, bool keeps_underscores)
{
	char *class = arena_copy(e->arena, name, strlen(name)), *end = class;
	for (const char *at = name; *at; at++)
		if (*at != '_' || keeps_underscores)
			*end++ = at == name || at[-1] == '_' ? (char)toupper((unsigned char)*at)
							     : *at;
	*end = '\0';
	return name_of(class);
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
	if (!service || (strlen(service) < MIN_SERVICE_NAME && !isupper((unsigned char)*service)))
		return NULL;
	const char *names[] = {
		capitalised(e, service, false), capitalised(e, service, true),
		name_of(arena_format(e->arena, "%sInterface", capitalised(e, service, false)))};
	for (size_t i = 0;
	     i <
	     (e->does->has_qualified_names && !e->does->has_implicit_this ? COUNT_OF(names) : 1);
	     i++) {
		if (!view_definers(e->project->view, e->family, names[i]))
			continue;
		struct link *link =
			project_link(e->project, i == 2 ? LINK_IMPLEMENTATION : LINK_METHOD,
				     current_file(e), names[i], call->path->name);
		link_resolve(e->project, link);
		return link->count ? link : NULL;
	}
	return NULL;
}

/* As in `uploader.delete_file(name)`, where no `uploader` is in sight. */
static bool is_helper_s_result(const struct engine *e, const struct value *receiver)
{
	return e->does->calls_without_parentheses && !receiver->taints && !receiver->path->parent &&
	       islower((unsigned char)*receiver->path->name);
}

/* Where a method may be that the receiver's class, as far as it was read, gives no body. */
static struct link *method_link(struct engine *e, const struct value *receiver, const char *name)
{
	struct class *class = receiver->class;
	const char *methods = protocol_methods(e, class);
	if (methods && words_contain(methods, name)) {
		struct link *link = project_link(e->project, LINK_LOOKALIKE,
						 class->scope->module->file, methods, name);
		link_resolve(e->project, link);
		if (link->count)
			return link;
	}
	if (class) {
		const struct value *declared = class_member(e, class, name, -1);
		bool is_abstract = (class->form && class->form->flags & FORM_INEXACT) ||
				   (!e->does->writes_methods_apart &&
				    (declared ? declared->kind == VALUE_FUNCTION
					      : class_declaration(class, name) != NULL));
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
	    (!is_described(e, path_child(receiver->path, name)) ||
	     (e->does->has_default_exports && is_described(e, path_unowned(name))))) {
		struct link *link = project_link(e->project, LINK_IMPLEMENTATION, current_file(e),
						 receiver->path->name, name);
		link_resolve(e->project, link);
		if (link->count)
			return link;
	}
	bool unowned = receiver->path && (path_root(receiver->path)->name == NAME("?") ||
					  (e->does->paths_name_modules && !receiver->taints) ||
					  is_helper_s_result(e, receiver));
	if (!unowned || e->does->variables_keep_their_type || strlen(name) < MIN_DISTINCT_NAME ||
	    receiver->flags & VALUE_CARRIER || is_described(e, path_child(receiver->path, name)))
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
	if (link && link->kind == LINK_IMPLEMENTATION && receiver->class && e->does->has_overloads)
		add_constants_methods(e, receiver->class, link->name, &methods);
	if (!methods.len)
		return NULL;
	auto_vec VEC(struct call) calls = {0};
	for (size_t i = 0;
	     i < (link->kind >= LINK_IMPLEMENTATION || (!link->scope && link->count > 1)
			  ? methods.len
			  : 1);
	     i++)
		vec_push(&calls, *call)->callee = choose_overload(e, methods.items[i], call);
	const struct value *result = call_each(e, calls.items, calls.len, call_defined);
	/* A rule for a method of any object holds too. */
	bool is_ruled = link->kind == LINK_IMPLEMENTATION && !receiver->class &&
			e->does->has_default_exports && is_described(e, call->path);
	current(e)->live |= is_ruled;
	return is_ruled ? NULL : result;
}
