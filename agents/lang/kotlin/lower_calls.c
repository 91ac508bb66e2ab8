/* Calls, lambdas, and the names whose meaning a lambda changes: `it`, `this` and `return@`. */
#include <ctype.h>

#include "agents/job/words.h"
#include "agents/lang/kotlin/lower.h"
#include "base/text.h"

#define MAX_IMPLIED_RECEIVERS 3

struct form *kotlin_lower_within(struct lowering *l, struct enclosing *enclosing,
				 lower_handler *handler, struct cst *node)
{
	enclosing->outer = l->state;
	l->state = enclosing;
	struct form *form = handler(l, node);
	l->state = enclosing->outer;
	return form;
}

/* A block that is written in place has no variables of its own, so a name must not recur. */
static const char *unused_name(struct lowering *l, const char *name)
{
	unsigned depth = 0;
	bool is_taken = false;
	for (const struct enclosing *at = l->state; at; at = at->outer, depth++)
		is_taken |= at->it == name || at->receiver == name;
	return is_taken ? name_of(arena_format(l->arena, "%s@%u", name, depth)) : name;
}

const char *kotlin_receiver_name(struct lowering *l, const char *label)
{
	return unused_name(l, name_of(arena_format(l->arena, "this@%s", label)));
}

static struct form *variable(struct lowering *l, const struct cst *at, const char *name)
{
	return form_leaf(l, FORM_NAME, at, name);
}

/* The lambdas further out may be the ones that have it, since only types tell which take one. */
static const char *use_it(struct enclosing *from)
{
	const char *name = NULL;
	for (; from; from = from->outer) {
		from->uses_it = true;
		name = name ? name : from->it;
	}
	return name;
}

struct form *kotlin_read(struct lowering *l, const struct cst *at, const char *name)
{
	if (name == NAME("it"))
		return variable(l, at, use_it(l->state) ?: name);
	struct form *read = variable(l, at, name), *last = read;
	unsigned count = 0;
	for (const struct enclosing *outer = l->state;
	     outer && count < MAX_IMPLIED_RECEIVERS && islower((unsigned char)*name);
	     outer = outer->outer) {
		if (name == NAME("this") && (outer->receiver || outer->is_class))
			return form_named(read, outer->receiver ?: name);
		if (!outer->receiver)
			continue;
		last = last->aside = form_flagged(variable(l, at, outer->receiver),
						  FORM_EXTENDS | FORM_AMBIENT | FORM_IMPLIED);
		count++;
	}
	return read;
}

/* The grammar has no nodes for these words. */
struct form *kotlin_identifier(struct lowering *l, struct cst *node)
{
	const char *text = cst_text(l, node);
	if (words_contain("true false", text))
		return lower_bool(l, node);
	enum form_kind kind = text == NAME("null")       ? FORM_NULL
			      : text == NAME("break")    ? FORM_BREAK
			      : text == NAME("continue") ? FORM_CONTINUE
			      : *text == '['             ? FORM_LIST
							 : FORM_NAME;
	return kind == FORM_NAME ? kotlin_read(l, node, kotlin_name(l, node))
				 : form_from(l, kind, node, NULL, 0);
}

static struct enclosing *labelled(struct lowering *l, struct cst *label)
{
	struct enclosing *at = l->state;
	const char *name = kotlin_name(l, label);
	while (at && at->label != name)
		at = at->outer;
	return at;
}

struct form *kotlin_this(struct lowering *l, struct cst *node)
{
	if (!cst_first(node))
		return kotlin_read(l, node, NAME("this"));
	const struct enclosing *owner = labelled(l, cst_first(node));
	return variable(l, node, owner && owner->receiver ? owner->receiver : NAME("this"));
}

struct form *kotlin_return(struct lowering *l, struct cst *node)
{
	struct cst *label = cst_field(node, "label");
	struct enclosing *left = label ? labelled(l, label) : NULL;
	struct form *value = lower(l, cst_nth(node, label != NULL));
	if (left && left->is_loop)
		return form_with_aside(l, node, form_from(l, FORM_CONTINUE, node, NULL, 0), value);
	if (left)
		left->is_returned_from = true;
	return form_new(l, FORM_RETURN, node, value);
}

