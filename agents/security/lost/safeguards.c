/* A safeguard counts as removed if its function goes on using the value, and nothing in the change
 * may have taken its place. */
#include "agents/security/lost/safeguards.h"

#include <ctype.h>

#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/symbols.h"
#include "agents/code/trim.h"
#include "agents/security/lost/purpose.h"
#include "agents/web/vocabulary.h"

#define MAX_LINE_BYTES 300
#define CALLEE_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.:->"
#define MAX_DEFINITIONS_READ 24
#define MAX_CALLS_COMPARED 100
#define MAX_SANITISER_LINES 30
#define MAX_REWRITTEN_LINES 3
#define MARKUP_OUTLETS "dangerouslySetInnerHTML innerHTML mark_safe html_safe"

struct loss {
	struct purpose purpose;
	struct finding finding;
};

struct review {
	struct index *index;
	const struct rules *rules;
	const struct flows *flows;
	flaw_set settled;     /* told by data flow */
	flaw_set gained;      /* the change adds a safeguard */
	flaw_set half_gained; /* ... or only a test for some text */
	struct map lost_texts;
	size_t definitions_read;
	VEC(struct loss) losses;
};

struct glance {
	const struct rules *rules;
	const struct change *change;
	bool may_protect;
};

static void glance_at_line(const char *text, size_t len, uint32_t line, void *context)
{
	struct glance *glance = context;
	auto_free char *start =
		glance->may_protect ? NULL : xmemdup(text, MIN_OF(len, MAX_LINE_BYTES));
	glance->may_protect = !start || line_may_protect(glance->rules, start);
}

/* Whether `now` is `before` with a call taken from around a value. */
static bool drops_call(const char *before, const char *now)
{
	size_t old_len = strcspn(before, "\n"), len = strcspn(now, "\n"), same = 0;
	while (same < len && before[same] == now[same])
		same++;
	size_t name_len = strspn(before + same, CALLEE_BYTES), at = same;
	if (old_len <= len || before[same + name_len] != '(')
		return false;
	for (size_t i = same + name_len; i < old_len; i++)
		at += at < len && before[i] == now[at];
	return at == len && len > same;
}

static void glance_at_new_line(const char *text, size_t len, uint32_t line, void *context)
{
	struct glance *glance = context;
	const struct change *change = glance->change;
	const struct line_span *edit =
		glance->may_protect ? NULL : edits_adding(change->edits, change->edit_count, line);
	auto_free char *start =
		edit && edit->old_count ? xmemdup(text, MIN_OF(len, MAX_LINE_BYTES)) : NULL;
	glance->may_protect |= start && line_may_endanger(glance->rules, start);
}

static const char *line_at(const char *text, uint32_t *number, uint32_t wanted)
{
	for (; *number < wanted && strchr(text, '\n'); ++*number)
		text = strchr(text, '\n') + 1;
	return text;
}

/* Marks the lines of the base that lose such a call, whatever its name. */
static void find_unwrapped(struct source *base, struct source *head, struct map *lines)
{
	const struct change *change = source_change(head);
	const char *before = source_text(base), *now = source_text(head);
	uint32_t old_line = 1, new_line = 1;
	for (const struct line_span *edit = change->edits;
	     edit < change->edits + change->edit_count; edit++)
		for (uint32_t i = 0; edit->old_count == edit->new_count && i < edit->old_count;
		     i++) {
			before = line_at(before, &old_line, edit->old_start + i);
			now = line_at(now, &new_line, edit->new_start + i);
			if (drops_call(before, now))
				map_insert(lines, (const void *)&old_line, sizeof(old_line));
		}
}

static bool glance_at_function(const struct form *form, void *context)
{
	struct glance *glance = context;
	const char *name = form->kind == FORM_FUNCTION ? form->name : name_given(form);
	if (!name)
		return !glance->may_protect;
	bool is_touched = edits_touch(glance->change, form->line, form->end_line + 1);
	glance->may_protect |= is_touched && name_may_protect(glance->rules, name);
	return is_touched;
}

