/* The code inside ERB, EJS, JSP, HTML, Vue and Svelte files. */
#pragma once
#include "agents/lang/language.h"

/* NULL when the path is not that of such a template. */
const struct language *template_language(const char *path);
