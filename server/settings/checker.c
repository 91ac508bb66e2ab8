#include "server/settings/checker.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define SECRET_PREFIX "vault:"
#define NAME_MAX_BYTES 80
#define MAX_PROBLEMS 20
#define LIST_MAX_BYTES (2 * KIB)

/* One value being checked. */
struct site {
	const struct checker *checker;
	const json_t *schema;
	const struct yaml_value *value;
	const char *name; /* such as "forges[0].token"; "" at the top */
};

static int convert(json_t **out, const struct site *site, struct error *err);

PRINTF_LIKE(3, 4)
static int refuse(const struct site *site, struct error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *problem = xvformat(format, args);
	va_end(args);
	const struct yaml_value *value = site->value;
	uint32_t line = value->key && !value->text ? value->key_line : value->line;
	error_record(err, ERR_INPUT, "%s:%u: %s %s", site->checker->file, line,
		     *site->name ? site->name : "the file", problem);
	return -1;
}

/* After a part's error: whether to go on without that part. */
static bool is_tolerated(const struct checker *checker, struct error *err)
{
	if (!checker->problems)
		return false;
	if (checker->problems->len < MAX_PROBLEMS)
		strings_add(checker->problems, err->message);
	error_clear(err);
	return true;
}

static bool has_type(const json_t *schema, const char *type)
{
	return text_equal(json_text(schema, "type"), type) ||
	       json_contains_text(json_at(schema, "type"), type);
}

static const char *nearest(const char *word, const json_t *choices)
{
	const char *best = NULL;
	size_t least = SIZE_MAX;
	auto_free char *start = xmemdup(word, strnlen(word, NAME_MAX_BYTES));
	for (size_t i = 0; i < json_array_size(choices); i++) {
		const char *choice = json_string_value(json_array_get(choices, i));
		if (!choice)
			continue;
		bool related = strcasestr(choice, start) || strcasestr(start, choice);
		size_t distance = text_distance(start, choice);
		distance = related ? MIN_OF(distance, 2) : distance;
		if (distance < least) {
			least = distance;
			best = choice;
		}
	}
	return best;
}

static char *list_choices(const json_t *choices)
{
	struct buf list = BUF_INIT(LIST_MAX_BYTES);
	for (size_t i = 0; i < json_array_size(choices); i++) {
		const char *choice = json_string_value(json_array_get(choices, i));
		buf_printf(&list, "%s%s", i ? ", " : "", choice ? choice : "");
	}
	return buf_detach(&list);
}

static bool is_one_of(const char *text, const char *a, const char *b, const char *c)
{
	return text && (!strcasecmp(text, a) || !strcasecmp(text, b) || !strcasecmp(text, c));
}

static int convert_boolean(json_t **out, const struct site *site, struct error *err)
{
	bool yes = is_one_of(site->value->text, "true", "yes", "on");
	if (!yes && !is_one_of(site->value->text, "false", "no", "off"))
		return refuse(site, err, "must be true or false");
	*out = json_boolean(yes);
	return 0;
}

static int check_range(const struct site *site, int64_t amount, const char *least_key,
		       const char *most_key, const char *unit, struct error *err)
{
	long long least = json_int(site->schema, least_key),
		  most = json_int(site->schema, most_key);
	if (json_at(site->schema, least_key) && amount < least)
		return refuse(site, err, "must be at least %lld%s", least, unit);
	if (json_at(site->schema, most_key) && amount > most)
		return refuse(site, err, "must be at most %lld%s", most, unit);
	return 0;
}

static int convert_integer(json_t **out, const struct site *site, struct error *err)
{
	int64_t number;
	if (!text_to_int(site->value->text, &number))
		return refuse(site, err, "must be a whole number");
	if (check_range(site, number, "minimum", "maximum", "", err) < 0)
		return -1;
	*out = json_integer(number);
	return 0;
}

static int convert_number(json_t **out, const struct site *site, struct error *err)
{
	const json_t *least = json_at(site->schema, "minimum");
	auto_json json_t *number =
		site->value->text ? json_loads(site->value->text, JSON_DECODE_ANY, NULL) : NULL;
	if (!json_is_number(number))
		return refuse(site, err, "must be a number, such as 2.5");
	if (least && json_number_value(number) < json_number_value(least))
		return refuse(site, err, "must be at least %g", json_number_value(least));
	*out = STEAL(number);
	return 0;
}

static int convert_choice(json_t **out, const struct site *site, const json_t *choices,
			  struct error *err)
{
	const char *closest = nearest(site->value->text, choices);
	if (closest && !strcasecmp(closest, site->value->text)) {
		*out = json_string(closest);
		return 0;
	}
	auto_free char *list = list_choices(choices);
	return refuse(site, err, "cannot be '%.*s'; did you mean '%s'? The choices are %s",
		      NAME_MAX_BYTES, site->value->text, closest ? closest : "", list);
}

static bool matches_pattern(const char *pattern, const char *text)
{
	regex_t compiled;
	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
		return false;
	bool matched = regexec(&compiled, text, 0, NULL, 0) == 0;
	regfree(&compiled);
	return matched;
}

