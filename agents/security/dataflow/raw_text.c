#include "agents/security/dataflow/raw_text.h"

#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/templates.h"
#include "agents/code/traits.h"
#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "agents/security/dataflow/escapers.h"
#include "agents/security/dataflow/text_uses.h"
#include "base/text.h"
#include "schema/catalogue.h"

#define MAX_NEIGHBOURS 400
#define ENOUGH_USES 40
#define MAX_NEIGHBOUR_BYTES (128 * KIB)
#define MAX_QUOTED_BYTES 60
#define MAX_SHOWN 2
#define MIN_UNLIKE 2
#define CLEAR_MAJORITY 2
#define COMMON_FIELDS "name names title"
#define HTML_SIGNS "</ html_safe mark_safe Markup HTML .html( .text( textContent <?php"
#define NO_PAGES "txt text subject md"
/* One record's holds markup and another's does not, so only the same owner's says anything. */
#define MIXED_FIELDS "content body text message msg description summary note notes caption"

struct review {
	struct index *index;
	struct map *reported;
	struct map uses; /* paths to their text_uses */
	struct map old;  /* what the base's changed files had as it is */
	bool has_old;
};

/* What the file and its neighbours do with a field. */
struct custom {
	unsigned escaped, escaped_alike, raw;
	unsigned escaped_for_taker, raw_for_taker; /* of any field */
	struct {
		const struct source *source;
		uint32_t line;
	} shown[MAX_SHOWN];
};

static bool may_make_html(struct source *source)
{
	const char *text = source_text(source);
	size_t size = strlen(text);
	const char *cursor = HTML_SIGNS, *sign = NULL;
	for (size_t len; (len = words_next(&cursor, &sign));)
		if (memmem(text, size, sign, len))
			return true;
	return template_is_known(source->path);
}

static const text_uses *uses_of(struct review *review, struct source *source)
{
	struct map_entry *entry = map_insert(&review->uses, source->path, strlen(source->path));
	if (entry->value)
		return entry->value;
	text_uses *uses = entry->value = xcalloc(1, sizeof(*uses));
	if (may_make_html(source)) {
		index_trim_for(review->index, source);
		text_uses_find(source, uses);
	}
	return uses;
}

static void count_uses(struct review *review, struct source *source, const struct text_use *use,
		       struct custom *custom)
{
	bool is_mixed = words_contain(MIXED_FIELDS, use->field) ||
			name_has_word(use->name, "content body text");
	vec_each (other, uses_of(review, source)) {
		if (other == use)
			continue;
		if (use->taker && other->taker == use->taker)
			++*(other->handling == TEXT_ESCAPED ? &custom->escaped_for_taker
							    : &custom->raw_for_taker);
		bool is_alike = *use->owner && other->owner == use->owner;
		if (other->field != use->field || (is_mixed && !is_alike) ||
		    (other->taker && other->handling != TEXT_ESCAPED))
			continue;
		if (other->handling != TEXT_ESCAPED) {
			custom->raw++;
			continue;
		}
		size_t place = is_alike ? custom->escaped_alike++ : custom->escaped;
		custom->escaped++;
		if (place < MAX_SHOWN) {
			custom->shown[place].source = source;
			custom->shown[place].line = other->line;
		}
	}
}

/* Files of its own kind, and templates. They are in the order of their paths, so the nearest come
 * first. */
static void list_neighbours(struct source *source, sources *out)
{
	struct view *view = source->view;
	size_t at = (size_t)(source - view->sources), alike = 0, templates = 0;
	vec_push(out, source);
	for (size_t step = 2; step < 2 * view->count; step++) {
		size_t place = step % 2 ? at + step / 2 : at - step / 2;
		struct source *other = place < view->count ? &view->sources[place] : NULL;
		if (!other)
			continue;
		size_t *count =
			text_equal(path_extension(other->path), path_extension(source->path))
				? &alike
			: template_is_page(other->path) ? &templates
							: NULL;
		if (count && *count < MAX_NEIGHBOURS && file_is_text(other->file) &&
		    source_size(other) <= MAX_NEIGHBOUR_BYTES &&
		    !(source_path_traits(other) & TRAITS_FOREIGN) &&
		    !source_is_in_test_suite(other)) {
			++*count;
			vec_push(out, other);
		}
	}
}

/* What `getTitle`, `Title` and `title` share. */
static const char *stem_of(const char *name)
{
	return name + 1 + (text_starts_with(name, "get") && strlen(name) > 4 ? 3 : 0);
}

