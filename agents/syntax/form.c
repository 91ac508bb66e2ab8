#include "agents/syntax/form.h"

#include <inttypes.h>

const uint8_t form_slots[FORM_KIND_COUNT][PART_COUNT] = {
	[FORM_IMPORT] = {[PART_member] = 1},
	[FORM_FIELD] = {[PART_object] = 1},
	[FORM_INDEX] = {[PART_object] = 1, [PART_key] = 2},
	[FORM_CALL] = {[PART_callee] = 1},
	[FORM_PAIR] = {[PART_key] = 1, [PART_value] = 2},
	[FORM_SPREAD] = {[PART_value] = 1},
	[FORM_BINARY] = {[PART_left] = 1, [PART_right] = 2},
	[FORM_NOT] = {[PART_value] = 1},
	[FORM_AND] = {[PART_left] = 1, [PART_right] = 2},
	[FORM_OR] = {[PART_left] = 1, [PART_right] = 2},
	[FORM_MAP] = {[PART_type] = 1},
	[FORM_CAST] = {[PART_type] = 1, [PART_value] = 2},
	[FORM_ASSIGN] =
		{[PART_target] = 1, [PART_value] = 2, [PART_type] = 3, [PART_annotation] = 4},
	[FORM_MATCH] = {[PART_target] = 1, [PART_value] = 2},
	[FORM_FUNCTION] = {[PART_parameters] = 1,
			   [PART_body] = 2,
			   [PART_decorators] = 3,
			   [PART_owner] = 4,
			   [PART_results] = 5,
			   [PART_type_parameters] = 6,
			   [PART_captures] = 7},
	[FORM_PARAMETER] = {[PART_target] = 1,
			    [PART_default] = 2,
			    [PART_decorators] = 3,
			    [PART_type] = 4,
			    [PART_annotation] = 5},
	[FORM_CLASS] = {[PART_bases] = 1,
			[PART_body] = 2,
			[PART_decorators] = 3,
			[PART_mixins] = 4,
			[PART_type_parameters] = 5},
	[FORM_IF] = {[PART_condition] = 1, [PART_then] = 2, [PART_else] = 3},
	[FORM_LOOP] = {[PART_condition] = 1, [PART_body] = 2, [PART_step] = 3, [PART_else] = 4},
	[FORM_EACH] = {[PART_target] = 1, [PART_collection] = 2, [PART_body] = 3, [PART_else] = 4},
	[FORM_SWITCH] = {[PART_subject] = 1},
	[FORM_CASE] = {[PART_labels] = 1, [PART_body] = 2, [PART_guard] = 3},
	[FORM_TRY] = {[PART_body] = 1, [PART_finally] = 2},
	[FORM_HANDLER] = {[PART_type] = 1, [PART_target] = 2, [PART_body] = 3},
	[FORM_WITH] = {[PART_resources] = 1, [PART_body] = 2},
	[FORM_RETURN] = {[PART_value] = 1},
	[FORM_THROW] = {[PART_value] = 1},
	[FORM_BREAK] = {[PART_value] = 1},
	[FORM_CONTINUE] = {[PART_value] = 1},
	[FORM_LABEL] = {[PART_body] = 1},
	[FORM_DEFER] = {[PART_value] = 1},
	[FORM_GO] = {[PART_value] = 1},
};

struct form *form_none(void)
{
	static struct form *no_kids[1], none = {.kids = no_kids};
	return &none;
}

uint32_t form_first_item(const struct form *form)
{
	static uint8_t first[FORM_KIND_COUNT];
	if (!first[FORM_CALL])
		for (size_t kind = 0; kind < FORM_KIND_COUNT; kind++)
			for (size_t part = 0; part < PART_COUNT; part++)
				first[kind] = MAX_OF(first[kind], form_slots[kind][part]);
	return first[form->kind];
}

uint32_t form_first_distinct(const struct form *form)
{
	return !(form->flags & FORM_COMPOUND) ? 0 : form->kind == FORM_ASSIGN ? 1 : form->count;
}

