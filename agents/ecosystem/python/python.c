#include "agents/ecosystem/python/manifest.h"

#define MAX_LINE_BYTES 200

static const char standard_modules[] =
	"abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit "
	"audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath "
	"cmd code codecs codeop collections colorsys compileall compression concurrent "
	"configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses "
	"datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno "
	"faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath "
	"getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib "
	"imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 "
	"linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder "
	"msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode "
	"operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform "
	"plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc "
	"pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets "
	"select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver "
	"spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep "
	"struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile "
	"termios textwrap this threading time timeit tkinter token tokenize tomllib trace "
	"traceback tracemalloc tty turtle types typing unicodedata unittest urllib uu uuid venv "
	"warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile "
	"zipimport zlib zoneinfo __future__ __main__ _thread _typeshed";

static const struct token *read_alias(struct import_reader *reader, struct import *import,
				      const struct token *token)
{
	if (!token_is(token, "as"))
		return token;
	import->local = token_copy(reader->index, token + 1);
	if (text_equal(import->local, import->name ? import->name : import->module))
		import->flags |= IMPORT_REEXPORT;
	return token + 2;
}

/* These readers give the token after the statement. */
static const struct token *read_plain(struct import_reader *reader, const struct token *token,
				      unsigned flags)
{
	do {
		const struct token *first = ++token;
		struct import import = {.module = reader_path(reader, &token, "."),
					.local = token_copy(reader->index, first),
					.flags = flags};
		token = read_alias(reader, &import, token);
		reader_add(reader, import, first);
	} while (token_is(token, ","));
	return token;
}

static const struct token *read_from(struct import_reader *reader, const struct token *token,
				     unsigned flags)
{
	const char *dots = (++token)->text;
	int depth = 0;
	for (; token_is_any(token, ". .. ..."); token++)
		depth += (int)token->len;
	const char *path = token_is(token, "import") ? "" : reader_path(reader, &token, ".");
	if (!token_is(token, "import"))
		return token;
	const char *module = arena_format(&reader->index->arena, "%.*s%s", depth, dots, path);
	if (token_is(++token, "*")) {
		reader_add(reader,
			   (struct import){.module = module, .flags = flags | IMPORT_WILDCARD},
			   token);
		return token + 1;
	}
	bool bracketed = token_is(token, "(");
	for (token += bracketed; token->kind == TOKEN_NAME; token++) {
		const struct token *first = token;
		const char *name = token_copy(reader->index, token);
		struct import import = {
			.module = module, .name = name, .local = name, .flags = flags};
		token = read_alias(reader, &import, token + 1);
		reader_add(reader, import, first);
		if (!token_is(token, ","))
			break;
	}
	return token + (bracketed && token_is(token, ")"));
}

static unsigned block_flags(const struct token *line)
{
	if (token_is_any(line, "def async"))
		return IMPORT_DEFERRED;
	if (token_is_any(line, "try except else with"))
		return IMPORT_OPTIONAL;
	if (!token_is_any(line, "if elif"))
		return 0;
	for (const struct token *token = line + 1; !token->starts_line; token++) {
		if (token_is_any(token, "TYPE_CHECKING MYPY False"))
			return IMPORT_TYPE_ONLY;
		if (token_is(token, "__name__"))
			return IMPORT_DEFERRED;
	}
	return IMPORT_OPTIONAL;
}

static void read_imports(struct import_reader *reader)
{
	auto_vec struct indent_stack stack = {0};
	unsigned flags = 0;
	int depth = 0;
	tokens_each (token, reader->tokens) {
		if (token->starts_line && depth <= 0) {
			size_t indent = reader_indent(reader, token);
			flags = indent_flags(&stack, indent) |
				(token->kind == TOKEN_KEYWORD ? block_flags(token) : 0);
			vec_push(&stack.blocks, (struct indent_block){indent, flags});
		}
		depth += token_nesting(token);
		if (token->kind != TOKEN_KEYWORD || depth > 0 ||
		    !(token->starts_line || token_is_any(token - 1, "; :")) ||
		    !token_is_any(token, "import from"))
			continue;
		size_t from = reader->found.len;
		const struct token *end = token_is(token, "from")
						  ? read_from(reader, token, flags)
						  : read_plain(reader, token, flags);
		reader_end_statement(reader, from, token, end - 1);
		token = end - 1;
	}
}

static struct source *module_at(const struct view *view, const char *path)
{
	static const char *const forms[] = {"/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx"};
	struct source *found = NULL;
	for (size_t i = 0; !found && i < COUNT_OF(forms); i++)
		found = view_findf(view, "%s%s", path, forms[i]);
	return found;
}

