#include "agents/code/dependents.h"

#include "agents/code/edits.h"
#include "agents/job/words.h"
#include "agents/syntax/form.h"

#define MAX_MENTION_BYTES 100

typedef VEC(const char *) name_list;

struct part {
	const struct form *form;
	const char *owner, *name;
	struct part *around; /* the statement or class that it is written in */
	name_list mentions;
	name_list writes; /* of variables that may outlive a call */
	bool depends, shares;
};

struct part_link {
	struct part *part;
	const struct part_link *next;
};

struct graph {
	struct source *file;
	VEC(struct part *) parts, pending;
	struct map readers, writers; /* from an interned name's address to part links */
	struct map variables;        /* that are declared outside functions */
	struct arena arena;
};

static void graph_release(struct graph *graph)
{
	vec_each (part, &graph->parts) {
		vec_release(&(*part)->mentions);
		vec_release(&(*part)->writes);
	}
	vec_release(&graph->parts);
	vec_release(&graph->pending);
	map_release(&graph->readers);
	map_release(&graph->writers);
	map_release(&graph->variables);
	arena_release(&graph->arena);
}
#define auto_graph __attribute__((cleanup(graph_release)))

static void link_part(struct graph *graph, struct map *links, name_list *names, struct part *part,
		      const char *name)
{
	struct map_entry *entry = map_insert(links, (const void *)&name, sizeof(name));
	const struct part_link *last = entry->value;
	if (last && last->part == part)
		return;
	struct part_link *link = entry->value = arena_alloc(&graph->arena, sizeof(*link));
	*link = (struct part_link){part, last};
	vec_push(names, name);
}

/* Each list is followed once, which keeps the whole search linear. */
static const struct part_link *take_links(struct map *links, const char *name)
{
	struct map_entry *entry = map_find(links, (const void *)&name, sizeof(name));
	return entry ? STEAL(entry->value) : NULL;
}

static const char *plain_name(const struct form *form)
{
	return form->kind == FORM_NAME || form->kind == FORM_FIELD || form->kind == FORM_TEXT
		       ? form->name
		       : NULL;
}

static bool is_receiver(const struct part *part, const struct form *form)
{
	const struct form *parameters = form_parameters(part->form);
	const struct form *first = parameters->count ? parameters->kids[0] : parameters;
	return form->kind == FORM_NAME &&
	       (form->name == NAME("this") || form->name == NAME("self") ||
		(first->flags & FORM_SELF && form->name == plain_name(form_target(first))));
}

/* The variable or own field that changes when `target` does. */
static void note_write(struct graph *graph, struct part *part, const struct form *target)
{
	while (form_object(target)->kind != FORM_NONE && !is_receiver(part, form_object(target)))
		target = form_object(target);
	if (target->kind == FORM_FIELD ||
	    (target->kind == FORM_NAME && map_get(&graph->variables, target->name)))
		link_part(graph, &graph->writers, &part->writes, part, target->name);
}

static bool fills_receiver(const struct form *callee)
{
	return callee->kind == FORM_FIELD &&
	       words_contain("add Add append push put set update insert << extend", callee->name);
}

static void note_form(struct graph *graph, struct part *part, const struct form *form)
{
	const char *name = form->kind == FORM_IMPORT ? module_word(form->name) : plain_name(form);
	if (name && strnlen(name, MAX_MENTION_BYTES) < MAX_MENTION_BYTES)
		link_part(graph, &graph->readers, &part->mentions, part, name);
	if (form->kind == FORM_ASSIGN && !(form->flags & FORM_DECLARES))
		note_write(graph, part, form_target(form));
	if (form->kind == FORM_CALL && fills_receiver(form_callee(form)))
		note_write(graph, part, form_object(form_callee(form)));
}

static struct part *add_part(struct graph *graph, const struct form *form, struct part *around,
			     const char *name)
{
	struct part *part = arena_alloc(&graph->arena, sizeof(*part));
	bool is_whole = source_does(graph->file)->has_default_exports && name == NAME("exports");
	*part = (struct part){.form = form,
			      .owner = !around                            ? ""
				       : around->form->kind == FORM_CLASS ? around->name ?: ""
									  : around->owner,
			      .name = is_whole ? NAME("default") : name,
			      .around = around};
	if (form_owner(form)->kind == FORM_NAME)
		part->owner = form_owner(form)->name;
	return *vec_push(&graph->parts, part);
}

