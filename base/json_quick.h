/* A quicker way to the value that jansson would give, whose lexer takes a call for each byte. It is
 * for signed webhooks, forges' answers, the vault and the database. */
#pragma once
#include "base/json.h"

/* The object that json_parse would give, or NULL: ask jansson then, since the text may be malformed
 * or only unusual, as with a repeated key or deep nesting. The caller owns the result. */
json_t *json_quick_load(const char *text, size_t len);
