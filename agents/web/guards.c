#include "agents/web/guards.h"

#include "agents/code/definers.h"
#include "agents/web/reader.h"

#define MAX_IDENTITY_BYTES (2 * KIB)
#define MAX_BRANCH_LINES 12
#define MAX_GUARD_LINES 80
#define MAX_DEFINERS 3
#define MAX_LEARNING_DEPTH 2
#define ROLE_OPTIONS "role roles permission permissions"

static enum guard_kind kind_of(unsigned terms)
{
	return terms & TERM_CSRF_EXEMPTIONS  ? GUARD_CSRF_EXEMPT
	       : terms & TERM_OPEN_MARKS     ? GUARD_OPEN
	       : terms & TERM_NOT_GUARDS     ? GUARD_NONE
	       : terms & TERM_CSRF_GUARDS    ? GUARD_CSRF
	       : terms & TERM_ROLE_GUARDS    ? GUARD_ROLE
	       : terms & TERM_SIGN_IN_GUARDS ? GUARD_SIGN_IN
					     : GUARD_UNKNOWN;
}

static void add_arguments(guards *out, struct source *source, const struct form *call,
			  bool is_shared)
{
	form_each_from(argument, call, 1, 1) guards_add_declared(out, source, argument, is_shared);
}

/* The role or policy that an attached guard asks for; NULL if any user will do. */
static const char *demand_of(const struct form *guard)
{
	auto_buf struct buf demand = BUF_INIT(MAX_IDENTITY_BYTES);
	const struct form *arguments = guard->aside ?: guard;
	form_each_item (argument, arguments)
		if (!text_equal(final_name(form_key(argument)), "AuthenticationSchemes"))
			buf_add_form(&demand,
				     argument->kind == FORM_PAIR ? form_value(argument) : argument);
	return demand.len ? name_of(buf_text(&demand)) : NULL;
}

void guards_add_declared(guards *out, struct source *source, const struct form *form,
			 bool is_shared)
{
	const char *name = final_name(form);
	if (form->kind == FORM_FUNCTION) {
		size_t first = out->len;
		guards_add_inline(out, source, form_body(form));
		for (size_t i = first; i < out->len; i++)
			out->items[i].is_shared = is_shared;
		return;
	}
	if (!name) {
		form_each (part, form)
			if (part != form_key(form))
				guards_add_declared(out, source, part, is_shared);
		return;
	}
	if (strpbrk(name, "/ "))
		return;
	if (name == NAME("bind") && form_callee(form)->kind == FORM_FIELD) {
		guards_add_declared(out, source, form_object(form_callee(form)), is_shared);
		return;
	}
	unsigned terms = terms_of_form(source, form);
	if (form->kind == FORM_CALL && terms & TERM_GUARD_LISTS) {
		add_arguments(out, source, form, is_shared);
		return;
	}
	/* `Admin::class` and `auth.required` are named by what comes before. */
	const struct form *owner = form_object(form->kind == FORM_CALL ? form_callee(form) : form);
	if (kind_of(terms) == GUARD_UNKNOWN && final_name(owner) &&
	    (name == NAME("class") || name == NAME("required"))) {
		name = final_name(owner);
		terms = terms_of(source, name);
	}
	enum guard_kind kind = kind_of(terms);
	if (kind == GUARD_UNKNOWN && form->kind == FORM_CALL && call_option(form, ROLE_OPTIONS))
		kind = GUARD_ROLE;
	if (form->kind == FORM_CALL && kind == GUARD_ROLE &&
	    find_term(source, form, TERM_OPEN_MARKS))
		kind = GUARD_OPEN;
	const char *demand =
		kind == GUARD_ROLE && terms & TERM_ATTACHED_GUARDS ? demand_of(form) : name;
	vec_push(out, (struct guard){.kind = demand ? kind : GUARD_SIGN_IN,
				     .name = name,
				     .identity = demand ?: name,
				     .source = source,
				     .at = form,
				     .is_shared = is_shared});
}

