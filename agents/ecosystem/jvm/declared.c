#include "agents/ecosystem/jvm/declared.h"

#include <ctype.h>

#define MAX_HEADING_TOKENS 100

/* The view's memo holds a chain of files under "declared:PACKAGE NAME", and under the name "*" all
 * the files of the package that have been read. */
static struct map_entry *memo(struct view *view, const char *package, const char *name, size_t len)
{
	auto_free char *key = xformat("declared:%s %.*s", package, (int)len, name);
	return map_insert(&view->memo, key, strlen(key));
}

static void declare(struct source *file, const char *package, const char *name, size_t len)
{
	struct map_entry *entry = memo(file->view, package, name, len);
	const struct source_link *last = entry->value;
	if (last && last->source == file)
		return;
	struct source_link *link = entry->value =
		arena_alloc(&file->view->index->arena, sizeof(*link));
	*link = (struct source_link){file, last};
}

static const char *package_in(struct index *index, const struct tokens *tokens)
{
	tokens_each (token, tokens) {
		if (token_is_any(token, "import class fun") && token->starts_line)
			break;
		const struct token *path = token + 1;
		if (token_is(token, "package"))
			return name_of(
				reader_path(&(struct import_reader){.index = index}, &path, "."));
	}
	return NAME("");
}

/* The last name before the parameters or the type, past any receiver. */
static const struct token *declared_name(const struct token *keyword)
{
	const struct token *token = keyword + 1;
	if (!token_is_any(keyword, "fun val var"))
		return token;
	for (int angles = 0; token->kind != TOKEN_END && token < keyword + MAX_HEADING_TOKENS;
	     token++) {
		angles += token_is(token, "<") - token_is(token, ">");
		if (!angles && token_is_word(token) && !token_is_any(token + 1, ". ?. <"))
			break;
	}
	return token;
}

static void read_declarations(struct source *file)
{
	auto_tokens struct tokens tokens = {0};
	lex(&tokens, source_language(file), source_text(file), source_size(file));
	const char *package = package_in(file->view->index, &tokens), *name = NULL;
	auto_free char *facade = source_facade(file);
	declare(file, package, "*", 1);
	declare(file, package, facade, strlen(facade));
	int depth = 0;
	tokens_each (token, &tokens) {
		depth += token_nesting(token);
		if (token_is(token, "JvmName") && token_is(token - 2, "file") &&
		    token[2].kind == TOKEN_STRING) {
			size_t len = token_unquote(token + 2, &name);
			declare(file, package, name, len);
		} else if (!depth &&
			   token_is_any(token, "class interface object typealias fun val var") &&
			   !token_is_member(token) && declared_name(token)->kind == TOKEN_NAME) {
			declare(file, package, declared_name(token)->text,
				declared_name(token)->len);
		}
	}
}

static void read_folder(struct view *view, const char *folder)
{
	auto_free char *key = xformat("declared in:%s", folder);
	if (map_get(&view->memo, key))
		return;
	map_put(&view->memo, key, view);
	struct source *file = NULL, *end = view_range(view, folder, &file);
	for (size_t skip = strlen(folder) + (*folder != '\0'); file < end; file++) {
		const struct language *language =
			strchr(file->path + skip, '/') ? NULL : language_of_path(file->path);
		if (language && language->family == FAMILY_JVM &&
		    language->does->has_top_level_members && source_language(file))
			read_declarations(file);
	}
}

/* A package lies in a folder named after its last part, or else leaves out its folders altogether.
 */
static void read_package(struct view *view, const char *package)
{
	auto_free char *key = xformat("declared package:%s", package);
	if (map_get(&view->memo, key))
		return;
	map_put(&view->memo, key, view);
	const char *dot = strrchr(package, '.'),
		   *names[] = {dot ? dot + 1 : package, "kotlin", "src"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		for (const struct source_link *link = view_folders_named(view, names[i]); link;
		     link = link->next)
			read_folder(view, source_folder(link->source));
}

static struct source *nearest_declarer(struct view *view, const char *from, const char *package,
				       const char *name, size_t len)
{
	struct source *best = NULL;
	read_package(view, package);
	for (const struct source_link *link = memo(view, package, name, len)->value; link;
	     link = link->next)
		if (!best || path_shared_depth(link->source->path, from) >=
				     path_shared_depth(best->path, from))
			best = link->source;
	return best;
}

struct destination jvm_find_declared(const struct resolver *resolver)
{
	const struct import *import = resolver->import;
	const char *outer = import->module;
	/* The package ends before the first class. */
	while (*outer &&
	       !(isupper((unsigned char)*outer) && outer > import->module && outer[-1] == '.'))
		outer++;
	auto_free char *package =
		xmemdup(import->module, (size_t)(outer - import->module) - (*outer != '\0'));
	const char *name = *outer ? outer : import->name ? import->name : "*";
	read_folder(resolver->view, resolver->folder);
	struct source *file =
		nearest_declarer(resolver->view, resolver->path, package, name, strcspn(name, "."));
	/* A name that the change took away still leads to the file that had it. */
	if (!file && resolver->view->tree == TREE_HEAD && *name != '*') {
		struct source *old = nearest_declarer(&resolver->index->base, resolver->path,
						      package, name, strcspn(name, "."));
		file = old && view_find(resolver->view, old->path) ? source_counterpart(old) : NULL;
	}
	if (file)
		return (struct destination){DESTINATION_INTERNAL, file, .is_folder = *name == '*',
					    .is_partial = *outer};
	/* Plug-ins of the compiler and of the build declare more than the files show. */
	bool is_ours = nearest_declarer(resolver->view, resolver->path, package, "*", 1);
	return (struct destination){.kind = is_ours ? DESTINATION_UNKNOWN : DESTINATION_PENDING};
}

static const char *package_of(struct source *file)
{
	auto_free char *key = xformat("package of:%s", file->path);
	const char *package = map_get(&file->view->memo, key);
	if (!package) {
		auto_tokens struct tokens tokens = {0};
		lex(&tokens, source_language(file), source_text(file), source_size(file));
		package = package_in(file->view->index, &tokens);
		map_put(&file->view->memo, key, (void *)package);
		read_folder(file->view, source_folder(file));
	}
	return package;
}

static const char *find_package_with(struct source *from, const char *name)
{
	if (nearest_declarer(from->view, from->path, package_of(from), name, strlen(name)))
		return package_of(from);
	vec_each (import, source_imports(from))
		if (import->flags & IMPORT_WILDCARD &&
		    nearest_declarer(from->view, from->path, import->module, name, strlen(name)))
			return name_of(import->module);
	return NULL;
}

const char *jvm_package_with(struct source *from, const char *name)
{
	static const char none[] = "";
	if (!source_language(from))
		return NULL;
	auto_free char *key = xformat("package with:%s %s", name, from->path);
	const char *package = map_get(&from->view->memo, key);
	if (!package) {
		package = find_package_with(from, name) ?: none;
		map_put(&from->view->memo, key, (void *)package);
	}
	return package == none ? NULL : package;
}
