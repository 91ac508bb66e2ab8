/* Kotlin's expressions and statements. What the grammar could not read was respelled, so a node's
 * text may say more than its type. */
#include "agents/lang/kotlin/lower.h"

#include <ctype.h>

#include "agents/job/words.h"
#include "agents/lang/kotlin/strings.h"
#include "agents/lang/lexer.h"
#include "base/text.h"

#define MAX_TEXT_BYTES 1000

struct cst *kotlin_after(struct cst *node, const char *token)
{
	struct cst *found = cst_child(node, token);
	return found ? cst_next_named(found->next) : NULL;
}

const char *kotlin_name(struct lowering *l, struct cst *identifier)
{
	const char *text = cst_text(l, identifier);
	return *text == '`' && text[1] ? name_of_bytes(text + 1, strlen(text) - 2) : text;
}

struct form *kotlin_type(struct lowering *l, struct cst *type)
{
	const char *text = cst_text(l, type);
	return strstr(text, "->") || words_contain("Any Any?", text) ? form_none()
								     : lower_type(l, type);
}

struct form *kotlin_target(struct lowering *l, struct cst *declaration)
{
	auto_vec forms names = {0};
	struct cst *name = cst_child(declaration, "identifier");
	if (!cst_is(declaration, "multi_variable_declaration"))
		return name ? form_leaf(l, FORM_NAME, name, kotlin_name(l, name)) : form_none();
	cst_each (part, declaration)
		vec_push(&names, kotlin_target(l, part));
	return form_flagged(form_of_list(l, FORM_LIST, declaration, &names), FORM_TUPLE);
}

struct string_parts {
	struct lowering *l;
	struct cst *node;
	struct kotlin_quotes opening;
	forms parts;
	struct buf text;
};

static void flush_text(struct string_parts *string)
{
	struct form *text = form_leaf(string->l, FORM_TEXT, string->node,
				      name_of_bytes(buf_text(&string->text), string->text.len));
	vec_push(&string->parts, form_flagged(text, string->text.overflowed ? FORM_INEXACT : 0));
	buf_truncate(&string->text, 0);
}

static void add_part(struct string_parts *string, struct form *part)
{
	if (string->text.len)
		flush_text(string);
	vec_push(&string->parts, part);
}

/* Text between templates in braces, with its `$name`s. Other escapes stay as they are written,
 * since regular expressions need them. */
static void add_text(struct string_parts *string, const char *at, const char *end, uint32_t line)
{
	struct lowering *l = string->l;
	for (size_t dollars = 0; at < end; at++) {
		line += *at == '\n';
		if (dollars >= string->opening.dollars && is_word_byte(*at) &&
		    !isdigit((unsigned char)*at)) {
			const char *name = at;
			while (at + 1 < end && is_word_byte(at[1]))
				at++;
			struct cst place = {.start = (uint32_t)(name - l->text),
					    .end = (uint32_t)(at + 1 - l->text),
					    .line = line,
					    .end_line = line};
			if (!string->text.overflowed)
				buf_truncate(&string->text,
					     string->text.len - string->opening.dollars);
			add_part(string, kotlin_read(l, &place, cst_text(l, &place)));
			dollars = 0;
			continue;
		}
		dollars = *at == '$' ? dollars + 1 : 0;
		at += *at == '\\' && string->opening.quotes == 1 && at + 1 < end &&
		      strchr("\\'\"$", at[1]);
		buf_add_char(&string->text, *at);
	}
}

