/* Run by the build: prints the YAML files that it is given as the tables of baked_yaml.c. */
#include <stdio.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "base/yaml_tree.h"

#define MAX_BYTES (16 * MIB)

static const char *const examples[] = {"examples", "fails", "passes"};

struct tables {
	struct arena arena;
	struct buf texts, files;
	struct map offsets; /* of each text that is stored */
	size_t value_count;
};

static size_t offset_of(struct tables *tables, const char *text)
{
	if (!text)
		return 0;
	size_t *offset = map_get(&tables->offsets, text);
	if (!offset) {
		offset = arena_alloc(&tables->arena, sizeof(*offset));
		*offset = tables->texts.len;
		map_put(&tables->offsets, text, offset);
		buf_add(&tables->texts, text, strlen(text) + 1);
	}
	return *offset;
}

/* Breadth first, so that the items of each list or map stand together. */
static void print_values(struct tables *tables, const char *path, const struct yaml_value *root)
{
	auto_vec VEC(const struct yaml_value *) queue = {0};
	vec_push(&queue, root);
	for (size_t i = 0; i < queue.len; i++) {
		const struct yaml_value *value = queue.items[i];
		size_t first = queue.len, text = offset_of(tables, value->text);
		yaml_each (item, value)
			if (value != root ||
			    text_index(item->key, examples, COUNT_OF(examples)) < 0)
				vec_push(&queue, item);
		printf("{%u,%u,%zu,%zu,%zu,%zu},\n", value->kind, value->line, text,
		       offset_of(tables, value->key), first, queue.len - first);
	}
	buf_printf(&tables->files, "{%zu,%zu,%zu},\n", offset_of(tables, path), tables->value_count,
		   queue.len);
	tables->value_count += queue.len;
}

static int print_file(struct tables *tables, const char *path, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(MAX_BYTES);
	const struct yaml_value *root = NULL;
	if (file_read(&text, path, err) < 0 ||
	    yaml_tree_parse(&root, &tables->arena, path, buf_text(&text), text.len, err) < 0)
		return -1;
	print_values(tables, path, root);
	return 0;
}

int main(int argc, char **argv)
{
	static struct tables tables = {.texts.limit = MAX_BYTES, .files.limit = MAX_BYTES};
	auto_error struct error err = {0};
	buf_add_char(&tables.texts, '\0');
	printf("static const struct baked_value baked_values[] = {\n");
	for (int i = 1; i < argc; i++) {
		if (print_file(&tables, argv[i], &err) < 0) {
			fprintf(stderr, "%s\n", err.message);
			return 1;
		}
	}
	printf("};\nstatic const struct baked_file baked_files[] = {\n%s};\n",
	       buf_text(&tables.files));
	printf("static const char baked_texts[] = \"");
	for (size_t i = 0; i < tables.texts.len; i++)
		printf(tables.texts.data[i] ? "\\%03o" : "\\%03o\"\n\"",
		       (unsigned char)tables.texts.data[i]);
	printf("\";\n");
	return fflush(stdout) != 0 || tables.texts.overflowed;
}
