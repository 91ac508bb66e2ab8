/* Operators, and the building of strings. */
#include <inttypes.h>

#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"

#define MAX_TEXT_BYTES 1200
#define MAX_PIECE_BYTES (64 * KIB)
#define MAX_FORMAT_PARTS 64
/* Words for what a program chooses itself. */
#define OWN_NAMES \
	"table column index schema database db field type key prefix constraint sequence id"
#define MAX_SHIFT 16
#define MAX_FOLDED (INT64_C(1) << 31)

const struct value *value_not(struct engine *e, const struct value *value)
{
	struct value *result = value->truth
				       ? value_of_number(e->arena, VALUE_BOOL, value->truth < 0)
				       : value_of_kind(e->arena, VALUE_BOOL);
	result->when_true = value->when_false;
	result->when_false = value->when_true;
	return result;
}

/* Long text loses its middle, since its start says what it is and its end where data is put. True
 * if it did. */
static bool shorten(struct buf *text)
{
	if (text->len <= MAX_TEXT_BYTES)
		return false;
	size_t kept = MAX_TEXT_BYTES / 3, quotes = 0;
	for (size_t i = kept; i < text->len - kept; i++)
		quotes += text->data[i] == '\'';
	text->data[kept] = quotes % 2 ? '\'' : TEXT_HOLE;
	memmove(text->data + kept + 1, text->data + text->len - kept, kept);
	buf_truncate(text, 2 * kept + 1);
	return true;
}

/* The part's own text may close the shell's quotes before its data starts. */
static bool stays_quoted(const struct engine *e, const char *before, const struct value *part)
{
	const char *hole = part->text ? strchr(part->text, TEXT_HOLE) : NULL;
	auto_free char *text =
		hole ? xformat("%s%.*s", before, (int)(hole - part->text), part->text) : NULL;
	return !text || placing_after(e->rules, text).in_shell_quotes;
}

/* As in `"key": name,`. */
static bool is_listed(const char *code, const char *name)
{
	for (const char *at = code; (at = strstr(at, name)); at++) {
		const char *before = at;
		while (before > code && before[-1] == ' ')
			before--;
		if (before > code && before[-1] == ':' && at[strlen(name)] == ',')
			return true;
	}
	return false;
}

/* Whether the file calls the function that is running, and so shows what its parameters are. */
static bool has_caller_in_file(struct engine *e)
{
	const char *name = e->frame->scope->form ? e->frame->scope->form->name : NULL;
	const char *call = name ? arena_format(e->arena, "%s(", name) : NULL,
		   *first = call ? strstr(e->file->code, call) : NULL;
	e->fuel -= e->file->file->size / 256;
	/* A table of callbacks has other callers. */
	bool is_called = first && strstr(first + 1, call) && !is_listed(e->file->code, name);
	return !name || is_called || name_has_word(name, OWN_NAMES);
}

/* A caller's text that is put between single quotes as it is. */
static const struct taints *newly_quoted(struct engine *e, const struct taints *placed)
{
	const struct taints *quoted = NULL;
	taints_each (taint, placed)
		if (taint->origin == FROM_PARAMETER && taint->place & PLACE_SINGLE_QUOTES &&
		    !(taint->flags & TAINT_BUILT) && !record_of(taint->id) &&
		    !name_has_word(taint->id->name, OWN_NAMES))
			quoted = taints_union(e->arena, quoted, taints_of(e->arena, *taint));
	return quoted;
}