static struct form *lower_text(struct lowering *l, struct cst *node)
{
	size_t dollars = 0, quotes = cst_is(node, "string_literal") ? 1 : 3;
	while (dollars < node->start && l->text[node->start - dollars - 1] == '$')
		dollars++;
	struct string_parts string = {.l = l,
				      .node = node,
				      .opening = {.dollars = MAX_OF(dollars, 1), .quotes = quotes},
				      .text = BUF_INIT(MAX_TEXT_BYTES)};
	const char *at = l->text + MIN_OF(node->start + quotes, node->end);
	uint32_t line = node->line;
	cst_each (child, node) {
		if (!cst_is(child, "interpolation"))
			continue;
		add_text(&string, at, l->text + child->start + 1 - string.opening.dollars, line);
		add_part(&string, lower_first(l, child));
		at = l->text + child->end;
		line = child->end_line;
	}
	add_text(&string, at, l->text + node->end - MIN_OF(quotes, node->end), line);
	bool is_literal = !string.parts.len;
	if (is_literal || string.text.len)
		flush_text(&string);
	struct form *form =
		is_literal ? string.parts.items[0]
			   : form_flagged(form_of_list(l, FORM_CONCAT, node, &string.parts),
					  FORM_INTERPOLATED);
	vec_release(&string.parts);
	buf_release(&string.text);
	return form;
}

static struct form *lower_character(struct lowering *l, struct cst *node)
{
	const char *text = cst_text(l, node);
	size_t len = strlen(text), skip = len == 4 && strchr("\\'\"$", text[2]) ? 2 : 1;
	return form_leaf(l, FORM_TEXT, node,
			 name_of_bytes(text + MIN_OF(skip, len), len > skip ? len - skip - 1 : 0));
}

static bool is_prefixed(const struct cst *node)
{
	return cst_is(node, "unary_expression") && node->first && !node->first->named;
}

static struct form *with_prefix(struct lowering *l, struct cst *at, const char *sign,
				struct form *value)
{
	if (*sign == '!')
		return form_new(l, FORM_NOT, at, value);
	if (sign[1] || *sign == '-')
		return form_binary(l, at, "-", form_from(l, FORM_NUMBER, at, NULL, 0), value);
	/* `+"text"` gives the text to the builder around it, which goes by its function's name. */
	const struct enclosing *builder = l->state;
	while (builder && builder->is_written_out)
		builder = builder->outer;
	if (!builder || !builder->label || value->kind == FORM_NUMBER)
		return value;
	struct form *owner =
		form_flagged(form_leaf(l, FORM_NAME, at, builder->label), FORM_IMPLIED);
	return form_flagged(
		form_new(l, FORM_CALL, at, form_field(l, at, owner, NAME("unaryPlus")), value),
		FORM_IMPLIED);
}

/* The grammar reads `!a.b()` as `(!a).b()`. Takes such an operator off the chain, and gives it. */
static struct cst *detach_prefix(struct lowering *l, struct cst *chain)
{
	if (chain->start == chain->end || !strchr("!-+", l->text[chain->start]))
		return NULL;
	struct cst *link = chain;
	while (!is_prefixed(link) &&
	       cst_is(link,
		      "navigation_expression call_expression index_expression unary_expression"))
		link = link->first;
	struct cst *operand = is_prefixed(link) && link != chain ? cst_first(link) : NULL;
	if (!operand)
		return NULL;
	operand->next = link->next;
	operand->parent = link->parent;
	link->parent->first = operand;
	for (struct cst *outer = link->parent; outer != chain->parent; outer = outer->parent)
		outer->start = operand->start;
	return link->first;
}

static struct form *lower_member(struct lowering *l, struct cst *node)
{
	struct form *field = form_field(l, node, lower_first(l, node),
					kotlin_name(l, kotlin_after(node, ". ?. ::")));
	return form_flagged(field, cst_child(node, "?.") ? FORM_OPTIONAL : 0);
}

static struct form *lower_index(struct lowering *l, struct cst *node)
{
	return cst_nth(node, 2) ? lower_all(l, FORM_MIX, node, NULL)
				: form_new(l, FORM_INDEX, node, lower_first(l, node),
					   lower(l, cst_nth(node, 1)));
}

static struct form *lower_operator(struct lowering *l, struct cst *node)
{
	if (cst_child(node, "!!"))
		return lower_first(l, node);
	if (cst_child(node, "++ --") || !node->first)
		return lower_update(l, node);
	return with_prefix(l, node, node->first->type, lower_first(l, node));
}

