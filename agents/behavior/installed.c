#include "agents/behavior/installed.h"

#include "base/text.h"
#include "base/wire/command_link.h"

static const char *const manifests[] = {
	"*requirements*", "constraints*",     "pyproject.toml", "setup.py",
	"setup.cfg",      "Pipfile",          "package.json",   "*.lock",
	"*-lock.*",       "*shrinkwrap.json", ".npmrc",         ".yarnrc*",
	"*.patch",        "node_modules",     ".venv",          "venv",
};

static bool may_alter(const json_t *project, const struct tree_file *file)
{
	for (size_t i = 0; file && i < COUNT_OF(manifests); i++)
		if (path_matches(manifests[i], file->path))
			return true;
	return file && strstr(json_text(project, "setup"), path_name(file->path));
}

static char *script_for(const json_t *project, const char *rest)
{
	auto_free char *name = xformat("at-%s", json_text(project, "path"));
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '%';
	auto_buf struct buf script = BUF_INIT(32 * KIB);
	buf_add_text(&script, "kept=~/.cache/bulkhead-installed/");
	command_add_word(&script, name);
	buf_printf(&script, "\n%s", rest);
	return buf_detach(&script);
}

char *installed_put_aside(const json_t *project)
{
	/* `npm ci` would only delete it, and installs from ~/.npm, which is kept. */
	bool is_wiped = strstr(json_text(project, "setup"), "npm ci");
	auto_free char *rest = xformat("rm -rf \"$kept\"; mkdir -p \"$kept\"\n"
				       "for one in ~/.local .venv venv%s; do\n"
				       "  [ ! -e \"$one\" ] || mv \"$one\" \"$kept\"\ndone",
				       is_wiped ? "" : " node_modules");
	return script_for(project, rest);
}

char *installed_bring_back(const struct job *job, const json_t *project)
{
	for (size_t i = 0; i < job->change_count; i++)
		if (may_alter(project, job->changes[i].old_file) ||
		    may_alter(project, job->changes[i].new_file))
			return NULL;
	return script_for(project,
			  "[ ! -e \"$kept/.local\" ] || mv \"$kept/.local\" ~\n"
			  "for one in .venv venv node_modules; do\n"
			  "  [ -e $one ] || [ ! -e \"$kept/$one\" ] || mv \"$kept/$one\" .\n"
			  "done");
}
