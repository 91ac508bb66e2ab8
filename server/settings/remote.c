#include "server/settings/remote.h"

#include <string.h>

#include "server/settings/layers.h"

int remote_settings_read(json_t **out, const struct forge_target *target, const char *branch,
			 struct error *err)
{
	static const char *const names[] = {".bulkhead.yml", ".bulkhead.yaml"};
	auto_free char *text = NULL;
	if (forge_read_file(target, branch, names, COUNT_OF(names), &text, err) < 0)
		return -1;
	if (text)
		return layers_parse(out, NULL, names[0], text, strlen(text), err);
	*out = json_object();
	return 0;
}
