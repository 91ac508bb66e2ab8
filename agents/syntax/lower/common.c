/* Handlers for what many grammars write alike. */
#include <ctype.h>

#include "agents/job/words.h"
#include "agents/syntax/lower/lower.h"

#define MAX_TEXT_BYTES 1000
#define MAX_TYPE_PARTS 16

struct form *lower_nothing(struct lowering *l, struct cst *node)
{
	(void)l, (void)node;
	return form_none();
}

struct form *lower_first(struct lowering *l, struct cst *node)
{
	return lower(l, cst_nth(node, 0));
}

struct form *lower_name(struct lowering *l, struct cst *node)
{
	return node ? form_leaf(l, FORM_NAME, node, cst_text(l, node)) : form_none();
}

struct form *lower_this(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_NAME, node, NAME("this"));
}

/* A bare word that stands for its own text, as a key does. */
struct form *lower_word(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_TEXT, node, cst_text(l, node));
}

struct form *lower_number(struct lowering *l, struct cst *node)
{
	char *end = NULL;
	struct form *form = form_from(l, FORM_NUMBER, node, NULL, 0);
	const char *text = cst_text(l, node);
	bool is_octal = text[0] == '0' && tolower((unsigned char)text[1]) == 'o';
	form->number = is_octal ? strtoll(text + 2, &end, 8) : strtoll(text, &end, 0);
	form->flags |= is_octal ? FORM_OCTAL : 0;
	return form_flagged(form, end[strspn(end, "lLuU")] ? FORM_INEXACT : 0);
}

struct form *lower_bool(struct lowering *l, struct cst *node)
{
	struct form *form = form_from(l, FORM_BOOL, node, NULL, 0);
	form->number = tolower((unsigned char)cst_text(l, node)[0]) == 't';
	return form;
}

void flush_literal(struct lowering *l, forms *parts, struct buf *text, struct cst *node)
{
	struct form *form = form_leaf(l, FORM_TEXT, node, name_of_bytes(buf_text(text), text->len));
	vec_push(parts, form_flagged(form, text->overflowed ? FORM_INEXACT : 0));
	buf_truncate(text, 0);
}

struct form *lower_string(struct lowering *l, struct cst *node)
{
	auto_vec forms parts = {0};
	auto_buf struct buf text = BUF_INIT(MAX_TEXT_BYTES);
	const char *opening = cst_text(l, cst_child(node, "string_start"));
	bool literal = true, is_raw = strpbrk(opening, "rR") || cst_is(node, "raw_string_literal");
	cst_each (child, node) {
		if (cst_is(child, l->grammar->text_parts) && is_raw) {
			buf_add(&text, l->text + child->start, child->end - child->start);
		} else if (cst_is(child, l->grammar->text_parts)) {
			buf_add_unescaped(&text, l->text + child->start, child->end - child->start);
		} else if (!cst_is(child,
				   "string_start string_end heredoc_end raw_string_delimiter")) {
			if (text.len)
				flush_literal(l, &parts, &text, node);
			vec_push(&parts, lower(l, child));
			literal = false;
		}
	}
	if (text.len || literal)
		flush_literal(l, &parts, &text, node);
	vec_each (part, &parts)
		if (is_raw && (*part)->kind == FORM_TEXT && (*part)->start == node->start)
			(*part)->flags |= FORM_RAW;
	bool interpolated = cst_is(node, "template_string") || strpbrk(opening, "fFtT");
	return form_flagged(literal ? parts.items[0] : form_of_list(l, FORM_CONCAT, node, &parts),
			    interpolated ? FORM_INTERPOLATED : 0);
}

static bool in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$';
}

/* A collection of numbers is as harmless as one of them, so it goes by their type. */
static const char *past_collection(const char *type)
{
	size_t outer = strcspn(type, "[<");
	const char *inner = type + outer + (type[outer] != '\0');
	return words_contain_n("list set List Set Sequence Collection", type, outer) &&
			       words_contain_n("int float Int Integer Long Double UUID", inner,
					       strcspn(inner, "]>"))
		       ? inner
		       : type;
}