static struct form *lower_chain(struct lowering *l, struct cst *node)
{
	struct cst whole = *node, *sign = detach_prefix(l, node);
	if (sign)
		return with_prefix(l, &whole, sign->type, lower(l, node));
	return cst_is(node, "call_expression")         ? kotlin_call(l, node)
	       : cst_is(node, "navigation_expression") ? lower_member(l, node)
	       : cst_is(node, "index_expression")      ? lower_index(l, node)
						       : lower_operator(l, node);
}

static struct form *lower_reference(struct lowering *l, struct cst *node)
{
	struct cst *owner = cst_child(node, KOTLIN_TYPES), *name = kotlin_after(node, "::");
	return owner ? form_field(l, node, lower_type(l, owner),
				  name ? kotlin_name(l, name) : NAME("class"))
		     : lower(l, name);
}

static struct form *lower_operation(struct lowering *l, struct cst *node)
{
	if (!cst_child(node, "?:"))
		return lower_binary(l, node);
	struct form *left = lower_field(l, node, "left");
	return form_binary(l, node, "??", left, lower_field(l, node, "right"));
}

static struct form *lower_range(struct lowering *l, struct cst *node)
{
	struct form *from = lower_first(l, node);
	return form_binary(l, node, cst_child(node, "..") ? ".." : "..<", from,
			   lower(l, cst_nth(node, 1)));
}

static struct form *entry(struct lowering *l, struct cst *at, const char *key, struct cst *value)
{
	struct form *name = form_flagged(form_leaf(l, FORM_TEXT, at, key), FORM_IMPLIED);
	return form_new(l, FORM_PAIR, at, name, lower(l, value));
}

static struct form *lower_infix(struct lowering *l, struct cst *node)
{
	const char *name = kotlin_name(l, cst_nth(node, 1));
	if (name == NAME("to"))
		return form_flagged(form_new(l, FORM_MAP, node, form_none(),
					     entry(l, node, NAME("first"), cst_nth(node, 0)),
					     entry(l, node, NAME("second"), cst_nth(node, 2))),
				    FORM_TUPLE);
	struct form *callee = form_field(l, node, lower_first(l, node), name);
	return form_new(l, FORM_CALL, node, callee, lower(l, cst_nth(node, 2)));
}

static struct form *negated_if_written(struct lowering *l, struct cst *node, struct form *test)
{
	return cst_child(node, "!in !is") ? form_new(l, FORM_NOT, node, test) : test;
}

static struct form *type_test(struct lowering *l, struct cst *node, struct form *value)
{
	struct cst *type = kotlin_after(node, "is !is");
	struct form *pattern = form_new(l, FORM_CAST, node, lower_type(l, type), form_none());
	return negated_if_written(
		l, node,
		form_named(form_new(l, FORM_MATCH, node, pattern, value), cst_text(l, type)));
}

static struct form *membership(struct lowering *l, struct cst *node, struct form *value)
{
	return negated_if_written(
		l, node, form_binary(l, node, "in", value, lower(l, kotlin_after(node, "in !in"))));
}

static struct form *lower_test(struct lowering *l, struct cst *node)
{
	return (cst_is(node, "is_expression") ? type_test : membership)(l, node,
									lower_first(l, node));
}

static struct form *lower_cast(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_CAST, node, kotlin_type(l, cst_field(node, "right")),
			lower_first(l, node));
}

static struct form *lower_if(struct lowering *l, struct cst *node)
{
	struct cst *then = kotlin_after(node, ")"), *otherwise = kotlin_after(node, "else");
	struct form *condition = lower_field(l, node, "condition"),
		    *first = lower(l, then == otherwise ? NULL : then);
	return form_new(l, FORM_IF, node, condition, first, lower(l, otherwise));
}

/* `subject` is the name to test, when the switch itself has none. */
static struct form *lower_condition(struct lowering *l, struct cst *node, const char *subject)
{
	struct form *value =
		subject ? form_flagged(form_leaf(l, FORM_NAME, node, subject), FORM_IMPLIED)
			: form_none();
	if (cst_is(node, "type_test"))
		return type_test(l, node, value);
	if (cst_is(node, "range_test"))
		return membership(l, node, value);
	return subject ? form_binary(l, node, "==", value, lower(l, node)) : lower(l, node);
}

