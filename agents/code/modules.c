/* What imports bring in, and what a module shows. */
#include "agents/code/definers.h"
#include "agents/code/lookup.h"
#include "agents/ecosystem/imports.h"
#include "agents/job/memo.h"

static struct symbol module_at(struct source *file)
{
	return file && source_language(file)
		       ? (struct symbol){.kind = SYMBOL_MODULE, .name = file->path, .source = file}
		       : UNKNOWN_SYMBOL;
}

static struct symbol missing_from(struct source *file)
{
	return (struct symbol){.kind = SYMBOL_UNDEFINED, .source = file};
}

static struct destination follow(struct source *from, const char *module, const char *name)
{
	struct view *view = from->view;
	const char *key[] = {from->path, name_of(module), name ? name_of(name) : NULL};
	struct destination *to = view_memo(view, "follows", 0, (char *)key, sizeof(key))->value;
	if (!to) {
		to = arena_alloc(&view->index->arena, sizeof(*to));
		*to = import_resolve(view, source_language(from)->family, from->path,
				     &(struct import){.module = key[1], .name = key[2]});
		view_memo(view, "follows", 0, (char *)key, sizeof(key))->value = to;
	}
	return *to;
}

static struct symbol top_level(struct source *file, const char *name)
{
	const struct scopes *scopes = file ? source_scopes(file) : NULL;
	const struct variable *variable = scopes ? scopes_find(scopes, scopes->file, name) : NULL;
	return variable ? symbol_of_variable(file, variable) : UNKNOWN_SYMBOL;
}

struct symbol symbol_of_import(struct source *source, const struct form *import)
{
	const struct scoping *rules = source_scopes(source)->rules;
	const char *member = form_member(import)->name;
	bool by_class = rules->finds_classes && member;
	/* The resolver takes a namespace apart at its own separator. */
	auto_free char *module = xstrdup(import->name);
	for (char *at = module; rules->has_global_functions && (at = strchr(at, '.'));)
		*at = '\\';
	struct destination to = follow(source, name_of(module), by_class ? member : NULL);
	if (to.kind == DESTINATION_STANDARD || to.kind == DESTINATION_EXTERNAL)
		return (struct symbol){.kind = SYMBOL_LIBRARY,
				       .name = !member || member == NAME("default") ? import->name
					       : !*import->name
						       ? member
						       : scopes_method_key(import->name, member)};
	if (by_class)
		return top_level(to.file, member);
	if (member && rules->package_stem && (!to.file || to.file == source)) {
		to = follow(source, import->name, member);
		return to.is_module ? module_at(to.file) : UNKNOWN_SYMBOL;
	}
	return member ? module_find(module_at(to.file), member) : module_at(to.file);
}

struct symbol find_in_wildcards(struct source *source, const struct region *region,
				const char *name)
{
	const struct variable *wildcards = scopes_find(source_scopes(source), region, NAME("*"));
	struct symbol outcome = {.kind = SYMBOL_UNDEFINED};
	if (wildcards && wildcards->site_count > MAX_SITES)
		return UNKNOWN_SYMBOL;
	for (const struct binding_site *site = wildcards ? wildcards->sites : NULL; site;
	     site = site->next) {
		struct symbol found = site->value
					      ? module_find(symbol_of(source, site->value), name)
					      : UNKNOWN_SYMBOL;
		if (found.kind > SYMBOL_UNDEFINED)
			return found;
		outcome = found.kind == SYMBOL_UNDEFINED ? outcome : UNKNOWN_SYMBOL;
	}
	return outcome;
}

/* `opener` is the outermost bracket around the name, which is `depth` deep. */
static bool looks_declared(const struct token *name, const struct token *opener, int depth)
{
	if (depth == 1 && token_is_any(opener - 1, "var const type"))
		return name->starts_line || token_is_any(name - 1, "( , ;");
	return !depth && (token_is_any(name - 1, "func type var const ,") ||
			  (token_is(name - 1, ")") && token_is(name + 1, "(")));
}