static void read_function(struct graph *graph, struct part *part, const struct form *form)
{
	note_form(graph, part, form);
	form_each (child, form)
		read_function(graph, part, child);
}

static void read_statements(struct graph *graph, struct part *around, const struct form *block);

/* Reads a form that lies in no function. The functions in it are left for read_function. */
static void read_outside(struct graph *graph, struct part *part, const struct form *form)
{
	if (form->kind == FORM_FUNCTION) {
		add_part(graph, form, part, form->name);
		return;
	}
	bool is_entry = form->kind == FORM_PAIR &&
			(part->name == NAME("default") || form_value(form)->kind == FORM_FUNCTION);
	if (form != part->form && (form->kind == FORM_CLASS || is_entry))
		part = add_part(graph, form, part,
				is_entry ? plain_name(form_key(form)) : form->name);
	note_form(graph, part, form);
	form_each (child, form)
		if (child->kind == FORM_BLOCK &&
		    (form->kind != FORM_CLASS || child == form_body(form)))
			read_statements(graph, part, child);
		else
			read_outside(graph, part, child);
}

static void read_statements(struct graph *graph, struct part *around, const struct form *block)
{
	form_each (form, block) {
		if (form->kind == FORM_BLOCK) {
			read_statements(graph, around, form);
			continue;
		}
		bool defines = form->kind == FORM_FUNCTION || form->kind == FORM_CLASS;
		const char *name = defines ? form->name : plain_name(form_target(form));
		struct part *part = add_part(graph, form, around, name);
		if (!defines && name && form_value(form)->kind != FORM_IMPORT)
			map_put(&graph->variables, name, part);
		if (form->kind != FORM_FUNCTION)
			read_outside(graph, part, form);
	}
}

static struct graph graph_of(struct source *file)
{
	struct graph graph = {.file = file};
	if (source_form(file))
		read_statements(&graph, NULL, source_form(file));
	vec_each (part, &graph.parts)
		if ((*part)->form->kind == FORM_FUNCTION)
			read_function(&graph, *part, (*part)->form);
	return graph;
}

static void depend(struct graph *graph, struct part *part)
{
	if (!part->depends)
		vec_push(&graph->pending, part);
	part->depends = true;
}

static void depend_on_name(struct graph *graph, const char *name)
{
	for (const struct part_link *link = take_links(&graph->readers, name); link;
	     link = link->next)
		depend(graph, link->part);
}

static bool depend_on_target(const struct form *form, void *graph)
{
	if (form->kind == FORM_NAME)
		depend_on_name(graph, form->name);
	return true;
}

/* What has a name of its own is used by that name, and not through its class or its module. */
static bool alters_surroundings(const struct graph *graph, const struct part *part)
{
	const struct part *around = part->around;
	const char *constructor = source_does(graph->file)->constructor;
	if (!around || !part->name)
		return around;
	if (around->form->kind == FORM_CLASS)
		return text_equal(part->name, constructor ? constructor : "constructor") ||
		       text_starts_with(part->name, "__");
	return around->name != NAME("default") || around->form->kind != FORM_ASSIGN ||
	       form_value(around->form)->kind != FORM_MAP;
}

static void spread(struct graph *graph)
{
	while (graph->pending.len) {
		struct part *part = graph->pending.items[--graph->pending.len];
		if (part->name && part->name != NAME("default"))
			depend_on_name(graph, part->name);
		else if (!part->name)
			form_walk(form_target(part->form), depend_on_target, graph);
		if (alters_surroundings(graph, part))
			depend(graph, part->around);
	}
}

static void share(struct map *others, const name_list *names)
{
	vec_each (name, names)
		for (const struct part_link *link = take_links(others, *name); link;
		     link = link->next)
			link->part->shares = true;
}

