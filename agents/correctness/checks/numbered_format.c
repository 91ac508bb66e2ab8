/* A format such as "{0} of {1}", or a logger's "{Count} of {Total}", that its values do not fit. */
#include <ctype.h>

#include "agents/correctness/plain_types.h"

#define RULE "correctness/broken-format"
#define MAX_VALUES 63

struct holes {
	uint64_t numbered; /* a bit for each position */
	size_t named;
};

/* False if the braces are not plainly placeholders. */
static bool read_holes(const char *text, struct holes *holes)
{
	for (const char *at = text; (at = strchr(at, '{')); at++) {
		if (*++at == '{')
			continue;
		const char *name = at + strspn(at, "@$");
		for (at = name; is_word_byte(*at);)
			at++;
		if (at == name || !*at || !strchr(",:}", *at))
			return false;
		unsigned long position = strtoul(name, NULL, 10);
		if (position >= MAX_VALUES)
			return false;
		holes->named += !isdigit((unsigned char)*name);
		holes->numbered |= isdigit((unsigned char)*name) ? UINT64_C(1) << position : 0;
	}
	return true;
}

/* One array may hold all the values. */
static bool is_one_value(struct inspection *in, const struct form *value)
{
	bool is_read = value->kind == FORM_NAME || value->kind == FORM_FIELD;
	return value->kind == FORM_CONCAT || value->kind == FORM_NUMBER ||
	       plain_type_of(in, value) ||
	       (is_read && !text_ends_with(value->name, "s") &&
		name_has_word(value->name, "id name message count path"));
}

static void visit(struct inspection *in, const struct form *call)
{
	bool logs = in->runtime->template_loggers && call_fits(in->runtime->template_loggers, call);
	if (!logs &&
	    !(in->runtime->numbered_formats && call_fits(in->runtime->numbered_formats, call)))
		return;
	/* A culture or an exception may come first. */
	uint32_t at = call->count > 2 && call->kids[1]->kind != FORM_TEXT &&
				      (logs ||
				       name_has_word(quote(in, call->kids[1]), "culture provider"))
			      ? 2
			      : 1;
	const struct form *format = at < call->count ? call->kids[at] : form_none();
	size_t given = call->count - at - 1;
	struct holes holes = {0};
	if (format->kind != FORM_TEXT || format->flags & (FORM_INEXACT | FORM_INTERPOLATED) ||
	    given >= MAX_VALUES || !read_holes(format->name, &holes) ||
	    (holes.named && (holes.numbered || !logs)) ||
	    (at == 2 && !holes.named && !holes.numbered))
		return;
	size_t wanted = holes.numbered ? 64 - (size_t)__builtin_clzll(holes.numbered) : holes.named;
	bool is_short = given < wanted && (given != 1 || is_one_value(in, call->kids[at + 1]));
	if (!is_short && given <= wanted)
		return;
	/* A logger that is given no values formats nothing. */
	bool throws = is_short && (given || !logs);
	bug(in, RULE, format, NULL, "This format takes %zu value%s and gets %zu, so this line %s.",
	    wanted, wanted == 1 ? "" : "s", given,
	    throws     ? in->runtime->on_missing_value
	    : is_short ? "shows a placeholder in place of a value"
		       : "loses a value")
		->severity = throws && !logs ? SEVERITY_HIGH : SEVERITY_MEDIUM;
}

const struct check check_numbered_format = {.kinds = KIND(FORM_CALL), .visit = visit};
