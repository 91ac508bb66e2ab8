#include "agents/security/lost/escapes.h"

#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/templates.h"
#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "agents/lang/template/template.h"
#include "agents/security/lost/measures.h"
#include "agents/web/vocabulary.h"
#include "schema/catalogue.h"

#define MAX_EXPRESSION_BYTES 400
#define MAX_QUOTED_BYTES 60
#define ESCAPERS                                                                                   \
	"*escape*html* *html*escape* *encode*html* *html*encode* *sanitize*html* *escape*xml* "    \
	"*xml*escape* *html*special*chars* *htmlentities* *esc_html* *esc_attr* *esc_js *esc_url " \
	"eschtml* escattr* *escape*attr* forhtml* forjavascript* *replaceentities *strip*tags "    \
	"*strip*html* conditional_escape *escape*javascript* escapejs escapeecmascript "           \
	"sanitize*text* *jsescape*"
/* These escape other things too, as they do on the owners below. */
#define GENERAL_ESCAPERS "escape escapestring h e esc sanitize sanitizebytes"
#define OTHER_OWNERS                                                                            \
	"re regex regexp reg-exp pattern sql mysql sequelize db database conn connection pool " \
	"shell shellwords url uri querystring qs css glob ldap path filename"
#define TEXT_TAKERS "text val value attr set-attribute json log debug info warn error"
#define STRING_MAKERS "String str strval toString to_s valueOf trim strip"
#define FORMATTERS "format sprintf Sprintf Fprintf printf append concat write"

struct side {
	struct source *source;
	struct map escaped, built; /* by expression: how often, and the last form */
	size_t escapes;
	struct map
		rebound; /* names that hold their own escaped value, to the block where they do */
};

struct tally {
	size_t count;
	const struct form *at, *whole;
};

/* Every call's name is asked about, and most of them often. */
static bool is_html_escaper(const char *name)
{
	static struct map known;
	struct map_entry *entry = map_insert(&known, name, strlen(name));
	const char *cursor = ESCAPERS, *word = NULL;
	for (size_t len; !entry->value && (len = words_next(&cursor, &word));)
		if (wildcard_matches(name_of_bytes(word, len), name))
			entry->value = (void *)entry->key;
	entry->value = entry->value ?: &known;
	return entry->value != &known;
}

bool names_escaper(const char *name, const char *owner)
{
	if (!name || strcasestr(name, "unescape") || strcasestr(name, "decode"))
		return false;
	if (strlen(name) > strlen("escape") && is_html_escaper(name))
		return true;
	auto_free char *lower = xstrdup(name);
	for (char *at = lower; *at; at++)
		*at |= *at >= 'A' && *at <= 'Z' ? ' ' : 0;
	/* `Log.e` writes to a log. */
	return words_contain(GENERAL_ESCAPERS, lower) &&
	       !name_has_word(owner, OTHER_OWNERS " log timber");
}

static bool is_escaper(const struct form *form)
{
	return form->kind == FORM_CALL && form->count > 1 &&
	       names_escaper(final_name(form), final_name(form_object(form_callee(form))));
}

/* Without what only makes it a string, or stands in for none. */
static const struct form *heart_of(const struct form *value)
{
	const char *name = value->kind == FORM_CALL ? final_name(value) : NULL;
	if (value->kind == FORM_CAST)
		return heart_of(form_value(value));
	if (value->kind == FORM_OR && form_right(value)->kind <= FORM_NULL)
		return heart_of(form_left(value));
	if (name && value->count <= 2 && words_contain(STRING_MAKERS, name))
		return heart_of(value->count == 2 ? value->kids[1]
						  : form_object(form_callee(value)));
	return value;
}

