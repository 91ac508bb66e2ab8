#include "agents/security/lost/measures.h"

#include "agents/code/edits.h"
#include "agents/code/role.h"
#include "agents/code/trim.h"
#include "agents/web/vocabulary.h"

#define MAX_IDENTITY_BYTES 600
#define MINIFIED_LINE_BYTES 200

struct search {
	const struct change *change; /* NULL to take in what is not edited too */
	measures *out;
};

bool is_written_to_ship(struct source *source)
{
	return !source_is_in_test_suite(source) && !source_is_plainly_test(source) &&
	       !(source_path_traits(source) & TRAITS_FOREIGN) &&
	       source->file->size / MAX_OF(source->file->lines, 1) < MINIFIED_LINE_BYTES;
}

const char *name_at(const struct form *form)
{
	return form->kind == FORM_NAME || form->kind == FORM_FIELD ? form->name : NULL;
}

const char *measure_subject(const struct form *form)
{
	if (form->kind == FORM_NAME)
		return form->name == NAME("this") ? NULL : form->name;
	bool calls = form->kind == FORM_CALL;
	form_each (child, form) {
		const char *name =
			calls && child == form_callee(form) ? NULL : measure_subject(child);
		if (name)
			return name;
	}
	return calls ? measure_subject(form_object(form_callee(form))) : NULL;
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
	if (statement->kind != FORM_ASSIGN || !final_name(target) || value->kind != FORM_CALL)
		return false;
	form_each_item (argument, value) {
		const struct form *inner = argument->kind == FORM_CALL && argument->count == 2
						   ? argument->kids[1]
						   : argument;
		if (inner->kind == target->kind && final_name(inner) == final_name(target) &&
		    measure_subject(inner) == measure_subject(target))
			return true;
	}
	return target->kind == FORM_NAME &&
	       (target->name == NAME("err") || first_receiver(value) == target->name);
}

static bool is_touched(const struct search *search, const struct measure *here,
		       const struct form *form)
{
	if (!search->change)
		return true;
	return here->source->view->tree == TREE_BASE
		       ? change_removes(search->change, form->line, form->end_line)
		       : edits_touch(search->change, form->line, form->end_line + 1);
}

const char *name_given(const struct form *form)
{
	return form_value(form)->kind == FORM_FUNCTION && !form_value(form)->name
		       ? final_name(form->kind == FORM_PAIR ? form_key(form) : form_target(form))
		       : NULL;
}

static bool leaves(const struct form *branch)
{
	while (branch->kind == FORM_BLOCK && branch->count)
		branch = branch->kids[branch->count - 1];
	return branch->kind == FORM_THROW || branch->kind == FORM_CONTINUE ||
	       (branch->kind == FORM_RETURN && form_value(branch)->kind != FORM_CONCAT &&
		form_value(branch)->kind != FORM_BINARY);
}

static void collect(struct search *search, struct measure here, const struct form *form)
{
	if (form->kind == FORM_FUNCTION && !is_touched(search, &here, form))
		return;
	if (form->kind == FORM_FUNCTION && form->name) {
		here.function = form;
		here.function_name = form->name;
	} else if (name_given(form) && here.function->kind != FORM_FUNCTION) {
		here.function = form_value(form);
		here.function_name = name_given(form);
	}
	here.at = form;
	here.name = form->kind == FORM_BINARY ? form->name : name_at(form_callee(form));
	if (here.name)
		vec_push(search->out, here);
	form_each (child, form) {
		struct measure inner = here;
		if (form->kind != FORM_BINARY && form->kind != FORM_CONCAT)
			inner.taker =
				form->kind == FORM_CALL && child != form_callee(form) ? form : NULL;
		if (form->kind == FORM_IF) {
			inner.is_tested = child == form_condition(form);
			inner.check = inner.is_tested ? form : NULL;
			inner.is_demanded = false;
		} else if (form->kind == FORM_NOT && here.is_tested) {
			inner.is_demanded = !here.is_demanded && leaves(form_then(here.check));
		} else if (form->kind == FORM_RETURN &&
			   name_has_word(here.function_name, CHECKING_WORDS)) {
			inner.is_tested = true;
			inner.check = form;
		} else if (form->kind == FORM_BLOCK && !here.is_tested) {
			inner.statement = child;
			inner.check = child->kind == FORM_CALL || only_checks(child) ? child : NULL;
		} else if (form == here.check && form->kind == FORM_CALL) {
			inner.check = NULL;
		}
		collect(search, inner, child);
	}
}

