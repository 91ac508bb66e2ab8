/* The files of rules: those built in, and the repository's own. */
#pragma once
#include "agents/flow/rules.h"
#include "base/pack/changeset.h"

#define BUILT_IN_RULES_FOLDER "agents/security/rules/"
#define OWN_RULES_FOLDER ".bulkhead/rules/"

struct rule_file {
	const char *path;
	const char *text;
	size_t size;
	bool own;
	const struct yaml_value *parsed; /* once needed */
};

struct rulebook {
	VEC(struct rule_file) files;
	struct arena arena;
	bool with_examples;
};

/* Starts with the built-in files. */
struct rulebook rulebook_new(bool with_examples);
void rulebook_release(struct rulebook *book);
#define auto_rulebook __attribute__((cleanup(rulebook_release)))

/* Copies its arguments. */
void rulebook_add_own(struct rulebook *book, const char *path, const char *text, size_t size);
/* Adds the rules at the tip of the target branch, which a change cannot alter. */
MUST_CHECK int rulebook_add_target(struct rulebook *book, struct changeset *set, struct error *err);
MUST_CHECK int rulebook_parse(struct rulebook *book, struct rule_file *file, struct error *err);
/* Loads the files for one family. The book must outlive *out. */
MUST_CHECK int rulebook_load(struct rulebook *book, enum family family, struct rules **out,
			     struct error *err);
