#include "agents/security/access/demands.h"

#include <ctype.h>

#include "agents/job/words.h"
#include "base/text.h"

#define MAX_IDENTITY_BYTES 400
#define MAX_REFUSAL_LINES 12
#define MAX_CHECK_LINES 60
#define ACCESS_WORDS                                                                             \
	"permission permissions permitted privilege privileges authorized authorised authorize " \
	"authorization is-owner owns owned-by ownership is-member has-access can-access "        \
	"user-can user-allowed data-scope is-admin is-moderator is-superuser"
/* These speak of access only beside a word for who asks. */
#define ABILITY_WORDS \
	"can may allowed access accessible visible editable viewable writable readable"
#define CALLER_WORDS \
	"user uid role auth session acl member policy ability privileges account viewer"
#define CHECKING_VERBS \
	"check ensure assert verify validate valid require must enforce authorize deny raise"
#define OWNER_WORDS "owner author creator created-by uid"
#define CONVERSIONS "int intval integer str strval string String Number parseInt"
#define QUERY_WORDS "where eq filter find get first and or-404 delete update destroy remove"

struct search {
	struct source *source;
	const struct form *function;
	bool answers;            /* the function's result says whether access is given */
	struct map answers_kept; /* variables, to the test that each was last given */
	demands *out;
};

static bool has_word(const struct form *form, const char *words)
{
	if ((form->kind == FORM_NAME || form->kind == FORM_FIELD) &&
	    name_has_word(form->name, words))
		return true;
	form_each (child, form)
		if (child->kind != FORM_FUNCTION && has_word(child, words))
			return true;
	return false;
}

/* As `note.ownerId`, `note["user_id"]`, `note.getOwner().getId()` and `request.user` do. */
static bool names_owner(struct source *source, const struct form *form)
{
	if (form->kind == FORM_CAST)
		return names_owner(source, form_value(form));
	if (form->kind == FORM_CALL && form->count == 2 &&
	    words_contain(CONVERSIONS, final_name(form) ?: ""))
		return names_owner(source, form->kids[1]);
	const char *name = form->kind > FORM_NULL ? final_name(form) : NULL;
	if (!name)
		return false;
	const struct form *object = form_object(form->kind == FORM_CALL ? form_callee(form) : form);
	return name_has_word(name, OWNER_IDS " " OWNER_WORDS) ||
	       terms_of_form(source, form) & TERM_CURRENT_USER ||
	       (name_has_word(name, "id to-string to-s") && names_owner(source, object)) ||
	       terms_of_form(source, form) & TERM_OWNERS;
}

static bool compares_owner(struct source *source, const struct form *form)
{
	bool is_call = form->kind == FORM_CALL && form->count == 2 &&
		       words_contain("equals Equals", final_name(form) ?: "");
	if (!is_call && (form->kind != FORM_BINARY || form->name != NAME("==")))
		return false;
	const struct form *left = is_call ? form_object(form_callee(form)) : form_left(form),
			  *right = is_call ? form->kids[1] : form_right(form);
	return left->kind > FORM_NULL && right->kind > FORM_NULL &&
	       (names_owner(source, left) || names_owner(source, right));
}

/* As in `user.role == "admin"`. */
static bool compares_role(const struct form *form)
{
	const struct form *role = form_right(form);
	return form->kind == FORM_BINARY && form->name == NAME("==") &&
	       name_has_word(final_name(form_left(form)), "role") &&
	       has_word(form_left(form), "user session account") &&
	       name_has_word(final_name(role), "admin administrator owner manager moderator");
}

static bool asks_access(struct source *source, const struct form *form)
{
	if (compares_role(form))
		return true;
	const char *name =
		form->kind == FORM_CALL || form->kind == FORM_FIELD ? final_name(form) : NULL;
	if (!name || terms_of_form(source, form) & TERM_SIGN_IN_GUARDS)
		return false;
	if (terms_of_form(source, form) & TERM_CHECKS ||
	    (words_contain("admin admin? staff? moderator? superuser?", name) &&
	     has_word(form, CALLER_WORDS)))
		return true;
	return (form->kind == FORM_CALL && name_has_word(name, ACCESS_WORDS) &&
		!name_has_word(
			name, "get set add save remove load create update find exception error")) ||
	       (name_has_word(name, ABILITY_WORDS) && !name_has_word(name, "token get set key") &&
		has_word(form, CALLER_WORDS));
}

static void add(struct search *search, enum demand_kind kind, const struct form *at,
		const char *name)
{
	auto_buf struct buf identity = BUF_INIT(MAX_IDENTITY_BYTES);
	buf_add_form(&identity, at);
	vec_push(search->out, (struct demand){kind, at, name, name_of(buf_text(&identity))});
}

