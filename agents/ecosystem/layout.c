#include "agents/ecosystem/ecosystem.h"

const struct layout *source_layout(struct source *source)
{
	static const struct layout none;
	const struct language *language = source ? source_code_language(source) : NULL;
	return language ? ecosystem_of(language->family)->layout : &none;
}

bool source_is_index(struct source *source)
{
	const struct layout *layout = source_layout(source);
	return text_equal(source_stem(source), layout->index_stem) ||
	       text_equal(source_stem(source), layout->root_stem);
}

bool is_index_stem(const char *stem, size_t len)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		if (words_contain_n(ecosystem_of(family)->layout->index_stem, stem, len))
			return true;
	return false;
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

bool source_is_published(struct source *file)
{
	const struct package *package =
		view_package_of(file->view, source_language(file)->family, file->path);
	const struct layout *layout = source_layout(file);
	return layout->publishes ? layout->publishes(file, package)
				 : package && library_publishes(file, package);
}
