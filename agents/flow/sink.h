/* Deciding what has reached a sink, and recording it. */
#pragma once
#include "agents/flow/call.h"

/* sink.c */
/* Whether a name or a text in the form, between two lines, has one of the words. */
bool has_word_near(struct engine *e, const struct form *form, const char *words, uint32_t first,
		   uint32_t last);
/* Whether it has the words of the check that an attack must pass. */
bool speaks_of_safeguard(struct engine *e, const struct form *function, const struct flaw *flaw);
/* Marks the operands as checked if the function speaks of a flaw's safeguard. */
void credit_safeguard(struct engine *e, const struct form *function, const struct call *call);
/* Reports the decorators or annotations that rules call unsafe. */
void check_decorators(struct engine *e, struct scope *scope, const struct form *definition);
void check_sink(struct engine *e, const struct rule *rule, const struct call *call);
void check_named_sink(struct engine *e, const char *name, const struct value *value,
		      const struct form *at);
/* The same, for a map's entry or a keyword argument. */
void check_named_key(struct engine *e, const char *key, const struct value *value,
		     const struct form *pair);
/* One for each of the taints that matters, has the flags of `needs` and none of `lacks`. */
bool add_hits(struct engine *e, struct hit hit, const struct taints *taints, unsigned needs,
	      unsigned lacks);
void add_hit(struct engine *e, struct hit hit);
/* Records that a limit keeps the input among the operands from being followed. */
void note_unfollowed(struct engine *e, const struct call *call);

/* command_line.c: whether data reached a word that is run. */
bool check_command_line(struct engine *e, struct hit hit, const struct operand *found,
			size_t count);

/* options.c */
/* Reports data that a program may take for one of its options. */
void check_options(struct engine *e, struct hit hit, const struct call *call);

/* exposure.c */
/* Whether it is a request's cookie, or what decoding one gives. */
bool is_from_cookie(const struct value *value);
/* Whether it is something with one of the names, or text or a literal made of such. */
bool operand_holds(struct engine *e, const struct operand *operand, const struct yaml_value *names);

/* Reports a request's password or key, written at `at`, that is compared with text in the code. */
void check_comparison(struct engine *e, const struct value *input, const struct value *other,
		      const struct form *at);

/* credentials.c */
/* The text that is written in the code for it, also as a fallback; or NULL. */
const char *written_text(const struct operand *operand);
/* Accepts NULL. */
bool looks_like_password(const char *text);
/* Reports a password or a key that `at` writes out and gives to the name. */
void check_named_credential(struct engine *e, const char *name, const struct operand *operand,
			    const struct form *at);
