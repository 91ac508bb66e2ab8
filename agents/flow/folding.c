/* Library functions of constants, whose results may rule out a branch. */
#include <ctype.h>

#include "agents/flow/library.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_DIGITS 9

static bool is_exact(const struct value *value, enum value_kind kind)
{
	return value->kind == kind && value->flags & VALUE_EXACT && !value->taints;
}

/* Escapes are kept as they were written, and other alphabets have cases of their own. */
static bool is_plain_text(const struct value *value)
{
	for (const char *at = is_exact(value, VALUE_TEXT) ? value->text : "\\"; *at; at++)
		if (*at == '\\' || *at & 0x80)
			return false;
	return true;
}

static const struct value *of_text(struct engine *e, const char *name, const char *text)
{
	size_t len = strlen(text);
	if (name == NAME("ord") && len == 1)
		return value_of_number(e->arena, VALUE_NUMBER, *text);
	if (words_contain("int parseInt", name) && len && len <= MAX_DIGITS &&
	    !text[strspn(text, "0123456789")])
		return value_of_number(e->arena, VALUE_NUMBER, strtol(text, NULL, 10));
	bool raises = words_contain("upper ToUpper toUpperCase upcase strtoupper", name);
	if (!raises && !words_contain("lower ToLower toLowerCase downcase strtolower", name))
		return NULL;
	char *changed = arena_copy(e->arena, text, len);
	for (char *at = changed; *at; at++)
		*at = (char)(raises ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
	return value_of_text(e->arena, name_of(changed));
}

/* A symbol is a key that equals no other, so the place that makes it stands for its text. */
static const struct value *symbol_of(struct engine *e, const struct call *call)
{
	const struct path *path = call->path;
	if (!path || call->callee->unread || !e->does->symbol_maker ||
	    !text_equal(path_root(path)->name, e->does->symbol_maker) || path->depth > 2)
		return NULL;
	const char *shared = path->name == NAME("for") ? constant_operand(call) : NULL;
	if (path->parent && !shared)
		return NULL;
	return value_of_text(
		e->arena, name_of(shared ? arena_format(e->arena, "symbol %s", shared)
					 : arena_format(e->arena, "symbol at %s %u",
							current_file(e)->path, call->at->start)));
}

const struct value *folded_call(struct engine *e, const struct call *call)
{
	const struct value *symbol = symbol_of(e, call);
	if (symbol)
		return symbol;
	const struct value *first = call->count ? call->operands[0].value : call->receiver.value;
	if (!first || !(first->flags & VALUE_EXACT) || !call->path || call->count > 2 ||
	    call->callee->unread)
		return NULL;
	const char *name = call->path->name;
	if (call->count < 2)
		return is_plain_text(first) ? of_text(e, name, first->text) : NULL;
	const struct value *second = call->operands[1].value;
	if (!is_exact(first, VALUE_NUMBER) || !is_exact(second, VALUE_NUMBER) ||
	    !words_contain("min max", name))
		return NULL;
	return (first->number < second->number) == (name == NAME("min")) ? first : second;
}