static void search_form(struct search *search, struct source *source, const struct form *form)
{
	collect(search,
		(struct measure){
			.source = source, .function = form, .function_name = "", .statement = form},
		form);
}

void measures_of_function(struct source *source, const struct form *function, measures *out)
{
	search_form(&(struct search){.out = out}, source, function);
}

static bool is_constant(const struct form *form)
{
	const char *name = name_at(form);
	return name && strchr(name, '_') && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz$");
}

static const struct form *find_text(const struct form *form,
				    bool (*fits)(const struct form *text, const void *context),
				    const void *context)
{
	form_each (child, form) {
		bool is_text = child->kind == FORM_TEXT || child->kind == FORM_REGEX ||
			       is_constant(child),
		     is_apart = child->kind == FORM_CALL || child->kind == FORM_BINARY ||
				child->kind == FORM_FUNCTION;
		const struct form *found = is_text    ? (fits(child, context) ? child : NULL)
					   : is_apart ? NULL
						      : find_text(child, fits, context);
		if (found)
			return found;
	}
	return NULL;
}

const struct form *measure_find_text(const struct measure *measure,
				     bool (*fits)(const struct form *text, const void *context),
				     const void *context)
{
	return find_text(measure->at, fits, context);
}

static bool add_to_key(const struct form *text, const void *key)
{
	buf_printf((struct buf *)key, " %s", text->name);
	return false;
}

/* As it is written, or else by what it calls and the texts that it passes. */
static struct map_entry *slot_of(struct map *slots, const struct measure *measure, bool is_exact)
{
	auto_buf struct buf key = BUF_INIT(2 * MAX_IDENTITY_BYTES);
	const char *owner = name_at(form_object(form_callee(measure->at)));
	buf_printf(&key, "%s %s %s ", measure->function_name, measure->name, owner ?: "");
	if (is_exact && measure->at->end - measure->at->start <= MAX_IDENTITY_BYTES)
		buf_add_form(&key, measure->at);
	else
		measure_find_text(measure, add_to_key, &key);
	return map_insert(slots, buf_text(&key), key.len);
}

static bool is_edited(const struct measure *measure)
{
	return (measure->source->view->tree == TREE_BASE ? change_removes : change_adds)(
		source_change(measure->source), measure->at->line, measure->at->end_line);
}

/* Those that are not edited go first, so that of two alike the edited one is left over. */
static void pair_off(measures *base, measures *head, bool is_exact)
{
	measures *sides[] = {base, head};
	struct map counts[2] = {0};
	for (int side = 0; side < 2; side++)
		vec_each (measure, sides[side]) {
			if (measure->is_paired || (!is_exact && !is_edited(measure)))
				continue;
			struct map_entry *slot = slot_of(&counts[side], measure, is_exact);
			slot->value = (void *)((uintptr_t)slot->value + 1);
		}
	for (int round = !is_exact * 2; round < 4; round++)
		vec_each (measure, sides[round % 2]) {
			if (measure->is_paired || is_edited(measure) != round / 2)
				continue;
			struct map_entry *slot = slot_of(&counts[!(round % 2)], measure, is_exact);
			measure->is_paired = slot->value;
			slot->value = (void *)((uintptr_t)slot->value - measure->is_paired);
		}
	map_release(&counts[0]);
	map_release(&counts[1]);
}

static void keep_unpaired(const measures *all, measures *out)
{
	vec_each (measure, all)
		if (!measure->is_paired && is_edited(measure))
			vec_push(out, *measure);
}

void measures_compare(struct source *base, struct source *head, measures *lost, measures *gained)
{
	auto_vec measures before = {0}, now = {0};
	if (base && source_form(base))
		search_form(&(struct search){source_change(base), &before}, base, base->form);
	if (head && source_form(head))
		search_form(&(struct search){source_change(head), &now}, head, head->form);
	pair_off(&before, &now, true);
	pair_off(&before, &now, false);
	keep_unpaired(&before, lost);
	keep_unpaired(&now, gained);
}

bool is_worth_comparing(struct source *head, edited_line_visitor *glance, void *context,
			const bool *found)
{
	struct source *base = source_counterpart(head);
	if (!is_written_to_ship(head))
		return false;
	index_trim_for(head->view->index, head);
	edits_each_line(head, glance, context);
	edits_each_line(base, glance, context);
	return *found && source_form(head) && source_form(base) &&
	       source_role(head) == FILE_ROLE_PRODUCTION;
}
