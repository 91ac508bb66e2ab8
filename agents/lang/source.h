/* A file as its language reads it: lexed, parsed or lowered when first asked. */
#pragma once
#include "agents/job/tree.h"
#include "agents/lang/conventions.h"
#include "agents/lang/lexer.h"
#include "agents/syntax/form.h"

/* NULL when it is not text in a language that agents read. */
const struct language *source_language(struct source *source);
/* The same, or else that of the code inside a template. */
const struct language *source_code_language(struct source *source);
/* All zero for NULL, and without a language. */
const struct conventions *source_conventions(struct source *source);
const struct semantics *source_does(struct source *source);
/* Whether it is a file of types alone, such as "a.d.ts". */
bool source_only_declares(struct source *source);
bool source_is(struct source *source, enum family family);
/* Empty without a language. */
const struct tokens *source_tokens(struct source *source);
/* NULL when it cannot be parsed. On the head's side of a changed file, that is reported as a
 * blocking skip; elsewhere it hides nothing new, and is only counted. */
const struct syntax *source_syntax(struct source *source);
/* Frees the tree until it is next asked for. */
void source_drop_syntax(struct source *source);
/* The file, or the code inside a template, lowered. NULL when it cannot be parsed, which is
 * reported as by source_syntax. */
const struct form *source_form(struct source *source);
/* JSON, also with comments and trailing commas; NULL when it is neither. Accepts NULL. */
const json_t *source_json(struct source *source);

/* Appends a family's files that lie directly in a folder. */
void view_list_folder(const struct view *view, const char *folder, enum family family,
		      sources *out);
char *token_copy(struct index *index, const struct token *token);
/* For a language with a `facade_suffix`. The caller frees it. */
char *source_facade(struct source *file);
