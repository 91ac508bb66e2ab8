#include "agents/correctness/placeholders.h"

#include <ctype.h>
#include <string.h>

#include "agents/syntax/name.h"

#define DIGITS "0123456789"
#define MAX_POSITION_DIGITS 3

static void pick(struct placeholders *out, const char *digits, size_t first)
{
	out->picks = true;
	if (strspn(digits, DIGITS) > MAX_POSITION_DIGITS)
		out->is_doubtful = true;
	else
		out->count = MAX_OF(out->count, strtoul(digits, NULL, 10) + 1 - first);
}

/* Reads what follows one `%`, and gives its last character. */
static const char *read_directive(struct placeholders *out, const char *at,
				  const struct runtime *runtime, size_t *next)
{
	const char *start = at, *flags = runtime->printf_flags ? runtime->printf_flags : "";
	size_t digits = strspn(at, DIGITS), name = strcspn(at, ")>}% ");
	bool takes_next = true;
	if (digits && at[digits] == '$') {
		pick(out, at, 1);
		at += digits + 1;
		takes_next = false;
	} else if (*at && strchr("(<{", *at) && !strchr(flags, *at) && name > 1 && at[name] &&
		   strchr(")>}", at[name])) {
		vec_push(&out->names, name_of_bytes(at + 1, name - 1));
		if (*at == '{')
			return at + name;
		at += name + 1;
		takes_next = false;
	}
	for (; *at && (strchr(flags, *at) || strchr(DIGITS ".*", *at)); at++)
		*next += *at == '*';
	if (!*at || !strchr(runtime->printf_verbs, *at)) {
		out->is_doubtful = true;
		return at - 1;
	}
	if (takes_next && *next < MAX_VERBS)
		out->verbs[*next] = *at;
	*next += takes_next;
	out->is_plain |= at == start && strchr("sdrvqw", *at) && !isalnum((unsigned char)at[1]);
	return at;
}

void placeholders_of_printf(struct placeholders *out, const char *text,
			    const struct runtime *runtime)
{
	size_t next = 0;
	for (const char *at = text; (at = strchr(at, '%')); at++) {
		if (at[1] == '%' || (at[1] == 'n' && strchr(runtime->printf_verbs, 'S')))
			at++;
		else
			at = read_directive(out, at + 1, runtime, &next);
	}
	out->count = MAX_OF(out->count, next);
}

void placeholders_of_braces(struct placeholders *out, const char *text)
{
	size_t next = 0, depth = 0;
	for (const char *at = text; *at; at++) {
		if (!depth && strchr("{}", *at) && at[1] == *at) {
			at++;
		} else if (*at == '}') {
			out->is_unbalanced |= !depth;
			depth -= depth > 0;
		} else if (*at == '{') {
			size_t len = strcspn(at + 1, "{}:!.[");
			depth++;
			if (!len)
				next++;
			else if (strspn(at + 1, DIGITS) == len)
				pick(out, at + 1, 0);
			else
				vec_push(&out->names, name_of_bytes(at + 1, len));
		}
	}
	out->is_unbalanced |= depth;
	out->is_doubtful |= out->is_unbalanced || strstr(text, "\\N{");
	out->count = MAX_OF(out->count, next);
}

void placeholders_of_logger(struct placeholders *out, const char *text)
{
	for (const char *at = text; (at = strstr(at, "{}")); at++)
		out->count++;
	out->is_doubtful = strstr(text, "\\{");
}

void placeholders_release(struct placeholders *placeholders)
{
	vec_release(&placeholders->names);
}
