/* From the name under which a package is installed to the name under which it is imported. */
#include <ctype.h>

#include "agents/ecosystem/ecosystem.h"

char *package_name_squeeze(const char *name)
{
	char *squeezed = xcalloc(strlen(name) + 1, 1);
	for (char *out = squeezed; *name; name++)
		if (isalnum((unsigned char)*name))
			*out++ = (char)tolower((unsigned char)*name);
	return squeezed;
}

bool package_names_overlap(const char *requirement, const char *imported)
{
	auto_free char *installed = package_name_squeeze(requirement);
	auto_free char *module = package_name_squeeze(imported);
	if (strlen(module) < 3 || strlen(installed) < 3)
		return text_equal(installed, module);
	return strstr(installed, module) || text_starts_with(module, installed);
}

bool package_shares_a_word(const char *requirement, const char *imported)
{
	static const char common[] = "com org net io dev java javax core api common commons lib "
				     "php client sdk util utils google apache github";
	auto_free char *squeezed = package_name_squeeze(imported);
	auto_free char *copy = xstrdup(requirement);
	char *rest = copy;
	for (const char *word; (word = strsep(&rest, ".:/-_"));)
		if (strlen(word) >= 3 && !words_contain(common, word) && strcasestr(squeezed, word))
			return true;
	return false;
}

bool requirement_supplies(enum family family, const char *requirement, const char *imported)
{
	const struct ecosystem *ecosystem = ecosystem_of(family);
	return (ecosystem->supplies ? ecosystem->supplies : text_equal)(requirement, imported);
}
