/* Names, types and literals. */
#include <ctype.h>

#include "agents/job/words.h"
#include "agents/lang/csharp/lower.h"

#define MAX_TEXT_BYTES 1000
#define MAX_TYPE_DEPTH 16
#define COLLECTIONS                                                                          \
	"List IList IEnumerable ICollection IReadOnlyList IReadOnlyCollection HashSet ISet " \
	"Nullable"
#define NUMBERS "int long short uint ulong float double decimal bool Guid"

/* Without its type arguments or its `@`, and with `\u0041` as the letter that the compiler sees. */
const char *csharp_spelling(struct lowering *l, struct cst *name)
{
	const char *text = cst_text(l, cst_is(name, "generic_name") ? cst_first(name) : name);
	if (!strpbrk(text, "@\\"))
		return text;
	auto_buf struct buf plain = BUF_INIT(4 * KIB);
	for (text += *text == '@'; *text; text++) {
		size_t digits = *text != '\\' ? 0 : text[1] == 'u' ? 4 : text[1] == 'U' ? 8 : 0;
		auto_free char *hex = digits ? xmemdup(text + 2, strnlen(text + 2, digits)) : NULL;
		unsigned long code = hex && strlen(hex) == digits ? strtoul(hex, NULL, 16) : 0;
		bool is_ascii = code > ' ' && code < 0x7f;
		buf_add_char(&plain, is_ascii ? (char)code : *text);
		text += is_ascii ? digits + 1 : 0;
	}
	return name_of(buf_text(&plain));
}

struct form *csharp_name(struct lowering *l, struct cst *node)
{
	if (!node)
		return form_none();
	const char *name = csharp_spelling(l, node);
	return form_leaf(l, FORM_NAME, node, name == NAME("string") ? NAME("String") : name);
}

/* A type goes by its last name, and a collection of numbers by theirs. */
struct form *csharp_type(struct lowering *l, struct cst *node)
{
	struct cst *path = NULL;
	for (unsigned depth = 0; node && depth < MAX_TYPE_DEPTH; depth++) {
		struct cst *item =
			cst_is(node, "generic_name") ? cst_first(cst_nth(node, 1)) : NULL;
		if (cst_is(node, "qualified_name alias_qualified_name")) {
			path = node;
			node = cst_field(node, "name");
		} else if (cst_is(node,
				  "nullable_type array_type pointer_type ref_type scoped_type")) {
			node = cst_field(node, "type");
		} else if (item && words_contain(COLLECTIONS, csharp_spelling(l, node)) &&
			   words_contain(NUMBERS, cst_text(l, item))) {
			node = item;
		} else {
			break;
		}
	}
	if (!cst_is(node, "identifier generic_name predefined_type") ||
	    words_contain("object dynamic var", cst_text(l, node)))
		return form_none();
	struct form *type = form_flagged(csharp_name(l, node), FORM_IMPLIED);
	return path ? form_qualified(l, type, path) : type;
}

struct form *csharp_declare(struct lowering *l, struct cst *at, struct cst *name, struct cst *value,
			    struct cst *type)
{
	return form_annotated(
		l,
		form_declare(l, at, csharp_target(l, name), lower(l, value), csharp_type(l, type)),
		type);
}

struct form *csharp_number(struct lowering *l, struct cst *node)
{
	auto_buf struct buf digits = BUF_INIT(4 * KIB);
	for (const char *at = cst_text(l, node); *at; at++)
		if (*at != '_')
			buf_add_char(&digits, (char)tolower((unsigned char)*at));
	const char *text = buf_text(&digits);
	int base = !strncmp(text, "0x", 2) ? 16 : !strncmp(text, "0b", 2) ? 2 : 10;
	struct form *form = form_from(l, FORM_NUMBER, node, NULL, 0);
	form->number = strtoll(text + (base == 10 ? 0 : 2), NULL, base);
	return form_flagged(form, cst_is(node, "real_literal") ? FORM_INEXACT : 0);
}

/* Each of `doubled` stands for one of itself when it is written twice. */
static void add_text(struct buf *text, const char *at, const char *end, const char *doubled)
{
	for (; at < end && !text->overflowed; at++) {
		if (*at != '\r')
			buf_add_char(text, *at);
		at += at + 1 < end && at[1] == *at && strchr(doubled, *at);
	}
}

struct form *csharp_string(struct lowering *l, struct cst *node)
{
	auto_vec forms parts = {0};
	auto_buf struct buf text = BUF_INIT(MAX_TEXT_BYTES);
	const char *start = l->text + node->start, *end = l->text + node->end;
	bool interpolated = cst_is(node, "interpolated_string_expression");
	const char *doubled = !interpolated || cst_child(node, "interpolation_quote") ? ""
			      : start[0] == '@' || start[1] == '@'                    ? "{}\""
										      : "{}";
	if (cst_is(node, "verbatim_string_literal"))
		add_text(&text, start + strlen("@\""), memrchr(start, '"', (size_t)(end - start)),
			 "\"");
	cst_each (child, node) {
		const char *at = l->text + child->start;
		if (cst_is(child, "interpolation")) {
			if (text.len)
				flush_literal(l, &parts, &text, node);
			vec_push(&parts, lower(l, child));
		} else if (strstr(child->type, "_content") || cst_is(child, "escape_sequence")) {
			/* Other escapes stay as written, as in the other languages. */
			at += cst_is(child, "escape_sequence") && strchr("\\'\"", at[1]);
			add_text(&text, at, l->text + child->end, doubled);
		}
	}
	bool is_literal = !parts.len;
	if (text.len || is_literal)
		flush_literal(l, &parts, &text, node);
	return form_flagged(is_literal ? parts.items[0]
				       : form_of_list(l, FORM_CONCAT, node, &parts),
			    interpolated ? FORM_INTERPOLATED : 0);
}
