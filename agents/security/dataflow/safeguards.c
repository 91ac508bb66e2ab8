/* A safeguard is known by its name, as `is_safe_url` is, or by the text that it looks for, as
 * `__proto__` is. It counts as removed if its function goes on using the value, and nothing in the
 * change may have taken its place. */
#include "agents/security/dataflow/safeguards.h"

#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_NAME_BYTES 60
#define MAX_LINE_BYTES 300
#define MAX_WRAPPINGS 3
#define ESCAPED_DOTS "\\.\\."

static const char protects[] = "safe secure sanitize sanitise sanitized allowed trusted escape";
static const char checks[] =
	"safe secure sanitize sanitise allowed trusted escape check valid validate "
	"validated verify ensure assert clean guard basename base within inside";

struct safeguard {
	const struct flaw *flaw;
	const struct form *at, *function;
	const struct form
		*check; /* the `if` or the statement that it is; NULL if it wraps a value */
	const char *name;
};

struct search {
	const struct rules *rules;
	const struct change *change;
	bool in_head;
	const struct map *wrappers; /* removed functions that held a safeguard -> its flaw */
	VEC(struct safeguard) found;
};

static void search_release(struct search *search)
{
	vec_release(&search->found);
}
#define auto_search __attribute__((cleanup(search_release)))

static bool names_safeguard(const struct flaw *flaw, const char *name)
{
	return name_has_word(name, flaw->safeguard_names) ||
	       (name_has_word(name, flaw->safeguard_of) && name_has_word(name, protects));
}

static const char *name_at(const struct form *form)
{
	return form->kind == FORM_NAME || form->kind == FORM_FIELD ? form->name : NULL;
}

/* Spares most files a parse. */
static bool may_edit_safeguard(const struct search *search, struct source *source)
{
	const char *line = source_text(source);
	for (uint32_t number = 1; line && *line; number++) {
		size_t len = strcspn(line, "\n");
		bool edited = (search->in_head ? change_adds : change_removes)(search->change,
									       number, number);
		auto_free char *text = edited ? xmemdup(line, MIN_OF(len, MAX_LINE_BYTES)) : NULL;
		if (text &&
		    (strstr(text, ESCAPED_DOTS) || text_has_word_of(text, search->wrappers)))
			return true;
		for (size_t i = 0; text && i < search->rules->flaw_count; i++)
			if (names_safeguard(&search->rules->flaws[i], text) ||
			    text_has_word(text, search->rules->flaws[i].safeguard_texts))
				return true;
		line += len + (line[len] != '\0');
	}
	return false;
}

static void note_safeguard(struct search *search, struct safeguard here, const struct form *form)
{
	bool is_text = form->kind == FORM_TEXT || form->kind == FORM_REGEX;
	const struct form *callee = form_callee(form);
	here.name = is_text ? form->name : name_at(callee);
	if (form->kind == FORM_REGEX)
		here.name = strstr(form->name, ESCAPED_DOTS) ? NAME("..") : NULL;
	if (!here.name || strlen(here.name) > MAX_NAME_BYTES ||
	    !(search->in_head ? change_adds : change_removes)(search->change, form->line,
							      form->line))
		return;
	/* Setting a header is the safeguard as a whole. */
	if (is_text && text_starts_with(here.name, "Content-"))
		here.check = here.at;
	/* Other text counts only where it is tested for; an option, wherever it is passed. */
	bool counts = search->in_head || here.at->name == NAME("==") ||
		      (here.check && here.check->kind != FORM_CALL) ||
		      text_starts_with(here.name, "--") ||
		      text_starts_with(here.name, "Content-") || strstr(here.name, "://");
	for (here.flaw = search->rules->flaws;
	     here.flaw < search->rules->flaws + search->rules->flaw_count; here.flaw++)
		if (is_text ? counts && words_contain(here.flaw->safeguard_texts, here.name)
			    : names_safeguard(here.flaw, here.name) ||
				      map_get(search->wrappers, here.name) == here.flaw ||
				      name_has_word(name_at(form_object(callee)),
						    here.flaw->safeguard_names))
			vec_push(&search->found, here);
}

static const char *first_receiver(const struct form *chain)
{
	while (chain->kind == FORM_CALL)
		chain = form_object(form_callee(chain));
	return name_at(chain);
}

