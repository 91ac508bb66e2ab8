#include "agents/ecosystem/python/manifest.h"

#include <ctype.h>

#include "agents/job/memo.h"

#define MAX_INCLUDE_DEPTH 16

/* Of the name that starts a specifier such as "flask>=3"; 0 if it is none. */
static size_t name_length(const char *text)
{
	size_t len = 0;
	while (isalnum((unsigned char)text[len]) || (len && text[len] && strchr("-_.", text[len])))
		len++;
	return strchr("<>=!~[; @#\"'\r\n", text[len]) ? len : 0;
}

static void require_specifier(struct package *package, const char *text, enum requirement_kind kind)
{
	if (name_length(text))
		package_require(package, text, name_length(text), kind);
}

static void require_strings(struct package *package, const struct token *first,
			    const struct token *end, enum requirement_kind kind)
{
	const char *content = NULL;
	for (const struct token *token = first; token < end; token++)
		if (token->kind == TOKEN_STRING && !token_is(token - 1, "=") &&
		    token_unquote(token, &content))
			require_specifier(package, content, kind);
}

/* Poetry also has lists of tables, for a package with several constraints. */
static bool lists_specifiers(const struct yaml_value *value)
{
	if (value->kind != YAML_KIND_LIST)
		return false;
	yaml_each (item, value)
		if (item->text || yaml_get(item, "include-group"))
			return true;
	return !value->count;
}

/* A list of specifiers, a table of such lists, or a table whose keys are the names. */
static void require_all(struct package *package, const struct yaml_value *value,
			enum requirement_kind kind)
{
	yaml_each (item, value) {
		auto_free char *name = item->key    ? xstrdup(item->key)
				       : item->text ? xmemdup(item->text, name_length(item->text))
						    : NULL;
		if (lists_specifiers(item))
			require_all(package, item, kind);
		else if (!text_equal(name, "python"))
			package_require_on(package, name, item->line, kind);
	}
}

/* Each tool has its own tables for what only developers need. */
static void require_for_development(struct package *package, const struct yaml_value *table,
				    const struct yaml_value *runtime)
{
	yaml_each (item, table) {
		if (item->key && (text_ends_with(item->key, "dependencies") ||
				  words_contain("dependency-groups dev-packages", item->key))) {
			if (item != runtime)
				require_all(package, item, REQUIREMENT_DEVELOPMENT);
		} else if (!text_equal(item->key, "project") &&
			   !text_equal(item->key, "setuptools")) {
			require_for_development(package, item, runtime);
		}
	}
}

/* Programs are published too, and say so in their classifiers. */
static bool is_for_end_users(struct source *manifest)
{
	const char *text = manifest ? source_text(manifest) : "";
	return strstr(text, "Intended Audience :: End Users") && !strstr(text, ":: Libraries");
}

static void read_toml(struct package *package)
{
	auto_arena struct arena arena = {0};
	const struct yaml_value *root = package_read_toml(package, &arena);
	const struct yaml_value *poetry = document_at(root, "tool.poetry");
	const char *name = document_text(root, "project.name");
	package->name = package_keep(package, name ? name : yaml_text(poetry, "name"));
	package->is_library = yaml_get(root, "build-system") &&
			      !is_for_end_users(package->manifest) &&
			      !text_equal(yaml_text(poetry, "package-mode"), "false");
	require_all(package, document_at(root, "project.dependencies"), REQUIREMENT_RUNTIME);
	require_all(package, yaml_get(poetry, "dependencies"), REQUIREMENT_RUNTIME);
	require_all(package, yaml_get(root, "packages"), REQUIREMENT_RUNTIME);
	require_all(package, document_at(root, "project.optional-dependencies"),
		    REQUIREMENT_DEVELOPMENT);
	require_for_development(package, root, yaml_get(poetry, "dependencies"));
}

static void read_setup_script(struct package *package)
{
	const char *settings = path_join(package->index, package->folder, "setup.cfg");
	/* An ordinary module may have this name too. */
	package->is_library = strstr(source_text(package->manifest), "setup(") &&
			      !is_for_end_users(package->manifest) &&
			      !is_for_end_users(view_find(package->manifest->view, settings));
	package->name = path_name(package->folder);
	tokens_each (token, source_tokens(package->manifest)) {
		if (!token_is_any(token, "install_requires extras_require tests_require") ||
		    token_nesting(token + 2) <= 0)
			continue;
		const struct token *end = token_closer(token + 2);
		if (end->kind != TOKEN_END)
			require_strings(package, token, end,
					token_is(token, "install_requires")
						? REQUIREMENT_RUNTIME
						: REQUIREMENT_DEVELOPMENT);
	}
}

/* What `pip freeze` writes: exact versions only, and of packages that nobody asks for by name. */
static bool is_frozen(const char *text)
{
	static const char transitive[] =
		"markupsafe itsdangerous blinker werkzeug certifi idna charset-normalizer chardet "
		"urllib3 six asgiref sqlparse typing_extensions typing-extensions anyio sniffio "
		"h11 "
		"pycparser zipp wrapt greenlet annotated-types pydantic_core tzdata packaging mako";
	size_t found = 0;
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += strspn(line, " \t\r\n");
		size_t len = name_length(line);
		const char *after = line + len;
		if (*after == '[')
			after += strcspn(after, "=@\n");
		if (len && !text_starts_with(after, "==") && after[*after == ' '] != '@')
			return false;
		auto_free char *name = xmemdup(line, len);
		for (char *at = name; *at; at++)
			*at = (char)tolower((unsigned char)*at);
		found += len && words_contain(transitive, name);
	}
	return found >= 2;
}

