/* Reads and checks a file of rules. */
#include "agents/flow/rules_load.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_WORDS_BYTES (16 * KIB)

/* Each list is in the order of its enum. */

static const char shapes[] =
	"text deep built sql html markup argv filter options regex link format start order";
static const char tests[] = "passes fails returns asserts hardens equals differs contains position "
			    "prefix within suffix "
			    "pattern start-pattern whole-pattern";
static const char operations[] =
	"copy part normalise concat join-path resolve-path relative-path join format replace "
	"replace-pattern decode same keys "
	"list map append put get remove merge insert reorder length character "
	"split entries enumerate zip call bind each transform "
	"filter promise setting "
	"retype all any fold capture last-match constrain schema validate render expose inject "
	"find";
static const char *const events[ON_COUNT] = {
	"call", "value", "assign", "decorator", "parameter_decorator", "first_parameter", "method"};

static const struct {
	const char *name, *keys;
} sections[RULE_KIND_COUNT] = {
	[RULE_SOURCE] = {"sources", "value call origin to text for severity"},
	[RULE_SINK] = {"sinks", "call assign flaw argument shape role severity fix replace with "
				"wrap placeholder other test message cwe once"},
	[RULE_UNSAFE] = {"unsafe", "call assign value decorator flaw severity message fix replace "
				   "with shape other test cwe once nowhere"},
	[RULE_SANITISER] = {"sanitisers",
			    "call value for argument needs_quotes quotes_for_shell without"},
	[RULE_GUARD] = {"guards", "call assign decorator test for argument other any_of without"},
	[RULE_PROPAGATOR] =
		{"propagators",
		 "call value does argument other to normalises type any_of once test for"},
	[RULE_PART] = {"parts", "value for argument"},
	[RULE_HANDLER] = {"handlers", "call decorator parameter_decorator first_parameter method "
				      "parameters except flaw shape text"},
	[RULE_TYPE] = {"types", "value type"},
	[RULE_PLAIN] = {"plain", "value"},
	[RULE_EXIT] = {"exits", "call"},
	[RULE_OPAQUE] = {"opaque", "call"},
	[RULE_READ] = {"reads", "call to"},
	[RULE_WRITE] = {"writes", "call argument"},
};

size_t yaml_item_count(const struct yaml_value *value)
{
	return !value || value->kind == YAML_KIND_NULL ? 0
	       : value->kind == YAML_KIND_LIST         ? value->count
						       : 1;
}

const struct yaml_value *yaml_item(const struct yaml_value *value, size_t index)
{
	return value->kind == YAML_KIND_LIST ? &value->items[index] : value;
}

void check_rule_keys(struct loader *loader, const struct yaml_value *map, const char *keys,
		     const char *more)
{
	if (map->kind != YAML_KIND_MAP)
		fail(loader, map, "expected a map with some of these keys: %s", keys);
	for (size_t i = 0; !loader->failed && i < map->count; i++)
		if (!words_contain(keys, map->items[i].key) &&
		    !words_contain(more, map->items[i].key))
			fail(loader, &map->items[i], "unknown key `%s`; the keys here are: %s %s",
			     map->items[i].key, keys, more);
}

const char *read_scalar(struct loader *loader, const struct yaml_value *value)
{
	if (value && !value->text)
		fail(loader, value, "expected text%s",
		     value->kind == YAML_KIND_MAP ? "; put quotes around braces" : "");
	return !value ? NULL : value->text ? value->text : "";
}

static const struct yaml_value *scalars(struct loader *loader, const struct yaml_value *list)
{
	for (size_t i = 0; i < yaml_item_count(list); i++)
		read_scalar(loader, yaml_item(list, i));
	return list;
}

const char *read_words(struct loader *loader, const struct yaml_value *list)
{
	auto_buf struct buf text = BUF_INIT(MAX_WORDS_BYTES);
	for (size_t i = 0; i < yaml_item_count(list); i++)
		buf_printf(&text, "%s ", read_scalar(loader, yaml_item(list, i)));
	return text.len ? arena_copy(&loader->rules->arena, text.data, text.len - 1) : NULL;
}

int read_choice_of(struct loader *loader, const struct yaml_value *value, const char *choices,
		   int fallback)
{
	const char *text = read_scalar(loader, value), *cursor = choices, *word = NULL;
	int index = 0;
	for (size_t len; text && (len = words_next(&cursor, &word)); index++)
		if (words_contain_n(text, word, len))
			return index;
	if (text)
		fail(loader, value, "`%s` is not one of: %s", text, choices);
	return fallback;
}

#define LANGUAGE(name, NAME) " " #name
static const char language_names[] =
#include "languages.inc"
	;
#undef LANGUAGE

