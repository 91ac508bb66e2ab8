#include "agents/job/words.h"
#include "agents/syntax/lower/lower.h"

#define MAX_NAME_BYTES 1024

struct cst *cst_next_named(struct cst *node)
{
	while (node && !node->named)
		node = node->next;
	return node;
}

struct cst *cst_first(struct cst *node)
{
	return node ? cst_next_named(node->first) : NULL;
}

bool cst_in_field(const struct cst *node, const char *field)
{
	return node && node->field && strcmp(node->field, field) == 0;
}

struct cst *cst_field(struct cst *node, const char *field)
{
	for (struct cst *child = node ? node->first : NULL; child; child = child->next)
		if (cst_in_field(child, field))
			return child;
	return NULL;
}

struct cst *cst_nth(struct cst *node, unsigned position)
{
	cst_each (child, node)
		if (position-- == 0)
			return child;
	return NULL;
}

bool cst_is(const struct cst *node, const char *types)
{
	return node && words_contain(types, node->type);
}

struct cst *cst_child(struct cst *node, const char *types)
{
	for (struct cst *child = node ? node->first : NULL; child; child = child->next)
		if (cst_is(child, types))
			return child;
	return NULL;
}

const char *cst_text(const struct lowering *l, const struct cst *node)
{
	if (!node)
		return NAME("");
	return name_of_bytes(l->text + node->start,
			     MIN_OF(node->end - node->start, MAX_NAME_BYTES));
}