static struct form *lower_statements(struct lowering *l, struct cst *lambda)
{
	auto_vec forms statements = {0};
	cst_each (child, lambda)
		if (!cst_is(child, "lambda_parameters"))
			vec_push(&statements, lower(l, child));
	return form_of_list(l, FORM_BLOCK, lambda, &statements);
}

static struct form *closure(struct lowering *l, struct cst *at, const forms *parameters,
			    struct form *body)
{
	struct form *function = form_function(l, at, NULL, parameters, NULL);
	form_set(function, body, body);
	return form_flagged(function, FORM_ARROW | FORM_YIELDS);
}

static struct form *lower_lambda(struct lowering *l, struct cst *node, const char *label)
{
	auto_vec forms parameters = {0};
	cst_each (parameter, cst_child(node, "lambda_parameters"))
		vec_push(&parameters,
			 form_parameter(l, parameter, kotlin_target(l, parameter), form_none(),
					kotlin_type(l, cst_child(parameter, KOTLIN_TYPES))));
	bool names_it = parameters.len == 1 && form_target(parameters.items[0])->name == NAME("it");
	struct enclosing lambda = {.label = label,
				   .it = names_it || !cst_child(node, "->") ? NAME("it") : NULL};
	unsigned loops = l->loops;
	struct form *body = kotlin_lower_within(l, &lambda, lower_statements, node);
	if (lambda.it && lambda.uses_it && !names_it) {
		const char *outer = use_it(l->state);
		struct form *it =
			form_parameter(l, node, variable(l, node, lambda.it),
				       outer ? variable(l, node, outer) : form_none(), form_none());
		vec_push(&parameters, form_flagged(it, FORM_IMPLIED));
	}
	return form_flagged(closure(l, node, &parameters, body),
			    l->loops != loops ? FORM_LOOPS : 0);
}

struct form *kotlin_lambda(struct lowering *l, struct cst *node)
{
	return lower_lambda(l, node, NULL);
}

void kotlin_add_arguments(struct lowering *l, forms *list, struct cst *arguments)
{
	cst_each (argument, arguments) {
		struct cst *named = kotlin_after(argument, "=");
		struct form *value = lower(l, named ? named : cst_first(argument));
		if (cst_child(argument, "*"))
			value = form_new(l, FORM_SPREAD, argument, value);
		vec_push(list, named ? form_new(l, FORM_PAIR, argument,
						lower_word(l, cst_first(argument)), value)
				     : value);
	}
}

/* `owner.name<types>(arguments) { lambda }`, of which all but the callee may be NULL. */
struct call_parts {
	struct cst *node, *callee, *owner, *arguments, *lambda;
	struct cst types; /* empty if there are none */
	const char *name, *label;
};

static struct call_parts parts_of(struct lowering *l, struct cst *node)
{
	struct cst *trailing = cst_child(node, "annotated_lambda"), *inner = cst_first(node);
	bool is_split = trailing && !cst_child(node, "value_arguments") &&
			cst_is(inner, "call_expression") && !cst_child(inner, "annotated_lambda");
	inner = is_split ? inner : node;
	struct call_parts call = {.node = node,
				  .callee = cst_first(inner),
				  .arguments = cst_child(inner, "value_arguments"),
				  .lambda = cst_child(trailing, "lambda_literal")};
	struct cst *name = call.callee, *after = call.arguments ? call.arguments : trailing;
	/* Respelling took them out of the tree. */
	if (name && after && name->end + 2 < after->start && l->text[name->end] == '<') {
		const char *close = memrchr(l->text + name->end, '>', after->start - name->end);
		call.types = (struct cst){.type = "user_type",
					  .start = name->end + 1,
					  .end = close ? (uint32_t)(close - l->text) : after->start,
					  .line = name->end_line,
					  .end_line = name->end_line};
	}
	if (cst_is(name, "navigation_expression")) {
		call.owner = cst_first(name);
		name = kotlin_after(name, ". ?.");
	}
	call.name = kotlin_name(l, cst_is(name, "identifier") ? name : NULL);
	const char *label = cst_text(l, cst_child(trailing, "label"));
	call.label = *label ? name_of_bytes(label, strlen(label) - 1) : call.name;
	return call;
}