static int by_start(const void *left, const void *right)
{
	const struct dependent *a = left, *b = right;
	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->is_function - b->is_function;
}

static struct dependent as_dependent(const struct part *part)
{
	return (struct dependent){.start = part->form->start,
				  .end = part->form->end,
				  .line = part->form->line,
				  .end_line = part->form->end_line,
				  .owner = part->owner,
				  .name = part->depends ? part->name : NULL,
				  .is_function = part->form->kind == FORM_FUNCTION};
}

static void collect(struct graph *graph, dependents *out)
{
	spread(graph);
	vec_each (part, &graph->parts) {
		if (!(*part)->depends)
			continue;
		share(&graph->readers, &(*part)->writes);
		share(&graph->writers, &(*part)->mentions);
	}
	vec_each (each, &graph->parts) {
		const struct part *part = *each;
		/* A route's handler may be written apart from the guard or the path that changed.
		 */
		bool is_passed = part->form->kind == FORM_FUNCTION && part->around &&
				 part->around->depends && part->around->form->kind != FORM_CLASS;
		if (part->depends || part->shares || is_passed)
			vec_push(out, as_dependent(part));
	}
	vec_sort(out, by_start);
}

/* A class is touched in its heading, or between its members, where one may have been removed. */
static bool is_touched(const struct change *change, const struct form *form)
{
	if (form->kind != FORM_CLASS || !form_body(form)->count)
		return edits_touch(change, form->line, form->end_line);
	const struct form *body = form_body(form);
	if (change_adds(change, form->line, MAX_OF(body->line, form->line)))
		return true;
	uint32_t member = 0;
	for (size_t i = 0; i < change->edit_count; i++) {
		const struct line_span *edit = &change->edits[i];
		while (member < body->count && body->kids[member]->end_line < edit->new_start)
			member++;
		if (!edit->new_count && edit->new_start >= form->line &&
		    edit->new_start <= form->end_line + 1 &&
		    (member == body->count || body->kids[member]->line >= edit->new_start))
			return true;
	}
	return false;
}

static void depend_on_edits(struct graph *graph, const struct change *change)
{
	vec_each (each, &graph->parts) {
		const struct form *form = (*each)->form;
		bool only_holds =
			form_value(form)->kind == FORM_CLASS ||
			((*each)->name == NAME("default") && form_value(form)->kind == FORM_MAP);
		if (change && !only_holds && edits_touch(change, form->line, form->end_line) &&
		    is_touched(change, form))
			depend(graph, *each);
	}
}

void dependents_of_change(struct source *file, dependents *out)
{
	auto_graph struct graph graph = graph_of(file);
	depend_on_edits(&graph, source_change(file));
	collect(&graph, out);
}

/* Whether it acts only on the parts that name it. A class, or a statement that runs for its effect,
 * may bear on any. */
static bool acts_by_name(const struct part *part)
{
	const struct form *form = part->form;
	return form->kind == FORM_FUNCTION ||
	       (part->name && part->name != NAME("default") && form->kind == FORM_ASSIGN &&
		(form->flags & FORM_DECLARES || form_value(form)->kind == FORM_IMPORT));
}

static void list_functions(const struct graph *graph, dependents *out)
{
	vec_each (part, &graph->parts)
		if ((*part)->form->kind == FORM_FUNCTION)
			vec_push(out, as_dependent(*part));
	vec_sort(out, by_start);
}

/* Of the line that holds `at`. */
static size_t indent_at(const char *text, const char *at)
{
	const char *end = memrchr(text, '\n', (size_t)(at - text));
	return strspn(end ? end + 1 : text, " \t");
}

struct margin {
	const char *text;
	size_t least;
};

static void note_margin(const char *line, size_t len, uint32_t number, void *context)
{
	struct margin *margin = context;
	margin->least = len ? MIN_OF(margin->least, indent_at(margin->text, line)) : margin->least;
}