static bool is_plain_text(const struct text_use *use, const struct custom *custom)
{
	/* A bare `name` may be anything's, unless it is marked as HTML or a template prints a
	 * record's. */
	bool is_shown = use->handling == TEXT_MARKED ||
			(use->handling == TEXT_PRINTED && !use->is_variable);
	bool is_telling = !words_contain(COMMON_FIELDS, use->field) ||
			  (is_shown && custom->escaped >= MIN_UNLIKE);
	return custom->escaped > CLEAR_MAJORITY * custom->raw &&
	       (custom->escaped_alike || is_telling) &&
	       (!use->taker || (custom->escaped_for_taker >= MIN_UNLIKE &&
				custom->escaped_for_taker > custom->raw_for_taker));
}

/* Code may have moved here from any changed file. */
static bool is_old(struct review *review, const struct text_use *use)
{
	struct job *job = review->index->job;
	for (size_t i = 0; !review->has_old && i < job->change_count; i++) {
		const struct change *change = &job->changes[i];
		struct source *before =
			change->old_file ? view_find(&review->index->base, change->old_path) : NULL;
		auto_vec text_uses uses = {0};
		if (before && file_is_text(before->file) && may_make_html(before))
			text_uses_find(before, &uses);
		vec_each (old, &uses)
			if (old->handling != TEXT_ESCAPED &&
			    (!change->new_file || change_removes(change, old->line, old->line)))
				map_put(&review->old, old->field, review);
		index_trim(review->index);
	}
	review->has_old = true;
	return map_get(&review->old, use->field);
}

static void report(struct source *source, const struct text_use *use, const struct custom *custom)
{
	const struct rule_entry *rule = catalogue_rule("security/xss");
	struct finding finding =
		remark(rule->name, SEVERITY_MEDIUM, source, use->line, use->line, use->written);
	bool is_short = strlen(use->written) <= MAX_QUOTED_BYTES && !strpbrk(use->written, "`\n");
	finding.cwe = rule->cwe;
	finding.fix = xstrdup("Escape it, or sanitise it if it must hold markup.");
	finding.message = xformat("`%s` goes into HTML as it is, although such a field is escaped "
				  "elsewhere. Whoever can set it can run a script in the reader's "
				  "browser.",
				  is_short ? use->written : use->field);
	for (size_t i = 0; i < MAX_SHOWN && custom->shown[i].source; i++)
		finding_add_evidence(&finding, custom->shown[i].source->path, custom->shown[i].line,
				     "It is escaped here");
	remark_send(source->view->index, &finding);
}

static void check_file(struct review *review, struct source *source)
{
	auto_map struct map told = {0};
	auto_vec sources neighbours = {0};
	vec_each (use, uses_of(review, source)) {
		auto_free char *place = xformat("%s %u", source->path, use->line);
		auto_free char *what = xformat("%s %s", use->written, use->taker ?: "");
		if (use->handling == TEXT_ESCAPED || map_get(&told, what) ||
		    !change_adds(source_change(source), use->line, use->line))
			continue;
		map_put(&told, what, review);
		if (map_get(review->reported, place) || is_old(review, use))
			continue;
		struct custom custom = {0};
		if (!neighbours.len)
			list_neighbours(source, &neighbours);
		vec_each (file, &neighbours)
			if (custom.escaped + custom.raw < ENOUGH_USES &&
			    strstr(source_text(*file), stem_of(use->name)))
				count_uses(review, *file, use, &custom);
		if (!is_plain_text(use, &custom) || is_own_escaper(source, use->name))
			continue;
		report(source, use, &custom);
		map_put(review->reported, place, source);
	}
}

static void glance_at_line(const char *text, size_t len, uint32_t line, void *found)
{
	auto_free char *copy = *(bool *)found ? NULL : xmemdup(text, len);
	*(bool *)found = !copy || names_text_field(copy);
}

static bool may_add_use(struct source *source)
{
	bool found = false;
	if (file_is_text(source->file) &&
	    (source_code_language(source) || template_is_known(source->path)) &&
	    !source_is_in_test_suite(source) && !name_has_word(path_name(source->path), NO_PAGES) &&
	    may_make_html(source))
		edits_each_line(source, glance_at_line, &found);
	return found && !source_is_plainly_test(source) && !source_is_built_bundle(source);
}

void report_raw_text(struct index *index, struct map *reported)
{
	struct review review = {.index = index, .reported = reported};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *source = change->new_file && !job_ignores(index->job, change->path)
						? view_find(&index->head, change->path)
						: NULL;
		if (source && may_add_use(source) && uses_of(&review, source)->len &&
		    source_role(source) == FILE_ROLE_PRODUCTION)
			check_file(&review, source);
	}
	map_each (entry, &review.uses) {
		vec_release(entry->value);
		free(entry->value);
	}
	map_release(&review.uses);
	map_release(&review.old);
}