/* Why a pattern of files or names would match nothing that was meant, or NULL. */
static const char *wildcard_problem(const char *format, const char *pattern)
{
	bool may_negate = text_equal(format, "signed-pattern");
	if (!may_negate && !text_equal(format, "pattern"))
		return NULL;
	if (*pattern == '!' && !may_negate)
		return "cannot start with ! here";
	for (const char *at = pattern; *at; at++) {
		if (*at == '\\' && isalnum((unsigned char)at[1]))
			return "has a backslash; separate folders with /";
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '{' && at[strcspn(at, ",}")] == ',')
			return "has {a,b}, which patterns lack; list each choice by itself";
		else if (strchr(",;\n", *at) ||
			 (*at == ' ' && at > pattern && strchr("/*", at[-1])))
			return "looks like several patterns; write a list, as in [a/, b/], or put "
			       "\\ before a separator that is part of a name";
	}
	return NULL;
}

static json_t *new_string(const struct checker *checker, const json_t *schema, const char *text)
{
	if (!checker->folder || *text == '/' || !text_equal(json_text(schema, "format"), "path"))
		return json_clean_string(text);
	auto_free char *absolute = xformat("%s/%s", checker->folder, text);
	return json_clean_string(absolute);
}

static int convert_string(json_t **out, const struct site *site, struct error *err)
{
	const char *text = site->value->text, *pattern = json_text(site->schema, "pattern");
	if (!text)
		return refuse(site, err, "must be a single value");
	if (json_at(site->schema, "enum"))
		return convert_choice(out, site, json_at(site->schema, "enum"), err);
	/* The value is not echoed: it may be the secret itself. */
	if (text_equal(json_text(site->schema, "format"), "secret") &&
	    !(text_starts_with(text, SECRET_PREFIX) && text_is_name(text + strlen(SECRET_PREFIX))))
		return refuse(site, err,
			      "must be a reference such as vault:NAME; store the value with "
			      "`bulkhead secret set NAME`");
	if (pattern && !matches_pattern(pattern, text))
		return refuse(site, err, "is not of the right form. %s",
			      json_text_or(site->schema, "description", pattern));
	const char *problem = wildcard_problem(json_text(site->schema, "format"), text);
	if (problem)
		return refuse(site, err, "%s", problem);
	if (check_range(site, (int64_t)strlen(text), "minLength", "maxLength", " characters long",
			err) < 0)
		return -1;
	*out = new_string(site->checker, site->schema, text);
	return 0;
}

static int convert_array(json_t **out, const struct site *site, struct error *err)
{
	bool is_list = site->value->kind == YAML_KIND_LIST;
	const struct yaml_value *items = is_list ? site->value->items : site->value;
	size_t count = is_list ? site->value->count : 1;
	if (check_range(site, (int64_t)count, "minItems", "maxItems", " items long", err) < 0)
		return -1;
	auto_json json_t *array = json_array();
	for (size_t i = 0; i < count; i++) {
		if (items[i].kind == YAML_KIND_NULL)
			continue;
		auto_free char *name =
			is_list ? xformat("%s[%zu]", site->name, i) : xstrdup(site->name);
		struct site inner = {site->checker, json_at(site->schema, "items"), &items[i],
				     name};
		json_t *item = NULL;
		if (convert(&item, &inner, err) == 0)
			json_array_append_new(array, item);
		else if ((i + 1 == count && !json_array_size(array)) ||
			 !is_tolerated(site->checker, err))
			return -1;
	}
	if (count && !json_array_size(array) && json_int(site->schema, "minItems"))
		return refuse(site, err, "has no valid item");
	*out = STEAL(array);
	return 0;
}

static const json_t *property_schema(const json_t *schema, const char *key)
{
	const json_t *known = json_object_get(json_at(schema, "properties"), key);
	return known ? known : json_at(schema, "additionalProperties");
}

static int refuse_key(const struct site *site, const struct yaml_value *entry, struct error *err)
{
	auto_json json_t *keys = json_array();
	const char *key;
	const json_t *unused;
	json_object_foreach (json_at(site->schema, "properties"), key, unused)
		json_array_append_new(keys, json_string(key));
	const char *closest = nearest(entry->key, keys);
	return error_set(err, ERR_INPUT, "%s:%u: unknown key '%.*s'%s%s; did you mean '%s'?",
			 site->checker->file, entry->key_line, NAME_MAX_BYTES, entry->key,
			 *site->name ? " in " : "", site->name, closest ? closest : "");
}

static int convert_entry(json_t *object, const struct site *site, const struct yaml_value *entry,
			 struct error *err)
{
	auto_free char *name =
		xformat("%s%s%.*s", site->name, *site->name ? "." : "", NAME_MAX_BYTES, entry->key);
	struct site inner = {site->checker, property_schema(site->schema, entry->key), entry, name};
	if (json_is_false(inner.schema))
		return refuse_key(site, entry, err);
	json_t *value = NULL;
	if (entry->kind == YAML_KIND_NULL)
		return 0;
	if (convert(&value, &inner, err) < 0)
		return -1;
	json_object_set_new(object, entry->key, value);
	return 0;
}