/* As far as the layout shows, which spares a parse of the base. */
static bool removes_only_inside_functions(const struct graph *graph, const struct change *change)
{
	struct source *base = source_counterpart(graph->file);
	struct margin removed = {source_text(base), SIZE_MAX};
	edits_each_line(base, note_margin, &removed);
	auto_vec dependents functions = {0};
	list_functions(graph, &functions);
	const struct dependent *checked = NULL;
	const char *code = graph->file->code;
	for (size_t i = 0; i < change->edit_count; i++) {
		const struct line_span *edit = &change->edits[i];
		size_t before = vec_count_leading(item, &functions, item->line < edit->new_start);
		const struct dependent *around = before ? &functions.items[before - 1] : NULL;
		if (!edit->old_count)
			continue;
		if (!around || around->end_line < edit->new_start ||
		    (around != checked && indent_at(code, code + around->start) >= removed.least))
			return false;
		checked = around;
	}
	return true;
}

/* False if something was removed that does not act by its name. */
static bool depend_on_removals(struct graph *graph, const struct change *change)
{
	if (removes_only_inside_functions(graph, change))
		return true;
	auto_graph struct graph base = graph_of(source_counterpart(graph->file));
	vec_each (each, &base.parts) {
		const struct part *part = *each;
		const struct form *form = part->form;
		/* A class's members are parts of their own. */
		uint32_t last = form->kind == FORM_CLASS && form_body(form)->count
					? MAX_OF(form_body(form)->line, form->line)
					: form->end_line;
		if (!change_removes(change, form->line, last))
			continue;
		if (!acts_by_name(part) ||
		    (part->around && part->name && alters_surroundings(&base, part)))
			return false;
		if (part->name)
			depend_on_name(graph, part->name);
	}
	return base.parts.len;
}

static bool note_values(const struct form *form, void *names)
{
	form_each (child, form)
		if (child != form_callee(form) && plain_name(child))
			map_put(names, plain_name(child), names);
	return true;
}

/* Such as a handler, which gets its input from whoever it is handed to. */
static void share_passed_functions(struct graph *graph)
{
	auto_map struct map names = {0};
	vec_each (part, &graph->parts)
		if ((*part)->depends)
			form_walk((*part)->form, note_values, &names);
	vec_each (each, &graph->parts) {
		struct part *part = *each;
		const char *name = part->name ?: part->around ? part->around->name : NULL;
		part->shares |= name && map_get(&names, name);
	}
}

bool dependents_confine_change(struct source *file, dependents *out)
{
	const struct change *change = source_change(file);
	auto_graph struct graph graph = graph_of(file);
	depend_on_edits(&graph, change);
	if (!source_form(file) || !depend_on_removals(&graph, change))
		return false;
	spread(&graph);
	vec_each (part, &graph.parts)
		if ((*part)->depends && !acts_by_name(*part))
			return false;
	share_passed_functions(&graph);
	collect(&graph, out);
	return true;
}

void dependents_in_base(struct source *base, const dependents *in_head, dependents *out)
{
	const struct change *change = source_change(base);
	auto_graph struct graph graph = graph_of(base);
	auto_vec dependents all = {0}, chosen = {0};
	list_functions(&graph, &all);
	vec_each (part, in_head)
		if (part->is_function)
			vec_push(&chosen, *part);
	vec_each (function, &all) {
		uint32_t line = change_new_line(change, function->line);
		size_t before = vec_count_leading(item, &chosen, item->line <= line);
		if (change_removes(change, function->line, function->end_line) ||
		    (before && line <= chosen.items[before - 1].end_line))
			vec_push(out, *function);
	}
}

void dependents_of_callees(struct source *file, const struct callees *callees, dependents *out)
{
	auto_graph struct graph graph = graph_of(file);
	map_each (entry, &graph.readers) {
		const char *name = NULL;
		memcpy((void *)&name, entry->key, sizeof(name));
		if (callees_meant(callees, name, file, file->code))
			depend_on_name(&graph, name);
	}
	collect(&graph, out);
}

const struct dependent *dependents_function_at(const dependents *parts, uint32_t offset)
{
	size_t low = vec_count_leading(item, parts, item->start <= offset);
	const struct dependent *last = low ? &parts->items[low - 1] : NULL;
	return last && last->is_function && offset < last->end ? last : NULL;
}