static bool is_package(const struct view *view, const char *folder)
{
	return view_findf(view, "%s/__init__.py", folder);
}

/* A folder without __init__.py counts only if it holds the very module. */
static bool root_holds(const struct resolver *resolver, const char *root, const char *top,
		       const char *path)
{
	const char *name = resolver->import->name;
	const char *full = path_join(resolver->index, root, path);
	return module_at(resolver->view, path_join(resolver->index, root, top)) ||
	       module_at(resolver->view, full) ||
	       (name && module_at(resolver->view, path_join(resolver->index, full, name)));
}

/* Whether the file quotes a path that ends in the folder, on a line with one of the words. */
static bool adds_to_path(struct source *file, const char *words, const char *folder)
{
	const char *name = path_name(folder), *text = file ? source_text(file) : "";
	size_t len = strlen(name);
	for (const char *at = text; len && (at = strstr(at, name)); at += len) {
		if (at == text || !strchr("\"'/", at[-1]) ||
		    !strchr("\"'", at[len + (at[len] == '/')]))
			continue;
		const char *line = at - MIN_OF(at - text, MAX_LINE_BYTES), *end = NULL;
		line = (end = memrchr(line, '\n', (size_t)(at - line))) ? end : line;
		const char *cursor = words, *word = NULL;
		for (size_t size; (size = words_next(&cursor, &word));)
			if (memmem(line, (size_t)(at - line), word, size))
				return true;
	}
	return false;
}

/* A build names the folder that holds its packages, and a program may add one as it starts.
 * Another project's lone file is one of its scripts, unless the project is named after it. */
static bool is_declared_root(const struct resolver *resolver, const char *root, const char *top)
{
	const struct package *project = view_package_of(resolver->view, FAMILY_PYTHON, root);
	bool is_shipped = project &&
			  (view_has_folder(resolver->view, path_join(resolver->index, root, top)) ||
			   (project->name && package_names_match(project->name, top)));
	if (project && ((is_shipped &&
			 (text_equal(root, project->folder) ||
			  text_equal(root, path_join(resolver->index, project->folder, "src")))) ||
			adds_to_path(project->manifest,
				     "from where package-dir package_dir pythonpath", root)))
		return true;
	static const char *const starters[] = {"manage.py", "settings.py", "wsgi.py"};
	for (size_t i = 0; i < COUNT_OF(starters); i++)
		for (const struct source_link *link = view_named(resolver->view, starters[i]); link;
		     link = link->next)
			if (adds_to_path(link->source, "sys.path", root))
				return true;
	return adds_to_path(view_find(resolver->view, resolver->path), "sys.path", root);
}

/* The one root that holds the module, away from the importer's own; or NULL. */
static const char *find_distant_root(const struct resolver *resolver, const char *top,
				     const char *path)
{
	auto_vec VEC(const char *) roots = {0};
	auto_free char *file = xformat("%s.py", top);
	for (const struct source_link *link = view_folders_named(resolver->view, top); link;
	     link = link->next)
		vec_push(&roots, path_up(resolver->index, source_folder(link->source)));
	for (const struct source_link *link = view_named(resolver->view, file); link;
	     link = link->next)
		if (!is_package(resolver->view, source_folder(link->source)))
			vec_push(&roots, source_folder(link->source));
	const char *found = NULL;
	vec_each (root, &roots) {
		if (!*root || text_equal(found, *root) || !root_holds(resolver, *root, top, path) ||
		    !is_declared_root(resolver, *root, top))
			continue;
		if (found)
			return NULL;
		found = *root;
	}
	return found;
}

/* Each project of a repository may hold a part of a package that has no file of its own. */
static const char *find_namespace_root(const struct resolver *resolver, const char *top,
				       const char *path)
{
	if (text_equal(top, path) && !resolver->import->name)
		return NULL;
	vec_each (project, view_packages(resolver->view, FAMILY_PYTHON)) {
		const char *root = path_join(resolver->index, project->folder, "src"),
			   *folder = path_join(resolver->index, root, top);
		if (view_has_folder(resolver->view, folder) && !module_at(resolver->view, folder) &&
		    root_holds(resolver, root, top, path))
			return root;
	}
	return NULL;
}

static const char *find_root(const struct resolver *resolver, const char *top, const char *path)
{
	struct index *index = resolver->index;
	for (const char *folder = resolver->folder; folder; folder = path_up(index, folder)) {
		if (*folder && is_package(resolver->view, folder))
			continue;
		const char *roots[] = {folder, path_join(index, folder, "src"),
				       path_join(index, folder, "lib")};
		for (size_t i = 0; i < COUNT_OF(roots); i++)
			if ((!i || (view_has_folder(resolver->view, roots[i]) &&
				    !is_package(resolver->view, roots[i]))) &&
			    root_holds(resolver, roots[i], top, path))
				return roots[i];
	}
	return find_distant_root(resolver, top, path) ?: find_namespace_root(resolver, top, path);
}