static int convert_object(json_t **out, const struct site *site, struct error *err)
{
	if (site->value->kind != YAML_KIND_MAP && site->value->kind != YAML_KIND_NULL)
		return refuse(site, err, "must hold keys with values, as in `key: value`");
	auto_json json_t *object = json_object();
	for (size_t i = 0; i < site->value->count; i++)
		if (convert_entry(object, site, &site->value->items[i], err) < 0 &&
		    !is_tolerated(site->checker, err))
			return -1;
	const json_t *required = json_at(site->schema, "required");
	for (size_t i = 0; i < json_array_size(required); i++) {
		const char *key = json_string_value(json_array_get(required, i));
		if (!json_object_get(object, key))
			return refuse(site, err, "needs the key '%s'", key);
	}
	*out = STEAL(object);
	return 0;
}

static bool fits_shape(const json_t *schema, const struct yaml_value *value)
{
	if (value->kind == YAML_KIND_SCALAR)
		return !has_type(schema, "object") && !has_type(schema, "array");
	return has_type(schema, value->kind == YAML_KIND_LIST ? "array" : "object");
}

/* Tries the alternatives of the value's shape, so that the error is about the one that was meant.
 */
static int convert_any_of(json_t **out, const struct site *site, const json_t *choices,
			  struct error *err)
{
	const struct checker strict = {.file = site->checker->file,
				       .folder = site->checker->folder};
	struct site choice = *site;
	choice.checker = &strict;
	const json_t *meant = json_array_get(choices, 0);
	for (size_t i = 0; i < json_array_size(choices); i++) {
		auto_error struct error ignored = {0};
		choice.schema = json_array_get(choices, i);
		if (!fits_shape(choice.schema, site->value))
			continue;
		if (convert(out, &choice, &ignored) == 0)
			return 0;
		meant = choice.schema;
	}
	choice.schema = meant;
	return convert(out, &choice, err);
}

/* For what is passed on to another program, whose keys we do not know. */
static json_t *convert_freely(const struct yaml_value *value)
{
	if (value->kind == YAML_KIND_NULL)
		return json_null();
	if (value->kind == YAML_KIND_SCALAR) {
		json_t *literal =
			value->quoted ? NULL : json_loads(value->text, JSON_DECODE_ANY, NULL);
		return literal ? literal : json_clean_string(value->text);
	}
	json_t *all = value->kind == YAML_KIND_MAP ? json_object() : json_array();
	for (const struct yaml_value *item = value->items; item < value->items + value->count;
	     item++) {
		if (value->kind == YAML_KIND_MAP)
			json_object_set_new(all, item->key, convert_freely(item));
		else
			json_array_append_new(all, convert_freely(item));
	}
	return all;
}

static int convert(json_t **out, const struct site *site, struct error *err)
{
	const json_t *schema = site->schema;
	enum yaml_kind kind = site->value->kind;
	bool untyped = !json_at(schema, "type");
	if (json_is_true(schema)) {
		*out = convert_freely(site->value);
		return 0;
	}
	if (json_at(schema, "anyOf"))
		return convert_any_of(out, site, json_at(schema, "anyOf"), err);
	if (kind == YAML_KIND_SCALAR && has_type(schema, "string"))
		return convert_string(out, site, err);
	if (has_type(schema, "object") || (untyped && kind == YAML_KIND_MAP))
		return convert_object(out, site, err);
	if (has_type(schema, "array") || (untyped && kind == YAML_KIND_LIST))
		return convert_array(out, site, err);
	if (has_type(schema, "boolean"))
		return convert_boolean(out, site, err);
	if (has_type(schema, "integer"))
		return convert_integer(out, site, err);
	if (has_type(schema, "number"))
		return convert_number(out, site, err);
	return convert_string(out, site, err);
}

int checker_convert(json_t **out, const struct checker *checker, const json_t *schema,
		    const struct yaml_value *document, struct error *err)
{
	return convert(out, &(struct site){checker, schema, document, ""}, err);
}

void checker_fill_defaults(const struct checker *checker, const json_t *schema, json_t *value)
{
	const char *key;
	json_t *child;
	for (size_t i = 0; i < json_array_size(value); i++)
		checker_fill_defaults(checker, json_at(schema, "items"), json_array_get(value, i));
	if (!json_is_object(value))
		return;
	json_object_foreach (json_at(schema, "properties"), key, child) {
		const json_t *fallback = json_at(child, "default");
		if (!fallback || json_object_get(value, key))
			continue;
		json_object_set_new(
			value, key,
			json_is_string(fallback)
				? new_string(checker, child, json_string_value(fallback))
				: json_deep_copy(fallback));
	}
	json_object_foreach (value, key, child)
		checker_fill_defaults(checker, property_schema(schema, key), child);
}
