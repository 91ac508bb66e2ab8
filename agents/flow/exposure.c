/* What an operand gives away: a password, a stack trace, or a key that is written in the code. */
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
	       names_password(taint->id->name);
}

static bool is_credential(const struct taint *taint)
{
	return taint_is_password(taint) ||
	       (taint->origin == FROM_REQUEST && !(taint->flags & TAINT_ASSUMED) &&
		name_has_word(taint->id->name, "api-key apikey"));
}

void check_comparison(struct engine *e, const struct value *input, const struct value *other,
		      const struct form *at)
{
	if (input->taints && taint_is_password(input->taints->items))
		compare_with_record(e, input, other, at);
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

static bool form_holds(const struct form *form, const struct yaml_value *names)
{
	static const char copies[] = "format formatted Sprintf sprintf str string String dict "
				     "stringify dumps json_encode join of GetBytes";
	const struct form *callee = form_callee(form);
	switch (form->kind) {
	case FORM_NAME:
	case FORM_FIELD:
		return name_fits(names, last_name(form_object(form)), form->name);
	case FORM_INDEX:
		return form_key(form)->kind == FORM_TEXT &&
		       name_fits(names, NULL, form_key(form)->name);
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
		if (taint_is_password(taint) && name_fits(names, NULL, taint->id->name))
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

/* What is there only on a condition is mostly there only in development. */
bool operand_holds(const struct operand *operand, const struct yaml_value *names)
{
	return !(operand->value->flags & VALUE_CONSTANT) &&
	       ((operand->form && form_holds(operand->form, names)) ||
		(value_holds(operand->value, names, 0) &&
		 !(operand->form && has_choice(operand->form))));
}

/* As in `getenv("KEY", "text")`, `env.KEY || "text"` and `[]byte("text")`. */
static bool falls_back_on_text(const struct form *form)
{
	const struct form *callee = form_callee(form);
	if (form->kind == FORM_OR)
		return falls_back_on_text(form_right(form));
	if (form->kind == FORM_CALL && form->count == 3 && callee->kind == FORM_FIELD &&
	    words_contain("get getenv fetch", callee->name))
		return falls_back_on_text(form->kids[2]);
	if (form->kind == FORM_CALL && form->count == 1 && callee->kind == FORM_FIELD &&
	    words_contain("getBytes encode toByteArray encodeToByteArray", callee->name))
		return falls_back_on_text(form_object(callee));
	return form->kind == FORM_CAST ? falls_back_on_text(form_value(form))
				       : form->kind == FORM_TEXT && *form->name;
}

bool may_be_literal(const struct operand *operand)
{
	const struct value *value = operand->value;
	if (value->kind == VALUE_LIST && value->count)
		return may_be_literal(&(struct operand){.value = value->members[0].value});
	return (value->kind == VALUE_TEXT && value->flags & VALUE_CONSTANT && value->text &&
		*value->text) ||
	       (operand->form && falls_back_on_text(operand->form));
}