static struct selector selector(struct loader *loader, const struct yaml_value *list,
				struct selector fallback)
{
	struct selector result = {0};
	for (size_t i = 0; i < yaml_item_count(list); i++) {
		const char *text = read_scalar(loader, yaml_item(list, i));
		char *end = NULL;
		unsigned long position = strtoul(text, &end, 10);
		if (end != text && position < 31)
			result.positions |=
				*end == '+' ? UINT32_MAX << position : UINT32_C(1) << position;
		else if (text_equal(text, "all"))
			result.positions = UINT32_MAX;
		else if (text_equal(text, "receiver"))
			result.receiver = true;
		else if (text_starts_with(text, "receiver."))
			result.field = name_of(strchr(text, '.') + 1);
		else if (text_equal(text, "last"))
			result.last = true;
		else if (text_equal(text, "result"))
			result.result = true;
		else
			result.keywords = arena_format(&loader->rules->arena, "%s %s", text,
						       result.keywords ? result.keywords : "");
	}
	return list ? result : fallback;
}

static const struct condition *conditions(struct loader *loader, const struct yaml_value *list)
{
	const struct condition *first = NULL;
	for (size_t i = 0; i < yaml_item_count(list); i++) {
		const struct yaml_value *item = yaml_item(list, i);
		check_rule_keys(loader, item, "argument is holds", "");
		struct condition *condition =
			arena_alloc(&loader->rules->arena, sizeof(*condition));
		condition->operand = selector(loader, yaml_get(item, "argument"),
					      (struct selector){.positions = 1});
		condition->is = scalars(loader, yaml_get(item, "is"));
		condition->holds = scalars(loader, yaml_get(item, "holds"));
		condition->next = first;
		first = condition;
	}
	return first;
}

static const struct flaw *flaw_named(struct loader *loader, const struct yaml_value *name)
{
	const struct flaw *flaw = rules_flaw(loader->rules, read_scalar(loader, name));
	if (name && !flaw)
		fail(loader, name, "unknown flaw `%s`; `bulkhead rules list` names them",
		     read_scalar(loader, name));
	return flaw;
}

flaw_set flaws_named(struct loader *loader, const struct yaml_value *list, flaw_set fallback)
{
	flaw_set set = 0;
	for (size_t i = 0; i < yaml_item_count(list); i++) {
		if (text_equal(yaml_item(list, i)->text, "all"))
			return loader->rules->data_flaws;
		const struct flaw *flaw = flaw_named(loader, yaml_item(list, i));
		set |= flaw ? flaw->bit : 0;
	}
	return list ? set : fallback;
}

static struct rule read_rule(struct loader *loader, enum rule_kind kind,
			     const struct yaml_value *entry)
{
	struct selector first = {.positions = 1},
			every = {.positions = UINT32_MAX, .receiver = true};
	const char *type = read_scalar(loader, yaml_get(entry, "type"));
	const char *cwe = read_scalar(loader, yaml_get(entry, "cwe"));
	return (struct rule){
		.kind = kind,
		.cwe = cwe ? (uint32_t)strtoul(cwe, NULL, 10) : 0,
		.nowhere = read_words(loader, yaml_get(entry, "nowhere")),
		.own = loader->own,
		.when = conditions(loader, yaml_get(entry, "when")),
		.unless = conditions(loader, yaml_get(entry, "unless")),
		.mentions = read_words(loader, yaml_get(entry, "mentions")),
		.not_mentions = read_words(loader, yaml_get(entry, "not_mentions")),
		.near = read_words(loader, yaml_get(entry, "near")),
		.not_near = read_words(loader, yaml_get(entry, "not_near")),
		.files = scalars(loader, yaml_get(entry, "files")),
		.flaw = flaw_named(loader, yaml_get(entry, "flaw")),
		.flaws = read_protection(loader, kind, entry),
		.quotes_for_shell = read_choice_of(loader, yaml_get(entry, "quotes_for_shell"),
						   "false true", 0),
		.subject = selector(loader, yaml_get(entry, "argument"),
				    kind == RULE_SINK || kind == RULE_GUARD ? first : every),
		.other = selector(loader, yaml_get(entry, "other"), (struct selector){0}),
		.to = selector(loader, yaml_get(entry, "to"), (struct selector){.result = true}),
		.origin = read_choice_of(loader, yaml_get(entry, "origin"), ORIGIN_NAMES,
					 FROM_REQUEST),
		.shape = read_choice_of(loader, yaml_get(entry, "shape"), shapes, SHAPE_TEXT),
		.role = read_choice_of(loader, yaml_get(entry, "role"), "danger safe-way watched",
				       ROLE_DANGER),
		.test = read_choice_of(loader, yaml_get(entry, "test"), tests, TEST_PASSES),
		.operation = read_choice_of(loader, yaml_get(entry, "does"), operations, DO_COPY),
		.severity = read_choice_of(loader, yaml_get(entry, "severity"), SEVERITY_NAMES, -1),
		.text = read_choice_of(loader, yaml_get(entry, "text"), "false true", 0),
		.normalises =
			read_choice_of(loader, yaml_get(entry, "normalises"), "false true", 0),
		.once = read_choice_of(loader, yaml_get(entry, "once"), "false true", 0),
		.any_of = read_choice_of(loader, yaml_get(entry, "any_of"), "false true", 0),
		.message = read_scalar(loader, yaml_get(entry, "message")),
		.fix = read_scalar(loader, yaml_get(entry, "fix")),
		.replace = read_scalar(loader, yaml_get(entry, "replace")),
		.with = read_scalar(loader, yaml_get(entry, "with")),
		.wrap = read_scalar(loader, yaml_get(entry, "wrap")),
		.placeholder = read_scalar(loader, yaml_get(entry, "placeholder")),
		.type = type ? path_parse(type) : NULL,
		.parameters = scalars(loader, yaml_get(entry, "parameters")),
		.except = read_words(loader, yaml_get(entry, "except")),
	};
}