/* As in `name = clean(name)` and `err := validate(name)`. */
static bool only_checks(const struct form *statement)
{
	const struct form *target = form_target(statement), *value = form_value(statement);
	return statement->kind == FORM_ASSIGN && target->kind == FORM_NAME &&
	       value->kind == FORM_CALL &&
	       (target->name == NAME("err") || first_receiver(value) == target->name ||
		name_at(value->count > 1 ? value->kids[1] : value) == target->name);
}

static void collect(struct search *search, struct safeguard here, const struct form *form)
{
	if (form->kind == FORM_FUNCTION && form->name)
		here.function = form;
	if (form->kind == FORM_CALL || form->kind == FORM_BINARY)
		here.at = form;
	if (here.at &&
	    (form->kind == FORM_CALL || form->kind == FORM_TEXT || form->kind == FORM_REGEX))
		note_safeguard(search, here, form);
	form_each (child, form) {
		struct safeguard inner = here;
		if (form->kind == FORM_IF)
			inner.check = child == form_condition(form) ? form : NULL;
		else if (form->kind == FORM_RETURN && name_has_word(here.function->name, checks))
			inner.check = form;
		else if (form->kind == FORM_BLOCK)
			inner.check = child->kind == FORM_CALL || only_checks(child) ? child : NULL;
		else if (form == here.check && form->kind == FORM_CALL)
			inner.check = NULL;
		collect(search, inner, child);
	}
}

static void find_safeguards(struct search *search, struct source *source)
{
	if (source && may_edit_safeguard(search, source) && !source_is_test(source) &&
	    source_form(source))
		collect(search, (struct safeguard){.function = source->form}, source->form);
}

struct count {
	const char *name;
	const struct form *except, *last;
	size_t seen;
};

static bool count_use(const struct form *form, void *context)
{
	struct count *count = context;
	count->seen += form->kind == FORM_NAME && form->name == count->name;
	return form != count->except && form->kind != FORM_PARAMETER;
}

static size_t uses_of(const char *name, const struct form *form, const struct form *except)
{
	struct count count = {.name = name, .except = except};
	form_walk(form, count_use, &count);
	return count.seen;
}

/* The first variable among a call's arguments, or else in its receiver. */
static const char *subject_of(const struct form *form)
{
	if (form->kind == FORM_NAME)
		return form->name == NAME("this") ? NULL : form->name;
	bool calls = form->kind == FORM_CALL;
	form_each (child, form) {
		const char *name = calls && child == form_callee(form) ? NULL : subject_of(child);
		if (name)
			return name;
	}
	return calls ? subject_of(form_object(form_callee(form))) : NULL;
}

static bool find_definition(const struct form *form, void *context)
{
	struct count *count = context;
	bool assigns = form->kind == FORM_ASSIGN && uses_of(count->name, form_target(form), NULL);
	if (assigns && !count->last)
		count->last = form;
	return !count->last;
}

static bool goes_on_unchecked(const struct safeguard *lost, const struct form *function)
{
	const char *name = subject_of(lost->at);
	size_t made = 0;
	if (!name)
		return lost->check != NULL;
	/* A variable that was made for the check stands for what it was made from. */
	if (!uses_of(name, function, NULL)) {
		struct count count = {.name = name};
		form_walk(lost->function, find_definition, &count);
		name = count.last ? subject_of(form_value(count.last)) : NULL;
		made = 1;
	}
	size_t now = name ? uses_of(name, function, NULL) : 0;
	return now &&
	       now + made + (lost->check != NULL) >= uses_of(name, lost->function, lost->check);
}

/* Where a line of the base is in the head, or was before its removal. */
static uint32_t place_in_head(const struct change *change, uint32_t old_line)
{
	for (const struct line_span *edit = change->edits;
	     edit < change->edits + change->edit_count; edit++)
		if (old_line >= edit->old_start && old_line < edit->old_start + edit->old_count)
			return edit->new_start;
	return change_new_line(change, old_line);
}

struct successor {
	const struct form *old, *function;
	const struct change *change;
	bool checks;
};

static bool find_function(const struct form *form, void *context)
{
	struct successor *next = context;
	uint32_t line = place_in_head(next->change, next->old->line);
	if (form->kind == FORM_FUNCTION && form->name == next->old->name &&
	    (!next->function ||
	     labs((long)form->line - line) < labs((long)next->function->line - line)))
		next->function = form;
	return true;
}

static bool find_new_check(const struct form *form, void *context)
{
	struct successor *next = context;
	next->checks |= form->kind == FORM_CALL &&
			name_has_word(name_at(form_callee(form)), checks) &&
			change_adds(next->change, form->line, form->line);
	return !next->checks;
}

