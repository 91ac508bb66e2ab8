/* Building and reading URLs. */
#pragma once
#include "base/error.h"

/* Percent-encodes all but letters, digits, "-._" and the characters in `keep`. The caller frees it.
 */
char *url_escape(const char *text, const char *keep);
/* The decoded value of a field in a form or query, or NULL. The caller frees it. */
char *url_form_field(const char *form, size_t len, const char *name);
/* An http or https URL with no user, query or fragment, normalised and with no final slash. */
MUST_CHECK int url_normalise(const char *url, char **out, struct error *err);
