/* Other files: imports, definitions found by name, and the decision to read them. */
#include "agents/flow/engine.h"
#include "base/text.h"

#define MAX_FILES_WANTED 40
#define MAX_FILES_FOR_PARAMETERS 6
#define MIN_DISTINCT_NAME 6

struct module *module_load(struct engine *e, struct source *file)
{
	struct map_entry *entry = map_insert(&e->modules, file->path, strlen(file->path));
	if (entry->value)
		return entry->value;
	struct module *module = entry->value = arena_alloc(e->arena, sizeof(*module));
	module->file = file;
	module->scope = scope_new(e, SCOPE_MODULE, NULL);
	module->scope->module = module;
	scope_keep(e, module->scope);
	if (!project_parse(e->project, file))
		return module;

	/* What another file does as it loads is that file's own matter. */
	auto_vec hits ignored = {0};
	hits *kept = e->hits;
	e->hits = file == e->file ? kept : &ignored;
	int64_t allowance = file == e->file ? 0 : (int64_t)file->file->size * 4;
	e->fuel += allowance;
	eval_in(e, module->scope, file->root);
	e->hits = kept;
	return module;
}

static bool is_readable(const struct engine *e, const struct source *file)
{
	return file == e->file || file->wanted == e->project->analyses;
}

void want(struct engine *e, struct link *link, const struct taints *reason)
{
	bool input = !reason, exported = false;
	taints_each (taint, reason) {
		input |= taint->origin < FROM_RANDOM && taint->safe != e->rules->data_flaws;
		exported |= taint->flags & TAINT_EXPORTED && taint->safe != e->rules->data_flaws;
	}
	/* A parameter matters only on its way to a shell, and only a cheap look is worth it. */
	if (!link || !(input || (exported && link->kind == LINK_MODULE &&
				 *e->files_wanted < MAX_FILES_FOR_PARAMETERS)))
		return;
	project_resolve(e->project, link);
	for (size_t i = 0; i < link->count; i++) {
		struct source *file = link->targets[i];
		const char *text =
			input || is_readable(e, file) ? NULL : project_read(e->project, file);
		if (!is_readable(e, file) && !input &&
		    !(text && text_has_word_of(text, &e->rules->shell_words)))
			continue;
		if (!is_readable(e, file) && ++*e->files_wanted > MAX_FILES_WANTED) {
			e->outcome.shallow = true;
			continue;
		}
		e->again |= !is_readable(e, file) || link->wanted != e->project->analyses;
		file->wanted = link->wanted = e->project->analyses;
	}
}

static struct module *linked_module(struct engine *e, const struct link *link, size_t position)
{
	bool ready = position < link->count && is_readable(e, link->targets[position]) &&
		     (link->kind == LINK_MODULE || link->wanted == e->project->analyses);
	return ready ? module_load(e, link->targets[position]) : NULL;
}

static struct link *if_promising(struct link *link)
{
	return link->resolved && !link->count ? NULL : link;
}

const struct value *find_definition(struct engine *e, const char *scope, const char *name,
				    const struct path *path)
{
	struct link *link = project_link(e->project, LINK_DEFINITION, current_file(e), scope, name);
	for (size_t i = 0; i < link->count; i++) {
		struct module *module = linked_module(e, link, i);
		const struct slot *slot = module ? scope_find(e, module->scope, name) : NULL;
		if (slot)
			return slot_from_afar(e, slot);
	}
	/* What the rules describe is a library's. */
	for (const struct rule *const *rule = rules_matching(e->rules, path); *rule; rule++)
		if (!(*rule)->own && !(*rule)->guessed)
			return value_of_path(e, path, NULL);
	return value_of_path(e, path,
			     link->wanted == e->project->analyses ? NULL : if_promising(link));
}

static const struct value *method_in(struct engine *e, const struct module *module,
				     const struct value *receiver, const char *name,
				     const char *class_name)
{
	for (size_t i = 0; i < module->classes.len; i++) {
		struct class *class = module->classes.items[i];
		const struct slot *slot = class_name && class->name != class_name
						  ? NULL
						  : scope_find(e, class->scope, name);
		if (!slot || slot->value->kind != VALUE_FUNCTION ||
		    slot->value->closure->form->kids[1]->kind == FORM_NONE)
			continue;
		struct value *method = value_copy(e->arena, slot->value);
		method->self = class_name ? receiver : class_instance(e, class);
		return method;
	}
	const struct slot *slot =
		e->family == FAMILY_RUST ? scope_find(e, module->scope, name) : NULL;
	return slot && slot->value->kind == VALUE_FUNCTION ? slot->value : NULL;
}

