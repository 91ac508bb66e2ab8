/* Sources, sinks, sanitisers and the rest of what the engine knows about libraries, as loaded from
 * YAML. docs/rules/security-format.md describes the files. */
#pragma once
#include "agents/lang/language.h"
#include "agents/syntax/name.h"
#include "agents/syntax/semantics.h"
#include "base/map.h"
#include "base/wire/finding.h"
#include "base/yaml_tree.h"
#include "schema/catalogue.h"

#define RULES_MAX_FLAWS 64
#define RULES_MAX_FRAGMENTS 64
#define CWE_SQL_INJECTION 89

/* One bit for each flaw of a rule set, and above them one for each fragment. So one set says which
 * flaws data cannot cause, and which text it is known to lack. */
typedef unsigned __int128 flaw_set __attribute__((aligned(8)));
#define ALL_FRAGMENTS ((flaw_set)UINT64_MAX << RULES_MAX_FLAWS)

/* Text that attacks are made of. */
struct fragment {
	const char *text;
	bool at_start; /* matters only at the start of the data */
	bool is_name;  /* is dangerous as a whole value, as `__proto__` is */
	flaw_set bit;
	flaw_set needed_by; /* flaws that cannot do without it, wherever the data is put */
};

/* Where data stands in the string that it was built into. */
enum place {
	PLACE_SINGLE_QUOTES = 1 << 0,
	PLACE_DOUBLE_QUOTES = 1 << 1,
	PLACE_TAG = 1 << 2,
	PLACE_LINK = 1 << 3, /* at the start of an attribute that holds a URL */
	PLACE_SCRIPT = 1 << 4,
	PLACE_TAIL = 1 << 5,       /* after other text */
	PLACE_MARKUP = 1 << 6,     /* after a tag's start, so that earlier text changes nothing */
	PLACE_SHELL_WORD = 1 << 7, /* within what a shell-quoting function made of it */
};

/* One way for data to be unable to cause some flaws. */
struct harmless {
	const struct harmless *next;
	flaw_set flaws, without;
	unsigned in, outside; /* of enum place */
};

/* Where data comes from, the least trusted first. */
enum origin {
	FROM_REQUEST,
	FROM_ARCHIVE,
	FROM_LOCAL, /* arguments, the environment, standard input */
	FROM_RANDOM,
	FROM_PARAMETER, /* of the function under analysis, whose callers are unknown */
	FROM_COUNT,
};

/* Lists of words are separated by spaces, and may be NULL. */
struct flaw {
	const char *name, *title, *message, *fix;
	flaw_set bit;
	uint32_t cwe;
	enum severity severity;
	int8_t from[FROM_COUNT]; /* the severity for each origin, or -1 if it is no flaw */
	const char *markers;     /* text that an attack needs */
	flaw_set hindered_by;    /* the fragments that hold a marker */
	bool at_start;           /* only the start of a URL is dangerous */
	bool only_in_production;
	/* How a safeguard against it is known; rules_load.h describes the keys. */
	const char *safeguard_of, *safeguard_names, *safeguard_texts, *safeguard_attacks;
	const char *safeguard_tests, *safeguard_values, *safeguard_beside, *safeguard_entries;
	const char *safeguard_settings, *safeguard_takers;
	const char *safeguard_successors; /* calls that need no safeguard, and so may replace one */
	const char *names; /* variables and functions that are sinks by their names */
	const char *near,
		*not_near; /* words that the enclosing function must have, and must lack */
};

/* Some of a call's operands. */
struct selector {
	uint32_t positions; /* the top bit stands for all later ones */
	bool receiver, last, result;
	const char *field;    /* of the receiver */
	const char *keywords; /* keyword arguments, or keys of an object of options */
};

struct condition {
	struct selector operand;
	const struct yaml_value *is;    /* wildcards; NULL asks only that the operand be there */
	const struct yaml_value *holds; /* names of what it is, or is written out of */
	const struct condition *next;
};

