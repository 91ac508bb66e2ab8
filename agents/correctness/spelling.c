#include "agents/correctness/spelling.h"

#include <ctype.h>

#include "agents/code/lookup.h"
#include "agents/job/search.h"

#define MAX_NAME_BYTES 80
#define MIN_NEAR_BYTES 3
#define MIN_FAR_BYTES 9 /* of a name in which two edits are still near */
#define MIN_PART_BYTES 4
#define MAX_SCANS 200

bool spelt_alike(const char *a, const char *b)
{
	if (strspn(a, "$@_") != strspn(b, "$@_"))
		return false;
	for (;; a++, b++) {
		a += strspn(a, "_");
		b += strspn(b, "_");
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

void spelling_offer(struct spelling *spelling, const char *name, struct source *source,
		    const struct form *form)
{
	size_t len = strlen(spelling->name), other = strlen(name);
	size_t allowed = len >= MIN_FAR_BYTES ? 2 : len >= MIN_NEAR_BYTES;
	if (len > MAX_NAME_BYTES || text_equal(name, spelling->name))
		return;
	size_t distance = spelt_alike(name, spelling->name) ? 0
			  : MAX_OF(len, other) - MIN_OF(len, other) > allowed
				  ? SIZE_MAX
				  : text_distance(name, spelling->name);
	if (distance <= allowed && (!spelling->nearest || distance < spelling->distance))
		*spelling = (struct spelling){spelling->name, name, distance, source, form};
}

void spelling_offer_words(struct spelling *spelling, const char *words)
{
	const char *cursor = words ? words : "", *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (tolower((unsigned char)*word) == tolower((unsigned char)*spelling->name))
			spelling_offer(spelling, name_of_bytes(word, len), NULL, NULL);
}

void spelling_offer_region(struct spelling *spelling, struct source *source,
			   const struct region *region)
{
	for (const struct variable *each = region->variables; each; each = each->next) {
		if (!each->sites || strchr("?&*", *each->name))
			continue;
		const struct form *form = each->sites->form;
		/* A function's key may be folded, or have a mark. */
		const char *name = form->kind == FORM_FUNCTION && form->name
					   ? form->name
					   : name_of_bytes(each->name, strcspn(each->name, "("));
		spelling_offer(spelling, name, source, form);
	}
}

void spelling_offer_members(struct spelling *spelling, struct symbol owner)
{
	const struct scopes *scopes = owner.source ? source_scopes(owner.source) : NULL;
	if (scopes && owner.kind == SYMBOL_MODULE) {
		spelling_offer_region(spelling, owner.source, scopes->exports);
		spelling_offer_region(spelling, owner.source, scopes->file);
		const struct form *whole = form_value(
			module_as_value(owner).form ? module_as_value(owner).form : form_none());
		form_each_item (entry, whole->kind == FORM_MAP ? whole : form_none())
			if (form_key(entry)->kind == FORM_TEXT)
				spelling_offer(spelling, form_key(entry)->name, owner.source,
					       entry);
		if (spelling->nearest &&
		    module_find(owner, spelling->nearest).kind == SYMBOL_UNDEFINED)
			spelling->nearest = NULL;
	}
	auto_vec symbols classes = {0};
	class_ancestry(owner, &classes);
	vec_each (class, &classes)
		spelling_offer_region(spelling, class->source,
				      scopes_inside(source_scopes(class->source), class->form));
}

/* The length of the first word of a camelCase or snake_case name, in which digits count as `_`. */
static size_t part_length(const char *name, const char *end)
{
	const char *at = name + 1;
	if (!isalpha((unsigned char)*name))
		return 1;
	while (at < end && isalpha((unsigned char)*at) &&
	       !(isupper((unsigned char)*at) && islower((unsigned char)at[-1])))
		at++;
	return (size_t)(at - name);
}

struct word_search {
	enum family family;
	const struct source *home;
	const char *word, *part;
	bool is_elsewhere;
};

static bool has_part(const char *text, const struct word_search *search)
{
	size_t len = strlen(search->part);
	for (const char *at = text; (at = strcasestr(at, search->part)); at += len) {
		const char *start = at, *end = at + len;
		bool begins = at == text || !isalpha((unsigned char)at[-1]) ||
			      isupper((unsigned char)*at);
		while (start > text && at - start < MAX_NAME_BYTES && is_word_byte(start[-1]))
			start--;
		while (end - at < MAX_NAME_BYTES && is_word_byte(*end))
			end++;
		if (begins && !islower((unsigned char)at[len]) &&
		    !words_contain_n(search->word, start, (size_t)(end - start)))
			return true;
	}
	return false;
}

static void search_source(struct source *source, const char *text, void *context)
{
	struct word_search *search = context;
	search->is_elsewhere =
		search->is_elsewhere ||
		(source != search->home && find_word(text, source_size(source), search->word)) ||
		(search->part && has_part(text, search));
}

static bool is_wanted(struct source *source, void *context)
{
	struct word_search *search = context;
	const struct language *language = source_code_language(source);
	return !search->is_elsewhere && (language ? language->family == search->family
						  : words_contain("html vue svelte twig haml slim",
								  path_extension(source->path)));
}

/* Each question may read the tree, so past a budget the answer is the one that reports nothing. */
static bool is_elsewhere(struct source *source, const char *name, const char *part)
{
	name += strspn(name, "$@#");
	struct word_search search = {source_language(source)->family, source,
				     name_of_bytes(name, strcspn(name, "?!=")), part, !*name};
	struct map *memo = &source->view->memo;
	auto_free char *key = xformat("elsewhere:%s %s %s", name, part ? part : "", source->path);
	if (!map_get(memo, key)) {
		search_source(source, source_text(source), &search);
		uintptr_t scans = (uintptr_t)map_get(memo, "elsewhere:") + !search.is_elsewhere;
		map_put(memo, "elsewhere:", (void *)scans);
		search.is_elsewhere |= scans > MAX_SCANS || !*search.word;
		if (!search.is_elsewhere)
			view_search_name(source->view, search.word, is_wanted, search_source,
					 &search);
		if (!search.is_elsewhere && part)
			view_scan(source->view, is_wanted, search_source, &search);
		map_put(memo, key, search.is_elsewhere ? "yes" : "no");
	}
	return text_equal(map_get(memo, key), "yes");
}

size_t count_word(struct inspection *in, const char *word)
{
	size_t count = 0;
	const char *end = in->source->code + source_size(in->source);
	for (const char *at = in->source->code; (at = find_word(at, (size_t)(end - at), word));
	     at++)
		count++;
	return count;
}

bool word_is_only_in(struct source *source, const char *word)
{
	return !is_elsewhere(source, word, NULL);
}

bool spelling_is_slip(const struct spelling *spelling, struct source *source)
{
	const char *name = spelling->name, *right = spelling->nearest;
	if (!right || spelling->distance != 1)
		return false;
	size_t len = strlen(name), right_len = strlen(right), same = 0;
	while (name[same] == right[same])
		same++;
	const char *part = name;
	size_t part_len = part_length(part, name + len);
	while (part + part_len < name + same + (len >= right_len) ||
	       (part + part_len == name + same && !islower((unsigned char)right[same]) &&
		name[same])) {
		part += part_len;
		part_len = part_length(part, name + len);
	}
	char differing = len < right_len ? right[same] : name[same];
	bool swaps = len == right_len && name[same + 1] != right[same + 1];
	bool at_end = name + same + (len >= right_len) == part + part_len;
	/* A changed vowel is a slip; a changed consonant or ending mostly makes another word. */
	if (part_len - (len > right_len) < MIN_PART_BYTES || !islower((unsigned char)differing) ||
	    (!swaps && (name + same == part || (at_end && strchr("sdrefnyv", differing)))) ||
	    (len == right_len && !swaps &&
	     !(strchr("aeiou", name[same]) && strchr("aeiou", right[same]))))
		return false;
	return !is_elsewhere(source, name, name_of_bytes(part, part_len));
}

bool spelling_is_kept_as_nearest(struct inspection *in, const struct spelling *spelling)
{
	const struct form *site = spelling->source == in->source ? spelling->form : NULL;
	if (site && site->kind == FORM_FIELD)
		site = scopes_parent(in->scopes, site);
	const struct form *value = site ? form_body(site) : form_none();
	while (value->kind == FORM_BLOCK && value->count == 1)
		value = value->kids[0];
	value = site && site->kind == FORM_ASSIGN ? form_value(site)
		: value->kind == FORM_RETURN      ? form_value(value)
						  : value;
	return value->kind == FORM_CALL && form_last_name(value) == spelling->name;
}

void bug_spell(struct inspection *in, struct finding *bug, const struct form *form,
	       const struct spelling *spelling)
{
	if (!spelling->nearest)
		return;
	auto_free char *message = bug->message;
	bug->message = xformat("%s Did you mean `%s`?", message, spelling->nearest);
	bug_show(bug, spelling->source, spelling->form, "`%s` is here", spelling->nearest);
	bug_suggest_name(in, bug, form, spelling->nearest);
}