/* `id` is what picks the record, or NULL for a column of that name. */
static void add_query(struct search *search, const struct form *at, const char *owner,
		      const struct form *id)
{
	auto_buf struct buf identity = BUF_INIT(MAX_IDENTITY_BYTES);
	if (id)
		buf_add_form(&identity, id);
	vec_push(search->out, (struct demand){owner ? DEMAND_SCOPE : DEMAND_NO_SCOPE, at, owner,
					      name_of(buf_text(&identity))});
}

/* The test that `form` being `wanted` rests on; of alternatives, the first. */
static const struct form *test_within(struct search *search, const struct form *form, bool wanted)
{
	if (form->kind == FORM_NOT)
		return test_within(search, form_value(form), !wanted);
	if (form->kind == FORM_AND || form->kind == FORM_OR)
		return test_within(search, form_left(form), wanted)
			       ?: test_within(search, form_right(form), wanted);
	if (form->kind == FORM_BINARY && form->name == NAME("==") &&
	    form_right(form)->kind == FORM_BOOL)
		return test_within(search, form_left(form),
				   wanted == (form_right(form)->number != 0));
	form = (form->kind == FORM_NAME ? map_get(&search->answers_kept, form->name) : NULL)
		       ?: form;
	return wanted && (compares_owner(search->source, form) || asks_access(search->source, form))
		       ? form
		       : NULL;
}

/* One demand for each part that must hold for `form` to be `wanted`. */
static void add_tests(struct search *search, const struct form *form, bool wanted)
{
	if (form->kind == FORM_NOT) {
		add_tests(search, form_value(form), !wanted);
	} else if (form->kind == (wanted ? FORM_AND : FORM_OR)) {
		add_tests(search, form_left(form), wanted);
		add_tests(search, form_right(form), wanted);
	} else if (test_within(search, form, wanted)) {
		const struct form *test = test_within(search, form, wanted);
		add(search, DEMAND_TEST, test,
		    compares_owner(search->source, test) ? NULL : final_name(test));
	}
}

static bool refuses(struct source *source, const struct form *branch)
{
	if (branch->end_line - branch->line > MAX_REFUSAL_LINES)
		return false;
	while (branch->kind == FORM_BLOCK && branch->count)
		branch = branch->kids[branch->count - 1];
	bool grants = form_value(branch)->kind == FORM_BOOL && form_value(branch)->number;
	return (branch->kind == FORM_RETURN && !grants) || branch->kind == FORM_THROW ||
	       (branch->kind == FORM_CALL &&
		terms_of_form(source, branch) & (TERM_EXITS | TERM_DENIALS));
}

static void note_statement(struct search *search, const struct form *statement)
{
	const struct form *call =
		statement->kind == FORM_ASSIGN ? form_value(statement) : statement;
	const char *name = call->kind == FORM_CALL ? final_name(call) : NULL;
	if (statement != call && form_target(statement)->kind == FORM_NAME)
		map_put(&search->answers_kept, form_target(statement)->name, (void *)call);
	if (name_has_word(name, CHECKING_VERBS))
		add(search, DEMAND_CALL, call, name);
}

/* The owner's column that a statement compares, if it also picks a record by its id. */
static void note_statement_text(struct search *search, const struct form *text)
{
	const char *at = strcasestr(text->name, "where") ?: text->name, *owner = NULL;
	bool by_id = false;
	for (; (at = strchr(at, '=')); at++) {
		const char *end = at, *start = NULL;
		while (end > text->name && strchr(" `\"", end[-1]))
			end--;
		for (start = end;
		     start > text->name && (isalpha((unsigned char)start[-1]) || start[-1] == '_');)
			start--;
		const char *column = name_of_bytes(start, (size_t)(end - start));
		bool is_bound = strchr("?$:%#@", at[1 + strspn(at + 1, " ")]);
		by_id |= is_bound && (!strcasecmp(column, "id") || !strcasecmp(column, "uuid"));
		owner = is_bound && name_has_word(column, OWNER_IDS) ? column : owner;
	}
	if (by_id)
		add_query(search, text, owner, NULL);
}

struct keys {
	const char *owner;
	bool has_id;
};

/* The fields that a query's arguments name, as in `eq("id", id)` and `{where: {id, userId}}`. */
static void note_keys(const struct form *holder, struct keys *keys)
{
	form_each_item (item, holder) {
		const char *key = item->kind == FORM_PAIR   ? final_name(form_key(item))
				  : item->kind == FORM_TEXT ? item->name
							    : NULL;
		if (key && !strchr(key, ' ')) {
			keys->has_id |= words_contain("id _id pk uuid", key);
			if (name_has_word(key, OWNER_IDS " owner") || key == NAME("user"))
				keys->owner = key;
		}
		const struct form *inner = key == NAME("where") ? form_value(item) : item;
		if (inner->kind == FORM_MAP)
			note_keys(inner, keys);
	}
}