static void count(struct side *side, struct map *counts, const struct form *value,
		  const struct form *whole)
{
	auto_buf struct buf text = BUF_INIT(MAX_EXPRESSION_BYTES);
	value = heart_of(value);
	const struct form *block = value->kind == FORM_NAME && counts == &side->built
					   ? map_get(&side->rebound, value->name)
					   : NULL;
	if (value->kind < FORM_NAME || value->kind > FORM_MIX ||
	    (block && value->end <= block->end) || value->end - value->start > MAX_EXPRESSION_BYTES)
		return;
	buf_add_form(&text, value);
	char *conversion = strstr(buf_text(&text), ".to_s().");
	if (conversion) {
		size_t len = strlen(".to_s()");
		memmove(conversion, conversion + len, strlen(conversion + len) + 1);
		buf_truncate(&text, text.len - len);
	}
	struct map_entry *entry = map_insert(counts, buf_text(&text), text.len);
	struct tally *tally = entry->value =
		entry->value ?: arena_alloc(&side->source->view->index->forms, sizeof(*tally));
	tally->count++;
	if (!tally->at || change_adds(source_change(side->source), value->line, value->line))
		*tally = (struct tally){tally->count, value, whole};
}

static bool builds_text(const struct form *form)
{
	const struct form *callee = form_callee(form);
	return form->kind == FORM_CONCAT ||
	       (form->kind == FORM_BINARY && words_contain("+ . % <<", form->name)) ||
	       ((callee->kind == FORM_NAME || callee->kind == FORM_FIELD) &&
		words_contain(FORMATTERS, callee->name));
}

/* Whether it passes values to something that may take them for HTML. */
static bool hands_on(const struct form *form)
{
	const char *taker = form->kind == FORM_ASSIGN ? final_name(form_target(form))
			    : form->kind == FORM_CALL ? final_name(form)
						      : NULL;
	return builds_text(form) || form->kind == FORM_RETURN || form->kind == FORM_PAIR ||
	       form->kind == FORM_IF || form->kind == FORM_LIST ||
	       (taker && !name_has_word(taker, TEXT_TAKERS));
}

static bool note_form(const struct form *form, void *context)
{
	struct side *side = context;
	for (uint32_t i = 0; form->kind == FORM_BLOCK && i < form->count; i++) {
		const struct form *target = form_target(form->kids[i]),
				  *value = form_value(form->kids[i]);
		if (form->kids[i]->kind == FORM_ASSIGN && target->kind == FORM_NAME &&
		    is_escaper(value) && value->kids[1]->kind == FORM_NAME &&
		    value->kids[1]->name == target->name)
			map_put(&side->rebound, target->name, (void *)form);
	}
	if (is_escaper(form)) {
		side->escapes++;
		count(side, &side->escaped, form->kids[1], form);
		return false;
	}
	for (uint32_t i = form->kind == FORM_CALL || form->kind == FORM_IF;
	     hands_on(form) && i < form->count; i++)
		count(side, &side->built, form->kids[i], form);
	return true;
}

static void side_release(struct side *side)
{
	map_release(&side->escaped);
	map_release(&side->built);
	map_release(&side->rebound);
}
#define auto_side __attribute__((cleanup(side_release)))

static void glance_at_line(const char *text, size_t len, uint32_t line, void *found)
{
	auto_free char *copy = *(bool *)found ? NULL : xmemdup(text, len);
	*(bool *)found = !copy || strcasestr(copy, "esc") || strcasestr(copy, "html") ||
			 strcasestr(copy, "entities") || strcasestr(copy, "sanitize") ||
			 strcasestr(copy, "tags") || strcasestr(copy, "script") ||
			 text_has_word(copy, "h e");
}

static bool may_escape(struct source *source)
{
	bool found = false;
	if (source && source_code_language(source))
		edits_each_line(source, glance_at_line, &found);
	return found;
}

static struct side read_side(struct source *source)
{
	struct side side = {.source = source};
	if (source && source_form(source))
		form_walk(source->form, note_form, &side);
	return side;
}

static size_t count_of(const struct map *counts, const char *expression)
{
	const struct tally *tally = map_get(counts, expression);
	return tally ? tally->count : 0;
}

typedef VEC(struct finding) findings;

