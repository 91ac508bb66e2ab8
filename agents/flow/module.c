/* Runs a file's top level, and gives what an import of it names. */
#include "agents/flow/module.h"
#include "agents/code/scopes.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/job/words.h"
#include "base/text.h"

/* An import is lowered under the end of its path, but a package may give itself another name. */
static void bind_package_names(struct engine *e, struct module *module, const struct form *form)
{
	if (form->kind == FORM_BLOCK || form->kind == FORM_MIX)
		form_each (child, form)
			bind_package_names(e, module, child);
	if (form->kind != FORM_ASSIGN || form_value(form)->kind != FORM_IMPORT)
		return;
	const char *guess = form_target(form)->name, *path = form_value(form)->name;
	auto_free char *use = xformat("%s.", guess ? guess : "");
	if (!guess || !strstr(path, guess) || strstr(module->file->code + form->end, use))
		return;
	struct source *file = import_resolve(e->project->view, e->family, module->file->path,
					     &(struct import){.module = path})
				      .file;
	const struct scopes *scopes = file ? source_scopes(file) : NULL;
	if (scopes && scopes->namespace)
		scope_set(e, module->scope, scopes->namespace,
			  eval_in(e, module->scope, form_value(form)));
}

struct module *module_load(struct engine *e, struct source *file)
{
	struct map_entry *entry = map_insert(&e->modules, file->path, strlen(file->path));
	if (entry->value)
		return entry->value;
	struct module *module = entry->value = arena_alloc(e->arena, sizeof(*module));
	module->file = file;
	module->path = module_path(file);
	module->scope = scope_new(e, SCOPE_MODULE, NULL);
	module->scope->module = module;
	scope_keep(e, module->scope);
	if (!source_form(file))
		return module;

	/* What another file does as it loads is that file's own matter. */
	auto_vec hits ignored = {0};
	hits *kept = e->hits;
	e->hits = file == e->file ? kept : &ignored;
	int64_t allowance = file == e->file ? 0 : (int64_t)file->file->size * 4;
	e->fuel += allowance;
	if (ecosystem_of(e->family)->packages_are_folders)
		bind_package_names(e, module, file->form);
	eval_in(e, module->scope, file->form);
	e->hits = kept;
	return module;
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
	link_resolve(e->project, link);
	path = link->real_module ? path_parse(link->real_module) : path;
	const struct module *module =
		e->does->has_default_exports ? linked_module(e, link, 0) : NULL;
	const struct value *exports = module ? module_exports(e, module) : NULL;
	if (exports)
		return exports;
	struct value *value = value_copy(
		e->arena, value_of_path(e, path, link->count || link->folder ? link : NULL));
	value->kind = VALUE_MODULE;
	return value;
}

static bool link_mentions(const struct link *link, const char *name)
{
	struct source *file = link->count ? link->targets[0] : NULL;
	return file && find_word(source_text(file), source_size(file), name);
}

/* Of the files that are not read yet, one that has the name comes first: there may be hundreds. */
static const struct value *starred_member(struct engine *e, const struct module *module,
					  const char *name)
{
	const struct value *unread = NULL, *likely = NULL;
	for (size_t i = 0; i < module->starred.len && e->depth < 200 && --e->fuel > 0; i++) {
		e->depth += 20;
		const struct value *found = module_member(e, module->starred.items[i], name);
		e->depth -= 20;
		if (found->kind != VALUE_UNKNOWN)
			return found;
		unread = !unread && found->unread ? found : unread;
		if (!likely && found->unread && link_mentions(found->unread, name))
			likely = found;
	}
	return likely ? likely : unread;
}

static const struct value *submodule(struct engine *e, const struct link *link, const char *name,
				     const struct path *path)
{
	const char *spec = name_of(arena_format(e->arena, "%s%s%s", link->scope,
						text_ends_with(link->scope, ".") ? "" : ".", name));
	struct link *inner = project_link(e->project, LINK_MODULE, link->from, spec, NULL);
	link_resolve(e->project, inner);
	if (!inner->count && !inner->folder)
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
		return read_member(e, module, name, e->file->form, true);
	if (!link || link->kind != LINK_MODULE)
		return name == NAME("default") ? module : value_of_path(e, path, NULL);
	if (ecosystem_of(e->family)->packages_are_folders)
		return find_definition(e, link->folder, name, path);

	const struct module *loaded = linked_module(e, link, 0);
	const struct slot *slot = loaded ? scope_find(e, loaded->scope, name) : NULL;
	const struct value *found = slot ? slot_seen_from_outside(e, slot) : NULL;
	if (!found && link->folder)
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

const struct value *module_named(struct engine *e, const char *name)
{
	return module_value(e, name, import_path(name));
}

const struct value *eval_import(struct engine *e, const struct form *form)
{
	const char *member = form->kids[0]->name;
	const struct path *path = import_path(form->name);
	if (e->does->has_qualified_names)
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
