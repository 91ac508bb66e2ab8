/* Builders of forms. */
#include "agents/job/words.h"
#include "agents/syntax/lower/lower.h"
#include "base/text.h"

struct form *form_from(struct lowering *l, enum form_kind kind, const struct cst *at,
		       struct form *const *kids, size_t count)
{
	size_t room = MAX_OF(count, form_first_item(&(struct form){.kind = (uint8_t)kind}));
	struct form *form = arena_alloc(l->arena, sizeof(*form) + room * sizeof(void *));
	form->kind = (uint8_t)kind;
	form->count = (uint32_t)room;
	form->kids = (struct form **)(form + 1);
	for (size_t i = 0; i < room; i++)
		form->kids[i] = i < count ? kids[i] : form_none();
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

struct form *form_flagged(struct form *form, form_flags flags)
{
	if (form != form_none())
		form->flags |= flags;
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
	struct form *callee =
		form_flagged(form_leaf(l, FORM_NAME, at, name_of(name)), FORM_IMPLIED);
	return form_flagged(form_new(l, FORM_CALL, at, callee, argument), FORM_IMPLIED);
}

struct form *form_binary(struct lowering *l, const struct cst *at, const char *sign,
			 struct form *left, struct form *right)
{
	if (words_contain("&& and", sign))
		return form_new(l, FORM_AND, at, left, right);
	if (words_contain("|| or ??", sign))
		return form_flagged(form_new(l, FORM_OR, at, left, right),
				    *sign == '?' ? FORM_STRICT : 0);
	if (text_equal(sign, l->grammar->concat))
		return form_new(l, FORM_CONCAT, at, left, right);
	if (words_contain("!= !== <> !~", sign)) {
		const char *opposite = sign[1] == '~' ? "=~" : sign[2] ? "===" : "==";
		return form_new(l, FORM_NOT, at, form_binary(l, at, opposite, left, right));
	}
	bool strict = words_contain("=== is", sign);
	return form_flagged(form_named(form_new(l, FORM_BINARY, at, left, right),
				       strict ? NAME("==") : name_of(sign)),
			    strict ? FORM_STRICT : 0);
}

struct form *form_parameter(struct lowering *l, const struct cst *at, struct form *target,
			    struct form *fallback, struct form *type)
{
	return form_flagged(form_new(l, FORM_PARAMETER, at, target, fallback, form_none(), type),
			    fallback->kind != FORM_NONE ? FORM_OPTIONAL : 0);
}

struct form *form_function(struct lowering *l, const struct cst *at, const char *name,
			   const forms *parameters, struct cst *body)
{
	unsigned loops = l->loops, yields = l->yields;
	struct form *function = form_new(
		l, FORM_FUNCTION, at, form_of_list(l, FORM_BLOCK, at, parameters), lower(l, body));
	form_flagged(function, (l->loops != loops ? FORM_LOOPS : 0) |
				       (l->yields != yields ? FORM_GENERATOR : 0) |
				       (name ? 0 : FORM_LAMBDA));
	l->yields = yields;
	return form_named(function, name);
}

struct form *form_with_aside(struct lowering *l, const struct cst *at, struct form *form,
			     struct form *aside)
{
	if (aside == form_none())
		return form;
	if (form == form_none())
		form = form_from(l, FORM_NONE, at, NULL, 0);
	form->aside = form->aside ? form_new(l, FORM_BLOCK, at, form->aside, aside) : aside;
	return form;
}

struct form *form_ambient(struct lowering *l, const struct cst *at, struct form *declaration)
{
	return form_with_aside(l, at, form_none(), form_flagged(declaration, FORM_AMBIENT));
}

struct form *form_type_name(struct lowering *l, struct cst *name)
{
	return name ? form_flagged(
			      form_declare(l, name, lower_name(l, name), form_none(), form_none()),
			      FORM_AMBIENT)
		    : form_none();
}

struct form *form_qualified(struct lowering *l, struct form *form, struct cst *path)
{
	form->aside = form_flagged(form_leaf(l, FORM_TYPE, path, cst_text(l, path)), FORM_AMBIENT);
	return form_flagged(form, FORM_QUALIFIED);
}

struct form *form_annotated(struct lowering *l, struct form *form, struct cst *type)
{
	form_set(form, annotation, lower_annotation(l, type));
	return form;
}

struct form *form_result(struct lowering *l, struct cst *type)
{
	if (!type)
		return form_none();
	struct form *result =
		form_parameter(l, type, form_none(), form_none(), lower_type(l, type));
	return form_new(l, FORM_BLOCK, type, form_annotated(l, result, type));
}

const char *form_spelling(struct lowering *l, struct cst *pattern)
{
	auto_buf struct buf text = BUF_INIT(8 * KIB);
	/* A pattern inside another's expression would double the work at each level. */
	if (!l->spelling) {
		l->spelling = true;
		buf_add_form(&text, lower(l, pattern));
		l->spelling = false;
	}
	return name_of_bytes(buf_text(&text), text.len);
}

const char *last_name(const char *name)
{
	const char *at = name + strlen(name);
	while (at > name && !strchr("./:\\", at[-1]))
		at--;
	return name_of(at);
}