bool source_may_declare(struct source *file, const char *word)
{
	unsigned number = (unsigned)(file - file->view->sources);
	struct map_entry *lexed = view_memo(file->view, "declares", number, "", 0);
	if (!lexed->value) {
		if (!strstr(source_text(file), word))
			return false;
		lexed->value = file;
		struct tokens *tokens = file->view->index->scratch;
		const struct token *opener = NULL;
		int depth = 0;
		lex(tokens, source_language(file), source_text(file), source_size(file));
		tokens_each (token, tokens) {
			if (token->kind == TOKEN_NAME && looks_declared(token, opener, depth))
				view_memo(file->view, "declares", number, token->text, token->len)
					->value = file;
			opener = depth ? opener : token;
			depth += token_nesting(token);
		}
		/* With its brackets awry, it may declare anything. */
		view_memo(file->view, "declares any", number, "", 0)->value = depth ? file : NULL;
	}
	return view_memo(file->view, "declares", number, word, strlen(word))->value ||
	       view_memo(file->view, "declares any", number, "", 0)->value;
}

struct symbol find_in_folder(struct source *source, const char *key, const char *word)
{
	auto_vec sources files = {0};
	const char *package = source_scopes(source)->namespace;
	struct symbol found = missing_from(source);
	folder_find_name(source->view, source_language(source)->family, source_folder(source),
			 package ?: "", word, &files);
	vec_each (file, &files) {
		const struct scopes *scopes = source_scopes(*file);
		const struct variable *variable = scopes && scopes->namespace == package
							  ? scopes_find(scopes, scopes->file, key)
							  : NULL;
		if (!variable ||
		    (variable->sites->value && variable->sites->value->kind == FORM_IMPORT))
			continue;
		/* Build constraints choose among several. */
		if (found.kind != SYMBOL_UNDEFINED)
			return UNKNOWN_SYMBOL;
		found = symbol_of_variable(*file, variable);
	}
	return found;
}

static bool is_exported(const struct scopes *scopes, const struct variable *variable)
{
	for (const struct binding_site *site = variable->sites; site; site = site->next)
		for (const struct form *form = site->form; form != form_none();
		     form = scopes_parent(scopes, form))
			if (form->flags & FORM_PUBLIC && !(form->flags & FORM_EXPORT))
				return true;
	return false;
}

static struct symbol find_in_object(struct source *file, const struct form *object,
				    const char *name)
{
	struct symbol found = missing_from(file);
	form_each_item (entry, object) {
		if (entry->kind != FORM_PAIR || form_key(entry)->kind != FORM_TEXT) {
			found = UNKNOWN_SYMBOL;
		} else if (form_key(entry)->name == name) {
			found = symbol_of(file, form_value(entry));
			if (found.kind <= SYMBOL_UNDEFINED ||
			    form_value(entry)->flags & FORM_ACCESSOR)
				found = (struct symbol){.kind = SYMBOL_VARIABLE,
							.name = name,
							.source = file,
							.form = entry};
		}
	}
	return found;
}

struct symbol module_as_value(struct symbol module)
{
	const struct scopes *scopes =
		module.kind == SYMBOL_MODULE ? source_scopes(module.source) : NULL;
	const struct variable *whole =
		scopes ? scopes_find(scopes, scopes->exports, WHOLE_MODULE) : NULL;
	return whole ? symbol_of_variable(module.source, whole) : module;
}

