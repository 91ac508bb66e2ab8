/* What an operand gives away: a password, an account, an error or a stack trace. */
#include <ctype.h>

#include "agents/flow/class.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_MEMBER_DEPTH 3
#define MIN_PASSWORD_BYTES 4

/* `new_password` is one; `has_password` and `password_url` are not. */
static bool names_password(const char *name)
{
	static const char *const owners[] = {"",      "get", "new",  "old",   "current", "plain",
					     "clear", "raw", "user", "admin", "db",      "smtp"};
	name += strspn(name, "$@_");
	for (size_t i = 0; i < COUNT_OF(owners); i++) {
		size_t len = strlen(owners[i]);
		if (strncasecmp(name, owners[i], len) != 0)
			continue;
		const char *rest = name + len + (name[len] == '_');
		if (!strcasecmp(rest, "password") || !strcasecmp(rest, "passwd") ||
		    !strcasecmp(rest, "passphrase"))
			return true;
	}
	return false;
}

bool taint_is_password(const struct taint *taint)
{
	return taint->origin == FROM_REQUEST && !(taint->flags & TAINT_ASSUMED) &&
	       (names_password(taint->id->name) || words_contain("pw pwd pass", taint->id->name));
}

static bool is_credential(const struct taint *taint)
{
	return taint_is_password(taint) ||
	       (taint->origin == FROM_REQUEST && !(taint->flags & TAINT_ASSUMED) &&
		name_has_word(taint->id->name, "api-key apikey"));
}

bool is_from_cookie(const struct value *value)
{
	taints_each (taint, value->taints)
		for (const struct path *id = taint->id; id; id = id->parent)
			if (taint->origin == FROM_REQUEST && !(taint->flags & TAINT_ASSUMED) &&
			    name_has_word(id->name, "cookie cookies"))
				return true;
	return false;
}

void check_comparison(struct engine *e, const struct value *input, const struct value *other,
		      const struct form *at)
{
	if (input->taints && taint_is_password(input->taints->items))
		compare_with_record(e, input, other, at);
	if (other->flags & VALUE_CONSTANT && text_equal(other->text, "admin") &&
	    is_from_cookie(input) && !name_has_word(input->taints->items[0].id->name, "role admin"))
		library_assign(e, path_child(NULL, NAME("<rank>")),
			       &(struct operand){.value = other}, at);
	if (!input->taints || other->kind != VALUE_TEXT || !(other->flags & VALUE_CONSTANT) ||
	    !other->text || !is_credential(input->taints->items) || input->kind == VALUE_NUMBER ||
	    (input->path && input->path->name == NAME("typeof")))
		return;
	/* A form sends a row of stars, or a word, for a password that is left as it was. */
	if (strlen(other->text) < MIN_PASSWORD_BYTES || !isalnum((unsigned char)*other->text) ||
	    name_has_word(other->text,
			  "undefined null none unchanged redacted masked hidden dummy placeholder"))
		return;
	library_assign(e, path_child(NULL, NAME("<password>")), &(struct operand){.value = other},
		       at);
}

static bool name_fits(const struct yaml_value *names, const char *owner, const char *name)
{
	for (size_t i = 0; i < yaml_item_count(names); i++) {
		const char *want = yaml_item(names, i)->text, *dot = strchr(want, '.');
		if (text_equal(want, "<password>")
			    ? names_password(name)
			    : wildcard_matches(dot ? dot + 1 : want, name) &&
				      (!dot || (owner && (*want == '*' ||
							  (strlen(owner) == (size_t)(dot - want) &&
							   text_starts_with(want, owner))))))
			return true;
	}
	return false;
}

static const char *last_name(const struct form *form)
{
	return form->kind == FORM_NAME || form->kind == FORM_FIELD ? form->name : NULL;
}

/* Those of a rule, or else the variable of an exception. */
struct wanted {
	const struct yaml_value *names;
	const char *error;
};

static bool is_wanted(const struct wanted *wanted, const struct form *form)
{
	const char *owner = last_name(form_object(form));
	if (!wanted->error)
		return name_fits(wanted->names, owner, form->name);
	return form->kind == FORM_NAME
		       ? form->name == wanted->error
		       : owner == wanted->error &&
				 words_contain("message sqlMessage args toString getMessage",
					       form->name);
}

static bool form_holds(const struct form *form, const struct wanted *names)
{
	static const char copies[] =
		"format formatted Sprintf sprintf str string String dict list repr int encode "
		"stringify dumps json_encode join of GetBytes";
	const struct form *callee = form_callee(form);
	switch (form->kind) {
	case FORM_NAME:
	case FORM_FIELD:
		return is_wanted(names, form);
	case FORM_INDEX:
		return form_key(form)->kind == FORM_TEXT &&
		       name_fits(names->names, NULL, form_key(form)->name);
	case FORM_PAIR:
	case FORM_CAST:
		return form_holds(form_value(form), names);
	/* A block that makes a message only when it is wanted. */
	case FORM_FUNCTION:
		return form->flags & FORM_TAKES_BLOCK && form->flags & FORM_YIELDS &&
		       form_body(form)->count == 1 && form_holds(form_body(form)->kids[0], names);
	case FORM_BINARY:
		return words_contain("+ % .", form->name) &&
		       (form_holds(form_left(form), names) || form_holds(form_right(form), names));
	case FORM_CALL:
		/* A query that names the columns to give. */
		form_each_item (column, form)
			if (column->kind == FORM_TEXT && last_name(callee) &&
			    words_contain("values values_list pluck", callee->name) &&
			    name_fits(names->names, NULL, column->name))
				return true;
		if (!last_name(callee) || !words_contain(copies, callee->name))
			return form_holds(callee, names);
		if (form_holds(form_object(callee), names))
			return true;
		break;
	case FORM_CONCAT:
	case FORM_LIST:
	case FORM_MAP:
		break;
	default:
		return false;
	}
	form_each_item (item, form)
		if (form_holds(item, names))
			return true;
	return false;
}