static struct form *lower_case(struct lowering *l, struct cst *entry, const char *subject)
{
	auto_vec forms labels = {0};
	struct form *guard = form_none();
	bool is_guard = false;
	for (struct cst *child = entry->first; child; child = child->next) {
		if (cst_is(child, ","))
			is_guard = l->text[child->start] == 'i';
		else if (cst_in_field(child, "condition") && is_guard)
			guard = lower(l, child);
		else if (cst_in_field(child, "condition") && cst_text(l, child) != NAME("else"))
			vec_push(&labels, lower_condition(l, child, subject));
	}
	return form_flagged(form_new(l, FORM_CASE, entry,
				     form_of_list(l, FORM_BLOCK, entry, &labels),
				     lower(l, kotlin_after(entry, "->")), guard),
			    FORM_SCOPE);
}

/* Where a case asks more than equality or a type, each becomes a condition on a variable. */
static struct form *lower_when(struct lowering *l, struct cst *node)
{
	struct cst *head = cst_child(node, "when_subject"),
		   *variable = cst_child(head, "variable_declaration");
	struct form *subject = lower(l, kotlin_after(head, variable ? "=" : "("));
	bool needs_name = false;
	cst_each (entry, node)
		cst_each (test, entry)
			needs_name |= cst_is(test, "range_test") ||
				      (cst_is(test, "type_test") && cst_child(test, "!is"));
	struct form *declaration = NULL;
	if (variable || (head && needs_name && subject->kind != FORM_NAME)) {
		const char *name =
			variable ? kotlin_name(l, cst_child(variable, "identifier")) : NAME("when");
		declaration = form_declare(l, head, form_leaf(l, FORM_NAME, head, name), subject,
					   form_none());
		subject = form_leaf(l, FORM_NAME, head, name);
	}
	auto_vec forms kids = {0};
	vec_push(&kids, needs_name ? form_none() : subject);
	cst_each (entry, node)
		if (entry != head)
			vec_push(&kids,
				 cst_is(entry, "when_entry")
					 ? lower_case(l, entry, needs_name ? subject->name : NULL)
					 : form_new(l, FORM_CASE, entry, form_none(),
						    lower(l, entry)));
	struct form *choice = form_of_list(l, FORM_SWITCH, node, &kids);
	return declaration ? form_flagged(form_new(l, FORM_BLOCK, node, declaration, choice),
					  FORM_SCOPE)
			   : choice;
}

static struct form *lower_handler_block(struct lowering *l, struct cst *node)
{
	return form_new(l, FORM_HANDLER, node,
			form_new(l, FORM_BLOCK, node, lower_type(l, cst_child(node, KOTLIN_TYPES))),
			kotlin_target(l, node), lower(l, cst_child(node, "block")));
}

static struct form *lower_attempt(struct lowering *l, struct cst *node)
{
	auto_vec forms kids = {0};
	vec_push(&kids, lower(l, cst_child(node, "block")));
	vec_push(&kids, lower_first(l, cst_child(node, "finally_block")));
	cst_each (child, node)
		if (cst_is(child, "catch_block"))
			vec_push(&kids, lower(l, child));
	return form_of_list(l, FORM_TRY, node, &kids);
}

static const char *label_of(struct lowering *l, struct cst *node)
{
	const char *text = cst_text(l, cst_child(node, "label"));
	return *text ? name_of_bytes(text, strlen(text) - 1) : NULL;
}

static struct form *lower_loop(struct lowering *l, struct cst *node)
{
	struct form *loop = NULL;
	if (cst_is(node, "for_statement")) {
		struct form *target = kotlin_target(
			l, cst_child(node, "variable_declaration multi_variable_declaration"));
		struct form *collection = lower(l, kotlin_after(node, "in"));
		loop = form_flagged(form_new(l, FORM_EACH, node, target, collection,
					     lower(l, kotlin_after(node, ")"))),
				    FORM_DECLARES);
	} else if (cst_is(node, "while_statement")) {
		struct form *condition = lower_field(l, node, "condition");
		loop = form_new(l, FORM_LOOP, node, condition, lower(l, kotlin_after(node, ")")));
	} else {
		struct cst *body = kotlin_after(node, "do");
		if (body && !body->field)
			body->field = "body";
		loop = lower_do(l, node);
	}
	const char *label = label_of(l, node);
	return label ? form_named(form_new(l, FORM_LABEL, node, loop), label) : loop;
}

