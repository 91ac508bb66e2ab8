#include "agents/correctness/renamings.h"

#include <ctype.h>

#define MAX_NAME_BYTES 60

static bool add_leaves(struct pairing *pairing, const struct form *a, const struct form *b)
{
	if (pairing->count == MAX_LEAVES || !a->name || !b->name)
		return false;
	pairing->old[pairing->count] = a;
	pairing->new[pairing->count++] = b;
	return true;
}

bool pair_up(struct pairing *pairing, const struct form *a, const struct form *b)
{
	if (a->kind != b->kind || a->count != b->count ||
	    (a->kind == FORM_BINARY && a->name != b->name) || a->kind == FORM_CLASS ||
	    (a->kind == FORM_FUNCTION &&
	     (pairing->count || (a->flags | b->flags) & FORM_LAMBDA || !add_leaves(pairing, a, b))))
		return false;
	for (uint32_t i = form_first_distinct(a); i < a->count; i++)
		if (!pair_up(pairing, a->kids[i], b->kids[i]))
			return false;
	if ((a->kind != FORM_NAME && a->kind != FORM_FIELD && a->kind != FORM_TEXT) ||
	    a->flags & FORM_IMPLIED || !a->name || !b->name)
		return true;
	return add_leaves(pairing, a, b);
}

const char *words_of(const char *name)
{
	char text[2 * MAX_NAME_BYTES + 3] = " ";
	size_t len = 1;
	for (size_t i = 0; name[i] && i < MAX_NAME_BYTES; i++) {
		unsigned char c = (unsigned char)name[i];
		if ((!isalnum(c) || (i && !islower(c) && islower((unsigned char)name[i - 1]))) &&
		    text[len - 1] != ' ')
			text[len++] = ' ';
		if (isalnum(c))
			text[len++] = (char)tolower(c);
	}
	if (text[len - 1] != ' ')
		text[len++] = ' ';
	return name_of_bytes(text, len);
}

struct renaming renaming_of(const char *old, const char *new)
{
	const char *a = words_of(old), *b = words_of(new);
	size_t start = 0, a_end = strlen(a), b_end = strlen(b);
	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		start = a[i] == ' ' ? i : start;
	for (size_t i = a_end, j = b_end; i > start && j > start && a[i - 1] == b[j - 1]; i--, j--)
		if (a[i - 1] == ' ') {
			a_end = i;
			b_end = j;
		}
	return (struct renaming){name_of_bytes(a + start, a_end - start),
				 name_of_bytes(b + start, b_end - start)};
}

static const char *renamed_words(struct inspection *in, const struct form *left,
				 struct renaming renaming)
{
	const char *words = words_of(left->name), *at = strstr(words, renaming.from);
	return name_of(arena_format(in->arena, "%.*s%s%s", (int)(at - words), words, renaming.to,
				    at + strlen(renaming.from)));
}

struct wanted {
	const char *words;
	const struct form *left;
};

static bool is_wanted(struct inspection *in, const struct form *form, const void *context)
{
	const struct wanted *wanted = context;
	return form->kind == wanted->left->kind && form->name &&
	       words_of(form->name) == wanted->words &&
	       !isupper((unsigned char)*form->name) == !isupper((unsigned char)*wanted->left->name);
}

const struct form *find_renamed(struct inspection *in, const struct form *around,
				const struct form *left, struct renaming renaming)
{
	struct wanted wanted = {renamed_words(in, left, renaming), left};
	return find_form(in, around, is_wanted, &wanted);
}

const char *find_renamed_member(struct inspection *in, const struct form *left,
				struct renaming renaming)
{
	auto_vec symbols classes = {0};
	const char *wanted = renamed_words(in, left, renaming);
	if (left->kind == FORM_FIELD)
		class_ancestry(owner_of(in, form_object(left)), &classes);
	vec_each (class, &classes)
		for (const struct variable *member =
			     scopes_inside(source_scopes(class->source), class->form)->variables;
		     member; member = member->next)
			if (member->sites && words_of(member->name) == wanted)
				return name_of_bytes(member->name, strcspn(member->name, "("));
	return NULL;
}