static void require_indirect(struct package *package, struct source *list, const char *line,
			     unsigned depth);

/* Names that another file lists count as declared, on the manifest's first line. */
static void require_from(struct package *package, struct source *includer, const char *path,
			 unsigned depth)
{
	const char *full = path_join(package->index, source_folder(includer), path);
	struct source *file = full ? view_find(package->manifest->view, full) : NULL;
	if (!file || depth == MAX_INCLUDE_DEPTH)
		return;
	struct view *view = file->view;
	struct map_entry *read =
		view_memo(view, "includes", (unsigned)(package->manifest - view->sources), full,
			  strlen(full));
	if (read->value)
		return;
	read->value = file;
	for (const char *line = source_text(file); line && !package->unreadable;
	     line = strchr(line, '\n')) {
		line += strspn(line, " \t\r\n");
		line += text_starts_with(line, "- ") ? 2 : 0;
		auto_free char *name = xmemdup(line, name_length(line));
		if (!*name)
			require_indirect(package, file, line, depth + 1);
		else if (!package_requirement(package, name))
			package_require_on(package, name, 1, REQUIREMENT_IMPLICIT);
	}
}

bool python_is_requirements_file(const char *path)
{
	return text_ends_with(path, ".txt") &&
	       (strstr(path_name(path), "requirements") || path_folder_among(path, "requirements"));
}

/* A line may name another list, or a package by its address. */
static void require_indirect(struct package *package, struct source *list, const char *line,
			     unsigned depth)
{
	auto_free char *copy = xmemdup(line, strcspn(line, "\r\n"));
	const char *egg = *line != '#' ? strstr(copy, "#egg=") : NULL;
	if (egg) {
		auto_free char *name =
			xmemdup(egg + strlen("#egg="), strcspn(egg + strlen("#egg="), "&[ "));
		package_require_on(package, name, 1, REQUIREMENT_IMPLICIT);
	}
	size_t option = text_starts_with(copy, "--requirement") ? strlen("--requirement")
			: text_starts_with(copy, "-r")          ? strlen("-r")
								: 0;
	char *path = copy + option + strspn(copy + option, " \t=");
	path[strcspn(path, " \t#")] = '\0';
	if (option && !python_is_requirements_file(path))
		require_from(package, list, path, depth);
}

static void read_declarations(struct package *package)
{
	const char *name = path_name(package->manifest->path),
		   *text = source_text(package->manifest);
	if (words_contain("pyproject.toml Pipfile", name)) {
		read_toml(package);
		return;
	}
	if (text_equal(name, "setup.py")) {
		read_setup_script(package);
		return;
	}
	/* A compiled or frozen list also pins what the dependencies themselves need. */
	bool direct = words_contain("requirements.txt requirements.in", name) &&
		      !strstr(text, "# via") && !is_frozen(text);
	package->is_library = text_equal(name, "setup.cfg") && strstr(text, "[metadata]") &&
			      !is_for_end_users(package->manifest);
	if (text_equal(path_name(package->folder), "requirements"))
		package->folder = path_up(package->index, package->folder);
	if (text_equal(name, "setup.cfg"))
		text = strstr(text, "install_requires");
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += strspn(line, " \t\r\n");
		require_specifier(package, line,
				  direct ? REQUIREMENT_RUNTIME : REQUIREMENT_IMPLICIT);
		if (!name_length(line))
			require_indirect(package, package->manifest, line, 0);
	}
}

void python_read_manifest(struct package *package)
{
	read_declarations(package);
	require_from(package, package->manifest, "environment.yml", 0);
	require_from(package, package->manifest, "environment.yaml", 0);
}

static const struct {
	const char *distribution, *modules;
} unlike_names[] = {
	{"attrs", "attr"},
	{"beautifulsoup4", "bs4"},
	{"biopython", "Bio"},
	{"boto3", "botocore"},
	{"djangorestframework", "rest_framework"},
	{"dnspython", "dns"},
	{"fastapi", "starlette"},
	{"flask", "werkzeug jinja2 markupsafe"},
	{"ipython", "IPython"},
	{"matplotlib", "mpl_toolkits pylab"},
	{"mysqlclient", "MySQLdb"},
	{"opencv-contrib-python", "cv2"},
	{"opencv-python", "cv2"},
	{"opencv-python-headless", "cv2"},
	{"pillow", "PIL"},
	{"protobuf", "google"},
	{"pycryptodome", "Crypto"},
	{"pycryptodomex", "Cryptodome"},
	{"pygobject", "gi"},
	{"pymongo", "bson gridfs"},
	{"pymupdf", "fitz"},
	{"pywin32", "win32api win32con win32com pywintypes"},
	{"scikit-image", "skimage"},
	{"scikit-learn", "sklearn"},
	{"setuptools", "pkg_resources"},
};

bool python_supplies(const char *requirement, const char *imported)
{
	for (size_t i = 0; i < COUNT_OF(unlike_names); i++)
		if (package_names_match(unlike_names[i].distribution, requirement) &&
		    words_contain(unlike_names[i].modules, imported))
			return true;
	return package_names_overlap(requirement, imported) ||
	       (text_starts_with(imported, "py") && package_names_match(requirement, imported + 2));
}