/* These library functions run their lambda at once, and a `return` in it leaves the caller. So each
 * is written out as the statements that it stands for. */
enum subject {
	NO_SUBJECT,
	OWNER_AS_IT,
	OWNER_AS_THIS,
	ARGUMENT_AS_THIS,
	NEW_TEXT_AS_THIS,
	NEW_LIST_AS_THIS,
};

enum outcome {
	GIVES_RESULT,
	GIVES_SUBJECT,
	GIVES_SUBJECT_IF,
	GIVES_SUBJECT_UNLESS,
	CLOSES_SUBJECT,
	CATCHES,
	LOOPS,
};

static const struct scope_function {
	const char *names;
	enum subject subject;
	enum outcome outcome;
} scope_functions[] = {
	{"let", OWNER_AS_IT, GIVES_RESULT},
	{"also", OWNER_AS_IT, GIVES_SUBJECT},
	{"takeIf", OWNER_AS_IT, GIVES_SUBJECT_IF},
	{"takeUnless", OWNER_AS_IT, GIVES_SUBJECT_UNLESS},
	{"use", OWNER_AS_IT, CLOSES_SUBJECT},
	{"forEach", OWNER_AS_IT, LOOPS},
	{"run", OWNER_AS_THIS, GIVES_RESULT},
	{"apply", OWNER_AS_THIS, GIVES_SUBJECT},
	{"runCatching", OWNER_AS_THIS, CATCHES},
	{"with", ARGUMENT_AS_THIS, GIVES_RESULT},
	{"buildString", NEW_TEXT_AS_THIS, GIVES_SUBJECT},
	{"buildList buildSet", NEW_LIST_AS_THIS, GIVES_SUBJECT},
	{"runCatching", NO_SUBJECT, CATCHES},
	{"run lazy synchronized runBlocking withContext coroutineScope supervisorScope withTimeout "
	 "withTimeoutOrNull async transaction newSuspendedTransaction suspendTransaction",
	 NO_SUBJECT, GIVES_RESULT},
};

static const struct scope_function *scope_function_of(const struct call_parts *call)
{
	for (size_t i = 0; call->lambda && i < COUNT_OF(scope_functions); i++) {
		const struct scope_function *known = &scope_functions[i];
		bool has_owner = known->subject == OWNER_AS_IT || known->subject == OWNER_AS_THIS;
		if (words_contain(known->names, call->name) &&
		    (has_owner ? call->owner && !cst_first(call->arguments) : !call->owner) &&
		    (known->subject == OWNER_AS_IT ||
		     !cst_child(call->lambda, "lambda_parameters")))
			return known;
	}
	return NULL;
}

static struct form *subject_of(struct lowering *l, const struct call_parts *call, enum subject kind)
{
	if (kind == NEW_TEXT_AS_THIS)
		return form_flagged(form_new(l, FORM_CALL, call->callee,
					     variable(l, call->callee, NAME("StringBuilder"))),
				    FORM_NEW | FORM_IMPLIED);
	if (kind == NEW_LIST_AS_THIS)
		return form_from(l, FORM_LIST, call->callee, NULL, 0);
	return kind == ARGUMENT_AS_THIS ? lower_first(l, cst_first(call->arguments))
					: lower(l, call->owner);
}

static struct form *implied(struct form *form)
{
	return form_flagged(form, FORM_IMPLIED);
}