/* A folder with no __init__.py may be a package, or only have a library's name. */
static const char *namespace_folder(const struct resolver *resolver, const char *path)
{
	struct index *index = resolver->index;
	for (const char *folder = resolver->folder; folder; folder = path_up(index, folder)) {
		const char *direct = path_join(index, folder, path),
			   *in_sources = path_join(index, path_join(index, folder, "src"), path);
		if (view_has_folder(resolver->view, direct))
			return direct;
		if (view_has_folder(resolver->view, in_sources))
			return in_sources;
	}
	vec_each (project, view_packages(resolver->view, FAMILY_PYTHON)) {
		const char *in_sources =
			path_join(index, path_join(index, project->folder, "src"), path);
		if (view_has_folder(resolver->view, in_sources))
			return in_sources;
	}
	return NULL;
}

/* As in setuptools' `shop = "lib"` and `{"shop": "lib"}`; or NULL. */
static const char *renamed_folder(const struct resolver *resolver, const char *top)
{
	vec_each (project, view_packages(resolver->view, FAMILY_PYTHON)) {
		const char *text = source_text(project->manifest);
		const char *table = strstr(text, "package-dir") ?: strstr(text, "package_dir");
		const char *at =
			table ? find_word(table, strnlen(table, MAX_LINE_BYTES), top) : NULL;
		if (!at)
			continue;
		at += strlen(top) + strspn(at + strlen(top), "\"' ");
		if (*at != '=' && *at != ':')
			continue;
		at += 1 + strspn(at + 1, "\"' ");
		const char *folder = path_join(
			resolver->index, project->folder,
			arena_copy(&resolver->index->arena, at, strcspn(at, "\"', \r\n")));
		if (folder && is_package(resolver->view, folder))
			return folder;
	}
	return NULL;
}

static struct destination resolve_at(const struct resolver *resolver, const char *path,
				     bool relative)
{
	struct view *view = resolver->view;
	const char *name = resolver->import->name;
	struct source *submodule =
		name ? module_at(view, path_join(resolver->index, path, name)) : NULL;
	if (submodule)
		return (struct destination){
			.kind = DESTINATION_INTERNAL, .file = submodule, .is_module = true};
	struct source *module = module_at(view, path);
	struct destination destination = destination_internal(module);
	destination.folder = !*path || view_has_folder(view, path) ? path : NULL;
	if (module || destination.folder)
		return destination;
	const char *parent = path_up(resolver->index, path);
	return destination_missing(
		is_package(view, parent) || (relative && !module_at(view, parent)) ? path : NULL);
}

static struct destination resolve(const struct resolver *resolver)
{
	struct index *index = resolver->index;
	const char *module = resolver->import->module;
	size_t dots = strspn(module, ".");
	const char *path = path_from_name(index, module + dots, ".");
	if (dots) {
		const char *folder = resolver->folder;
		for (size_t i = 1; folder && i < dots; i++)
			folder = path_up(index, folder);
		return folder ? resolve_at(resolver, path_join(index, folder, path), true)
			      : destination_internal(NULL);
	}
	const char *top = arena_copy(&index->arena, module, strcspn(module, "."));
	if (words_contain(standard_modules, top))
		return destination_outside(DESTINATION_STANDARD, top);
	const char *root = find_root(resolver, top, path);
	const char *renamed = root ? NULL : renamed_folder(resolver, top);
	if (renamed)
		return resolve_at(resolver,
				  arena_format(&index->arena, "%s%s", renamed, path + strlen(top)),
				  false);
	if (!root)
		return (struct destination){DESTINATION_EXTERNAL, .package = top,
					    .folder = namespace_folder(resolver, path)};
	struct destination destination = resolve_at(resolver, path_join(index, root, path), false);
	if (destination.file == view_find(resolver->view, resolver->path))
		return destination_outside(DESTINATION_EXTERNAL, top);
	destination.package = top;
	return destination;
}

extern const struct layout python_layout;
extern const struct registry registry_python;

const struct ecosystem ecosystem_python = {
	.family = FAMILY_PYTHON,
	.layout = &python_layout,
	.separator = ".",
	.read_imports = read_imports,
	.resolve = resolve,
	.manifests = "pyproject.toml setup.py setup.cfg Pipfile requirements.in",
	.is_other_manifest = python_is_requirements_file,
	.read_manifest = python_read_manifest,
	.registry = &registry_python,
	.supplies = python_supplies,
};
