#include "agents/security/lost/switches.h"

#include <ctype.h>

#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "agents/security/lost/escapes.h"
#include "agents/security/lost/measures.h"
#include "agents/web/vocabulary.h"

#define MAX_KEY_BYTES 40
#define MAX_LINE_BYTES 300

/* The flaw whose `settings` have "KEY=VALUE", in lower case and letters alone; or NULL. */
static const struct flaw *flaw_prevented(const struct rules *rules, const char *key, size_t len,
					 bool value)
{
	auto_buf struct buf setting = BUF_INIT(2 * MAX_KEY_BYTES);
	for (size_t i = 0; i < len && len <= MAX_KEY_BYTES; i++)
		if (isalpha((unsigned char)key[i]))
			buf_add_char(&setting, (char)tolower((unsigned char)key[i]));
	buf_add_text(&setting, value ? "=true" : "=false");
	flaws_each (flaw, rules)
		if (words_contain(flaw->safeguard_settings, buf_text(&setting)))
			return flaw;
	return NULL;
}

struct option {
	const char *key;
	const struct flaw *flaw;
	int safe, unsafe; /* how many more the head has than the base */
	uint32_t line;
	bool is_in_old_code; /* the call or the map around it is on both sides */
};

struct search {
	const struct rules *rules;
	struct source *source;
	struct map options;
	bool may_switch;
	bool gains_spread; /* which may bring an option that went */
};

static void glance_at_line(const char *text, size_t len, uint32_t line, void *context)
{
	struct search *search = context;
	auto_free char *start = xmemdup(text, MIN_OF(len, MAX_LINE_BYTES));
	if (search->may_switch || !text_has_word(start, "true false True False"))
		return;
	for (const char *at = start; *at; at += *at != '\0') {
		const char *word = at;
		while (is_word_byte(*at))
			at++;
		search->may_switch |=
			at - word > 3 &&
			(flaw_prevented(search->rules, word, (size_t)(at - word), true) ||
			 flaw_prevented(search->rules, word, (size_t)(at - word), false));
	}
}

static void collect(struct search *search, const struct form *parent, const struct form *form)
{
	const struct change *change = source_change(search->source);
	bool in_base = search->source->view->tree == TREE_BASE;
	const char *key =
		form_value(form)->kind == FORM_BOOL
			? final_name(form->kind == FORM_PAIR ? form_key(form) : form_target(form))
			: NULL;
	form_each (child, form)
		collect(search, form, child);
	search->gains_spread |= !in_base && form->kind == FORM_SPREAD &&
				change_adds(change, form->line, form->line);
	if (!key || !(in_base ? change_removes : change_adds)(change, form->line, form->line))
		return;
	bool value = form_value(form)->number;
	const struct flaw *prevented = flaw_prevented(search->rules, key, strlen(key), value),
			  *flaw = prevented
					  ?: flaw_prevented(search->rules, key, strlen(key),
							    !value);
	if (!flaw)
		return;
	struct map_entry *entry = map_insert(&search->options, key, strlen(key));
	struct option *option = entry->value = entry->value ?: xcalloc(1, sizeof(*option));
	uint32_t around = in_base ? change_new_line(change, parent->line)
				  : change_old_line(change, parent->line);
	option->key = key;
	option->flaw = flaw;
	*(prevented ? &option->safe : &option->unsafe) += in_base ? -1 : 1;
	option->is_in_old_code |= around && form->kind == FORM_PAIR;
	option->line = !in_base && !prevented ? form->line : option->line ?: in_base ? around : 0;
}

/* Where the default is not known, only a key that names the protection tells by coming or going. */
static bool is_turned(const struct search *search, const struct option *option)
{
	if (option->safe < 0 && option->unsafe > 0)
		return true;
	return option->safe - option->unsafe < 0 && option->safe <= 0 && option->unsafe >= 0 &&
	       (option->unsafe || !search->gains_spread) && option->is_in_old_code &&
	       name_has_word(option->key, "escape sanitize");
}

static void report(struct source *head, const struct option *option, struct map *reported)
{
	auto_free char *rule = xformat("security/%s", option->flaw->name);
	auto_free char *place = xformat("%s %u", head->path, option->line);
	struct finding finding =
		remark(rule, SEVERITY_MEDIUM, head, option->line, option->line, option->key);
	finding.cwe = option->flaw->cwe;
	finding.message = xformat(
		"This change no longer gives `%s` its safe value, which turns a safeguard off.",
		option->key);
	finding.fix = xstrdup("Keep the safe value, unless no untrusted data can come this way.");
	remark_send(head->view->index, &finding);
	map_put(reported, place, head);
}

void switches_report(struct index *index, const struct rules *rules, const strings *changed,
		     struct map *reported)
{
	vec_each (path, changed) {
		struct source *head = view_find(&index->head, *path),
			      *base = head ? source_counterpart(head) : NULL;
		struct search search = {.rules = rules};
		if (!base || file_has_finding(reported, head) ||
		    !is_worth_comparing(head, glance_at_line, &search, &search.may_switch))
			continue;
		search.source = head;
		collect(&search, head->form, head->form);
		search.source = base;
		collect(&search, base->form, base->form);
		map_each (entry, &search.options) {
			auto_free struct option *option = entry->value;
			if (option->line && is_turned(&search, option) &&
			    !file_has_finding(reported, head))
				report(head, option, reported);
		}
		map_release(&search.options);
	}
}