const struct value *value_concat(struct engine *e, const struct value *const *parts, size_t count,
				 const struct form *at)
{
	auto_buf struct buf text = BUF_INIT(MAX_PIECE_BYTES);
	struct value *result = value_of_kind(e->arena, VALUE_TEXT);
	const struct taints *taints = NULL, *quoted = NULL;
	uint8_t flags = VALUE_EXACT | VALUE_CONSTANT;
	size_t pieces = 0;
	for (size_t i = 0; i < count; i++) {
		const struct value *part = parts[i];
		const struct taints *own = value_all_taints(e->arena, part);
		if (own && text.len) {
			struct placing placing = placing_after(e->rules, text.data);
			placing.in_shell_quotes =
				placing.in_shell_quotes && stays_quoted(e, text.data, part);
			own = taints_edit(e->arena, own, place_taint, &placing);
			own = settles_host(text.data)
				      ? taints_mark(e->arena, own, e->rules->url_flaws, 0, 0)
				      : own;
			if (e->frame->entry && placing.place & PLACE_SINGLE_QUOTES)
				quoted = taints_union(e->arena, quoted, newly_quoted(e, own));
		}
		taints = taints_union(e->arena, taints, own);
		result->unread = result->unread ? result->unread : part->unread;
		result->flags |= part->flags & VALUE_RESULT;
		flags &= part->kind == VALUE_TEXT || part->kind == VALUE_NUMBER ? part->flags : 0;
		/* Input with an empty default has that as its text, but is not empty. */
		bool is_empty = part->text && !*part->text;
		pieces += !is_empty || part->taints;
		if (value_text(part) && !(is_empty && part->taints))
			buf_add_text(&text, value_text(part));
		else if (part->kind == VALUE_NUMBER && part->flags & VALUE_EXACT)
			buf_printf(&text, "%" PRId64, part->number);
		else if (part->path && part->path->name == NAME("pathname"))
			buf_add_text(&text, (char[]){'/', TEXT_HOLE, '\0'});
		else
			buf_add_char(&text, TEXT_HOLE);
		e->fuel -= (int64_t)(text.len / 256);
		flags = shorten(&text) ? 0 : flags;
	}

	result->text = arena_copy(e->arena, buf_text(&text), text.len);
	result->flags |= text.overflowed ? 0 : flags;
	if (!taints)
		return result;
	if (quoted && !has_caller_in_file(e))
		library_assign(
			e, path_child(NULL, NAME("<quoted>")),
			&(struct operand){.value = value_with_taints(e->arena, result, quoted)},
			at);
	taints = taints_mark(e->arena, taints, 0, TAINT_TEXT | (pieces > 1 ? TAINT_BUILT : 0),
			     TAINT_WHOLE | (pieces > 1 ? TAINT_NORMAL | TAINT_ASSUMED : 0));
	const struct value *tainted = value_with_taints(e->arena, result, taints);
	return pieces > 1 ? with_step(e, tainted, STEP_BUILD, at, NULL) : tainted;
}

/* The length of the placeholder at `text`, or 0. Sets *name to what it calls its operand. */
static size_t placeholder(const char *text, const char **name, bool *numeric)
{
	size_t len = 0;
	*name = NULL;
	*numeric = false;
	if (text[0] == '{' && text[1] != '{') {
		len = strcspn(text + 1, "{}\" '");
		*name = name_of_bytes(text + 1, strcspn(text + 1, "}:!.[\" '"));
		return text[len + 1] == '}' ? len + 2 : 0;
	}
	if (text[0] != '%')
		return 0;
	if (text[1] == '(' && text[len = strcspn(text, ")")])
		*name = name_of_bytes(text + 2, len - 2);
	else
		len = 0;
	len += 1 + strspn(text + len + 1, "-+#0123456789.$*lhz[]");
	/* Go counts the operands of `%[2]s` from 1. */
	if (text[1] == '[' && text[2] >= '1' && text[2] <= '9')
		*name = name_of((char[]){(char)(text[2] - 1), '\0'});
	*numeric = text[len] && strchr("dioufegxXT", text[len]);
	return text[len] && strchr("srvqxXpcdioufegSwT", text[len]) ? len + 1 : 0;
}

static const struct value *format_operand(struct engine *e, const struct call *call, size_t first,
					  const char *name, size_t *next)
{
	if (name && *name >= '0' && *name <= '9')
		*next = first + strtoul(name, NULL, 10) % MAX_OPERANDS;
	else if (name && *name) {
		for (size_t i = first; i < call->count; i++)
			if (call->operands[i].keyword == name)
				return call->operands[i].value;
		return first < call->count ? read_member(e, call->operands[call->count - 1].value,
							 name, call->at, true)
					   : &value_unknown;
	}
	return *next < call->count ? call->operands[(*next)++].value : &value_unknown;
}

/* The part that `{0[key]}` or `{0.key}` picks. */
static const struct value *format_part(struct engine *e, const struct value *operand,
				       const char *placeholder, const struct form *at)
{
	const char *key = placeholder + strcspn(placeholder, "[.:!}");
	if (*placeholder != '{' || (*key != '[' && *key != '.') || operand->kind != VALUE_OBJECT)
		return operand;
	return read_member(e, operand, name_of_bytes(key + 1, strcspn(key + 1, "[].:!}")), at,
			   true);
}