static void add_finding(findings *out, struct source *source, const struct form *value,
			const char *expression)
{
	const struct rule_entry *rule = catalogue_rule("security/xss");
	struct finding finding =
		remark(rule->name, SEVERITY_MEDIUM, source, value->line, value->line, expression);
	int len = (int)(value->end - value->start);
	const char *text = source->code + value->start;
	bool is_short = len <= MAX_QUOTED_BYTES && (int)strcspn(text, "`\n") >= len;
	finding.cwe = rule->cwe;
	finding.fix = xstrdup("Escape it again, unless something else now does.");
	finding.message =
		xformat("`%.*s` was escaped for HTML before this change, and is now used "
			"as it is. Whoever can set it may be able to run a script in "
			"the reader's browser.",
			is_short ? len : (int)strlen("A value"), is_short ? text : "A value");
	vec_push(out, finding);
}

bool file_has_finding(const struct map *reported, const struct source *source)
{
	map_each (place, reported)
		if (text_starts_with(place->key, source->path))
			return true;
	return false;
}

bool escapes_by_itself(struct source *page, uint32_t line)
{
	const struct template_file *template = source_template(page);
	if (!template)
		return template_escapes_unread(page->path);
	const template_outputs *sides[] = {&template->reading.in_code, &template->reading.in_page};
	bool prints = false;
	for (size_t i = 0; i < COUNT_OF(sides); i++)
		vec_each (output, sides[i]) {
			if (output->line == line && !output->is_escaped)
				return false;
			prints |= output->line == line;
		}
	return prints;
}

static const struct form *call_around(const struct form *form, const struct form *value)
{
	const struct form *call = NULL;
	form_each (child, form)
		if (!call && child != value && child->start <= value->start &&
		    child->end >= value->end)
			call = call_around(child, value);
	return call ?: form->kind == FORM_CALL ? form : NULL;
}

static size_t count_calls(const struct form *form, const char *name)
{
	size_t calls = form->kind == FORM_CALL && final_name(form) == name;
	form_each (child, form)
		calls += count_calls(child, name);
	return calls;
}

/* Whether the value goes whole to a call that the change adds, which may do the escaping. */
static bool goes_to_new_call(struct source *source, const struct tally *tally)
{
	enum form_kind kind = tally->whole->kind;
	const struct form *call = kind == FORM_CALL ? tally->whole
				  : kind == FORM_PAIR || kind == FORM_LIST
					  ? call_around(source->form, tally->at)
					  : NULL;
	return call && count_calls(source->form, final_name(call)) >
			       count_calls(source_counterpart(source)->form, final_name(call));
}

/* False when the file escapes something new, which may be where the escaping went. */
static bool compare(struct source *source, const struct map *reported, findings *out)
{
	auto_side struct side now = read_side(source),
			      before = read_side(source_counterpart(source));
	bool is_told = false;
	map_each (entry, &now.escaped)
		if (count_of(&now.escaped, entry->key) > count_of(&before.escaped, entry->key))
			return false;
	map_each (entry, &now.built) {
		const struct tally *tally = entry->value;
		if (is_told || tally->count <= count_of(&before.built, entry->key) ||
		    count_of(&now.escaped, entry->key) >= count_of(&before.escaped, entry->key) ||
		    source_role(source) != FILE_ROLE_PRODUCTION)
			continue;
		if (!file_has_finding(reported, source) && !goes_to_new_call(source, tally) &&
		    !escapes_by_itself(source, tally->at->line))
			add_finding(out, source, tally->at, entry->key);
		is_told = true;
	}
	return true;
}

bool report_unescaped_text(struct index *index, struct map *reported)
{
	if (changeset_info(index->job->set)->empty_base)
		return false;
	auto_vec findings found = {0};
	bool has_moved = false;
	for (size_t i = 0; i < index->job->change_count && !has_moved; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *source = change->new_file && !job_ignores(index->job, change->path)
						? view_find(&index->head, change->path)
						: NULL;
		if (!source || !is_written_to_ship(source) ||
		    !(may_escape(source) || may_escape(source_counterpart(source))) ||
		    (source_counterpart(source) ? !source_code_language(source_counterpart(source))
						: source_is_test(source)))
			continue;
		index_trim_for(index, source);
		has_moved = !compare(source, reported, &found);
	}
	vec_each (finding, &found) {
		auto_free char *place = xformat("%s %u", finding->path, finding->line);
		if (has_moved) {
			finding_release(finding);
			continue;
		}
		map_put(reported, place, index);
		remark_send(index, finding);
	}
	return has_moved;
}
