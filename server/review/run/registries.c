#include "server/review/run/registries.h"

#include <regex.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"

extern const struct embedded_file known_registries[];

/* Of `~/PATH`, `$VARIABLE` or `$VARIABLE/PATH`; NULL when that is not set. */
static char *expand(const char *path)
{
	if (*path == '/')
		return xstrdup(path);
	const char *rest = path + strcspn(path, "/");
	auto_free char *variable = xmemdup(path, (size_t)(rest - path));
	const char *start = getenv(*path == '~' ? "HOME" : variable + 1);
	return start ? xformat("%s%s", start, rest) : NULL;
}

static char *read_setting(const json_t *known, const char *file)
{
	auto_error struct error absent = {0};
	auto_buf struct buf text = BUF_INIT(MIB);
	auto_free char *path = expand(file);
	if (!path || file_read(&text, path, &absent) < 0)
		return NULL;
	const char *start = strstr(buf_text(&text), json_text_or(known, "within", ""));
	regex_t pattern;
	regmatch_t groups[2];
	if (!start || regcomp(&pattern, json_text(known, "setting"), REG_EXTENDED | REG_NEWLINE))
		return NULL;
	bool found = regexec(&pattern, start, COUNT_OF(groups), groups, 0) == 0;
	regfree(&pattern);
	return found ? xmemdup(start + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so))
		     : NULL;
}

static char *ask_package_manager(const json_t *known)
{
	json_each (name, json_at(known, "variables")) {
		const char *value = getenv(json_string_value(name));
		if (value && *value)
			return xstrdup(value);
	}
	char *url = NULL;
	json_each (file, json_at(known, "files"))
		url = url ? url : read_setting(known, json_string_value(file));
	return url ? url : xstrdup(json_text(known, "url"));
}

json_t *registries_locate(const struct settings *settings)
{
	auto_json json_t *all = json_loads(known_registries->data, 0, NULL),
			 *public = json_object();
	json_t *located = json_array(), *known;
	const char *name;
	json_object_foreach (all, name, known) {
		const char *chosen = json_text(settings->registries.urls.json, name);
		const char *served = json_text(known, "serves");
		if (!chosen && served && !json_flag(public, served))
			continue;
		auto_free char *url = chosen ? xstrdup(chosen) : ask_package_manager(known);
		/* Go takes a list. */
		url[strcspn(url, ",|")] = '\0';
		for (size_t len = strlen(url); len && url[len - 1] == '/';)
			url[--len] = '\0';
		bool is_mirror = !text_equal(url, json_text(known, "url"));
		json_set_flag(public, name, !is_mirror);
		if (*url)
			json_array_append_new(
				located,
				json_pack("{ss so sb sb sb sb}", "registry", name, "url",
					  json_clean_string(url), "is_mirror", is_mirror,
					  "is_chosen", chosen != NULL, "files_beside_index",
					  json_flag(known, "files_beside_index"), "has_links",
					  json_flag(known, "has_links")));
	}
	return located;
}
