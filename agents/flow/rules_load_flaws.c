/* Reads flaws, and what makes data unable to cause them. */
#include "agents/flow/rules_load.h"
#include "base/text.h"

static const char places[] = "single-quotes double-quotes tag link script tail";
static const char flow_keys[] =
	"message from markers at_start names near not_near only_in_production safeguards";

/* A leading `^` stands for the start of the data. NULL when there is no room for another. */
static struct fragment *fragment_named(struct loader *loader, const struct yaml_value *name)
{
	struct rules *rules = loader->rules;
	const char *text = read_scalar(loader, name);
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
		set |= 1U << read_choice_of(loader, yaml_item(list, i), places, 0);
	return set;
}

void load_harmless(struct loader *loader, const struct yaml_value *entry)
{
	struct rules *rules = loader->rules;
	check_rule_keys(loader, entry, "for without in outside", "");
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
	flaw->at_start = read_choice_of(loader, yaml_get(entry, "at_start"), "false true", 0);
	flaw->only_in_production =
		read_choice_of(loader, yaml_get(entry, "only_in_production"), "false true", 0);
	flaw->names = read_words(loader, yaml_get(entry, "names"));
	flaw->near = read_words(loader, yaml_get(entry, "near"));
	flaw->not_near = read_words(loader, yaml_get(entry, "not_near"));
	const struct yaml_value *safeguards = yaml_get(entry, "safeguards");
	if (safeguards) {
		check_rule_keys(loader, safeguards,
				"of names texts settings attacks tests values beside takers "
				"entries successors",
				"");
		flaw->safeguard_of = read_words(loader, yaml_get(safeguards, "of"));
		flaw->safeguard_names = read_words(loader, yaml_get(safeguards, "names"));
		flaw->safeguard_texts = read_words(loader, yaml_get(safeguards, "texts"));
		flaw->safeguard_settings = read_words(loader, yaml_get(safeguards, "settings"));
		flaw->safeguard_takers = read_words(loader, yaml_get(safeguards, "takers"));
		flaw->safeguard_successors = read_words(loader, yaml_get(safeguards, "successors"));
		flaw->safeguard_attacks = read_words(loader, yaml_get(safeguards, "attacks"));
		flaw->safeguard_tests = read_words(loader, yaml_get(safeguards, "tests"));
		flaw->safeguard_values = read_words(loader, yaml_get(safeguards, "values"));
		flaw->safeguard_beside = read_words(loader, yaml_get(safeguards, "beside"));
		flaw->safeguard_entries = read_words(loader, yaml_get(safeguards, "entries"));
	}
	const struct yaml_value *markers = yaml_get(entry, "markers"),
				*from = yaml_get(entry, "from");
	flaw->markers = read_words(loader, markers);
	for (size_t i = 0; i < yaml_item_count(markers); i++) {
		struct fragment *fragment = fragment_named(loader, yaml_item(markers, i));
		if (!fragment)
			continue;
		fragment->needed_by |= flaw->bit;
		flaw->hindered_by |= fragment->bit;
	}
	memset(flaw->from, -1, sizeof(flaw->from));
	if (from)
		check_rule_keys(loader, from, ORIGIN_NAMES, "");
	else
		flaw->from[FROM_REQUEST] = (int8_t)flaw->severity;
	for (size_t i = 0; from && !loader->failed && i < from->count; i++) {
		struct yaml_value key = {.text = from->items[i].key};
		flaw->from[read_choice_of(loader, &key, ORIGIN_NAMES, 0)] =
			(int8_t)read_choice_of(loader, &from->items[i], SEVERITY_NAMES, -1);
	}
	rules->data_flaws |= flaw->from[FROM_RANDOM] < 0 ? flaw->bit : 0;
	rules->url_flaws |= flaw->at_start ? flaw->bit : 0;
}

int rules_add_flaw(struct rules *rules, const struct rule_entry *entry, struct error *err)
{
	struct loader loader = {.rules = rules, .name = entry->name, .err = err};
	const struct yaml_value *flow = yaml_get(entry->yaml, "flow");
	check_rule_keys(&loader, flow, flow_keys, "");
	add_flaw(&loader,
		 (struct flaw){.name = path_name(entry->name),
			       .title = entry->title,
			       .fix = entry->fix,
			       .cwe = entry->cwe,
			       .severity = entry->severity},
		 flow);
	return loader.failed ? -1 : 0;
}

void load_flaw(struct loader *loader, const struct yaml_value *entry)
{
	check_rule_keys(loader, entry, "name title cwe severity fix", flow_keys);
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
	    (!text_to_int(read_scalar(loader, yaml_get(entry, "cwe")), &cwe) || cwe < 0 ||
	     cwe > 99999))
		fail(loader, entry, "`%s` must be a number", "cwe");
	add_flaw(loader,
		 (struct flaw){.name = name,
			       .title = title ? title : name,
			       .fix = yaml_text(entry, "fix"),
			       .cwe = (uint32_t)cwe,
			       .severity = read_choice_of(loader, yaml_get(entry, "severity"),
							  SEVERITY_NAMES, SEVERITY_HIGH)},
		 entry);
}

flaw_set read_protection(struct loader *loader, enum rule_kind kind, const struct yaml_value *entry)
{
	flaw_set without = fragments_named(loader, yaml_get(entry, "without"));
	flaw_set flaws =
		flaws_named(loader, yaml_get(entry, "for"),
			    kind == RULE_SOURCE || without ? 0 : loader->rules->data_flaws);
	if (!read_choice_of(loader, yaml_get(entry, "needs_quotes"), "false true", 0))
		return flaws | without;
	for (const struct harmless *way = loader->rules->harmless; way; way = way->next)
		flaws &= way->in & PLACE_SINGLE_QUOTES ? ~way->flaws : ~(flaw_set)0;
	return flaws |
	       fragments_named(loader,
			       &(struct yaml_value){.kind = YAML_KIND_SCALAR, .text = "'"}) |
	       fragments_named(loader,
			       &(struct yaml_value){.kind = YAML_KIND_SCALAR, .text = "\""});
}