/* The grammar takes `break@outer` for a label too. */
static struct form *lower_labelled(struct lowering *l, struct cst *node)
{
	const char *label = label_of(l, node);
	if (label && words_contain("break continue", label))
		return form_leaf(l, *label == 'b' ? FORM_BREAK : FORM_CONTINUE, node,
				 cst_text(l, cst_nth(node, 1)));
	return lower(l, cst_nth(node, 1));
}

static struct form *lower_annotated(struct lowering *l, struct cst *node)
{
	return lower(l, cst_nth(node, 1));
}

static struct form *lower_super(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_NAME, node, NAME("super"));
}

static struct form *lower_package(struct lowering *l, struct cst *node)
{
	return form_leaf(l, FORM_NAMESPACE, node, cst_text(l, cst_first(node)));
}

/* Spring's `model["name"] = value` is `addAttribute`. */
static struct form *lower_assignment(struct lowering *l, struct cst *node)
{
	struct form *form = lower_assign(l, node);
	const struct form *target = form_target(form), *owner = form_object(target);
	if (target->kind != FORM_INDEX || form->flags & FORM_COMPOUND || owner->kind != FORM_NAME ||
	    owner->name != NAME("model") || form_key(target)->kind != FORM_TEXT)
		return form;
	return form_new(l, FORM_CALL, node,
			form_field(l, node, target->kids[0], NAME("addAttribute")), target->kids[1],
			form->kids[1]);
}

static const struct lower_entry entries[] = {
	{"identifier", .handler = kotlin_identifier},
	{"this_expression", .handler = kotlin_this},
	{"super_expression", .handler = lower_super},
	{"string_literal multiline_string_literal", .handler = lower_text},
	{"character_literal", .handler = lower_character},
	{"number_literal float_literal", .handler = lower_number},
	{"collection_literal", .kind = FORM_LIST, .fields = "*"},
	{"call_expression navigation_expression index_expression unary_expression",
	 .handler = lower_chain},
	{"callable_reference", .handler = lower_reference},
	{"binary_expression", .handler = lower_operation},
	{"range_expression", .handler = lower_range},
	{"infix_expression", .handler = lower_infix},
	{"in_expression is_expression", .handler = lower_test},
	{"as_expression", .handler = lower_cast},
	{"spread_expression", .kind = FORM_SPREAD, .fields = "#0"},
	{"assignment", .handler = lower_assignment},
	{"parenthesized_expression property_delegate anonymous_initializer",
	 .handler = lower_first},
	{"annotated_expression", .handler = lower_annotated},
	{"labeled_expression", .handler = lower_labelled},
	{"block", .handler = lower_scope_block},
	{"if_expression", .handler = lower_if},
	{"when_expression", .handler = lower_when},
	{"try_expression", .handler = lower_attempt},
	{"catch_block", .handler = lower_handler_block},
	{"for_statement while_statement do_while_statement", .handler = lower_loop},
	{"return_expression", .handler = kotlin_return},
	{"throw_expression", .kind = FORM_THROW, .fields = "#0"},
	{"lambda_literal", .handler = kotlin_lambda},
	{"function_declaration anonymous_function secondary_constructor",
	 .handler = kotlin_function},
	{"property_declaration", .handler = kotlin_property},
	{"class_declaration object_declaration", .handler = kotlin_class},
	{"object_literal", .handler = kotlin_object_literal},
	{"type_alias", .handler = kotlin_type_alias},
	{"import", .handler = kotlin_import},
	{"package_header", .handler = lower_package},
	{"shebang file_annotation", .handler = lower_nothing},
	{0},
};

const struct grammar kotlin_grammar = {.entries = entries};