static void load_rule(struct loader *loader, enum rule_kind kind, const struct yaml_value *entry)
{
	check_rule_keys(loader, entry, sections[kind].keys,
			"when unless mentions not_mentions near not_near files");
	struct rule model = read_rule(loader, kind, entry);
	if ((kind == RULE_SINK || kind == RULE_UNSAFE) && !model.flaw)
		fail(loader, entry, "`%s` is missing", "flaw");
	if ((kind == RULE_TYPE || model.operation == DO_RETYPE) && !model.type)
		fail(loader, entry, "`%s` is missing", "type");
	if (!model.replace != !model.with)
		fail(loader, entry, "%s go together", "`replace` and `with`");

	loader->rules->keeps_last_match |= model.operation == DO_LAST_MATCH;
	loader->rules->has_own |= loader->own;
	bool matched = false;
	for (model.event = 0; model.event < ON_COUNT && !loader->failed; model.event++) {
		const struct yaml_value *patterns = yaml_get(entry, events[model.event]);
		if (!patterns)
			continue;
		struct rule *rule = arena_alloc(&loader->rules->arena, sizeof(*rule));
		*rule = model;
		/* The repository may define a function that renders, which is still to be read. */
		rule->guessed = model.operation == DO_RENDER || model.operation == DO_EXPOSE;
		for (size_t i = 0; i < yaml_item_count(patterns); i++) {
			const char *pattern = read_scalar(loader, yaml_item(patterns, i));
			if (!loader->failed && !rules_add_pattern(loader->rules, pattern, rule))
				fail(loader, yaml_item(patterns, i),
				     "`%.80s` is not a dotted name with at most 2000 alternatives "
				     "in braces",
				     pattern);
			rule->guessed |=
				strchr(pattern, '*') && (pattern[0] != '*' || pattern[1] != '.' ||
							 strchr(pattern + 1, '*'));
			matched = true;
		}
	}
	if (!matched)
		fail(loader, entry, "nothing to match; the keys here are: %s", sections[kind].keys);
}

bool rules_file_applies(const struct yaml_value *file, enum family family)
{
	const struct yaml_value *names = yaml_get(file, "languages");
	for (size_t i = 0; i < yaml_item_count(names); i++) {
		const char *name = yaml_item(names, i)->text;
		const struct language *language = name ? language_named(name) : NULL;
		/* An unknown name is for rules_add to report. */
		if (!language || language->family == family)
			return true;
	}
	return !names;
}

int rules_add(struct rules *rules, const char *name, const struct yaml_value *file, bool own,
	      struct error *err)
{
	struct loader loader = {.rules = rules, .name = name, .own = own, .err = err};
	check_rule_keys(
		&loader, file, "title languages flaws harmless examples",
		"sources sinks unsafe sanitisers guards propagators parts handlers types plain "
		"exits opaque reads writes");
	const struct yaml_value *list = yaml_get(file, "languages");
	for (size_t i = 0; i < yaml_item_count(list); i++)
		read_choice_of(&loader, yaml_item(list, i), language_names + 1, 0);
	list = yaml_get(file, "flaws");
	for (size_t i = 0; i < yaml_item_count(list) && !loader.failed; i++)
		load_flaw(&loader, yaml_item(list, i));
	list = yaml_get(file, "harmless");
	for (size_t i = 0; i < yaml_item_count(list) && !loader.failed; i++)
		load_harmless(&loader, yaml_item(list, i));
	for (enum rule_kind kind = 0; kind < RULE_KIND_COUNT; kind++) {
		list = yaml_get(file, sections[kind].name);
		for (size_t i = 0; i < yaml_item_count(list) && !loader.failed; i++)
			load_rule(&loader, kind, yaml_item(list, i));
	}
	return loader.failed ? -1 : 0;
}
