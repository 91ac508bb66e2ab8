/* The scanner's parts. Each `find_` looks at one place, and fills *out if a secret is there. */
#pragma once
#include "base/secret/scan.h"

#define MAX_VALUE_BYTES 256
#define PASSWORD_LEAST_BYTES 10

/* Like strcspn, but it gives up past MAX_VALUE_BYTES, so that a long line costs no more. */
size_t span_until(const char *text, const char *stops);
bool is_name_byte(char c);
/* The length that a static PCRE2 pattern matches at `start`, or 0. */
size_t scanner_match(struct secret_scanner *scanner, const char *pattern, struct slice text,
		     size_t start);

bool find_private_key(struct secret *out, struct secret_context context, struct slice text,
		      size_t dashes);
bool find_url_password(struct secret *out, struct secret_context context, struct slice text,
		       size_t colon);
/* Appends those that the word of `len` bytes at `at` leads to; with 0, the quote there. */
void find_placed_passwords(secret_list *found, struct secret_scanner *scanner, struct slice text,
			   size_t at, size_t len);
/* The first of those that is worth reporting. */
bool find_random_placed(struct secret *out, struct secret_scanner *scanner, struct slice text,
			size_t at, size_t len);
bool find_named_value(struct secret *out, struct secret_scanner *scanner,
		      struct secret_context context, struct slice text, size_t name_end);