static struct form *with_outcome(struct lowering *l, struct cst *at, enum outcome outcome,
				 const char *subject, struct form *body)
{
	struct form *null = implied(form_from(l, FORM_NULL, at, NULL, 0));
	struct form *itself = subject ? implied(variable(l, at, subject)) : form_none();
	switch (outcome) {
	case GIVES_SUBJECT:
		return form_new(l, FORM_BLOCK, at, body, itself);
	case GIVES_SUBJECT_IF:
		return implied(form_new(l, FORM_IF, at, body, itself, null));
	case GIVES_SUBJECT_UNLESS:
		return implied(form_new(l, FORM_IF, at, body, null, itself));
	case CLOSES_SUBJECT:
		return form_new(l, FORM_WITH, at, itself, body);
	case CATCHES:
		return implied(
			form_new(l, FORM_TRY, at, body, form_none(),
				 implied(form_new(l, FORM_HANDLER, at, form_none(), form_none(),
						  implied(form_from(l, FORM_MIX, at, NULL, 0))))));
	default:
		return body;
	}
}

/* All that a lambda's parameters bind. Several, as for a map's entries, each get the whole. */
static struct form *parameters_target(struct lowering *l, struct cst *parameters)
{
	auto_vec forms targets = {0};
	cst_each (parameter, parameters)
		vec_push(&targets, kotlin_target(l, parameter));
	return targets.len == 1 ? targets.items[0]
				: form_of_list(l, FORM_MIX, parameters, &targets);
}

static struct form *write_out(struct lowering *l, const struct call_parts *call,
			      const struct scope_function *known)
{
	struct cst *at = call->node, *parameters = cst_child(call->lambda, "lambda_parameters");
	auto_vec forms statements = {0};
	struct enclosing block = {
		.label = call->label, .is_loop = known->outcome == LOOPS, .is_written_out = true};
	struct form *subject = subject_of(l, call, known->subject),
		    *target = parameters ? parameters_target(l, parameters) : NULL;
	const char *name = NULL;
	if (known->subject != ARGUMENT_AS_THIS)
		kotlin_add_arguments(l, &statements, call->arguments);
	if (known->subject > OWNER_AS_IT)
		name = block.receiver = kotlin_receiver_name(l, call->label);
	else if (target && target->kind == FORM_NAME && target->name != NAME("it"))
		name = STEAL(target)->name;
	else if (known->subject == OWNER_AS_IT)
		name = block.it = unused_name(l, NAME("it"));
	target = target && target->kind == FORM_NAME ? NULL : target;

	struct form *body = kotlin_lower_within(l, &block, lower_statements, call->lambda);
	if (known->outcome == LOOPS)
		return form_flagged(form_new(l, FORM_EACH, at,
					     target ?: variable(l, call->lambda, name), subject,
					     body),
				    FORM_DECLARES | FORM_IMPLIED);
	if (block.is_returned_from)
		body = implied(
			form_new(l, FORM_CALL, at, closure(l, call->lambda, &(forms){0}, body)));
	if (target)
		body = form_new(l, FORM_BLOCK, at,
				implied(form_declare(l, parameters, target,
						     variable(l, parameters, name), form_none())),
				body);
	body = with_outcome(l, call->lambda, known->outcome, name, body);
	if (name)
		vec_push(&statements,
			 implied(form_declare(l, call->callee, variable(l, call->lambda, name),
					      subject, form_none())));
	if (cst_child(call->callee, "?.")) {
		struct form *null = implied(form_from(l, FORM_NULL, call->callee, NULL, 0));
		struct form *is_null = form_binary(
			l, call->callee, "==", implied(variable(l, call->callee, name)), null);
		body = implied(form_new(l, FORM_IF, at, implied(is_null),
					implied(form_from(l, FORM_NULL, call->callee, NULL, 0)),
					body));
	}
	vec_push(&statements, body);
	return form_flagged(form_of_list(l, FORM_BLOCK, at, &statements),
			    FORM_SCOPE | FORM_IMPLIED);
}

