#include "base/vec.h"

#include <string.h>

void *vec_grow(void *items, size_t *capacity, size_t item_size)
{
	*capacity = *capacity ? *capacity * 2 : 8;
	return xreallocarray(items, *capacity, item_size);
}

void vec_release(void *vec)
{
	VEC(void) any;
	memcpy(&any, vec, sizeof(any));
	free(any.items);
	memset(vec, 0, sizeof(any));
}

void strings_add(strings *list, const char *text)
{
	vec_push(list, xstrdup(text));
}

bool strings_contain(const strings *list, const char *text)
{
	vec_each (item, list)
		if (strcmp(*item, text) == 0)
			return true;
	return false;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(strings *list)
{
	vec_sort(list, compare_strings);
}

void strings_release(strings *list)
{
	vec_each (item, list)
		free(*item);
	vec_release(list);
}
