#include "agents/security/lost/marks.h"

#include <ctype.h>

#include "agents/code/edits.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/job/words.h"
#include "agents/lang/template/template.h"
#include "agents/security/lost/escapes.h"
#include "base/text.h"
#include "schema/catalogue.h"

#define MAX_LINE_BYTES 1000
#define FILTERS \
	"h e html xhtml js_string esc escape escape_once force_escape escapejs Str2HTML Str2html"
#define RAW_FILTERS "raw safe Safe safeHTML html_safe no_esc noescape nofilter unescape"
/* What an escaping filter is told, and what only marks a place for text. */
#define NEUTRAL_WORDS                                                                           \
	"html htmlall html_attr js javascript quotes UTF utf ENT_QUOTES ENT_COMPAT text utext " \
	"v x ng bind c out value th true false escapeXml escapeHtml escape"
/* What these give is the project's own markup. */
#define OWN_MARKUP \
	"include render yield partial csrf t tr trans translate gettext i18n lang icon svg json"

static const char *const raw_signs[] = {"{{{",
					"{!!",
					"!{",
					"<%==",
					"v-html",
					"x-html",
					"@html",
					"th:utext",
					"\"html:",
					" html: ",
					"escapeXml=\"false",
					"escapeHtml=\"false",
					"escape=\"false"};

/* A line without its marks. */
struct bare_line {
	struct buf words;
	int escapes, raw_marks;
};

/* Haml's and Pug's `tag!= value`, and Slim's `tag== value`. */
static bool starts_raw(const char *line)
{
	const char *at = line + strcspn(line, "{(!= \t");
	if (*at == '{' || *at == '(')
		at = strchr(at, *at == '{' ? '}' : ')') ? strchr(at, *at == '{' ? '}' : ')') + 1
							: at;
	return *line != '<' && (text_starts_with(at, "!=") || text_starts_with(at, "=="));
}

static void read_word(struct bare_line *bare, const char *line, const char *start, const char *end)
{
	const char *word = name_of_bytes(start, (size_t)(end - start)), *before = start;
	while (before > line && before[-1] == ' ')
		before--;
	char sign = before > line ? before[-1] : ' ';
	bool is_filter = sign == '|' || sign == '?',
	     is_called =
		     *end == '(' || (*end == ' ' && strchr("={", sign) && !strchr("}|=%", end[1]));
	if ((is_filter && words_contain(FILTERS, word)) ||
	    ((is_filter || is_called) && names_escaper(word, NULL))) {
		bare->escapes++;
		/* The helper that it is a method of goes with it. */
		char *owner = sign == '.' || sign == ':'
				      ? memrchr(bare->words.data, ' ', bare->words.len)
				      : NULL;
		if (owner)
			buf_truncate(&bare->words, (size_t)(owner - bare->words.data));
	} else if (words_contain(RAW_FILTERS, word) &&
		   (is_filter || is_called || strlen(word) > strlen("safe"))) {
		bare->raw_marks++;
	} else if (!words_contain(NEUTRAL_WORDS, word)) {
		buf_printf(&bare->words, " %s", word);
	}
}

/* The caller releases its words. */
static struct bare_line strip_marks(const char *line)
{
	struct bare_line bare = {.words = BUF_INIT(2 * MAX_LINE_BYTES),
				 .raw_marks = starts_raw(line)};
	buf_add_char(&bare.words, '.');
	for (size_t i = 0; i < COUNT_OF(raw_signs); i++)
		for (const char *at = line; (at = strstr(at, raw_signs[i])); at++)
			bare.raw_marks++;
	for (const char *at = line; *at; at += *at != '\0') {
		const char *start = at;
		while (isalpha((unsigned char)*at) || *at == '_' ||
		       (at > start && isdigit((unsigned char)*at)))
			at++;
		if (at > start)
			read_word(&bare, line, start, at);
	}
	return bare;
}

/* An event handler is a script, for which HTML's escaping does nothing. */
static bool has_handler(const char *line)
{
	return wildcard_matches("* onclick=\"*'{*", line) ||
	       wildcard_matches("* onchange=\"*'{*", line);
}

struct search {
	struct source *head;
	/* A removed line's words, to the least protection that they had, counted from the middle.
	 */
	struct map removed;
	uint32_t line; /* the first that has less */
	const char *words;
};

static void note_line(const char *text, size_t len, uint32_t line, struct search *search,
		      bool is_added)
{
	if (len > MAX_LINE_BYTES || search->line)
		return;
	auto_free char *copy = xmemdup(text, len);
	struct bare_line bare = strip_marks(copy);
	struct map_entry *entry = map_insert(&search->removed, bare.words.data, bare.words.len);
	uintptr_t level = (uintptr_t)(MAX_LINE_BYTES + bare.escapes - bare.raw_marks),
		  least = (uintptr_t)entry->value;
	if (!is_added) {
		entry->value = (void *)(least ? MIN_OF(least, level) : level);
	} else if (level < least && bare.words.len > 1 &&
		   (level + 1 < least || !name_has_word(entry->key, OWN_MARKUP)) &&
		   (bare.raw_marks || has_handler(copy) ||
		    !escapes_by_itself(search->head, line))) {
		search->line = line;
		search->words = name_of(entry->key);
	}
	buf_release(&bare.words);
}

static void note_removed(const char *text, size_t len, uint32_t line, void *search)
{
	note_line(text, len, line, search, false);
}

static void note_added(const char *text, size_t len, uint32_t line, void *search)
{
	note_line(text, len, line, search, true);
}

void report_lost_marks(struct index *index, const struct map *reported)
{
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *head = change->new_file && change->old_file &&
						      template_is_page(change->path) &&
						      !job_ignores(index->job, change->path)
					      ? view_find(&index->head, change->path)
					      : NULL;
		if (!head || !source_counterpart(head) || file_has_finding(reported, head))
			continue;
		struct search search = {.head = head};
		edits_each_line(source_counterpart(head), note_removed, &search);
		if (search.removed.entries.len)
			edits_each_line(head, note_added, &search);
		map_release(&search.removed);
		if (!search.line || source_role(head) != FILE_ROLE_PRODUCTION)
			continue;
		const struct rule_entry *rule = catalogue_rule("security/xss");
		struct finding finding = remark(rule->name, SEVERITY_MEDIUM, head, search.line,
						search.line, search.words);
		finding.cwe = rule->cwe;
		finding.fix = xstrdup("Escape it, or sanitise it if it must hold markup.");
		finding.message =
			xstrdup("A value on this line was escaped before this change, and is now "
				"printed as it is. "
				"Whoever can set it can run a script in the reader's browser.");
		remark_send(index, &finding);
	}
}