/* `listOf` and `mapOf` are what the language has for literals. NULL for any other call. */
static struct form *collection_literal(struct lowering *l, const struct call_parts *call)
{
	bool is_map = words_contain("mapOf mutableMapOf hashMapOf linkedMapOf", call->name);
	if (call->owner || call->lambda ||
	    !(is_map ||
	      words_contain("listOf mutableListOf arrayListOf listOfNotNull arrayOf setOf "
			    "mutableSetOf hashSetOf sequenceOf emptyList emptySet",
			    call->name)))
		return NULL;
	auto_vec forms items = {0};
	if (is_map)
		vec_push(&items, form_none());
	kotlin_add_arguments(l, &items, call->arguments);
	vec_each (item, &items)
		if (is_map && (*item)->kind == FORM_MAP && (*item)->flags & FORM_TUPLE) {
			struct form *first = (*item)->kids[1];
			form_set(first, key, first->kids[1]);
			form_set(first, value, (*item)->kids[2]->kids[1]);
			*item = first;
		}
	return form_of_list(l, is_map ? FORM_MAP : FORM_LIST, call->node, &items);
}

/* A constant pattern is a regular expression's literal, `"%s".format(a)` is Java's
 * `String.format`, and `a.let(::f)` is `f(a)`. */
static struct form *simplified(struct lowering *l, const struct call_parts *parts,
			       struct form *call)
{
	struct form *callee = call->kids[0],
		    *owner = parts->owner && callee->count ? callee->kids[0] : form_none(),
		    *only = call->count == 2 ? call->kids[1] : form_none();
	struct form *pattern = parts->name == NAME("Regex")                         ? only
			       : parts->name == NAME("toRegex") && call->count == 1 ? owner
										    : form_none();
	if (pattern->kind == FORM_TEXT)
		return form_flagged(form_leaf(l, FORM_REGEX, parts->node, pattern->name),
				    pattern->flags);
	if (parts->name == NAME("format") && owner->kind == FORM_TEXT) {
		auto_vec forms kids = {0};
		vec_push(&kids, form_field(l, parts->callee,
					   implied(variable(l, parts->callee, NAME("String"))),
					   parts->name));
		vec_push(&kids, owner);
		for (uint32_t i = 1; i < call->count; i++)
			vec_push(&kids, call->kids[i]);
		return form_of_list(l, FORM_CALL, parts->node, &kids);
	}
	if (parts->name == NAME("let") && owner->kind != FORM_NONE &&
	    (only->kind == FORM_NAME || only->kind == FORM_FIELD))
		return form_flagged(form_new(l, FORM_CALL, parts->node, only, owner),
				    isupper((unsigned char)*only->name) ? FORM_NEW : 0);
	return call;
}

/* In Ktor's `get<Page> { page -> }`, the parameter is of that type. */
static void declare_resource(struct lowering *l, struct call_parts *parts,
			     const struct form *lambda)
{
	const struct form *parameters = form_parameters(lambda);
	if (parameters->count == 1 && form_type(parameters->kids[0])->kind == FORM_NONE)
		form_set(parameters->kids[0], type, kotlin_type(l, &parts->types));
}

struct form *kotlin_call(struct lowering *l, struct cst *node)
{
	struct call_parts parts = parts_of(l, node);
	const struct scope_function *known = scope_function_of(&parts);
	struct form *call = known ? write_out(l, &parts, known) : collection_literal(l, &parts);
	if (call)
		return call;
	auto_vec forms kids = {0};
	vec_push(&kids, lower(l, parts.callee));
	kotlin_add_arguments(l, &kids, parts.arguments);
	if (parts.lambda)
		vec_push(&kids, form_flagged(lower_lambda(l, parts.lambda, parts.label),
					     FORM_TAKES_BLOCK));
	/* Only convention tells a constructor from a function. */
	call = form_flagged(form_of_list(l, FORM_CALL, node, &kids),
			    isupper((unsigned char)*parts.name) ? FORM_NEW : 0);
	if (!parts.types.type)
		return simplified(l, &parts, call);
	if (words_contain(
		    "receive receiveNullable body readValue decodeFromString getOrFail inject",
		    parts.name))
		return form_new(l, FORM_CAST, node, kotlin_type(l, &parts.types), call);
	if (parts.lambda && words_contain("get post put patch delete", parts.name))
		declare_resource(l, &parts, kids.items[kids.len - 1]);
	form_with_aside(l, node, kids.items[0], lower_annotation(l, &parts.types));
	return call;
}
