/* Fixes that need no judgement, for a sink that stands on one line. */
#include "agents/security/dataflow/flows.h"
#include "base/text.h"

#define MAX_PARTS 16

/* The hit's line, with the bytes from `start` to `end` replaced. */
static char *edited_line(const struct hit *hit, size_t start, size_t end, const char *replacement)
{
	const char *text = hit->file->code, *first = memrchr(text, '\n', start);
	first = first ? first + 1 : text;
	return xformat("%.*s%s%.*s", (int)(text + start - first), first, replacement,
		       (int)strcspn(text + end, "\r\n"), text + end);
}

struct parts {
	const struct form *items[MAX_PARTS];
	size_t count;
};

static bool split(struct parts *parts, const struct form *form)
{
	if (form->kind != FORM_CONCAT && (form->kind != FORM_BINARY || form->name != NAME("+"))) {
		if (parts->count == MAX_PARTS || form->flags & FORM_INEXACT)
			return false;
		parts->items[parts->count++] = form;
		return true;
	}
	for (uint32_t i = 0; i < form->count; i++)
		if (!split(parts, form->kids[i]))
			return false;
	return true;
}

/* Whether the query so far awaits a whole value; drops the quote that opens it. */
static bool awaits_value(struct buf *query, const struct form *next, bool *quoted)
{
	const char *after = !next ? "" : next->kind == FORM_TEXT ? next->name : "x";
	*quoted = text_ends_with(buf_text(query), "'");
	if (*quoted ? *after != '\'' : !strchr(" ;)", *after))
		return false;
	buf_truncate(query, query->len - *quoted);
	size_t len = query->len, quotes = 0;
	for (size_t i = 0; i < len; i++)
		quotes += query->data[i] == '\'';
	while (len && query->data[len - 1] == ' ')
		len--;
	return len && quotes % 2 == 0 && strchr("=<>", query->data[len - 1]);
}

/* "... = '" + name + "'" becomes "... = ?" with the name bound. */
static char *bind_values(const struct hit *hit)
{
	struct parts parts = {0};
	auto_buf struct buf query = BUF_INIT(4 * KIB), values = BUF_INIT(4 * KIB);
	bool quoted = false;
	unsigned bound = 0;
	if (hit->at->count != 2 || hit->operand != hit->at->kids[1] || !split(&parts, hit->operand))
		return NULL;
	for (size_t i = 0; i < parts.count; i++) {
		const struct form *part = parts.items[i];
		if (part->kind == FORM_TEXT) {
			if (strpbrk(part->name, "\"\\%?$"))
				return NULL;
			buf_add_text(&query, part->name + quoted);
			quoted = false;
			continue;
		}
		if (!awaits_value(&query, i + 1 < parts.count ? parts.items[i + 1] : NULL, &quoted))
			return NULL;
		buf_add_text(&query, hit->rule->placeholder);
		if (text_equal(hit->rule->placeholder, "$"))
			buf_printf(&query, "%u", bound + 1);
		buf_printf(&values, "%s%.*s", bound++ ? ", " : "", (int)(part->end - part->start),
			   hit->file->code + part->start);
	}
	auto_free char *operands = xformat("\"%s\", [%s]", buf_text(&query), buf_text(&values));
	return bound && !query.overflowed && !values.overflowed
		       ? edited_line(hit, hit->operand->start, hit->operand->end, operands)
		       : NULL;
}

/* Only where one value is added to constant text, outside any quotes. */
static char *wrap_value(const struct hit *hit)
{
	struct parts parts = {0};
	const struct form *value = NULL;
	if (!split(&parts, hit->operand) || (parts.count == 1 && hit->rule->shape != SHAPE_HTML))
		return NULL;
	for (size_t i = 0; i < parts.count; i++) {
		const struct form *part = parts.items[i];
		if (part->kind == FORM_TEXT ? strpbrk(part->name, "'\"") != NULL
					    : value || !i != (parts.count == 1))
			return NULL;
		value = part->kind == FORM_TEXT ? value : part;
	}
	const char *text = hit->file->code, *module = strchr(hit->rule->wrap, '.');
	auto_free char *import =
		module ? xformat("import %.*s", (int)(module - hit->rule->wrap), hit->rule->wrap)
		       : NULL;
	/* PHP cannot call a function inside a string. */
	bool interpolated = value && !module && hit->operand != value && hit->operand->count &&
			    strchr("\"<`", text[hit->operand->start]) &&
			    text[value->start - 1] != ' ' && text[value->start - 1] != '.';
	if (!value || interpolated || (import && !strstr(text, import)))
		return NULL;
	auto_free char *wrapped = xformat("%s(%.*s)", hit->rule->wrap,
					  (int)(value->end - value->start), text + value->start);
	return edited_line(hit, value->start, value->end, wrapped);
}

char *suggest_fix(const struct hit *hit)
{
	const struct rule *rule = hit->rule;
	if (hit->at->line != hit->at->end_line || !source_language(hit->file))
		return NULL;
	if (rule->replace) {
		const char *text = hit->file->code;
		const char *found = memmem(text + hit->at->start, hit->at->end - hit->at->start,
					   rule->replace, strlen(rule->replace));
		return found ? edited_line(hit, (size_t)(found - text),
					   (size_t)(found - text) + strlen(rule->replace),
					   rule->with)
			     : NULL;
	}
	if (!hit->operand || hit->at->kind != FORM_CALL)
		return NULL;
	return rule->placeholder ? bind_values(hit) : rule->wrap ? wrap_value(hit) : NULL;
}