void form_walk(const struct form *form, bool (*visit)(const struct form *form, void *context),
	       void *context)
{
	if (form != form_none() && visit(form, context))
		form_each (child, form)
			form_walk(child, visit, context);
}

static uint32_t printed_count(const struct form *form)
{
	switch (form->kind) {
	case FORM_BREAK:
	case FORM_CONTINUE:
		return 0;
	case FORM_PARAMETER:
	case FORM_LOOP:
	case FORM_EACH:
	case FORM_CASE:
		return form->count - 1;
	default:
		return form->count;
	}
}

static void add_kids(struct buf *buf, const struct form *form, uint32_t from, const char *between)
{
	for (uint32_t i = from; i < printed_count(form) && !buf->overflowed; i++) {
		if (i > from)
			buf_add_text(buf, between);
		buf_add_form(buf, form->kids[i]);
	}
}

static void add_enclosed(struct buf *buf, const struct form *form, uint32_t from,
			 const char *brackets)
{
	buf_add_char(buf, brackets[0]);
	add_kids(buf, form, from, ", ");
	buf_add_char(buf, brackets[1]);
}

void buf_add_unescaped(struct buf *buf, const char *text, size_t len)
{
	for (size_t i = 0; i < len && !buf->overflowed; i++) {
		if (text[i] == '\\' && i + 1 < len && strchr("\\'\"", text[i + 1]))
			i++;
		buf_add_char(buf, text[i]);
	}
}

/* Stored fingerprints rest on this, so a raw text still prints as if it had escapes, and a number
 * written with `0o` as zero. */
void buf_add_form(struct buf *buf, const struct form *form)
{
	switch (form->kind) {
	case FORM_TEXT:
	case FORM_REGEX:
		if (form->flags & FORM_RAW) {
			buf_add_char(buf, '"');
			buf_add_unescaped(buf, form->name, strlen(form->name));
			buf_add_char(buf, '"');
		} else {
			buf_printf(buf, "\"%s\"", form->name);
		}
		break;
	case FORM_NUMBER:
	case FORM_BOOL:
		buf_printf(buf, "%" PRId64, form->flags & FORM_OCTAL ? 0 : form->number);
		break;
	case FORM_NAME:
	case FORM_IMPORT:
		buf_add_text(buf, form->name);
		break;
	case FORM_FIELD:
		buf_add_form(buf, form->kids[0]);
		buf_printf(buf, ".%s", form->name);
		break;
	case FORM_INDEX:
	case FORM_CALL:
		buf_add_form(buf, form->kids[0]);
		add_enclosed(buf, form, 1, form->kind == FORM_CALL ? "()" : "[]");
		break;
	case FORM_PAIR:
	case FORM_ASSIGN:
		buf_add_form(buf, form->kids[0]);
		buf_add_char(buf, '=');
		buf_add_form(buf, form->kids[1]);
		break;
	case FORM_CONCAT:
	case FORM_BINARY:
		add_kids(buf, form, 0, form->kind == FORM_BINARY ? form->name : "+");
		break;
	case FORM_HANDLER:
		buf_add_form(buf, form_body(form));
		break;
	case FORM_MATCH:
		/* `name` is how the pattern is spelt here, or NULL to leave out the whole test. */
		if (form->name && form_value(form)->kind != FORM_NONE) {
			buf_add_char(buf, '[');
			buf_add_form(buf, form_value(form));
			buf_printf(buf, ", %s]", form->name);
		} else if (form->name) {
			buf_add_text(buf, form->name);
		}
		break;
	case FORM_UNKNOWN:
		if (form->count > 1)
			add_enclosed(buf, form, 0, "[]");
		else
			add_kids(buf, form, 0, "");
		break;
	case FORM_NONE:
	case FORM_TYPE:
	case FORM_GOTO:
	case FORM_GLOBAL:
	case FORM_NONLOCAL:
	case FORM_NAMESPACE:
	case FORM_FUNCTION:
	case FORM_CLASS:
		break;
	default:
		add_enclosed(buf, form, 0, "[]");
	}
}