/* The dotted name at the heart of a type, without its pointers, wrappers and arguments. */
struct form *lower_type(struct lowering *l, struct cst *node)
{
	static const char *const wrappers =
		"const struct mut dyn impl Optional Annotated final readonly";
	struct form *type = form_none();
	const char *at = past_collection(cst_text(l, node));
	for (unsigned parts = 0; *at && parts < MAX_TYPE_PARTS; parts++) {
		while (*at && !in_name(*at))
			at++;
		const char *start = at;
		while (in_name(*at))
			at++;
		if (at == start || words_contain_n(wrappers, start, (size_t)(at - start)))
			continue;
		const char *name = name_of_bytes(start, (size_t)(at - start));
		type = type->kind == FORM_NONE ? form_leaf(l, FORM_NAME, node, name)
					       : form_field(l, node, type, name);
		form_flagged(type, FORM_IMPLIED);
		if (!*at || !strchr(".:\\", *at))
			break;
	}
	return type;
}

struct form *lower_annotation(struct lowering *l, struct cst *node)
{
	node = cst_is(node, "type_annotation") ? cst_nth(node, 0) : node;
	if (!node)
		return form_none();
	/* Only Python's annotations are expressions. */
	struct form *type = cst_is(node, "type") ? lower_all(l, FORM_TYPE, node, NULL)
						 : form_from(l, FORM_TYPE, node, NULL, 0);
	return form_named(type, cst_text(l, node));
}

struct form *lower_await(struct lowering *l, struct cst *node)
{
	return form_flagged(lower_first(l, node), FORM_AWAITED);
}

struct form *lower_scope_block(struct lowering *l, struct cst *node)
{
	return form_flagged(lower_all(l, FORM_BLOCK, node, NULL), FORM_SCOPE);
}

struct form *lower_jump(struct lowering *l, struct cst *node)
{
	struct cst *label = cst_nth(node, 0);
	return form_leaf(l, *node->type == 'b' ? FORM_BREAK : FORM_CONTINUE, node,
			 label ? cst_text(l, label) : NULL);
}

struct form *lower_label(struct lowering *l, struct cst *node)
{
	return form_named(form_new(l, FORM_LABEL, node, lower(l, cst_nth(node, 1))),
			  cst_text(l, cst_nth(node, 0)));
}

struct form *lower_goto(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_GOTO, node, cst_text(l, cst_nth(node, 0)));
}

static const char *operator_of(struct cst *node)
{
	struct cst *sign = cst_field(node, "operator");
	for (struct cst *child = node->first; child && !sign; child = child->next)
		if (!child->named && !strstr(child->type, "comment"))
			sign = child;
	return sign ? sign->type : "";
}

struct form *lower_binary(struct lowering *l, struct cst *node)
{
	struct form *left = lower_field(l, node, "left");
	return form_binary(l, node, operator_of(node), left, lower_field(l, node, "right"));
}

struct form *lower_unary(struct lowering *l, struct cst *node)
{
	const char *sign = operator_of(node);
	struct form *value = lower_first(l, node);
	if (words_contain("! not", sign))
		return form_new(l, FORM_NOT, node, value);
	if (words_contain("* & <- @", sign))
		return form_flagged(value, *sign == '&' ? FORM_BY_REFERENCE : 0);
	if (words_contain("- +", sign))
		return form_binary(l, node, *sign == '-' ? "-" : "|",
				   form_from(l, FORM_NUMBER, node, NULL, 0), value);
	return form_builtin(l, node, sign, value);
}

struct form *lower_assign(struct lowering *l, struct cst *node)
{
	struct form *target = lower_field(l, node, "left");
	struct form *value = lower_field(l, node, "right");
	const char *sign = operator_of(node);
	size_t len = strlen(sign);
	bool compound = len > 1 && sign[len - 1] == '=';
	if (compound)
		value = form_binary(l, node, name_of_bytes(sign, len - 1), target, value);
	return form_flagged(form_new(l, FORM_ASSIGN, node, target, value),
			    compound ? FORM_COMPOUND : 0);
}

struct form *lower_update(struct lowering *l, struct cst *node)
{
	struct form *target = lower_first(l, node);
	struct form *amount = form_flagged(form_from(l, FORM_NUMBER, node, NULL, 0), FORM_INEXACT);
	if (target->kind != FORM_NAME)
		return target;
	return form_flagged(
		form_new(l, FORM_ASSIGN, node, target, form_binary(l, node, "+", target, amount)),
		FORM_COMPOUND);
}

