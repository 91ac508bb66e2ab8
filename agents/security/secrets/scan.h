/* Finding secrets in one text. */
#pragma once
#include "agents/security/secrets/value.h"
#include "base/wire/finding.h"

struct secret {
	const char *kind; /* static, as in "GitHub token" */
	enum severity severity;
	size_t start, end;  /* the value, in the text */
	uint64_t hash;      /* of the value, whatever its layout */
	const char *remark; /* static: a sentence on why the severity is low, or NULL */
};

typedef VEC(struct secret) secret_list;

/* What a file's path says about the values in it. */
struct secret_context {
	bool is_sample;   /* tests, examples and docs, where only a provider's format counts */
	bool is_settings; /* values need no quotes */
};

/* Tests, fixtures, examples, docs and translations. */
bool path_is_sample(const char *path);
struct secret_context secret_context_of(const char *path);

/* Compiles each format when its prefix is first met. */
struct secret_scanner;

struct secret_scanner *secret_scanner_create(void);
void secret_scanner_free(struct secret_scanner *scanner);

/* Appends, in order, the secrets that start from `from` up to `to`. A NUL must follow the text. */
void secret_scan(secret_list *found, struct secret_scanner *scanner, struct secret_context context,
		 struct slice text, size_t from, size_t to);

/* Each of these looks at one place, and fills *out if it starts a secret. */
bool find_private_key(struct secret *out, struct secret_context context, struct slice text,
		      size_t dashes);
bool find_url_password(struct secret *out, struct secret_context context, struct slice text,
		       size_t colon);
bool find_assignment(struct secret *out, struct secret_context context, struct slice text,
		     size_t operator);