static bool denies(struct source *source, const struct form *form)
{
	if (form->kind == FORM_FUNCTION || form->kind == FORM_IF || form->kind == FORM_TRY)
		return false;
	if (form->kind == FORM_NUMBER)
		return form->number == 401 || form->number == 403;
	unsigned terms = terms_of_form(source, form);
	if (terms & TERM_DENIALS)
		return true;
	if (form->kind == FORM_CALL && final_name(form) &&
	    wildcard_matches("redirect*", final_name(form)))
		for (uint32_t at = form->start; at + strlen("login") <= form->end; at++)
			if (strncasecmp(source->code + at, "login", strlen("login")) == 0)
				return true;
	form_each (child, form)
		if (denies(source, child))
			return true;
	return false;
}

static bool exits(struct source *source, const struct form *branch)
{
	while (branch->kind == FORM_BLOCK && branch->count)
		branch = branch->kids[branch->count - 1];
	return branch->kind == FORM_RETURN || branch->kind == FORM_THROW ||
	       terms_of_form(source, branch) & TERM_EXITS;
}

static bool is_short(const struct form *branch)
{
	return branch->end_line - branch->line <= MAX_BRANCH_LINES;
}

/* Whether the current user is compared with something, or handed to a test with something else. */
static bool weighs_user(struct source *source, const struct form *form)
{
	bool compares = form->kind == FORM_BINARY && form->name == NAME("==") &&
			form_left(form)->kind > FORM_NULL && form_right(form)->kind > FORM_NULL;
	bool asks = form->kind == FORM_CALL &&
		    (form->count > 2 || (form->count == 2 && final_name(form) == NAME("equals")));
	if ((compares || asks) && find_term(source, form, TERM_CURRENT_USER))
		return true;
	form_each (child, form)
		if (child->kind != FORM_FUNCTION && weighs_user(source, child))
			return true;
	return false;
}

static bool speaks_of(const struct source *source, const struct form *form, const char *words)
{
	auto_free char *text = xmemdup(source->code + form->start,
				       MIN_OF(form->end - form->start, MAX_IDENTITY_BYTES));
	return name_has_word(text, words);
}

bool compares_secret(const struct source *source, const struct form *form, const char *words)
{
	bool compares =
		form->kind == FORM_BINARY
			? form->name == NAME("==") && form_left(form)->kind > FORM_NULL &&
				  form_right(form)->kind > FORM_NULL
			: form->kind == FORM_CALL &&
				  name_has_word(
					  final_name(form),
					  "equal equals compare cmp valid validate verify check");
	if (compares)
		return speaks_of(source, form, words);
	form_each (child, form)
		if (child->kind != FORM_FUNCTION && compares_secret(source, child, words))
			return true;
	return false;
}

static void add_inline(guards *out, struct source *source, enum guard_kind kind, const char *name,
		       const struct form *at)
{
	auto_buf struct buf identity = BUF_INIT(MAX_IDENTITY_BYTES);
	buf_add_form(&identity, at);
	vec_push(out, (struct guard){.kind = kind,
				     .name = name,
				     .identity = name_of(buf_text(&identity)),
				     .source = source,
				     .at = at,
				     .is_inline = true});
}

static void add_test(guards *out, struct source *source, const struct form *test)
{
	const struct form *condition = form_condition(test), *then = form_then(test),
			  *otherwise = form_else(test);
	bool refuses = (is_short(then) && denies(source, then)) ||
		       (is_short(otherwise) && denies(source, otherwise));
	if (!refuses && !(is_short(then) && exits(source, then)) &&
	    !(is_short(otherwise) && exits(source, otherwise)))
		return;
	const struct form *csrf = find_term(source, condition, TERM_CSRF_GUARDS),
			  *check = find_term(source, condition, TERM_CHECKS);
	if (csrf || (!check && compares_secret(source, condition, "csrf xsrf"))) {
		add_inline(out, source, GUARD_CSRF, csrf ? final_name(csrf) : NULL, condition);
	} else if (check) {
		bool signs_in = kind_of(terms_of_form(source, check)) == GUARD_SIGN_IN &&
				!weighs_user(source, condition);
		add_inline(out, source, signs_in ? GUARD_SIGN_IN : GUARD_ROLE, final_name(check),
			   condition);
	} else if (weighs_user(source, condition)) {
		add_inline(out, source, GUARD_ROLE, NULL, condition);
	} else if (refuses) {
		bool asks_more = find_term(source, condition, TERM_ROLE_GUARDS | TERM_OWNERS);
		add_inline(out, source, asks_more ? GUARD_ROLE : GUARD_SIGN_IN, NULL, condition);
	}
}

