/* Reads and checks a file of rules. */
#include "agents/flow/rules.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_WORDS_BYTES (16 * KIB)

/* The first error sticks, so the readers below need no checks between them. */
struct loader {
	struct rules *rules;
	const char *name;
	bool own;
	struct error *err;
	bool failed;
};

#define fail(loader, at, format, ...)                                                            \
	do {                                                                                     \
		if (!(loader)->failed)                                                           \
			error_record((loader)->err, ERR_INPUT, "%s:%u: " format, (loader)->name, \
				     (at)->line, __VA_ARGS__);                                   \
		(loader)->failed = true;                                                         \
	} while (0)

/* Each list is in the order of its enum. */
static const char severities[] = "low medium high critical";
static const char origins[] = "request archive local random parameter";
static const char shapes[] = "text deep built sql html markup argv filter";
static const char tests[] = "passes fails returns asserts hardens equals differs contains position "
			    "prefix within suffix "
			    "pattern start-pattern whole-pattern";
static const char operations[] =
	"copy part normalise concat join-path resolve-path relative-path join format replace "
	"replace-pattern decode same keys "
	"list map append put get remove merge character each transform filter promise setting "
	"retype all any fold capture last-match constrain schema validate";
static const char places[] = "single-quotes double-quotes tag link script tail";
static const char flow_keys[] = "message from markers at_start names near not_near";
static const char *const events[ON_COUNT] = {
	"call", "value", "assign", "decorator", "parameter_decorator", "first_parameter", "method"};