enum rule_kind {
	RULE_SOURCE,
	RULE_SINK,
	RULE_UNSAFE,
	RULE_SANITISER,
	RULE_GUARD,
	RULE_PROPAGATOR,
	RULE_PART,
	RULE_HANDLER,
	RULE_TYPE,
	RULE_PLAIN,
	RULE_EXIT,
	RULE_OPAQUE,
	RULE_READ,
	RULE_WRITE,
	RULE_KIND_COUNT,
};

/* What a rule's paths are compared with. */
enum rule_event {
	ON_CALL,
	ON_READ, /* a value that is read or called, or a parameter's type */
	ON_ASSIGN,
	ON_DECORATOR,
	ON_PARAMETER, /* a parameter's decorator */
	ON_FIRST_PARAMETER,
	ON_METHOD, /* "BASE.name" of a method that is being defined */
	ON_COUNT,
};

enum sink_shape {
	SHAPE_TEXT,
	SHAPE_DEEP,
	SHAPE_BUILT,
	SHAPE_SQL,
	SHAPE_HTML,
	SHAPE_MARKUP,
	SHAPE_ARGV,
	SHAPE_FILTER,
	SHAPE_OPTIONS,
	SHAPE_REGEX,
	SHAPE_LINK,
	SHAPE_FORMAT,
	SHAPE_START,
	SHAPE_ORDER,
	SHAPE_COUNT
};

/* The last two see only parameters, and tell whether a change took their protection away. */
enum sink_role {
	ROLE_DANGER,
	ROLE_SAFE_WAY,
	ROLE_WATCHED,
};

enum guard_test {
	TEST_PASSES,
	TEST_FAILS,
	TEST_RETURNS,
	TEST_ASSERTS,
	TEST_HARDENS,
	TEST_EQUALS,
	TEST_DIFFERS,
	TEST_CONTAINS,
	TEST_POSITION,
	TEST_PREFIX,
	TEST_WITHIN,
	TEST_SUFFIX,
	TEST_PATTERN,
	TEST_START_PATTERN,
	TEST_WHOLE_PATTERN,
	TEST_COUNT,
};

enum operation {
	DO_COPY,
	DO_PART,
	DO_NORMALISE,
	DO_CONCAT,
	DO_JOIN_PATH,
	DO_RESOLVE_PATH,
	DO_RELATIVE_PATH,
	DO_JOIN,
	DO_FORMAT,
	DO_REPLACE,
	DO_REPLACE_PATTERN,
	DO_DECODE,
	DO_SAME,
	DO_KEYS,
	DO_LIST,
	DO_MAP,
	DO_APPEND,
	DO_PUT,
	DO_GET,
	DO_REMOVE,
	DO_MERGE,
	DO_INSERT,
	DO_REORDER,
	DO_LENGTH,
	DO_CHARACTER,
	DO_SPLIT,
	DO_ENTRIES,
	DO_ENUMERATE,
	DO_ZIP,
	DO_CALL,
	DO_BIND,
	DO_EACH,
	DO_TRANSFORM,
	DO_FILTER,
	DO_PROMISE,
	DO_SETTING,
	DO_RETYPE,
	DO_ALL,
	DO_ANY,
	DO_FOLD,
	DO_CAPTURE,
	DO_LAST_MATCH,
	DO_CONSTRAIN,
	DO_SCHEMA,
	DO_VALIDATE,
	DO_RENDER,
	DO_EXPOSE,
	DO_INJECT,
	DO_FIND,
	DO_COUNT,
};

struct rule {
	enum rule_kind kind;
	enum rule_event event;
	bool own;     /* the repository's, so it also applies to the repository's functions */
	bool guessed; /* goes by what a name suggests, so reading the function is better */
	const struct condition *when, *unless;
	const char *mentions; /* the file must hold one of these words */
	const char *not_mentions;
	const char *near, *not_near; /* the same for the lines around, by the words of names */
	const char *nowhere; /* no code of the project may hold one of these; judged at the end */
	const struct yaml_value *files;