static bool find_disable(const struct form *form, void *context)
{
	*(bool *)context |= final_name(form) == NAME("disable");
	return true;
}

/* Also as `csrf(settings -> settings.disable())`. */
static bool turns_csrf_off(struct source *source, const struct form *form)
{
	unsigned terms = form->kind == FORM_TEXT ? 0 : terms_of_form(source, form);
	bool disables = false;
	if (form->kind == FORM_CALL && form->count == 2 && terms & TERM_CSRF_GUARDS)
		form_walk(form->kids[1], find_disable, &disables);
	return disables || (form->kind == FORM_CALL && terms & TERM_CSRF_EXEMPTIONS);
}

/* Spring's `requestMatchers("/admin").hasRole("ADMIN")`. */
static bool limits_paths(struct source *source, const struct form *form)
{
	const struct form *paths = form_object(form_callee(form));
	return paths->kind == FORM_CALL && terms_of_form(source, form) & TERM_CHECKS &&
	       wildcard_matches("*matchers", final_name(paths) ?: "");
}

/* What settings say, wherever it stands. */
static void add_setting(guards *out, struct source *source, const struct form *parent,
			const struct form *form)
{
	if (turns_csrf_off(source, form)) {
		add_inline(out, source, GUARD_CSRF_EXEMPT, final_name(form), form);
		out->items[out->len - 1].identity = NAME("no check of forgery");
	} else if (parent->kind == FORM_LIST && form->kind == FORM_TEXT &&
		   strchr(form->name, '.') && terms_of(source, form->name) & TERM_CSRF_GUARDS) {
		add_inline(out, source, GUARD_CSRF, form->name, form);
	} else if (limits_paths(source, form)) {
		const struct form *paths = form_object(form_callee(form));
		add_inline(out, source, GUARD_ROLE, final_name(form),
			   paths->kids[paths->count - 1]);
	}
}

/* A token that is checked without being passed is the one in the request's form. */
static bool checks_form_token(const struct form *call)
{
	const char *name = call->kind == FORM_CALL && call->count == 1 ? final_name(call) : NULL;
	return name && wildcard_matches("check*token", name) &&
	       !name_has_word(name, "access api auth jwt bearer refresh session user login next");
}

static void add_statement(guards *out, struct source *source, const struct form *statement)
{
	if (statement->kind == FORM_ASSIGN && form_value(statement)->kind == FORM_CALL)
		statement = form_value(statement);
	unsigned terms = statement->kind == FORM_TEXT ? 0 : terms_of_form(source, statement);
	enum guard_kind kind = kind_of(terms);
	if (turns_csrf_off(source, statement) || limits_paths(source, statement))
		return;
	if (kind == GUARD_CSRF || checks_form_token(statement))
		add_inline(out, source, GUARD_CSRF, final_name(statement), statement);
	else if (terms & TERM_CHECKS)
		add_inline(out, source, kind == GUARD_SIGN_IN ? kind : GUARD_ROLE,
			   final_name(statement), statement);
	else if (statement->kind == FORM_CALL && statement->count > 2 && terms & TERM_EXITS &&
		 weighs_user(source, statement->kids[1]))
		add_inline(out, source, GUARD_ROLE, NULL, statement);
}

/* A function with a name, or one that a route is given, has guards of its own. */
static bool stands_apart(struct source *source, const struct form *parent, const struct form *form)
{
	return form->kind == FORM_CLASS ||
	       (form->kind == FORM_FUNCTION &&
		(parent->kind != FORM_CALL ||
		 (terms_of_form(source, parent) & (TERM_ROUTE_CALLS | TERM_MIDDLEWARE_CALLS))));
}

void guards_add_inline(guards *out, struct source *source, const struct form *body)
{
	if (body->kind == FORM_IF)
		add_test(out, source, body);
	form_each (child, body) {
		if (body->kind == FORM_BLOCK || child == form_then(body))
			add_statement(out, source, child);
		add_setting(out, source, body, child);
		if (!stands_apart(source, body, child))
			guards_add_inline(out, source, child);
	}
}

