#include "agents/ecosystem/ecosystem.h"

static void read_include(struct import_reader *reader, const struct token *hash, unsigned flags)
{
	const struct token *last = hash + 2;
	struct import import = {.module = reader_string(reader, last), .flags = flags};
	if (token_is(last, "<")) {
		while (!token_is(last, ">") && !last[1].starts_line)
			last++;
		import.module = last > hash + 3 ? arena_copy(&reader->index->arena, hash[3].text,
							     (size_t)(last->text - hash[3].text))
						: NULL;
		import.flags |= IMPORT_SYSTEM;
	}
	size_t from = reader->found.len;
	reader_add(reader, import, hash);
	reader_end_statement(reader, from, hash, last);
}

static void read_imports(struct import_reader *reader)
{
	const struct token *first = reader->tokens->first;
	bool guarded = token_is(first + 1, "ifndef") && token_is(first + 4, "define");
	int conditions = guarded ? -1 : 0;
	tokens_each (token, reader->tokens) {
		if (!token->starts_line || !token_is(token, "#"))
			continue;
		conditions +=
			token_is_any(token + 1, "if ifdef ifndef") - token_is(token + 1, "endif");
		if (token_is(token + 1, "include"))
			read_include(reader, token, conditions > 0 ? IMPORT_OPTIONAL : 0);
	}
}

static bool is_public_root(const struct resolver *resolver, const char *root)
{
	const char *header = resolver->import->module;
	if (path_folder_among(header, "sys linux net netinet arpa bits asm mach"))
		return false;
	return strchr(header, '/') || text_equal(root, "include");
}

static bool is_near(const struct resolver *resolver, const char *root)
{
	return path_is_under(resolver->path, root);
}

/* The compiler's search path is unknown, so a header is found by the end of its path. */
static struct destination resolve(const struct resolver *resolver)
{
	const char *header = resolver->import->module;
	if (resolver->import->flags & IMPORT_SYSTEM)
		return destination_internal(resolver_nearest(resolver, header, is_public_root));
	const char *beside = path_join(resolver->index, resolver->folder, header);
	struct source *found = view_find(resolver->view, beside);
	bool often_made = words_contain("config.h version.h", header);
	if (!found)
		found = resolver_nearest(resolver, header, often_made ? is_near : NULL);
	if (found || often_made || view_named(resolver->view, path_name(header)) || !beside)
		return destination_internal(found);
	/* Quotes are also used for other projects' headers, so only a known folder counts. */
	const char *folder = path_up(resolver->index, header);
	bool known = *header == '.' || !folder || !*folder ||
		     view_folders_named(resolver->view, path_name(folder));
	return destination_missing(known ? beside : NULL);
}

extern const struct layout c_layout;

const struct ecosystem ecosystem_c = {
	.family = FAMILY_C,
	.layout = &c_layout,
	.read_imports = read_imports,
	.resolve = resolve,
};
