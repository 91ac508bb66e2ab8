#include "agents/correctness/stated_types.h"

#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/scope_tables.h"

#define MAX_COMMENT_BYTES 2000
#define MAX_TYPE_BYTES 200
#define NOTHING "None null undefined"
#define LISTS                                                                                \
	"List list Sequence MutableSequence Iterable Iterator Collection Set set FrozenSet " \
	"frozenset Deque deque Array ReadonlyArray array iterable"
#define MAPS "Dict dict Mapping MutableMapping DefaultDict defaultdict OrderedDict Map Record array"

/* The first of `ends` outside any brackets, or else the end of the line or of the brackets. */
static const char *find_outside(const char *at, const char *ends)
{
	for (unsigned depth = 0; *at && *at != '\n'; at++) {
		if (!depth && (strchr(ends, *at) || strchr("]>})", *at)))
			break;
		depth += strchr("[<{(", *at) != NULL;
		depth -= strchr("]>})", *at) != NULL;
	}
	return at;
}

/* Without quotes, and without what only says that it may be null. */
static const char *plain_type(struct inspection *in, const char *start, const char *end)
{
	while (start < end && strchr(" '\"?!", *start))
		start++;
	while (end > start && strchr(" '\"?=\r", end[-1]))
		end--;
	if (start == end || end - start > MAX_TYPE_BYTES)
		return NULL;
	const char *type = arena_copy(in->arena, start, (size_t)(end - start)),
		   *bar = find_outside(type, "|");
	end = type + strlen(type);
	if (*bar == '|' && words_contain_n(NOTHING, type, strcspn(type, " |")))
		return plain_type(in, bar + 1, end);
	if (*bar == '|')
		return words_contain(NOTHING, bar + 1 + strspn(bar + 1, " "))
			       ? plain_type(in, type, bar)
			       : NULL;
	return text_starts_with(type, "Optional[")
		       ? plain_type(in, type + strlen("Optional["), end - 1)
		       : type;
}

static const char *annotated_type(struct inspection *in, const struct form *declaration)
{
	const char *text = form_annotation(declaration)->name;
	return exists(form_annotation(declaration)) && text
		       ? plain_type(in, text, text + strlen(text))
		       : NULL;
}

/* The block comment that ends on the line before a form, or else "". */
static const char *comment_on(struct inspection *in, const struct form *form)
{
	const char *code = in->source->code, *line = memrchr(code, '\n', form->start), *end = line;
	while (end && end > code && isspace((unsigned char)end[-1]))
		end--;
	if (!end || end - code < 2 || !text_starts_with(end - 2, "*/") ||
	    memchr(line, ';', (size_t)(code + form->start - line)))
		return "";
	for (const char *at = end - 2; at > code && end - at < MAX_COMMENT_BYTES;)
		if (text_starts_with(--at, "/*"))
			return arena_copy(in->arena, at, (size_t)(end - at));
	return "";
}

/* `@tag {Type} name` or `@tag Type name`. With no name, the first such tag. */
static const char *tagged_type(struct inspection *in, const char *comment, const char *tag,
			       const char *name)
{
	for (const char *at = comment; (at = strstr(at, tag));) {
		at += strcspn(at, " \t\n");
		at += strspn(at, " \t");
		bool has_braces = *at == '{';
		const char *end = find_outside(at + has_braces, has_braces ? "" : " \t"),
			   *word = end + strspn(end, "} \t[");
		if (!name || (text_starts_with(word, name) && !is_word_byte(word[strlen(name)]) &&
			      word[strlen(name)] != '.'))
			return plain_type(in, at + has_braces, end);
	}
	return NULL;
}

/* `:field: Type`, in the text that a function starts with. */
static const char *documented_type(struct inspection *in, const struct form *function,
				   const char *field)
{
	const struct form *text = first_statement(form_body(function));
	const char *at = text->kind == FORM_TEXT ? strstr(text->name, field) : NULL;
	return at ? plain_type(in, at + strlen(field), strchrnul(at, '\n')) : NULL;
}

const char *stated_type_of(struct inspection *in, const struct form *declaration)
{
	const char *name = form_last_name(form_target(declaration)), *type = NULL;
	if (!name || declaration->flags & FORM_REST)
		return NULL;
	if (declaration->kind == FORM_PARAMETER) {
		const struct form *function = parent_of(in, parent_of(in, declaration));
		type = tagged_type(in, comment_on(in, function), "@param", name)
			       ?: documented_type(in, function,
						  arena_format(in->arena, ":type %s:", name));
	} else {
		const char *comment = comment_on(in, declaration),
			   *rest = in->source->code + declaration->end;
		rest += strspn(rest, " ");
		if (is_vouched_for(in, declaration))
			return NULL;
		type = text_starts_with(rest, "# type: ")
			       ? plain_type(in, rest + strlen("# type: "), strchrnul(rest, '\n'))
			       : tagged_type(in, comment, "@var", strchr(comment, '$') ? name : NULL)
					 ?: tagged_type(in, comment, "@type ", NULL);
	}
	/* A comment often says what a bare `array` holds. */
	const char *declared = annotated_type(in, declaration);
	return declared && !(type && words_contain(LISTS, declared)) ? declared : type;
}

const char *stated_result_of(struct inspection *in, const struct form *function)
{
	const char *declared = annotated_type(in, first_statement(form_results(function))),
		   *type = tagged_type(in, comment_on(in, function), "@return", NULL)
				   ?: documented_type(in, function, ":rtype:");
	type = declared && !(type && words_contain(LISTS, declared)) ? declared : type;
	return type && text_starts_with(type, "Promise<")
		       ? plain_type(in, type + strlen("Promise<"), type + strlen(type) - 1)
		       : type;
}

const char *stated_item_of(struct inspection *in, const char *type, bool *is_map)
{
	*is_map = false;
	if (!type)
		return NULL;
	const char *end = type + strlen(type), *open = type + strcspn(type, "[<"), *name = open;
	if (text_ends_with(type, "[]"))
		return plain_type(in, type, end - strlen("[]"));
	while (name > type && is_word_byte(name[-1]))
		name--;
	const char *comma = *open ? find_outside(open + 1, ",") : open;
	*is_map = *comma == ',';
	return *open && words_contain_n(*is_map ? MAPS : LISTS, name, (size_t)(open - name))
		       ? plain_type(in, (*is_map ? comma : open) + 1, end - 1)
		       : NULL;
}

struct symbol stated_class(struct inspection *in, const struct form *at, const char *type)
{
	if (!type || !isupper((unsigned char)*type) || strpbrk(type, "[<(.\\ ,"))
		return UNKNOWN_SYMBOL;
	const char *name = name_of(type);
	const struct variable *variable =
		scopes_lookup(in->scopes, scopes_around(in->scopes, at), name, at->start);
	if (variable) {
		struct symbol found = module_as_value(symbol_of_variable(in->source, variable));
		return found.kind == SYMBOL_CLASS ? found : UNKNOWN_SYMBOL;
	}
	const struct definer *definer =
		in->scopes->rules->finds_classes
			? view_definers(in->source->view, in->scopes->language->family, name)
			: NULL;
	const struct scopes *home =
		definer && !definer->next ? source_scopes(definer->source) : NULL;
	if (!home || home->namespace != in->scopes->namespace)
		return UNKNOWN_SYMBOL;
	return class_named(in, definer->source, name);
}