/* `store.delete(user.id, id)`, and `course.notes.find(id)` as against `Note.find(id)`. */
static void note_lookup(struct search *search, const struct form *call)
{
	const struct form *id = NULL, *records = form_object(form_callee(call)),
			  *parent = form_object(records->kind == FORM_CALL ? form_callee(records)
									   : records);
	const char *owner = final_name(call) == NAME("find") &&
					    text_ends_with(final_name(records) ?: "", "s") &&
					    final_name(parent) && final_name(parent) != NAME("this")
				    ? final_name(parent)
				    : NULL;
	form_each_item (argument, call)
		if (names_owner(search->source, argument))
			owner = final_name(argument);
		else if (!id && argument->kind != FORM_TEXT &&
			 name_has_word(final_name(argument), "id ids uuid pk"))
			id = argument;
	if (id)
		add_query(search, call, owner, id);
}

static void note_query(struct search *search, const struct form *call)
{
	struct keys keys = {0};
	for (const struct form *link = call; link->kind == FORM_CALL;
	     link = form_object(form_callee(link)))
		if (name_has_word(final_name(link), QUERY_WORDS))
			note_keys(link, &keys);
	if (keys.has_id)
		add_query(search, call, keys.owner, NULL);
	else if (name_has_word(final_name(call), "get find fetch load delete remove update"))
		note_lookup(search, call);
}

static void collect(struct search *search, const struct form *form, bool is_link)
{
	struct source *source = search->source;
	if (form->kind == FORM_IF && refuses(source, form_then(form)))
		add_tests(search, form_condition(form), false);
	else if (form->kind == FORM_IF && refuses(source, form_else(form)))
		add_tests(search, form_condition(form), true);
	else if (form->kind == FORM_RETURN && search->answers)
		add_tests(search, form_value(form), true);
	else if (form->kind == FORM_TEXT)
		note_statement_text(search, form);
	else if (form->kind == FORM_CALL && !is_link)
		note_query(search, form);
	if (compares_owner(source, form) || (!is_link && asks_access(source, form)))
		add(search, DEMAND_MENTION, form,
		    form->kind == FORM_BINARY ? NULL : final_name(form));
	form_each (child, form) {
		if (form->kind == FORM_BLOCK)
			note_statement(search, child);
		if (child->kind != FORM_CLASS && (child->kind != FORM_FUNCTION || !child->name))
			collect(search, child,
				child == form_callee(form) ||
					(is_link && child == form_object(form) &&
					 child->kind == FORM_CALL && !asks_access(source, child)));
	}
}

void route_demands(const struct route *route, demands *out)
{
	struct search search = {.source = route->source, .function = route->function, .out = out};
	search.answers = terms_of(route->source, route->name) & TERM_CHECKS ||
			 name_has_word(route->name, ACCESS_WORDS " can");
	if (!route->function)
		return;
	const struct form *body = form_body(route->function);
	if (search.answers && route->function->flags & FORM_YIELDS)
		add_tests(&search,
			  body->kind == FORM_BLOCK && body->count ? body->kids[body->count - 1]
								  : body,
			  true);
	collect(&search, body, false);
	map_release(&search.answers_kept);
}

size_t route_count_tests(const struct route *route)
{
	auto_vec demands all = {0};
	size_t count = 0;
	route_demands(route, &all);
	vec_each (demand, &all)
		count += demand->kind == DEMAND_TEST;
	return count;
}

bool demand_is_real(const struct route *route, const struct demand *demand)
{
	if (demand->kind != DEMAND_CALL)
		return demand->kind == DEMAND_TEST || demand->kind == DEMAND_SCOPE;
	if (name_has_word(demand->name, ACCESS_WORDS) || asks_access(route->source, demand->at) ||
	    has_word(form_object(form_callee(demand->at)),
		     "permission permissions authorization privileges acl"))
		return true;
	struct definition found = find_definition_named(route->source, demand->name);
	if (!found.form || found.form->end_line - found.form->line > MAX_CHECK_LINES)
		return false;
	auto_vec demands inner = {0};
	route_demands(&(struct route){.source = found.source,
				      .function = found.form,
				      .name = demand->name},
		      &inner);
	vec_each (one, &inner)
		if (one->kind == DEMAND_TEST ||
		    (one->kind == DEMAND_CALL && name_has_word(one->name, ACCESS_WORDS)))
			return true;
	return false;
}
