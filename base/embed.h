/* Files compiled into an executable. In a makefile, $(call embed,LIBRARY,name,FILES) defines
 * `const struct embedded_file name[]`, sorted by path and ended by a NULL path. */
#pragma once
#include <stddef.h>
#include <string.h>

struct embedded_file {
	const char *path; /* from the root of the source tree */
	const char *data; /* followed by a NUL */
	size_t size;
};

static inline const struct embedded_file *embedded_find(const struct embedded_file *files,
							const char *path)
{
	for (; files->path; files++)
		if (strcmp(files->path, path) == 0)
			return files;
	return NULL;
}
