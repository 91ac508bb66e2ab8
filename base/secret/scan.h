/* Finding secrets in one text. */
#pragma once
#include "base/secret/value.h"
#include "base/wire/finding.h"

struct secret {
	const char *kind; /* static, as in "GitHub token" */
	enum severity severity;
	size_t start, end;    /* the value, in the text */
	const char *remark;   /* static: a sentence on why the severity is low, or NULL */
	bool is_block;        /* lines of base64, with other text between them */
	bool may_be_variable; /* a word without quotes */
};

typedef VEC(struct secret) secret_list;

struct secret_context {
	bool is_sample;   /* tests, examples and docs, where only a provider's format counts */
	bool is_settings; /* values need no quotes */
	bool for_masking; /* whatever may be a secret counts, however weak, and they may overlap */
};

/* Compiles each pattern when it is first needed. */
struct secret_scanner;

struct secret_scanner *secret_scanner_create(void);
void secret_scanner_free(struct secret_scanner *scanner);

/* Appends, in order, the secrets that start from `from` up to `to`. A NUL must follow the text. */
void secret_scan(secret_list *found, struct secret_scanner *scanner, struct secret_context context,
		 struct slice text, size_t from, size_t to);

/* The shortest run of base64 that counts as a line of a block. */
#define BLOCK_LINE_BYTES 40
/* The length of the run of base64 at `at`, or else of the one character or escape there. */
size_t secret_block_piece(const char *at);
