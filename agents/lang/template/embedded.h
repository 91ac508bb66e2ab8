/* The code inside ERB, JSP, HTML, Vue and Svelte files, as a program with the same line numbers. */
#pragma once
#include "agents/lang/language.h"

/* NULL when the path is not a template's. */
const struct language *template_language(const char *path);
/* The caller frees the result. What a template prints unescaped goes to `raw` or `out.print`. */
char *template_code(const char *path, const char *bytes, size_t len);