const struct value *value_format(struct engine *e, const struct value *template,
				 const struct call *call, size_t first)
{
	const struct value *parts[MAX_FORMAT_PARTS + MAX_OPERANDS + 2];
	size_t count = 0, next = first;
	bool readable = template->text && template->flags & VALUE_CONSTANT;
	const char *start = readable ? template->text : "";
	for (const char *at = start; *at && count < MAX_FORMAT_PARTS - 1; at++) {
		const char *name = NULL;
		bool numeric = false;
		size_t len = placeholder(at, &name, &numeric);
		if (!len) {
			at += at[0] == at[1] && strchr("%{", *at);
			continue;
		}
		parts[count++] =
			value_of_text(e->arena, arena_copy(e->arena, start, (size_t)(at - start)));
		/* A star takes the width from an operand of its own. */
		next += *at == '%' && memchr(at, '*', len);
		const struct value *operand =
			format_part(e, format_operand(e, call, first, name, &next), at, call->at);
		parts[count++] =
			!numeric ? operand
				 : value_with_taints(e->arena, &value_unknown,
						     taints_mark(e->arena, operand->taints,
								 e->rules->data_flaws, 0, 0));
		start = at + len;
		at = start - 1;
	}
	bool filled = count;
	parts[count++] = readable ? value_of_text(e->arena, start) : template;
	for (size_t i = next; (!filled || *start) && i < call->count; i++)
		if (!filled || count > MAX_FORMAT_PARTS - 1)
			parts[count++] = call->operands[i].value;
	return value_loosen(e->arena, value_concat(e, parts, count, call->at));
}

static const struct value *format_operator(struct engine *e, const struct value *template,
					   const struct value *operands, const struct form *at)
{
	struct call call = {.at = at};
	/* MarkupSafe's text escapes what is put into it. */
	if (template->path && template->path->name == NAME("Markup"))
		operands = value_with_taints(e->arena, &value_unknown,
					     taints_mark(e->arena,
							 value_all_taints(e->arena, operands),
							 flaws_needing(e->rules, "<"), 0, 0));
	for (size_t i = 0; operands->kind == VALUE_LIST && i < operands->count; i++)
		call_add(&call, operands->members[i].value, NULL, NULL);
	if (!call.count)
		call_add(&call, operands, NULL, NULL);
	return value_format(e, template, &call, 0);
}

static const struct value *arithmetic(struct engine *e, char sign, const struct value *left,
				      const struct value *right)
{
	int64_t a = left->number, b = right->number;
	bool exact = left->flags & right->flags & VALUE_EXACT && left->kind == VALUE_NUMBER &&
		     right->kind == VALUE_NUMBER && a > -MAX_FOLDED && a < MAX_FOLDED &&
		     b > -MAX_FOLDED && b < MAX_FOLDED;
	if (exact && strchr("&^", sign))
		return value_of_number(e->arena, VALUE_NUMBER, sign == '&' ? a & b : a ^ b);
	if (exact && strchr("+-*|", sign))
		return value_of_number(e->arena, VALUE_NUMBER,
				       sign == '+'   ? a + b
				       : sign == '-' ? a - b
				       : sign == '*' ? a * b
						     : a | b);
	/* Languages differ on remainders and signs. */
	bool truncates = e->does->division_truncates;
	if (exact && a >= 0 && b > 0 && (sign == '%' || (sign == '/' && (truncates || a % b == 0))))
		return value_of_number(e->arena, VALUE_NUMBER, sign == '%' ? a % b : a / b);
	const struct taints *taints = taints_union(e->arena, left->taints, right->taints);
	return value_with_taints(e->arena, &(struct value){.kind = VALUE_NUMBER},
				 taints_mark(e->arena, taints, e->rules->data_flaws, 0, 0));
}

static const struct value *add(struct engine *e, const struct value *left,
			       const struct value *right, const struct form *at)
{
	if (left->kind == VALUE_LIST) {
		for (size_t i = 0; right->kind == VALUE_LIST && i < right->count; i++)
			left = value_append(e->arena, left, right->members[i].value);
		bool exact = right->kind == VALUE_LIST && right->flags & VALUE_EXACT;
		return exact ? left
			     : value_loosen(e->arena, value_append(e->arena, left,
								   value_element(e->arena, right)));
	}
	bool numbers = left->kind == VALUE_NUMBER && right->kind == VALUE_NUMBER;
	if (numbers || e->does->plus_only_adds)
		return arithmetic(e, '+', left, right);
	/* Pointer arithmetic. */
	if (e->does->text_is_pointer && right->kind == VALUE_NUMBER)
		return value_loosen(e->arena, left);
	return value_concat(e, (const struct value *[]){left, right}, 2, at);
}

