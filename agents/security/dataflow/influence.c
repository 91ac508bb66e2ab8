#include "agents/security/dataflow/influence.h"

struct walk {
	struct source *file;
	influence *lines;
	bool in_function, is_steered;
	/* The names that hold something edited: the file's and its fields, and one function's. */
	struct map shared, locals;
};

static bool is_edited(struct source *file, const struct form *form)
{
	const struct change *change = source_change(file);
	return form->kind != FORM_NONE &&
	       (file->view->tree == TREE_HEAD ? change_adds(change, form->line, form->end_line)
					      : change_removes(change, form->line, form->end_line));
}

static void flag_lines(struct walk *walk, const struct form *form)
{
	while (walk->lines->len <= form->end_line)
		vec_push(walk->lines, false);
	for (uint32_t line = form->line; line <= form->end_line; line++)
		walk->lines->items[line] = true;
}

static bool note_target(const struct form *form, void *context)
{
	struct walk *walk = context;
	if ((form->kind == FORM_NAME || form->kind == FORM_FIELD) && form->name)
		map_put(walk->in_function && form->kind == FORM_NAME ? &walk->locals
								     : &walk->shared,
			form->name, walk);
	return form->kind != FORM_FIELD;
}

static bool decides_branch(const struct form *form, const struct form *child)
{
	return child == form_condition(form) || child == form_subject(form) ||
	       child == form_labels(form) || child == form_guard(form) ||
	       child == form_parameters(form) ||
	       ((form->kind == FORM_AND || form->kind == FORM_OR) && child == form_left(form));
}

/* Either may have protected the callers that take its branch. */
static bool is_edited_jump_or_helper(const struct walk *walk, const struct form *form)
{
	const struct form *callee = form_callee(form);
	if (callee->kind == FORM_NAME || callee->kind == FORM_FIELD)
		return callee->name && map_get(&walk->shared, callee->name);
	return (form->kind == FORM_BREAK || form->kind == FORM_CONTINUE ||
		form->kind == FORM_GOTO) &&
	       is_edited(walk->file, form);
}

/* Tells whether the form holds anything that was edited, or that was made from such. */
static bool walk_form(struct walk *walk, const struct form *form)
{
	bool outermost = form->kind == FORM_FUNCTION && !walk->in_function;
	bool is_named = (form->kind == FORM_NAME || form->kind == FORM_FIELD) && form->name;
	bool differs = !form->count && is_edited(walk->file, form);
	if (differs)
		flag_lines(walk, form);
	differs |= is_named &&
		   (map_get(&walk->locals, form->name) || map_get(&walk->shared, form->name));
	walk->in_function |= outermost;
	walk->is_steered |= walk->in_function && is_edited_jump_or_helper(walk, form);
	form_each (child, form) {
		if (!walk_form(walk, child))
			continue;
		differs = true;
		walk->is_steered |= walk->in_function && decides_branch(form, child);
		if (form->kind == FORM_CALL && child != form_callee(form))
			flag_lines(walk, child);
	}
	if (differs)
		form_walk(form_target(form), note_target, walk);
	if (outermost) {
		if (walk->is_steered)
			flag_lines(walk, form);
		if (differs && form->name)
			map_put(&walk->shared, form->name, walk);
		walk->in_function = walk->is_steered = false;
		map_release(&walk->locals);
	}
	return differs;
}

void influence_find(struct source *file, influence *out)
{
	struct walk walk = {.file = file, .lines = out};
	/* Twice, since a constant or a field may be set below its use. */
	for (int pass = 0; pass < 2 && source_form(file); pass++)
		walk_form(&walk, source_form(file));
	map_release(&walk.shared);
}

bool influence_reaches(const influence *lines, const struct form *form)
{
	for (uint32_t line = form->line; line <= form->end_line && line < lines->len; line++)
		if (lines->items[line])
			return true;
	return false;
}
