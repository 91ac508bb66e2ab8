#include "agents/security/lost/lists.h"

#include "agents/code/edits.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "agents/security/lost/measures.h"
#include "agents/web/vocabulary.h"

#define MAX_ENTRY_BYTES 40
#define MAX_NAME_BYTES 60
#define ALLOWING_WORDS                                                                         \
	"allow allowed allowlist whitelist white-list permitted safe trusted inline add-tags " \
	"add-attr"
#define REFUSING_WORDS                                                                           \
	"deny denied denylist blacklist black-list blocklist block blocked forbid forbidden "    \
	"disallow disallowed dangerous unsafe banned bad illegal restricted prohibited private " \
	"not-allowed"

struct side {
	const struct rules *rules;
	struct map lists;   /* by name */
	struct map entries; /* "LIST ENTRY" to the text */
	struct map texts;   /* the dangerous entries of any list */
};

static void side_release(struct side *side)
{
	map_release(&side->lists);
	map_release(&side->entries);
	map_release(&side->texts);
}
#define auto_side __attribute__((cleanup(side_release)))

static const struct flaw *danger_of(const struct rules *rules, const char *text, size_t len)
{
	flaws_each (flaw, rules)
		if (words_contain_n(flaw->safeguard_entries, text, len))
			return flaw;
	return NULL;
}

struct glance {
	const struct rules *rules;
	bool found;
};

static void glance_at_line(const char *text, size_t len, uint32_t line, void *context)
{
	struct glance *glance = context;
	for (const char *at = text, *end = text + len; at < end && !glance->found; at++) {
		size_t word = strcspn(at, "\"'`[](), \t\r\n");
		glance->found =
			word > 2 && word <= MAX_ENTRY_BYTES && danger_of(glance->rules, at, word);
		at += word;
	}
}

/* The name that a value is given, if it says what becomes of the entries. */
static const char *list_name(const struct form *form)
{
	const char *name = form->kind == FORM_ASSIGN     ? final_name(form_target(form))
			   : form->kind == FORM_PAIR     ? final_name(form_key(form))
			   : form->kind == FORM_CALL     ? final_name(form)
			   : form->kind == FORM_FUNCTION ? form->name
							 : NULL;
	return name && strlen(name) <= MAX_NAME_BYTES && !strpbrk(name, " `") &&
			       name_has_word(name, ALLOWING_WORDS " " REFUSING_WORDS)
		       ? name
		       : NULL;
}

static void collect(struct side *side, const char *list, const struct form *form)
{
	/* A function's name speaks only of what it returns, and a test in it may turn that round.
	 */
	if (form->kind == FORM_IF || form->kind == FORM_NOT || form->kind == FORM_SWITCH ||
	    form->kind == FORM_FUNCTION || form->kind == FORM_ASSIGN)
		list = NULL;
	if (list_name(form)) {
		list = list_name(form);
		map_put(&side->lists, list, (void *)form);
	}
	if (form->kind == FORM_TEXT && danger_of(side->rules, form->name, strlen(form->name))) {
		auto_free char *key = list ? xformat("%s %s", list, form->name) : NULL;
		if (key)
			map_put(&side->entries, key, (void *)form);
		map_put(&side->texts, form->name, (void *)form);
	}
	form_each (child, form)
		collect(side, list, child);
}

static void report(const struct rules *rules, struct source *head, const char *list,
		   const struct form *entry, uint32_t line, bool is_gained)
{
	const struct flaw *flaw = danger_of(rules, entry->name, strlen(entry->name));
	auto_free char *rule = xformat("security/%s", flaw->name);
	auto_free char *subject = xformat("%s %s", list, entry->name);
	struct finding finding = remark(rule, SEVERITY_MEDIUM, head, line, line, subject);
	finding.cwe = flaw->cwe;
	finding.message =
		xformat("This change %s `%s` %s `%s`, so an attack that needs it gets through.",
			is_gained ? "adds" : "takes", entry->name, is_gained ? "to" : "from", list);
	finding.fix = xstrdup("Go on refusing it, unless no untrusted data can come this way.");
	remark_send(head->view->index, &finding);
}

/* The parts of a list that may stand for entries that it does not spell out. */
static size_t count_indirect(const struct form *form)
{
	size_t count = form->kind >= FORM_NAME && form->kind <= FORM_FIELD;
	form_each (child, form)
		count += count_indirect(child);
	return count + (form->kind == FORM_REGEX);
}

/* Reports the first entry that only `side` has, in a list that both have. */
static bool compare(struct source *head, const struct side *side, const struct side *other,
		    bool is_head)
{
	map_each (entry, &side->entries) {
		const struct form *text = entry->value;
		const char *list = name_of_bytes(entry->key, strcspn(entry->key, " "));
		const struct form *other_list = map_get(&other->lists, list);
		if (!other_list || name_has_word(list, REFUSING_WORDS) == is_head ||
		    (is_head ? map_get(&other->entries, entry->key)
			     : map_get(&other->texts, text->name)))
			continue;
		if (count_indirect(other_list) > count_indirect(map_get(&side->lists, list)))
			return false;
		report(side->rules, head, list, text, is_head ? text->line : other_list->line,
		       is_head);
		return true;
	}
	return false;
}

void lists_report(struct index *index, const struct rules *rules, const strings *changed)
{
	vec_each (path, changed) {
		struct source *head = view_find(&index->head, *path),
			      *base = head ? source_counterpart(head) : NULL;
		struct glance glance = {.rules = rules};
		if (!base || !is_worth_comparing(head, glance_at_line, &glance, &glance.found))
			continue;
		auto_side struct side now = {.rules = rules}, before = {.rules = rules};
		collect(&now, NULL, head->form);
		collect(&before, NULL, base->form);
		if (!compare(head, &now, &before, true))
			compare(head, &before, &now, false);
	}
}