static bool report_if_lost(struct index *index, const struct change *change,
			   const struct safeguard *lost)
{
	struct source *head = view_find(&index->head, change->path);
	struct successor next = {.old = lost->function, .change = change};
	if (!head || !source_form(head))
		return false;
	if (lost->function->kind == FORM_FUNCTION)
		form_walk(head->form, find_function, &next);
	else
		next.function = head->form;
	if (next.function)
		form_walk(next.function, find_new_check, &next);
	if (!next.function || next.checks || !goes_on_unchecked(lost, next.function))
		return false;
	uint32_t line = MAX_OF(MIN_OF(place_in_head(change, lost->at->line), head->file->lines), 1);
	__attribute__((cleanup(finding_release))) struct finding finding = {
		.rule = xformat("security/%s", lost->flaw->name),
		.severity = SEVERITY_MEDIUM,
		.cwe = lost->flaw->cwe,
		.path = xstrdup(change->path),
		.line = line,
		.end_line = line,
		.message = xformat(
			"This change removes the safeguard `%s`, and the code that it protected "
			"stays with nothing in its place.",
			lost->name),
		.fix = xstrdup("Keep the safeguard, unless no untrusted data can come this way."),
		.symbol = xstrdup(next.function->kind == FORM_FUNCTION ? next.function->name : ""),
		.tokens = xformat("removed %s", lost->name),
	};
	finding_add_evidence(&finding, change->path, line, "The safeguard stood here");
	job_report(index->job, &finding);
	return true;
}

/* A function that goes with the safeguard in it is itself the safeguard to its callers. */
static bool note_wrapper(struct index *index, const struct change *change,
			 const struct safeguard *lost, struct map *wrappers)
{
	const char *name = lost->function->kind == FORM_FUNCTION ? lost->function->name : NULL;
	struct source *head = change->new_file ? view_find(&index->head, change->path) : NULL;
	if (!name || map_get(wrappers, name) || !name_has_word(name, checks) ||
	    (head && text_has_word(source_text(head), name)))
		return false;
	map_put(wrappers, name, (void *)lost->flaw);
	return true;
}

/* Which flaws' safeguards the change removes. */
static flaw_set find_lost(struct index *index, const struct rules *rules, const strings *changed,
			  struct map *wrappers)
{
	flaw_set lost = 0;
	bool learnt = true;
	for (int round = 0; learnt && round < MAX_WRAPPINGS; round++) {
		learnt = false;
		vec_each (path, changed) {
			const struct change *change = changeset_change(index->job->set, *path);
			auto_search struct search search = {
				.rules = rules, .change = change, .wrappers = wrappers};
			struct source *before =
				change->old_file ? view_find(&index->base, change->old_path) : NULL;
			index_trim_for(index, before);
			find_safeguards(&search, before);
			vec_each (one, &search.found) {
				lost |= one->flaw->bit;
				learnt |= note_wrapper(index, change, one, wrappers);
			}
		}
	}
	return lost;
}

void safeguards_report(struct index *index, const struct rules *rules, const strings *changed,
		       const struct flows *found)
{
	auto_map struct map wrappers = {0};
	flaw_set settled = 0, lost = find_lost(index, rules, changed, &wrappers);
	vec_each (flow, &found->items)
		settled |= !flow->old && flow->status == FLOW_OPEN &&
					   flow->finding.severity >= SEVERITY_MEDIUM
				   ? flow->flaw->bit
				   : 0;
	/* Whether any is gained, and then each that is lost. */
	for (int pass = 0; pass < 2 && lost & ~settled; pass++)
		vec_each (path, changed) {
			const struct change *change = changeset_change(index->job->set, *path);
			auto_search struct search search = {.rules = rules,
							    .change = change,
							    .in_head = pass == 0,
							    .wrappers = &wrappers};
			index_trim_for(index, view_find(&index->head, change->path));
			if (search.in_head ? change->new_file != NULL
					   : change->old_file && change->new_file)
				find_safeguards(
					&search,
					search.in_head ? view_find(&index->head, change->path)
						       : view_find(&index->base, change->old_path));
			flaw_set told = 0;
			vec_each (one, &search.found) {
				settled |= search.in_head ? one->flaw->bit : 0;
				if (!((settled | told) & one->flaw->bit) &&
				    report_if_lost(index, change, one))
					told |= one->flaw->bit;
			}
		}
}
