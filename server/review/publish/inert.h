/* Writes untrusted text into Markdown so that it stays text on every forge: it cannot format, link,
 * mention, load an image, add HTML, run a quick action or pass for one of our markers.
 *
 * Forges find mentions and references after rendering, so backslashes do not stop them. Code does,
 * and so every word that is not plainly prose is set as code. NULL counts as empty. */
#pragma once
#include "base/buf.h"

/* Prose, with code between backticks, on one line. Not for a table's cell. */
void inert_prose(struct buf *out, const char *text);
/* One code span. Not for a table's cell. */
void inert_code(struct buf *out, const char *text);
/* A code span that links to `url`, which must be ours. No link without an http(s) URL. */
void inert_link(struct buf *out, const char *label, const char *url);
/* A link whose label is our own Markdown. */
void inert_labelled_link(struct buf *out, const char *markdown, const char *url);
/* A fenced block, at the start of a line. `info` is ours, such as "yaml". */
void inert_block(struct buf *out, const char *info, const char *text);
/* Whether inert_block would keep every byte, as a suggestion that gets committed requires. */
bool inert_block_is_exact(const char *text);
/* A node's label, for use between double quotes in a Mermaid diagram. */
void inert_diagram_label(struct buf *out, const char *text);