static bool is_repeatable(const struct value *value)
{
	return value->flags & VALUE_TAINTED && value->kind != VALUE_NUMBER &&
	       (value->kind == VALUE_LIST ||
		(value->taints && value->taints->items[0].flags & TAINT_TEXT));
}

/* Of two maps or two sets. */
static const struct value *unite(struct engine *e, const struct value *left,
				 const struct value *right, const struct form *at)
{
	if (left->kind == VALUE_LIST)
		return add(e, left, right, at);
	for (size_t i = 0; right->kind == VALUE_OBJECT && i < right->count; i++)
		left = value_with_member(e->arena, left, right->members[i].key,
					 right->members[i].value);
	return value_absorb(e->arena, left,
			    right->kind == VALUE_OBJECT
				    ? value_with_taints(e->arena, &value_unknown, right->taints)
				    : right);
}

/* Ruby's append, and C++'s output to a stream. */
static const struct value *shift(struct engine *e, const struct form *form,
				 const struct value *left, const struct value *right)
{
	const struct value *result =
		left->kind == VALUE_LIST
			? value_append(e->arena, left, right)
			: value_concat(e, (const struct value *[]){left, right}, 2, form);
	const struct form *target = form;
	while (target->kind == FORM_BINARY && target->name == form->name)
		target = target->kids[0];
	store_back(e, target, result);
	return result;
}

static const struct value *read_stream(struct engine *e, const struct form *form,
				       const struct value *stream)
{
	store_back(e, form->kids[1], value_absorb(e->arena, eval(e, form->kids[1]), stream));
	return stream;
}

const struct value *value_as_segment(struct engine *e, const struct value *value)
{
	if (!value->taints || value->taints->items[0].place & PLACE_TAIL)
		return value;
	return value_with_taints(e->arena, value,
				 taints_mark(e->arena, value->taints, 0, TAINT_RESTARTS, 0));
}

static const struct value *divide(struct engine *e, const struct form *form,
				  const struct value *left, const struct value *right)
{
	struct value *path = value_copy(
		e->arena, value_concat(e,
				       (const struct value *[]){left, value_of_text(e->arena, "/"),
								value_as_segment(e, right)},
				       3, form));
	path->path = path_parse("pathlib.Path");
	return path;
}

static void to_parent(struct taint *taint, void *unused)
{
	taint->id = taint->id->parent ? taint->id->parent : taint->id;
}

static const struct value *test_prefix_of_parent(struct engine *e, const struct value *part,
						 const struct value *prefix)
{
	return test_values(e, TEST_WITHIN, value_edit_taints(e->arena, part, to_parent, NULL),
			   prefix);
}

static const struct value *match_operator(struct engine *e, const struct value *text,
					  const struct value *pattern, const struct form *at)
{
	struct call call = {.at = at, .path = path_child(NULL, at->name)};
	call_add(&call, text, NULL, NULL);
	call_add(&call, pattern, NULL, NULL);
	for (const struct rule *const *rule = rules_matching(e->rules, call.path); *rule; rule++)
		if ((*rule)->kind == RULE_SINK)
			check_sink(e, *rule, &call);
	return test_values(e, TEST_PATTERN, text, pattern);
}

static void assign_captures(struct engine *e, const struct value *pattern, const struct value *text)
{
	for (const char *at = pattern->text; (at = strstr(at, "(?<")); at++) {
		size_t len = strcspn(at + strlen("(?<"), ">=!");
		if (len)
			scope_set(e, e->frame->scope, name_of_bytes(at + strlen("(?<"), len),
				  value_captured(e, text, pattern) ?: &value_unknown);
	}
}

