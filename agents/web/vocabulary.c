#include "agents/web/vocabulary.h"

#include <ctype.h>

#include "agents/job/baked_yaml.h"
#include "base/embed.h"

#define MAX_NAME_BYTES 120

extern const struct embedded_file web_framework_files[];

struct pattern {
	const char *text;
	uint64_t pairs; /* see wildcard_pairs */
	unsigned term;
};

struct vocabulary {
	bool loaded;
	struct arena arena;
	VEC(struct pattern) wild[2]; /* without a dot, and with one */
	struct map plain;            /* the terms of each pattern that has no star */
	struct map known;            /* a name's terms */
};

static char *squash(const char *name)
{
	char *squashed = xstrdup(name), *end = squashed;
	for (; *name; name++)
		if (isalnum((unsigned char)*name) || strchr("*.:", *name))
			*end++ = (char)tolower((unsigned char)*name);
	*end = '\0';
	return squashed;
}

static unsigned term_named(const char *key)
{
#define X(name) #name,
	static const char *const keys[] = {TERMS(X)};
#undef X
	for (unsigned i = 0; i < TERM_COUNT; i++)
		if (strcasecmp(keys[i], key) == 0)
			return 1U << i;
	return 0;
}

static void add_pattern(struct vocabulary *vocabulary, const char *text, unsigned term)
{
	if (!strchr(text, '*')) {
		struct map_entry *entry = map_insert(&vocabulary->plain, text, strlen(text));
		entry->value = entry->value ?: arena_alloc(&vocabulary->arena, sizeof(term));
		*(unsigned *)entry->value |= term;
		return;
	}
	struct pattern pattern = {name_of(text), wildcard_pairs(text), term};
	vec_push(&vocabulary->wild[strchr(pattern.text, '.') != NULL], pattern);
}

static void load_file(struct vocabulary *vocabulary, const struct embedded_file *file,
		      enum family family)
{
	const struct yaml_value *lists = baked_yaml(&vocabulary->arena, file->path);
	const struct language *language = language_named(yaml_text(lists, "language"));
	if (language && language->family != family)
		return;
	yaml_each (list, lists)
		yaml_each (item, list) {
			auto_free char *text = squash(item->text);
			add_pattern(vocabulary, text, term_named(list->key));
		}
}

/* Lasts as long as the process. */
static struct vocabulary *vocabulary_of(enum family family)
{
	static struct vocabulary vocabularies[FAMILY_COUNT];
	struct vocabulary *vocabulary = &vocabularies[family];
	for (const struct embedded_file *file = web_framework_files;
	     !vocabulary->loaded && file->path; file++)
		load_file(vocabulary, file, family);
	vocabulary->loaded = true;
	return vocabulary;
}

unsigned terms_of(struct source *source, const char *name)
{
	const struct language *language = source_code_language(source);
	if (!name || !language || strnlen(name, MAX_NAME_BYTES) == MAX_NAME_BYTES)
		return 0;
	struct vocabulary *vocabulary = vocabulary_of(language->family);
	struct map_entry *entry = map_insert(&vocabulary->known, name, strlen(name));
	if (!entry->value) {
		unsigned *terms = entry->value = arena_alloc(&vocabulary->arena, sizeof(*terms));
		auto_free char *squashed = squash(name);
		const unsigned *plain = map_get(&vocabulary->plain, squashed);
		*terms = plain ? *plain : 0;
		uint64_t pairs = wildcard_pairs(squashed);
		vec_each (pattern, &vocabulary->wild[strchr(squashed, '.') != NULL])
			if (!(pattern->pairs & ~pairs) && wildcard_matches(pattern->text, squashed))
				*terms |= pattern->term;
	}
	return *(unsigned *)entry->value;
}

unsigned terms_of_words(struct source *source, const char *text)
{
	unsigned terms = 0;
	const char *previous = NULL;
	for (const char *at = text; at && *at;) {
		const char *word = at++;
		if (!isalpha((unsigned char)*word))
			continue;
		while (islower((unsigned char)*at) ||
		       (isupper((unsigned char)*at) && isupper((unsigned char)at[-1])))
			at++;
		terms |= terms_of(source, name_of_bytes(word, (size_t)(at - word)));
		if (previous)
			terms |= terms_of(source, name_of_bytes(previous, (size_t)(at - previous)));
		previous = word;
	}
	return terms;
}

static const struct form *named_part(const struct form *form)
{
	while (form->kind == FORM_CALL)
		form = form_callee(form);
	return form;
}

const char *final_name(const struct form *form)
{
	form = named_part(form);
	if (form->kind == FORM_INDEX)
		form = form_key(form);
	return form->kind == FORM_NAME || form->kind == FORM_FIELD || form->kind == FORM_TEXT
		       ? form->name
		       : NULL;
}

unsigned terms_of_form(struct source *source, const struct form *form)
{
	const char *name = final_name(form), *owner = final_name(form_object(named_part(form)));
	if (!name || !owner)
		return terms_of(source, name);
	char path[2 * MAX_NAME_BYTES + 2];
	char *end = mempcpy(path, owner, strnlen(owner, MAX_NAME_BYTES));
	*end++ = '.';
	*(char *)mempcpy(end, name, strnlen(name, MAX_NAME_BYTES)) = '\0';
	return terms_of(source, name) | terms_of(source, path);
}

const struct form *find_term(struct source *source, const struct form *form, unsigned terms)
{
	if (form->kind == FORM_FUNCTION)
		return NULL;
	if (form->kind != FORM_CALL && terms_of_form(source, form) & terms)
		return form;
	form_each (child, form) {
		const struct form *found = find_term(source, child, terms);
		if (found)
			return found;
	}
	return NULL;
}