struct form *lower_for(struct lowering *l, struct cst *node)
{
	auto_vec forms start = {0}, step = {0};
	cst_each (child, node) {
		if (child->field && words_contain("init initializer initialize", child->field))
			vec_push(&start, lower(l, child));
		else if (child->field && words_contain("update increment", child->field))
			vec_push(&step, lower(l, child));
	}
	vec_push(&start, form_new(l, FORM_LOOP, node, lower_field(l, node, "condition"),
				  lower_all(l, FORM_BLOCK, node, "body"),
				  form_of_list(l, FORM_BLOCK, node, &step)));
	return form_flagged(form_of_list(l, FORM_BLOCK, node, &start), FORM_SCOPE);
}

struct form *lower_do(struct lowering *l, struct cst *node)
{
	struct form *leave = form_flagged(form_from(l, FORM_BREAK, node, NULL, 0), FORM_IMPLIED);
	struct form *test =
		form_new(l, FORM_IF, node, lower_field(l, node, "condition"), form_none(), leave);
	return form_new(l, FORM_LOOP, node, form_none(), lower_field(l, node, "body"), test);
}

static struct form *lower_branch(struct lowering *l, struct cst *node)
{
	return lower_field(l, node, cst_field(node, "body") ? "body" : "consequence");
}

/* An `if` whose alternatives are siblings, as Python's elif and PHP's elseif are. */
struct form *lower_if_chain(struct lowering *l, struct cst *node)
{
	struct form *first = form_new(l, FORM_IF, node, lower_field(l, node, "condition"),
				      lower_branch(l, node), form_none());
	struct form *last = first;
	unsigned depth = l->depth;
	cst_each (child, node) {
		if (!cst_in_field(child, "alternative") || last->kind != FORM_IF)
			continue;
		struct form *next = lower_branch(l, child);
		if (!cst_field(child, "condition")) {
			form_set(last, else, next);
			break;
		}
		last = form_set(
			last, else,
			form_new(l, FORM_IF, child, lower_field(l, child, "condition"), next));
		/* The chain nests, so it counts towards the limit on depth. */
		l->depth++;
		if (l->cut)
			break;
	}
	l->depth = depth;
	return first;
}

struct form *lower_try(struct lowering *l, struct cst *node)
{
	auto_vec forms body = {0}, kids = {0};
	vec_push(&kids, form_none());
	vec_push(&kids, form_none());
	cst_each (child, node) {
		if (cst_is(child, "catch_clause except_clause"))
			vec_push(&kids, lower(l, child));
		else if (cst_is(child, "finally_clause"))
			kids.items[1] = lower_all(l, FORM_BLOCK, child, NULL);
		else
			vec_push(&body,
				 form_flagged(lower(l, child),
					      cst_is(child, "else_clause") ? FORM_UNGUARDED : 0));
	}
	kids.items[0] = cst_field(node, "resources")
				? form_flagged(form_of_list(l, FORM_WITH, node, &body), FORM_SCOPE)
				: form_of_list(l, FORM_BLOCK, node, &body);
	if (kids.len == 2 && kids.items[1]->kind == FORM_NONE)
		return kids.items[0];
	return form_of_list(l, FORM_TRY, node, &kids);
}

/* A generator's results count as what it returns. */
struct form *lower_yield(struct lowering *l, struct cst *node)
{
	l->yields++;
	return form_flagged(form_new(l, FORM_RETURN, node, lower_first(l, node)), FORM_YIELDS);
}

struct form *lower_plain_call(struct lowering *l, struct cst *node)
{
	return form_call(l, node, lower_field(l, node, "function"), cst_field(node, "arguments"));
}

struct form *form_falling_case(struct lowering *l, struct cst *clause)
{
	auto_vec forms body = {0};
	cst_each (child, clause)
		if (!cst_in_field(child, "value"))
			vec_push(&body, lower(l, child));
	return form_flagged(form_new(l, FORM_CASE, clause,
				     lower_all(l, FORM_BLOCK, clause, "value"),
				     form_of_list(l, FORM_BLOCK, clause, &body)),
			    FORM_FALLS);
}
