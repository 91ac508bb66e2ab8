#include "agents/ecosystem/ecosystem.h"

const struct layout *source_layout(struct source *source)
{
	static const struct layout none;
	const struct language *language = source ? source_code_language(source) : NULL;
	return language ? ecosystem_of(language->family)->layout : &none;
}

const struct layout *package_layout(const struct package *package)
{
	return ecosystem_of(package->family)->layout;
}

bool library_publishes(struct source *file, const struct package *package)
{
	return (!package || package->is_library) &&
	       !path_folder_among(file->path, "internal Internal _internal");
}
