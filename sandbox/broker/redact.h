/* Overwrites a secret with asterisks in a stream of replies, wherever the pieces are cut. */
#pragma once
#include "base/buf.h"
#include "base/vec.h"

struct redactor {
	strings forms;
	struct buf held; /* a tail that may be the start of a secret */
};

/* Also hides the secret as Base64, in a URL and in a JSON string. */
void redactor_add(struct redactor *redactor, const char *secret);
/* Appends all that is known to be safe. With `last`, nothing is held back. */
void redactor_pass(struct redactor *redactor, const void *data, size_t len, bool last,
		   struct buf *out);
void redactor_release(struct redactor *redactor);

/* The caller frees it. */
char *base64_text(const char *text);