static struct symbol find_export(struct symbol module, const struct scopes *scopes,
				 const char *name)
{
	struct source *file = module.source;
	const struct variable *variable = scopes_find(scopes, scopes->exports, name),
			      *own = scopes_find(scopes, scopes->file, name),
			      *whole = scopes_find(scopes, scopes->exports, WHOLE_MODULE);
	if (variable || (own && is_exported(scopes, own)))
		return symbol_of_variable(file, variable ? variable : own);
	if (name == NAME("default") && !scopes->is_strict)
		return module;
	struct symbol found = find_in_wildcards(file, scopes->exports, name);
	if (whole) {
		const struct form *value = whole->site_count == 1 ? whole->sites->value : NULL;
		const struct variable *held =
			value && value->kind == FORM_NAME ? scopes_variable(scopes, value) : NULL;
		if (held && held->site_count == 1 && !held->sites->key)
			value = held->sites->value;
		bool is_object = value && value->kind == FORM_MAP;
		struct symbol made = value && value->flags & FORM_NEW ? class_of(file, value)
								      : module_as_value(module);
		found = is_object ? find_in_object(file, value, name)
				  : symbol_member(made, name, false);
		/* What a variable holds may be added to through it. */
		if (held && is_object && found.kind == SYMBOL_UNDEFINED)
			return UNSEEN_SYMBOL;
	}
	if (found.kind != SYMBOL_UNDEFINED)
		return found;
	/* A default export may stand for the module, as TypeScript's `export =` does. */
	bool only_default = scopes->exports->variables && !scopes->exports->variables->next &&
			    scopes->exports->variables->name == NAME("default") &&
			    strstr(source_text(file), "export =");
	bool declares_elsewhere =
		source_only_declares(file) && strstr(source_text(file), "declare module");
	bool complete = (scopes->is_strict || scopes->exports->variables) &&
			!scopes->exports->is_open && !only_default && !declares_elsewhere &&
			!words_contain(scopes->rules->object_members, name);
	return complete ? missing_from(file) : UNKNOWN_SYMBOL;
}

struct symbol module_find(struct symbol module, const char *name)
{
	auto_step struct lookup_step step = lookup_enter();
	struct source *file = module.source;
	const struct scopes *scopes =
		step.allowed && module.kind == SYMBOL_MODULE ? source_scopes(file) : NULL;
	if (!scopes)
		return UNKNOWN_SYMBOL;
	if (scopes->rules->folder_is_scope)
		return find_in_folder(file, name, name);
	if (scopes->rules->declares_exports)
		return find_export(module, scopes, name);
	if (scopes_find(scopes, scopes->file, name))
		return top_level(file, name);
	bool is_package = text_equal(source_stem(file), scopes->rules->package_stem);
	struct destination inner = is_package ? follow(file, ".", name) : (struct destination){0};
	if (inner.is_module)
		return module_at(inner.file);
	struct symbol found = find_in_wildcards(file, scopes->file, name);
	if (found.kind != SYMBOL_UNDEFINED)
		return found;
	/* A package may also hold a folder, or a module that its build makes. */
	bool is_made = is_package &&
		       (*name == '_' || strstr(name, "_pb2") || name == NAME("version") ||
			view_has_folder(file->view,
					path_join(file->view->index, source_folder(file), name)) ||
			view_findf(file->view, "%s/%s.pyx", source_folder(file), name));
	bool is_open = scopes->file->is_open ||
		       scopes_find(scopes, scopes->file, NAME("__getattr__")) ||
		       strstr(source_text(file), "sys.modules");
	return is_made || is_open || text_starts_with(name, "__") ? UNKNOWN_SYMBOL
								  : missing_from(file);
}

/* A class of that name at any depth of modules, if there is only one. */
static void find_nested(const struct scopes *scopes, const struct region *region, const char *name,
			const struct form **found, unsigned *count)
{
	for (const struct variable *variable = region->variables; variable;
	     variable = variable->next) {
		for (const struct binding_site *site = variable->sites; site; site = site->next) {
			if (site->form->kind != FORM_CLASS)
				continue;
			if (variable->name == name && ++*count)
				*found = site->form;
			if (scopes->rules->reopens_classes)
				find_nested(scopes, scopes_inside(scopes, site->form), name, found,
					    count);
		}
	}
}

