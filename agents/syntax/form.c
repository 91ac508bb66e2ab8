#include "agents/syntax/form.h"

#include <inttypes.h>

static void add_kids(struct buf *buf, const struct form *form, uint32_t from, const char *between)
{
	for (uint32_t i = from; i < form->count && !buf->overflowed; i++) {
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

void buf_add_form(struct buf *buf, const struct form *form)
{
	switch (form->kind) {
	case FORM_TEXT:
	case FORM_REGEX:
		buf_printf(buf, "\"%s\"", form->name);
		break;
	case FORM_NUMBER:
	case FORM_BOOL:
		buf_printf(buf, "%" PRId64, form->number);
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
	case FORM_NONE:
	case FORM_FUNCTION:
	case FORM_CLASS:
		break;
	default:
		add_enclosed(buf, form, 0, "[]");
	}
}
