#include <ctype.h>
#include <string.h>

#include "agents/lang/descriptor.h"
#include "agents/syntax/respelling.h"
#include "base/alloc.h"

#define MAX_ARGUMENT_BYTES 200

DECLARE_LANGUAGE_PARTS(go);

const struct lexicon go_lexicon = {
	.keywords = "break case chan const continue default defer else fallthrough "
		    "for func go goto if import interface map package range return "
		    "select struct switch type var",
	.slash_comments = true,
	.raw_backticks = true,
	.receiver_precedes_name = true,
};

/* Whether the argument that starts here can only be a value. A plain name reads either way. */
static bool is_value(const char *at, const char *end)
{
	static const char *const types[] = {"[",     "*",      "map[",     "chan ",
					    "func(", "struct", "interface"};
	for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++)
		if ((size_t)(end - at) >= strlen(types[i]) &&
		    !memcmp(at, types[i], strlen(types[i])))
			return false;
	if (at < end && isdigit((unsigned char)*at))
		return true;
	for (size_t i = 0, dots = 0; at + i < end && i < MAX_ARGUMENT_BYTES; i++) {
		if (at[i] == ')' || at[i] == '[')
			return false;
		if ((at[i] && strchr("({\"`'+-*/!&<=", at[i])) || (at[i] == '.' && dots++))
			return true;
	}
	return false;
}

/* Since 1.26, `new` also takes a value. The grammar reads that of any other function. */
static void respell(const char *text, size_t len, struct respelling *out)
{
	const char *end = text + len;
	for (const char *at = text; (at = memmem(at, (size_t)(end - at), "new(", strlen("new(")));
	     at++) {
		if ((at > text && (isalnum((unsigned char)at[-1]) || at[-1] == '_')) ||
		    !is_value(at + strlen("new("), end))
			continue;
		if (!out->text)
			*out = (struct respelling){.text = xmemdup(text, len), .len = len};
		out->text[at - text + 1] = 'E';
	}
}

const struct language language_go = {
	.id = LANGUAGE_GO,
	.name = "go",
	.family = FAMILY_GO,
	.extensions = "go",
	.grammar = tree_sitter_go,
	.respell = respell,
	.scopes = "function_declaration method_declaration type_spec",
	.lexicon = &go_lexicon,
	.lowering = &go_grammar,
	.scoping = &go_scoping,
	.does = &go_semantics,
	.runtime = &go_runtime,
	.pitfalls = &go_pitfalls,
	.conventions = &go_conventions,
};