/* Data flow has parsed the head by now, and this spares most of the base. */
static bool may_edit_safeguard(const struct rules *rules, struct source *side, struct source *head)
{
	struct glance glance = {.rules = rules, .change = source_change(side)};
	if (!is_written_to_ship(side) || !source_code_language(side) ||
	    (side != head && !change_removes(glance.change, 1, UINT32_MAX)))
		return false;
	edits_each_line(side, glance_at_line, &glance);
	if (side != head)
		edits_each_line(head, glance_at_new_line, &glance);
	if (side != head && source_form(head))
		form_walk(head->form, glance_at_function, &glance);
	auto_map struct map unwrapped = {0};
	if (side != head && !glance.may_protect)
		find_unwrapped(side, head, &unwrapped);
	return (glance.may_protect || unwrapped.entries.len) && !source_is_test(side);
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

static bool find_definition(const struct form *form, void *context)
{
	struct count *count = context;
	bool assigns = form->kind == FORM_ASSIGN && uses_of(count->name, form_target(form), NULL);
	if (assigns && !count->last)
		count->last = form;
	return !count->last;
}

static bool mentions_call(const struct form *form, const char *name)
{
	form_each (child, form)
		if (mentions_call(child, name))
			return true;
	return form->kind == FORM_CALL && final_name(form) == name;
}

static bool has_parameter(const struct form *function, const char *name)
{
	form_each_item (parameter, form_parameters(function))
		if (name_at(form_target(parameter)) == name)
			return true;
	return false;
}

static bool goes_on_unchecked(const struct measure *lost, const struct form *function)
{
	const char *name = measure_subject(lost->at);
	size_t made = 0;
	if (!name)
		return lost->check != NULL;
	/* A variable that was made for the check stands for what it was made from. */
	if (!uses_of(name, function, NULL)) {
		if (lost->taker && !mentions_call(function, final_name(lost->taker)))
			return false;
		struct count count = {.name = name};
		form_walk(lost->function, find_definition, &count);
		name = count.last ? measure_subject(form_value(count.last)) : NULL;
		made = 1;
	}
	/* The check was all that the function did with it. */
	if (lost->check && lost->check->kind != FORM_ASSIGN && made && !name)
		return !uses_of(measure_subject(lost->at), lost->function, lost->check) &&
		       has_parameter(function, measure_subject(lost->at));
	size_t now = name ? uses_of(name, function, NULL) : 0;
	/* Some uses, such as a line of the log, may have gone with the check. */
	return now && 3 * (now + made + (lost->check != NULL)) >=
			      2 * uses_of(name, lost->function, lost->check) + 1;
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
	const struct measure *old;
	const struct form *function;
	const struct change *change;
};

static bool find_function(const struct form *form, void *context)
{
	struct successor *next = context;
	if ((form->kind == FORM_FUNCTION ? form->name : name_given(form)) !=
	    next->old->function_name)
		return true;
	uint32_t line = place_in_head(next->change, next->old->function->line);
	if (!next->function ||
	    labs((long)form->line - line) < labs((long)next->function->line - line))
		next->function = form->kind == FORM_FUNCTION ? form : form_value(form);
	return true;
}

/* The head's version of the measure's function, or NULL. */
static const struct form *successor_of(const struct measure *lost, struct source *head)
{
	struct successor next = {.old = lost, .change = source_change(head)};
	if (lost->function->kind != FORM_FUNCTION)
		return head->form;
	form_walk(head->form, find_function, &next);
	return next.function;
}

static struct purpose read_callee(struct review *review, const struct measure *measure)
{
	return measure->at->kind == FORM_CALL && review->definitions_read++ < MAX_DEFINITIONS_READ
		       ? purpose_of_callee(review->rules, measure)
		       : (struct purpose){0};
}

static bool is_within(const struct measure *measure, const struct form *function)
{
	return measure->at->start >= function->start && measure->at->end <= function->end;
}

/* Whether it calls a function that the change gives a new name and leaves its last line. */
static bool calls_renamed(struct review *review, const struct measure *measure)
{
	if (measure->at->kind != FORM_CALL || review->definitions_read++ >= MAX_DEFINITIONS_READ)
		return false;
	struct symbol callee = symbol_of(measure->source, form_callee(measure->at));
	const struct change *change =
		callee.kind == SYMBOL_FUNCTION ? source_change(callee.source) : NULL;
	return change && change_adds(change, callee.form->line, callee.form->line) &&
	       !change_adds(change, callee.form->end_line, callee.form->end_line);
}

static bool is_used_as_key(const struct form *form, const char *name)
{
	form_each (child, form)
		if (is_used_as_key(child, name))
			return true;
	return form->kind == FORM_INDEX && uses_of(name, form_key(form), NULL);
}

static bool has_words(struct source *source, const struct form *function, const char *words)
{
	auto_free char *text =
		xmemdup(source->code + function->start, function->end - function->start);
	return text_has_word(text, words);
}

/* What is now shown as text needs no sanitiser, and a Map has no prototype among its keys. */
static bool is_needless(const struct flaw *flaw, const struct measure *lost, struct source *head,
			const struct form *function)
{
	if (text_equal(flaw->name, "xss"))
		return has_words(lost->source, lost->function, MARKUP_OUTLETS) &&
		       !has_words(head, function, MARKUP_OUTLETS);
	const char *key = measure_subject(lost->at);
	return text_equal(flaw->name, "prototype-pollution") && key &&
	       is_used_as_key(lost->function, key) && !is_used_as_key(function, key) &&
	       has_words(head, function, "set get has");
}

/* Any new check may do its work. Within a safeguard, so may anything new. */
static bool is_replaced(struct review *review, const struct purpose *purpose,
			const struct form *function, const measures *gained)
{
	vec_each (measure, gained) {
		if (!is_within(measure, function))
			continue;
		struct purpose other = purpose_in_sight(review->rules, measure);
		if (!other.clue && purpose->clue == CLUE_DEFINITION)
			other = read_callee(review, measure);
		bool tests = measure->is_tested && measure->at->kind == FORM_CALL &&
			     !name_has_word(measure->name, "len strlen count"),
		     only_tidies = name_has_word(measure->name, "clean") &&
				   name_has_word(name_at(form_object(form_callee(measure->at))),
						 "path filepath");
		if (purpose->clue == CLUE_PART ||
		    (purpose->clue == CLUE_NAME && calls_renamed(review, measure)) ||
		    name_has_word(measure->name, purpose->flaw->safeguard_successors) ||
		    (name_has_word(measure->name, CHECKING_WORDS) && !only_tidies) ||
		    (purpose->clue <= CLUE_SHAPE && tests) ||
		    (other.flaw == purpose->flaw &&
		     (other.clue != CLUE_TEXT || purpose->clue < CLUE_DEFINITION)))
			return true;
	}
	return false;
}

/* The flaws whose dangerous calls are newly given what a lost call was, as when a helper gives way
 * to its own last line. */
static flaw_set flaws_bared(const struct rules *rules, const struct measure *lost,
			    const measures *gained)
{
	const char *subject = lost->at->kind == FORM_CALL ? measure_subject(lost->at) : NULL;
	flaw_set bared = 0;
	for (size_t i = 0; subject && i < MIN_OF(gained->len, MAX_CALLS_COMPARED); i++)
		flaws_each (flaw, rules)
			if (flaw->safeguard_takers &&
			    gained->items[i].function_name == lost->function_name &&
			    is_taker(flaw, gained->items[i].at) &&
			    uses_of(subject, gained->items[i].at, NULL))
				bared |= flaw->bit;
	return bared;
}

struct sighting {
	const struct map *lines; /* to the flaw of a flow that passes there */
	const char *subject;
	const struct flaw *flaw;
};

static bool note_sighting(const struct form *form, void *context)
{
	struct sighting *sighting = context;
	const struct map_entry *entry =
		form->kind == FORM_NAME && form->name == sighting->subject
			? map_find(sighting->lines, (const void *)&form->line, sizeof(form->line))
			: NULL;
	sighting->flaw = entry && !sighting->flaw ? entry->value : sighting->flaw;
	return !sighting->flaw;
}

/* The lines of a file by which input or a parameter goes to a sink. */
static void mark_flows(const struct flows *flows, const char *path, struct map *lines)
{
	vec_each (flow, &flows->items)
		vec_each (step, &flow->finding.evidence)
			if (flow->has_input && flow->flaw->safeguard_attacks &&
			    text_equal(step->path, path))
				map_insert(lines, (const void *)&step->line, sizeof(step->line))
					->value = (void *)flow->flaw;
}

/* Data flow gives a check that it does not understand no credit, and so misses its loss. */
static struct purpose purpose_by_flow(const struct measure *lost, const struct form *function,
				      const struct map *lines)
{
	struct sighting sighting = {.lines = lines, .subject = measure_subject(lost->at)};
	if (lines->entries.len && sighting.subject && measure_narrows_value(lost))
		form_walk(form_body(function)->kind == FORM_NONE ? function : form_body(function),
			  note_sighting, &sighting);
	return (struct purpose){sighting.flaw ? CLUE_SHAPE : CLUE_NONE, sighting.flaw, lost->name};
}

/* With no value to follow, as for a safe client or parser, the line must have a successor. */
static bool is_rewritten(const struct measure *lost)
{
	const struct change *change = source_change(lost->source);
	for (const struct line_span *edit = change->edits;
	     edit < change->edits + change->edit_count; edit++)
		if (lost->at->line >= edit->old_start &&
		    lost->at->line < edit->old_start + edit->old_count)
			return edit->new_count && edit->old_count <= MAX_REWRITTEN_LINES;
	return false;
}

static void add_loss(struct review *review, const struct measure *lost, struct purpose purpose,
		     struct source *head, const struct form *function)
{
	uint32_t line = place_in_head(source_change(head), lost->at->line);
	line = MAX_OF(MIN_OF(line, head->file->lines), 1);
	bool is_call = lost->at->kind == FORM_CALL || purpose.clue == CLUE_TEXT ||
		       purpose.clue == CLUE_SETTING;
	auto_free char *what = purpose.clue == CLUE_PART
				       ? xformat("a part of the safeguard `%s`", purpose.name)
			       : is_call ? xformat("the safeguard `%s`", purpose.name)
					 : xstrdup("a test that was a safeguard");
	struct finding finding = {
		.rule = xformat("security/%s", purpose.flaw->name),
		.severity = SEVERITY_MEDIUM,
		.cwe = purpose.flaw->cwe,
		.path = xstrdup(head->path),
		.line = line,
		.end_line = line,
		.message = xformat("This change removes %s, and the code that it protected stays "
				   "with nothing in its place.",
				   what),
		.fix = xstrdup("Keep the safeguard, unless no untrusted data can come this way."),
		.symbol = xstrdup(function->kind == FORM_FUNCTION ? function->name ?: "" : ""),
		.tokens = xformat("removed %s", purpose.name),
	};
	finding_add_evidence(&finding, head->path, line, "The safeguard stood here");
	vec_push(&review->losses, (struct loss){purpose, finding});
}

/* As from a method of a value to the factory that makes it: another function now tests the same. */
static bool has_moved(const struct measure *lost, const measures *gained)
{
	const char *subject = lost->is_tested && lost->check ? measure_subject(lost->at) : NULL;
	vec_each (measure, gained)
		if (subject && measure->is_tested && measure->check &&
		    measure->at->kind == FORM_CALL &&
		    measure->function_name != lost->function_name &&
		    !has_parameter(lost->function, subject) &&
		    has_parameter(measure->function, subject) &&
		    uses_of(subject, measure->at, NULL))
			return true;
	return false;
}

static void find_losses(struct review *review, struct source *base, struct source *head)
{
	auto_vec measures lost = {0}, gained = {0};
	auto_map struct map unwrapped = {0}, flow_lines = {0};
	flaw_set told = review->settled;
	measures_compare(base, head, &lost, &gained);
	find_unwrapped(base, head, &unwrapped);
	mark_flows(review->flows, head->path, &flow_lines);
	vec_each (measure, &lost) {
		struct purpose purpose = purpose_in_sight(review->rules, measure);
		if (purpose.clue == CLUE_TEXT)
			map_put(&review->lost_texts, purpose.name, review);
		if (!purpose.clue)
			purpose = purpose_as_part(review->rules, measure);
		bool is_worth_reading =
			name_has_word(measure->name, CHECKING_WORDS) ||
			map_find(&unwrapped, (const void *)&measure->at->line, sizeof(uint32_t));
		flaw_set bared = purpose.clue || is_worth_reading
					 ? 0
					 : flaws_bared(review->rules, measure, &gained);
		if (purpose.clue ? told & purpose.flaw->bit
				 : !is_worth_reading && !bared && !measure_narrows_value(measure))
			continue;
		/* Setting a header is the safeguard as a whole. */
		if (purpose.clue == CLUE_SETTING && !is_rewritten(measure))
			measure->check = measure->at;
		const struct form *function = successor_of(measure, head);
		const char *subject = measure_subject(measure->at);
		bool has_no_value = (purpose.clue == CLUE_NAME || purpose.clue == CLUE_SETTING) &&
				    !measure->check &&
				    (!subject || isupper((unsigned char)*subject));
		if (!function ||
		    !(has_no_value ? is_rewritten(measure) : goes_on_unchecked(measure, function)))
			continue;
		if (!purpose.clue && (is_worth_reading || bared))
			purpose = read_callee(review, measure);
		if (purpose.clue && bared && !(bared & purpose.flaw->bit))
			continue;
		if (!purpose.clue)
			purpose = purpose_by_flow(measure, function, &flow_lines);
		if (!purpose.clue)
			purpose = purpose_by_surroundings(review->rules, measure);
		if (!purpose.clue || told & purpose.flaw->bit ||
		    is_replaced(review, &purpose, function, &gained) || has_moved(measure, &gained))
			continue;
		if (is_needless(purpose.flaw, measure, head, function))
			continue;
		told |= purpose.flaw->bit;
		add_loss(review, measure, purpose, head, function);
	}
}

static void find_gains(struct review *review, struct source *base, struct source *head)
{
	auto_vec measures lost = {0}, gained = {0};
	auto_map struct map losses = {0};
	measures_compare(base, head, &lost, &gained);
	vec_each (measure, &lost) {
		struct purpose purpose = purpose_in_sight(review->rules, measure);
		if (purpose.clue == CLUE_NAME && measure->function->kind == FORM_FUNCTION)
			map_put(&losses, measure->function_name, (void *)purpose.flaw);
	}
	vec_each (measure, &gained) {
		struct purpose purpose = purpose_in_sight(review->rules, measure);
		/* One that takes another's place in its function makes up for no loss elsewhere. */
		if (purpose.clue == CLUE_NAME && measure->function->kind == FORM_FUNCTION &&
		    map_get(&losses, measure->function_name) == purpose.flaw)
			continue;
		if (!purpose.clue && name_has_word(measure->name, CHECKING_WORDS))
			purpose = read_callee(review, measure);
		/* A text that is lost elsewhere has only moved, as out of a helper. */
		if (purpose.clue == CLUE_TEXT && !map_get(&review->lost_texts, purpose.name))
			review->half_gained |= purpose.flaw->bit;
		else if (purpose.clue)
			review->gained |= purpose.flaw->bit;
	}
}

static void compare_files(struct review *review, const strings *changed, bool for_gains)
{
	struct index *index = review->index;
	vec_each (path, changed) {
		const struct change *change = changeset_change(index->job->set, *path);
		struct source *head = change->new_file ? view_find(&index->head, change->path)
						       : NULL,
			      *base = head ? source_counterpart(head) : NULL;
		if (!head || (!base && !for_gains))
			continue;
		index_trim_for(index, head);
		if (may_edit_safeguard(review->rules, for_gains ? head : base, head) &&
		    source_form(head))
			(for_gains ? find_gains : find_losses)(review, base, head);
	}
}

void safeguards_report(struct index *index, const struct rules *rules, const strings *changed,
		       const struct flows *found, struct map *reported)
{
	struct review review = {.index = index, .rules = rules, .flows = found};
	vec_each (flow, &found->items)
		if (!flow->old && flow->status == FLOW_OPEN &&
		    flow->finding.severity >= SEVERITY_MEDIUM)
			review.settled |= flow->flaw->bit;
	compare_files(&review, changed, false);
	review.definitions_read = 0;
	if (review.losses.len)
		compare_files(&review, changed, true);
	vec_each (loss, &review.losses) {
		flaw_set replaced = review.gained |
				    (loss->purpose.clue < CLUE_DEFINITION ? review.half_gained : 0);
		auto_free char *place = xformat("%s %u", loss->finding.path, loss->finding.line);
		if (!(replaced & loss->purpose.flaw->bit)) {
			job_report(index->job, &loss->finding);
			map_put(reported, place, index);
		}
		finding_release(&loss->finding);
	}
	vec_release(&review.losses);
	map_release(&review.lost_texts);
}

void safeguards_find_weakened(const struct rules *rules, struct source *head, strings *out)
{
	auto_vec measures lost = {0}, gained = {0};
	struct source *base = source_counterpart(head);
	if (may_edit_safeguard(rules, base, head))
		measures_compare(base, head, &lost, &gained);
	vec_each (measure, &lost) {
		const struct form *function = measure->function;
		if (function->kind == FORM_FUNCTION && form_parameters(function)->count &&
		    function->end_line - function->line <= MAX_SANITISER_LINES &&
		    (!out->len || !text_equal(out->items[out->len - 1], measure->function_name)) &&
		    (measure->statement->kind == FORM_RETURN || measure->check ||
		     function->flags & FORM_YIELDS) &&
		    (name_has_word(measure->name, PROTECTING_WORDS " basename base quote") ||
		     purpose_in_sight(rules, measure).clue))
			strings_add(out, measure->function_name);
	}
}