/* `a |> f(...)` is `f(a)`, and so is `a |> f` of any other function. */
static const struct value *eval_pipe(struct engine *e, const struct form *form)
{
	const struct form *right = form_right(form);
	bool is_placeholder = right->kind == FORM_CALL && right->count == 2 &&
			      right->kids[1]->kind == FORM_UNKNOWN && !right->kids[1]->count;
	struct form *call = arena_alloc(e->arena, sizeof(*call));
	*call = *form;
	call->kind = FORM_CALL;
	call->name = NULL;
	call->kids = arena_alloc(e->arena, 2 * sizeof(void *));
	call->kids[0] = is_placeholder ? right->kids[0] : form->kids[1];
	call->kids[1] = form->kids[0];
	return eval(e, call);
}

const struct value *eval_binary(struct engine *e, const struct form *form)
{
	if (form->name == NAME("|>"))
		return eval_pipe(e, form);
	const struct value *left = eval(e, form->kids[0]), *right = eval(e, form->kids[1]);
	const char *sign = form->name;
	bool numeric = left->kind == VALUE_NUMBER || right->kind == VALUE_NUMBER;
	if (sign == NAME("+"))
		return add(e, left, right, form);
	if (sign == NAME("==")) {
		check_comparison(e, left, right, form_left(form));
		check_comparison(e, right, left, form_right(form));
		return test_values(e, TEST_EQUALS, left, right);
	}
	/* Python's `folder in path.parents`. */
	if (sign == NAME("in") && right->path && right->path->name == NAME("parents"))
		return test_prefix_of_parent(e, right, left);
	if (sign == NAME("in"))
		return test_values(e, TEST_CONTAINS, right, left);
	if (sign == NAME("=~") && form_left(form)->kind == FORM_REGEX &&
	    e->does->captures_make_variables)
		assign_captures(e, left, right);
	if (sign == NAME("=~"))
		return left->kind == VALUE_REGEX ? match_operator(e, right, left, form)
						 : match_operator(e, left, right, form);
	if (left->path && left->path->name == NAME("set") && words_contain("- <=", sign)) {
		const struct value *within = test_values(e, TEST_CONTAINS, right, left);
		return sign == NAME("-") ? value_absorb(e->arena, value_not(e, within), left)
					 : within;
	}
	if (words_contain("< <= > >=", sign))
		return test_order(e, sign, left, right);
	if (sign == NAME("<-")) {
		store_back(e, form->kids[0], value_absorb(e->arena, left, right));
		return &value_unknown;
	}
	if (sign == NAME("//") && left->number >= 0 && right->number > 0) {
		const struct value *rest = arithmetic(e, '%', left, right);
		return arithmetic(e, '/', arithmetic(e, '-', left, rest), right);
	}
	if (sign == NAME("<<") && left->kind == VALUE_NUMBER && right->kind == VALUE_NUMBER &&
	    right->flags & VALUE_EXACT && right->number >= 0 && right->number < MAX_SHIFT)
		return arithmetic(
			e, '*', left,
			value_of_number(e->arena, VALUE_NUMBER, INT64_C(1) << right->number));
	if (sign == NAME("instanceof"))
		return value_of_kind(e->arena, VALUE_BOOL);
	if (sign == NAME("%") && left->kind != VALUE_NUMBER && (left->text || !numeric) &&
	    e->does->percent_formats)
		return format_operator(e, left, right, form);
	if (sign == NAME("/") && !numeric && file_does(e)->slash_joins_paths)
		return divide(e, form, left, right);
	if (sign == NAME("<<") && !numeric && e->does->shift_appends)
		return shift(e, form, left, right);
	if (sign == NAME(">>") && !numeric && e->does->shift_appends && e->does->text_is_pointer)
		return read_stream(e, form, left);
	if (sign == NAME("*") && numeric && e->does->star_repeats &&
	    (is_repeatable(left) || is_repeatable(right)))
		return value_loosen(e->arena, is_repeatable(left) ? left : right);
	if (sign == NAME("|") &&
	    (left->kind == VALUE_LIST || (left->kind == VALUE_OBJECT && !left->class)) &&
	    (left->flags | right->flags) & VALUE_TAINTED)
		return unite(e, left, right, form);
	/* Flags stay apart, so that a rule can ask for one of them. */
	if (sign == NAME("|") && !numeric && !((left->flags | right->flags) & VALUE_TAINTED))
		return value_append(
			e->arena, value_append(e->arena, &(struct value){.kind = VALUE_LIST}, left),
			right);
	return arithmetic(e, sign[0] && !sign[1] ? sign[0] : '?', left, right);
}