	const struct flaw *flaw;
	flaw_set flaws; /* what a sanitiser, guard, part or source makes safe */
	struct selector subject, other, to;
	int origin, shape, role, test, operation; /* of the enums above */
	int severity;                             /* -1 for the flaw's own */
	uint32_t cwe;                             /* 0 for the flaw's own */
	bool text;                                /* a source that is always a string */
	bool normalises;
	bool quotes_for_shell; /* a sanitiser whose result is safe only outside quotes */
	bool any_of;           /* `other` is a set of characters */
	/* Replaces only the first match, unless the pattern says otherwise; or is told once a file.
	 */
	bool once;
	const char *message, *fix;
	const char *replace, *with; /* a mechanical fix, as text */
	const char *wrap;           /* ... as a function to call on the data */
	const char *placeholder;    /* ... or as a bound parameter */
	const struct path *type;
	const struct yaml_value *parameters; /* a handler's: the type of each, or "data" */
	const char *except; /* defaults and decorators that make a parameter no input */
};

/* One expansion of a rule's pattern, in a list. */
struct pattern {
	const struct path *path;
	const struct rule *rule;
	struct pattern *next;
	uint64_t pairs; /* of a last name with a wildcard */
};

struct rules {
	struct arena arena;
	unsigned id;
	const struct semantics *does;
	struct flaw flaws[RULES_MAX_FLAWS];
	size_t flaw_count;
	struct flaw storing; /* for hits that write a field; their `sink` is "MODEL FIELD" */
	flaw_set data_flaws; /* "all": those that untrusted data causes */
	flaw_set url_flaws;
	struct fragment fragments[RULES_MAX_FRAGMENTS];
	size_t fragment_count;
	const struct harmless *harmless;
	bool keeps_last_match, has_own;
	struct map regexes;   /* what each was found to show */
	struct map by_name;   /* a pattern's last name -> struct pattern */
	struct pattern *wild; /* patterns whose last name has a wildcard */
	/* Those carriers that hold sources: as "NAME", and "PARENT.NAME" or ".NAME" for any. */
	struct map source_holders;
	struct map carriers; /* names such as `req` that hold sources or sinks */
	struct map wild_by_name;
	/* For lexical scans. */
	struct map source_words, request_words; /* to a pattern of each rule that has the word */
	struct map record_words, shell_words;
};

#define flaws_each(flaw, rules)                        \
	for (const struct flaw *flaw = (rules)->flaws; \
	     flaw < (rules)->flaws + (rules)->flaw_count; flaw++)

/* The rules for one family of languages. */
struct rules *rules_new(enum family family);
void rules_free(struct rules *rules);
DEFINE_CLEANUP(struct rules *, rules_free)
#define auto_rules CLEANUP(rules_free)

/* Adds a parsed file, which must outlive the rules. Errors start with "NAME:LINE: ". */
MUST_CHECK int rules_add(struct rules *rules, const char *name, const struct yaml_value *file,
			 bool own, struct error *err);
/* Adds a flaw of the catalogue. */
MUST_CHECK int rules_add_flaw(struct rules *rules, const struct rule_entry *entry,
			      struct error *err);
/* Whether the file's `languages` cover the family; one without the key covers all. */
bool rules_file_applies(const struct yaml_value *file, enum family family);
const struct flaw *rules_flaw(const struct rules *rules, const char *name);

/* A scalar counts as a list of one. */
size_t yaml_item_count(const struct yaml_value *value);
const struct yaml_value *yaml_item(const struct yaml_value *value, size_t index);

/* Expands the braces of `pattern`. False when it is malformed or expands too far. */
bool rules_add_pattern(struct rules *rules, const char *pattern, const struct rule *rule);
/* Every rule with a pattern that fits the path, in the order of loading, ended by NULL. */
const struct rule *const *rules_matching(struct rules *rules, const struct path *path);
bool rules_is_carrier(const struct rules *rules, const struct path *path);
/* Whether it is a carrier that holds no source: a type that only takes output, or one of the
 * standard library's that shares its name with a framework's. */
bool rules_is_empty_carrier(const struct rules *rules, const struct path *path);
/* The flaws that have a marker within `text`. */
flaw_set flaws_needing(const struct rules *rules, const char *text);
