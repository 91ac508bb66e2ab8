/* Builders of forms. */
#include "agents/job/words.h"
#include "agents/syntax/lower/lower.h"
#include "base/text.h"

struct form *form_none(void)
{
	static struct form none;
	return &none;
}

struct form *form_from(struct lowering *l, enum form_kind kind, const struct cst *at,
		       struct form *const *kids, size_t count)
{
	struct form *form = arena_alloc(l->arena, sizeof(*form) + count * sizeof(void *));
	form->kind = (uint8_t)kind;
	form->count = (uint32_t)count;
	form->kids = (struct form **)(form + 1);
	for (size_t i = 0; i < count; i++)
		form->kids[i] = kids[i];
	if (at) {
		form->line = at->line;
		form->end_line = at->end_line;
		form->start = at->start;
		form->end = at->end;
	}
	l->loops += kind == FORM_LOOP || kind == FORM_EACH;
	return form;
}

struct form *form_named(struct form *form, const char *name)
{
	form->name = name;
	return form;
}

struct form *form_flagged(struct form *form, unsigned flags)
{
	if (form != form_none())
		form->flags |= (uint16_t)flags;
	return form;
}

struct form *form_leaf(struct lowering *l, enum form_kind kind, const struct cst *at,
		       const char *name)
{
	return form_named(form_from(l, kind, at, NULL, 0), name);
}

struct form *form_field(struct lowering *l, const struct cst *at, struct form *object,
			const char *name)
{
	return form_named(form_new(l, FORM_FIELD, at, object), name);
}

struct form *form_declare(struct lowering *l, const struct cst *at, struct form *target,
			  struct form *value, struct form *type)
{
	return form_flagged(form_new(l, FORM_ASSIGN, at, target, value, type), FORM_DECLARES);
}

struct form *form_import(struct lowering *l, const struct cst *at, const char *local,
			 const char *module, const char *member)
{
	struct form *which = member ? form_leaf(l, FORM_NAME, at, member) : form_none();
	struct form *import = form_named(form_new(l, FORM_IMPORT, at, which), module);
	return form_flagged(
		form_declare(l, at, form_leaf(l, FORM_NAME, at, local), import, form_none()),
		FORM_CONSTANT);
}

struct form *form_call(struct lowering *l, const struct cst *at, struct form *callee,
		       struct cst *arguments)
{
	auto_vec forms kids = {0};
	vec_push(&kids, callee);
	lower_into(l, &kids, arguments, NULL);
	return form_of_list(l, FORM_CALL, at, &kids);
}

struct form *form_builtin(struct lowering *l, const struct cst *at, const char *name,
			  struct form *argument)
{
	return form_new(l, FORM_CALL, at, form_leaf(l, FORM_NAME, at, name_of(name)), argument);
}

struct form *form_binary(struct lowering *l, const struct cst *at, const char *sign,
			 struct form *left, struct form *right)
{
	if (words_contain("&& and", sign))
		return form_new(l, FORM_AND, at, left, right);
	if (words_contain("|| or ??", sign))
		return form_new(l, FORM_OR, at, left, right);
	if (text_equal(sign, l->grammar->concat))
		return form_new(l, FORM_CONCAT, at, left, right);
	if (words_contain("!= !== <> !~", sign)) {
		const char *opposite = sign[1] == '~' ? "=~" : "==";
		return form_new(l, FORM_NOT, at, form_binary(l, at, opposite, left, right));
	}
	const char *name = words_contain("=== is", sign) ? NAME("==") : name_of(sign);
	return form_named(form_new(l, FORM_BINARY, at, left, right), name);
}

struct form *form_parameter(struct lowering *l, const struct cst *at, struct form *target,
			    struct form *fallback, struct form *type)
{
	return form_new(l, FORM_PARAMETER, at, target, fallback, form_none(), type);
}

struct form *form_function(struct lowering *l, const struct cst *at, const char *name,
			   const forms *parameters, struct cst *body)
{
	unsigned loops = l->loops;
	struct form *function =
		form_new(l, FORM_FUNCTION, at, form_of_list(l, FORM_BLOCK, at, parameters),
			 lower(l, body), form_none(), form_none());
	return form_flagged(form_named(function, name),
			    (l->loops != loops ? FORM_LOOPS : 0) | (name ? 0 : FORM_LAMBDA));
}

const char *last_name(const char *name)
{
	const char *at = name + strlen(name);
	while (at > name && !strchr("./:\\", at[-1]))
		at--;
	return name_of(at);
}
