#include "server/review/publish/marker.h"

#include <string.h>

#include "base/text.h"

#define CLOSING " -->"

void marker_write(struct buf *out, const char *kind, const char *key)
{
	buf_printf(out, FORGE_MARKER_OPENING "%s%s%s" CLOSING "\n\n", kind, key ? " " : "",
		   key ? key : "");
}

char *marker_key(const struct forge_comment *comment, const char *kind)
{
	auto_free char *opening = xformat(FORGE_MARKER_OPENING "%s ", kind);
	if (!comment->ours || !comment->body || !text_starts_with(comment->body, opening))
		return NULL;
	const char *key = comment->body + strlen(opening);
	if (text_starts_with(key - 1, CLOSING))
		return xstrdup("");
	size_t len = strcspn(key, " \n");
	return text_starts_with(key + len, CLOSING) ? xmemdup(key, len) : NULL;
}

bool marker_matches(const struct forge_comment *comment, const char *kind, const char *key)
{
	auto_free char *found = marker_key(comment, kind);
	return text_equal(found, key ? key : "");
}

const char *marker_skip(const char *body)
{
	body += strcspn(body, "\n");
	return body + strspn(body, "\r\n");
}