static const struct form *find_named(const struct form *form, const char *name)
{
	if ((form->kind == FORM_FUNCTION || form->kind == FORM_CLASS) && form->name == name)
		return form;
	const struct form *target = form->kind == FORM_PAIR ? form_key(form) : form_target(form);
	if (form_value(form)->kind == FORM_FUNCTION && final_name(target) == name)
		return form_value(form);
	form_each (child, form) {
		const struct form *found = find_named(child, name);
		if (found)
			return found;
	}
	return NULL;
}

struct definition find_definition_named(struct source *from, const char *name)
{
	const struct form *own = source_form(from) ? find_named(from->form, name) : NULL;
	if (own || !from->form)
		return (struct definition){from, own};
	const struct definer *first =
		view_definers(from->view, source_code_language(from)->family, name);
	size_t count = 0;
	for (const struct definer *definer = first; definer; definer = definer->next)
		count++;
	for (const struct definer *at = first; at && count <= MAX_DEFINERS; at = at->next) {
		const struct form *found =
			source_form(at->source) ? find_named(at->source->form, name) : NULL;
		if (found)
			return (struct definition){at->source, found};
	}
	return (struct definition){0};
}

struct learning {
	struct source *source;
	unsigned depth;
	enum guard_kind kind;
};

static enum guard_kind kind_by_definition(struct source *from, const char *name, unsigned depth);

static bool learn_from(const struct form *form, void *context)
{
	struct learning *learning = context;
	auto_vec guards found = {0};
	if (form->kind == FORM_FUNCTION)
		guards_add_inline(&found, learning->source, form_body(form));
	else if (form->kind == FORM_CALL && terms_of_form(learning->source, form) & TERM_FILTERS &&
		 !call_option(form, "only if unless"))
		add_arguments(&found, learning->source, form, true);
	else if (form->kind == FORM_CLASS)
		guards_add_declared(&found, learning->source, form_decorators(form), true);
	vec_each (guard, &found)
		if (learning->kind != GUARD_ROLE && guard->kind <= GUARD_CSRF)
			learning->kind = guard->kind;
	if (learning->kind != GUARD_NONE)
		return true;
	if (form->kind == FORM_HANDLER && denies(learning->source, form_body(form)))
		learning->kind = GUARD_SIGN_IN;
	/* One that only hands the request to another guard. */
	else if (form->kind == FORM_CALL && learning->depth < MAX_LEARNING_DEPTH &&
		 terms_of_form(learning->source, form) & (TERM_SIGN_IN_GUARDS | TERM_ROLE_GUARDS))
		learning->kind =
			kind_by_definition(learning->source, final_name(form), learning->depth + 1);
	return true;
}

static enum guard_kind kind_by_definition(struct source *from, const char *name, unsigned depth)
{
	auto_free char *key = xformat("guard:%s:%s", from->path, name);
	enum guard_kind *known = map_get(&from->view->memo, key);
	if (known)
		return *known;
	struct definition definition = find_definition_named(from, name);
	struct learning learning = {definition.source, depth, GUARD_NONE};
	if (definition.form && definition.form->end_line - definition.form->line <= MAX_GUARD_LINES)
		form_walk(definition.form, learn_from, &learning);
	known = arena_alloc(&from->view->index->arena, sizeof(*known));
	*known = learning.kind;
	map_put(&from->view->memo, key, known);
	return learning.kind;
}

/* The file that `Orders` is imported from, for `Orders.check`; else the guard's own. */
static struct source *home_of(const struct guard *guard)
{
	const struct form *at = guard->at ?: form_none();
	const char *owner = final_name(form_object(at->kind == FORM_CALL ? form_callee(at) : at));
	if (!owner)
		return guard->source;
	vec_each (import, source_imports(guard->source))
		if (text_equal(import->local, owner))
			return import_target(guard->source, import) ?: guard->source;
	return guard->source;
}

void guard_learn(struct guard *guard)
{
	if (guard->kind == GUARD_UNKNOWN)
		guard->kind = kind_by_definition(home_of(guard), guard->name, 0);
}