static bool value_holds(const struct value *value, const struct yaml_value *names, unsigned depth)
{
	const struct path *path = value->path;
	if (path && value->kind == VALUE_UNKNOWN &&
	    name_fits(names,
		      path->parent && path->parent->name != NAME("?") ? path->parent->name : NULL,
		      path->name))
		return true;
	taints_each (taint, value->taints)
		if (taint_is_password(taint) &&
		    (name_fits(names, NULL, taint->id->name) || name_fits(names, NULL, "password")))
			return true;
	for (size_t i = 0; depth < MAX_MEMBER_DEPTH && !value->class && i < value->count; i++)
		if (value_holds(value->members[i].value, names, depth + 1))
			return true;
	return false;
}

static bool has_choice(const struct form *form)
{
	form_each (child, form)
		if (has_choice(child))
			return true;
	return form->kind == FORM_IF || form->kind == FORM_AND;
}

static bool encloses(const struct form *form, const struct form *inner)
{
	return form->start <= inner->start && inner->end <= form->end;
}

static bool catches_all(const struct form *types)
{
	form_each (type, types)
		if (last_name(type) &&
		    words_contain(
			    "Exception BaseException Throwable StandardError Error SQLException "
			    "DatabaseError OperationalError SQLAlchemyError",
			    type->name))
			return true;
	return !types->count;
}

/* A handler of any exception, or a callback that starts with one. */
static const char *error_variable(const struct form *form)
{
	if (form->kind == FORM_HANDLER)
		return catches_all(form_type(form)) ? last_name(form_target(form)) : NULL;
	const struct form *parameters = form_parameters(form);
	if (!parameters->count)
		return NULL;
	form_each_item (decorator, form_decorators(form))
		if (decorator->count == 2 &&
		    name_has_word(last_name(form_callee(decorator)),
				  "errorhandler exception-handler") &&
		    (last_name(decorator->kids[1]) == NAME("Exception") ||
		     (decorator->kids[1]->kind == FORM_NUMBER &&
		      decorator->kids[1]->number == 500)))
			return last_name(form_target(parameters->kids[parameters->count - 1]));
	const char *first = last_name(form_target(parameters->kids[0]));
	return form->flags & FORM_LAMBDA && words_contain("err error", first ?: "") ? first : NULL;
}

struct error_search {
	const struct form *operand;
	bool found;
};

static bool find_error(const struct form *form, void *context)
{
	struct error_search *search = context;
	if (!encloses(form, search->operand))
		return form->kind == FORM_BLOCK;
	const char *error = form->kind == FORM_HANDLER || form->kind == FORM_FUNCTION
				    ? error_variable(form)
				    : NULL;
	search->found |= error && form_holds(search->operand, &(struct wanted){.error = error});
	return !search->found;
}

static bool note_trimming(const struct form *form, void *context)
{
	const struct form *target = form->kind == FORM_ASSIGN ? form_target(form) : form_none();
	bool is_word = last_name(form) || (form->kind == FORM_TEXT && !strchr(form->name, ' '));
	*(bool *)context |=
		form->kind == FORM_DELETE ||
		(target->kind == FORM_MAP && target->count &&
		 target->kids[target->count - 1]->kind == FORM_SPREAD) ||
		(is_word && !(form->kind == FORM_NAME && form->name == NAME("select")) &&
		 name_has_word(form->name, "select attributes omit exclude projection "
					   "pick pop response-model"));
	return true;
}

/* Whether the function may take fields out of what it reads or gives. */
static bool may_trim(const struct form *function)
{
	bool trims = !function;
	if (function)
		form_walk(function, note_trimming, &trims);
	return trims;
}

static bool value_holds_account(struct engine *e, const struct value *value, unsigned depth)
{
	if (value->taints &&
	    (value_member(value, NAME("password")) || value_member(value, NAME("Password"))))
		return false;
	taints_each (taint, value->taints)
		if (record_is_whole_account(taint->id) &&
		    first_step(taint->trace)->file == current_file(e) &&
		    first_step(taint->trace)->symbol == e->frame->scope->symbol)
			return true;
	for (size_t i = 0; depth < MAX_MEMBER_DEPTH && i < value->count; i++)
		if (value_holds_account(e, value->members[i].value, depth + 1))
			return true;
	return false;
}

/* What is there only on a condition is mostly there only in development. */
bool operand_holds(struct engine *e, const struct operand *operand, const struct yaml_value *names)
{
	const struct form *function = e->frame->scope->form;
	const char *first = yaml_item_count(names) ? yaml_item(names, 0)->text : NULL;
	if (operand->value->flags & VALUE_CONSTANT)
		return false;
	if (text_equal(first, "<account>"))
		return value_holds_account(e, operand->value, 0) && !may_trim(function);
	if (text_equal(first, "<error>")) {
		struct error_search search = {.operand = operand->form};
		if (operand->form && function)
			form_walk(function, find_error, &search);
		return search.found;
	}
	return (operand->form && form_holds(operand->form, &(struct wanted){.names = names})) ||
	       (value_holds(operand->value, names, 0) &&
		!(operand->form && has_choice(operand->form)));
}
