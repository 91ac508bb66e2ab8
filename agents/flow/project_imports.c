/* From what an import names to a file or folder of the repository. */
#include "agents/flow/project.h"
#include "agents/job/words.h"
#include "base/text.h"

/* Joins two paths and resolves their dots. The caller frees it. */
static char *join_path(const char *folder, const char *relative)
{
	auto_buf struct buf path = BUF_INIT(CHANGESET_MAX_PATH_BYTES);
	buf_add_text(&path, folder);
	while (*(relative += strspn(relative, "/"))) {
		size_t len = strcspn(relative, "/");
		if (words_contain_n("..", relative, len)) {
			const char *slash = strrchr(buf_text(&path), '/');
			buf_truncate(&path, slash ? (size_t)(slash - path.data) : 0);
		} else if (!words_contain_n(".", relative, len)) {
			buf_printf(&path, "%s%.*s", path.len ? "/" : "", (int)len, relative);
		}
		relative += len;
	}
	return buf_detach(&path);
}

/* Replaces *folder with its parent; false at the root. */
static bool go_up(char *folder)
{
	if (!*folder)
		return false;
	char *slash = strrchr(folder, '/');
	*(slash ? slash : folder) = '\0';
	return true;
}

static bool try_endings(struct project *project, struct link *link, const char *stem,
			const char *endings)
{
	const char *ending = NULL;
	link->targets[0] = project_source(project, stem);
	for (size_t len; !link->targets[0] && (len = words_next(&endings, &ending));) {
		auto_free char *path = xformat("%s%.*s", stem, (int)len, ending);
		link->targets[0] = project_source(project, path + (*path == '/'));
	}
	link->count = link->targets[0] != NULL;
	return link->count;
}

static bool try_script(struct project *project, struct link *link, const char *folder,
		       const char *name)
{
	static const char endings[] =
		".js .ts .tsx .jsx .mjs .cjs .mts /index.js /index.ts /index.tsx /index.mjs";
	auto_free char *stem = join_path(folder, name);
	if (try_endings(project, link, stem, endings) || !text_ends_with(stem, ".js"))
		return link->count;
	/* TypeScript names the file that it will compile to. */
	stem[strlen(stem) - 3] = '\0';
	return try_endings(project, link, stem, ".ts .tsx");
}

static void resolve_script(struct project *project, struct link *link)
{
	const char *name = link->scope;
	if (*name == '.') {
		try_script(project, link, link->folder, name);
		return;
	}
	bool aliased = text_starts_with(name, "@/") || text_starts_with(name, "~/");
	if (!aliased && !strchr(name, '/'))
		return;
	name += aliased ? 2 : 0;
	auto_free char *folder = xstrdup(link->folder);
	while (!try_script(project, link, folder, name) && go_up(folder))
		continue;
}

static bool try_python(struct project *project, struct link *link, const char *folder,
		       const char *name)
{
	auto_free char *stem = join_path(folder, name);
	if (project_has_folder(project, stem))
		link->package = name_of(stem);
	return try_endings(project, link, stem, ".py /__init__.py") || link->package;
}

static void resolve_python(struct project *project, struct link *link)
{
	size_t dots = strspn(link->scope, ".");
	auto_free char *name = xstrdup(link->scope + dots), *folder = xstrdup(link->folder);
	for (char *dot = name; (dot = strchr(dot, '.'));)
		*dot = '/';
	for (size_t i = 1; i < dots; i++)
		go_up(folder);
	if (dots) {
		try_python(project, link, folder, name);
		return;
	}
	do {
		/* A package's own modules do not hide those of the standard library. */
		auto_free char *marker = join_path(folder, "__init__.py");
		if ((!*folder || !project_source(project, marker)) &&
		    try_python(project, link, folder, name))
			return;
	} while (go_up(folder));
	try_python(project, link, "src", name);
}

static void resolve_go(struct project *project, struct link *link)
{
	auto_free char *folder = xstrdup(link->folder);
	do {
		auto_free char *path = join_path(folder, "go.mod");
		struct source *manifest = project_source(project, path);
		const char *text = manifest ? project_read(project, manifest) : NULL;
		const char *module = text ? strstr(text, "module ") : NULL;
		if (!module)
			continue;
		module += strlen("module ");
		size_t len = strcspn(module, " \r\n");
		if (strncmp(link->scope, module, len) == 0 && strchr("/", link->scope[len])) {
			auto_free char *package = join_path(folder, link->scope + len);
			link->package = name_of(package);
		}
		return;
	} while (go_up(folder));
	for (const char *rest = link->scope; !link->package && (rest = strchr(rest, '/'));)
		if (*++rest && project_has_folder(project, rest))
			link->package = name_of(rest);
}

void project_resolve_module(struct project *project, struct link *link)
{
	if (project->family == FAMILY_PYTHON)
		resolve_python(project, link);
	else if (project->family == FAMILY_JAVASCRIPT)
		resolve_script(project, link);
	else if (project->family == FAMILY_GO)
		resolve_go(project, link);
}