static const struct {
	const char *name, *keys;
} sections[RULE_KIND_COUNT] = {
	[RULE_SOURCE] = {"sources", "value call origin to text for severity"},
	[RULE_SINK] =
		{"sinks",
		 "call assign flaw argument shape role severity fix replace with wrap placeholder"},
	[RULE_UNSAFE] = {"unsafe", "call assign value flaw severity message fix replace with"},
	[RULE_SANITISER] = {"sanitisers", "call value for argument needs_quotes without"},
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

static void check_keys(struct loader *loader, const struct yaml_value *map, const char *keys,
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

static const char *scalar(struct loader *loader, const struct yaml_value *value)
{
	if (value && !value->text)
		fail(loader, value, "expected text%s",
		     value->kind == YAML_KIND_MAP ? "; put quotes around braces" : "");
	return !value ? NULL : value->text ? value->text : "";
}

static const struct yaml_value *scalars(struct loader *loader, const struct yaml_value *list)
{
	for (size_t i = 0; i < yaml_item_count(list); i++)
		scalar(loader, yaml_item(list, i));
	return list;
}

static const char *words(struct loader *loader, const struct yaml_value *list)
{
	auto_buf struct buf text = BUF_INIT(MAX_WORDS_BYTES);
	for (size_t i = 0; i < yaml_item_count(list); i++)
		buf_printf(&text, "%s ", scalar(loader, yaml_item(list, i)));
	return text.len ? arena_copy(&loader->rules->arena, text.data, text.len - 1) : NULL;
}

static int choice(struct loader *loader, const struct yaml_value *value, const char *choices,
		  int fallback)
{
	const char *text = scalar(loader, value), *cursor = choices, *word = NULL;
	int index = 0;
	for (size_t len; text && (len = words_next(&cursor, &word)); index++)
		if (words_contain_n(text, word, len))
			return index;
	if (text)
		fail(loader, value, "`%s` is not one of: %s", text, choices);
	return fallback;
}

static struct selector selector(struct loader *loader, const struct yaml_value *list,
				struct selector fallback)
{
	struct selector result = {0};
	for (size_t i = 0; i < yaml_item_count(list); i++) {
		const char *text = scalar(loader, yaml_item(list, i));
		char *end = NULL;
		unsigned long position = strtoul(text, &end, 10);
		if (end != text && position < 31)
			result.positions |=
				*end == '+' ? UINT32_MAX << position : UINT32_C(1) << position;
		else if (text_equal(text, "all"))
			result.positions = UINT32_MAX;
		else if (text_equal(text, "receiver"))
			result.receiver = true;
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
		check_keys(loader, item, "argument is", "");
		struct condition *condition =
			arena_alloc(&loader->rules->arena, sizeof(*condition));
		condition->operand = selector(loader, yaml_get(item, "argument"),
					      (struct selector){.positions = 1});
		condition->is = scalars(loader, yaml_get(item, "is"));
		condition->next = first;
		first = condition;
	}
	return first;
}

static const struct flaw *flaw_named(struct loader *loader, const struct yaml_value *name)
{
	const struct flaw *flaw = rules_flaw(loader->rules, scalar(loader, name));
	if (name && !flaw)
		fail(loader, name, "unknown flaw `%s`; `bulkhead rules list` names them",
		     scalar(loader, name));
	return flaw;
}

static flaw_set flaws_named(struct loader *loader, const struct yaml_value *list, flaw_set fallback)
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

/* A leading `^` stands for the start of the data. NULL when there is no room for another. */
static struct fragment *fragment_named(struct loader *loader, const struct yaml_value *name)
{
	struct rules *rules = loader->rules;
	const char *text = scalar(loader, name);
	bool at_start = text[0] == '^' && text[1];
	text += at_start;
	for (size_t i = 0; i < rules->fragment_count; i++)
		if (text_equal(rules->fragments[i].text, text) &&
		    rules->fragments[i].at_start == at_start)
			return &rules->fragments[i];
	if (rules->fragment_count == RULES_MAX_FRAGMENTS) {
		fail(loader, name, "more than %d different texts in `markers` and `without`",
		     RULES_MAX_FRAGMENTS);
		return NULL;
	}
	struct fragment *fragment = &rules->fragments[rules->fragment_count];
	*fragment = (struct fragment){.text = text,
				      .at_start = at_start,
				      .is_name = text[0] == '_',
				      .bit = (flaw_set)1
					     << (RULES_MAX_FLAWS + rules->fragment_count++)};
	flaw_set hindered = flaws_needing(rules, text);
	for (size_t i = 0; i < rules->flaw_count; i++)
		rules->flaws[i].hindered_by |= hindered & rules->flaws[i].bit ? fragment->bit : 0;
	return fragment;
}

static flaw_set fragments_named(struct loader *loader, const struct yaml_value *list)
{
	flaw_set set = 0;
	for (size_t i = 0; i < yaml_item_count(list); i++) {
		const struct fragment *fragment = fragment_named(loader, yaml_item(list, i));
		set |= fragment ? fragment->bit : 0;
	}
	return set;
}

static unsigned places_named(struct loader *loader, const struct yaml_value *list)
{
	unsigned set = 0;
	for (size_t i = 0; i < yaml_item_count(list); i++)
		set |= 1U << choice(loader, yaml_item(list, i), places, 0);
	return set;
}

static void load_harmless(struct loader *loader, const struct yaml_value *entry)
{
	struct rules *rules = loader->rules;
	check_keys(loader, entry, "for without in outside", "");
	struct harmless *way = arena_alloc(&rules->arena, sizeof(*way));
	*way = (struct harmless){
		.next = rules->harmless,
		.flaws = flaws_named(loader, yaml_get(entry, "for"), 0),
		.without = fragments_named(loader, yaml_get(entry, "without")),
		.in = places_named(loader, yaml_get(entry, "in")),
		.outside = places_named(loader, yaml_get(entry, "outside")),
	};
	if (!way->flaws || !way->without)
		fail(loader, entry, "%s are needed", "`for` and `without`");
	rules->harmless = way;
	/* The lack of one marker is no longer enough for these flaws. */
	for (size_t i = 0; i < rules->fragment_count; i++)
		rules->fragments[i].needed_by &= ~way->flaws;
}

/* Completes `flaw` with what `entry` says about its data, and adds it. */
static void add_flaw(struct loader *loader, struct flaw model, const struct yaml_value *entry)
{
	struct rules *rules = loader->rules;
	if (rules->flaw_count == RULES_MAX_FLAWS)
		fail(loader, entry, "more than %d flaws", RULES_MAX_FLAWS);
	if (loader->failed)
		return;
	struct flaw *flaw = &rules->flaws[rules->flaw_count];
	*flaw = model;
	flaw->bit = (flaw_set)1 << rules->flaw_count++;
	flaw->message = yaml_text(entry, "message");
	flaw->at_start = choice(loader, yaml_get(entry, "at_start"), "false true", 0);
	flaw->names = words(loader, yaml_get(entry, "names"));
	flaw->near = words(loader, yaml_get(entry, "near"));
	flaw->not_near = words(loader, yaml_get(entry, "not_near"));
	const struct yaml_value *markers = yaml_get(entry, "markers"),
				*from = yaml_get(entry, "from");
	flaw->markers = words(loader, markers);
	for (size_t i = 0; i < yaml_item_count(markers); i++) {
		struct fragment *fragment = fragment_named(loader, yaml_item(markers, i));
		if (!fragment)
			continue;
		fragment->needed_by |= flaw->bit;
		flaw->hindered_by |= fragment->bit;
	}
	memset(flaw->from, -1, sizeof(flaw->from));
	if (from)
		check_keys(loader, from, origins, "");
	else
		flaw->from[FROM_REQUEST] = (int8_t)flaw->severity;
	for (size_t i = 0; from && !loader->failed && i < from->count; i++) {
		struct yaml_value key = {.text = from->items[i].key};
		flaw->from[choice(loader, &key, origins, 0)] =
			(int8_t)choice(loader, &from->items[i], severities, -1);
	}
	rules->data_flaws |= flaw->from[FROM_RANDOM] < 0 ? flaw->bit : 0;
	rules->url_flaws |= flaw->at_start ? flaw->bit : 0;
}

int rules_add_flaw(struct rules *rules, const struct rule_entry *entry, struct error *err)
{
	struct loader loader = {.rules = rules, .name = entry->name, .err = err};
	const struct yaml_value *flow = yaml_get(entry->yaml, "flow");
	check_keys(&loader, flow, flow_keys, "");
	add_flaw(&loader,
		 (struct flaw){.name = path_name(entry->name),
			       .title = entry->title,
			       .fix = entry->fix,
			       .cwe = entry->cwe,
			       .severity = entry->severity},
		 flow);
	return loader.failed ? -1 : 0;
}

static void load_flaw(struct loader *loader, const struct yaml_value *entry)
{
	check_keys(loader, entry, "name title cwe severity fix", flow_keys);
	const char *name = yaml_text(entry, "name"), *title = yaml_text(entry, "title");
	if (!name || !yaml_text(entry, "message") || !yaml_text(entry, "fix"))
		fail(loader, entry, "a flaw needs %s", "a name, a message and a fix");
	else if (!text_is_name(name) || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
		fail(loader, entry, "a flaw's name has only %s",
		     "lower-case letters, digits and dashes");
	else if (rules_flaw(loader->rules, name))
		fail(loader, entry, "the flaw `%s` is already defined", name);
	int64_t cwe = 0;
	if (yaml_get(entry, "cwe") &&
	    (!text_to_int(scalar(loader, yaml_get(entry, "cwe")), &cwe) || cwe < 0 || cwe > 99999))
		fail(loader, entry, "`%s` must be a number", "cwe");
	add_flaw(loader,
		 (struct flaw){.name = name,
			       .title = title ? title : name,
			       .fix = yaml_text(entry, "fix"),
			       .cwe = (uint32_t)cwe,
			       .severity = choice(loader, yaml_get(entry, "severity"), severities,
						  SEVERITY_HIGH)},
		 entry);
}

/* What a rule shows about data: the flaws that it cannot cause, or the text that it lacks. */
static flaw_set protection(struct loader *loader, enum rule_kind kind,
			   const struct yaml_value *entry)
{
	flaw_set without = fragments_named(loader, yaml_get(entry, "without"));
	flaw_set flaws =
		flaws_named(loader, yaml_get(entry, "for"),
			    kind == RULE_SOURCE || without ? 0 : loader->rules->data_flaws);
	if (!choice(loader, yaml_get(entry, "needs_quotes"), "false true", 0))
		return flaws | without;
	for (const struct harmless *way = loader->rules->harmless; way; way = way->next)
		flaws &= way->in & PLACE_SINGLE_QUOTES ? ~way->flaws : ~(flaw_set)0;
	return flaws |
	       fragments_named(loader,
			       &(struct yaml_value){.kind = YAML_KIND_SCALAR, .text = "'"}) |
	       fragments_named(loader,
			       &(struct yaml_value){.kind = YAML_KIND_SCALAR, .text = "\""});
}

static struct rule read_rule(struct loader *loader, enum rule_kind kind,
			     const struct yaml_value *entry)
{
	struct selector first = {.positions = 1},
			every = {.positions = UINT32_MAX, .receiver = true};
	const char *type = scalar(loader, yaml_get(entry, "type"));
	return (struct rule){
		.kind = kind,
		.own = loader->own,
		.when = conditions(loader, yaml_get(entry, "when")),
		.unless = conditions(loader, yaml_get(entry, "unless")),
		.mentions = words(loader, yaml_get(entry, "mentions")),
		.files = scalars(loader, yaml_get(entry, "files")),
		.flaw = flaw_named(loader, yaml_get(entry, "flaw")),
		.flaws = protection(loader, kind, entry),
		.subject = selector(loader, yaml_get(entry, "argument"),
				    kind == RULE_SINK || kind == RULE_GUARD ? first : every),
		.other = selector(loader, yaml_get(entry, "other"), (struct selector){0}),
		.to = selector(loader, yaml_get(entry, "to"), (struct selector){.result = true}),
		.origin = choice(loader, yaml_get(entry, "origin"), origins, FROM_REQUEST),
		.shape = choice(loader, yaml_get(entry, "shape"), shapes, SHAPE_TEXT),
		.role = choice(loader, yaml_get(entry, "role"), "danger safe-way watched",
			       ROLE_DANGER),
		.test = choice(loader, yaml_get(entry, "test"), tests, TEST_PASSES),
		.operation = choice(loader, yaml_get(entry, "does"), operations, DO_COPY),
		.severity = choice(loader, yaml_get(entry, "severity"), severities, -1),
		.text = choice(loader, yaml_get(entry, "text"), "false true", 0),
		.normalises = choice(loader, yaml_get(entry, "normalises"), "false true", 0),
		.once = choice(loader, yaml_get(entry, "once"), "false true", 0),
		.any_of = choice(loader, yaml_get(entry, "any_of"), "false true", 0),
		.message = scalar(loader, yaml_get(entry, "message")),
		.fix = scalar(loader, yaml_get(entry, "fix")),
		.replace = scalar(loader, yaml_get(entry, "replace")),
		.with = scalar(loader, yaml_get(entry, "with")),
		.wrap = scalar(loader, yaml_get(entry, "wrap")),
		.placeholder = scalar(loader, yaml_get(entry, "placeholder")),
		.type = type ? path_parse(type) : NULL,
		.parameters = scalars(loader, yaml_get(entry, "parameters")),
		.except = words(loader, yaml_get(entry, "except")),
	};
}

static void load_rule(struct loader *loader, enum rule_kind kind, const struct yaml_value *entry)
{
	check_keys(loader, entry, sections[kind].keys, "when unless mentions files");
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
		for (size_t i = 0; i < yaml_item_count(patterns); i++) {
			const char *pattern = scalar(loader, yaml_item(patterns, i));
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
	check_keys(&loader, file, "title languages flaws harmless examples",
		   "sources sinks unsafe sanitisers guards propagators parts handlers types plain "
		   "exits opaque reads writes");
	const struct yaml_value *list = yaml_get(file, "languages");
	for (size_t i = 0; i < yaml_item_count(list); i++)
		choice(&loader, yaml_item(list, i),
		       "python javascript typescript tsx go java c cpp rust ruby php", 0);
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