/* Whether the name is spelt out in the class's own surroundings or in those of its use. */
static bool is_in_reach(const struct scopes *from, const struct form *name,
			const struct scopes *scopes, const struct form *class)
{
	const struct region *outer = region_enclosing(scopes_around(scopes, class), REGION_CLASS);
	/* `::Set` is the one at the top. */
	bool is_absolute = name->flags & FORM_QUALIFIED && name->aside->name[0] == ':';
	if (class->flags & FORM_QUALIFIED || (is_absolute && outer))
		return false;
	for (const struct region *region = scopes_around(from, name); region && outer;
	     region = region->parent)
		if (region->kind == REGION_CLASS && region->form->name == outer->form->name)
			return true;
	return !outer;
}

static bool follows(const char *text, const char *at, const char *keyword)
{
	size_t len = strlen(keyword);
	if ((size_t)(at - text) < len || !text_starts_with(at - len, keyword))
		return false;
	for (at -= len; at > text && at[-1] == ' ';)
		at--;
	return at == text || at[-1] == '\n';
}

/* As far as the text shows. Namespaces are opened in hundreds of files, and none is their home. */
static bool is_opened_twice(const struct definer *definer)
{
	if (!definer)
		return false;
	struct map_entry *known = view_memo(definer->source->view, "opened twice", 0, definer->name,
					    strlen(definer->name));
	if (known->value)
		return text_equal(known->value, "yes");
	unsigned count = 0;
	for (; definer && (count || definer->next) && count < 2; definer = definer->next) {
		const char *text = source_text(definer->source),
			   *end = text + source_size(definer->source);
		size_t len = strlen(definer->name);
		const char *at = text;
		for (; (at = find_word(at, (size_t)(end - at), definer->name)); at += len) {
			if (at[len] != ':' &&
			    (follows(text, at, "class ") || follows(text, at, "module ")))
				break;
		}
		count += at != NULL;
	}
	known->value = count == 2 ? "yes" : "no";
	return count == 2;
}

struct symbol find_class(struct source *source, const struct form *name)
{
	const struct scopes *scopes = source_scopes(source);
	const char *namespace = source_namespace_of(source, name);
	enum family family = scopes->language->family;
	auto_vec sources files = {0};
	if (*namespace && !source_find_name(source, family, namespace, name->name, &files))
		return UNKNOWN_SYMBOL;
	/* Outside namespaces, nearness only makes a class likely. */
	const struct definer *definer =
		*namespace ? NULL : view_definers(source->view, family, name->name);
	if (scopes->rules->reopens_classes && is_opened_twice(definer))
		return UNKNOWN_SYMBOL;
	for (; definer; definer = definer->next)
		vec_push(&files, definer->source);
	struct symbol found = UNSEEN_SYMBOL;
	unsigned count = 0;
	for (size_t i = 0; i < files.len && count < 2; i++) {
		auto_step struct lookup_step step = lookup_enter();
		const struct scopes *other = step.allowed ? source_scopes(files.items[i]) : NULL;
		const struct form *class = NULL;
		if (!other)
			return UNKNOWN_SYMBOL;
		if (text_equal(other->namespace ? other->namespace : "", namespace))
			find_nested(other, other->file, name->name, &class, &count);
		if (class)
			found = is_in_reach(scopes, name, other, class)
					? symbol_of(files.items[i], class)
					: UNKNOWN_SYMBOL;
	}
	if (count || !*namespace || !scopes->rules->has_global_functions)
		return count > 1 ? UNKNOWN_SYMBOL : found;
	struct destination to = follow(source, namespace, name->name);
	if (to.file)
		return top_level(to.file, name->name);
	/* The autoloader says where it would have to be. `A::class` loads nothing. */
	const struct form *parent = scopes_parent(scopes, name);
	bool is_decorator = parent->kind == FORM_CALL && !(parent->flags & FORM_NEW);
	return to.kind == DESTINATION_MISSING && !is_decorator &&
			       !(parent->kind == FORM_FIELD && parent->name == NAME("class"))
		       ? (struct symbol){.kind = SYMBOL_UNDEFINED}
		       : UNSEEN_SYMBOL;
}