const struct value *find_method(struct engine *e, const struct value *receiver, const char *name,
				const struct taints *reason)
{
	struct class *class = receiver->class;
	bool apart = e->family == FAMILY_GO || e->family == FAMILY_RUST || e->family == FAMILY_C;
	bool interface = class && class->form && class->form->flags & FORM_INEXACT;
	bool unowned = !class && receiver->path &&
		       (path_root(receiver->path)->name == NAME("?") ||
			(e->family == FAMILY_RUST && !receiver->taints));
	bool input = !reason;
	taints_each (taint, reason)
		input |= taint->origin < FROM_RANDOM;
	if (!input || !(interface || (class && apart) ||
			(unowned && e->family != FAMILY_JAVA && strlen(name) >= MIN_DISTINCT_NAME &&
			 !(receiver->flags & VALUE_CARRIER))))
		return NULL;
	for (const struct rule *const *rule =
		     rules_matching(e->rules, path_child(receiver->path, name));
	     *rule && !class; rule++)
		if (!(*rule)->guessed)
			return NULL;

	bool by_subtype = interface && !apart;
	struct link *link = project_link(e->project, by_subtype ? LINK_SUBTYPE : LINK_MEMBER,
					 current_file(e), NULL, by_subtype ? class->name : name);
	want(e, link, reason);
	for (size_t i = 0; i < link->count && (class || link->count == 1); i++) {
		const struct module *module = linked_module(e, link, i);
		const struct value *method =
			module ? method_in(e, module, receiver, name,
					   class && !interface ? class->name : NULL)
			       : NULL;
		if (method)
			return method;
	}
	return NULL;
}

/* CommonJS: what was stored in `module.exports` and `exports`, or NULL. */
const struct value *module_exports(struct engine *e, const struct module *module)
{
	const struct slot *holder = scope_find(e, module->scope, NAME("module")),
			  *loose = scope_find(e, module->scope, NAME("exports"));
	const struct value *exports = holder ? value_member(holder->value, NAME("exports")) : NULL;
	for (size_t i = 0;
	     exports && loose && loose->value->kind != VALUE_LIST && i < loose->value->count; i++)
		exports = value_with_member(e->arena, exports, loose->value->members[i].key,
					    loose->value->members[i].value);
	return exports ? exports : loose ? loose->value : NULL;
}

static const struct value *module_value(struct engine *e, const char *name, const struct path *path)
{
	struct link *link = project_link(e->project, LINK_MODULE, current_file(e), name, NULL);
	project_resolve(e->project, link);
	const struct module *module =
		e->family == FAMILY_JAVASCRIPT ? linked_module(e, link, 0) : NULL;
	const struct value *exports = module ? module_exports(e, module) : NULL;
	if (exports)
		return exports;
	struct value *value = value_copy(
		e->arena, value_of_path(e, path, link->count || link->package ? link : NULL));
	value->kind = VALUE_MODULE;
	return value;
}

static const struct value *starred_member(struct engine *e, const struct module *module,
					  const char *name)
{
	const struct value *unread = NULL;
	for (size_t i = 0; i < module->starred.len && e->depth < 200 && --e->fuel > 0; i++) {
		e->depth += 20;
		const struct value *found = module_member(e, module->starred.items[i], name);
		e->depth -= 20;
		if (found->kind != VALUE_UNKNOWN)
			return found;
		unread = !unread && found->unread ? found : unread;
	}
	return unread;
}

static const struct value *submodule(struct engine *e, const struct link *link, const char *name,
				     const struct path *path)
{
	const char *spec = name_of(arena_format(e->arena, "%s%s%s", link->scope,
						text_ends_with(link->scope, ".") ? "" : ".", name));
	struct link *inner = project_link(e->project, LINK_MODULE,
					  &(struct source){.folder = link->folder}, spec, NULL);
	project_resolve(e->project, inner);
	if (!inner->count && !inner->package)
		return NULL;
	struct value *value = value_copy(e->arena, value_of_path(e, path, inner));
	value->kind = VALUE_MODULE;
	return value;
}

const struct value *module_member(struct engine *e, const struct value *module, const char *name)
{
	struct link *link = module->unread;
	const struct path *path =
		module->path ? path_child(module->path, name) : path_unowned(name);
	if (module->kind != VALUE_MODULE)
		return read_member(e, module, name, e->file->root, true);
	if (!link || link->kind != LINK_MODULE)
		return value_of_path(e, path, NULL);
	if (e->family == FAMILY_GO)
		return find_definition(e, link->package, name, path);

	const struct module *loaded = linked_module(e, link, 0);
	const struct slot *slot = loaded ? scope_find(e, loaded->scope, name) : NULL;
	const struct value *found = slot ? slot_from_afar(e, slot) : NULL;
	if (!found && link->package)
		found = submodule(e, link, name, path);
	if (!found && loaded)
		found = starred_member(e, loaded, name);
	return found ? found : value_of_path(e, path, loaded || !link->count ? NULL : link);
}

/* Go names a package without its major version. */
static const struct path *import_path(const char *name)
{
	const struct path *path = path_parse(name);
	bool version = path->parent && path->name[0] == 'v' && path->name[1] >= '0' &&
		       path->name[1] <= '9';
	return version ? path->parent : path;
}

const struct value *eval_import(struct engine *e, const struct form *form)
{
	const char *member = form->kids[0]->name;
	const struct path *path = import_path(form->name);
	if (e->family > FAMILY_GO)
		return member ? find_definition(e, *form->name ? form->name : NULL, member,
						*form->name ? path_child(path, member)
							    : path_child(NULL, member))
			      : value_of_path(e, path, NULL);
	const struct value *module = module_value(e, form->name, path);
	if (!member)
		return module;
	if (member != NAME("default"))
		return module_member(e, module, member);
	const struct value *found = module_member(e, module, member);
	return found->path && found->path->name == member && found->kind == VALUE_UNKNOWN ? module
											  : found;
}
