#include "agents/ecosystem/go/mod.h"

#include <string.h>

#define BLANKS " \t\r\"`"

void go_mod_read(directive_list *out, struct arena *arena, const char *text)
{
	char *rest = arena_copy(arena, text, strlen(text));
	const char *block = NULL;
	for (uint32_t number = 1; rest; number++) {
		char *line = strsep(&rest, "\n"), *comment = strstr(line, "//");
		struct directive directive = {
			.verb = block, .line = number, .is_indirect = strstr(line, "// indirect")};
		if (comment)
			*comment = '\0';
		bool opens = strchr(line, '('), closes = strchr(line, ')');
		size_t count = 0;
		for (char *word = NULL;
		     count < DIRECTIVE_WORDS && (word = strsep(&line, BLANKS "()"));) {
			if (*word && directive.verb)
				directive.words[count++] = word;
			else if (*word)
				directive.verb = word;
		}
		if (count)
			vec_push(out, directive);
		else if (opens || closes)
			block = closes ? NULL : directive.verb;
	}
}
